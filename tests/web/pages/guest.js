// Awkward uses of WebGPU. Each scenario gives what a program could observe: results, exceptions and
// errors. It runs in enough frames to meet split frames and whole ones.
import {
  computePass,
  errors,
  kernel,
  newDevice,
  nextFrame,
  read,
  storage,
  submit,
  tell,
  watch,
} from './common.js';

function outcomeOf(work) {
  try {
    return work();
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
}

/** Two pipelines that fold a value at a dynamic offset, and an immediate, into one sum. */
function mixer(device) {
  const visibility = GPUShaderStage.COMPUTE;
  const layouts = [{ type: 'storage' }, { type: 'read-only-storage', hasDynamicOffset: true }].map(
    (buffer) => device.createBindGroupLayout({ entries: [{ binding: 0, visibility, buffer }] }),
  );
  const hasImmediates = navigator.gpu.wgslLanguageFeatures.has('immediate_address_space');
  const module = device.createShaderModule({
    code: `${hasImmediates ? 'var<immediate> salt: vec2u;' : 'const salt = vec2u();'}
      @group(0) @binding(0) var<storage, read_write> sum: u32;
      @group(1) @binding(0) var<storage, read> value: u32;
      @compute @workgroup_size(1) fn add() { sum = sum * 31u + value + salt.x + 3u * salt.y; }
      @compute @workgroup_size(1) fn flip() { sum = sum * 17u - value + salt.y; }`,
  });
  const layout = device.createPipelineLayout({
    bindGroupLayouts: layouts,
    immediateSize: hasImmediates ? 8 : 0,
  });
  const [add, flip] = ['add', 'flip'].map((entryPoint) =>
    device.createComputePipeline({ layout, compute: { module, entryPoint } }),
  );
  const sum = storage(device, 4);
  const values = storage(device, 1024, GPUBufferUsage.INDIRECT);
  device.queue.writeBuffer(
    values,
    0,
    Uint32Array.from({ length: 256 }, (_, i) => (i < 3 ? 1 : i)),
  );
  const groups = [sum, values].map((buffer, i) =>
    device.createBindGroup({
      layout: layouts[i],
      entries: [{ binding: 0, resource: { buffer, size: 4 } }],
    }),
  );

  async function run(label, encode) {
    let seen;
    submit(device, (encoder) => {
      const pass = encoder.beginComputePass({ label });
      pass.setPipeline(add);
      pass.setBindGroup(0, groups[0]);
      pass.setBindGroup(1, groups[1], [0]);
      if (hasImmediates) pass.setImmediates(0, new Uint32Array([5, 6]));
      pass.dispatchWorkgroups(1);
      seen = encode(pass, encoder);
      pass.end();
    });
    return [seen, new Uint32Array(await read(device, sum))[0]];
  }
  return { run, add, flip, values, group: groups[1], hasImmediates };
}

const device = await newDevice();
const { run, add, flip, values, group, hasImmediates } = mixer(device);
const work = kernel(device, 'work', 10);
const target = device
  .createTexture({ size: [4, 4], format: 'rgba8unorm', usage: GPUTextureUsage.RENDER_ATTACHMENT })
  .createView();

const everyFrame = {
  offsets: () =>
    run('offsets', (pass) => {
      const offsets = [256];
      pass.setBindGroup(1, group, offsets);
      offsets[0] = 512;
      pass.dispatchWorkgroups(1);
      const range = new Uint32Array([7, 768, 7]);
      pass.setBindGroup(1, group, range, 1, 1);
      range.fill(0);
      pass.dispatchWorkgroups(1);
      pass.setPipeline(flip);
      pass.setBindGroup(1, group, [512].values());
      pass.dispatchWorkgroupsIndirect(values, 0);
      pass.dispatchWorkgroups(1);
    }),
  immediates: () =>
    run('immediates', (pass) => {
      const data = new Uint32Array([1, 2, 3, 4]);
      if (hasImmediates) {
        pass.setImmediates(4, data, 2, 1);
        pass.setImmediates(0, data.buffer, 4, 8);
        pass.setImmediates(4, data.subarray(3));
      }
      data.fill(9);
      pass.dispatchWorkgroups(1);
      pass.dispatchWorkgroups(1);
    }),
  nestedGroups: () =>
    run('nestedGroups', (pass) => {
      pass.pushDebugGroup('outer');
      pass.dispatchWorkgroups(1);
      pass.pushDebugGroup('inner');
      pass.insertDebugMarker('here');
      pass.setPipeline(flip);
      pass.dispatchWorkgroups(1);
      pass.popDebugGroup();
      pass.popDebugGroup();
    }),
  unclosedGroup: () =>
    run('unclosedGroup', (pass) => {
      pass.pushDebugGroup('left open');
      pass.dispatchWorkgroups(1);
    }),
  extraPop: () =>
    run('extraPop', (pass) => {
      pass.popDebugGroup();
      pass.dispatchWorkgroups(1);
    }),
  unbound: () =>
    run('unbound', (pass) => {
      pass.setBindGroup(1, null);
      pass.dispatchWorkgroups(1);
    }),
  overwrittenBadState: () =>
    run('overwrittenBadState', (pass) => {
      pass.setBindGroup(1, group, [3]);
      pass.setBindGroup(1, group, [0]);
      pass.dispatchWorkgroups(1);
    }),
  lockedEncoder: () =>
    run('lockedEncoder', (pass, encoder) => {
      pass.dispatchWorkgroups(1);
      encoder.clearBuffer(values);
    }),
  exceptions: () =>
    run('exceptions', (pass, encoder) => {
      const calls = [
        () => pass.setBindGroup(1, group, new Uint32Array(1), 1, 1),
        () => pass.setPipeline({}),
        () => pass.setBindGroup(),
        () => pass.dispatchWorkgroups(-1),
        () => pass.pushDebugGroup(),
        () => encoder.beginRenderPass(),
        () => encoder.beginRenderPass({}),
        () => encoder.beginComputePass(5),
        () => encoder.beginComputePass({ label: Symbol() }),
        () => encoder.beginComputePass({ timestampWrites: {} }),
        () => device.queue.submit(),
        () => device.queue.submit(7),
        () => requestAnimationFrame(),
      ];
      const seen = calls.map(outcomeOf);
      pass.dispatchWorkgroups(1);
      return seen;
    }),
  unknownMethod: () =>
    run('unknownMethod', (pass) => {
      const known =
        /^(constructor|label|end|dispatch.*|set(Pipeline|BindGroup|Immediates)|.*Debug.*)$/;
      const unknown = Object.getOwnPropertyNames(GPUComputePassEncoder.prototype).filter(
        (name) => !known.test(name),
      );
      const seen = unknown.map((name) => outcomeOf(() => pass[name]()));
      pass.dispatchWorkgroups(1);
      return seen;
    }),
  async useAfterEnd() {
    let kept;
    const seen = await run('useAfterEnd', (pass) => void (kept = pass).dispatchWorkgroups(1));
    kept.setPipeline(add);
    return seen;
  },
  descriptors() {
    const frozen = Object.freeze({ label: 'frozen' });
    class Inherited {
      #attachments = [{ view: target, loadOp: 'clear', storeOp: 'store' }];
      get colorAttachments() {
        return this.#attachments;
      }
      get label() {
        return 'inherited';
      }
    }
    const reused = { label: 'reused' };
    const encoder = device.createCommandEncoder();
    computePass(encoder, frozen, work);
    computePass(encoder, reused);
    computePass(encoder, null, work);
    const pass = encoder.beginRenderPass(new Inherited());
    pass.executeBundles([].values());
    pass.end();
    device.queue.submit([encoder.finish()].values());
    return [Object.keys(reused), pass.label, pass instanceof GPURenderPassEncoder];
  },
  interleavedAndDropped() {
    const encoders = [0, 1, 2].map(() => device.createCommandEncoder());
    const passes = encoders.map((encoder, index) =>
      encoder.beginComputePass({ label: `interleaved ${index}` }),
    );
    for (const pass of [...passes, ...passes]) work(pass);
    for (const pass of passes) pass.end();
    device.queue.submit([encoders[1].finish(), encoders[0].finish()]);
  },
  async errorScopes() {
    device.pushErrorScope('validation');
    await run('errorScopes', () => {});
    device.createBuffer({ size: 4, usage: 0 });
    return [
      (await device.popErrorScope()).message,
      await device.popErrorScope().catch((error) => error.name),
    ];
  },
};

const once = {
  features() {
    const { features } = device;
    const visited = [];
    features.forEach((feature) => visited.push(feature));
    return [
      features.has('timestamp-query'),
      features.size,
      [...features],
      [...features.keys()],
      [...features.entries()],
      visited,
      outcomeOf(() => device.createQuerySet({ type: 'timestamp', count: 2 }).type),
    ];
  },
  async requestedFeatures() {
    const adapter = await navigator.gpu.requestAdapter();
    const own = await adapter.requestDevice(
      Object.create({ label: 'mine', requiredFeatures: ['timestamp-query'].values() }),
    );
    const again = await adapter.requestDevice().catch((error) => error.name);
    const wrong = await Promise.all(
      [{ requiredFeatures: 5 }, { requiredFeatures: ['nonsense'] }].map(async (descriptor) =>
        (await navigator.gpu.requestAdapter())
          .requestDevice(descriptor)
          .catch((error) => error.message),
      ),
    );
    return [own.label, [...own.features].sort(), again, wrong];
  },
  signatures: () =>
    [
      GPUQueue.prototype.submit,
      GPUCommandEncoder.prototype.beginRenderPass,
      GPUComputePassEncoder.prototype.setBindGroup,
      requestAnimationFrame,
    ].map((method) => [method.name, method.length]),
  globals: () => Object.keys(globalThis).filter((key) => /gpulap/i.test(key)),
  async destroyedDuringReadback() {
    const doomed = watch(await newDevice());
    const doomedWork = kernel(doomed, 'doomed', 10);
    for (let frame = 0; frame < 8; frame++) {
      await nextFrame();
      submit(doomed, (encoder) => computePass(encoder, undefined, doomedWork));
    }
    doomed.destroy();
    submit(doomed, (encoder) => computePass(encoder, undefined, doomedWork));
    return (await doomed.lost).reason;
  },
  async throwingCallback() {
    requestAnimationFrame(() => {
      throw new Error('from a frame');
    });
    cancelAnimationFrame(requestAnimationFrame(() => errors.push('cancelled')));
    await nextFrame();
  },
};

async function observe(scenario, times) {
  const results = [];
  for (let time = 0; time < times; time++) {
    await nextFrame();
    results.push(await scenario());
  }
  // Errors arrive in order, so once this scope has answered, all earlier ones are in.
  device.pushErrorScope('validation');
  await device.popErrorScope();
  await nextFrame();
  return { results, errors: errors.splice(0) };
}

// After a stall, which a busy machine can cause at any time, only one frame in 62 is split.
const FRAMES_EACH = 64;
const observed = {};
for (const [name, scenario] of Object.entries(everyFrame))
  observed[name] = await observe(scenario, FRAMES_EACH);
for (const [name, scenario] of Object.entries(once)) observed[name] = await observe(scenario, 1);
await tell(observed);
