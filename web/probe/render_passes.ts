// Times render passes, and counts their draws. A pass whose draws the recorder wants to hear of is
// handed to a FollowedPass.
import { CommandKind, TargetFact } from '../core/exports.js';
import { timedRenderPass } from './descriptors.js';
import { DividedPass, planPieces } from './divided_pass.js';
import { DRAW_METHODS } from './draws.js';
import type { EncoderRecord } from './encoders.js';
import { FollowedPass } from './followed_pass.js';
import type { Metadata, Pipeline } from './metadata.js';
import {
  announcePass,
  cancelPass,
  otherMethods,
  popGroup,
  pushGroup,
  type Passes,
} from './passes.js';
import { forward, listOf, prototypeOf, type Method, type Patches } from './patches.js';
import { RecentMap } from './recent_map.js';
import type { PassMethods } from './split_pass.js';

type RenderPass = GPURenderPassEncoder;
type Wrap = (original: Method<RenderPass>) => Method<RenderPass>;

function announceTarget(
  { session, id }: EncoderRecord,
  metadata: Metadata,
  { colorAttachments, depthStencilAttachment: depth }: GPURenderPassDescriptor,
): void {
  // Another kind of iterable may be good for one reading only.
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

/**
 * `patches` time and count. `statePatches` follow the rest of a pass's state, and must be in place
 * whenever the recorder may ask for draws.
 */
export function patchRenderPasses(patches: Patches, statePatches: Patches, passes: Passes): void {
  const { encoders, records, metadata } = passes;
  const followedPasses = new RecentMap<RenderPass, FollowedPass>();
  const originals: PassMethods<RenderPass> = {};
  let followedCount = 0;

  function beginFollowing(
    record: EncoderRecord,
    begin: (descriptor: object) => RenderPass,
    descriptor: GPURenderPassDescriptor,
    writes: GPURenderPassTimestampWrites | undefined,
  ): RenderPass {
    const { c } = record.session;
    const timed = writes ? timedRenderPass(descriptor, writes) : descriptor;
    const plan = c.passMaySplit(record.id) ? planPieces(timed, metadata) : undefined;
    if (typeof plan === 'number') c.passLeaveWhole(record.id, plan);
    const pass = begin(typeof plan === 'object' ? plan.first : timed);
    const divided =
      typeof plan === 'object'
        ? new DividedPass(pass, originals, begin, plan, metadata)
        : undefined;
    followedPasses.set(pass, new FollowedPass(pass, record, passes, divided));
    followedCount++;
    if (divided) passes.openSplits++;
    return pass;
  }

  // After an exception, WebGPU gets the program's own arguments, and reports the fault in its way.
  patches.method<GPUCommandEncoder, RenderPass>(
    prototypeOf('GPUCommandEncoder'),
    'beginRenderPass',
    (original) =>
      function (descriptor: GPURenderPassDescriptor) {
        const record = encoders.get(this);
        if (record && typeof descriptor === 'object') {
          try {
            const { c } = record.session;
            const writes = announcePass(
              record,
              this,
              CommandKind.Render,
              descriptor.label,
              descriptor.timestampWrites,
            );
            if (c.passNeedsTarget(record.id)) announceTarget(record, metadata, descriptor);
            const pass =
              statePatches.isApplied && c.passFollowsDraws(record.id)
                ? beginFollowing(record, original.bind(this), descriptor, writes)
                : original.call(this, writes ? timedRenderPass(descriptor, writes) : descriptor);
            records.set((record.pass = pass), record);
            return pass;
          } catch {
            cancelPass(record);
          }
        }
        return forward(original, this, arguments);
      },
  );

  function followedOf(pass: RenderPass): FollowedPass | undefined {
    return followedCount ? followedPasses.get(pass) : undefined;
  }

  function dividedOf(pass: RenderPass): DividedPass | undefined {
    return followedOf(pass)?.divided;
  }

  // The two most frequent are written out, so that the engine compiles each for its native method.
  const wrappers: Record<string, Wrap> = {
    draw: (original) =>
      function (vertices: number, instances?: number) {
        forward(original, followedOf(this)?.beginDraw(vertices, instances) ?? this, arguments);
        records.get(this)?.counts.addDraw(vertices, instances);
      },
    drawIndexed: (original) =>
      function (indices: number, instances?: number) {
        forward(original, followedOf(this)?.beginDraw(indices, instances) ?? this, arguments);
        records.get(this)?.counts.addDraw(indices, instances);
      },
    setPipeline: (original) =>
      function (pipeline: Pipeline) {
        const divided = dividedOf(this);
        if (divided) divided.bind('setPipeline', Array.from(arguments));
        else forward(original, this, arguments);
        passes.notePipeline(passes.recordOf(this), pipeline);
      },
    executeBundles: (original) =>
      function (given: Iterable<GPURenderBundle>) {
        const bundles = listOf(given);
        const followed = followedOf(this);
        if (followed?.executeBundles(bundles, original)) return;
        forward(original, followed?.real ?? this, arguments.length ? [bundles] : []);
        followed?.clearBindings();
        for (const bundle of bundles) passes.noteBundle(passes.recordOf(this), bundle);
      },
    pushDebugGroup: (original) =>
      function (label: unknown) {
        const divided = dividedOf(this);
        forward(original, divided?.real ?? this, arguments);
        divided?.debugGroups.push(String(label));
        pushGroup(passes.recordOf(this), label);
      },
    popDebugGroup: (original) =>
      function () {
        const divided = dividedOf(this);
        forward(original, divided?.real ?? this, arguments);
        divided?.debugGroups.pop();
        popGroup(passes.recordOf(this));
      },
    end: (original) =>
      function () {
        const followed = followedCount ? followedPasses.take(this) : undefined;
        if (followed) followedCount--;
        forward(original, followed?.beginLastPiece() ?? this, arguments);
        passes.end(this, !!followed?.divided);
      },
  };
  for (const key of DRAW_METHODS)
    wrappers[`${key}Indirect`] = (original) =>
      function (buffer: GPUBuffer) {
        const followed = followedOf(this);
        forward(original, followed?.beginDraw(0, 0) ?? this, arguments);
        followed?.divided?.readBuffer(buffer);
        records.get(this)?.counts.addIndirectDraw();
      };

  /** `take` stands in for the call on a divided pass. `note` follows it on any followed pass. */
  const state =
    (
      take: (divided: DividedPass, args: unknown[]) => void,
      note?: (followed: FollowedPass, args: IArguments) => void,
    ): Wrap =>
    (original) =>
      function () {
        const followed = followedOf(this);
        if (followed?.divided) take(followed.divided, Array.from(arguments));
        else forward(original, this, arguments);
        if (followed) note?.(followed, arguments);
      };
  const stateWrappers: Record<string, Wrap> = {
    setBindGroup: state(
      (divided, args) => divided.setBindGroup(args),
      (followed, args) => followed.useGroup(args[0], args[1] as GPUBindGroup | null),
    ),
    setVertexBuffer: state(
      (divided, args) => divided.setBuffer('setVertexBuffer', args, 1),
      (followed, args) => followed.useVertexBuffer(args[0], args[1] as GPUBuffer | null),
    ),
    setIndexBuffer: state((divided, args) => divided.setBuffer('setIndexBuffer', args, 0)),
    setImmediates: state((divided, args) => divided.setImmediates(args)),
    beginOcclusionQuery: state((divided, args) => divided.beginQuery(args)),
    endOcclusionQuery: state((divided) => divided.endQuery()),
    insertDebugMarker: state((divided, args) => divided.call('insertDebugMarker', args)),
  };
  for (const key of ['setViewport', 'setScissorRect', 'setBlendConstant', 'setStencilReference'])
    stateWrappers[key] = state((divided, args) => divided.set(key, args));

  const render = prototypeOf('GPURenderPassEncoder');
  for (const key of otherMethods(render, { ...wrappers, ...stateWrappers }))
    stateWrappers[key] = (original) =>
      function () {
        return forward(original, followedOf(this)?.beginUnknownCall() ?? this, arguments);
      };
  for (const [group, all] of [
    [patches, wrappers],
    [statePatches, stateWrappers],
  ] as const)
    for (const [key, wrap] of Object.entries(all))
      group.method(render, key, (original) => wrap((originals[key] = original)));
}
