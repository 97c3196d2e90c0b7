// Times and names passes. These patches are in place only while the probe is active, since pass
// methods are the ones that a frame calls thousands of times.
import { CauseKind, CauseSite, CommandKind, TargetFact } from '../core/exports.js';
import { endCopies } from './copies.js';
import { timedComputePass, timedRenderPass } from './descriptors.js';
import { patchPassDraws } from './draws.js';
import type { EncoderRecord, Encoders } from './encoders.js';
import type { Metadata, Pipeline } from './metadata.js';
import { forward, listOf, prototypeOf, type Method, type Patches } from './patches.js';
import { RecentMap } from './recent_map.js';
import { SplitPass, type PassMethods } from './split_pass.js';

type ComputePass = GPUComputePassEncoder;
type Pass = ComputePass | GPURenderPassEncoder;

const NO_SLOT = -1;
const NO_MEMBERS: GPUComputePassDescriptor = {};

export interface PassPatches {
  /** While a split pass is open, its patches must stay. */
  hasOpenSplits(): boolean;
}

const borrowedIds = new WeakMap<GPUQuerySet, number>();
let lastBorrowedId = 0;

function beginBorrowing(
  record: EncoderRecord,
  kind: CommandKind,
  label: number,
  writes: GPUComputePassTimestampWrites,
): void {
  const { querySet, beginningOfPassWriteIndex: begin = -1, endOfPassWriteIndex: end = -1 } = writes;
  let id = 0;
  if (querySet.type === 'timestamp' && Math.max(begin, end) < querySet.count) {
    id = borrowedIds.get(querySet) ?? ++lastBorrowedId;
    borrowedIds.set(querySet, id);
    (record.borrowed ??= new Map()).set(id, querySet);
  }
  record.session.c.passBeginBorrowing(record.id, kind, label, id, begin, end);
}

/** Tells the recorder of a pass. Returns where it is to write timestamps, if anywhere. */
function announcePass(
  record: EncoderRecord,
  encoder: GPUCommandEncoder,
  kind: CommandKind,
  label: unknown,
  ownWrites: GPUComputePassTimestampWrites | undefined,
): GPUComputePassTimestampWrites | undefined {
  const { session } = record;
  endCopies(record, encoder);
  record.counts.pipeline = undefined;
  const labelId = session.names.ofText(label);
  if (ownWrites !== undefined) {
    beginBorrowing(record, kind, labelId, ownWrites);
    return undefined;
  }
  const slot = session.c.passBegin(record.id, kind, labelId);
  return slot === NO_SLOT ? undefined : session.querySets.writesOf(slot);
}

function announceTarget(
  { session, id }: EncoderRecord,
  metadata: Metadata,
  { colorAttachments, depthStencilAttachment: depth }: GPURenderPassDescriptor,
): void {
  // Another kind of iterable has been used up.
  const [colour] = Array.isArray(colorAttachments)
    ? (colorAttachments as (GPURenderPassColorAttachment | null)[])
    : [];
  const view = colour?.resolveTarget ?? colour?.view ?? depth?.view;
  const texture = view && (metadata.viewTextures.get(view) ?? (view as Partial<GPUTexture>));
  const isCanvas = texture && metadata.canvasTextures.has(texture);
  const shape =
    texture?.format && !isCanvas
      ? `${String(texture.width)}×${String(texture.height)} ${texture.format}`
      : undefined;
  session.c.passTarget(
    id,
    session.names.ofText(texture?.label),
    session.names.ofText(shape),
    (isCanvas ? TargetFact.IsCanvas : 0) |
      (depth ? TargetFact.HasDepth : 0) |
      (colour?.loadOp === 'load' ? TargetFact.IsLoaded : 0),
  );
}

/** For a pass that was announced, or was about to be, and threw. */
function cancelPass(record: EncoderRecord): void {
  if (!record.pass) record.session.c.passCancel(record.id);
}

