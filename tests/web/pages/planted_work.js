// Frames of one small pass. Frame 15 also has a slow function, and frame 30 a slow pass.
const STORAGE = 0x80;

function plantedFunction() {
  let sum = 0;
  for (const end = performance.now() + 700; performance.now() < end;)
    for (let i = 0; i < 1000; i++) sum += Math.sqrt(i);
  return sum;
}

export function makeWork(device) {
  const code = `@group(0) @binding(0) var<storage, read_write> data: array<f32>;
    @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
      var x = data[id.x % 64];
      for (var i = 0; i < 2000; i++) { x = sin(x) + 1.0; }
      data[id.x % 64] = x;
    }`;
  const pipeline = device.createComputePipeline({
    layout: 'auto',
    compute: { module: device.createShaderModule({ code }) },
  });
  const bindings = device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: [
      { binding: 0, resource: { buffer: device.createBuffer({ size: 256, usage: STORAGE }) } },
    ],
  });
  function run(passes) {
    const encoder = device.createCommandEncoder();
    for (const [label, groups] of Object.entries(passes)) {
      const pass = encoder.beginComputePass({ label });
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, bindings);
      pass.dispatchWorkgroups(groups);
      pass.end();
    }
    device.queue.submit([encoder.finish()]);
    return device.queue.onSubmittedWorkDone();
  }
  return {
    warmUp: () => run({ steady: 1 }),
    frame(index) {
      const done = run(index === 30 ? { steady: 1, 'planted pass': 3000 } : { steady: 1 });
      if (index === 15) plantedFunction();
      return done;
    },
  };
}
