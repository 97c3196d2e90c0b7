// One context's buffers, textures and renderbuffers: their shapes, and their memory for the recorder.
import type { Session } from '../probe/session.js';
import { labelOf } from './gl.js';

export interface Shape {
  width: number;
  height: number;
  /** Of a 3D texture or an array; else 1. */
  depth: number;
  format: number;
  /** What completes an unsized format. */
  type: number;
}

interface Allocation {
  group: number;
  bytes: number;
  /** The bytes of each mip level and face. */
  images: Map<number, number>;
  /** Of level 0. A buffer has none. */
  shape: Shape | undefined;
}

export class Memory {
  private readonly allocations = new WeakMap<object, Allocation>();
  private readonly alive = new Set<Allocation>();
  private readonly texelBytes = new Map<number, number>();
  private readonly collector = new FinalizationRegistry<Allocation>((allocation) => {
    this.release(allocation);
  });

  constructor(private readonly session: Session) {}

  shapeOf(resource: object | null | undefined): Shape | undefined {
    return resource ? this.allocations.get(resource)?.shape : undefined;
  }

  bytesOf({ width, height, depth, format, type }: Shape): number {
    const key = format * 0x10000 + type;
    let bytes = this.texelBytes.get(key);
    if (bytes === undefined)
      this.texelBytes.set(key, (bytes = this.session.c.glTexelBytes(format, type)));
    return Math.ceil(width * height * depth * bytes);
  }

  /** Such as "640×480 rgba8unorm". */
  describe({ width, height, format, type }: Shape, level = 0): string {
    const { c, core } = this.session;
    c.glShape(Math.max(width >> level, 1), Math.max(height >> level, 1), format, type);
    return core.takeText();
  }

  /** What a cause calls it. */
  nameOf(resource: object | null, isTexture: boolean): string {
    const shape = this.shapeOf(resource);
    return labelOf(resource) || (shape ? this.describe(shape) : isTexture ? 'texture' : 'buffer');
  }

  hasImage(resource: object, image: number): boolean {
    return !!this.allocations.get(resource)?.images.has(image);
  }

  /** Gives one image of a resource a new size. A buffer has one image. */
  setImage(resource: object, image: number, bytes: number, shape?: Shape): void {
    const { c, core } = this.session;
    let allocation = this.allocations.get(resource);
    if (!allocation) {
      allocation = { group: 0, bytes: 0, images: new Map(), shape };
      this.allocations.set(resource, allocation);
      this.collector.register(resource, allocation);
    }
    if (shape) allocation.shape = shape;
    const growth = bytes - (allocation.images.get(image) ?? 0);
    if (!growth) return;
    allocation.images.set(image, bytes);
    const total = allocation.bytes + growth;
    this.release(allocation);
    const label = labelOf(resource);
    allocation.group = c.resourceAdd(core.putText(label), +!!allocation.shape, total);
    allocation.bytes = total;
    this.alive.add(allocation);
  }

  remove(resource: object): void {
    const allocation = this.allocations.get(resource);
    if (allocation) this.release(allocation);
    this.allocations.delete(resource);
  }

  releaseAll(): void {
    for (const allocation of this.alive) this.release(allocation);
  }

  private release(allocation: Allocation): void {
    if (this.alive.delete(allocation))
      this.session.c.resourceRemove(allocation.group, allocation.bytes);
  }
}
