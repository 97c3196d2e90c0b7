// The timeline's rows from top to bottom: processes, and the tracks of their threads.
import { count } from './format.js';
import type { Owner, Place, Track } from './replies.js';
import { flipped, state, trace, update, watch } from './state.js';

export const LANE_PX = 18;
const [PADDING_PX, HEADING_PX] = [3, 24];
const FOLDED_LANES = 6;
/** With no more deep tracks than this, there is little for one of them to push out of sight. */
const FEW_TRACKS = 4;
const PINNED_KEY = 'pinned';
const KIND_ORDER = ['sync', 'unclosed', 'instants', 'stacks', 'async', 'counters'];
const KIND_WORDS: Record<string, string> = {
  unclosed: 'no end',
  instants: 'instants',
  stacks: 'sampled stacks',
  async: 'async',
};
const COUNTER_WORDS: Record<string, string> = { total: 'total per frame', observation: 'observed' };

export interface TrackRow {
  /** The same for one track in every state of a run. */
  key: string;
  label: string;
  note: string;
  top: number;
  height: number;
  canFold: boolean;
  isFolded: boolean;
  /** It belongs to the thread of the row above. */
  continues: boolean;
  /** None for a process. */
  track?: Track;
  lanePx: number;
  shownLanes: number;
  /** It stays on the screen, so its `top` follows the scroll. */
  isStuck?: boolean;
}

export const layout = {
  rows: [] as TrackRow[],
  height: 0,
  /** The height of the rows that stay on the screen. */ stuckPx: 0,
};
/** Pinned rows that are taller than this share of the timeline scroll with the others. */
const MOST_STUCK_SHARE = 0.7;

const isGpu = (thread: Owner): boolean => /^gpu \d/.test(thread.id);
const isMain = (thread: Owner): boolean =>
  /^(CrRendererMain|CrBrowserMain|GeckoMain|JavaScriptMainThread|main( ?thread)?)$/i.test(
    thread.name,
  ) ||
  (!trace.is_capture && thread.id === trace.processes[thread.process]?.id);
const rankOf = (thread: Owner): number =>
  thread.id === 'frames' ? 0 : isGpu(thread) ? 1 : isMain(thread) ? 2 : 3;

export function threadLabel(thread: Owner): string {
  if (thread.name || !thread.id) return thread.name || 'Main';
  if (thread.id === 'frames') return 'Frames';
  return isGpu(thread)
    ? thread.id.toUpperCase()
    : /^-?\d+$/.test(thread.id)
      ? `Thread ${thread.id}`
      : thread.id;
}

export function processLabel({ name, id }: Owner): string {
  return name || (trace.is_capture ? `Segment ${id}` : /^-?\d*$/.test(id) ? `Process ${id}` : id);
}

export const threadOf = (track: Track): Owner => trace.threads[track.thread] as Owner;
export const processOf = (track: Track): Owner => trace.processes[threadOf(track).process] as Owner;

/** Frames and a page's main thread come first, and owners with no span last; between them, the trace's order, then the busiest. */
function sortedTracks(): Track[] {
  const weights = new Map<Owner, number>();
  const framed = new Set<Owner>();
  for (const track of trace.tracks) {
    for (const owner of [threadOf(track), processOf(track)])
      weights.set(
        owner,
        (weights.get(owner) ?? 0) +
          (track.kind === 'counters' || track.kind === 'instants' ? 0 : track.rows),
      );
    if (rankOf(threadOf(track)) === 0) framed.add(processOf(track));
  }
  const [page] = trace.threads
    .filter(({ name }) => name === 'CrRendererMain')
    .sort((a, b) => (weights.get(b) ?? 0) - (weights.get(a) ?? 0));
  const isOfPage = (track: Track): number => +(threadOf(track).process === page?.process);
  const byId = (a: Owner, b: Owner): number =>
    a.id.localeCompare(b.id, 'en', { numeric: true }) || a.key - b.key;
  const byWeight = (a: Owner, b: Owner): number =>
    trace.is_capture && (framed.has(a) || trace.live)
      ? 0
      : (weights.get(b) ?? 0) - (weights.get(a) ?? 0);
  const compare = (a: Owner, b: Owner): number =>
    a === b
      ? 0
      : +!weights.get(a) - +!weights.get(b) || a.order - b.order || byWeight(a, b) || byId(a, b);
  return [...trace.tracks].sort(
    (a, b) =>
      +framed.has(processOf(b)) - +framed.has(processOf(a)) ||
      isOfPage(b) - isOfPage(a) ||
      compare(processOf(a), processOf(b)) ||
      +(a.kind === 'counters') - +(b.kind === 'counters') ||
      rankOf(threadOf(a)) - rankOf(threadOf(b)) ||
      compare(threadOf(a), threadOf(b)) ||
      KIND_ORDER.indexOf(a.kind) - KIND_ORDER.indexOf(b.kind) ||
      +(b.category === 'gpu') - +(a.category === 'gpu') ||
      `${a.name} ${a.series}`.localeCompare(`${b.name} ${b.series}`),
  );
}

