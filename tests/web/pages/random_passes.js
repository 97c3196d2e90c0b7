// Plays the random passes in several frames, and tells each outcome that each case had.
import { randomPasses } from '../../support/random_passes.js';
import { digest, newDevice, nextFrame, options, tell } from './common.js';

const { setup, cases, resultBytes } = randomPasses(Number(options.seeds ?? 10), 'immediate');
const device = await newDevice();
const objects = { device, queue: device.queue };

function resolve(_, value) {
  if (typeof value === 'string' && value[0] === '$') return objects[value.slice(1)];
  const type = ['Float32Array', 'Uint32Array'].find((name) => value?.[name]);
  return type ? new globalThis[type](value[type]) : value;
}

/** A program may reuse its arguments, so they are spoiled after each call. */
function spoil(value) {
  if (ArrayBuffer.isView(value)) value.fill(0);
  if (Array.isArray(value) || value?.constructor === Object)
    for (const key of Object.keys(value)) {
      spoil(value[key]);
      value[key] = undefined;
    }
}

function make(calls) {
  for (const [target, method, given, result] of calls) {
    const args = JSON.parse(JSON.stringify(given), resolve);
    objects[result] = objects[target][method](...args);
    spoil(args);
  }
}

async function outcomeOf(calls) {
  const results = (objects.results = device.createBuffer({
    size: resultBytes,
    usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST,
  }));
  device.pushErrorScope('validation');
  objects.encoder = device.createCommandEncoder();
  make(calls);
  device.queue.submit([objects.encoder.finish()]);
  const error = await device.popErrorScope();
  await results.mapAsync(GPUMapMode.READ);
  const bytes = new Uint8Array(results.getMappedRange());
  return JSON.stringify({
    error: error?.message ?? null,
    shades: new Set(bytes).size,
    pixels: await digest(bytes),
  });
}

make(setup);
const outcomes = Object.fromEntries(Object.keys(cases).map((name) => [name, new Set()]));
for (let frame = 0; frame < Number(options.frames ?? 12); frame++) {
  await nextFrame();
  await Promise.all(
    Object.entries(cases).map(async ([name, calls]) => outcomes[name].add(await outcomeOf(calls))),
  );
}
await nextFrame();
await tell(
  Object.fromEntries(
    Object.entries(outcomes).map(([name, all]) => [name, [...all].map((each) => JSON.parse(each))]),
  ),
);
