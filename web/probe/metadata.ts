// What only the creation of an object tells. It is kept even while idle, and dies with the object.
import { BindingFact, Stage } from '../core/exports.js';
import { patchBundleDraws } from './draws.js';
import { forward, prototypeOf, type Patches } from './patches.js';
import { patchUsage, Usage } from './usage.js';

export type Pipeline = GPURenderPipeline | GPUComputePipeline;

export type BoundResource = [
  binding: number,
  resource: object,
  layoutFacts: number,
  offset: number,
];

export const STORAGE_BUFFER_USAGE = 0x80;
const STORAGE_TEXTURE_USAGE = 0x08;
/** Beside the BindingFact bits. */
const HAS_DYNAMIC_OFFSET = 0x100;

/** What a divided pass needs to know of a bind group. */
export interface GroupSharing {
  /** A hash of the buffers in it that belong to one object, so it survives making the group again. */
  identity: number;
  /** Its buffers and textures. */
  resources: object[];
  hasStorage: boolean;
  offsetCount: number;
}

export function hasStorageUsage(resource: { usage?: number; label?: string }): boolean {
  return !!(
    (resource.usage ?? 0) & ('format' in resource ? STORAGE_TEXTURE_USAGE : STORAGE_BUFFER_USAGE)
  );
}

export interface StageFacts {
  stage: Stage;
  entryPoint: string | undefined;
  code: string | undefined;
  shaderLabel: string | undefined;
}

export interface PipelineFacts {
  /** None for a pipeline that was made before the probe was installed. */
  stages: StageFacts[];
  topology: GPUPrimitiveTopology;
  wasUsed: boolean;
  /** The recorder's reading of its WGSL, once a capture has asked for it. */
  shaderAccesses: Uint32Array<ArrayBuffer> | undefined;
  /** Its name in a recorder. It holds while `nameCache` is that recorder's current cache. */
  nameId: number;
  nameCache: object | undefined;
}

type PipelineDescriptor = Partial<GPURenderPipelineDescriptor & GPUComputePipelineDescriptor>;

function factsOfEntry({ buffer, storageTexture }: GPUBindGroupLayoutEntry): number {
  return (
    BindingFact.HasLayout |
    (buffer?.type === 'storage' ? BindingFact.IsStorageBuffer : 0) |
    (buffer?.hasDynamicOffset ? HAS_DYNAMIC_OFFSET : 0) |
    (storageTexture ? BindingFact.IsStorageTexture : 0) |
    (storageTexture?.access === 'read-only' ? BindingFact.TextureIsReadOnly : 0) |
    (storageTexture?.access === 'read-write' ? BindingFact.TextureIsReadWrite : 0)
  );
}

function newFacts(): PipelineFacts {
  return {
    stages: [],
    topology: 'triangle-list',
    wasUsed: false,
    shaderAccesses: undefined,
    nameId: 0,
    nameCache: undefined,
  };
}

export class Metadata {
  readonly pipelines = new WeakMap<Pipeline, PipelineFacts>();
  /** For a bundle's encoder, and then for the bundle. */
  readonly bundles = new WeakMap<object, Usage>();
  readonly groups = new WeakMap<GPUBindGroup, BoundResource[]>();
  readonly viewTextures = new WeakMap<object, GPUTexture>();
  /** The mip level of a view that does not start at 0. */
  readonly viewLevels = new WeakMap<object, number>();
  readonly canvasTextures = new WeakSet<object>();
  private readonly shaderCode = new WeakMap<GPUShaderModule, string>();
  private readonly groupLayouts = new WeakMap<object, Map<number, number>>();
  private readonly configurations = new WeakMap<GPUCanvasContext, GPUCanvasConfiguration | null>();

  private readonly identities = new WeakMap<object, number>();
  private readonly sharings = new WeakMap<GPUBindGroup, GroupSharing>();
  private identityCount = 0;

  /** A number for a buffer or a bundle. Storage buffers take turns from frame to frame, and get 0. */
  identityOf(object: GPUBuffer | GPURenderBundle): number {
    let identity = this.identities.get(object);
    if (identity === undefined)
      this.identities.set(
        object,
        (identity = hasStorageUsage(object) ? 0 : Math.imul(++this.identityCount, 0x9e3779b1)),
      );
    return identity;
  }

  sharingOf(group: GPUBindGroup): GroupSharing {
    let sharing = this.sharings.get(group);
    if (sharing) return sharing;
    sharing = { identity: 0, resources: [], hasStorage: false, offsetCount: 0 };
    for (const [, bound, facts, offset] of this.groups.get(group) ?? []) {
      const resource = (this.viewTextures.get(bound) ?? bound) as GPUBuffer;
      sharing.resources.push(resource);
      sharing.hasStorage ||= hasStorageUsage(resource);
      if (facts & HAS_DYNAMIC_OFFSET) sharing.offsetCount++;
      else if ('mapState' in resource)
        sharing.identity =
          (Math.imul(sharing.identity, 31) + this.identityOf(resource) + Number(offset)) | 0;
    }
    this.sharings.set(group, sharing);
    return sharing;
  }

