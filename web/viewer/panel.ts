// The panel under the timeline: its tabs, their tools, and the selection beside them.
import { html } from '../panel/dom.js';
import { Analysis } from './analysis.js';
import { createBottomUp, createFunction, createTopDown, type Pane } from './calls.js';
import { createCaptured } from './captured.js';
import { createComparison } from './comparison.js';
import { createDetails } from './details.js';
import { canShowDifference, createFlame } from './flame.js';
import { scopeBar, startScopeBar } from './scope.js';
import { selection } from './selection.js';
import { setSize, state, toggleFolded, trace, update, watch } from './state.js';
import { createThreadChoice } from './thread_choice.js';
import { button, drag, switchButton, textBox } from './widgets.js';

/** In the order of their keys, from 1. */
const TITLES = {
  analysis: 'Analysis',
  flame: 'Flame graph',
  'bottom-up': 'Bottom-up',
  captured: 'Captured frame',
  'top-down': 'Top-down',
  function: 'Function',
  comparison: 'Comparison',
};
type Tab = keyof typeof TITLES;
export const TABS = Object.keys(TITLES) as Tab[];
const SHOWN_ORDER: Tab[] = [
  'comparison',
  'analysis',
  'flame',
  'top-down',
  'bottom-up',
  'function',
  'captured',
];
const LEAST_PX = 72;
/** Below this width the selection covers the tabs. styles/panel.css has the same. */
const isNarrow = matchMedia('(max-width: 900px)');

function isOffered(tab: Tab): boolean {
  if (tab === 'comparison') return trace.base_name !== undefined;
  return tab === 'function' ? state.subject !== null : tab !== 'captured' || trace.is_capture;
}

export function showTab(tab: Tab): void {
  if (isOffered(tab)) update({ tab, folded: state.folded.filter((pane) => pane !== 'panel') });
}

function createSplitter(panel: HTMLElement): HTMLElement {
  const splitter = html('div', { class: 'splitter', role: 'separator', title: 'Drag to resize' });
  splitter.ondblclick = () => toggleFolded('panel');
  splitter.onpointerdown = (down) => {
    const height = panel.offsetHeight;
    down.preventDefault();
    drag(down, (event) => {
      if (state.folded.includes('panel')) toggleFolded('panel');
      setSize('panel', Math.max(LEAST_PX, height + down.clientY - event.clientY));
    });
  };
  return splitter;
}

export function createPanel(): HTMLElement {
  startScopeBar();
  const analysis = new Analysis();
  const panes: Record<Tab, Pane> = {
    analysis,
    flame: { element: createFlame() },
    'bottom-up': createBottomUp(),
    captured: { element: createCaptured() },
    'top-down': createTopDown(),
    function: createFunction(),
    comparison: { element: createComparison() },
  };
  const tabs = SHOWN_ORDER.map((tab): [Tab, HTMLElement] => [
    tab,
    Object.assign(
      button(TITLES[tab], `${TITLES[tab]} (${TABS.indexOf(tab) + 1})`, () => showTab(tab)),
      { role: 'tab' },
    ),
  ]);
  const threads = createThreadChoice();
  const difference = switchButton(
    'difference',
    'Difference',
    'Colour the whole trace by its change from the base run',
  );
  const filter = textBox('text', 'Filter rows');
  const save = button(
    'CSV',
    'Save every row of this table as CSV',
    () => void panes[state.tab as Tab].save?.(),
  );
  const fold = button('', 'Fold or unfold this pane (B)', () => toggleFolded('panel'), 'icon fold');
  const tools = html(
    'div',
    { class: 'toolbar' },
    scopeBar.element,
    analysis.tools,
    threads,
    difference,
    filter,
    save,
  );
  const bar = html(
    'div',
    { class: 'bar' },
    html('div', { role: 'tablist' }, ...tabs.map(([, tab]) => tab)),
    analysis.footnote,
    fold,
  );
  const tabbed = html(
    'div',
    { class: 'tabs' },
    bar,
    tools,
    scopeBar.chips,
    ...TABS.map((tab) => panes[tab].element),
  );
  const details = createDetails();
  const panel = html('section', { class: 'panel' }, tabbed, details);
  panel.append(createSplitter(panel));

  watch(['tab', 'outline', 'subject'], () => {
    const shown = TABS.find((tab) => tab === state.tab && isOffered(tab));
    if (!shown) return update({ tab: 'analysis' });
    for (const [tab, element] of tabs) {
      element.setAttribute('aria-selected', String(tab === shown));
      element.hidden = !isOffered(tab);
      panes[tab].element.hidden = tab !== shown;
    }
    tools.hidden = shown === 'captured';
    scopeBar.element.hidden = scopeBar.chips.hidden =
      shown === 'captured' || shown === 'comparison';
    analysis.tools.hidden = analysis.footnote.hidden = shown !== 'analysis';
    threads.hidden = shown === 'analysis' || shown === 'comparison';
    difference.hidden = shown !== 'flame' || !canShowDifference();
    save.hidden = !panes[shown].save;
  });
  watch(['sizes', 'folded'], () => {
    const isFolded = state.folded.includes('panel') && trace.has_timeline;
    panel.classList.toggle('folded', isFolded);
    fold.setAttribute('aria-expanded', String(!isFolded));
    panel.style.height =
      state.sizes.panel && !isFolded ? `${Math.max(state.sizes.panel, LEAST_PX)}px` : '';
  });
  // What the selection covers takes no focus, and a tab that is chosen comes out from under it.
  const cover = (): void => {
    const hadFocus = tabbed.contains(document.activeElement);
    tabbed.inert = isNarrow.matches && details.checkVisibility();
    if (hadFocus && tabbed.inert) details.querySelector('button')?.focus();
  };
  selection.listeners.push(cover);
  isNarrow.addEventListener('change', cover);
  watch(['folded'], cover);
  watch(['tab'], () => tabbed.inert && update({ span: null, frame: null }));
  return panel;
}
