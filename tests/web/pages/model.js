// A model of four layers, of which three share a kernel. It runs ?runs times, ?gap ms apart, and
// tells how long each run took. The first also compiles, for 150 ms between two submits. With
// ?weights, a burst without a result comes first, and the first run waits for a pipeline.
import { kernel, newDevice, options, read, storage, submit, tell } from './common.js';

const device = await newDevice();
const output = storage(device, 16);
await new Promise((resolve) => setTimeout(resolve, 100));
let layers;
const timesMs = [];

function encode(sizes) {
  submit(device, (encoder) => {
    const pass = encoder.beginComputePass();
    for (const [name, workgroups] of sizes) layers[name](pass, workgroups);
    pass.end();
  });
}

if ('weights' in options) {
  layers = { conv: kernel(device, 'conv', 20000), pool: kernel(device, 'pool', 100) };
  encode([['pool', 1]]);
  const startMs = performance.now();
  const module = device.createShaderModule({ code: '@compute @workgroup_size(1) fn late() {}' });
  const ready = device.createComputePipelineAsync({ layout: 'auto', compute: { module } });
  while (performance.now() - startMs < 400);
  await ready;
}

for (let run = 0; run < Number(options.runs); run++) {
  const startMs = performance.now();
  layers ??= { conv: kernel(device, 'conv', 20000), pool: kernel(device, 'pool', 100) };
  encode([
    ['conv', 1],
    ['conv', 32],
  ]);
  while (run === 0 && performance.now() - startMs < 150);
  encode([
    ['pool', 1],
    ['conv', 1],
  ]);
  await read(device, output);
  timesMs.push(performance.now() - startMs);
  await new Promise((resolve) => setTimeout(resolve, Number(options.gap ?? 0)));
}
await tell(timesMs);
