// Draws for ever with timestamps of its own asking, and says when `submit` changes.
import { makeWork } from '../../web/pages/planted_work.js';

const gpu = globalThis.Deno ? navigator.gpu : (await import('webgpu')).create([]);
globalThis.keptAlive = gpu;
const device = await (
  await gpu.requestAdapter()
).requestDevice({ requiredFeatures: ['timestamp-query'] });
const work = makeWork(device);
const { submit } = device.queue;
for (let wasPatched; ;) {
  await work.frame(0);
  const isPatched = device.queue.submit !== submit;
  if (isPatched !== wasPatched) console.log(`patched: ${(wasPatched = isPatched)}`);
  await new Promise((resolve) => setTimeout(resolve, 5));
}
