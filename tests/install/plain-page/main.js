const device = await (await navigator.gpu.requestAdapter()).requestDevice();
const texture = device.createTexture({
  size: [256, 256],
  format: 'rgba8unorm',
  usage: GPUTextureUsage.RENDER_ATTACHMENT,
});

function draw() {
  const encoder = device.createCommandEncoder();
  const colorAttachments = [{ view: texture.createView(), loadOp: 'clear', storeOp: 'store' }];
  encoder.beginRenderPass({ label: 'paint the sky', colorAttachments }).end();
  device.queue.submit([encoder.finish()]);
  requestAnimationFrame(draw);
}
requestAnimationFrame(draw);
