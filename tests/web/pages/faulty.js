// ?fault= makes every submit invalid, a shader fail, or a timer throw, or stalls every 20th frame.
import { computePass, errors, kernel, newDevice, options, submit, tell } from './common.js';

const device = await newDevice();
// Little work, as a GPU that is far behind would run on through the stall and hide it.
const work = kernel(device, 'water', 100);
const { fault } = options;
let frame = 0;
let caught = null;
requestAnimationFrame(function draw() {
  submit(device, (encoder) =>
    computePass(encoder, {}, fault === 'submit' ? (pass) => pass.dispatchWorkgroups(1) : work),
  );
  if (++frame === 5 && fault === 'shader') {
    device.pushErrorScope('validation');
    device.createShaderModule({ code: 'fn main() { let x = missing; }' });
    device.popErrorScope().then((error) => (caught = error.constructor.name));
  }
  if (frame === 5 && fault === 'throw') setTimeout(() => JSON.parse('<level>'));
  const endMs = performance.now() + (fault === 'stall' && frame % 20 === 0 ? 200 : 0);
  while (performance.now() < endMs);
  if (frame === 30) tell({ caught, first: errors[0] ?? null });
  requestAnimationFrame(draw);
});
