// Counts the draws of passes and bundles. A frame makes thousands, so they are added up here and go
// to the recorder once for each encoder.
import type { Pipeline, PipelineFacts } from './metadata.js';
import { forward, prototypeOf, type Patches } from './patches.js';

export class DrawCounts {
  draws = 0;
  triangles = 0;
  indirectDraws = 0;
  indirectDispatches = 0;
  pipelineSwitches = 0;
  /** Undefined at the start of a pass, and after bundles. */
  pipeline: Pipeline | undefined = undefined;
  topology: GPUPrimitiveTopology | undefined = undefined;

  usePipeline(pipeline: Pipeline, facts: PipelineFacts): void {
    if (pipeline !== this.pipeline) this.pipelineSwitches++;
    this.pipeline = pipeline;
    this.topology = facts.topology;
  }

  trianglesOf(vertices: number, instances: number): number {
    if (this.topology === 'triangle-list') return ((vertices / 3) >>> 0) * (instances >>> 0);
    return this.topology === 'triangle-strip' && vertices > 2
      ? ((vertices >>> 0) - 2) * (instances >>> 0)
      : 0;
  }

  addDraw(vertices: number, instances = 1): void {
    this.draws++;
    this.triangles += this.trianglesOf(vertices, instances);
  }

  addIndirectDraw(): void {
    this.draws++;
    this.indirectDraws++;
  }

  addBundle(bundle: DrawCounts): void {
    this.draws += bundle.draws;
    this.triangles += bundle.triangles;
    this.indirectDraws += bundle.indirectDraws;
    this.pipelineSwitches += bundle.pipelineSwitches;
    this.pipeline = undefined;
  }
}

export const DRAW_METHODS = ['draw', 'drawIndexed', 'multiDraw', 'multiDrawIndexed'];

export function patchBundleDraws(
  patches: Patches,
  countsOf: (encoder: object) => DrawCounts | undefined,
): void {
  const prototype = prototypeOf('GPURenderBundleEncoder');
  for (const key of DRAW_METHODS) {
    patches.after(prototype, `${key}Indirect`, (_, encoder) =>
      countsOf(encoder)?.addIndirectDraw(),
    );
    patches.method(
      prototype,
      key,
      (original) =>
        function (vertices: number, instances?: number) {
          forward(original, this, arguments);
          countsOf(this)?.addDraw(vertices, instances);
        },
    );
  }
}