const processKey = (track: Track): string => `p${processOf(track).id}`;
export const trackKey = (track: Track): string =>
  [
    processOf(track).id,
    threadOf(track).id,
    track.kind,
    ...(track.kind === 'counters' ? [track.name, track.series, track.category] : []),
  ].join('/');

function counterWords({ name = '', series = '', class: kind = '' }: Track): [string, string] {
  const meaning = COUNTER_WORDS[kind];
  if (meaning) return [name, `${series.replace('_', ' ')}, ${meaning}`];
  return [name || series, name && series !== 'value' ? series : 'counter'];
}

let deepTrackCount = 0;

function trackRow(
  track: Track,
  above: Track | undefined,
  toggled: Set<string>,
): Omit<TrackRow, 'top'> {
  const [key, thread] = [trackKey(track), threadOf(track)];
  const isCounter = track.kind === 'counters';
  const canFold = isCounter || track.lanes > 1;
  const isCentral = track.kind === 'sync' || track.kind === 'stacks' || track.kind === trace.kind;
  const startsFolded =
    !(isCentral && deepTrackCount <= FEW_TRACKS) && track.lanes > (isCentral ? 64 : 4);
  const isFolded = canFold && toggled.has(key) !== startsFolded;
  const continues = !isCounter && above?.thread === track.thread;
  const shownLanes = isFolded ? Math.min(track.lanes, FOLDED_LANES) : track.lanes;
  const lanePx = isFolded ? Math.floor(LANE_PX / shownLanes) : isCounter ? 34 : LANE_PX;
  const words =
    track.category === 'frame' && track.kind === 'instants'
      ? 'markers'
      : (KIND_WORDS[track.kind] ?? '');
  const [label, note] = isCounter
    ? counterWords(track)
    : continues
      ? [words, isFolded ? `${count(track.lanes)} lanes` : '']
      : [
          threadLabel(thread),
          words ||
            (thread.name && !thread.name.includes(thread.id) && !trace.is_capture ? thread.id : ''),
        ];
  return {
    key,
    label,
    note,
    canFold,
    isFolded,
    continues,
    track,
    lanePx,
    shownLanes,
    height: Math.max(shownLanes * lanePx, LANE_PX) + 2 * PADDING_PX,
  };
}

let sorted: Track[] = [];
let pinnedCount = 0;
let framesTracks = new Map<Owner, Track>();

function isWanted(track: Track): boolean {
  const names = [
    processLabel(processOf(track)),
    threadLabel(threadOf(track)),
    track.name,
    track.series,
  ];
  return names.some((name) => name?.toLowerCase().includes(state.tracks.toLowerCase()));
}

function arrange(): void {
  const toggled = new Set(state.toggled);
  layout.rows = [];
  layout.height = 0;
  const add = (row: Omit<TrackRow, 'top'>): void => {
    layout.rows.push({ ...row, top: layout.height });
    layout.height += row.height;
  };
  const addHeading = (key: string, label: string, note: string): void =>
    add({
      key,
      label,
      note,
      height: HEADING_PX,
      canFold: true,
      isFolded: toggled.has(key),
      continues: false,
      lanePx: 0,
      shownLanes: 0,
    });
  const pinned = state.pinned.flatMap((key) => trackOfKey(key) ?? []);
  if (pinned.length) addHeading(PINNED_KEY, 'Pinned', '');
  for (const track of toggled.has(PINNED_KEY) ? [] : pinned)
    add(trackRow(track, undefined, toggled));
  pinnedCount = layout.rows.length;
  const others = sorted.filter(
    (track) => !pinned.includes(track) && (!state.tracks || isWanted(track)),
  );
  others.forEach((track, index) => {
    const [above, key, process] = [others[index - 1], processKey(track), processOf(track)];
    if (!above || processOf(above) !== process)
      addHeading(
        key,
        processLabel(process),
        process.name && !process.name.includes(process.id) ? process.id : '',
      );
    if (!toggled.has(key)) add(trackRow(track, above, toggled));
  });
}