  factsOf(pipeline: Pipeline): PipelineFacts {
    let facts = this.pipelines.get(pipeline);
    if (!facts) this.pipelines.set(pipeline, (facts = { ...newFacts(), wasUsed: true }));
    return facts;
  }

  /** The same object until the canvas is configured again. */
  configurationOf(context: GPUCanvasContext): GPUCanvasConfiguration | null | undefined {
    if (!this.configurations.has(context))
      this.configurations.set(context, context.getConfiguration?.());
    return this.configurations.get(context);
  }

  private describe(descriptor: PipelineDescriptor): PipelineFacts {
    const facts = newFacts();
    try {
      facts.topology = descriptor.primitive?.topology ?? facts.topology;
      const described = [
        [Stage.Vertex, descriptor.vertex],
        [Stage.Fragment, descriptor.fragment],
        [Stage.Compute, descriptor.compute],
      ] as const;
      for (const [stage, state] of described) {
        if (state)
          facts.stages.push({
            stage,
            entryPoint: state.entryPoint,
            code: this.shaderCode.get(state.module),
            shaderLabel: state.module.label,
          });
      }
    } catch {
      // WebGPU rejects such a descriptor itself.
    }
    return facts;
  }

  patch(patches: Patches): void {
    function follow<This extends object, Result, Descriptor>(
      prototype: This | undefined,
      key: string,
      note: (result: Result, descriptor: Descriptor, self: This) => unknown,
    ): void {
      patches.after(prototype, key, (result: Result, self, descriptor: Descriptor) =>
        note(result, descriptor, self),
      );
    }

    const device = prototypeOf('GPUDevice');
    follow(
      device,
      'createShaderModule',
      (module: GPUShaderModule, { code }: GPUShaderModuleDescriptor) =>
        this.shaderCode.set(module, String(code)),
    );
    follow(
      device,
      'createBindGroupLayout',
      (layout: object, { entries }: GPUBindGroupLayoutDescriptor) =>
        this.groupLayouts.set(
          layout,
          new Map(Array.from(entries, (entry) => [entry.binding, factsOfEntry(entry)])),
        ),
    );
    follow(
      device,
      'createBindGroup',
      (group: GPUBindGroup, { entries, layout }: GPUBindGroupDescriptor) =>
        this.groups.set(
          group,
          Array.from(entries, ({ binding, resource }) => [
            binding,
            (resource as GPUBufferBinding).buffer ?? resource,
            this.groupLayouts.get(layout)?.get(binding) ?? 0,
            (resource as GPUBufferBinding).offset ?? 0,
          ]),
        ),
    );
    follow(
      prototypeOf('GPUTexture'),
      'createView',
      (view: object, descriptor: GPUTextureViewDescriptor | undefined, texture) => {
        this.viewTextures.set(view, texture);
        if (descriptor?.baseMipLevel) this.viewLevels.set(view, descriptor.baseMipLevel);
      },
    );

    const { pipelines } = this;
    const describe = this.describe.bind(this);
    for (const key of ['createRenderPipeline', 'createComputePipeline']) {
      follow(device, key, (pipeline: Pipeline, descriptor: PipelineDescriptor) =>
        pipelines.set(pipeline, describe(descriptor)),
      );
      patches.method<GPUDevice, Promise<Pipeline>>(
        device,
        `${key}Async`,
        (original) =>
          function (descriptor: PipelineDescriptor) {
            const created = forward(original, this, arguments);
            const facts = describe(descriptor);
            return created.then((pipeline) => {
              pipelines.set(pipeline, facts);
              return pipeline;
            });
          },
      );
    }

    const canvas = prototypeOf('GPUCanvasContext');
    follow(canvas, 'getCurrentTexture', (texture: object) => this.canvasTextures.add(texture));
    follow(canvas, 'unconfigure', (_, __, context) => this.configurations.set(context, null));
    follow(
      canvas,
      'configure',
      (_, { device, format, usage, viewFormats = [] }: GPUCanvasConfiguration, context) =>
        this.configurations.set(context, {
          device,
          format,
          usage,
          viewFormats: Array.from(viewFormats),
        }),
    );

    const bundleEncoder = prototypeOf('GPURenderBundleEncoder');
    follow(device, 'createRenderBundleEncoder', (encoder: object) =>
      this.bundles.set(encoder, new Usage()),
    );
    patchUsage(patches, bundleEncoder, (encoder) => this.bundles.get(encoder));
    patchBundleDraws(patches, (encoder) => this.bundles.get(encoder)?.counts);
    follow(bundleEncoder, 'setPipeline', (_, pipeline: Pipeline, encoder) =>
      this.bundles.get(encoder)?.counts.usePipeline(pipeline, this.factsOf(pipeline)),
    );
    follow(bundleEncoder, 'finish', (bundle: object, _, encoder) =>
      this.bundles.set(bundle, this.bundles.get(encoder) ?? new Usage()),
    );
  }
}
