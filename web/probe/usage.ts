// What the draws and dispatches of a pass or a bundle have had bound.
import { DrawCounts } from './draws.js';
import type { Pipeline } from './metadata.js';
import { forward, type Patches } from './patches.js';

const SET_BUFFER_METHODS = { setVertexBuffer: 1, setIndexBuffer: 0 };
const WORK_METHODS = ['draw', 'drawIndexed', 'dispatchWorkgroups']
  .flatMap((name) => [name, `${name}Indirect`])
  .concat('multiDrawIndirect', 'multiDrawIndexedIndirect');

export class Usage {
  /** For each pipeline that did work, the groups that were bound, by index. */
  readonly groupsByPipeline = new Map<Pipeline, Set<GPUBindGroup>[]>();
  /** Vertex, index and indirect buffers. */
  readonly buffers = new Set<GPUBuffer>();
  /** Filled only for a bundle. */
  readonly counts = new DrawCounts();
  pipeline: Pipeline | undefined = undefined;
  groups: (GPUBindGroup | null | undefined)[] = [];

  noteWork(): void {
    if (!this.pipeline) return;
    const used = this.groupsByPipeline.get(this.pipeline) ?? [];
    this.groupsByPipeline.set(this.pipeline, used);
    this.groups.forEach((group, index) => group && (used[index] ??= new Set()).add(group));
  }
}

/** `afterWork` follows each draw or dispatch on an object that has a usage. */
export function patchUsage<Target extends object>(
  patches: Patches,
  prototype: Target | undefined,
  usageOf: (target: Target) => Usage | undefined,
  afterWork?: (target: Target, usage: Usage) => void,
): void {
  function follow(
    key: string,
    note: (usage: Usage, args: IArguments, target: Target) => void,
  ): void {
    patches.method(
      prototype,
      key,
      (original) =>
        function () {
          const result = forward(original, this, arguments);
          const usage = usageOf(this);
          if (usage) note(usage, arguments, this);
          return result;
        },
    );
  }
  follow('setPipeline', (usage, args) => {
    usage.pipeline = args[0] as Pipeline;
  });
  follow('setBindGroup', (usage, args) => {
    // An index this high is an error, and must not make a huge array.
    if (Number(args[0]) < 256) usage.groups[Number(args[0])] = args[1] as GPUBindGroup | null;
  });
  for (const [key, position] of Object.entries(SET_BUFFER_METHODS)) {
    follow(key, (usage, args) => {
      if (args[position]) usage.buffers.add(args[position] as GPUBuffer);
    });
  }
  for (const key of WORK_METHODS) {
    const isIndirect = key.endsWith('Indirect');
    follow(key, (usage, args, target) => {
      if (isIndirect) usage.buffers.add(args[0] as GPUBuffer);
      usage.noteWork();
      afterWork?.(target, usage);
    });
  }
}
