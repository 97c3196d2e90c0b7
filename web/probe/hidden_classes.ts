// Finds WebGPU's classes on a runtime where they are not global, such as a React Native worklet.
// They are the prototypes of its objects, so the probe makes one object of each kind.
import { forward, useClasses, type Patches } from './patches.js';

const COPY_DST = 0x8;
const RENDER_ATTACHMENT = 0x10;

function learn(objects: Record<string, object>): void {
  const classes: Record<string, object> = {};
  for (const [name, object] of Object.entries(objects))
    classes[name] = { prototype: Object.getPrototypeOf(object) as object };
  useClasses(classes);
}

/** Nothing that it encodes is submitted. */
export function learnClasses(device: GPUDevice): void {
  const format = 'rgba8unorm';
  const texture = device.createTexture({ size: [1, 1], format, usage: RENDER_ATTACHMENT });
  const buffer = device.createBuffer({ size: 4, usage: COPY_DST });
  const querySet = device.createQuerySet({ type: 'occlusion', count: 1 });
  const encoder = device.createCommandEncoder();
  const compute = encoder.beginComputePass();
  compute.end();
  const render = encoder.beginRenderPass({
    colorAttachments: [{ view: texture.createView(), loadOp: 'clear', storeOp: 'store' }],
  });
  render.end();
  learn({
    GPUDevice: device,
    GPUQueue: device.queue,
    GPUTexture: texture,
    GPUBuffer: buffer,
    GPUQuerySet: querySet,
    GPUCommandEncoder: encoder,
    GPUComputePassEncoder: compute,
    GPURenderPassEncoder: render,
    GPURenderBundleEncoder: device.createRenderBundleEncoder({ colorFormats: [format] }),
  });
  for (const made of [texture, buffer, querySet]) made.destroy();
}

/** Calls `found` once the adapter's class is known, and before the program has the adapter. */
export function awaitAdapterClass(patches: Patches, found: () => void): void {
  const gpu = (globalThis.navigator as Partial<Navigator> | undefined)?.gpu;
  let isFound = false;
  patches.method<GPU, Promise<GPUAdapter | null>>(
    gpu && (Object.getPrototypeOf(gpu) as GPU),
    'requestAdapter',
    (original) =>
      function () {
        return forward(original, this, arguments).then((adapter) => {
          if (adapter && !isFound) {
            isFound = true;
            learn({ GPUAdapter: adapter });
            found();
          }
          return adapter;
        });
      },
  );
}
