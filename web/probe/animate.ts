// A frame loop for any runtime, and the watch through which a profiler sees its frames.
import type { FrameWatch } from '../api/types.js';
import { saveClock, type Clock } from './native.js';

const FRAME_MS = 1000 / 60;

/** Runs one loop's callback. False once that loop has been stopped. */
export type RunFrame = (milliseconds: number) => boolean;

const loops = new Set<RunFrame>();
let watch: FrameWatch | undefined;
let isScheduled = false;
let dueMs = 0;
/** Saved, because a measurement moves `performance.now()`, and the watch moves timestamps itself. */
let clock: Clock | undefined;

/** Wraps every frame that `animate` runs on this runtime. A later call replaces the watch. */
export function watchFrames(next: FrameWatch | undefined): void {
  watch = next;
}

export function releaseWatch(held: FrameWatch): void {
  if (watch === held) watch = undefined;
}

function runLoops(milliseconds: number): void {
  for (const run of Array.from(loops)) {
    if (watch) watch(milliseconds, run);
    else run(milliseconds);
  }
}

function schedule(): void {
  const [first] = loops;
  if (isScheduled || !first) return;
  isScheduled = true;
  const tick = named(first.name, (milliseconds: number): void => {
    isScheduled = false;
    schedule();
    runLoops(milliseconds);
  });
  if (typeof requestAnimationFrame === 'function') {
    requestAnimationFrame(tick);
    return;
  }
  const { nowMs } = (clock ??= saveClock());
  dueMs = Math.max(dueMs + FRAME_MS, nowMs());
  setTimeout(() => {
    tick(Math.max(dueMs, nowMs()));
  }, dueMs - nowMs());
}

/** A frame's CPU time goes under its callback's name. */
function named<Callback>(name: string, callback: Callback): Callback {
  return Object.defineProperty(callback, 'name', { value: name });
}

/**
 * Calls `frame` with a timestamp in each animation frame, or 60 times a second on a runtime that
 * has none. Returns a function that stops it.
 */
export function animate(frame: (milliseconds: number) => void): () => void {
  const run: RunFrame = named(frame.name, (milliseconds: number) => {
    if (loops.has(run)) frame(milliseconds);
    return loops.has(run);
  });
  loops.add(run);
  schedule();
  return () => {
    loops.delete(run);
  };
}
