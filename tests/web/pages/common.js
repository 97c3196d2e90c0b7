// Helpers for test pages. None of the pages knows of gpulap.

export const options = Object.fromEntries(new URL(location.href).searchParams);
export const tell = (value) =>
  fetch(new URL('/tell', location.origin), { method: 'POST', body: JSON.stringify(value) });
export const nextFrame = () => new Promise((resolve) => requestAnimationFrame(resolve));

export const errors = [];
addEventListener('error', (event) => errors.push(event.message));
addEventListener('unhandledrejection', (event) => errors.push(`unhandled: ${event.reason}`));
addEventListener('securitypolicyviolation', (event) => errors.push(event.violatedDirective));

export function watch(device) {
  device.addEventListener('uncapturederror', (event) => errors.push(event.error.message));
  return device;
}

export async function newDevice(descriptor) {
  return watch(await (await navigator.gpu.requestAdapter()).requestDevice(descriptor));
}

export function storage(device, size, usage = 0) {
  return device.createBuffer({
    size,
    usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST | usage,
  });
}

export function submit(device, encode) {
  const encoder = device.createCommandEncoder();
  encode(encoder);
  device.queue.submit([encoder.finish()]);
}

export async function read(device, buffer) {
  const copy = device.createBuffer({
    size: buffer.size,
    usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST,
  });
  submit(device, (encoder) => encoder.copyBufferToBuffer(buffer, 0, copy, 0, buffer.size));
  await copy.mapAsync(GPUMapMode.READ);
  return copy.getMappedRange();
}

export async function digest(bytes) {
  return [...new Uint8Array(await crypto.subtle.digest('SHA-256', bytes))].join();
}

/** A function that dispatches work in proportion to `rounds` on a pass. */
export function kernel(device, label, rounds) {
  const code = `
    @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    @compute @workgroup_size(64) fn churn(@builtin(global_invocation_id) id: vec3u) {
      var value = data[id.x] + id.x;
      for (var i = 0u; i < ${rounds}u; i++) { value = (value ^ (value >> 7u)) * 2654435761u + i; }
      data[id.x] = value;
    }`;
  const pipeline = device.createComputePipeline({
    label,
    layout: 'auto',
    compute: { module: device.createShaderModule({ code }) },
  });
  const group = device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: [{ binding: 0, resource: { buffer: storage(device, 256) } }],
  });
  return (pass, workgroups = 1) => {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(workgroups);
  };
}

export function computePass(encoder, descriptor, ...kernels) {
  const pass = encoder.beginComputePass(descriptor);
  for (const dispatch of kernels) dispatch(pass);
  pass.end();
}

/** Submits one labelled pass in each animation frame, or on a timer where there are none. */
export async function loop(label, { onFrame, useTimer } = {}) {
  const device = await newDevice();
  const work = kernel(device, undefined, 1000);
  const schedule = useTimer
    ? () => setTimeout(drawFrame, 20)
    : () => requestAnimationFrame(drawFrame);
  let frame = 0;
  function drawFrame() {
    submit(device, (encoder) => computePass(encoder, { label: label.replace('%', frame++) }, work));
    if (onFrame?.(frame, device) !== false) schedule();
  }
  schedule();
}
