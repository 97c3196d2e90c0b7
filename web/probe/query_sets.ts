// Carries out the recorder's actions: makes query sets, resolves them, and reads them back.
import type { Core } from '../core/core.js';
import { ActionKind } from '../core/exports.js';
import type { HostedDevice } from './hosts.js';
import type { NativeWebGpu } from './native.js';

const MAP_READ = 0x1;
const COPY_SRC = 0x4;
const COPY_DST = 0x8;
const QUERY_RESOLVE = 0x200;
const ERROR_FILTERS = ['internal', 'out-of-memory', 'validation'] as const;
const ACTION_WORDS = 7;
const label = 'gpulap';

interface TimerSet {
  device: GPUDevice;
  querySet: GPUQuerySet;
  resolveBuffer: GPUBuffer;
  mapBuffer: GPUBuffer;
}

interface Resolve {
  set: number;
  source: number;
  firstQuery: number;
  queryCount: number;
  offsetBytes: number;
}

export interface QuerySetHost {
  deviceOf(id: number): GPUDevice | undefined;
  hostedDevices: Map<number, HostedDevice>;
  nowMs(): number;
  /** The recorder has had an answer, and may have more to do. */
  service(): void;
}

export class QuerySets {
  /** The program's own query sets in the submit that was just made, by the id that the recorder has for them. */
  readonly borrowed = new Map<number, GPUQuerySet>();
  /** Settles when the sets asked for so far are confirmed or refused. */
  creation: Promise<unknown> = Promise.resolve();
  private readonly sets: (TimerSet | undefined)[] = [];
  private readonly setQueries: number;
  private resolves: Resolve[] = [];

  constructor(
    private readonly core: Core,
    private readonly native: NativeWebGpu,
    private readonly host: QuerySetHost,
  ) {
    this.setQueries = core.c.setQueries();
  }

  /** What a pass needs in order to write to a slot. */
  writesOf(slot: number): GPUComputePassTimestampWrites {
    const index = (slot * 2) & (this.setQueries - 1);
    const set = this.sets[((slot * 2) / this.setQueries) | 0] as TimerSet;
    return {
      querySet: set.querySet,
      beginningOfPassWriteIndex: index,
      endOfPassWriteIndex: index + 1,
    };
  }

  /** Adds an empty pass to the program's encoder. */
  writeTimestamp(encoder: GPUCommandEncoder, timestampWrites: GPUComputePassTimestampWrites): void {
    const { computePass, encoder: encode } = this.native;
    computePass.end.call(encode.beginComputePass.call(encoder, { label, timestampWrites }));
  }

  runActions(): void {
    for (let address; (address = this.core.c.nextAction());) {
      const [kind, device = 0, set = 0, source = 0, firstQuery = 0, queryCount = 0, bytes = 0] =
        this.core.words(address, ACTION_WORDS);
      const hosted = this.host.hostedDevices.get(device);
      if (hosted) {
        hosted.runAction(kind as ActionKind, set, firstQuery, queryCount, bytes);
        continue;
      }
      switch (kind as ActionKind) {
        case ActionKind.CreateSet:
          this.creation = Promise.all([
            this.creation,
            this.create(set, this.host.deviceOf(device)),
          ]).then(() => undefined);
          break;
        case ActionKind.DestroySet:
        case ActionKind.ForgetSet:
          this.release(set, kind === ActionKind.DestroySet);
          break;
        case ActionKind.Resolve:
          this.resolves.push({ set, source, firstQuery, queryCount, offsetBytes: bytes });
          break;
        case ActionKind.Submit:
          void this.guarded(this.host.deviceOf(device), (owner) => {
            this.submit(owner);
          });
          this.resolves = [];
          break;
        case ActionKind.Read:
          void this.read(set, bytes);
      }
    }
    if (this.borrowed.size) this.borrowed.clear();
  }

