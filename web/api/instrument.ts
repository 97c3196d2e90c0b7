// Recording without the panel.
import { detailIndex } from '../core/exports.js';
import type { DeviceFacts } from '../probe/devices.js';
import { Probe } from '../probe/probe.js';
import { ProbeRecording } from './live_recording.js';
import type {
  Detail,
  Instrumentation,
  InstrumentHooks,
  InstrumentOptions,
  LiveRecording,
  RecordedFrame,
  Recorder,
} from './types.js';

let installed: Probe | undefined;

/** Adds `Symbol.dispose`, or the key that compilers use where there is none. */
export function disposable<Target extends { destroy(): void }>(
  target: Target,
): Target & Disposable {
  return Object.assign(target, {
    [Symbol.dispose ?? Symbol.for('Symbol.dispose')]: () => {
      target.destroy();
    },
  });
}

/** Patches WebGPU, and stays idle until `start`. Throws while another installation exists. */
export function instrument({
  frames = typeof window === 'undefined' ? 'animate' : 'animation-frame',
  device,
}: InstrumentOptions = {}): Instrumentation {
  if (installed)
    throw new Error('WebGPU is already instrumented. Dispose of that installation first.');
  if (frames !== 'animate' && frames !== 'animation-frame')
    throw new TypeError("frames must be 'animation-frame' or 'animate'.");
  let hooks: InstrumentHooks = {};
  let recording: ProbeRecording | undefined;
  let isRecording = false;
  const devices: DeviceFacts[] = [];

  const probe = (installed = new Probe(
    {
      takeFrames({ c, core }) {
        for (let wanted; c.liveTakeFrame(+(wanted = hooks.frame !== undefined));) {
          if (!wanted) continue;
          const [owner, frame] = [hooks, JSON.parse(core.takeText()) as RecordedFrame];
          // This may be inside one of the program's calls, which a hook must not break.
          void Promise.resolve().then(() => owner.frame?.(frame));
        }
        recording?.log.takeBlock();
      },
      graph: (json) => recording?.receiveGraph(json),
      device: (facts) => devices.push(facts),
      deviceLost: (id) => devices.forEach((each) => (each.lost ||= each.id === id)),
    },
    { frames, device, recordsWithoutDevice: true },
  ));

  function stop(): void {
    if (isRecording) recording?.stop();
    isRecording = false;
    probe.stop();
  }

  return disposable<Omit<Instrumentation, typeof Symbol.dispose>>({
    start(nextHooks: InstrumentHooks) {
      if (installed !== probe) throw new Error('This installation was destroyed.');
      stop();
      hooks = nextHooks;
      isRecording = true;
      const own: ProbeRecording = new ProbeRecording(
        probe,
        devices,
        () => isRecording && recording === own,
      );
      recording = own;
      probe.start();
      hooks.connect?.(own);
    },
    stop,
    destroy() {
      if (installed !== probe) return;
      stop();
      probe.destroy();
      installed = undefined;
    },
  });
}

/** The hooks that the panel uses. Pass them to an instrumentation's `start`. */
export function createRecorder(): Recorder {
  let recording: LiveRecording | undefined;
  let detail: Detail = 'dispatch';
  function started(): LiveRecording {
    if (!recording) throw new Error("Pass this recorder to an instrumentation's start() first.");
    return recording;
  }
  return {
    connect(next) {
      recording = next;
      next.detail = detail;
    },
    get detail() {
      return detail;
    },
    set detail(next) {
      detailIndex(next);
      detail = next;
      if (recording) recording.detail = next;
    },
    capture: (options) => started().capture(options),
    saveCapture: () => started().saveCapture(),
    trace: () => started().trace(),
    summary: () => started().summary(),
    measure: (options) => started().measure(options),
    view: (sinceColumn, spans) => started().view(sinceColumn, spans),
    stop: () => recording?.stop(),
  };
}
