// Tells the recorder which resources each command uses (src/probe/recorder/graph.h). These patches
// are in place only while a capture waits for its frame.
import { AccessBits, BindingFact, LOAD_OPS, ResourceKind, TargetRole } from '../core/exports.js';
import { COPIES } from './copies.js';
import type { Encoders } from './encoders.js';
import {
  hasStorageUsage,
  type BoundResource,
  type Metadata,
  type Pipeline,
  type PipelineFacts,
} from './metadata.js';
import { forward, listOf, Patches, prototypeOf } from './patches.js';
import type { Session } from './session.js';
import { patchUsage, Usage } from './usage.js';

const UPLOADS = ['writeBuffer', 'writeTexture', 'copyExternalImageToTexture'];
const QUEUE = 0;

function isA(value: unknown, name: keyof typeof globalThis): value is object {
  const prototype = prototypeOf(name) as object | undefined;
  return prototype !== undefined && Object.prototype.isPrototypeOf.call(prototype, value as object);
}

export class Inspection {
  private readonly patches = new Patches();
  private readonly passes = new WeakMap<object, { encoder: number; usage: Usage }>();
  private resourceIds = new WeakMap<object, number>();
  private resourceCount = 0;
  private described = new WeakSet<Pipeline>();

  constructor(
    private readonly session: Session,
    private readonly metadata: Metadata,
    private readonly encoders: Encoders,
  ) {
    const { patches } = this;
    const encoder = prototypeOf('GPUCommandEncoder');
    for (const key of COPIES)
      this.follow(encoder, key, (self, args) => {
        this.transfer(encoders.get(self)?.id, key, args);
      });
    for (const key of UPLOADS)
      this.follow(prototypeOf('GPUQueue'), key, (_, args) => {
        this.transfer(QUEUE, key, args);
      });
    this.follow(encoder, 'beginComputePass', (self, _, pass) => this.beginPass(self, pass));
    this.follow(encoder, 'beginRenderPass', (self, [descriptor], pass) => {
      this.useAttachments(this.beginPass(self, pass), descriptor as GPURenderPassDescriptor);
    });

    const render = prototypeOf('GPURenderPassEncoder');
    const usageOf = (pass: object): Usage | undefined => this.passes.get(pass)?.usage;
    patchUsage(patches, prototypeOf('GPUComputePassEncoder'), usageOf, (pass, usage) => {
      this.report(pass, usage);
      usage.groupsByPipeline.clear();
      usage.buffers.clear();
    });
    patchUsage(patches, render, usageOf);
    this.follow(render, 'end', (pass) => {
      this.report(pass, usageOf(pass));
    });
    this.follow(render, 'executeBundles', (pass, [bundles]) => {
      for (const bundle of listOf(bundles as object[]))
        this.report(pass, metadata.bundles.get(bundle));
      Object.assign(usageOf(pass) ?? {}, { pipeline: undefined, groups: [] });
    });
  }

  /** Call before each request. */
  apply(): void {
    this.resourceIds = new WeakMap();
    this.resourceCount = 0;
    this.described = new WeakSet();
    this.patches.apply();
  }

  remove(): void {
    this.patches.remove();
  }

  private follow<This extends object>(
    prototype: This | undefined,
    key: string,
    note: (self: This, args: unknown[], result: object) => unknown,
  ): void {
    const { c } = this.session;
    this.patches.method<This, object>(
      prototype,
      key,
      (original) =>
        function (...args: unknown[]) {
          if (key === 'executeBundles' && args.length) args[0] = listOf(args[0] as object[]);
          const result = forward(original, this, args);
          try {
            if (c.graphIsListening()) note(this, args, result);
          } catch {
            // The capture goes without these uses.
          }
          return result;
        },
    );
  }

  private use(encoder: number | undefined, used: object | null | undefined, access: number): void {
    if (encoder === undefined || !used || !access || isA(used, 'GPUSampler')) return;
    const resource = this.metadata.viewTextures.get(used) ?? used;
    const id = this.resourceIds.get(resource) ?? ++this.resourceCount;
    this.resourceIds.set(resource, id);
    let kind = isA(resource, 'GPUBuffer') ? ResourceKind.Buffer : ResourceKind.Texture;
    if (isA(resource, 'GPUExternalTexture')) kind = ResourceKind.External;
    if (this.metadata.canvasTextures.has(resource)) kind = ResourceKind.Canvas;
    this.session.c.graphUse(
      encoder,
      id,
      kind,
      this.session.names.ofText((resource as GPUObjectBase).label),
      access,
    );
  }

  /** Each such method writes the last buffer or texture among its arguments, and reads any other. */
  private transfer(encoder: number | undefined, key: string, args: unknown[]): void {
    if (encoder === undefined) return;
    const candidates = (args as ({ buffer?: unknown; texture?: unknown } | undefined)[]).map(
      (arg) => arg?.texture ?? arg?.buffer ?? arg,
    );
    const resources = candidates.filter(
      (each) => isA(each, 'GPUBuffer') || isA(each, 'GPUTexture'),
    );
    this.session.c.graphTransfer(encoder, this.session.names.ofText(key));
    resources.forEach((resource, index) => {
      this.use(
        encoder,
        resource,
        index === resources.length - 1 ? AccessBits.Write : AccessBits.Read,
      );
    });
  }

