// The platform as it was before the program and the probe could patch it. The probe's own calls
// go through these, so they are never recorded and never meet a program's fake timers.
import { prototypeOf } from './patches.js';

export function saveClock() {
  const { setTimeout, clearTimeout, performance = Date } = globalThis;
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

export function methodsOf<Prototype extends object>(prototype: Prototype | undefined): Prototype {
  const methods: Record<string, unknown> = {};
  for (const [key, { value }] of Object.entries<{ value?: unknown }>(
    Object.getOwnPropertyDescriptors(prototype ?? {}),
  ))
    methods[key] = value;
  return methods as Prototype;
}

/** Use as `native.queue.submit.call(queue, ...)`. */
export function saveWebGpu() {
  return {
    device: methodsOf(prototypeOf('GPUDevice')),
    queue: methodsOf(prototypeOf('GPUQueue')),
    buffer: methodsOf(prototypeOf('GPUBuffer')),
    texture: methodsOf(prototypeOf('GPUTexture')),
    querySet: methodsOf(prototypeOf('GPUQuerySet')),
    encoder: methodsOf(prototypeOf('GPUCommandEncoder')),
    computePass: methodsOf(prototypeOf('GPUComputePassEncoder')),
  };
}

export type Clock = ReturnType<typeof saveClock>;
export type NativeWebGpu = ReturnType<typeof saveWebGpu>;

export function hasWebGpu(): boolean {
  // A page that takes `navigator.gpu` away has no WebGPU, whatever classes are left.
  const isHidden = typeof document === 'object' && !(navigator as Partial<Navigator>).gpu;
  return !isHidden && !!prototypeOf('GPUDevice') && !!prototypeOf('GPUCommandEncoder');
}
