// The web probe: installs the patches, and moves between idle and recording.
import type { Detail, InstrumentOptions, Measurement, MeasureOptions } from '../api/types.js';
import { detailIndex } from '../core/exports.js';
import { releaseWatch, watchFrames } from './animate.js';
import { patchComputePasses } from './compute_passes.js';
import { patchCopies } from './copies.js';
import { CostlyCalls } from './costly_calls.js';
import { CpuTime } from './cpu_time.js';
import { describeAdapter, hasTimestamps, patchDevices, type DeviceFacts } from './devices.js';
import { patchEncoders, type Activity, type Encoders } from './encoders.js';
import { Frames } from './frames.js';
import { awaitAdapterClass, learnClasses } from './hidden_classes.js';
import { hostMakers, type Canvas, type Host } from './hosts.js';
import { Inspection } from './inspection.js';
import { observeLongTasks } from './long_tasks.js';
import { startMeasuring, type Measuring } from './measuring.js';
import { Metadata } from './metadata.js';
import { hasWebGpu, saveClock, saveWebGpu } from './native.js';
import { Passes, patchEncoderGroups } from './passes.js';
import { Patches } from './patches.js';
import { patchRenderPasses } from './render_passes.js';
import { patchDestroys } from './resources.js';
import { Session } from './session.js';
import { StandIns } from './stand_ins.js';

export interface ProbeListener {
  /** Takes the finished frames out of the session's core. */
  takeFrames(session: Session): void;
  /** The JSON text that src/probe/recorder/graph.h describes. */
  graph(json: string): void;
  /** A WebGPU device, or else the canvas of another API's context. */
  device?(facts: DeviceFacts, device?: GPUDevice, canvas?: Canvas): void;
  /** The program asks for a frame callback, and has no device. See `startOnTrial`. */
  lacksDevice?(): void;
  shaderFailed?(message: string): void;
  /** Before each frame callback that is timed. */
  callback?(name: string, callback: object): void;
  deviceLost?(id: number, info: { reason?: string; message: string }): void;
  /** After a stop, the last frame has been passed on. */
  drained?(): void;
}

export interface ProbeOptions extends InstrumentOptions {
  /** Otherwise there are no frames before the first device. */
  recordsWithoutDevice?: boolean;
}

/** It outlives an installation, so that the next one knows the objects that exist. */
const metadata = new Metadata();

/** Without WebGPU and other hosts it patches nothing, and records nothing. */
export class Probe {
  /** Whether captured frames hold the source of their shaders. */
  keepsShaders = false;
  readonly clock = saveClock();
  private readonly native = saveWebGpu();
  private readonly idlePatches = new Patches();
  private readonly activePatches = new Patches();
  /** For the state of render passes, which only the detail `draw` and a frame capture need. */
  private readonly statePatches = new Patches();
  private readonly activity: Activity = {
    session: undefined,
    isRecording: false,
    lacksSession: () => this.listener.lacksDevice?.(),
  };
  private readonly cpuTime = new CpuTime(this.activity, (name, callback) =>
    this.listener.callback?.(name, callback),
  );
  private readonly frames = new Frames(this.activity, this.cpuTime, this.clock.nowMs);
  /** This and the next are set once WebGPU's classes are known. */
  private encoders: Encoders | undefined;
  private passes: Passes | undefined;
  private readonly hosts: Host[];
  private madeSession: Session | undefined;
  private inspection: Inspection | undefined;
  private longTasks: PerformanceObserver | undefined;
  private measuring: Measuring | undefined;
  private detail: Detail = 'dispatch';
  private isOnTrial = false;
  private isDraining = false;
  private isDestroyed = false;

  constructor(
    private readonly listener: ProbeListener,
    private readonly options: ProbeOptions = {},
  ) {
    if (options.frames === 'animate') watchFrames(this.frames.watch);
    this.hosts = hostMakers.map((make) =>
      make({
        activity: this.activity,
        clock: this.clock,
        addDevice: (add, canvas) => this.addAnyDevice(add, undefined, canvas),
        loseDevice: (id, message) => {
          this.loseDevice(id, { message });
        },
        shaderFailed: (message) => listener.shaderFailed?.(message),
      }),
    );
    if (hasWebGpu() || this.hosts.length) {
      this.patchAdapters();
      this.patchWebGpu();
    } else if (options.device) {
      this.patchClassesOf(options.device as GPUDevice);
    } else {
      awaitAdapterClass(this.idlePatches, () => {
        this.patchAdapters();
      });
      this.idlePatches.apply();
    }
  }

