// The keyboard, and the help that lists it.
import { arrowOf, html } from '../panel/dom.js';
import { measureRange } from './details.js';
import { pointer } from './gestures.js';
import { showTab, TABS } from './panel.js';
import { togglePin, toggleProcesses } from './rows.js';
import { goToFrame, selectedRange, selection, stepSelection } from './selection.js';
import { state, toggleFolded, update } from './state.js';
import { toggleTheme } from './theme.js';
import { jumpTo, panBy, showAll, zoomBy } from './viewport.js';
import { button } from './widgets.js';

const HELP: [title: string, lines: [keys: string, does: string][]][] = [
  [
    'Move',
    [
      ['W|S', 'Zoom in and out'],
      ['A|D', 'Pan'],
      ['Wheel|Pinch', 'Zoom at the pointer'],
      ['Drag', 'Pan and scroll'],
      ['Shift+Wheel', 'Scroll the tracks'],
      ['0', 'Show everything'],
      ['Alt+←', 'Back from a jump'],
    ],
  ],
  [
    'Select',
    [
      ['Click', 'A span, an arrow, or a frame in the strip'],
      ['F|Double click', 'Zoom to it'],
      ['←|→|↑|↓', 'Its neighbour, parent or child'],
      ['[|]', 'The previous or next frame'],
      ['X', 'The worst frame'],
      ['/', 'Search; Enter for the next match'],
      ['Esc', 'Clear'],
    ],
  ],
  [
    'Analyse',
    [
      ['Shift+Drag', 'Measure; or drag on the ruler'],
      ['M', 'Measure the selection'],
      ['Click', 'Filter by a row; Ctrl adds one'],
      ['Drag', 'Filter by a part of a chart'],
      ['1|…|7', 'Choose a tab'],
    ],
  ],
  [
    'Show',
    [
      ['O', 'Own time or full spans'],
      ['L', 'Flows'],
      ['C', 'Fold or unfold all processes'],
      ['P', 'Pin the selection’s track to the top'],
      ['B', 'Fold or unfold the lower pane'],
      ['T', 'Light or dark'],
      ['?', 'This help'],
    ],
  ],
];

/** By the key's place, so that the four lie together on any layout. Each moves for some seconds. */
const MOTIONS: Record<string, (seconds: number) => void> = {
  KeyW: (seconds) => zoomBy(0.03 ** seconds, pointer.share),
  KeyS: (seconds) => zoomBy(0.03 ** -seconds, pointer.share),
  KeyA: (seconds) => panBy(-1.2 * seconds),
  KeyD: (seconds) => panBy(1.2 * seconds),
};
const TAP_SECONDS = 0.06;

export function createHelp(): HTMLDialogElement {
  const dialog = html('dialog', { 'aria-label': 'Keys' });
  const sections = HELP.map(([title, lines]) =>
    html(
      'section',
      {},
      html('h3', {}, title),
      html(
        'dl',
        {},
        ...lines.flatMap(([keys, does]) => [
          html('dt', {}, ...keys.split('|').map((key) => html('kbd', {}, key))),
          html('dd', {}, does),
        ]),
      ),
    ),
  );
  dialog.append(
    html(
      'header',
      {},
      html('h2', {}, 'Keys and gestures'),
      button('✕', 'Close', () => dialog.close(), 'icon'),
    ),
    html('div', {}, ...sections),
  );
  dialog.onclick = (event) => event.target === dialog && dialog.close();
  return dialog;
}

function clearOneThing(): void {
  if (state.span || state.frame !== null) update({ span: null, frame: null });
  else if (state.search) update({ search: '' });
  else if (state.tracks || state.text) update({ tracks: '', text: '' });
  else if (state.interval) update({ interval: null });
  else update({ filters: [], bins: null, during: null, focus: [] });
}

function moveByArrow([across, down]: [number, number]): void {
  if (selection.span) void stepSelection(across, down);
  else if (down) update({ scroll: Math.max(0, state.scroll + 54 * down) });
  else if (selection.frame) void goToFrame({ step: across });
  else panBy(0.1 * across);
}

export function listenToKeys(search: HTMLInputElement, help: HTMLDialogElement): void {
  const held = new Set<string>();
  let lastMs: number | undefined;
  function move(nowMs: number): void {
    for (const code of held)
      MOTIONS[code]?.(Math.min(Math.max(nowMs - (lastMs ?? nowMs), 0) / 1000, 0.1));
    lastMs = held.size ? nowMs : undefined;
    if (held.size) requestAnimationFrame(move);
  }
  const withSelection = (act: (range: { start: number; duration: number }) => void) => (): void => {
    const range =
      selectedRange() ??
      (state.interval && {
        start: state.interval[0],
        duration: state.interval[1] - state.interval[0],
      });
    if (range) act(range);
  };
  const actions = new Map<string, () => void>([
    ['0', showAll],
    ['f', withSelection(jumpTo)],
    ['m', withSelection(measureRange)],
    ['[', () => void goToFrame({ step: -1 })],
    [']', () => void goToFrame({ step: 1 })],
    ['x', () => void goToFrame({ worst: true })],
    ['/', () => search.select()],
    ['o', () => update({ own: !state.own })],
    ['l', () => update({ flows: !state.flows })],
    ['c', toggleProcesses],
    ['p', () => state.span && togglePin(state.span[0])],
    ['b', () => toggleFolded('panel')],
    ['t', toggleTheme],
    ['?', () => help.showModal()],
    ['escape', clearOneThing],
    ...TABS.map((tab, i): [string, () => void] => [String(i + 1), () => showTab(tab)]),
  ]);
  addEventListener('keydown', (event) => {
    const { target, code } = event;
    const isTyping = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
    if (isTyping && event.key === 'Escape') target.blur();
    const isShortcut =
      (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState('AltGraph');
    if (isTyping || isShortcut || help.open) return;
    const [arrow, action, motion] = [
      arrowOf(event),
      actions.get(event.key.toLowerCase()),
      MOTIONS[code],
    ];
    if (motion && !held.has(code)) {
      motion(TAP_SECONDS);
      if (lastMs === undefined) requestAnimationFrame(move);
      lastMs ??= performance.now();
      held.add(code);
    }
    if (arrow) moveByArrow(arrow);
    if (!motion) action?.();
    if (arrow || action || motion) event.preventDefault();
  });
  addEventListener('keyup', ({ code }) => held.delete(code));
  addEventListener('blur', () => held.clear());
}
