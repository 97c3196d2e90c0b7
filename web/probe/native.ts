// The platform as it was before the program and the probe could patch it. The probe's own calls
// go through these, so they are never recorded and never meet a program's fake timers.

export function saveClock() {
  const { setTimeout, clearTimeout, performance } = globalThis;
  return {
    nowMs: performance.now.bind(performance),
    /** Runs `work` later, without keeping a Node process alive. Returns a function that cancels it. */
    after(delayMs: number, work: () => void): () => void {
      const timer = setTimeout(work, delayMs);
      (timer as { unref?: () => void }).unref?.();
      return () => {
        clearTimeout(timer);
      };
    },
  };
}

function methodsOf<Prototype extends object>(prototype: Prototype): Prototype {
  const methods: Record<string, unknown> = {};
  for (const [key, { value }] of Object.entries<{ value?: unknown }>(
    Object.getOwnPropertyDescriptors(prototype),
  ))
    methods[key] = value;
  return methods as Prototype;
}

/** Use as `native.queue.submit.call(queue, ...)`. */
export function saveWebGpu() {
  return {
    device: methodsOf(GPUDevice.prototype),
    queue: methodsOf(GPUQueue.prototype),
    buffer: methodsOf(GPUBuffer.prototype),
    querySet: methodsOf(GPUQuerySet.prototype),
    encoder: methodsOf(GPUCommandEncoder.prototype),
  };
}

export type Clock = ReturnType<typeof saveClock>;
export type NativeWebGpu = ReturnType<typeof saveWebGpu>;

export function hasWebGpu(): boolean {
  return [
    'GPUAdapter',
    'GPUDevice',
    'GPUQueue',
    'GPUBuffer',
    'GPUQuerySet',
    'GPUCommandEncoder',
  ].every((name) => name in globalThis && (globalThis as Record<string, unknown>)[name]);
}
