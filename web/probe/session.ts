// One recorder with what it needs from its host: devices, a timer, and somewhere to send frames.
import { Core } from '../core/core.js';
import type { HostedDevice } from './hosts.js';
import type { Metadata } from './metadata.js';
import { Names } from './names.js';
import type { Clock, NativeWebGpu } from './native.js';
import { QuerySets } from './query_sets.js';
import { Resources } from './resources.js';

export interface SessionWatcher {
  takeResults(): void;
  /** Adds a device that was made before the probe was installed, and returns its id. */
  unknownDevice(device: GPUDevice): number;
  /** After each round of service. */
  serviced(): void;
}

export class Session {
  readonly core = new Core();
  readonly c = this.core.c;
  readonly names: Names;
  readonly querySets: QuerySets;
  readonly resources = new Resources(this);
  readonly nowMs: () => number;
  /** Those of other hosts than WebGPU's, by id. */
  readonly hostedDevices = new Map<number, HostedDevice>();
  private readonly deviceIds = new WeakMap<object, number>();
  private readonly devices = new Map<number, () => GPUDevice | undefined>();
  private cancelTimer: (() => void) | undefined;
  private isServicing = false;
  private isClosed = false;

  constructor(
    private readonly clock: Clock,
    private readonly native: NativeWebGpu,
    metadata: Metadata,
    private readonly watcher: SessionWatcher,
  ) {
    if (!this.c.create()) throw new Error('gpulap: out of memory');
    this.nowMs = clock.nowMs;
    this.names = new Names(this.core, metadata);
    this.querySets = new QuerySets(this.core, native, {
      deviceOf: (id) => this.devices.get(id)?.(),
      hostedDevices: this.hostedDevices,
      nowMs: clock.nowMs,
      service: () => {
        this.service();
      },
    });
  }

  /** Returns the device's id. The device is not kept alive. */
  addDevice(device: GPUDevice, hasTimestamps: boolean): number {
    const id = this.c.deviceAdd(+hasTimestamps);
    this.deviceIds.set(device, id);
    this.devices.set(id, weakly(device));
    return id;
  }

  idOf(device: GPUDevice): number {
    return this.deviceIds.get(device) ?? this.watcher.unknownDevice(device);
  }

  /** Never rejects. */
  whenGpuIsDone(): Promise<unknown> {
    const queues = Array.from(this.devices.values(), (device) => device()?.queue);
    return Promise.all([
      ...Array.from(this.hostedDevices.values(), (device) => device.whenDone()),
      ...queues.map(
        async (queue) =>
          queue && this.native.queue.onSubmittedWorkDone.call(queue).catch(() => undefined),
      ),
    ]);
  }

  loseDevice(id: number): void {
    this.c.deviceLost(id);
    this.devices.delete(id);
    this.service();
  }

  /** It is never serviced again, so its frames go nowhere. */
  close(): void {
    this.isClosed = true;
  }

  service(): void {
    if (this.isServicing || this.isClosed) return;
    this.isServicing = true;
    try {
      for (const device of this.hostedDevices.values()) device.poll();
      this.c.poll(this.nowMs());
      this.names.dropStale();
      this.querySets.runActions();
      this.watcher.takeResults();
    } catch {
      // This may run inside one of the program's calls, which must not fail.
    }
    this.isServicing = false;
    if (!this.cancelTimer && this.c.isBusy()) {
      this.cancelTimer = this.clock.after(this.c.pollIntervalMs(), () => {
        this.cancelTimer = undefined;
        this.service();
      });
    }
    this.watcher.serviced();
  }
}

function weakly<Target extends object>(target: Target): () => Target | undefined {
  const reference = typeof WeakRef === 'function' ? new WeakRef(target) : holding(target);
  return () => reference.deref();
}

/** For Hermes, which has no WeakRef. */
function holding<Target>(target: Target): { deref(): Target } {
  return { deref: () => target };
}
