// A render pass that goes on as several real passes, and still draws the same pixels and raises the
// same errors. Only the first piece clears, and only the last resolves and discards.
import { WholeReason } from '../core/exports.js';
import { STORAGE_BUFFER_USAGE, type Metadata } from './metadata.js';
import { listOf } from './patches.js';
import { SplitPass, type PassMethods } from './split_pass.js';
import type { Usage } from './usage.js';

type RenderPass = GPURenderPassEncoder;
type Members = Record<string, unknown>;

const INDEX_USAGE = 0x10;
const VERTEX_USAGE = 0x20;
const TRANSIENT_USAGE = 0x20;
const DEFAULT_MAX_DRAW_COUNT = 50_000_000;
const COLOUR_MEMBERS = ['view', 'depthSlice', 'resolveTarget', 'clearValue', 'loadOp', 'storeOp'];
const DEPTH_MEMBERS = ['depth', 'stencil']
  .flatMap((aspect) =>
    ['ClearValue', 'LoadOp', 'StoreOp', 'ReadOnly'].map((member) => aspect + member),
  )
  .concat('view');

export interface PiecePlan {
  first: GPURenderPassDescriptor;
  middle: GPURenderPassDescriptor;
  last: GPURenderPassDescriptor;
  resolveTargets: object[];
}

/** The program may change its attachment while the pass is open. `members` may be inherited. */
function attachmentFor(
  source: Members,
  members: string[],
  isFirst: boolean,
  isLast: boolean,
): Members {
  const copy = { ...source };
  for (const key of members) {
    const value = (copy[key] = source[key]);
    if (value === 'clear' && !isFirst) copy[key] = 'load';
    if (value === 'discard' && !isLast) copy[key] = 'store';
  }
  if (!isLast) delete copy.resolveTarget;
  if (!isFirst) delete copy.clearValue;
  return copy;
}

/**
 * Returns the descriptors of the pieces, or why the pass must stay whole. `descriptor` is the
 * probe's own copy.
 */
export function planPieces(
  descriptor: GPURenderPassDescriptor,
  metadata: Metadata,
): PiecePlan | WholeReason {
  const colours = (descriptor.colorAttachments = listOf(descriptor.colorAttachments)) as (
    Members | null | undefined
  )[];
  const depth = descriptor.depthStencilAttachment as Members | undefined;
  const textureOf = (view: unknown): Partial<GPUTexture> | undefined =>
    metadata.viewTextures.get(view as object) ?? (view as GPUTexture | undefined);
  const resolveTargets: object[] = [];
  if (Number(descriptor.maxDrawCount ?? Infinity) < DEFAULT_MAX_DRAW_COUNT)
    return WholeReason.DrawLimit;
  if ('pixelLocalStorage' in descriptor) return WholeReason.UnknownFeature;
  for (const { view, resolveTarget, storeOp, depthStoreOp, stencilStoreOp } of [
    ...colours,
    depth,
  ].map((each) => each ?? {})) {
    const { usage } = textureOf(view) ?? {};
    if (
      usage === undefined
        ? [storeOp, depthStoreOp, stencilStoreOp].includes('discard')
        : usage & TRANSIENT_USAGE
    )
      return usage === undefined ? WholeReason.UnknownTarget : WholeReason.Transient;
    if (resolveTarget === undefined) continue;
    const target = textureOf(resolveTarget);
    if (target?.usage === undefined) return WholeReason.UnknownTarget;
    resolveTargets.push(target);
  }
  const piece = (isFirst: boolean, isLast: boolean): GPURenderPassDescriptor =>
    ({
      ...descriptor,
      colorAttachments: colours.map(
        (colour) => colour && attachmentFor(colour, COLOUR_MEMBERS, isFirst, isLast),
      ),
      depthStencilAttachment: depth && attachmentFor(depth, DEPTH_MEMBERS, isFirst, isLast),
    }) as GPURenderPassDescriptor;
  return {
    first: piece(true, false),
    middle: piece(false, false),
    last: piece(false, true),
    resolveTargets,
  };
}

export class DividedPass extends SplitPass<RenderPass> {
  /** An occlusion query is open in the current piece. */
  isInQuery = false;
  /** A query begins only with its first draw, so that a piece can begin before both. */
  private waitingQuery: number | undefined = undefined;
  /** The piece that used each query. */
  private readonly queries = new Map<number, RenderPass>();
  // All of a pass is one usage scope. These are its uses that may conflict with another of them.
  private readonly sharedGroups = new Set<GPUBindGroup>();
  private readonly sharedBuffers = new Set<GPUBuffer>();

