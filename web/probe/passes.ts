// Times and names passes. These patches are in place only while the probe is active, since pass
// methods are the ones that a frame calls thousands of times.
import { CommandKind } from '../core/exports.js';
import { timedComputePass, timedRenderPass } from './descriptors.js';
import type { EncoderRecord, Encoders } from './encoders.js';
import type { Metadata, Pipeline } from './metadata.js';
import { forward, listOf, prototypeOf, type Method, type Patches } from './patches.js';
import { RecentMap } from './recent_map.js';
import { SplitPass, type PassMethods } from './split_pass.js';

type ComputePass = GPUComputePassEncoder;
type Pass = ComputePass | GPURenderPassEncoder;
type PassDescriptor = GPUComputePassDescriptor | GPURenderPassDescriptor;

const NO_SLOT = -1;
const NO_MEMBERS: GPUComputePassDescriptor = {};
/** Compute pass methods that tell the recorder nothing, and that a split pass knows how to carry over. */
const PLAIN_METHODS = ['setBindGroup', 'setImmediates', 'insertDebugMarker'];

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

/** Tells the recorder of a pass. Returns the descriptor to begin it with, or undefined for the program's own. */
function announcePass(
  record: EncoderRecord,
  kind: CommandKind,
  descriptor: PassDescriptor,
): PassDescriptor | undefined {
  const { c, names, querySets } = record.session;
  const label = names.ofText(descriptor.label);
  const ownWrites = descriptor.timestampWrites;
  if (ownWrites !== undefined) {
    beginBorrowing(record, kind, label, ownWrites);
    return undefined;
  }
  const slot = c.passBegin(record.id, kind, label);
  if (slot === NO_SLOT) return undefined;
  const writes = querySets.writesOf(slot);
  return kind === CommandKind.Compute
    ? timedComputePass(descriptor, writes)
    : timedRenderPass(descriptor as GPURenderPassDescriptor, writes);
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

  function beginPass(
    original: Method<GPUCommandEncoder, Pass>,
    encoder: GPUCommandEncoder,
    args: IArguments,
    kind: CommandKind,
  ): Pass {
    const record = encoders.get(encoder);
    const descriptor = (args[0] ?? NO_MEMBERS) as PassDescriptor;
    if (!record || typeof descriptor !== 'object') return forward(original, encoder, args);
    const { c } = record.session;
    let timed: PassDescriptor | undefined;
    let pass: Pass;
    try {
      timed = announcePass(record, kind, descriptor);
    } catch {
      // The descriptor is faulty, and it is for WebGPU to say how.
      if (!record.pass) c.passCancel(record.id);
      return forward(original, encoder, args);
    }
    try {
      pass = timed ? original.call(encoder, timed) : forward(original, encoder, args);
    } catch (error) {
      c.passCancel(record.id);
      throw error;
    }
    passes.set((record.pass = pass), record);
    if (timed && c.passMaySplit(record.id))
      beginSplit(pass as ComputePass, timed, original, encoder);
    return pass;
  }

  function beginSplit(
    pass: ComputePass,
    timed: PassDescriptor,
    original: Method<GPUCommandEncoder, Pass>,
    encoder: GPUCommandEncoder,
  ): void {
    splits.set(
      pass,
      new SplitPass(
        pass,
        timed,
        (next) => original.call(encoder, next) as ComputePass,
        computeOriginals,
      ),
    );
    openSplits++;
  }

  function notePipeline(pass: Pass, pipeline: Pipeline): void {
    const record = recordOf(pass);
    record?.session.c.passPipeline(record.id, record.session.names.ofPipeline(pipeline));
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

  const encoder = prototypeOf('GPUCommandEncoder');
  patches.method<GPUCommandEncoder, Pass>(
    encoder,
    'beginRenderPass',
    (original) =>
      function () {
        return arguments[0]
          ? beginPass(original, this, arguments, CommandKind.Render)
          : forward(original, this, arguments);
      },
  );
  patches.method<GPUCommandEncoder, Pass>(
    encoder,
    'beginComputePass',
    (original) =>
      function () {
        return beginPass(original, this, arguments, CommandKind.Compute);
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
        for (const bundle of bundles)
          metadata.bundlePipelines.get(bundle)?.forEach((pipeline) => {
            notePipeline(this, pipeline);
          });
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
  /** Forwards a call while some pass is split. */
  function redirect(
    key: string,
    original: Method<ComputePass>,
    pass: ComputePass,
    args: IArguments,
  ): unknown {
    const split = splits.get(pass);
    return split ? split.run(key, args) : forward(original, pass, args);
  }

  patchCompute(
    'setPipeline',
    (original) =>
      function (pipeline: Pipeline) {
        if (openSplits) redirect('setPipeline', original, this, arguments);
        else forward(original, this, arguments);
        notePipeline(this, pipeline);
      },
  );
  for (const key of ['dispatchWorkgroups', 'dispatchWorkgroupsIndirect']) {
    patchCompute(
      key,
      (original) =>
        function () {
          const record = recordOf(this);
          const slot = record ? record.session.c.passDispatch(record.id) : NO_SLOT;
          const split = openSplits ? splits.get(this) : undefined;
          if (record && slot !== NO_SLOT) split?.restart(record.session.querySets.writesOf(slot));
          forward(original, split ? split.real : this, arguments);
        },
    );
  }
  patchCompute(
    'pushDebugGroup',
    (original) =>
      function (label: unknown) {
        redirect('pushDebugGroup', original, this, arguments);
        pushGroup(recordOf(this), label);
      },
  );
  patchCompute(
    'popDebugGroup',
    (original) =>
      function () {
        redirect('popDebugGroup', original, this, arguments);
        popGroup(recordOf(this));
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
  for (const key of PLAIN_METHODS) {
    patchCompute(
      key,
      (original) =>
        function () {
          return openSplits
            ? redirect(key, original, this, arguments)
            : forward(original, this, arguments);
        },
    );
  }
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
          return redirect(key, original, this, arguments);
        },
    );
  }
  return { hasOpenSplits: () => openSplits > 0 };
}
