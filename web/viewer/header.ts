// The bar at the top, and the warnings under it.
import { html, setText } from '../panel/dom.js';
import { count, counted, time } from './format.js';
import type { Warning } from './replies.js';
import { state, trace, update, watch } from './state.js';
import { toggleTheme } from './theme.js';
import { viewport } from './viewport.js';
import { button } from './widgets.js';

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

export function createHeader(search: HTMLElement, help: HTMLDialogElement): HTMLElement {
  const [name, facts] = [html('h1'), html('small', { class: 'facts' })];
  const live = button('Live', 'Follow the latest frames (0)', () => update({ view: null }), 'live');
  const own = button('Own time', 'Pale what children or earlier GPU commands cover (O)', () =>
    update({ own: !state.own }),
  );
  const flows = button('Flows', 'Draw the flows in view, where they are few (L)', () =>
    update({ flows: !state.flows }),
  );
  watch(['outline', 'own', 'flows', 'view'], () => {
    document.title = `${trace.name} · gpulap`;
    setText(name, (name.title = trace.name));
    const [from, to] = viewport();
    const zoom = state.view ? ` · ${time(to - from)} in view` : '';
    setText(facts, `${trace.live ? 'the latest ' : ''}${summary()}${zoom}`);
    live.hidden = !trace.live;
    flows.hidden = !trace.rows.flows;
    live.ariaPressed = String(state.view === null);
    own.ariaPressed = String(state.own);
    flows.ariaPressed = String(state.flows);
  });
  return html(
    'header',
    { class: 'top' },
    html('span', { class: 'brand' }, 'gpulap'),
    name,
    live,
    facts,
    search,
    html(
      'div',
      { class: 'switches' },
      own,
      flows,
      button('Fit', 'Show everything (0)', () => update({ view: null })),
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
    const shown = showsAll ? all : all.slice(0, SHOWN_WARNINGS);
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
    notices.replaceChildren(
      ...(trace.is_capture && trace.report
        ? [html('p', { class: 'verdict' }, trace.report.verdict)]
        : []),
      ...lines,
    );
  }
  watch(['outline'], draw);
  return notices;
}
