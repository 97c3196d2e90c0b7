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

  addBundle(bundle: DrawCounts): void {
    this.draws += bundle.draws;
    this.triangles += bundle.triangles;
    this.indirectDraws += bundle.indirectDraws;
    this.pipelineSwitches += bundle.pipelineSwitches;
    this.pipeline = undefined;
  }
}

function addDraw(counts: DrawCounts | undefined, vertices: number, instances = 1): void {
  if (!counts) return;
  counts.draws++;
  if (counts.topology === 'triangle-list')
    counts.triangles += ((vertices / 3) >>> 0) * (instances >>> 0);
  else if (counts.topology === 'triangle-strip' && vertices > 2)
    counts.triangles += ((vertices >>> 0) - 2) * (instances >>> 0);
}

type CountsOf<Target> = (target: Target) => DrawCounts | undefined;

function patchIndirect<Target extends object>(
  patches: Patches,
  prototype: Target | undefined,
  countsOf: CountsOf<Target>,
): void {
  for (const key of ['draw', 'drawIndexed', 'multiDraw', 'multiDrawIndexed'])
    patches.after(prototype, `${key}Indirect`, (_, target) => {
      const counts = countsOf(target);
      if (!counts) return;
      counts.draws++;
      counts.indirectDraws++;
    });
}

export function patchBundleDraws(patches: Patches, countsOf: CountsOf<object>): void {
  const prototype = prototypeOf('GPURenderBundleEncoder');
  patchIndirect(patches, prototype, countsOf);
  for (const key of ['draw', 'drawIndexed'])
    patches.method(
      prototype,
      key,
      (original) =>
        function (vertices: number, instances?: number) {
          forward(original, this, arguments);
          addDraw(countsOf(this), vertices, instances);
        },
    );
}

// Each wrapper is written out for one native method, so that the engine can inline that call.
export function patchPassDraws(patches: Patches, countsOf: CountsOf<GPURenderPassEncoder>): void {
  const prototype = prototypeOf('GPURenderPassEncoder');
  patchIndirect(patches, prototype, countsOf);
  patches.method(
    prototype,
    'draw',
    (original) =>
      function (vertices: number, instances?: number) {
        forward(original, this, arguments);
        addDraw(countsOf(this), vertices, instances);
      },
  );
  patches.method(
    prototype,
    'drawIndexed',
    (original) =>
      function (indices: number, instances?: number) {
        forward(original, this, arguments);
        addDraw(countsOf(this), indices, instances);
      },
  );
}
