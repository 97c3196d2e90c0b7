// What only the creation of an object tells. It is kept even while idle, and dies with the object.
import { Stage } from '../core/exports.js';
import { forward, prototypeOf, type Patches } from './patches.js';

export type Pipeline = GPURenderPipeline | GPUComputePipeline;

export interface StageFacts {
  stage: Stage;
  entryPoint: string | undefined;
  code: string | undefined;
}

export interface PipelineFacts {
  stages: StageFacts[];
  /** Its name in a recorder. It holds while `nameCache` is that recorder's current cache. */
  nameId: number;
  nameCache: object | undefined;
}

type PipelineDescriptor = Partial<GPURenderPipelineDescriptor & GPUComputePipelineDescriptor>;

export class Metadata {
  readonly pipelines = new WeakMap<Pipeline, PipelineFacts>();
  /** For a bundle's encoder, and then for the bundle. */
  readonly bundlePipelines = new WeakMap<object, Set<Pipeline>>();
  private readonly shaderCode = new WeakMap<GPUShaderModule, string>();

  /** A pipeline made before the probe was installed has no stages. */
  factsOf(pipeline: Pipeline, stages: StageFacts[] = []): PipelineFacts {
    let facts = this.pipelines.get(pipeline);
    if (!facts) this.pipelines.set(pipeline, (facts = { stages, nameId: 0, nameCache: undefined }));
    return facts;
  }

  private stagesOf(descriptor: PipelineDescriptor): StageFacts[] {
    const stages: StageFacts[] = [];
    try {
      const described = [
        [Stage.Vertex, descriptor.vertex],
        [Stage.Fragment, descriptor.fragment],
        [Stage.Compute, descriptor.compute],
      ] as const;
      for (const [stage, state] of described) {
        if (state)
          stages.push({
            stage,
            entryPoint: state.entryPoint,
            code: this.shaderCode.get(state.module),
          });
      }
    } catch {
      // WebGPU rejects such a descriptor itself.
    }
    return stages;
  }

  patch(patches: Patches): void {
    const { shaderCode, bundlePipelines } = this;
    const remember = (pipeline: Pipeline, stages: StageFacts[]): Pipeline => {
      this.factsOf(pipeline, stages);
      return pipeline;
    };
    const stagesOf = this.stagesOf.bind(this);
    const device = prototypeOf('GPUDevice');

    patches.method<GPUDevice, GPUShaderModule>(
      device,
      'createShaderModule',
      (original) =>
        function (descriptor: GPUShaderModuleDescriptor) {
          const module = forward(original, this, arguments);
          if (typeof descriptor.code === 'string') shaderCode.set(module, descriptor.code);
          return module;
        },
    );
    for (const key of ['createRenderPipeline', 'createComputePipeline']) {
      patches.method<GPUDevice, Pipeline>(
        device,
        key,
        (original) =>
          function (descriptor: PipelineDescriptor) {
            return remember(forward(original, this, arguments), stagesOf(descriptor));
          },
      );
      patches.method<GPUDevice, Promise<Pipeline>>(
        device,
        `${key}Async`,
        (original) =>
          function (descriptor: PipelineDescriptor) {
            const created = forward(original, this, arguments);
            const stages = stagesOf(descriptor);
            return created.then((pipeline) => remember(pipeline, stages));
          },
      );
    }

    const bundleEncoder = prototypeOf('GPURenderBundleEncoder');
    patches.method(
      bundleEncoder,
      'setPipeline',
      (original) =>
        function (pipeline: Pipeline) {
          const result = forward(original, this, arguments);
          bundlePipelines.set(
            this,
            (bundlePipelines.get(this) ?? new Set<Pipeline>()).add(pipeline),
          );
          return result;
        },
    );
    patches.method<GPURenderBundleEncoder, GPURenderBundle>(
      bundleEncoder,
      'finish',
      (original) =>
        function () {
          const bundle = forward(original, this, arguments);
          const pipelines = bundlePipelines.get(this);
          if (pipelines) bundlePipelines.set(bundle, pipelines);
          return bundle;
        },
    );
  }
}
