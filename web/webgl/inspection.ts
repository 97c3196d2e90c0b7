// Tells the recorder which render targets a captured frame's passes read and write
// (src/probe/recorder/graph.h).
import { AccessBits, ResourceKind, TargetRole } from '../core/exports.js';
import type { GlContext } from './contexts.js';
import { GL, isWebGl2, labelOf, sizeOf } from './gl.js';
import { CANVAS, type Target, type Targets } from './targets.js';

/** The first version has at least this many texture units, and the second four times as many. */
const LEAST_UNITS = 8;
/** Ids start here, above those of a WebGPU device on the same page. */
const FIRST_ID = 10_000;
/** Ranges of the constants. */
const SAMPLER_TYPES = [
  [0x8b5e, 0x8b62],
  [0x8dc1, 0x8dc5],
  [0x8dca, 0x8dd7],
] as const;

function samplerCountOf({ gl, native }: GlContext, program: WebGLProgram): number {
  let count = 0;
  for (let at = Number(native.getProgramParameter.call(gl, program, GL.ACTIVE_UNIFORMS)); at--;) {
    const { type = 0, size = 0 } = native.getActiveUniform.call(gl, program, at) ?? {};
    if (SAMPLER_TYPES.some(([first, last]) => type >= first && type <= last)) count += size;
  }
  return count;
}

/** For one request of a capture. */
export class Inspection {
  private readonly resourceIds = new Map<object, number>();
  private readonly samplerCounts = new Map<WebGLProgram, number>();
  /** Of the open pass. */
  private readonly seenPrograms = new Set<WebGLProgram>();

  constructor(private readonly targets: Targets) {}

  beginPass(context: GlContext, encoder: number, target: Target): void {
    this.seenPrograms.clear();
    this.useTarget(context, encoder, target, AccessBits.Write);
    const { gl, memory, session } = context;
    const { c, names } = session;
    if (target === CANVAS)
      c.graphTarget(
        encoder,
        TargetRole.Colour,
        names.ofText('canvas'),
        0,
        gl.drawingBufferWidth,
        gl.drawingBufferHeight,
        0,
      );
    for (const [point, { resource, level }] of target.attachments) {
      const shape = memory.shapeOf(resource);
      if (!shape) continue;
      const isColour =
        sizeOf(point) >= +GL.COLOR_ATTACHMENT0 && sizeOf(point) < +GL.DEPTH_ATTACHMENT;
      const [width = 0, height = 0] = [shape.width, shape.height].map((size) =>
        Math.max(size >> level, 1),
      );
      const format = names.ofText(memory.describe(shape).split(' ')[1]);
      c.graphTarget(
        encoder,
        isColour ? TargetRole.Colour : TargetRole.Depth,
        names.ofText(labelOf(resource)),
        format,
        width,
        height,
        0,
      );
    }
  }

  blit(context: GlContext, encoder: number): void {
    const { c, names } = context.session;
    c.graphTransfer(encoder, names.ofText('blitFramebuffer'));
    for (const [binding, access] of [
      [GL.READ_FRAMEBUFFER, AccessBits.Read],
      [GL.DRAW_FRAMEBUFFER, AccessBits.Write],
    ] as const)
      this.useTarget(context, encoder, this.targets.boundTo(context, binding), access);
  }

  /**
   * Asking for a sampler's unit would stall the frame. Engines give out units from 0, so a program
   * with three samplers is assumed to read the first three.
   */
  draw(context: GlContext, encoder: number, program: WebGLProgram): void {
    if (this.seenPrograms.has(program) || context.native.isContextLost.call(context.gl)) return;
    this.seenPrograms.add(program);
    const { gl, native } = context;
    const count = this.samplerCounts.get(program) ?? samplerCountOf(context, program);
    this.samplerCounts.set(program, count);
    const kinds = [GL.TEXTURE_2D, GL.TEXTURE_CUBE_MAP];
    if (isWebGl2(gl)) kinds.push(GL.TEXTURE_2D_ARRAY, GL.TEXTURE_3D);
    const activeUnit = context.parameter(GL.ACTIVE_TEXTURE) as number;
    for (let unit = 0; unit < Math.min(count, LEAST_UNITS * (isWebGl2(gl) ? 4 : 1)); unit++) {
      native.activeTexture.call(gl, GL.TEXTURE0 + unit);
      for (const texture of kinds.map((kind) => context.boundTo(kind)))
        if (texture && this.targets.wasAttached(texture))
          this.use(context, encoder, texture, AccessBits.Read | AccessBits.Assumed);
    }
    native.activeTexture.call(gl, activeUnit);
  }

  private useTarget(context: GlContext, encoder: number, target: Target, access: number): void {
    if (target === CANVAS) this.use(context, encoder, context.gl, access);
    for (const { resource } of target.attachments.values())
      this.use(context, encoder, resource, access);
  }

  private use(context: GlContext, encoder: number, resource: object, access: number): void {
    const { c, names } = context.session;
    const id = this.resourceIds.get(resource) ?? this.resourceIds.size + 1;
    this.resourceIds.set(resource, id);
    const isCanvas = resource === context.gl;
    const kind = isCanvas ? ResourceKind.Canvas : ResourceKind.Texture;
    const label = isCanvas
      ? 'canvas'
      : labelOf(resource) || `${context.memory.nameOf(resource, true)} #${id}`;
    c.graphUse(encoder, FIRST_ID + id, kind, names.ofText(label), access);
  }
}
