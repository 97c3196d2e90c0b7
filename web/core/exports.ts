// The functions that src/wasm exports. Their contracts are in the C headers that they wrap.

/** C's bool: 0 or 1. */
type Bool = number;

/** src/wasm/bridge.c */
export interface BridgeExports {
  memory: { buffer: ArrayBuffer };
  input(sizeBytes: number): number;
  outputAddress(): number;
  outputSize(): number;
}

/** src/wasm/recorder_exports.c, for src/probe/recorder/recorder.h */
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
  pipelineName(
    label: number,
    shaderLabel: number,
    firstEntryPoint: number,
    secondEntryPoint: number,
    codeHash: number,
    unitCount: number,
    isTitle: Bool,
  ): number;
  nameEpoch(): number;
  deviceAdd(hasTimestamps: Bool): number;
  deviceLost(device: number): void;
  callbacksWaiting(waiting: Bool): void;
  callbackBegin(nowMs: number, requestedMs: number, tick: number, name: number): void;
  continuationBegin(nowMs: number, name: number): void;
  taskBegin(nowMs: number): void;
  pipelineReady(requestedMs: number, nowMs: number): void;
  callbackEnd(nowMs: number): Bool;
  openWaits(count: number): void;
  programWaits(): Bool;
  framesInterrupted(nowMs: number): void;
  encoderBegin(device: number): number;
  encoderCopies(encoder: number): void;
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
  passNeedsTarget(encoder: number): Bool;
  passTarget(encoder: number, label: number, shape: number, facts: number): void;
  passCancel(encoder: number): void;
  passMaySplit(encoder: number): Bool;
  passKeepWhole(encoder: number): void;
  passPipeline(encoder: number, name: number): void;
  passDispatch(encoder: number, x: number, y: number, z: number): number;
  passEnd(encoder: number): void;
  submitBegin(device: number, nowMs: number): void;
  submitEncoder(encoder: number): void;
  submitEnd(): Bool;
  poll(nowMs: number): void;
  nextAction(): number;
  setCreated(set: number, isValid: Bool): void;
  readbackDone(set: number, worked: Bool, nowMs: number): void;
}

/** src/wasm/evidence_exports.c, for src/probe/recorder/evidence.h */
interface EvidenceExports {
  countWork(kind: CountKind, amount: number): void;
  encoderCount(encoder: number, kind: CountKind, amount: number): void;
  noteCause(
    kind: CauseKind,
    site: CauseSite,
    name: number,
    place: number,
    bytes: number,
    startMs: number,
    endMs: number,
  ): void;
  noteWait(name: number, bytes: number, startMs: number, endMs: number): void;
  expectLateCauses(): void;
  copyBegin(encoder: number, target: number, bytes: number): number;
  resourceName(unitCount: number, isTexture: Bool): number;
  resourceAdd(unitCount: number, isTexture: Bool, bytes: number): number;
  resourceRemove(group: number, bytes: number): void;
  texelBytes(unitCount: number): number;
  texelCount(width: number, height: number, depth: number, levels: number): number;
}

/** src/wasm/draw_exports.c, for src/probe/recorder/draws.h */
interface DrawExports {
  passFollowsDraws(encoder: number): Bool;
  passLeaveWhole(encoder: number, reason: WholeReason): void;
  passDraw(
    encoder: number,
    bundle: number,
    label: number,
    identity: number,
    calls: number,
    vertices: number,
    instances: number,
    triangles: number,
    staysInPiece: Bool,
  ): number;
  passEmptyPiece(encoder: number): number;
  bundleName(label: number): number;
}

/** src/wasm/graph_exports.c, for src/probe/recorder/graph.h */
interface GraphExports {
  graphRequest(mayBeEmpty: Bool): void;
  graphCancel(): void;
  graphIsListening(): Bool;
  graphTransfer(encoder: number, name: number): void;
  graphUse(encoder: number, resource: number, kind: number, label: number, access: number): void;
  graphKeepSources(keepsSources: Bool): void;
  graphTarget(
    encoder: number,
    role: TargetRole,
    label: number,
    format: number,
    width: number,
    height: number,
    samples: number,
  ): void;
  graphStage(
    pipeline: number,
    stage: Stage,
    entryPoint: number,
    shaderLabel: number,
    unitCount: number,
  ): void;
  graphTake(): Bool;
  shaderAccesses(unitCount: number, entryPoint: number): void;
  bindingAccess(sizeBytes: number, group: number, binding: number, facts: number): number;
  attachmentAccess(
    load: number,
    isReadOnly: Bool,
    stencilLoad: number,
    stencilIsReadOnly: Bool,
  ): number;
}

