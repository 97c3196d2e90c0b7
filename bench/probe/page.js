// The measured page: a frame of small passes, half compute and half render, in one submit.

/**
 * @typedef {object} Workload
 * @property {number} passCount
 * @property {boolean} [timesItself] with hand-written timestamp queries
 * @property {boolean} [countsInLabels]
 * @property {boolean} [usesStatsGl] which must be loaded as the global `Stats`
 */

const CODE = `
  @group(0) @binding(0) var<storage, read_write> count: u32;
  @group(0) @binding(1) var<uniform> colour: vec4f;
  @compute @workgroup_size(1) fn step() { count++; }
  @vertex fn place() -> @builtin(position) vec4f { return vec4f(); }
  @fragment fn paint() -> @location(0) vec4f { return colour; }`;

/**
 * Timestamps as a careful programmer writes them: one set, one resolve, and a ring of buffers.
 * @param {GPUDevice} device
 * @param {number} passCount
 */
function handWrittenTimer(device, passCount) {
  const querySet = device.createQuerySet({ type: 'timestamp', count: 2 * passCount });
  const size = 16 * passCount;
  const resolved = device.createBuffer({
    size,
    usage: GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC,
  });
  const totalsNs = new Float64Array(passCount);
  /** @type {GPUBuffer[]} */
  const spares = [];
  return {
    writes: Array.from(totalsNs, (_, pass) => ({
      querySet,
      beginningOfPassWriteIndex: 2 * pass,
      endOfPassWriteIndex: 2 * pass + 1,
    })),
    /** @param {GPUCommandEncoder} encoder */
    resolve(encoder) {
      const copy =
        spares.pop() ??
        device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
      encoder.resolveQuerySet(querySet, 0, 2 * passCount, resolved, 0);
      encoder.copyBufferToBuffer(resolved, 0, copy, 0, size);
      return copy;
    },
    /** @param {GPUBuffer} copy */
    async read(copy) {
      await copy.mapAsync(GPUMapMode.READ);
      const stamps = new BigInt64Array(copy.getMappedRange());
      for (let pass = 0; pass < passCount; pass++)
        totalsNs[pass] =
          (totalsNs[pass] ?? 0) + Number((stamps[2 * pass + 1] ?? 0n) - (stamps[2 * pass] ?? 0n));
      copy.unmap();
      spares.push(copy);
    },
  };
}

/** @param {GPUDevice} device */
async function startStatsGl(device) {
  const stats = new (Reflect.get(globalThis, 'Stats'))({ trackGPU: true, trackCPT: true });
  await stats.init(device);
  document.body.append(stats.dom);
  return stats;
}

/**
 * @param {Workload} workload
 * @returns {Promise<(frameCount: number) => Promise<void>>} runs frames, and waits for the GPU
 */
export async function prepare({ passCount, timesItself, countsInLabels, usesStatsGl }) {
  const adapter = /** @type {GPUAdapter} */ (await navigator.gpu.requestAdapter());
  const device = await adapter.requestDevice({
    requiredFeatures: timesItself || usesStatsGl ? ['timestamp-query'] : [],
  });
  device.onuncapturederror = ({ error }) => reportError(new Error(error.message));
  const module = device.createShaderModule({ code: CODE });
  const format = 'rgba8unorm';
  const compute = device.createComputePipeline({ layout: 'auto', compute: { module } });
  const render = device.createRenderPipeline({
    layout: 'auto',
    vertex: { module },
    fragment: { module, targets: [{ format }] },
  });
  const buffer = device.createBuffer({
    size: 16,
    usage: GPUBufferUsage.STORAGE | GPUBufferUsage.UNIFORM,
  });
  const [computeGroup, renderGroup] = [compute, render].map((pipeline, binding) =>
    device.createBindGroup({
      layout: pipeline.getBindGroupLayout(0),
      entries: [{ binding, resource: { buffer } }],
    }),
  );
  const view = device
    .createTexture({ size: [1, 1], format, usage: GPUTextureUsage.RENDER_ATTACHMENT })
    .createView();
  /** @type {GPURenderPassColorAttachment[]} */
  const colorAttachments = [{ view, loadOp: 'load', storeOp: 'store' }];
  const labels = Array.from({ length: passCount }, (_, index) => `pass ${index}`);
  const timer = timesItself ? handWrittenTimer(device, passCount) : undefined;
  const stats = usesStatsGl ? await startStatsGl(device) : undefined;
  let frame = 0;

  function drawFrame() {
    stats?.begin();
    const encoder = device.createCommandEncoder();
    for (let index = 0; index < passCount; index++) {
      const label = countsInLabels ? `${labels[index]} of frame ${frame}` : labels[index];
      const timestampWrites =
        timer?.writes[index] ?? stats?.getTimestampWrites(index % 2 ? 'render' : 'compute');
      if (index % 2) {
        const pass = encoder.beginRenderPass(
          timestampWrites
            ? { label, colorAttachments, timestampWrites }
            : { label, colorAttachments },
        );
        pass.setPipeline(render);
        pass.setBindGroup(0, renderGroup);
        pass.draw(3);
        pass.end();
      } else {
        const pass = encoder.beginComputePass(
          timestampWrites ? { label, timestampWrites } : { label },
        );
        pass.setPipeline(compute);
        pass.setBindGroup(0, computeGroup);
        pass.dispatchWorkgroups(1);
        pass.end();
      }
    }
    const copy = timer?.resolve(encoder);
    stats?.end(encoder);
    device.queue.submit([encoder.finish()]);
    stats?.update();
    if (copy) void timer?.read(copy);
    frame++;
  }

  return (frameCount) =>
    new Promise((resolve) => {
      requestAnimationFrame(function onFrame() {
        drawFrame();
        if (--frameCount) requestAnimationFrame(onFrame);
        else resolve(device.queue.onSubmittedWorkDone());
      });
    });
}
