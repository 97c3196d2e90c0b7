// Which rows the analysis, the flame graph and the bottom-up table take, and the bar that sets it.
import { html } from '../panel/dom.js';
import { count, exactTime, nameOf, time } from './format.js';
import type { Range, Track } from './replies.js';
import { state, trace, update, watch, type Filter } from './state.js';
import { viewport, wholeRange } from './viewport.js';
import { button, refill, select, setOptions, switchButton } from './widgets.js';

const SETTLE_MS = 200;
const KIND_WORDS: Record<string, string> = {
  sync: 'Spans',
  totals: 'Totals per frame',
  async: 'Async spans',
  samples: 'Samples',
  instants: 'Instants',
  counters: 'Counters',
  flows: 'Flows',
  unclosed: 'Unclosed spans',
};

/** The edges of the histogram's bins, once one has come. */
export const binEdges: (number | null)[] = [];

const totalTracks = (): Track[] =>
  trace.shortened ? [] : trace.tracks.filter((track) => track.class === 'total');
const rowCount = (kind: string): number =>
  kind === 'totals'
    ? totalTracks().reduce((sum, { rows }) => sum + rows, 0)
    : (trace.rows[kind] ?? 0);

/** A program that was recorded with no timeline has only its frames as spans. */
const hasOnlyTotals = (): boolean =>
  totalTracks().some(({ category }) => category === 'cpu') &&
  trace.tracks.every(
    (track) => track.kind !== 'sync' || track.category === 'frame' || track.category === 'gap',
  );

export function chosenKind(): string {
  return (
    [state.kind, hasOnlyTotals() ? 'totals' : '', trace.kind, ...Object.keys(KIND_WORDS)].find(
      (kind) => Object.hasOwn(KIND_WORDS, kind) && rowCount(kind),
    ) ?? trace.kind
  );
}

export const hasDurations = (): boolean =>
  ['sync', 'totals', 'async', 'samples', 'unclosed'].includes(chosenKind());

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
    ...(range && { ...wholeRange(range), clip: state.clip }),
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
  watch(['outline', 'tab', 'scope', 'kind', 'filters', 'bins', 'during', 'clip'], refreshNow);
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
          chip(`from ${time(state.during[0])} to ${time(state.during[1])}`, () =>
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
    ['viewport', 'Viewport', 'Analyse the time in the viewport'],
    ['interval', 'Interval', 'Analyse a measured interval: drag on the ruler, or with Shift'],
  ] as const;
  const buttons = scopes.map(([scope, words, title]) =>
    button(words, title, () => update({ scope, during: null })),
  );
  const kinds = select('Kind of rows', (kind) =>
    update({ kind, filters: [], bins: null, focus: [] }),
  );
  const clip = switchButton(
    'clip',
    'Clip',
    'Cut spans to the range. Otherwise it takes those that start there, whole, as gpulap stats does',
  );
  // A brush is a part of the range, and ends when that moves.
  watch(['view'], () => state.scope === 'viewport' && update({ during: null }));
  scopeBar.element.append(
    html('div', { class: 'choice', role: 'group', 'aria-label': 'Scope' }, ...buttons),
    clip,
    kinds,
  );
  scopeBar.redraw = () => {
    const scope = state.scope === 'interval' && !state.interval ? 'whole' : state.scope;
    buttons.forEach((each, i) =>
      each.setAttribute('aria-pressed', String(scopes[i]?.[0] === scope)),
    );
    (buttons[2] as HTMLButtonElement).disabled = !state.interval;
    clip.hidden = scope === 'whole' && !state.during;
    const present = Object.entries(KIND_WORDS).filter(
      ([kind]) => rowCount(kind) || kind === chosenKind(),
    );
    setOptions(
      kinds,
      present.map(([kind, words]) => [
        kind,
        trace.live ? words : `${words} (${count(rowCount(kind))})`,
      ]),
      chosenKind(),
    );
    refill(scopeBar.chips, ...chips());
  };
  watch(['outline', 'scope', 'interval', 'kind', 'filters', 'bins', 'during'], scopeBar.redraw);
}
