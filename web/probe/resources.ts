// Tells the recorder of the buffers and textures that are alive, and of their sizes.
import { prototypeOf, type Patches } from './patches.js';
import type { Session } from './session.js';

export type Resource = GPUBuffer | GPUTexture;

interface Allocation {
  group: number;
  /** 0 once it has been destroyed. */
  bytes: number;
}

export class Resources {
  /** A queue does not tell its device, but what it writes to does. */
  readonly devices = new WeakMap<Resource, GPUDevice>();
  private readonly allocations = new WeakMap<Resource, Allocation>();
  private readonly texelBytes = new Map<string, number>();
  /** Hermes has none, so there only `destroy` ends a resource's life. */
  private readonly collector =
    typeof FinalizationRegistry === 'function'
      ? new FinalizationRegistry<Allocation>((allocation) => {
          this.release(allocation);
        })
      : undefined;

  constructor(private readonly session: Session) {}

  nameOf(resource: Resource): number {
    const { c, core } = this.session;
    return c.resourceName(core.putText(resource.label), +('format' in resource));
  }

  /** Of a part of a texture. Another iterable than an array has been used up, and counts as 0. */
  bytesOf({ format }: GPUTexture, size: GPUExtent3D): number {
    const { c, core } = this.session;
    const { width = 0, height = 1, depthOrArrayLayers: depth = 1 } = size as GPUExtent3DDict;
    const [x = 0, y = 1, z = 1] = Array.isArray(size) ? (size as number[]) : [width, height, depth];
    let bytes = this.texelBytes.get(format);
    if (bytes === undefined)
      this.texelBytes.set(format, (bytes = c.texelBytes(core.putText(format))));
    return Math.ceil(x * y * z * bytes) || 0;
  }

  /** Returns its bytes. */
  add(resource: Resource, device: GPUDevice): number {
    const { c, core } = this.session;
    const isTexture = 'format' in resource;
    const bytes = (isTexture ? this.textureBytes(resource) : resource.size) || 0;
    const allocation = {
      group: c.resourceAdd(core.putText(resource.label), +isTexture, bytes),
      bytes,
    };
    this.allocations.set(resource, allocation);
    this.devices.set(resource, device);
    this.collector?.register(resource, allocation);
    return bytes;
  }

  destroy(resource: Resource): void {
    this.release(this.allocations.get(resource));
  }

  private textureBytes(texture: GPUTexture): number {
    const { width, height, depthOrArrayLayers, mipLevelCount, sampleCount } = texture;
    const depth = texture.dimension === '3d' ? depthOrArrayLayers : 1;
    const texels = this.session.c.texelCount(width, height, depth, mipLevelCount);
    return this.bytesOf(texture, [texels, depthOrArrayLayers / depth, sampleCount]);
  }

  private release(allocation: Allocation | undefined): void {
    if (!allocation?.bytes) return;
    this.session.c.resourceRemove(allocation.group, allocation.bytes);
    allocation.bytes = 0;
  }
}

export function patchDestroys(patches: Patches, sessionOf: () => Session | undefined): void {
  for (const name of ['GPUBuffer', 'GPUTexture'] as const)
    patches.after<Resource>(prototypeOf(name), 'destroy', (_, resource) =>
      sessionOf()?.resources.destroy(resource),
    );
}
