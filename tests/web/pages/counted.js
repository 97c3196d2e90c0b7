// A frame whose work is known exactly, with bad habits: it leaks, makes a bind group, waits for the
// GPU, and draws a shadow map that nothing reads.
import { computePass, errors, kernel, newDevice, storage, tell } from './common.js';

const device = await newDevice();
const canvas = document.body.appendChild(document.createElement('canvas'));
canvas.width = canvas.height = 16;
const context = canvas.getContext('webgpu');
const format = 'rgba8unorm';
context.configure({ device, format });
const module = device.createShaderModule({
  code: `@vertex fn vs() -> @builtin(position) vec4f { return vec4f(0); }
         @fragment fn fs() -> @location(0) vec4f { return vec4f(1); }`,
});
const [list, strip, lines] = ['triangle-list', 'triangle-strip', 'line-list'].map((topology) =>
  device.createRenderPipeline({
    layout: 'auto',
    vertex: { module },
    fragment: { module, targets: [{ format }] },
    primitive: { topology },
  }),
);
const recorded = device.createRenderBundleEncoder({ colorFormats: [format] });
recorded.setPipeline(strip);
recorded.draw(6, 10); // 40 triangles
const bundle = recorded.finish();

const { INDEX, INDIRECT, MAP_READ, COPY_DST, VERTEX } = GPUBufferUsage;
const indices = storage(device, 64, INDEX);
const indirect = storage(device, 32, INDIRECT);
const result = device.createBuffer({ label: 'result', size: 32, usage: MAP_READ | COPY_DST });
const [source, target] = [storage(device, 2 << 20), storage(device, 2 << 20)];
target.label = 'history';
const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_DST;
const shadow = device.createTexture({ label: 'shadow map', size: [8, 8], format, usage });
device.createTexture({
  label: 'mips',
  size: [512, 256],
  mipLevelCount: 2,
  format: 'rg16float',
  usage,
});
device.createBuffer({ label: 'destroyed', size: 8 << 20, usage: VERTEX }).destroy();
const emptyLayout = device.createBindGroupLayout({ entries: [] });
const work = kernel(device, 'churn', 1);
const leaked = [];

const begin = (encoder, label, texture) =>
  encoder.beginRenderPass({
    label,
    colorAttachments: [{ view: texture.createView(), loadOp: 'clear', storeOp: 'store' }],
  });

async function frame() {
  const label = `chunk ${leaked.length}`;
  leaked.push(device.createBuffer({ label, size: 1 << 20, usage: VERTEX }));
  device.createBindGroup({ layout: emptyLayout, entries: [] });
  device.queue.writeBuffer(indices, 0, new Uint16Array(32), 4, 8); // 16 bytes
  const encoder = device.createCommandEncoder();
  begin(encoder, 'shadows', shadow).end();
  encoder.copyBufferToBuffer(source, 0, target, 0, 2 << 20);
  const pass = begin(encoder, 'scene', context.getCurrentTexture());
  pass.setPipeline(list);
  pass.setPipeline(list);
  pass.draw(7, 3); // 6 triangles
  pass.setIndexBuffer(indices, 'uint16');
  pass.drawIndexed(12); // 4
  pass.drawIndirect(indirect, 0);
  pass.setPipeline(lines);
  pass.draw(6);
  pass.executeBundles([bundle, bundle]);
  pass.end();
  computePass(encoder, {}, work, work, (own) => own.dispatchWorkgroupsIndirect(indirect, 0));
  encoder.copyBufferToBuffer(indirect, 0, result, 0, 32);
  device.queue.submit([encoder.finish()]);
  device.queue.writeTexture({ texture: shadow }, new Uint8Array(64), { bytesPerRow: 16 }, [4, 4]);
  await result.mapAsync(GPUMapMode.READ, 8);
  result.unmap();
  startMs ??= performance.now();
  if (!hasTold && leaked.length > 40 && performance.now() - startMs > 2500)
    hasTold = tell({ errors });
  requestAnimationFrame(frame);
}
let startMs, hasTold;
requestAnimationFrame(frame);
