// A frame of 5,000 draws: in three.js, or with ?bare as nothing but WebGPU calls. It tells the mean
// time of its frames, and that of its callback in the quicker half of them.
// @ts-expect-error -- three.js has no type declarations
import * as THREE from 'three/webgpu';

const DRAWS = 5000;
const WARM_FRAMES = 120;
const FRAMES = 300;
const renderer = new THREE.WebGPURenderer();
renderer.setSize(32, 32, false);
document.body.append(renderer.domElement);
await renderer.init();

function threeScene() {
  const scene = new THREE.Scene();
  const camera = new THREE.PerspectiveCamera();
  camera.position.z = 50;
  const geometry = new THREE.PlaneGeometry(0.01, 0.01);
  const material = new THREE.MeshBasicMaterial();
  for (let i = 0; i < DRAWS; i++) scene.add(new THREE.Mesh(geometry, material));
  return () => renderer.render(scene, camera);
}

function bareScene() {
  const { device } = renderer.backend;
  const format = 'rgba8unorm';
  const module = device.createShaderModule({
    code: `@group(0) @binding(0) var<uniform> at: vec4f;
      @vertex fn vs(@location(0) p: vec4f) -> @builtin(position) vec4f { return p + at; }
      @fragment fn fs() -> @location(0) vec4f { return vec4f(1); }`,
  });
  const attributes = [{ format: 'float32x4', offset: 0, shaderLocation: 0 }];
  const pipeline = device.createRenderPipeline({
    layout: 'auto',
    vertex: { module, buffers: [{ arrayStride: 16, attributes }] },
    fragment: { module, targets: [{ format }] },
  });
  const buffer = device.createBuffer({
    size: 64,
    usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.VERTEX,
  });
  const layout = pipeline.getBindGroupLayout(0);
  const group = device.createBindGroup({ layout, entries: [{ binding: 0, resource: { buffer } }] });
  const view = device
    .createTexture({ size: [8, 8], format, usage: GPUTextureUsage.RENDER_ATTACHMENT })
    .createView();
  return () => {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }],
    });
    pass.setPipeline(pipeline);
    for (let i = 0; i < DRAWS; i++) {
      pass.setBindGroup(0, group);
      pass.setVertexBuffer(0, buffer);
      pass.draw(3);
    }
    pass.end();
    device.queue.submit([encoder.finish()]);
  };
}

const draw = location.search.includes('bare') ? bareScene() : threeScene();
/** @type {number[]} */
const times = [];
let warmAtMs = 0;
requestAnimationFrame(function frame() {
  const start = performance.now();
  if (times.length === WARM_FRAMES) warmAtMs = start;
  draw();
  if (times.push(performance.now() - start) < FRAMES) return requestAnimationFrame(frame);
  const quicker = times
    .slice(WARM_FRAMES)
    .sort((a, b) => a - b)
    .slice(0, (FRAMES - WARM_FRAMES) / 2);
  return fetch('/tell', {
    method: 'POST',
    body: JSON.stringify({
      callbackMs: quicker.reduce((a, b) => a + b) / quicker.length,
      frameMs: (performance.now() - warmAtMs) / (FRAMES - WARM_FRAMES),
    }),
  });
});
