// Puts the library and the helpers on the window, for tests to call.
import * as gpulap from '/gpulap.js';
import * as common from './common.js';

const { computePass, kernel, newDevice, nextFrame, submit } = common;

/** For headless Firefox, which crashes when it presents a WebGPU canvas from a software GPU. @param {GPUDevice} device */
function textureAsContext(device) {
  const usage = GPUTextureUsage.RENDER_ATTACHMENT;
  const texture = device.createTexture({ size: [24, 16], format: 'rgba8unorm', usage });
  return { configure() {}, getCurrentTexture: () => texture };
}

/** Draws to a canvas after a compute pass of two kernels, until `scene.stopped`. */
async function startScene(given) {
  const device = given ?? (await newDevice());
  const kernels = [kernel(device, 'advect', 3000), kernel(device, 'project', 9000)];
  const canvas = Object.assign(document.createElement('canvas'), { width: 24, height: 16 });
  document.body.append(canvas);
  const context =
    'offscreen' in common.options ? textureAsContext(device) : canvas.getContext('webgpu');
  context.configure({ device, format: 'rgba8unorm' });
  const scene = { device, context, times: [], textures: [], label: 'present', onFrame() {} };
  scene.draw = function drawScene(milliseconds) {
    scene.times.push(milliseconds);
    submit(device, (encoder) => {
      encoder.pushDebugGroup('sim');
      computePass(encoder, { label: 'step' }, kernels[0], kernels[0], kernels[1]);
      encoder.popDebugGroup();
      scene.textures.push(context.getCurrentTexture());
      encoder
        .beginRenderPass({
          label: scene.label,
          colorAttachments: [
            { view: scene.textures.at(-1).createView(), loadOp: 'clear', storeOp: 'store' },
          ],
        })
        .end();
    });
    scene.onFrame();
  };
  scene.loop = () =>
    requestAnimationFrame(function drawScene(milliseconds) {
      if (scene.stopped) return;
      scene.handle = requestAnimationFrame(drawScene);
      scene.draw(milliseconds);
    });
  return scene;
}

async function waitFrames(count) {
  while (count--) await nextFrame();
}

async function waitUntil(condition) {
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, 20));
}

/** Installed and started, over a running scene, with some GPU times in. */
async function startProfiled() {
  const debug = gpulap.gpuDebug.install();
  const scene = await startScene();
  scene.loop();
  debug.start();
  await waitUntil(() => /over \d\d+ frames · cpu[^]*advect/.test(debug.summary()));
  return Object.assign(window, { debug, scene });
}

const failureOf = async (work) => {
  try {
    await work();
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
};

Object.assign(window, gpulap, common, {
  startScene,
  startProfiled,
  waitFrames,
  waitUntil,
  failureOf,
  reloadLibrary: (query = '?reloaded') =>
    import(new URL(`gpulap.js${query}`, location.origin).href),
});
