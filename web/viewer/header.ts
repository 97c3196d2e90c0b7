// The bar at the top, and the warnings under it.
import { html, setText } from '../panel/dom.js';
import { chooseRun } from './comparison.js';
import { count, counted, time } from './format.js';
import type { Warning } from './replies.js';
import { state, toggleFolded, trace, update, watch } from './state.js';
import { toggleTheme } from './theme.js';
import { showAll, viewport } from './viewport.js';
import { button, refill, switchButton } from './widgets.js';

const SHOWN_WARNINGS = 2;
// They are true of every capture that is still being written.
const EXPECTED_WHILE_LIVE = ['unfinished', 'truncated', 'no_end'];

function summary(): string {
  const spans = (trace.rows.sync ?? 0) + (trace.rows.async ?? 0);
  const sizes: [number, string][] = [
    [spans, 'span'],
    [trace.rows.samples ?? 0, 'sample'],
  ];
  return [
    ...(trace.has_timeline ? [time(trace.to - trace.from)] : []),
    ...sizes.filter(([size]) => size).map((size) => counted(...size)),
  ].join(' · ');
}

function createRunChoice(): HTMLElement {
  const runs = { base: trace.base_name, new: trace.new_name };
  const buttons = Object.entries(runs).map(([run, name]) => {
    const made = button(
      `${run === 'base' ? 'Base' : 'New'}: ${name}`,
      `Show the ${run} run`,
      () => void chooseRun(run),
    );
    watch(['outline'], () =>
      made.setAttribute('aria-pressed', String((state.run === 'base') === (run === 'base'))),
    );
    return made;
  });
  return html('div', { class: 'choice runs', role: 'group', 'aria-label': 'Run' }, ...buttons);
}

export function createHeader(search: HTMLElement, help: HTMLDialogElement): HTMLElement {
  const [name, facts] = [html('h1'), html('small', { class: 'facts' })];
  const live = button('Live', 'Follow the latest frames (0)', () => update({ view: null }), 'live');
  const own = switchButton(
    'own',
    'Own time',
    'Pale what children or earlier GPU commands cover (O)',
  );
  const flows = switchButton('flows', 'Flows', 'Draw the flows in view, where they are few (L)');
  watch(['outline', 'view'], () => {
    document.title = `${trace.name} · gpulap`;
    setText(name, (name.title = trace.name));
    const [from, to] = viewport();
    const zoom = state.view ? ` · ${time(to - from)} in view` : '';
    setText(facts, `${trace.live ? 'the latest ' : ''}${summary()}${zoom}`);
    live.hidden = !trace.live;
    flows.hidden = !trace.rows.flows;
    live.ariaPressed = String(state.view === null);
  });
  return html(
    'header',
    { class: 'top' },
    html('span', { class: 'brand' }, 'gpulap'),
    trace.base_name === undefined ? name : createRunChoice(),
    live,
    facts,
    search,
    html(
      'div',
      { class: 'switches' },
      own,
      flows,
      button('Fit', 'Show everything (0)', showAll),
      button('◐', 'Light or dark (T)', toggleTheme, 'icon'),
      button('?', 'Keys and gestures (?)', () => help.showModal(), 'icon'),
    ),
  );
}

function warnings(): Warning[] {
  const all = [
    ...(trace.shortened ? [{ code: 'shortened', count: 1, text: trace.shortened }] : []),
    ...trace.warnings,
    ...(trace.is_capture ? (trace.report?.warnings ?? []) : []),
  ];
  return all.filter(
    ({ code }, i) =>
      all.findIndex((each) => each.code === code) === i &&
      !(trace.live && EXPECTED_WHILE_LIVE.includes(code)),
  );
}

export function createNotices(): HTMLElement {
  const notices = html('section', { class: 'notices', 'aria-label': 'Warnings' });
  let showsAll = false;
  function draw(): void {
    const all = warnings();
    const isFolded = state.folded.includes('warnings');
    const shown = isFolded ? [] : showsAll ? all : all.slice(0, SHOWN_WARNINGS);
    const lines = shown.map(({ code, count: times, text }) =>
      html(
        'p',
        { class: 'warning', 'data-code': code, title: text },
        text,
        ...(times > 1 ? [html('small', {}, `${count(times)} times`)] : []),
      ),
    );
    const more = button(
      showsAll ? 'Show fewer' : `${all.length - shown.length} more`,
      'Show all warnings, or fewer',
      () => {
        showsAll = !showsAll;
        draw();
      },
      'link',
    );
    if (all.length > SHOWN_WARNINGS) lines.at(-1)?.append(more);
    const verdict = trace.is_capture ? trace.report?.verdict : undefined;
    const fold = button(
      isFolded ? `▲ ${counted(all.length, 'warning')}` : 'Hide',
      'Fold or unfold the warnings',
      () => toggleFolded('warnings'),
      'link folds',
    );
    refill(
      notices,
      ...(all.length ? [fold] : []),
      ...(verdict ? [html('p', { class: 'verdict' }, verdict)] : []),
      ...lines,
    );
  }
  watch(['outline', 'folded'], draw);
  return notices;
}