/** src/wasm/measure_exports.c, for src/probe/panel/measure.h */
interface MeasureExports {
  measureBegin(
    seconds: number,
    dtSeconds: number,
    detail: number,
    isPassive: Bool,
    nowMs: number,
  ): number;
  measureStep(hasFrame: Bool, nowMs: number): number;
  measureFrameDone(nowMs: number): void;
  measureJson(): void;
  measureEnd(nowMs: number): void;
}

/** src/wasm/agent: only in the agent's build. */
interface AgentExports {
  takeChunk(): Bool;
  expectEnd(nowMs: number): void;
  programMarks(name: number): void;
  programMeasures(name: number, startMs: number, endMs: number): void;
}

/** src/wasm/library, for src/probe/panel/panel_data.h: only in the library's build. */
interface LibraryExports {
  liveReset(): void;
  liveTakeFrame(wantsJson: Bool): Bool;
  liveView(sinceColumn: number, bySpan: Bool, detail: number): void;
  liveTakeBlock(isLast: Bool): Bool;
  liveSummary(): void;
  liveTrace(): void;
  measureTextTotals(
    frames: number,
    dtMs: number,
    medianMs: number,
    p10Ms: number,
    p90Ms: number,
    wallMs: number,
    cpuMs: number,
  ): void;
  measureTextPart(unitCount: number, ms: number, calls: number): void;
}

/** src/wasm/webgl, for src/probe/recorder/webgl.h and lengths.h: only in builds with that host. */
interface WebGlExports {
  glDeviceAdd(hasTimers: Bool): number;
  glTexelBytes(format: number, type: number): number;
  glShape(width: number, height: number, format: number, type: number): void;
  glShaderName(unitCount: number): void;
  glPassEnd(
    encoder: number,
    framebufferLabel: number,
    attachmentLabel: number,
    shape: number,
    targetFacts: number,
    program: number,
    draws: number,
    triangles: number,
    isPart: Bool,
  ): void;
}

export type CoreExports = BridgeExports &
  RecorderExports &
  EvidenceExports &
  DrawExports &
  GraphExports &
  MeasureExports &
  AgentExports &
  LibraryExports &
  WebGlExports;

// The C enums, in their order.
export const DETAILS = ['pass', 'group', 'dispatch', 'draw'] as const;
export const enum CommandKind {
  Render,
  Compute,
  Copy,
  Upload,
}
export const enum CauseKind {
  Compile,
  Upload,
  Allocation,
  Readback,
  Copy,
  Script,
  Gc,
  Layout,
}
export const enum CauseSite {
  OfCall = -1,
  Callback,
  Task,
  Queue,
  Pass,
}
export const enum CountKind {
  Draws,
  Triangles,
  IndirectDraws,
  Dispatches,
  IndirectDispatches,
  PipelineSwitches,
  Passes,
  Submits,
  UploadBytes,
  ReadbackBytes,
  PipelinesCreated,
  BindGroupsCreated,
  GpuWaits,
  GpuMemoryBytes,
  Errors,
}
export const enum Least {
  TimedBytes = 0x10000,
  QueuedBytes = 0x400000,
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

export const enum LengthVerdict {
  Valid = 1,
  Disjoint,
}

export const enum AccessBits {
  Read = 1,
  Write,
  Assumed = 4,
}

export const LOAD_OPS = [undefined, 'clear', 'load'];

export const enum BindingFact {
  HasStorageUsage = 1,
  HasLayout = 2,
  IsStorageBuffer = 4,
  IsStorageTexture = 8,
  TextureIsReadOnly = 16,
  TextureIsReadWrite = 32,
}
export const enum TargetFact {
  IsCanvas = 1,
  HasDepth = 2,
  IsLoaded = 4,
}
export const enum TargetRole {
  Colour,
  Resolve,
  Depth,
}
export const enum WholeReason {
  None,
  Transient = 3,
  UnknownTarget,
  DrawLimit,
  UnknownFeature,
  SharedBuffer,
}
export const enum ResourceKind {
  Buffer,
  Texture,
  Canvas,
  External,
}
export const enum MeasureAction {
  RunFrame,
  Wait,
  Finished,
  NoFrame,
}

/** Throws for a value that is no detail. */
export function detailIndex(detail: (typeof DETAILS)[number]): number {
  const index = DETAILS.indexOf(detail);
  if (index < 0) throw new TypeError("detail must be 'pass', 'group', 'dispatch' or 'draw'.");
  return index;
}
