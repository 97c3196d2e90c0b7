// One pass of small draws, whose pipelines take turns. With ?dear=N that draw covers the target.
// The other options make passes that cannot be divided, or set the rounds of the pipeline "moss".
import { newDevice, options, submit } from './common.js';

const device = await newDevice('timed' in options ? { requiredFeatures: ['timestamp-query'] } : {});
const [count, dear] = [Number(options.count ?? 60), Number(options.dear ?? -1)];
const texture = (descriptor) =>
  device
    .createTexture({
      size: [128, 128],
      format: 'rgba8unorm',
      usage: GPUTextureUsage.RENDER_ATTACHMENT,
      ...descriptor,
    })
    .createView();

const pipelines = Object.entries({ stone: 200, moss: options.moss ?? 200, sand: 200 }).map(
  ([label, rounds], index) => {
    const module = device.createShaderModule({
      label: 'ground',
      code: `
      @vertex fn place(@builtin(vertex_index) corner: u32, @builtin(instance_index) size: u32) -> @builtin(position) vec4f {
        return vec4f(vec2f(vec2u(corner & 1, corner >> 1)) * f32(size) / 64 - 1, 0, 1);
      }
      @fragment fn shade(@builtin(position) at: vec4f) -> @location(0) vec4f {
        var value = at.x + ${index};
        for (var i = 0; i < ${rounds}; i++) { value = sin(value + at.y); }
        return vec4f(value);
      }`,
    });
    return device.createRenderPipeline({
      label,
      layout: 'auto',
      vertex: { module },
      fragment: { module, targets: [{ format: 'rgba8unorm' }] },
    });
  },
);

const view = texture();
const scratch = texture({
  usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.TRANSIENT_ATTACHMENT,
});
const querySet = 'timed' in options && device.createQuerySet({ type: 'timestamp', count: 2 });

function drawPass(encoder, label, more = {}, attachment = { view, storeOp: 'store' }) {
  const pass = encoder.beginRenderPass({
    label,
    colorAttachments: [{ loadOp: 'clear', ...attachment }],
    ...more,
  });
  for (let i = 0; i < count; i++) {
    pass.setPipeline(pipelines[i % 3]);
    pass.draw(3, 1, 0, i + 1 === dear ? 256 : Number(options.size ?? 2));
  }
  pass.end();
}

requestAnimationFrame(function frame() {
  submit(device, (encoder) => {
    drawPass(encoder, 'terrain');
    if (!querySet) return;
    drawPass(encoder, 'timed', {
      timestampWrites: { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 },
    });
    drawPass(encoder, 'limited', { maxDrawCount: 100 });
    drawPass(encoder, 'scratch', {}, { view: scratch, storeOp: 'discard' });
  });
  device.queue.onSubmittedWorkDone().then(() => requestAnimationFrame(frame));
});