  /** Runs `work` at once, keeps its errors from the program, and tells whether there were none. */
  private async guarded(
    device: GPUDevice | undefined,
    work: (device: GPUDevice) => void,
  ): Promise<boolean> {
    if (!device) return false;
    const { pushErrorScope, popErrorScope } = this.native.device;
    let worked = true;
    for (const filter of ERROR_FILTERS) pushErrorScope.call(device, filter);
    try {
      work(device);
    } catch {
      worked = false;
    }
    const errors = await Promise.all(
      ERROR_FILTERS.map(() => popErrorScope.call(device).catch(() => true)),
    );
    return worked && !errors.some(Boolean);
  }

  private async create(id: number, owner: GPUDevice | undefined): Promise<void> {
    const { createQuerySet, createBuffer } = this.native.device;
    const size = this.core.c.setBufferBytes();
    const isValid = await this.guarded(owner, (device) => {
      this.sets[id] = {
        device,
        querySet: createQuerySet.call(device, { label, type: 'timestamp', count: this.setQueries }),
        resolveBuffer: createBuffer.call(device, {
          label,
          size,
          usage: QUERY_RESOLVE | COPY_SRC | COPY_DST,
        }),
        mapBuffer: createBuffer.call(device, { label, size, usage: MAP_READ | COPY_DST }),
      };
    });
    this.core.c.setCreated(id, +isValid);
    this.host.service();
  }

  private release(id: number, mayDestroyQueries: boolean): void {
    const set = this.sets[id];
    this.sets[id] = undefined;
    if (!set) return;
    void this.guarded(set.device, () => {
      if (mayDestroyQueries) this.native.querySet.destroy.call(set.querySet);
      this.native.buffer.destroy.call(set.resolveBuffer);
      this.native.buffer.destroy.call(set.mapBuffer);
    });
  }

  /** Submits the waiting resolves, in one submit with what `follow` encodes. */
  private submit(device: GPUDevice, follow?: (encoder: GPUCommandEncoder) => void): void {
    const resolves = this.resolves;
    this.resolves = [];
    const buffers = [
      this.encode(device, (encoder) => {
        for (const { set, source, firstQuery, queryCount, offsetBytes } of resolves) {
          const target = this.sets[set];
          const querySet = source ? this.borrowed.get(source) : target?.querySet;
          if (target && querySet)
            this.native.encoder.resolveQuerySet.call(
              encoder,
              querySet,
              firstQuery,
              queryCount,
              target.resolveBuffer,
              offsetBytes,
            );
        }
      }),
    ];
    // Some drivers give zeros to a copy in the same encoder as its resolve.
    if (follow) buffers.push(this.encode(device, follow));
    this.native.queue.submit.call(device.queue, buffers);
  }

  private encode(device: GPUDevice, work: (encoder: GPUCommandEncoder) => void): GPUCommandBuffer {
    const encoder = this.native.device.createCommandEncoder.call(device, { label });
    work(encoder);
    return this.native.encoder.finish.call(encoder);
  }

  private async read(id: number, bytes: number): Promise<void> {
    const { device, resolveBuffer, mapBuffer } = this.sets[id] as TimerSet;
    const { encoder: encode, buffer } = this.native;
    let mapping = Promise.resolve(false);
    const submitted = this.guarded(device, () => {
      this.submit(device, (encoder) => {
        encode.copyBufferToBuffer.call(encoder, resolveBuffer, 0, mapBuffer, 0, bytes);
        encode.clearBuffer.call(encoder, resolveBuffer, 0, bytes);
      });
      mapping = buffer.mapAsync.call(mapBuffer, MAP_READ, 0, bytes).then(
        () => true,
        () => false,
      );
    });
    const [isValid, isMapped] = await Promise.all([submitted, mapping]);
    let worked = false;
    try {
      if (isMapped) {
        worked = isValid && this.core.putBytes(buffer.getMappedRange.call(mapBuffer, 0, bytes));
        buffer.unmap.call(mapBuffer);
      }
    } catch {
      // The device was destroyed after the map succeeded.
    }
    this.core.c.readbackDone(id, +worked, this.host.nowMs());
    this.host.service();
  }
}