/** Keeps the pinned rows at the top of a timeline of that height, wherever it is scrolled to. */
export function stickPinnedRows(visiblePx: number): void {
  const pinned = layout.rows.slice(0, pinnedCount);
  const heightPx = pinned.reduce((sum, { height }) => sum + height, 0);
  layout.stuckPx = heightPx <= visiblePx * MOST_STUCK_SHARE ? heightPx : 0;
  let top = layout.stuckPx ? state.scroll : 0;
  for (const row of pinned) {
    Object.assign(row, { top, isStuck: layout.stuckPx > 0 });
    top += row.height;
  }
}

export function startRows(): void {
  watch(['outline'], () => {
    sorted = sortedTracks();
    deepTrackCount = sorted.filter((track) => track.lanes > 1).length;
    framesTracks = new Map(
      sorted
        .filter((track) => track.kind === 'sync' && rankOf(threadOf(track)) === 0)
        .map((track) => [processOf(track), track]),
    );
  });
  watch(['outline', 'toggled', 'pinned', 'tracks'], arrange);
}

export const toggle = (key: string): void => update({ toggled: flipped(state.toggled, key) });
export const togglePin = (key: string): void => update({ pinned: flipped(state.pinned, key) });

/** Folds every process, or if they all are, unfolds them. */
export function toggleProcesses(): void {
  const keys = new Set(sorted.map(processKey));
  const others = state.toggled.filter((key) => !keys.has(key));
  update({
    toggled: others.length + keys.size === state.toggled.length ? others : [...others, ...keys],
  });
}

export const laneTop = (row: TrackRow, lane: number): number =>
  row.top + PADDING_PX + Math.min(lane, row.shownLanes - 1) * row.lanePx;

export const rowsBetween = (top: number, bottom: number): TrackRow[] =>
  layout.rows.filter((row) => row.top < bottom && row.top + row.height > top);

/** The track of frames that has the gaps in another's process. */
export const framesTrackOf = (track: Track): Track | undefined =>
  framesTracks.get(processOf(track));

export function laneAt(y: number): { row: TrackRow; track: Track; lane: number } | undefined {
  const [row] = rowsBetween(y, y + 0.01);
  if (!row?.track) return undefined;
  return {
    row,
    track: row.track,
    lane: Math.max(0, Math.min(Math.floor((y - laneTop(row, 0)) / row.lanePx), row.shownLanes - 1)),
  };
}

export const trackOfLane = (lane: number): Track | undefined =>
  trace.tracks.find((track) => lane >= track.lane && lane < track.lane + track.lanes);
export const trackOfKey = (key: string): Track | undefined =>
  trace.tracks.find((track) => trackKey(track) === key);
export const rowOf = (track: Track): TrackRow | undefined =>
  layout.rows.find((row) => row.track === track);

/** Unfolds a lane, and scrolls to it if it is out of sight: with `toTop` its process goes to the top, else it to the middle. */
export function revealLane(lane: number, visiblePx: number, toTop = false): void {
  const track = trackOfLane(lane);
  if (!track) return;
  if (!rowOf(track)) {
    const heading = state.pinned.includes(trackKey(track)) ? PINNED_KEY : processKey(track);
    update({
      tracks: isWanted(track) ? state.tracks : '',
      toggled: state.toggled.filter((key) => key !== heading),
    });
  }
  if (rowOf(track)?.isFolded) toggle(trackKey(track));
  const row = rowOf(track) as TrackRow;
  const top = laneTop(row, lane - track.lane);
  const roomPx = toTop ? (layout.stuckPx + visiblePx) / 2 : visiblePx - LANE_PX;
  if (row.isStuck || (top >= state.scroll + layout.stuckPx && top <= state.scroll + roomPx)) return;
  const abovePx = toTop
    ? layout.stuckPx + HEADING_PX + PADDING_PX
    : (layout.stuckPx + visiblePx) / 2;
  update({ scroll: Math.max(0, Math.round(top - abovePx)) });
}

export function selectPlace({ lane, start, rank }: Place, visiblePx: number): void {
  const track = trackOfLane(lane);
  if (!track) return;
  revealLane(lane, visiblePx);
  update({ span: [trackKey(track), lane - track.lane, start, rank], frame: null });
}
