// Frame capture: commands, what they use, and what they wait for.
/* global gpuDebug, startProfiled, startScene, waitFrames, waitUntil, newDevice, submit, kernel, computePass */
import { expect, test } from 'vitest';
import { usePages } from './support/library.js';

const open = usePages();
const inPage = async (work, argument) => (await open()).evaluate(work, argument);

function describe({ kind, displayName, uses, after }) {
  const used = uses.map(({ resource, access }) => `${access} ${resource.label || resource.kind}`);
  return [
    `${kind} ${displayName}`,
    used.sort().join(', '),
    after
      .map(({ resource, from }) => `${resource.label}<${from ?? 'earlier'}`)
      .sort()
      .join(', '),
  ];
}

test('every kind of command, use and dependency', async () => {
  const capture = await inPage(async () => {
    const debug = gpuDebug.install();
    const { device, context } = await startScene();
    const { STORAGE, COPY_SRC, COPY_DST, UNIFORM, VERTEX, INDIRECT } = GPUBufferUsage;
    const [settings, cells, counts, mesh, saved, idle] = [
      'settings',
      'cells',
      'counts',
      'mesh',
      'saved',
      'idle',
    ].map((label) =>
      device.createBuffer({
        label,
        size: 64,
        usage: STORAGE | COPY_SRC | COPY_DST | UNIFORM | VERTEX | INDIRECT,
      }),
    );
    const texture = device.createTexture({
      label: 'albedo',
      size: [4, 4],
      format: 'rgba8unorm',
      usage:
        GPUTextureUsage.RENDER_ATTACHMENT |
        GPUTextureUsage.TEXTURE_BINDING |
        GPUTextureUsage.COPY_DST,
    });
    const module = device.createShaderModule({
      code: `
        @group(0) @binding(0) var<uniform> settings: vec4u;
        @group(0) @binding(1) var<storage, read_write> cells: array<u32>;
        @group(0) @binding(2) var<storage, read_write> counts: array<u32>;
        @group(0) @binding(3) var albedo: texture_2d<f32>;
        @compute @workgroup_size(1) fn seed() { counts[arrayLength(&counts) - 1] = settings.x; }
        @compute @workgroup_size(1) fn grow() { cells[0] += settings.y; }
        @compute @workgroup_size(1) fn nothing() {}
        @vertex fn place(@location(0) at: vec4f) -> @builtin(position) vec4f { return at; }
        @fragment fn paint() -> @location(0) vec4f { return textureLoad(albedo, vec2u(), 0); }`,
    });
    const bind = (layout, resources) =>
      device.createBindGroup({
        layout,
        entries: Object.entries(resources).map(([binding, resource]) => ({
          binding: +binding,
          resource,
        })),
      });
    const seed = device.createComputePipeline({
      layout: 'auto',
      compute: { module, entryPoint: 'seed' },
    });
    const grow = await device.createComputePipelineAsync({
      label: 'growth',
      layout: 'auto',
      compute: { module, entryPoint: 'grow' },
    });
    const layout = device.createBindGroupLayout({
      entries: [
        { binding: 0, visibility: GPUShaderStage.COMPUTE, buffer: { type: 'read-only-storage' } },
      ],
    });
    const explicit = device.createComputePipeline({
      layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
      compute: { module, entryPoint: 'nothing' },
    });
    const draw = device.createRenderPipeline({
      layout: 'auto',
      vertex: {
        module,
        buffers: [
          { arrayStride: 16, attributes: [{ shaderLocation: 0, offset: 0, format: 'float32x4' }] },
        ],
      },
      fragment: { module, targets: [{ format: 'rgba8unorm' }] },
    });
    const groups = [
      bind(seed.getBindGroupLayout(0), { 0: { buffer: settings }, 2: { buffer: counts } }),
      bind(grow.getBindGroupLayout(0), { 0: settings, 1: { buffer: cells } }),
      bind(layout, { 0: { buffer: cells } }),
      bind(layout, { 0: { buffer: idle } }),
    ];
    const bundling = device.createRenderBundleEncoder({ colorFormats: ['rgba8unorm'] });
    bundling.setPipeline(draw);
    bundling.setBindGroup(0, bind(draw.getBindGroupLayout(0), { 3: texture.createView() }));
    bundling.setVertexBuffer(0, mesh);
    bundling.draw(3);
    const bundle = bundling.finish();

    requestAnimationFrame(function frame() {
      requestAnimationFrame(frame);
      const [first, second] = [device.createCommandEncoder(), device.createCommandEncoder()];
      second.copyBufferToBuffer(cells, 0, mesh, 0, 64);
      second
        .beginRenderPass({
          label: 'decals',
          colorAttachments: [{ view: texture.createView(), loadOp: 'load', storeOp: 'store' }],
        })
        .end();
      const render = second.beginRenderPass({
        colorAttachments: [
          { view: context.getCurrentTexture().createView(), loadOp: 'clear', storeOp: 'store' },
        ],
      });
      render.executeBundles([bundle]);
      render.end();
      second.clearBuffer(saved);
      first.pushDebugGroup('sim');
      const pass = first.beginComputePass({ label: 'step' });
      pass.setBindGroup(1, groups[3]);
      [seed, grow, explicit].forEach((pipeline, index) => {
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, groups[index]);
        if (pipeline === grow) pass.dispatchWorkgroupsIndirect(counts, 0);
        else pass.dispatchWorkgroups(1);
      });
      pass.end();
      first.popDebugGroup();
      device.queue.writeBuffer(settings, 0, new Uint32Array(4));
      device.queue.submit([first.finish(), second.finish()]);
      device.queue.writeTexture({ texture }, new Uint8Array(4), {}, [1, 1]);
    });
    await waitFrames(3);
    debug.start();
    return JSON.parse(JSON.stringify(await debug.capture()));
  });
  expect(capture.timings).toBe('complete');
  expect(capture.commands.map(describe)).toEqual([
    ['upload writeBuffer', 'write settings', ''],
    ['compute sim › seed', 'read settings, write counts', 'settings<0'],
    [
      'compute sim › growth',
      'read counts, read settings, read-write cells',
      'cells<earlier, counts<1, settings<0',
    ],
    // Its layout has a buffer that its shader never touches.
    ['compute sim › nothing', '', ''],
    ['copy copyBufferToBuffer', 'read cells, write mesh', 'cells<2'],
    ['render decals', 'read-write albedo', 'albedo<earlier'],
    ['render place + paint', 'read albedo, read mesh, write canvas', 'albedo<5, mesh<4'],
    ['copy clearBuffer', 'write saved', ''],
    ['upload writeTexture', 'write albedo', ''],
  ]);
  expect(capture.commands[1]).toMatchObject({
    index: 1,
    label: 'step',
    pipelines: ['seed'],
    start: 0,
  });
  for (const { kind, ms, start, end } of capture.commands) {
    if (kind === 'copy' || kind === 'upload')
      expect([ms, start, end]).toEqual([undefined, undefined, undefined]);
    else expect(ms).toSatisfy((own) => own >= 0 && own <= end - start + 1e-6);
  }
});

