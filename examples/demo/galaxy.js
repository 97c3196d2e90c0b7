// An ordinary WebGPU page: it knows nothing of gpulap.

const adapter = await navigator.gpu.requestAdapter();
if (!adapter) throw new Error('This browser has no WebGPU adapter');
const device = await adapter.requestDevice();
// A software adapter gets a smaller scene, so that it still moves smoothly.
const [width, height, starCount, starSize] = adapter.info.isFallbackAdapter
  ? [512, 320, 6144, 0.008]
  : [1600, 1000, 98304, 0.002];

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector('canvas'));
Object.assign(canvas, { width, height });
const context = /** @type {GPUCanvasContext} */ (canvas.getContext('webgpu'));
const screenFormat = navigator.gpu.getPreferredCanvasFormat();
context.configure({ device, format: screenFormat });

const LIGHT_FORMAT = 'rgba16float';
const module = device.createShaderModule({ code: await (await fetch('galaxy.wgsl')).text() });
const scene = device.createBuffer({
  label: 'scene',
  size: 16,
  usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST,
});
const stars = device.createBuffer({
  label: 'stars',
  size: starCount * 32,
  usage: GPUBufferUsage.STORAGE,
});
const sampler = device.createSampler({ minFilter: 'linear', magFilter: 'linear' });

/**
 * @param {string} label
 * @param {number} divisor of the screen's size
 */
function lightTexture(label, divisor) {
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.TEXTURE_BINDING;
  return device
    .createTexture({
      label,
      size: [width / divisor, height / divisor],
      format: LIGHT_FORMAT,
      usage,
    })
    .createView();
}

/**
 * @param {GPUPipelineBase} pipeline
 * @param {Record<number, GPUBindingResource>} resources by binding
 */
function bind(pipeline, resources) {
  const entries = Object.entries(resources).map(([binding, resource]) => ({
    binding: +binding,
    resource,
  }));
  return device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
}

/**
 * @param {string} entryPoint
 * @returns {(pass: GPUComputePassEncoder) => void}
 */
function kernel(entryPoint) {
  const pipeline = device.createComputePipeline({
    layout: 'auto',
    compute: { module, entryPoint },
  });
  const group = bind(pipeline, { 0: { buffer: scene }, 1: { buffer: stars } });
  return (pass) => {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(starCount / 64);
  };
}

/**
 * @param {string} label
 * @param {[vertex: string, fragment: string]} entryPoints
 * @param {GPUColorTargetState} target
 * @param {Record<number, GPUBindingResource>} resources
 * @returns {(encoder: GPUCommandEncoder, view: GPUTextureView) => void}
 */
function renderPass(label, [vertex, fragment], target, resources, vertexCount = 3) {
  const pipeline = device.createRenderPipeline({
    layout: 'auto',
    vertex: { module, entryPoint: vertex },
    fragment: { module, entryPoint: fragment, targets: [target] },
  });
  const group = bind(pipeline, resources);
  return (encoder, view) => {
    const pass = encoder.beginRenderPass({
      label,
      colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }],
    });
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.draw(vertexCount);
    pass.end();
  };
}

/**
 * @param {string} label
 * @param {GPUTextureView} source
 */
function blurPass(label, source) {
  return renderPass(
    label,
    ['coverScreen', 'blur'],
    { format: LIGHT_FORMAT },
    { 3: sampler, 4: source },
  );
}

const light = lightTexture('starlight', 1);
const smallGlow = lightTexture('glow 1/4', 4);
const tinyGlow = lightTexture('glow 1/8', 8);
/** @type {GPUBlendComponent} */
const adding = { srcFactor: 'one', dstFactor: 'one' };

const kernels = [kernel('orbit'), kernel('shine')];
const drawStars = renderPass(
  'stars',
  ['placeStar', 'paintStar'],
  { format: LIGHT_FORMAT, blend: { color: adding, alpha: adding } },
  { 0: { buffer: scene }, 2: { buffer: stars } },
  starCount * 3,
);
const shrink = blurPass('shrink', light);
const spread = blurPass('spread', smallGlow);
const enlarge = blurPass('enlarge', tinyGlow);
const tonemap = renderPass(
  'tonemap',
  ['coverScreen', 'tonemap'],
  { format: screenFormat },
  { 3: sampler, 4: light, 5: smallGlow },
);

let lastSeconds = 0;

/** @param {number} nowMs */
function drawGalaxy(nowMs) {
  const seconds = nowMs / 1000;
  device.queue.writeBuffer(
    scene,
    0,
    new Float32Array([seconds, Math.min(seconds - lastSeconds, 0.1), width / height, starSize]),
  );
  lastSeconds = seconds;

  const encoder = device.createCommandEncoder();
  encoder.pushDebugGroup('simulate');
  const simulation = encoder.beginComputePass({ label: 'stars step' });
  for (const run of kernels) run(simulation);
  simulation.end();
  encoder.popDebugGroup();

  drawStars(encoder, light);
  encoder.pushDebugGroup('bloom');
  shrink(encoder, smallGlow);
  spread(encoder, tinyGlow);
  enlarge(encoder, smallGlow);
  encoder.popDebugGroup();
  tonemap(encoder, context.getCurrentTexture().createView());
  device.queue.submit([encoder.finish()]);
  requestAnimationFrame(drawGalaxy);
}

requestAnimationFrame(drawGalaxy);
export {};
