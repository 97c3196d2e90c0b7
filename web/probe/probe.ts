// The web probe: installs the patches, and moves between idle and recording.
import { DETAILS, type Detail } from '../core/exports.js';
import { patchDevices } from './devices.js';
import { patchEncoders, patchWaits, type Activity } from './encoders.js';
import { patchFrames } from './frames.js';
import { Metadata } from './metadata.js';
import { saveClock, saveWebGpu } from './native.js';
import { patchPasses, type PassPatches } from './passes.js';
import { Patches } from './patches.js';
import { Session } from './session.js';

export interface ProbeListener {
  /** Finished frames as packed records in base64, which make one stream for the probe's life. */
  chunk(packed: string): void;
  device?(id: number, device: GPUDevice, adapter: GPUAdapter, hasTimestamps: boolean): void;
  deviceLost?(id: number, info: GPUDeviceLostInfo): void;
  /** After a stop, the last frame has been passed on. */
  drained?(): void;
}

/** Needs WebGPU: see hasWebGpu. */
export class Probe {
  private readonly clock = saveClock();
  private readonly native = saveWebGpu();
  private readonly metadata = new Metadata();
  private readonly idlePatches = new Patches();
  private readonly activePatches = new Patches();
  private readonly activity: Activity = { session: undefined, isRecording: false };
  private readonly passes: PassPatches;
  private session: Session | undefined;
  private detail: Detail = 'dispatch';
  private isDraining = false;

  constructor(private readonly listener: ProbeListener) {
    const { idlePatches, activePatches, activity, metadata } = this;
    patchDevices(idlePatches, { deviceCreated: (...facts) => this.addDevice(...facts) });
    metadata.patch(idlePatches);
    patchFrames(idlePatches, activity);
    this.passes = patchPasses(activePatches, patchEncoders(idlePatches, activity), metadata, () => {
      this.settle();
    });
    patchWaits(activePatches, activity);
    idlePatches.apply();
  }

  setDetail(detail: Detail): void {
    this.detail = detail;
    this.session?.c.setDetail(DETAILS.indexOf(detail));
  }

  start(): void {
    this.activity.isRecording = true;
    this.isDraining = false;
    if (this.session) this.activate(this.session);
  }

  /** Frames still in flight follow, and then `drained`. */
  stop(): void {
    if (!this.activity.isRecording) return;
    this.activity.isRecording = false;
    this.isDraining = true;
    this.session?.c.stop(this.clock.nowMs());
    if (this.session) this.session.service();
    else this.settle();
  }

  /** Stops, and passes on every frame now, with the times that it has. */
  abandon(): void {
    this.stop();
    this.session?.c.giveUp();
    this.session?.service();
  }

  /** Ends the open frame as partial, for a pause that is not the program's doing. */
  interrupt(): void {
    this.session?.c.framesInterrupted(this.clock.nowMs());
  }

  private activate(session: Session): void {
    this.activity.session = session;
    this.activePatches.apply();
    session.c.start();
    session.service();
  }

  private settle(): void {
    if (this.activity.isRecording) return;
    if (this.isDraining && !this.session?.c.pendingFrames()) {
      this.isDraining = false;
      this.listener.drained?.();
    }
    if (this.session?.c.isBusy() || this.passes.hasOpenSplits()) return;
    this.activity.session = undefined;
    this.activePatches.remove();
  }

  /** A realm that never makes a device never pays for a recorder. */
  private createSession(): Session {
    this.session = new Session(this.clock, this.native, this.metadata, {
      chunk: (packed) => {
        this.listener.chunk(packed);
      },
      serviced: () => {
        this.settle();
      },
    });
    this.setDetail(this.detail);
    return this.session;
  }

  private addDevice(
    device: GPUDevice,
    adapter: GPUAdapter,
    hasTimestamps: boolean,
  ): Promise<void> | undefined {
    const session = this.session ?? this.createSession();
    const id = session.addDevice(device, hasTimestamps);
    this.watchLoss(session, id, device.lost);
    this.listener.device?.(id, device, adapter, hasTimestamps);
    if (!this.activity.isRecording) return undefined;
    this.activate(session);
    // With its query sets confirmed first, even the program's first submit is timed.
    return session.querySets.creation.then(() => undefined);
  }

  private watchLoss(session: Session, id: number, lost: Promise<GPUDeviceLostInfo>): void {
    void lost.then((info) => {
      session.loseDevice(id);
      this.listener.deviceLost?.(id, info);
    });
  }
}
