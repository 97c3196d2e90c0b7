// Just enough WebGPU for runtimes that have none, with a scene on it. Each dispatch takes as many
// milliseconds as its pipeline's `costMs`. It has react-native-webgpu's object model: `device.queue`
// is a new object at each read, and on a worklet runtime only `navigator.gpu` is global.
export function installFakeWebGpu(runtime, { isWorklet = false } = {}) {
  const scope = {};
  let clockNs = 1e9;
  const later = (value) => new Promise((resolve) => setTimeout(() => resolve(value), 1));
  const classes = {
    GPU: class {
      requestAdapter() {
        return later(new scope.GPUAdapter());
      }
    },
    GPUAdapter: class {
      features = new Set(['timestamp-query']);
      requestDevice({ requiredFeatures = [] } = {}) {
        return later(Object.assign(new scope.GPUDevice(), { features: new Set(requiredFeatures) }));
      }
    },
    GPUDevice: class {
      get queue() {
        return new scope.GPUQueue();
      }
      lost = new Promise(() => {});
      pushErrorScope() {}
      popErrorScope() {
        return later(null);
      }
      createQuerySet() {
        return Object.assign(new scope.GPUQuerySet(), { stamps: [] });
      }
      createBuffer({ size }) {
        return Object.assign(new scope.GPUBuffer(), { words: new Uint32Array(size / 4) });
      }
      createTexture() {
        return new scope.GPUTexture();
      }
      createRenderBundleEncoder() {
        return new scope.GPURenderBundleEncoder();
      }
      createCommandEncoder() {
        return Object.assign(new scope.GPUCommandEncoder(), { steps: [] });
      }
    },
    GPUQueue: class {
      submit(buffers) {
        buffers.forEach(({ steps }) => steps.forEach((step) => step()));
      }
      onSubmittedWorkDone() {
        return later();
      }
    },
    GPUTexture: class {
      createView() {
        return {};
      }
      destroy() {}
    },
    GPURenderBundleEncoder: class {
      finish() {}
    },
    GPURenderPassEncoder: class {
      end() {}
    },
    GPUQuerySet: class {
      destroy() {}
    },
    GPUBuffer: class {
      mapAsync() {
        return later();
      }
      getMappedRange(offset, size) {
        return this.words.buffer.slice(offset, offset + size);
      }
      unmap() {}
      destroy() {}
    },
    GPUCommandEncoder: class {
      beginComputePass({ timestampWrites: writes } = {}) {
        const stamp = (key) =>
          writes && this.steps.push(() => (writes.querySet.stamps[writes[key]] = clockNs));
        stamp('beginningOfPassWriteIndex');
        return Object.assign(new scope.GPUComputePassEncoder(), { steps: this.steps, stamp });
      }
      beginRenderPass() {
        return new scope.GPURenderPassEncoder();
      }
      resolveQuerySet({ stamps }, first, count, { words }, offset) {
        this.steps.push(() =>
          stamps
            .slice(first, first + count)
            .forEach((ns, index) =>
              words.set([ns % 2 ** 32, ns / 2 ** 32], offset / 4 + 2 * index),
            ),
        );
      }
      copyBufferToBuffer(source, _, target) {
        this.steps.push(() => target.words.set(source.words));
      }
      clearBuffer({ words }) {
        this.steps.push(() => words.fill(0));
      }
      finish() {
        return { steps: this.steps };
      }
    },
    GPUComputePassEncoder: class {
      setPipeline(pipeline) {
        this.pipeline = pipeline;
      }
      dispatchWorkgroups() {
        const { costMs } = this.pipeline;
        this.steps.push(() => (clockNs += costMs * 1e6));
      }
      end() {
        this.stamp('endOfPassWriteIndex');
      }
    },
  };
  Object.assign(scope, classes);
  if (!isWorklet) Object.assign(runtime, classes);
  runtime.navigator ??= {};
  runtime.navigator.gpu = new scope.GPU();
}

/** Returns the frame callback of a scene with a 1 ms and a 3 ms dispatch in one pass, each times `scale`. */
export async function createFakeScene(scope, requiredFeatures, scale = 1) {
  const device = await (
    await scope.navigator.gpu.requestAdapter()
  ).requestDevice({ requiredFeatures });
  const pipelines = [
    { label: 'fällen', costMs: scale },
    { label: 'clear rows', costMs: 3 * scale },
  ];
  return function stepGame() {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass({ label: 'step' });
    pipelines.forEach((pipeline) => {
      pass.setPipeline(pipeline);
      pass.dispatchWorkgroups(1);
    });
    pass.end();
    device.queue.submit([encoder.finish()]);
  };
}
