// What each framebuffer draws into, and what to call that.
import { TargetFact } from '../core/exports.js';
import type { Patches } from '../probe/patches.js';
import type { Contexts, GlContext } from './contexts.js';
import { GL, labelOf, patchAround, sizeOf, type Arguments } from './gl.js';
import type { Shape } from './memory.js';

export interface Attachment {
  resource: object;
  level: number;
  /** A cube's face, or a layer. */
  slice: unknown;
}

/** A framebuffer with one set of attachments. It is replaced, and never changed. */
export interface Target {
  framebuffer: object | null;
  attachments: ReadonlyMap<unknown, Attachment>;
  /** The text of its shape, while that is the same. */
  described?: [shape: Shape, text: string];
}

export const CANVAS: Target = { framebuffer: null, attachments: new Map() };

const depthOf = ({ attachments }: Target): Attachment | undefined =>
  attachments.get(GL.DEPTH_ATTACHMENT) ?? attachments.get(GL.DEPTH_STENCIL_ATTACHMENT);
export const mainAttachmentOf = (target: Target): Attachment | undefined =>
  target.attachments.get(GL.COLOR_ATTACHMENT0) ?? depthOf(target);

export function factsOf(target: Target): number {
  return target === CANVAS ? TargetFact.IsCanvas : depthOf(target) ? TargetFact.HasDepth : 0;
}

/** Its size and format, or nothing if they are unknown. */
export function shapeTextOf({ memory }: GlContext, target: Target): string {
  const attachment = mainAttachmentOf(target);
  const shape = memory.shapeOf(attachment?.resource);
  if (!shape) return '';
  if (target.described?.[0] !== shape)
    target.described = [shape, memory.describe(shape, attachment?.level)];
  return target.described[1];
}

/** What a copy or a read calls it. */
export function nameOf(context: GlContext, target: Target): string {
  if (target === CANVAS) return 'canvas';
  const label = labelOf(target.framebuffer) || labelOf(mainAttachmentOf(target)?.resource);
  return label || shapeTextOf(context, target) || 'texture';
}

/** For each method: where its arguments have the resource, the level and the slice. */
const ATTACHING = [
  ['framebufferTexture2D', 3, 4, 2],
  ['framebufferTextureLayer', 2, 3, 4],
  ['framebufferRenderbuffer', 3, -1, -1],
] as const;

export class Targets {
  private readonly known = new WeakMap<object, Target>();

  private readonly attached = new WeakSet<object>();

  wasAttached(resource: object): boolean {
    return this.attached.has(resource);
  }

  /** `binding` is a framebuffer's target. */
  boundTo(context: GlContext, binding: unknown): Target {
    const framebuffer = context.boundTo(binding);
    if (!framebuffer) return CANVAS;
    let target = this.known.get(framebuffer);
    if (!target) this.known.set(framebuffer, (target = { framebuffer, attachments: new Map() }));
    return target;
  }

  /** These stay patched while idle, so that a later recording knows the attachments. */
  patch(patches: Patches, contexts: Contexts, changed: () => void): void {
    for (const [key, resourceAt, levelAt, sliceAt] of ATTACHING)
      patchAround(patches, key, (gl, args) => () => {
        const context = contexts.of(gl);
        if (context)
          this.attach(context, args, args[resourceAt], sizeOf(args[levelAt]), args[sliceAt]);
        changed();
      });
  }

  private attach(
    context: GlContext,
    { 0: binding, 1: point }: Arguments,
    resource: unknown,
    level: number,
    slice: unknown,
  ): void {
    const { framebuffer, attachments: before } = this.boundTo(context, binding);
    const old = before.get(point);
    const isSame = old
      ? old.resource === resource && old.level === level && old.slice === slice
      : !resource;
    if (!framebuffer || isSame) return;
    const attachments = new Map(before);
    if (resource) this.attached.add(resource);
    if (resource) attachments.set(point, { resource, level, slice });
    else attachments.delete(point);
    this.known.set(framebuffer, { framebuffer, attachments });
  }
}
