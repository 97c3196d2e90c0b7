// The functions that src/wasm exports. Their contracts are in the C headers that they wrap.

/** C's bool: 0 or 1. */
type Bool = number;

/** src/wasm/bridge.c */
interface BridgeExports {
  memory: { buffer: ArrayBuffer };
  input(sizeBytes: number): number;
  outputAddress(): number;
  outputSize(): number;
}

/** src/wasm/recorder_exports.c, for src/record/recorder.h */
interface RecorderExports {
  create(): Bool;
  pollIntervalMs(): number;
  setQueries(): number;
  setBufferBytes(): number;
  setDetail(detail: number): void;
  start(): void;
  stop(nowMs: number): void;
  giveUp(): void;
  isBusy(): Bool;
  pendingFrames(): number;
  name(unitCount: number): number;
  entryPoint(unitCount: number, stage: number): number;
  pipelineName(label: number, firstEntryPoint: number, secondEntryPoint: number): number;
  nameEpoch(): number;
  deviceAdd(hasTimestamps: Bool): number;
  deviceLost(device: number): void;
  callbacksWaiting(waiting: Bool): void;
  callbackBegin(nowMs: number, tick: number, name: number): void;
  callbackEnd(nowMs: number): Bool;
  programWaits(): Bool;
  framesInterrupted(nowMs: number): void;
  encoderBegin(device: number): number;
  groupPush(encoder: number, name: number): void;
  groupPop(encoder: number): void;
  passBegin(encoder: number, kind: number, label: number): number;
  passBeginBorrowing(
    encoder: number,
    kind: number,
    label: number,
    source: number,
    beginIndex: number,
    endIndex: number,
  ): void;
  passCancel(encoder: number): void;
  passMaySplit(encoder: number): Bool;
  passKeepWhole(encoder: number): void;
  passPipeline(encoder: number, name: number): void;
  passDispatch(encoder: number): number;
  passEnd(encoder: number): void;
  submitBegin(device: number, nowMs: number): void;
  submitEncoder(encoder: number): void;
  submitEnd(): Bool;
  poll(nowMs: number): void;
  nextAction(): number;
  setCreated(set: number, isValid: Bool): void;
  readbackDone(set: number, worked: Bool, nowMs: number): void;
  takeChunk(): Bool;
}

export type CoreExports = BridgeExports & RecorderExports;

// The C enums, in their order.
export const DETAILS = ['pass', 'group', 'dispatch'] as const;
export const enum CommandKind {
  Render,
  Compute,
  Copy,
  Upload,
}
export const enum Stage {
  Vertex,
  Fragment,
  Compute,
}
export const enum ActionKind {
  CreateSet = 1,
  DestroySet,
  ForgetSet,
  Resolve,
  Submit,
  Read,
}

/** What GPU time is divided into: passes, the debug groups around them, or single dispatches. */
export type Detail = (typeof DETAILS)[number];
