// Hitches of known kinds, for any engine's frame loop. Each is marked with its place in the plan.
import { computePass, kernel, storage, submit, tell } from './common.js';

const MIB = 1 << 20;
const COPY_BYTES = 32 * MIB;

function spin(ms) {
  for (const end = performance.now() + ms; performance.now() < end;);
}
function findPaths(ms) {
  spin(ms);
}
function autosave(ms) {
  spin(ms);
}

/** The least time of a few runs of `work`, until the GPU has done it. */
async function timeOf(device, work) {
  let leastMs = Infinity;
  for (let run = 0; run < 3; run++) {
    const start = performance.now();
    work();
    await device.queue.onSubmittedWorkDone();
    leastMs = Math.min(leastMs, performance.now() - start);
  }
  return leastMs;
}

/** How often `work(times)` must be repeated for each millisecond. */
async function timesPerMs(device, work) {
  for (let times = 1; ; times *= 4) {
    const ms = await timeOf(device, () => work(times));
    if (ms > 15) return times / ms;
  }
}

function compile(device, label, statements) {
  let body = '';
  for (let i = 0; i < statements; i++)
    body += `x = sin(x * ${(i + Math.random()).toFixed(6)}) + cos(x + v[${i % 60}]);`;
  const code = `@group(0) @binding(0) var<storage, read_write> v: array<f32>;
    @compute @workgroup_size(1) fn main() { var x = v[0]; ${body} v[0] = x; }`;
  const compute = { module: device.createShaderModule({ code }) };
  const pipeline = device.createComputePipeline({ label, layout: 'auto', compute });
  const group = device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: [{ binding: 0, resource: { buffer: storage(device, 256) } }],
  });
  submit(device, (encoder) =>
    computePass(encoder, { label }, (pass) => {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      pass.dispatchWorkgroups(1);
    }),
  );
}

async function scaled(device, work) {
  const perMs = await timesPerMs(device, work);
  return (ms) => work(Math.ceil(ms * perMs));
}

const labelled = (device, label, size, usage) => device.createBuffer({ label, size, usage });

/** Each prepares a hitch, and returns a function that plants one of about so many milliseconds. */
const PLANTERS = {
  script: () => findPaths,
  task: () => (ms) => setTimeout(autosave, 0, ms),
  compile: (device) => scaled(device, (times) => compile(device, 'boss', 10 * times)),
  upload(device) {
    const bytes = new Uint8Array(16 * MIB).fill(1);
    const terrain = labelled(device, 'terrain', bytes.length, GPUBufferUsage.COPY_DST);
    return scaled(device, (times) => {
      for (let i = 0; i < times; i++) device.queue.writeBuffer(terrain, 0, bytes);
      submit(device, () => {});
    });
  },
  copy(device) {
    const source = storage(device, COPY_BYTES);
    const history = labelled(device, 'history', COPY_BYTES, GPUBufferUsage.COPY_DST);
    return scaled(device, (times) =>
      submit(device, (encoder) => {
        for (let i = 0; i < times; i++)
          encoder.copyBufferToBuffer(source, 0, history, 0, COPY_BYTES);
      }),
    );
  },
  gpu(device) {
    const work = kernel(device, 'bake', 50_000);
    return scaled(device, (times) =>
      submit(device, (encoder) =>
        computePass(encoder, { label: 'bake' }, ...Array(times).fill(work)),
      ),
    );
  },
  readback(device) {
    const canvas = Object.assign(document.createElement('canvas'), { width: 1024, height: 1024 });
    canvas.getContext('2d').fillRect(0, 0, 512, 512);
    return scaled(device, (times) => {
      for (let i = 0; i < times; i++) canvas.toDataURL();
    });
  },
  layout(device) {
    const list = document.body.appendChild(document.createElement('div'));
    Object.assign(list.style, { height: '1px', overflow: 'hidden', visibility: 'hidden' });
    for (let i = 0; i < 500; i++)
      list.appendChild(document.createElement('p')).append('a row of text');
    let width = 0;
    return scaled(device, (times) => {
      for (let i = 0; i < times; i++) {
        list.style.width = `${20 + (++width % 2) * 50}px`;
        list.getBoundingClientRect();
      }
    });
  },
  // It needs the browser's --js-flags=--expose-gc.
  gc(device) {
    globalThis.liveObjects = Array.from({ length: 300_000 }, (_, index) => ({ index }));
    return scaled(device, (times) => {
      for (let i = 0; i < times; i++) globalThis.gc();
    });
  },
};

/** `plan` is like "upload:80,task:30". Returns what the frame loop calls before it draws. */
export async function prepareHitches(device, plan = '', framesBetween = 20) {
  const hitches = plan ? plan.split(',').map((each) => each.split(':')) : [];
  const planters = {};
  for (const [kind] of hitches) planters[kind] ??= await PLANTERS[kind](device);
  let frame = 0;
  return () => {
    if (++frame % framesBetween) return;
    const index = frame / framesBetween - 2;
    if (index === (hitches.length || 12)) void tell({ frames: frame });
    if (!hitches[index]) return;
    const [kind, ms] = hitches[index];
    performance.mark(`planted ${index}`);
    planters[kind](Number(ms));
  };
}
