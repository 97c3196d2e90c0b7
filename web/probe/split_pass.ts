// A pass that goes on as several real passes, so that its work can be timed piece by piece. The
// program keeps the first real pass; its calls are led to the current one.
import type { Pass } from './passes.js';
import { forward, listOf, type Method } from './patches.js';

/** The methods that the probe's patches wrap, by name. */
export type PassMethods<Real> = Record<string, Method<Real> | undefined>;

export class SplitPass<Real extends Pass> {
  readonly debugGroups: string[] = [];
  /** The calls that set what is bound now, by what they bind, in the order to repeat them in. */
  readonly bindings = new Map<string | number, [method: string, args: ArrayLike<unknown>]>();
  /** The same for state that outlasts a bundle. */
  readonly settings = new Map<string, ArrayLike<unknown>>();

  constructor(
    public real: Real,
    private readonly originals: PassMethods<Real>,
  ) {}

  call(key: string, args: ArrayLike<unknown> = []): void {
    forward(this.originals[key] as Method<Real>, this.real, args);
  }

  // Each of the next methods forwards a call, and keeps the state that it sets unless it throws.

  bind(key: string, args: ArrayLike<unknown>, place: string | number = key): void {
    this.call(key, args);
    this.bindings.set(place, [key, args]);
  }

  /** Dynamic offsets are copied. */
  setBindGroup(given: ArrayLike<unknown>): void {
    if (given.length < 3 && typeof given[0] === 'number') {
      this.bind('setBindGroup', given, Math.trunc(given[0]));
      return;
    }
    const args = Array.from(given);
    if (args.length === 3) args[2] = listOf(args[2] as number[]);
    this.call('setBindGroup', args);
    const [index, group, offsets = [], start, length] = args;
    const used =
      args.length < 5
        ? (offsets as number[])
        : (offsets as Uint32Array).subarray(Number(start), Number(start) + Number(length));
    this.bindings.set(Math.trunc(Number(index)), [
      'setBindGroup',
      [index, group, Array.from(used, Number)],
    ]);
  }

  setImmediates(args: ArrayLike<unknown>): void {
    this.call('setImmediates', args);
    const [offset, data, start = 0, count] = Array.from(args) as [
      unknown,
      AllowSharedBufferSource,
      unknown,
      unknown,
    ];
    const unitBytes = (data as Partial<Uint8Array>).BYTES_PER_ELEMENT ?? 1;
    const all = ArrayBuffer.isView(data)
      ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
      : new Uint8Array(data);
    const from = Number(start) * unitBytes;
    const bytes = all.slice(
      from,
      count === undefined ? undefined : from + Number(count) * unitBytes,
    );
    // Ranges may overlap, so the latest write must be repeated last.
    const range = [offset, bytes.length].join();
    this.bindings.delete(range);
    this.bindings.set(range, ['setImmediates', [Number(offset), bytes]]);
  }

  /** Ends the real pass, and goes on in the one that `begin` returns, in the same debug groups. */
  nextPiece(begin: () => Real): void {
    this.debugGroups.forEach(() => {
      this.call('popDebugGroup');
    });
    this.call('end');
    this.real = begin();
    for (const group of this.debugGroups) this.call('pushDebugGroup', [group]);
  }

  /** A new pass starts with nothing set. */
  repeatState(): void {
    this.bindings.forEach(([key, args]) => {
      this.call(key, args);
    });
    this.settings.forEach((args, key) => {
      this.call(key, args);
    });
  }
}
