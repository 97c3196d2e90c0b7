// Which rows the analysis, the flame graph and the bottom-up table take, and the bar that sets it.
import { html } from '../panel/dom.js';
import { count, exactTime, nameOf, time } from './format.js';
import type { Range } from './replies.js';
import { state, trace, update, watch, type Filter } from './state.js';
import { viewport, wholeRange } from './viewport.js';
import { button, select, setOptions } from './widgets.js';

const SETTLE_MS = 200;
const KIND_WORDS: Record<string, string> = {
  sync: 'Spans',
  async: 'Async spans',
  samples: 'Samples',
  instants: 'Instants',
  counters: 'Counters',
  flows: 'Flows',
  unclosed: 'Unclosed spans',
};

/** The edges of the histogram's bins, once one has come. */
export const binEdges: (number | null)[] = [];

export function chosenKind(): string {
  return (
    [state.kind, trace.kind, ...Object.keys(KIND_WORDS)].find(
      (kind) => Object.hasOwn(KIND_WORDS, kind) && trace.rows[kind],
    ) ?? trace.kind
  );
}

export const hasDurations = (): boolean =>
  ['sync', 'async', 'samples', 'unclosed'].includes(chosenKind());

function scopeRange(): Range | null {
  if (state.scope === 'interval') return state.interval;
  return state.scope === 'viewport' && (state.view || trace.live) ? viewport() : null;
}

/** Each part of the analysis heeds the others' choices, and leaves out its own. */
export function scopeRequest(
  without: { by?: string; bins?: boolean; during?: boolean } = {},
): object {
  const range = (!without.during && state.during) || scopeRange();
  const where = new Map<string, number[]>();
  for (const { by, id } of state.filters)
    if (by !== without.by) where.set(by, [...(where.get(by) ?? []), id]);
  const bins =
    !without.bins && state.bins ? { first_bin: state.bins[0], last_bin: state.bins[1] } : {};
  return {
    kind: chosenKind(),
    ...(range && wholeRange(range)),
    where: Object.fromEntries(where),
    ...bins,
  };
}

/** Calls `refresh` when the scope changes while `tab` is open; during navigation, once that settles. */
export function watchScope(tab: string, hold: () => void, refresh: () => void): void {
  let settling = 0;
  const refreshNow = (): void => {
    clearTimeout(settling);
    if (state.tab === tab) refresh();
  };
  const refreshSoon = (): void => {
    hold();
    clearTimeout(settling);
    settling = window.setTimeout(refreshNow, SETTLE_MS);
  };
  watch(['outline', 'tab', 'scope', 'kind', 'filters', 'bins', 'during'], refreshNow);
  watch(['view'], () => state.scope === 'viewport' && refreshSoon());
  watch(['interval'], () => state.scope === 'interval' && refreshSoon());
}

/** With `adds`, beside the other chosen keys of its dimension, and otherwise in their place. */
export function toggleFilter(filter: Filter, adds: boolean): void {
  const isSame = ({ by, id }: Filter): boolean => by === filter.by && id === filter.id;
  const others = state.filters.filter((each) => (adds ? !isSame(each) : each.by !== filter.by));
  update({
    filters: state.filters.some(isSame)
      ? others
      : [...others, { ...filter, label: filter.label.slice(0, 60) }],
  });
}

function chips(): HTMLElement[] {
  const chip = (text: string, remove: () => void): HTMLElement =>
    button(html('span', {}, text), 'Remove this filter', remove, 'chip removable');
  const edge = (bin: number): string => {
    const ns = binEdges[bin];
    return typeof ns === 'number' ? exactTime(ns) : '…';
  };
  return [
    ...state.filters.map((filter) =>
      chip(`${filter.by}: ${nameOf(filter.label)}`, () => toggleFilter(filter, true)),
    ),
    ...(state.bins
      ? [
          chip(`lasts ${edge(state.bins[0])} to ${edge(state.bins[1] + 1)}`, () =>
            update({ bins: null }),
          ),
        ]
      : []),
    ...(state.during
      ? [
          chip(`starts ${time(state.during[0])} to ${time(state.during[1])}`, () =>
            update({ during: null }),
          ),
        ]
      : []),
  ];
}

export const scopeBar = {
  element: html('div', { class: 'scope' }),
  chips: html('div', { class: 'chips' }),
  redraw: (): void => {},
};

export function startScopeBar(): void {
  const scopes = [
    ['whole', 'Whole trace', 'Analyse the whole trace'],
    ['viewport', 'Viewport', 'Analyse the spans that start in the viewport'],
    ['interval', 'Interval', 'Analyse a measured interval: drag on the ruler, or with Shift'],
  ] as const;
  const buttons = scopes.map(([scope, words, title]) =>
    button(words, title, () => update({ scope, during: null })),
  );
  const kinds = select('Kind of rows', (kind) =>
    update({ kind, filters: [], bins: null, focus: [] }),
  );
  scopeBar.element.append(
    html('div', { class: 'choice', role: 'group', 'aria-label': 'Scope' }, ...buttons),
    kinds,
  );
  scopeBar.redraw = () => {
    const scope = state.scope === 'interval' && !state.interval ? 'whole' : state.scope;
    buttons.forEach((each, i) =>
      each.setAttribute('aria-pressed', String(scopes[i]?.[0] === scope)),
    );
    (buttons[2] as HTMLButtonElement).disabled = !state.interval;
    const present = Object.entries(KIND_WORDS).filter(
      ([kind]) => trace.rows[kind] || kind === chosenKind(),
    );
    setOptions(
      kinds,
      present.map(([kind, words]) => [
        kind,
        trace.live ? words : `${words} (${count(trace.rows[kind] ?? 0)})`,
      ]),
      chosenKind(),
    );
    scopeBar.chips.replaceChildren(...chips());
  };
  watch(['outline', 'scope', 'interval', 'kind', 'filters', 'bins', 'during'], scopeBar.redraw);
}
