// The panel, and the same actions for scripts.
import { createCaptureButtons } from '../panel/capture_buttons.js';
import { PanelModel } from '../panel/model.js';
import { mountPanel } from '../panel/panel.js';
import { createRecorder, disposable, instrument } from './instrument.js';
import { answer } from './profiles.js';
import type { GpuDebug, MeasureOptions, Recorder } from './types.js';

export { measureText } from './measure_text.js';
export type {
  Detail,
  FrameCapture,
  GpuDebug,
  Measurement,
  MeasureOptions,
  Spread,
} from './types.js';

/** On the global object, so that a reloaded copy of this module finds it too. */
const INSTALLED = Symbol.for('gpulap.debug');
const scope = globalThis as { [INSTALLED]?: { debug: GpuDebug; install: () => GpuDebug } };

/**
 * Patches WebGPU, without starting to record. Call it before the program requests its device.
 * It replaces an earlier installation, and knows the objects that that one saw. Without WebGPU it patches nothing.
 */
export function install(): GpuDebug {
  const earlier = scope[INSTALLED];
  // Only the copy of the module that saw the program's objects being made knows them.
  if (earlier && earlier.install !== install) return earlier.install();
  earlier?.debug.destroy();
  // Workers have animation frames too.
  const instrumentation = instrument({
    frames: typeof requestAnimationFrame === 'function' ? 'animation-frame' : 'animate',
  });
  const recorder = createRecorder();
  let isRunning = false;
  let unmount: (() => void) | undefined;

  function running(): Recorder {
    if (!isRunning)
      throw new Error('Call gpuDebug.start() before capture(), trace(), summary() or measure().');
    return recorder;
  }

  function stop(): void {
    isRunning = false;
    unmount?.();
    unmount = undefined;
    instrumentation.stop();
  }

  const debug: GpuDebug = disposable<Omit<GpuDebug, typeof Symbol.dispose>>({
    get running() {
      return isRunning;
    },
    get detail() {
      return recorder.detail;
    },
    set detail(detail) {
      recorder.detail = detail;
    },
    start() {
      if (isRunning) return;
      instrumentation.start(recorder);
      isRunning = true;
      if (typeof document === 'object')
        unmount = mountPanel(new PanelModel({ ask: (request) => answer(recorder, request) }), {
          remembersPlace: true,
          onClose: stop,
          createMoreButtons: createCaptureButtons,
        });
    },
    stop,
    destroy() {
      stop();
      instrumentation.destroy();
      if (scope[INSTALLED]?.debug === debug) delete scope[INSTALLED];
    },
    capture: (options) => running().capture(options),
    saveCapture: () => running().saveCapture(),
    trace: () => running().trace(),
    summary: () => running().summary(),
    measure: (options?: MeasureOptions) => running().measure(options),
  });
  scope[INSTALLED] = { debug, install };
  return debug;
}
