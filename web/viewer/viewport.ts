// The time that the timeline shows, and the ways to move it.
import type { Range, Track } from './replies.js';
import { markJump, state, trace, update } from './state.js';

const LEAST_NS = 10;
const LIVE_NS = 2e9;
const SLIVER_SHARE = 0.02;

export function extent(): Range {
  // A paused view stays where it is when a live run drops its oldest frames.
  const from = trace.live && state.view ? Math.min(state.view[0], trace.from) : trace.from;
  return [from, Math.max(trace.to, trace.from + LEAST_NS)];
}

function bounded([from, to]: Range): Range {
  const [first, last] = extent();
  const width = Math.min(Math.max(to - from, LEAST_NS, last * 2 ** -48), last - first);
  const start = Math.max(first, Math.min((from + to - width) / 2, last - width));
  return [start, start + width];
}

export function viewport(): Range {
  return bounded(state.view ?? (trace.live ? [trace.to - LIVE_NS, trace.to] : extent()));
}

/** In whole nanoseconds, as a request takes it. */
export function wholeRange([from, to]: Range): { from: number; to: number } {
  return { from: Math.round(from), to: Math.max(Math.round(to), Math.round(from) + 1) };
}

export function show(range: Range): void {
  const [from, to] = bounded(range);
  const isAll = !trace.live && to - from >= extent()[1] - extent()[0];
  const step = to - from > 1e5 ? 1 : 1000;
  update({ view: isAll ? null : [Math.round(from * step) / step, Math.round(to * step) / step] });
}

/** Keeps the same moments in view and selected when the time that counts as 0 changes. */
export function shiftTimes(ns: number): void {
  const shifted = (range: Range | null): Range | null => range && [range[0] + ns, range[1] + ns];
  update({
    view: shifted(state.view),
    interval: shifted(state.interval),
    during: shifted(state.during),
    frame: state.frame === null ? null : state.frame + ns,
    span: state.span && [state.span[0], state.span[1], state.span[2] + ns, state.span[3] ?? 0],
  });
}

export function showAll(): void {
  if (state.view) markJump();
  update({ view: null });
}

export function jumpTo({ start, duration }: { start: number; duration: number }): void {
  markJump();
  zoomTo(start, duration);
}

/** With a margin on each side, as a share of its length. */
export function zoomTo(start: number, duration: number, margin = 0.15): void {
  const [from, to] = viewport();
  const room = duration ? duration * margin : (to - from) / 20;
  show([start - room, start + duration + room]);
}

/** Keeps the time at `anchor`, from 0 to 1 across the viewport, where it is. */
export function zoomBy(factor: number, anchor: number): void {
  const [from, to] = viewport();
  const width = Math.max((to - from) * factor, LEAST_NS);
  const start = from + (to - from - width) * anchor;
  show([start, start + width]);
}

export function panBy(share: number): void {
  const [from, to] = viewport();
  show([from + (to - from) * share, to + (to - from) * share]);
}

/** Moves no more than it takes for a span to be seen. */
export function reveal(start: number, duration: number): void {
  const [from, to] = viewport();
  if (duration && duration < (to - from) / 400) zoomTo(start, duration, 10);
  else if (start > to || start + duration < from)
    panBy((start + Math.min(duration, to - from) / 2 - (from + to) / 2) / (to - from));
}

/** Where a stray event or a second clock leaves most rows in a sliver of the trace, shows that. */
export function showBulk(): void {
  const rowsOf = (tracks: Track[]): number => tracks.reduce((sum, { rows }) => sum + rows, 0);
  const [busiest] = [...trace.tracks].sort((a, b) => b.rows - a.rows);
  if (!busiest || trace.live) return;
  const reach = (trace.to - trace.from) * SLIVER_SHARE;
  const near = trace.tracks.filter(
    ({ from, to }) => from >= busiest.to - reach && to <= busiest.from + reach,
  );
  const from = Math.min(...near.map((track) => track.from));
  const to = Math.max(...near.map((track) => track.to));
  if (to > from && rowsOf(near) > rowsOf(trace.tracks) / 2) zoomTo(from, to - from, 0.05);
}
