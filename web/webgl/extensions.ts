// Which extensions the program has asked for. The probe enables some of its own, and those must
// stay off for the program.
import { methodsOf } from '../probe/native.js';
import { prototypeOf, type Patches } from '../probe/patches.js';
import type { GlContext } from './contexts.js';
import { GL, isWebGl2, patchAround, type Gl } from './gl.js';

// In lower case, as WebGL ignores the case of these names.
export const RENDERER_INFO = 'webgl_debug_renderer_info';
export const WEBGL1_TIMERS = 'ext_disjoint_timer_query';

export const timerExtensionOf = (gl: Gl): string =>
  isWebGl2(gl) ? `${WEBGL1_TIMERS}_webgl2` : WEBGL1_TIMERS;

/** An extension's object, with its methods as they were before any patch. */
export interface Extension {
  object: object;
  native: object;
}

export class Extensions {
  /** Only for contexts that the probe has seen from their start. */
  private readonly asked = new WeakMap<Gl, Set<string>>();
  private readonly owners = new WeakMap<object, Gl>();
  private readonly natives = new Map<object, object>();
  private readonly patchers = new Map<string, (prototype: object) => void>();

  constructor(private readonly patches: Patches) {}

  /** Extensions have no global classes, so `patch` gets the prototype of the first such object. */
  onFirst(name: string, patch: (prototype: object) => void): void {
    this.patchers.set(name, patch);
  }

  ownerOf(extension: object): Gl | undefined {
    return this.owners.get(extension);
  }

  /** Whether the program is known not to have it. */
  isHidden(gl: Gl, name: string): boolean {
    return this.asked.get(gl)?.has(name) === false;
  }

  /** For the probe's own use. */
  enable({ gl, native }: GlContext, name: string): Extension | undefined {
    return this.learn(gl, name, native.getExtension.call(gl, name));
  }

  forget(gl: Gl): void {
    this.asked.get(gl)?.clear();
  }

  patch(nativeOf: (gl: Gl) => Gl): void {
    for (const name of ['HTMLCanvasElement', 'OffscreenCanvas'] as const)
      this.patches.after<object, Gl | null, unknown>(
        prototypeOf(name),
        'getContext',
        (gl, _, kind) => {
          if (!gl || !String(kind).includes('webgl') || this.asked.has(gl)) return;
          // It may also be one from before the probe, which has extensions that the probe missed.
          if (!nativeOf(gl).getParameter.call(gl, GL.CURRENT_PROGRAM))
            this.asked.set(gl, new Set());
        },
      );
    patchAround(this.patches, 'getExtension', (gl, args) => (extension) => {
      const name = String(args[0]).toLowerCase();
      if (this.learn(gl, name, extension)) this.asked.get(gl)?.add(name);
    });
  }

  private learn(gl: Gl, name: string, object: unknown): Extension | undefined {
    if (typeof object !== 'object' || !object) return undefined;
    this.owners.set(object, gl);
    const prototype = Object.getPrototypeOf(object) as object;
    let native = this.natives.get(prototype);
    if (!native) {
      this.natives.set(prototype, (native = methodsOf(prototype)));
      this.patchers.get(name)?.(prototype);
      this.patches.apply();
    }
    return { object, native };
  }
}
