// Reads one recording out of the probe.
import { detailIndex } from '../core/exports.js';
import type { DeviceFacts } from '../probe/devices.js';
import { hostMakers } from '../probe/hosts.js';
import type { Probe } from '../probe/probe.js';
import { RunLog } from './run_log.js';
import type {
  CaptureOptions,
  ChromeTrace,
  Detail,
  FrameCapture,
  LiveRecording,
  Measurement,
  MeasureOptions,
  PanelView,
} from './types.js';

const NO_WEBGPU =
  'WebGPU is not available here, so there is nothing to time. It needs a secure context, and a runtime that has it. For WebGL, import gpulap/webgl.';

const NO_DEVICE =
  'The page has no WebGPU device yet. It may have found no adapter. For WebGL, import gpulap/webgl.';
const NO_CONTEXT = 'The page has not used WebGPU or WebGL yet, so there are no GPU times.';
const LOST_DEVICE = 'The device was destroyed or lost.';

/** A line for each command. */
export const captureTexts = new WeakMap<FrameCapture, string>();

interface PendingCapture {
  promise: Promise<FrameCapture>;
  resolve(capture: FrameCapture): void;
  reject(reason: Error): void;
}

export class ProbeRecording implements LiveRecording {
  readonly log: RunLog;
  private lastGraph: unknown;
  private currentDetail: Detail = 'dispatch';
  private pending: PendingCapture | undefined;
  private measuring: Promise<unknown> | undefined;

  constructor(
    private readonly probe: Probe,
    private readonly devices: DeviceFacts[],
    private readonly isRecording: () => boolean,
  ) {
    this.log = new RunLog(probe);
    probe.session.c.liveReset();
    probe.setDetail(this.currentDetail);
  }

  get detail(): Detail {
    return this.currentDetail;
  }

  set detail(detail: Detail) {
    this.probe.setDetail(detail);
    this.currentDetail = detail;
  }

  private refusal(): Promise<never> | undefined {
    if (!this.probe.hasApi) return Promise.reject(new Error(NO_WEBGPU));
    return this.isRecording() ? undefined : Promise.reject(new Error('Recording has stopped.'));
  }

  capture(options: CaptureOptions = {}): Promise<FrameCapture> {
    const known = this.pending?.promise ?? this.refusal();
    if (known) return known;
    const pending = (this.pending = {} as PendingCapture);
    pending.promise = new Promise((resolve, reject) => Object.assign(pending, { resolve, reject }));
    this.probe.keepsShaders = !!options.shaders;
    const request = (): void => {
      if (this.pending === pending) this.probe.requestGraph(true);
    };
    // Measured frames are not live ones, so a capture waits for the next of those.
    if (this.measuring) void this.measuring.then(request);
    else request();
    return pending.promise;
  }

  receiveGraph(json: string): void {
    const { capture, text } = JSON.parse(json) as { capture: FrameCapture; text: string };
    captureTexts.set(capture, text);
    this.lastGraph = capture;
    this.pending?.resolve(capture);
    this.pending = undefined;
  }

  measure(options: MeasureOptions = {}): Promise<Measurement> {
    const wrong = (['seconds', 'dt'] as const).find(
      (key) => options[key] !== undefined && !(Number.isFinite(options[key]) && options[key] > 0),
    );
    if (wrong)
      return Promise.reject(new RangeError(`${wrong} must be a number of seconds above 0.`));
    detailIndex(options.detail ?? this.detail);
    const result = this.refusal() ?? this.probe.measure(options);
    const forget = (): undefined => (this.measuring = undefined);
    this.measuring = result.then(forget, forget);
    return result;
  }

  saveCapture(): Promise<string> {
    return this.log.save(
      { devices: this.devices, graph: this.lastGraph },
      detailIndex(this.detail),
      this.isRecording,
    );
  }

  trace(): ChromeTrace {
    const { c, core } = this.probe.session;
    c.liveTrace();
    return JSON.parse(core.takeText()) as ChromeTrace;
  }

  summary(): string {
    const { c, core } = this.probe.session;
    c.liveSummary();
    return core.takeText();
  }

  view(sinceColumn = 0, spans = false): PanelView {
    const { c, core } = this.probe.session;
    c.liveView(sinceColumn, +spans, detailIndex(this.detail));
    const view = JSON.parse(core.takeText()) as PanelView;
    if (!this.probe.hasApi) view.notice = NO_WEBGPU;
    else if (this.devices.every(({ lost }) => lost))
      view.notice = this.devices.length ? LOST_DEVICE : hostMakers.length ? NO_CONTEXT : NO_DEVICE;
    return view;
  }

  stop(): void {
    this.probe.abortMeasuring();
    this.probe.session.c.graphCancel();
    this.pending?.reject(new Error('Recording stopped before the capture was done.'));
    this.pending = undefined;
  }
}
