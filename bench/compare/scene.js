// Six passes whose work is a loop in their shader. With ?more=NAME, that loop is a quarter longer.
// With ?full the scene has enough work for a hardware GPU, and the loop is only 15% longer.
const query = new URLSearchParams(location.search);
const heavier = query.get('more');
const isFull = query.has('full');
const STEPS = {
  particles: isFull ? 1200 : 240,
  shadows: 160,
  lighting: 400,
  fog: 100,
  bloom: 200,
  tonemap: 60,
};
const CELL_COUNT = isFull ? 1 << 21 : 4096;

const adapter = await navigator.gpu.requestAdapter();
if (!adapter) throw new Error('This browser has no WebGPU adapter');
const device = await adapter.requestDevice();
const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector('canvas'));
if (isFull) Object.assign(canvas, { width: 960, height: 540 });
const context = /** @type {GPUCanvasContext} */ (canvas.getContext('webgpu'));
const format = navigator.gpu.getPreferredCanvasFormat();
context.configure({ device, format });
const cells = device.createBuffer({ size: CELL_COUNT * 4, usage: GPUBufferUsage.STORAGE });

/** @param {number} steps */
const moduleOf = (steps) =>
  device.createShaderModule({
    code: `
      @group(0) @binding(0) var<storage, read_write> cells: array<f32>;
      fn work(seed: f32) -> f32 {
        var x = seed;
        for (var i = 0u; i < ${steps}u; i++) { x = fract(x * 1.618 + 0.3); }
        return x;
      }
      @compute @workgroup_size(64) fn move_cells(@builtin(global_invocation_id) id: vec3u) {
        cells[id.x] = work(cells[id.x]);
      }
      @vertex fn cover(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(f32(i & 1u) * 4 - 1, f32(i & 2u) * 2 - 1, 0, 1);
      }
      @fragment fn shade(@builtin(position) at: vec4f) -> @location(0) vec4f {
        return vec4f(vec3f(work(at.x * at.y * 1e-4)), 1);
      }`,
  });

/**
 * @param {string} label
 * @param {GPUShaderModule} module
 * @returns {(encoder: GPUCommandEncoder) => void}
 */
function computePass(label, module) {
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  const group = device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: [{ binding: 0, resource: { buffer: cells } }],
  });
  return (encoder) => {
    const pass = encoder.beginComputePass({ label });
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(CELL_COUNT / 64);
    pass.end();
  };
}

/**
 * @param {string} label
 * @param {GPUShaderModule} module
 * @returns {(encoder: GPUCommandEncoder) => void}
 */
function renderPass(label, module) {
  const pipeline = device.createRenderPipeline({
    layout: 'auto',
    vertex: { module },
    fragment: { module, targets: [{ format }] },
  });
  return (encoder) => {
    const view = context.getCurrentTexture().createView();
    const pass = encoder.beginRenderPass({
      label,
      colorAttachments: [{ view, loadOp: 'load', storeOp: 'store' }],
    });
    pass.setPipeline(pipeline);
    pass.draw(3);
    pass.end();
  };
}

const passes = Object.entries(STEPS).map(([label, steps], index) =>
  (index ? renderPass : computePass)(
    label,
    moduleOf(label === heavier ? Math.round(steps * (isFull ? 1.15 : 1.25)) : steps),
  ),
);

requestAnimationFrame(function draw() {
  const encoder = device.createCommandEncoder();
  for (const encode of passes) encode(encoder);
  device.queue.submit([encoder.finish()]);
  requestAnimationFrame(draw);
});
export {};
