// Kernels of known relative work. Each runs in a pass that the page times itself, in a plain pass,
// and as one dispatch of a shared pass, all in the same frames.
import {
  computePass,
  kernel,
  newDevice,
  nextFrame,
  read,
  storage,
  submit,
  tell,
} from './common.js';

const WORK = { small: 1, medium: 2, large: 5 };
const FRAMES = 240;
const device = await newDevice({ requiredFeatures: ['timestamp-query'] });
const kernels = Object.entries(WORK).map(([name, work]) => [
  name,
  kernel(device, `dispatch ${name}`, work * 6000),
]);
const leadIn = kernel(device, 'lead-in', 18000);
const querySet = device.createQuerySet({ type: 'timestamp', count: 2 * kernels.length });
const stamps = storage(device, 16 * kernels.length, GPUBufferUsage.QUERY_RESOLVE);
const samples = Object.fromEntries(kernels.map(([name]) => [name, []]));

for (let frame = 0; frame < FRAMES; frame++) {
  await nextFrame();
  submit(device, (encoder) => {
    // A software GPU's first pass competes for a core with the threads that handle the submit.
    computePass(encoder, { label: 'lead-in' }, leadIn);
    kernels.forEach(([name, dispatch], index) => {
      const timestampWrites = {
        querySet,
        beginningOfPassWriteIndex: 2 * index,
        endOfPassWriteIndex: 2 * index + 1,
      };
      computePass(encoder, { label: `own ${name}`, timestampWrites }, dispatch);
      computePass(encoder, { label: `pass ${name}` }, dispatch);
    });
    computePass(encoder, { label: 'shared' }, ...kernels.map(([, dispatch]) => dispatch));
    encoder.resolveQuerySet(querySet, 0, querySet.count, stamps, 0);
  });
  const times = new BigInt64Array(await read(device, stamps));
  kernels.forEach(([name], index) =>
    samples[name].push(Number(times[2 * index + 1] - times[2 * index])),
  );
}
await tell(samples);
