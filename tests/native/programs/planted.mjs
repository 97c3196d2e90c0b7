// The planted frames under Node or Deno. Arguments: how many frames, and how to end.
import { makeWork } from '../../web/pages/planted_work.js';

const [frameCount = 40, ending] = process.argv.slice(2);
const gpu = globalThis.Deno ? navigator.gpu : (await import('webgpu')).create([]);
globalThis.keptAlive = gpu;
const device = await (await gpu.requestAdapter()).requestDevice();
const work = makeWork(device);
await work.warmUp();
console.log(`timestamps shown: ${device.features.has('timestamp-query')}`);
for (let index = 0; index < Number(frameCount); index++) {
  await work.frame(index);
  await new Promise((resolve) => setTimeout(resolve, 5));
}
if (ending === 'exit') process.exit(3);
if (ending === 'throw') throw new Error('planted error');
device.destroy();