  constructor(
    first: RenderPass,
    originals: PassMethods<RenderPass>,
    private readonly begin: (descriptor: GPURenderPassDescriptor) => RenderPass,
    private readonly plan: PiecePlan,
    private readonly metadata: Metadata,
  ) {
    super(first, originals);
  }

  private useGroup(group: GPUBindGroup): void {
    const { hasStorage, resources } = this.metadata.sharingOf(group);
    if (hasStorage || this.plan.resolveTargets.some((target) => resources.includes(target)))
      this.sharedGroups.add(group);
  }

  readBuffer(buffer: GPUBuffer | null | undefined): void {
    if (buffer && buffer.usage & STORAGE_BUFFER_USAGE) this.sharedBuffers.add(buffer);
  }

  useBundle({ groupsByPipeline, buffers }: Usage): void {
    for (const groups of Array.from(groupsByPipeline.values()).flat())
      for (const group of groups) this.useGroup(group);
    for (const buffer of buffers) this.readBuffer(buffer);
  }

  override setBindGroup(args: unknown[]): void {
    super.setBindGroup(args);
    if (args[1]) this.useGroup(args[1] as GPUBindGroup);
  }

  setBuffer(key: string, args: unknown[], bufferAt: number): void {
    this.bind(key, args, bufferAt ? key + String(Math.trunc(Number(args[0]))) : key);
    this.readBuffer(args[bufferAt] as GPUBuffer | null);
  }

  set(key: string, args: unknown[]): void {
    const isColour = key === 'setBlendConstant' && args.length > 0;
    if (isColour) args[0] = listOf(args[0] as number[]);
    this.call(key, args);
    const { r, g, b, a } = args[0] as GPUColorDict;
    this.settings.set(
      key,
      !isColour ? args : Array.isArray(args[0]) ? [args[0].slice()] : [[r, g, b, a]],
    );
  }

  beginQuery(args: unknown[]): void {
    this.flushQuery();
    const [index] = args;
    if (!this.isInQuery && typeof index === 'number' && index === index >>> 0) {
      this.waitingQuery = index;
      return;
    }
    this.call('beginOcclusionQuery', args);
    this.isInQuery = true;
  }

  flushQuery(): void {
    const index = this.waitingQuery;
    if (index === undefined) return;
    this.waitingQuery = undefined;
    // To use a query twice in one pass is an error, so it must be used twice in this piece.
    if ((this.queries.get(index) ?? this.real) !== this.real) {
      this.call('beginOcclusionQuery', [index]);
      this.call('endOcclusionQuery');
    }
    this.queries.set(index, this.real);
    this.call('beginOcclusionQuery', [index]);
    this.isInQuery = true;
  }

  endQuery(): void {
    this.flushQuery();
    this.call('endOcclusionQuery');
    this.isInQuery = false;
  }

  private beginPiece(
    descriptor: GPURenderPassDescriptor,
    timestampWrites: GPURenderPassTimestampWrites | undefined,
  ): void {
    this.nextPiece(() => this.begin({ ...descriptor, timestampWrites }));
  }

  cut(writes: GPURenderPassTimestampWrites): void {
    this.beginPiece(this.plan.middle, writes);
    this.repeatState();
  }

  /**
   * Adds an empty piece, and begins the last. That one binds all that may conflict, so that it is
   * invalid if the whole pass would have been. Returns false if a use could not be repeated there.
   */
  close(
    emptyWrites: GPURenderPassTimestampWrites | undefined,
    lastWrites: GPURenderPassTimestampWrites | undefined,
  ): boolean {
    this.flushQuery();
    if (emptyWrites) this.beginPiece(this.plan.middle, emptyWrites);
    this.beginPiece(this.plan.last, lastWrites);
    const bound = new Set<object>();
    for (const group of this.sharedGroups) {
      const { resources, offsetCount } = this.metadata.sharingOf(group);
      this.call('setBindGroup', [0, group, new Array<number>(offsetCount).fill(0)]);
      for (const resource of resources) bound.add(resource);
    }
    let isComplete = true;
    for (const buffer of this.sharedBuffers) {
      if (buffer.usage & VERTEX_USAGE) this.call('setVertexBuffer', [0, buffer]);
      else if (buffer.usage & INDEX_USAGE) this.call('setIndexBuffer', [buffer, 'uint16', 0, 0]);
      else isComplete &&= !bound.has(buffer);
    }
    return isComplete;
  }
}
