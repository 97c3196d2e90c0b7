// A compute pass that goes on as several real passes, so that its dispatches can be timed apart.
// The program keeps the first real pass; its calls are led to the current one.
import { timedComputePass } from './descriptors.js';
import { forward, listOf, type Method } from './patches.js';

type Pass = GPUComputePassEncoder;

/** The methods that the probe's patches wrap, by name. */
export type PassMethods = Record<string, Method<Pass> | undefined>;

export class SplitPass {
  private pipeline: unknown;
  private readonly bindGroups = new Map<number, unknown[]>();
  private readonly immediates = new Map<string, [offset: number, bytes: Uint8Array]>();
  private readonly debugGroups: string[] = [];

  constructor(
    public real: Pass,
    private readonly descriptor: GPUComputePassDescriptor,
    private readonly begin: (descriptor: GPUComputePassDescriptor) => Pass,
    private readonly originals: PassMethods,
  ) {}

  private call(key: string, args: ArrayLike<unknown>): unknown {
    return forward(this.originals[key] as Method<Pass>, this.real, args);
  }

  /** Forwards a call, and keeps the state that it sets unless it throws. */
  run(key: string, given: ArrayLike<unknown>): unknown {
    const args = Array.from(given);
    if (key === 'setBindGroup' && args.length === 3) args[2] = listOf(args[2] as number[]);
    const result = this.call(key, args);
    if (key === 'setPipeline') this.pipeline = args[0];
    else if (key === 'setBindGroup') this.keepBindGroup(args);
    else if (key === 'setImmediates') this.keepImmediates(args);
    else if (key === 'pushDebugGroup') this.debugGroups.push(String(args[0]));
    else if (key === 'popDebugGroup') this.debugGroups.pop();
    return result;
  }

  private keepBindGroup([index, group, offsets, start, length]: unknown[]): void {
    const isRange = start !== undefined && length !== undefined;
    const given = isRange
      ? (offsets as Uint32Array).subarray(Number(start), Number(start) + Number(length))
      : ((offsets ?? []) as number[]);
    this.bindGroups.set(Number(index), [Number(index), group, Array.from(given, Number)]);
  }

  private keepImmediates([offset, data, start = 0, count]: unknown[]): void {
    const source = data as ArrayBuffer | (ArrayBufferView & { BYTES_PER_ELEMENT?: number });
    const isView = ArrayBuffer.isView(source);
    const unitBytes = (isView && source.BYTES_PER_ELEMENT) || 1;
    const all = isView
      ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
      : new Uint8Array(source);
    const from = Number(start) * unitBytes;
    const bytes = all.slice(
      from,
      count === undefined ? undefined : from + Number(count) * unitBytes,
    );
    // Ranges may overlap, so the latest write must be replayed last.
    const range = [offset, bytes.length].join();
    this.immediates.delete(range);
    this.immediates.set(range, [Number(offset), bytes]);
  }

  /** Ends the real pass, and begins one in the same state that writes other timestamps. */
  restart(writes: GPUComputePassTimestampWrites): void {
    this.debugGroups.forEach(() => this.call('popDebugGroup', []));
    this.call('end', []);
    this.real = this.begin(timedComputePass(this.descriptor, writes));
    for (const group of this.debugGroups) this.call('pushDebugGroup', [group]);
    if (this.pipeline) this.call('setPipeline', [this.pipeline]);
    this.bindGroups.forEach((args) => this.call('setBindGroup', args));
    this.immediates.forEach((args) => this.call('setImmediates', args));
  }
}
