// Runs on the Hermes command line, which has no WebAssembly, TextDecoder, WeakRef or DOM.
// As on a worklet runtime, WebGPU has no global classes.
import { animate, createRecorder, gpuDebug, instrument } from '../../../build/web/gpulap.js';
import { createFakeScene, installFakeWebGpu } from '../support/fake_webgpu.js';

async function main() {
  installFakeWebGpu(globalThis, { isWorklet: true });
  const instrumentation = instrument();
  const recorder = createRecorder();
  instrumentation.start(recorder);
  const stop = animate(await createFakeScene(globalThis, []));
  const capture = await recorder.capture();
  const measured = gpuDebug.measureText(await recorder.measure({ seconds: 0.1 }));
  while (!recorder.summary().includes('clear rows'))
    await new Promise((resolve) => setTimeout(resolve, 10));
  print(
    JSON.stringify({ capture, measured, summary: recorder.summary(), wasm: typeof WebAssembly }),
  );
  stop();
  instrumentation.destroy();
}

main().catch((error) => print(error.stack));