test('calls share a pending capture, and per pass a compute pass is one command', async () => {
  const { isShared, isFresh, capture } = await inPage(async () => {
    const { debug } = await startProfiled();
    debug.detail = 'pass';
    const pending = debug.capture();
    const isShared = pending === debug.capture();
    const capture = await pending;
    return { isShared, capture, isFresh: (await debug.capture()).frame > capture.frame };
  });
  expect([isShared, isFresh]).toEqual([true, true]);
  expect(capture.commands[0]).toMatchObject({
    displayName: 'step',
    pipelines: ['advect', 'project'],
  });
  expect(capture.commands).toHaveLength(2);
});

test.each(['none', 'dropped', 'late'])('timings can be %s', async (timings) => {
  const capture = await inPage(async (timings) => {
    // Stand-ins for a GPU that has no query set to spare, and for one that is far behind.
    if (timings === 'dropped')
      GPUDevice.prototype.createQuerySet = () => {
        throw new Error('no more');
      };
    if (timings === 'late') GPUBuffer.prototype.mapAsync = () => new Promise(() => {});
    const debug = gpuDebug.install();
    debug.start();
    const device = await newDevice();
    const work = kernel(device, 'work', 10);
    const buffer = device.createBuffer({ size: 4, usage: GPUBufferUsage.COPY_DST });
    requestAnimationFrame(function frame() {
      requestAnimationFrame(frame);
      submit(device, (encoder) =>
        timings === 'none' ? encoder.clearBuffer(buffer) : computePass(encoder, {}, work),
      );
    });
    return debug.capture();
  }, timings);
  expect(capture.timings).toBe(timings);
  expect(capture.commands.map((command) => command.ms)).toEqual([undefined]);
});

test('a timer loop can be captured too', async () => {
  const capture = await inPage(async () => {
    const debug = gpuDebug.install();
    debug.start();
    const scene = await startScene();
    setInterval(() => scene.draw(0), 40);
    await waitUntil(() => scene.times.length > 2);
    return debug.capture();
  });
  expect(capture.commands.map((command) => command.displayName).slice(0, 4)).toEqual([
    'sim › advect',
    'sim › advect',
    'sim › project',
    'present',
  ]);
});

test('a capture is complete after a restart, and after an install by a reloaded module', async () => {
  const page = await open();
  const [first, ...later] = await page.evaluate(async () => {
    const { debug } = await window.startProfiled();
    const outline = ({ timings, commands }) => [
      timings,
      commands.map(({ displayName, uses }) => [displayName, uses.length]),
    ];
    const outlines = [outline(await debug.capture())];
    debug.stop();
    debug.start();
    outlines.push(outline(await debug.capture()));
    const again = (await window.reloadLibrary()).gpuDebug.install();
    again.start();
    return [...outlines, outline(await again.capture())];
  });
  expect(first[0]).toBe('complete');
  expect(later).toEqual([first, first]);
});
