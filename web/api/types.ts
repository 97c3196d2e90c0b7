// The package's public types. Times are milliseconds unless a comment says otherwise.

/**
 * What GPU time is divided into: passes, the debug groups around them, single dispatches, or also the
 * pipelines inside render passes.
 */
export type Detail = 'pass' | 'group' | 'dispatch' | 'draw';

/**
 * - `complete`: every pass that could be timed was.
 * - `dropped`: every query set was still waiting for its readback.
 * - `late`: some timestamps were not back after two seconds, or were lost with the device.
 * - `none`: nothing was timed, for lack of `timestamp-query` or because the frame only copies.
 */
export type Timings = 'complete' | 'dropped' | 'late' | 'none';

export type Access = 'read' | 'write' | 'read-write';

export interface GpuResource {
  /** The same for one buffer or texture throughout a capture. */
  id: number;
  kind: 'buffer' | 'texture' | 'canvas' | 'external';
  label: string;
}

export interface GpuResourceUse {
  resource: GpuResource;
  access: Access;
  /** Set if the shader could not be read, so `access` is the most that the binding allows. */
  assumed?: true;
}

export interface Dependency {
  resource: GpuResource;
  /** The index of the last command that wrote it, or undefined for an earlier frame. */
  from: number | undefined;
}

/** The three times are undefined for a command that was not timed. A WebGL pass has only `ms`. */
export interface GpuCommand {
  kind: 'render' | 'compute' | 'copy' | 'upload';
  displayName: string;
  /** As the program gave it; empty if it gave none. */
  label: string;
  /** Its own time: its span, less what earlier commands of the frame cover. */
  ms: number | undefined;
  start: number | undefined;
  end: number | undefined;
}

/** An attachment of a render pass. What is not known is left out. */
export interface CapturedTarget {
  role: 'colour' | 'resolve' | 'depth';
  label?: string;
  format?: string;
  width?: number;
  height?: number;
  samples?: number;
}

/** A draw, a bundle or a dispatch. An indirect one has no counts. */
export interface CapturedCall {
  /** Its place in the pass, from 1. */
  number: number;
  pipeline?: string;
  /** Of its vertex buffer or its bundle. */
  label?: string;
  /** The draws of a bundle that has several. */
  bundled?: number;
  vertices?: number;
  instances?: number;
  triangles?: number;
  workgroups?: [x: number, y: number, z: number];
  /** An estimate, for a draw at the detail `draw`. */
  ms?: number;
}

export interface CapturedStage {
  pipeline: string;
  stage: 'vertex' | 'fragment' | 'compute';
  entryPoint: string;
  /** The label of its shader module. */
  shader: string;
  /** An index into the capture's `sources`. */
  source?: number;
}

export interface CaptureOptions {
  /** Also keep the source of the shaders. A saved capture then holds it too. */
  shaders?: boolean;
}

/** `start` and `end` count from the start of the frame's first timed command. */
export interface CapturedCommand extends GpuCommand {
  index: number;
  pipelines: string[];
  uses: GpuResourceUse[];
  /** One for each resource that it reads. */
  after: Dependency[];
  /** These three are set for a pass. `calls` has the first 256, and the dear ones among the rest. */
  targets?: CapturedTarget[];
  calls?: CapturedCall[];
  callCount?: number;
  /** Why a render pass could not be divided into its draws. */
  wholeBecause?: string;
}

export interface FrameCapture {
  frame: number;
  timings: Timings;
  /** In submission order. */
  commands: CapturedCommand[];
  /** Of the pipelines that the commands use. */
  stages?: CapturedStage[];
  /** WGSL, if it was asked for. */
  sources?: string[];
}

export interface RecordedFrame {
  frame: number;
  /** On the clock of `performance.now()`. */
  start: number;
  /** Until the next frame's start. */
  ms: number;
  /** It was cut short, so `ms` is not a whole frame's. */
  partial: boolean;
  /** Its passes were split, which slowed it. */
  split: boolean;
  timings: Timings;
  callbacks: Part[];
  /** Its passes. Their `start` and `end` count from the device's first timestamp. */
  commands: GpuCommand[];
}

export interface Part {
  name: string;
  ms: number;
  calls: number;
}

export interface Spread {
  median: number;
  p10: number;
  p90: number;
}

export interface MeasureOptions {
  /** How long to measure, after the warm-up. Default 1. */
  seconds?: number;
  /** Seconds of scene time between frames. Default the live frame interval, or 1/60 before two frames. */
  dt?: number;
  /** What `parts` divides GPU time into. Default the panel's. */
  detail?: Detail;
}

export interface Measurement {
  frames: number;
  /** Those that have GPU times. */
  timedFrames: number;
  /** In seconds. */
  dt: number;
  detail: Detail;
  /** Busy time per frame; undefined if no frame was timed. */
  gpu: Spread | undefined;
  /** The mean interval between frames finishing. */
  wall: number;
  /** The mean time in frame callbacks. */
  cpu: number;
  /** Per frame, from the largest. They add up to the median. */
  parts: Part[];
}

