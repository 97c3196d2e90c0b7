// A render pass whose draws go to the recorder one by one (src/probe/recorder/draws.h).
import { WholeReason } from '../core/exports.js';
import type { DividedPass } from './divided_pass.js';
import type { EncoderRecord } from './encoders.js';
import { NO_SLOT, type Passes } from './passes.js';
import type { Method } from './patches.js';

type RenderPass = GPURenderPassEncoder;
const MOST_GROUPS = 8;

export class FollowedPass {
  /** Of each bind group, and last of the first vertex buffer. */
  private readonly identities = new Int32Array(MOST_GROUPS + 1);
  private identity = 0;
  private vertexBuffer: GPUBuffer | null | undefined = undefined;
  private readonly needsLabels: boolean;

  constructor(
    private readonly pass: RenderPass,
    private readonly record: EncoderRecord,
    private readonly passes: Passes,
    readonly divided: DividedPass | undefined,
  ) {
    this.needsLabels = !!divided || !!record.session.c.graphIsListening();
  }

  get real(): RenderPass {
    return this.divided ? this.divided.real : this.pass;
  }

  /** False once its encoder has left it behind, after which every call on it is an error. */
  private get isOpen(): boolean {
    return this.record.pass === this.pass;
  }

  private identify(place: number, identity: number): void {
    this.identity ^= (this.identities[place] ?? 0) ^ identity;
    this.identities[place] = identity;
  }

  useGroup(index: unknown, group: GPUBindGroup | null): void {
    if (typeof index === 'number' && index < MOST_GROUPS)
      this.identify(index >>> 0, group ? this.passes.metadata.sharingOf(group).identity : 0);
  }

  useVertexBuffer(slot: unknown, buffer: GPUBuffer | null): void {
    if (slot !== 0 || buffer === this.vertexBuffer) return;
    this.vertexBuffer = buffer;
    this.identify(MOST_GROUPS, buffer ? this.passes.metadata.identityOf(buffer) : 0);
  }

  clearBindings(): void {
    this.identities.fill((this.identity = 0));
    this.vertexBuffer = undefined;
    this.divided?.bindings.clear();
  }

  private tell(
    bundle: number,
    label: string | undefined,
    identity: number,
    calls: number,
    vertices: number,
    instances: number,
    triangles: number,
  ): RenderPass {
    const { divided } = this;
    const { id, session } = this.record;
    const slot = this.isOpen
      ? session.c.passDraw(
          id,
          bundle,
          session.names.ofText(label),
          identity,
          calls,
          vertices,
          instances,
          triangles,
          +!!divided?.isInQuery,
        )
      : NO_SLOT;
    if (slot !== NO_SLOT) divided?.cut(session.querySets.writesOf(slot));
    divided?.flushQuery();
    return this.real;
  }

  /** Returns the real pass that the draw goes to, which may be a new one. */
  beginDraw(vertices: unknown, instances: unknown = 1): RenderPass {
    const isKnown = typeof vertices === 'number' && typeof instances === 'number';
    const label = this.needsLabels ? this.vertexBuffer?.label : undefined;
    return isKnown
      ? this.tell(
          0,
          label,
          this.identity,
          1,
          vertices,
          instances,
          this.record.counts.trianglesOf(vertices, instances),
        )
      : this.tell(0, label, this.identity, 1, 0, 0, 0);
  }

  /** Executes them one by one. Returns false, and does nothing, unless it knows them all. */
  executeBundles(bundles: GPURenderBundle[], execute: Method<RenderPass>): boolean {
    const { metadata } = this.passes;
    const { c, names } = this.record.session;
    if (
      !this.isOpen ||
      !Array.isArray(bundles) ||
      !bundles.length ||
      !bundles.every((bundle) => metadata.bundles.has(bundle))
    )
      return false;
    for (const bundle of bundles) {
      const usage = metadata.bundles.get(bundle);
      if (!usage) continue;
      this.clearBindings();
      this.passes.noteBundle(this.record, bundle);
      // A bundle with one pipeline goes by that, which is now the pass's current one.
      const name = usage.groupsByPipeline.size === 1 ? 0 : c.bundleName(names.ofText(bundle.label));
      const { draws, triangles } = usage.counts;
      const label = this.needsLabels && !name ? bundle.label : undefined;
      execute.call(this.tell(name, label, metadata.identityOf(bundle), draws, 0, 0, triangles), [
        bundle,
      ]);
      this.divided?.useBundle(usage);
    }
    return true;
  }

  /** A method that the probe does not know may set state that it cannot repeat. */
  beginUnknownCall(): RenderPass {
    if (this.isOpen)
      this.record.session.c.passLeaveWhole(this.record.id, WholeReason.UnknownFeature);
    this.divided?.flushQuery();
    return this.real;
  }

  /** Returns the real pass that the program's `end` goes to. */
  beginLastPiece(): RenderPass {
    const { divided } = this;
    const { id, session } = this.record;
    if (!divided || !this.isOpen) return this.real;
    const nextWrites = (): GPURenderPassTimestampWrites | undefined => {
      const slot = session.c.passEmptyPiece(id);
      return slot === NO_SLOT ? undefined : session.querySets.writesOf(slot);
    };
    if (!divided.close(nextWrites(), nextWrites()))
      session.c.passLeaveWhole(id, WholeReason.SharedBuffer);
    return divided.real;
  }
}
