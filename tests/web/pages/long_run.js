// Runs under Node: ten minutes of a scene with many passes, on a clock that runs as fast as it can.
// Usage: node --expose-gc long_run.js CAPTURE
import { writeFileSync } from 'node:fs';
import { setImmediate as turn } from 'node:timers/promises';
import { createRecorder, instrument } from '../../../build/web/gpulap.js';
import { createFakeScene, installFakeWebGpu } from '../support/fake_webgpu.js';

const FRAME_COUNT = 30_000;
let [nowMs, next, frameCount] = [0, undefined, 0];
Object.defineProperty(performance, 'now', { value: () => nowMs });
globalThis.requestAnimationFrame = (callback) => void (next = callback);
globalThis.cancelAnimationFrame = () => {};
installFakeWebGpu(globalThis);

const instrumentation = instrument({ frames: 'animation-frame' });
const recorder = Object.assign(createRecorder(), { detail: 'pass' });
instrumentation.start({ ...recorder, frame: () => frameCount++ });
const draw = await createFakeScene(globalThis, [], 0.2);
requestAnimationFrame(function frame() {
  requestAnimationFrame(frame);
  for (let count = 0; count < 20; count++) draw();
});

const heldBytes = [];
for (let index = 1; index <= FRAME_COUNT; index++) {
  next(nowMs);
  await turn();
  nowMs += index === 1001 || index === FRAME_COUNT - 499 ? 300 : 20;
  if (index !== FRAME_COUNT * 0.6 && index !== FRAME_COUNT) continue;
  globalThis.gc();
  await turn();
  globalThis.gc();
  heldBytes.push(process.memoryUsage().arrayBuffers);
}
writeFileSync(process.argv[2], await recorder.saveCapture());
console.log(JSON.stringify({ frameCount, heldBytes }));