export interface TraceEvent {
  ph: 'X' | 'M';
  name: string;
  pid: number;
  tid: number;
  cat?: 'frame' | 'cpu' | 'gpu';
  /** Microseconds, as is `dur`. */
  ts?: number;
  dur?: number;
  args: Record<string, string | number>;
}

export interface ChromeTrace {
  displayTimeUnit: 'ms';
  traceEvents: TraceEvent[];
}

export interface Segment {
  /** The part's name, with its count if it has several calls. */
  label: string;
  ms: number;
  /** A number from 1 that stays with the part; 0 for the small parts taken together. */
  colour: number;
}

/** Means per frame, with the largest part first. */
export interface Stack {
  title: string;
  ms: number;
  segments: Segment[];
}

/** 100 ms of frames. */
export interface Bar {
  column: number;
  fps: number;
  gpu: Stack;
  cpu: Stack;
  /** The longest frame. Its one segment is labelled with its cause, if it is over 25 ms. */
  frame: Stack;
}

export interface PanelView {
  detail: Detail;
  /** Over the last five columns. */
  legend: Bar;
  /** Columns in which no whole frame started are left out. */
  bars: Bar[];
  /** Why there is nothing to show, where that is known. */
  notice?: string;
}

/** What the panel's buttons do. */
export interface ProfileReader {
  detail: Detail;
  /** The next frame, once its timestamps are back. Calls share a pending capture, and a stop rejects it. */
  capture(options?: CaptureOptions): Promise<FrameCapture>;
  /**
   * The text of a capture of all frames since `start()`, which every gpulap command takes. Of a long
   * run's oldest frames it has the totals, and those over budget. Rejects if there is no frame yet.
   */
  saveCapture(): Promise<string>;
  /** The last two seconds of frames. Its clock starts anew with each `start()`. */
  trace(): ChromeTrace;
  /** Mean frame times over the last second, as text. */
  summary(): string;
  /**
   * Runs the program's frames back to back, and times them. Calls share a pending measurement.
   * Rejects if no frame runs within two seconds, a frame throws, or recording stops.
   */
  measure(options?: MeasureOptions): Promise<Measurement>;
}

/** Its methods for reading throw while it is not running. */
export interface GpuDebug extends ProfileReader, Disposable {
  readonly running: boolean;
  /** Mounts the panel and starts timing frames. */
  start(): void;
  /** Removes the panel and stops recording. The page keeps running. */
  stop(): void;
  /** Stops, and removes the patches. */
  destroy(): void;
}

/** One recording, from an instrumentation's `start` to its next. */
export interface LiveRecording extends ProfileReader {
  /** The columns from `sinceColumn` on, in own time or in full spans. */
  view(sinceColumn?: number, spans?: boolean): PanelView;
  /** Rejects a pending capture or measurement. */
  stop(): void;
}

export interface InstrumentHooks {
  /** Called by `start`. */
  connect?(recording: LiveRecording): void;
  /** Called for each frame, in order, once its timestamps are back. That can be after `stop`. */
  frame?(frame: RecordedFrame): void;
}

/** Hooks that keep the latest frames. Its methods for reading throw until it has been started. */
export interface Recorder extends InstrumentHooks, LiveRecording {}

export interface InstrumentOptions {
  /** What starts a frame. Default `animation-frame` where `window` exists, else `animate`. */
  frames?: 'animation-frame' | 'animate';
  /**
   * For a runtime without global WebGPU classes, such as a React Native worklet: a GPUDevice that was
   * made on another runtime. Not needed if this runtime requests its own.
   */
  device?: object;
}

export interface Instrumentation extends Disposable {
  start(hooks: InstrumentHooks): void;
  stop(): void;
  /** Stops, and removes the patches. */
  destroy(): void;
}

/** Call `run` once to run the frame, or several times with later timestamps. */
export type FrameWatch = (milliseconds: number, run: (milliseconds: number) => void) => void;

export type ProfileRequest =
  | { ask: 'start' | 'stop' | 'summary' | 'trace' | 'save' | 'capture' | 'measure' }
  | { ask: 'view'; since: number; spans: boolean }
  | { ask: 'detail'; detail: Detail };

export interface ProfileAnswer {
  text?: string;
  view?: PanelView;
  capture?: FrameCapture;
  measurement?: Measurement;
}

/** A panel's line to the runtime that it profiles. Requests and answers are plain JSON. */
export interface Profile {
  ask(request: ProfileRequest): Promise<ProfileAnswer>;
}

/** One end of a channel to another runtime. */
export interface TextChannel {
  send(message: string): void;
  /** Returns a function that stops the listening. */
  listen(receive: (message: string) => void): () => void;
}