export function patchPasses(
  patches: Patches,
  encoders: Encoders,
  metadata: Metadata,
  onSplitsClosed: () => void,
): PassPatches {
  const passes = new RecentMap<Pass, EncoderRecord>();
  const splits = new RecentMap<Pass, SplitPass>();
  const computeOriginals: PassMethods = {};
  let openSplits = 0;

  /** Undefined for a pass that is not recorded, or that its encoder has left behind. */
  function recordOf(pass: Pass): EncoderRecord | undefined {
    const record = passes.get(pass);
    return record?.pass === pass ? record : undefined;
  }

  function notePipeline(pass: Pass, pipeline: Pipeline, isInBundle = false): void {
    const record = recordOf(pass);
    if (!record) return;
    const { c, names, nowMs } = record.session;
    const facts = metadata.factsOf(pipeline);
    c.passPipeline(record.id, names.ofPipeline(pipeline, facts));
    if (!isInBundle) record.counts.usePipeline(pipeline, facts);
    if (facts.wasUsed) return;
    facts.wasUsed = true;
    const atMs = nowMs();
    c.noteCause(CauseKind.Compile, CauseSite.Pass, names.titleOf(pipeline), 0, 0, atMs, atMs);
  }

  function pushGroup(record: EncoderRecord | undefined, label: unknown): void {
    record?.session.c.groupPush(record.id, record.session.names.ofText(String(label)));
  }

  function popGroup(record: EncoderRecord | undefined): void {
    record?.session.c.groupPop(record.id);
  }

  function endPass(pass: Pass): void {
    const record = passes.take(pass);
    if (record?.pass !== pass) return;
    record.pass = undefined;
    record.session.c.passEnd(record.id);
  }

  // The two are written out apart, so that the engine compiles each for its one native method.
  // After an exception, WebGPU gets the program's own arguments, and reports the fault in its way.
  const encoder = prototypeOf('GPUCommandEncoder');
  patches.method<GPUCommandEncoder, Pass>(
    encoder,
    'beginRenderPass',
    (original) =>
      function (descriptor: GPURenderPassDescriptor) {
        const record = encoders.get(this);
        if (record && typeof descriptor === 'object') {
          try {
            const writes = announcePass(
              record,
              this,
              CommandKind.Render,
              descriptor.label,
              descriptor.timestampWrites,
            );
            const pass = original.call(
              this,
              writes ? timedRenderPass(descriptor, writes) : descriptor,
            );
            passes.set((record.pass = pass), record);
            if (record.session.c.passNeedsTarget(record.id))
              announceTarget(record, metadata, descriptor);
            return pass;
          } catch {
            cancelPass(record);
          }
        }
        return forward(original, this, arguments);
      },
  );
  patches.method<GPUCommandEncoder, ComputePass>(
    encoder,
    'beginComputePass',
    (original) =>
      function (given?: GPUComputePassDescriptor) {
        const record = encoders.get(this);
        const descriptor = given ?? NO_MEMBERS;
        if (record && typeof descriptor === 'object') {
          try {
            const writes = announcePass(
              record,
              this,
              CommandKind.Compute,
              descriptor.label,
              descriptor.timestampWrites,
            );
            const timed = writes ? timedComputePass(descriptor, writes) : descriptor;
            const pass = original.call(this, timed);
            passes.set((record.pass = pass), record);
            if (record.session.c.passMaySplit(record.id)) {
              splits.set(pass, new SplitPass(pass, timed, this, original, computeOriginals));
              openSplits++;
            }
            return pass;
          } catch {
            cancelPass(record);
          }
        }
        return forward(original, this, arguments);
      },
  );
  patches.method(
    encoder,
    'pushDebugGroup',
    (original) =>
      function (label: unknown) {
        forward(original, this, arguments);
        pushGroup(encoders.get(this), label);
      },
  );
  patches.method(
    encoder,
    'popDebugGroup',
    (original) =>
      function () {
        forward(original, this, arguments);
        popGroup(encoders.get(this));
      },
  );

  const render = prototypeOf('GPURenderPassEncoder');
  patchPassDraws(patches, (pass) => passes.get(pass)?.counts);
  patches.method(
    render,
    'setPipeline',
    (original) =>
      function (pipeline: Pipeline) {
        forward(original, this, arguments);
        notePipeline(this, pipeline);
      },
  );
  patches.method(
    render,
    'executeBundles',
    (original) =>
      function (given: Iterable<GPURenderBundle>) {
        const bundles = listOf(given);
        forward(original, this, arguments.length ? [bundles] : []);
        for (const bundle of bundles) {
          const usage = metadata.bundles.get(bundle);
          if (usage) recordOf(this)?.counts.addBundle(usage.counts);
          usage?.groupsByPipeline.forEach((_, pipeline) => {
            notePipeline(this, pipeline, true);
          });
        }
      },
  );
  patches.method(
    render,
    'pushDebugGroup',
    (original) =>
      function (label: unknown) {
        forward(original, this, arguments);
        pushGroup(recordOf(this), label);
      },
  );
  patches.method(
    render,
    'popDebugGroup',
    (original) =>
      function () {
        forward(original, this, arguments);
        popGroup(recordOf(this));
      },
  );
  patches.method(
    render,
    'end',
    (original) =>
      function () {
        forward(original, this, arguments);
        endPass(this);
      },
  );

  const compute = prototypeOf('GPUComputePassEncoder');
  const knownMethods = new Set(['constructor']);
  function patchCompute(
    key: string,
    wrap: (original: Method<ComputePass>) => Method<ComputePass>,
  ): void {
    knownMethods.add(key);
    patches.method(compute, key, (original) => wrap((computeOriginals[key] = original)));
  }
  function splitOf(pass: ComputePass): SplitPass | undefined {
    return openSplits ? splits.get(pass) : undefined;
  }
  /** The real pass that a dispatch goes to, which may be a new one. */
  function beginDispatch(pass: ComputePass): ComputePass {
    const record = recordOf(pass);
    const slot = record ? record.session.c.passDispatch(record.id, 0, 0, 0) : NO_SLOT;
    const split = splitOf(pass);
    if (record && slot !== NO_SLOT) split?.restart(record.session.querySets.writesOf(slot));
    return split ? split.real : pass;
  }

  patchCompute(
    'setPipeline',
    (original) =>
      function (pipeline: GPUComputePipeline) {
        const split = splitOf(this);
        forward(original, split ? split.real : this, arguments);
        if (split) split.pipeline = pipeline;
        notePipeline(this, pipeline);
      },
  );
  patchCompute(
    'setBindGroup',
    (original) =>
      function (index: unknown, group: unknown) {
        const split = splitOf(this);
        if (!split) forward(original, this, arguments);
        else if (arguments.length === 2) split.setPlainBindGroup(index, group);
        else forward(split.setBindGroup, split, arguments);
      },
  );
  patchCompute(
    'dispatchWorkgroups',
    (original) =>
      function () {
        forward(original, beginDispatch(this), arguments);
      },
  );
  patchCompute(
    'dispatchWorkgroupsIndirect',
    (original) =>
      function () {
        forward(original, beginDispatch(this), arguments);
        const record = recordOf(this);
        if (record) record.counts.indirectDispatches++;
      },
  );
  patchCompute(
    'setImmediates',
    (original) =>
      function (offset: unknown, data: AllowSharedBufferSource, start: unknown, count: unknown) {
        const split = splitOf(this);
        forward(original, split ? split.real : this, arguments);
        split?.keepImmediates(offset, data, start, count);
      },
  );
  patchCompute(
    'pushDebugGroup',
    (original) =>
      function (label: unknown) {
        const split = splitOf(this);
        forward(original, split ? split.real : this, arguments);
        split?.debugGroups.push(String(label));
        pushGroup(recordOf(this), label);
      },
  );
  patchCompute(
    'popDebugGroup',
    (original) =>
      function () {
        const split = splitOf(this);
        forward(original, split ? split.real : this, arguments);
        split?.debugGroups.pop();
        popGroup(recordOf(this));
      },
  );
  patchCompute(
    'insertDebugMarker',
    (original) =>
      function () {
        forward(original, splitOf(this)?.real ?? this, arguments);
      },
  );
  patchCompute(
    'end',
    (original) =>
      function () {
        const split = openSplits ? splits.take(this) : undefined;
        forward(original, split ? split.real : this, arguments);
        endPass(this);
        if (split && --openSplits === 0) onSplitsClosed();
      },
  );
  // A method that the probe does not know may set state that it cannot carry over.
  for (const [key, { value }] of Object.entries<{ value?: unknown }>(
    Object.getOwnPropertyDescriptors(compute ?? {}),
  )) {
    if (knownMethods.has(key) || typeof value !== 'function') continue;
    patchCompute(
      key,
      (original) =>
        function () {
          const record = recordOf(this);
          record?.session.c.passKeepWhole(record.id);
          return forward(original, splitOf(this)?.real ?? this, arguments);
        },
    );
  }
  return { hasOpenSplits: () => openSplits > 0 };
}
