// A compute pass that goes on as several real passes, so that its dispatches can be timed apart.
// The program keeps the first real pass; its calls are led to the current one.
import { timedComputePass } from './descriptors.js';
import { forward, listOf, type Method } from './patches.js';

type Pass = GPUComputePassEncoder;

/** The methods that the probe's patches wrap, by name. */
export type PassMethods = Record<string, Method<Pass> | undefined>;

export class SplitPass {
  pipeline: GPUComputePipeline | undefined = undefined;
  readonly debugGroups: string[] = [];
  /** The arguments of setBindGroup, by index. Slots that were never set are holes. */
  private readonly bindGroups: unknown[][] = [];
  private immediates: Map<string, [offset: number, bytes: Uint8Array]> | undefined = undefined;

  constructor(
    public real: Pass,
    private readonly descriptor: GPUComputePassDescriptor,
    private readonly encoder: GPUCommandEncoder,
    private readonly begin: Method<GPUCommandEncoder, Pass>,
    private readonly originals: PassMethods,
  ) {}

  private call(key: string, args: unknown[]): void {
    forward(this.originals[key] as Method<Pass>, this.real, args);
  }

  /** Forwards the call, and keeps the state that it sets unless it throws. */
  setPlainBindGroup(index: unknown, group: unknown): void {
    this.originals.setBindGroup?.call(this.real, index, group);
    this.bindGroups[Math.trunc(Number(index))] = [index, group];
  }

  /** The same, for a call with dynamic offsets, which are copied. */
  setBindGroup(...args: unknown[]): void {
    if (args.length === 3) args[2] = listOf(args[2] as number[]);
    this.call('setBindGroup', args);
    const [index, group, offsets = [], start, length] = args;
    const given =
      args.length < 5
        ? (offsets as number[])
        : (offsets as Uint32Array).subarray(Number(start), Number(start) + Number(length));
    this.bindGroups[Math.trunc(Number(index))] = [index, group, Array.from(given, Number)];
  }

  keepImmediates(
    offset: unknown,
    data: AllowSharedBufferSource,
    start: unknown = 0,
    count?: unknown,
  ): void {
    const isView = ArrayBuffer.isView(data);
    const unitBytes = (data as Partial<Uint8Array>).BYTES_PER_ELEMENT ?? 1;
    const all = isView
      ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
      : new Uint8Array(data);
    const from = Number(start) * unitBytes;
    const bytes = all.slice(
      from,
      count === undefined ? undefined : from + Number(count) * unitBytes,
    );
    // Ranges may overlap, so the latest write must be replayed last.
    const range = [offset, bytes.length].join();
    (this.immediates ??= new Map()).delete(range);
    this.immediates.set(range, [Number(offset), bytes]);
  }

  /** Ends the real pass, and begins one in the same state that writes other timestamps. */
  restart(writes: GPUComputePassTimestampWrites): void {
    this.debugGroups.forEach(() => {
      this.call('popDebugGroup', []);
    });
    this.call('end', []);
    this.real = this.begin.call(this.encoder, timedComputePass(this.descriptor, writes));
    for (const group of this.debugGroups) this.call('pushDebugGroup', [group]);
    if (this.pipeline) this.call('setPipeline', [this.pipeline]);
    for (const args of Object.values(this.bindGroups)) this.call('setBindGroup', args);
    this.immediates?.forEach((args) => {
      this.call('setImmediates', args);
    });
  }
}