  private patchAdapters(): void {
    patchDevices(this.idlePatches, { deviceCreated: (device) => this.addNewDevice(device) });
    this.idlePatches.apply();
  }

  private patchClassesOf(device: GPUDevice): void {
    learnClasses(device);
    Object.assign(this.native, saveWebGpu());
    this.patchWebGpu();
  }

  private patchWebGpu(): void {
    const { idlePatches, activePatches } = this;
    metadata.patch(idlePatches);
    if (this.options.frames !== 'animate') this.frames.patch();
    this.encoders = patchEncoders(idlePatches, this.activity, this.cpuTime);
    this.passes = new Passes(this.encoders, metadata, () => {
      this.settle();
    });
    patchEncoderGroups(activePatches, this.encoders);
    patchComputePasses(activePatches, this.passes);
    patchRenderPasses(activePatches, this.statePatches, this.passes);
    patchCopies(activePatches, this.encoders);
    const calls = new CostlyCalls(this.activity, this.cpuTime, this.native, this.clock.nowMs);
    calls.patchCreation(idlePatches, metadata, () => this.madeSession);
    calls.patchTransfers(activePatches);
    patchDestroys(idlePatches, () => this.madeSession);
    this.cpuTime.patchWaits(activePatches);
    idlePatches.apply();
  }

  /** Made on first use, so a realm that never makes a device never pays for a recorder. */
  get session(): Session {
    if (this.madeSession) return this.madeSession;
    const session = (this.madeSession = new Session(this.clock, this.native, metadata, {
      takeResults: () => {
        this.listener.takeFrames(session);
        if (session.c.graphTake()) this.listener.graph(session.core.takeText());
      },
      serviced: () => {
        this.settle();
      },
      unknownDevice: (device) => this.addDevice(device),
    }));
    this.setDetail(this.detail);
    return session;
  }

  /** Whether there is an API that it can record. */
  get hasApi(): boolean {
    return hasWebGpu() || this.hosts.length > 0;
  }

  get activeSession(): Session | undefined {
    return this.activity.session;
  }

  setDetail(detail: Detail): void {
    const index = detailIndex(detail);
    this.detail = detail;
    if (!this.measuring) this.madeSession?.c.setDetail(index);
    if (detail === 'draw') this.followState();
  }

  start(): void {
    this.activity.isRecording = true;
    this.isDraining = false;
    for (const host of this.hosts) host.setActive(true);
    if (this.madeSession ?? this.options.recordsWithoutDevice) this.activate();
  }

  /**
   * Records without a device. A first device ends the trial and drops its frames, since they were
   * those of a page that loads.
   */
  startOnTrial(): void {
    if (!this.activity.isRecording || this.madeSession) return;
    this.isOnTrial = true;
    this.activate();
  }

  endTrial(keepsFrames: boolean): void {
    if (this.isOnTrial && !keepsFrames) {
      this.madeSession?.close();
      this.longTasks?.disconnect();
      this.madeSession = this.activity.session = this.longTasks = undefined;
    }
    this.isOnTrial = false;
  }

  /** Frames still in flight follow, and then `drained`. */
  stop(): void {
    if (!this.activity.isRecording) return;
    this.abortMeasuring();
    this.activity.isRecording = false;
    this.isDraining = true;
    this.madeSession?.c.stop(this.clock.nowMs());
    if (this.madeSession) this.madeSession.service();
    else this.settle();
  }

  /** Stops, and passes on every frame now, with the times that it has. */
  abandon(): void {
    this.stop();
    this.madeSession?.c.giveUp();
    this.madeSession?.service();
  }

  /** Takes the patches out. Query sets go once nothing can refer to them. */
  destroy(): void {
    this.isDestroyed = true;
    this.stop();
    this.settle();
    if (!this.frames.keepsTime) releaseWatch(this.frames.watch);
    this.frames.unpatch();
    this.idlePatches.remove();
    for (const host of this.hosts) host.destroy();
  }

