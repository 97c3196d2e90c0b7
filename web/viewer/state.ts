// All that the user has chosen. It lives in the URL's fragment, so a reload or a link brings it
// back.
import type { Outline, Range } from './replies.js';

export interface Filter {
  by: string;
  id: number;
  label: string;
}

export interface State {
  /** The viewport; null for the whole trace, or as a run goes, its latest part. */
  view: Range | null;
  scroll: number;
  /** The keys of the rows that are not folded the way they start. */
  toggled: string[];
  /** The keys of the rows that stand above all processes. */
  pinned: string[];
  /** A part of the names of the rows that are shown. */
  tracks: string;
  own: boolean;
  flows: boolean;
  search: string;
  /** A row's key, its lane there, its start, and its rank among those with that start. */
  span: [key: string, lane: number, start: number, rank?: number] | null;
  /** A time in the selected frame. */
  frame: number | null;
  /** That frame's segment, as frames of several can start at one time; -1 for any. */
  frameSegment: number;
  /** The segment that the strip shows; -1 for all. */
  segment: number;
  interval: Range | null;
  tab: string;
  scope: string;
  kind: string;
  by: string;
  sort: string;
  reverse: boolean;
  text: string;
  filters: Filter[];
  /** The brushes: the first and last bin of the histogram, and a time of the buckets. */
  bins: Range | null;
  during: Range | null;
  /** The ids of the functions from the flame graph's root to its focus. */
  focus: number[];
  /** Whether a range cuts the spans that cross its ends. */
  clip: boolean;
  percentiles: boolean;
  /** The function whose callers and callees are shown. */
  subject: Filter | null;
  /** Of two runs: 'base' or 'new'. */
  run: string;
  /** Whether the flame graph's colours show the change from the base run. */
  difference: boolean;
  theme: string;
  /** In pixels: the lower pane's height, and the widths of the track names and of columns. */
  sizes: Record<string, number>;
  /** The panes that are folded away. */
  folded: string[];
}

const DEFAULTS: State = {
  view: null,
  scroll: 0,
  toggled: [],
  pinned: [],
  tracks: '',
  own: false,
  flows: true,
  search: '',
  span: null,
  frame: null,
  frameSegment: -1,
  segment: -1,
  interval: null,
  tab: 'analysis',
  scope: 'whole',
  kind: '',
  by: 'name',
  sort: 'sum_ns',
  reverse: false,
  text: '',
  filters: [],
  bins: null,
  during: null,
  focus: [],
  clip: true,
  percentiles: false,
  subject: null,
  run: 'new',
  difference: true,
  theme: '',
  sizes: {},
  folded: [],
};

type Check = (value: unknown) => boolean;
const isText: Check = (value) => typeof value === 'string';
const listOf =
  (check: Check): Check =>
  (value) =>
    Array.isArray(value) && value.every(check);
const tupleOf =
  (...checks: Check[]): Check =>
  (value) =>
    Array.isArray(value) &&
    value.length === checks.length &&
    checks.every((check, i) => check(value[i]));
const isRange: Check = (value) =>
  tupleOf(Number.isFinite, Number.isFinite)(value) && (value as Range)[0] <= (value as Range)[1];
const isFilter: Check = (value) => {
  const { by, id, label } = Object(value) as Filter;
  return isText(by) && Number.isFinite(id) && isText(label);
};
const CHECKS: Partial<Record<keyof State, Check>> = {
  view: isRange,
  interval: isRange,
  bins: isRange,
  during: isRange,
  toggled: listOf(isText),
  pinned: listOf(isText),
  filters: listOf(isFilter),
  focus: listOf(Number.isFinite),
  span: (value) =>
    tupleOf(isText, Number.isInteger, Number.isFinite)(value) ||
    tupleOf(isText, Number.isInteger, Number.isFinite, Number.isInteger)(value),
  subject: isFilter,
  folded: listOf(isText),
  sizes: (value) => value instanceof Object && Object.values(value).every(Number.isFinite),
  frame: Number.isFinite,
};
const KEYS = Object.keys(DEFAULTS) as (keyof State)[];
const SAVE_DELAY_MS = 150;

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function fromUrl(): State {
  const given = new URLSearchParams(location.hash.slice(1));
  const entries = KEYS.map((key) => {
    const [text, fallback] = [given.get(key), DEFAULTS[key]];
    const value = text === null || typeof fallback === 'string' ? text : parsed(text);
    return [key, (CHECKS[key]?.(value) ?? typeof value === typeof fallback) ? value : fallback];
  });
  return Object.fromEntries(entries) as State;
}

function saveToUrl(): void {
  const textOf = (value: unknown): string =>
    typeof value === 'string' ? value : JSON.stringify(value);
  const changed = KEYS.filter((key) => textOf(state[key]) !== textOf(DEFAULTS[key]));
  const fragment = changed.map(
    (key) =>
      `${key}=${encodeURIComponent(textOf(state[key])).replace(/%(2C|5B|5D|3A)/g, decodeURIComponent)}`,
  );
  history.replaceState(
    'saved',
    '',
    `${location.href.split('#')[0] ?? ''}${fragment.length ? '#' : ''}${fragment.join('&')}`,
  );
}

type Topic = keyof State | 'outline' | 'colours';
const watchers: [Topic[], () => void][] = [];
let saving = 0;

export const state: Readonly<State> = fromUrl();
/** Set before any part of the page is made. */
export const trace = {} as Outline;

export function watch(topics: Topic[], react: () => void): void {
  watchers.push([topics, react]);
}

export function tell(changed: Topic[]): void {
  for (const [topics, react] of watchers)
    if (topics.some((topic) => changed.includes(topic))) react();
}

export function update(change: Partial<State>): void {
  const changed = (Object.keys(change) as (keyof State)[]).filter(
    (key) => JSON.stringify(change[key]) !== JSON.stringify(state[key]),
  );
  if (!changed.length) return;
  Object.assign(state, change);
  clearTimeout(saving);
  saving = window.setTimeout(saveToUrl, SAVE_DELAY_MS);
  tell(changed);
}

let hasJustJumped = false;

/** Call it before a jump, so that the browser's Back returns here. Those of one task are one jump. */
export function markJump(): void {
  if (hasJustJumped) return;
  hasJustJumped = true;
  queueMicrotask(() => (hasJustJumped = false));
  saveToUrl();
  history.pushState(null, '');
}

export const flipped = (keys: string[], key: string): string[] =>
  keys.includes(key) ? keys.filter((each) => each !== key) : [...keys, key];
export const toggleFolded = (pane: string): void => update({ folded: flipped(state.folded, pane) });
export const setSize = (name: string, px: number): void =>
  update({ sizes: { ...state.sizes, [name]: Math.round(px) } });

// Back returns to a place, and leaves the page's look as it is. A new address sets everything.
addEventListener('popstate', (event) => {
  const { sizes, folded, theme } = state;
  update({ ...fromUrl(), ...(event.state === 'saved' && { sizes, folded, theme }) });
});
