// The replies of src/viewer/answers. Times are nanoseconds from the trace's first event; null is
// unknown.
import type { FrameCapture } from '../api/types.js';

export type Range = [from: number, to: number];

export interface Status {
  phase: 'loading' | 'ready' | 'following';
  has_trace: boolean;
  done_bytes: number;
  total_bytes: number;
}

export interface Warning {
  code: string;
  count: number;
  text: string;
}

export interface Owner {
  id: string;
  name: string;
  key: number;
  process: number;
  order: number;
}

export interface Track {
  kind: 'sync' | 'async' | 'unclosed' | 'instants' | 'counters' | 'stacks';
  thread: number;
  lane: number;
  lanes: number;
  /** Those of its lanes that have no parent above them. */
  tops: number[];
  rows: number;
  from: number;
  to: number;
  category: string;
  name?: string;
  series?: string;
  class?: string;
  colour?: number;
}

export interface FrameStatistics {
  total: number;
  complete: number;
  split: number;
  over_budget: number;
  fps: number | null;
  budget_ms: number | null;
  p50_ms: number | null;
  p99_ms: number | null;
  max_ms: number | null;
}

export interface Report {
  target: string | null;
  verdict: string;
  frames: FrameStatistics;
  segments: {
    segment: number;
    context: string | null;
    scene: string | null;
    frames: FrameStatistics;
  }[];
  warnings: Warning[];
}

export interface Outline {
  name: string;
  from: number;
  to: number;
  /** The time on the trace's clock that counts as 0. */
  origin: number;
  /** Of the two runs, if there are two. */
  base_name?: string;
  new_name?: string;
  live: boolean;
  kind: string;
  /** Of the weights. Only a trace in nanoseconds can have a timeline. */
  unit: 'ns' | 'count' | 'bytes';
  has_timeline: boolean;
  /** The keys of the events' arguments. */
  arguments: string[];
  rows: Record<string, number>;
  processes: Owner[];
  threads: Owner[];
  tracks: Track[];
  is_capture: boolean;
  report?: Report;
  /** In the gaps of a capture that keeps only spikes. */
  omitted_frames: number;
  shortened?: string;
  warnings: Warning[];
}

export interface Place {
  lane: number;
  start: number;
  /** How many later spans of the lane have the same start. */
  rank: number;
  duration: number;
}

export interface Row extends Place {
  name: string;
  category: string;
  group: string;
  classification: string;
  colour: number;
  /** The id of its function. */
  function?: number;
  self?: number;
  merged?: number;
  line?: number;
  arguments?: [path: string, text: string, wholeBytes?: number][];
  callers?: (Place & { name: string })[];
}

export interface ArrowEnd extends Partial<Place> {
  lane: number;
  time: number;
  name?: string;
}

export interface Arrow {
  tail: ArrowEnd;
  head: ArrowEnd;
}

export const FRAME = { overBudget: 1, partial: 2, split: 4, spike: 8, marked: 16 };

export interface FrameBase {
  segment: number;
  number: number | null;
  start: number;
  duration: number;
  gpu: number | null;
  budget: number | null;
  flags: number;
  markers?: string[];
}

export interface Bar extends FrameBase {
  count: number;
  end: number;
}

export interface Gap {
  start: number;
  end: number;
  count: number;
  mean: number | null;
  max: number | null;
}

export interface Frame extends FrameBase {
  cpu: number | null;
  typical: number | null;
  typical_gpu: number | null;
  typical_cpu: number | null;
  /** Of its own span. */
  lane?: number;
  /** The GPU's spans that it submitted. */
  passes?: (Place & { name: string })[];
  has_parts: boolean;
  typical_is_of_gaps: boolean;
  /** From the largest, if it is over its budget. */
  causes: { text: string; duration: number }[];
  parts: { name: string; side: string; duration: number; typical: number | null }[];
}

export interface Totals {
  count: number;
  sum_ns: number | null;
  self_ns: number | null;
  min_ns: number;
  max_ns: number;
  mean_ns: number | null;
  p50_ns: number | null;
  p95_ns: number | null;
  p99_ns: number | null;
}

export interface Group extends Totals {
  key: string;
  id: number;
  colour?: number;
}

export interface Call {
  name: string;
  file: string;
  line: number;
  id: number;
  colour: number;
  total_ns: number;
  self_ns: number;
  count: number;
}

/** As in `gpulap compare --json`. */
export interface ComparedRow {
  name: string;
  base_name?: string;
  kind: string;
  side: string | null;
  base_ms: number | null;
  new_ms: number | null;
  change_percent: number | null;
  interval_percent: [number | null, number | null];
  verdict: string;
  reason: string | null;
}

/** The height of each bin, from 0 to 1. */
export interface Distributions {
  from_ns: number;
  to_ns: number;
  base: number[];
  new: number[];
}

export interface Comparison {
  result: {
    verdict: string;
    summary: string;
    per: string;
    /** Only a run with frames has a warm-up. */
    base: { warm_up?: number }[];
    new: { warm_up?: number }[];
    totals: ComparedRow[];
    parts: ComparedRow[];
    failures: Warning[];
    warnings: Warning[];
  };
  histograms: Distributions[];
}

export interface Replies {
  status: Status;
  outline: Outline;
  /** A label that is a number is a frame's. */
  timeline: { labels: (string | number)[]; ends: number[] };
  activity: object;
  pick: { row?: Row; near?: number };
  flows: { arrows: Arrow[]; too_many: boolean };
  search: { count: number; found?: Place & { number: number; row: number } };
  frames: { bars: Bar[]; gaps: Gap[] };
  frame: { frame?: Frame };
  table: {
    csv?: string;
    backend: string;
    left_out: number;
    gpu_problem?: string;
    groups: Group[];
    group_count: number;
    total: Totals;
  };
  histogram: { edges_ns: (number | null)[]; count: number[] };
  buckets: { edges_ns: number[]; count: number[]; duration_ns: (number | null)[] };
  flame: {
    pruned: boolean;
    total_ns: number;
    focus_depth: number;
    /** With a difference: how many frames the base run's times are scaled to; 0 if they are not. */
    frames?: number;
    boxes: (Call & { depth: number; offset_ns: number; base_ns?: number })[];
  };
  comparison: { comparison?: Comparison };
  calls: {
    pruned: boolean;
    total_ns: number;
    csv?: string;
    row_count: number;
    rows: (Call & { opens: boolean })[];
  };
  captured: { captured?: { segment: number; capture: FrameCapture }[] };
}

export type Ask = keyof Replies;
export type Reply<Name extends Ask> = Replies[Name] & { generation: number; words: ArrayBuffer };
