// Times compute passes, and splits them between dispatches.
import { CommandKind } from '../core/exports.js';
import { timedComputePass } from './descriptors.js';
import {
  announcePass,
  cancelPass,
  NO_SLOT,
  otherMethods,
  popGroup,
  pushGroup,
  type Passes,
} from './passes.js';
import { forward, prototypeOf, type Method, type Patches } from './patches.js';
import { RecentMap } from './recent_map.js';
import { SplitPass, type PassMethods } from './split_pass.js';

type ComputePass = GPUComputePassEncoder;
interface Split {
  pass: SplitPass<ComputePass>;
  begin(writes: GPUComputePassTimestampWrites): ComputePass;
}

const NO_MEMBERS: GPUComputePassDescriptor = {};

export function patchComputePasses(patches: Patches, passes: Passes): void {
  const { encoders, records } = passes;
  const splits = new RecentMap<ComputePass, Split>();
  const originals: PassMethods<ComputePass> = {};

  // After an exception, WebGPU gets the program's own arguments, and reports the fault in its way.
  patches.method<GPUCommandEncoder, ComputePass>(
    prototypeOf('GPUCommandEncoder'),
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
            records.set((record.pass = pass), record);
            if (record.session.c.passMaySplit(record.id))
              addSplit(pass, original.bind(this), timed);
            return pass;
          } catch {
            cancelPass(record);
          }
        }
        return forward(original, this, arguments);
      },
  );

  function addSplit(
    pass: ComputePass,
    begin: (descriptor: object) => ComputePass,
    descriptor: GPUComputePassDescriptor,
  ): void {
    splits.set(pass, {
      pass: new SplitPass(pass, originals),
      begin: (writes) => begin(timedComputePass(descriptor, writes)),
    });
    passes.openSplits++;
  }

  function splitOf(pass: ComputePass): SplitPass<ComputePass> | undefined {
    return passes.openSplits ? splits.get(pass)?.pass : undefined;
  }

  function restart(split: Split, writes: GPUComputePassTimestampWrites): void {
    split.pass.nextPiece(() => split.begin(writes));
    split.pass.repeatState();
  }

  /** The real pass that a dispatch goes to, which may be a new one. */
  function beginDispatch(
    pass: ComputePass,
    x: unknown,
    y: unknown = 1,
    z: unknown = 1,
  ): ComputePass {
    const record = passes.recordOf(pass);
    const isKnown = typeof x === 'number' && typeof y === 'number' && typeof z === 'number';
    const slot = !record
      ? NO_SLOT
      : isKnown
        ? record.session.c.passDispatch(record.id, x, y, z)
        : record.session.c.passDispatch(record.id, 0, 0, 0);
    const split = passes.openSplits ? splits.get(pass) : undefined;
    if (split && record && slot !== NO_SLOT)
      restart(split, record.session.querySets.writesOf(slot));
    return split ? split.pass.real : pass;
  }

  const wrappers: Record<string, (original: Method<ComputePass>) => Method<ComputePass>> = {
    setPipeline: (original) =>
      function (pipeline: GPUComputePipeline) {
        const split = splitOf(this);
        if (split) split.bind('setPipeline', Array.from(arguments));
        else forward(original, this, arguments);
        passes.notePipeline(passes.recordOf(this), pipeline);
      },
    setBindGroup: (original) =>
      function () {
        const split = splitOf(this);
        if (split) split.setBindGroup(Array.from(arguments));
        else forward(original, this, arguments);
      },
    setImmediates: (original) =>
      function () {
        const split = splitOf(this);
        if (split) split.setImmediates(arguments);
        else forward(original, this, arguments);
      },
    dispatchWorkgroups: (original) =>
      function (x: unknown, y: unknown, z: unknown) {
        forward(original, beginDispatch(this, x, y, z), arguments);
      },
    dispatchWorkgroupsIndirect: (original) =>
      function () {
        forward(original, beginDispatch(this, undefined), arguments);
        const record = passes.recordOf(this);
        if (record) record.counts.indirectDispatches++;
      },
    pushDebugGroup: (original) =>
      function (label: unknown) {
        const split = splitOf(this);
        forward(original, split ? split.real : this, arguments);
        split?.debugGroups.push(String(label));
        pushGroup(passes.recordOf(this), label);
      },
    popDebugGroup: (original) =>
      function () {
        const split = splitOf(this);
        forward(original, split ? split.real : this, arguments);
        split?.debugGroups.pop();
        popGroup(passes.recordOf(this));
      },
    insertDebugMarker: (original) =>
      function () {
        forward(original, splitOf(this)?.real ?? this, arguments);
      },
    end: (original) =>
      function () {
        const split = passes.openSplits ? splits.take(this) : undefined;
        forward(original, split ? split.pass.real : this, arguments);
        passes.end(this, !!split);
      },
  };

  const compute = prototypeOf('GPUComputePassEncoder');
  // A method that the probe does not know may set state that it cannot carry over.
  for (const key of otherMethods(compute, wrappers))
    wrappers[key] = (original) =>
      function () {
        const record = passes.recordOf(this);
        record?.session.c.passKeepWhole(record.id);
        return forward(original, splitOf(this)?.real ?? this, arguments);
      };
  for (const [key, wrap] of Object.entries(wrappers))
    patches.method(compute, key, (original) => wrap((originals[key] = original)));
}
