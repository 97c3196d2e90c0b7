// Labels and pipelines as the recorder's name ids, cached until it sweeps its names.
import type { Core } from '../core/core.js';
import { Stage } from '../core/exports.js';
import type { Metadata, Pipeline, PipelineFacts, StageFacts } from './metadata.js';

/** Babylon.js leaves this comment in a shader, and labels all its shaders alike. */
const NAME_IN_CODE = /^\/\/#define SHADER_NAME (.+)/m;

/** Here rather than in C, so that the code of a render pipeline need not be copied. */
export function hashOf(stages: { code?: string }[]): number {
  let hash = 0;
  for (const { code = '' } of stages)
    for (let i = 0; i < code.length; i++) hash = (Math.imul(hash, 31) + code.charCodeAt(i)) | 0;
  return hash;
}

export class Names {
  private ids = new Map<string, number>();
  private epoch = 0;

  constructor(
    private readonly core: Core,
    private readonly metadata: Metadata,
  ) {}

  /** Call after each poll. */
  dropStale(): void {
    const epoch = this.core.c.nameEpoch();
    if (epoch !== this.epoch) this.ids = new Map();
    this.epoch = epoch;
  }

  /** Takes any value that WebGPU takes for a label. */
  ofText(label: unknown): number {
    if (label === undefined) return 0;
    // eslint-disable-next-line @typescript-eslint/no-base-to-string -- as WebGPU converts it
    const text = typeof label === 'string' ? label : String(label);
    let id = this.ids.get(text);
    if (id === undefined) this.ids.set(text, (id = this.core.c.name(this.core.putText(text))));
    return id;
  }

  ofPipeline(pipeline: Pipeline, facts: PipelineFacts): number {
    if (facts.nameCache !== this.ids) {
      facts.nameId = this.findName(pipeline, facts.stages, false);
      facts.nameCache = this.ids;
    }
    return facts.nameId;
  }

  /** What a cause calls a pipeline. */
  titleOf(pipeline: Pipeline): number {
    return this.findName(pipeline, this.metadata.factsOf(pipeline).stages, true);
  }

  private findName(pipeline: Pipeline, stages: StageFacts[], isTitle: boolean): number {
    const [first = 0, second = 0] = stages.map((stage) => this.ofEntryPoint(stage));
    const last = stages[stages.length - 1];
    const label = this.ofText(pipeline.label);
    const shaderLabel = this.ofText(NAME_IN_CODE.exec(last?.code ?? '')?.[1] ?? last?.shaderLabel);
    const codeSize = last?.stage === Stage.Compute ? this.core.putText(last.code ?? '') : 0;
    const hash = isTitle ? 0 : hashOf(stages);
    return this.core.c.pipelineName(label, shaderLabel, first, second, hash, codeSize, +isTitle);
  }

  ofEntryPoint({ stage, entryPoint, code }: StageFacts): number {
    return entryPoint === undefined && code
      ? this.core.c.entryPoint(this.core.putText(code), stage)
      : this.ofText(entryPoint);
  }
}