  /** Also times the frame callbacks of another window of the same origin. */
  adopt(other: Window): void {
    this.frames.adopt(other);
  }

  /** Ends the open frame as partial, for a pause that is not the program's doing. */
  interrupt(): void {
    this.madeSession?.c.framesInterrupted(this.clock.nowMs());
  }

  /** While recording. The result goes to the listener. */
  requestGraph(mayBeEmpty: boolean): void {
    const { session } = this;
    if (!this.activity.isRecording || !this.encoders || session.c.graphIsListening()) return;
    this.followState();
    session.c.graphKeepSources(+this.keepsShaders);
    (this.inspection ??= new Inspection(session, metadata, this.encoders)).apply();
    session.c.graphRequest(+mayBeEmpty);
  }

  /** While recording. */
  measure(options: MeasureOptions, isPassive = false): Promise<Measurement> {
    const { session, frames, clock } = this;
    if (options.detail === 'draw') this.followState();
    this.measuring ??= startMeasuring(
      {
        session,
        frames,
        clock,
        standIns: new StandIns(this.native, metadata),
        ended: () => {
          this.measuring = undefined;
          this.setDetail(this.detail);
        },
      },
      { ...options, detail: options.detail ?? this.detail },
      isPassive,
    );
    return this.measuring.result;
  }

  abortMeasuring(): void {
    this.measuring?.abort(new Error('Recording stopped before the measurement was done.'));
  }

  private activate(): void {
    const session = (this.activity.session = this.session);
    if (this.hasApi) this.activePatches.apply();
    if (this.detail === 'draw') this.followState();
    this.longTasks ??= observeLongTasks(session);
    session.c.start();
    session.service();
  }

  /** Patches can only be removed from the outside in, so those that stay longest go in first. */
  private followState(): void {
    if (!this.activity.isRecording || !this.madeSession || !this.hasApi) return;
    this.activePatches.apply();
    this.statePatches.apply();
  }

  private settle(): void {
    const c = this.madeSession?.c;
    const isSplitting = !!this.passes?.openSplits;
    if (!c?.graphIsListening()) {
      this.inspection?.remove();
      if (this.detail !== 'draw' && !this.measuring && !isSplitting && this.statePatches.isApplied)
        this.statePatches.remove();
    }
    if (this.activity.isRecording) return;
    if (this.isDraining && !c?.pendingFrames()) {
      this.isDraining = false;
      this.listener.drained?.();
    }
    if ((c?.isBusy() && !this.isDestroyed) || isSplitting) return;
    this.activity.session = undefined;
    this.inspection?.remove();
    this.statePatches.remove();
    this.activePatches.remove();
    for (const host of this.hosts) host.setActive(false);
    this.longTasks?.disconnect();
    this.longTasks = undefined;
  }

  private addAnyDevice(
    add: (session: Session) => DeviceFacts,
    device?: GPUDevice,
    canvas?: Canvas,
  ): number {
    this.endTrial(false);
    const facts = add(this.session);
    this.listener.device?.(facts, device, canvas);
    if (this.activity.isRecording) this.activate();
    return facts.id;
  }

  private addDevice(device: GPUDevice): number {
    const isTimed = hasTimestamps(device);
    const id = this.addAnyDevice(
      (session) => ({
        id: session.addDevice(device, isTimed),
        label: device.label,
        adapter: describeAdapter(device, isTimed),
      }),
      device,
    );
    this.watchLoss(id, device.lost);
    return id;
  }

  private loseDevice(id: number, info: { reason?: string; message: string }): void {
    this.session.loseDevice(id);
    this.listener.deviceLost?.(id, info);
  }

  private addNewDevice(device: GPUDevice): Promise<unknown> | undefined {
    if (this.isDestroyed) return undefined;
    if (!this.encoders) this.patchClassesOf(device);
    this.addDevice(device);
    // With its query sets confirmed first, even the program's first submit is timed.
    return this.session.querySets.creation;
  }

  /** Apart from addDevice, so that the callback does not keep the device alive. */
  private watchLoss(id: number, lost: Promise<GPUDeviceLostInfo>): void {
    void lost.then((info) => {
      this.loseDevice(id, info);
    });
  }
}