  private beginPass(encoder: GPUCommandEncoder, pass: object): number | undefined {
    const id = this.encoders.get(encoder)?.id;
    if (id) this.passes.set(pass, { encoder: id, usage: new Usage() });
    return id;
  }

  private describeTarget(
    encoder: number | undefined,
    role: TargetRole,
    view: object | undefined,
  ): void {
    if (!encoder || !view) return;
    const { c, names } = this.session;
    const texture: Partial<GPUTexture> = this.metadata.viewTextures.get(view) ?? view;
    const { label, format, width = 0, height = 0, sampleCount = 0 } = texture;
    const level = this.metadata.viewLevels.get(view) ?? 0;
    const side = (pixels: number): number => pixels && Math.max(pixels >> level, 1);
    const name = this.metadata.canvasTextures.has(texture) ? 'canvas' : label;
    c.graphTarget(
      encoder,
      role,
      names.ofText(name),
      names.ofText(format),
      side(width),
      side(height),
      sampleCount,
    );
  }

  private describeStages(pipeline: Pipeline): void {
    if (this.described.has(pipeline)) return;
    this.described.add(pipeline);
    const { c, core, names } = this.session;
    const facts = this.metadata.factsOf(pipeline);
    for (const stage of facts.stages)
      c.graphStage(
        names.ofPipeline(pipeline, facts),
        stage.stage,
        names.ofEntryPoint(stage),
        names.ofText(stage.shaderLabel),
        core.putText(stage.code ?? ''),
      );
  }

  private useAttachments(
    encoder: number | undefined,
    { colorAttachments, depthStencilAttachment: depth }: GPURenderPassDescriptor,
  ): void {
    const accessOf = (
      load?: GPULoadOp,
      isReadOnly?: boolean,
      stencilLoad?: GPULoadOp,
      stencilIsReadOnly?: boolean,
    ): number =>
      this.session.c.attachmentAccess(
        LOAD_OPS.indexOf(load),
        Number(Boolean(isReadOnly)),
        LOAD_OPS.indexOf(stencilLoad),
        Number(Boolean(stencilIsReadOnly)),
      );
    for (const colour of colorAttachments) {
      this.describeTarget(encoder, TargetRole.Colour, colour?.view);
      this.describeTarget(encoder, TargetRole.Resolve, colour?.resolveTarget);
      this.use(encoder, colour?.view, accessOf(colour?.loadOp));
      this.use(encoder, colour?.resolveTarget, AccessBits.Write);
    }
    this.describeTarget(encoder, TargetRole.Depth, depth?.view);
    if (depth)
      this.use(
        encoder,
        depth.view,
        accessOf(
          depth.depthLoadOp,
          depth.depthReadOnly,
          depth.stencilLoadOp,
          depth.stencilReadOnly,
        ),
      );
  }

  private report(pass: object, usage: Usage | undefined): void {
    const encoder = this.passes.get(pass)?.encoder;
    usage?.groupsByPipeline.forEach((groupsByIndex, pipeline) => {
      this.describeStages(pipeline);
      groupsByIndex.forEach((groups, index) => {
        for (const group of groups) {
          for (const bound of this.metadata.groups.get(group) ?? [])
            this.use(encoder, bound[1], this.accessOf(pipeline, index, bound));
        }
      });
    });
    usage?.buffers.forEach((buffer) => {
      this.use(encoder, buffer, AccessBits.Read);
    });
  }

  private accessOf(
    pipeline: Pipeline,
    group: number,
    [binding, bound, facts]: BoundResource,
  ): number {
    const { core, c } = this.session;
    const pipelineFacts = this.metadata.factsOf(pipeline);
    const { buffer } = (pipelineFacts.shaderAccesses ??= this.readShaders(pipelineFacts));
    const isStorage = hasStorageUsage(this.metadata.viewTextures.get(bound) ?? bound);
    return core.putBytes(buffer)
      ? c.bindingAccess(
          buffer.byteLength,
          group,
          binding,
          facts | (isStorage ? BindingFact.HasStorageUsage : 0),
        )
      : 0;
  }

  private readShaders({ stages }: PipelineFacts): Uint32Array<ArrayBuffer> {
    const { core, c, names } = this.session;
    return Uint32Array.from(
      (stages.length ? stages : [undefined]).flatMap((stage) => {
        const entryPoint = stage ? names.ofEntryPoint(stage) : 0;
        c.shaderAccesses(core.putText(stage?.code ?? ''), entryPoint);
        return Array.from(core.words(c.outputAddress(), c.outputSize() / 4));
      }),
    );
  }
}
