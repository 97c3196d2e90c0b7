// WebGL contexts as devices of the recorder. A context becomes one when the program first gives it
// work, since many pages make a context only to see whether they can.
import type { DeviceFacts } from '../probe/devices.js';
import type { HostServices } from '../probe/hosts.js';
import { methodsOf } from '../probe/native.js';
import { prototypeOf } from '../probe/patches.js';
import type { Session } from '../probe/session.js';
import { RENDERER_INFO, timerExtensionOf, type Extensions } from './extensions.js';
import { CUBE_FACES, GL, isWebGl2, type Gl } from './gl.js';
import { Memory } from './memory.js';
import { hostedDevice, Timers } from './timers.js';

/** For each target, the parameter that tells what is bound to it. */
const BINDINGS = new Map<unknown, GL>([
  [GL.TEXTURE_2D, GL.TEXTURE_BINDING_2D],
  ...Array.from({ length: CUBE_FACES }, (_, face): [number, GL] => [
    GL.TEXTURE_CUBE_MAP_POSITIVE_X + face,
    GL.TEXTURE_BINDING_CUBE_MAP,
  ]),
  [GL.TEXTURE_CUBE_MAP, GL.TEXTURE_BINDING_CUBE_MAP],
  [GL.ARRAY_BUFFER, GL.ARRAY_BUFFER_BINDING],
  [GL.ELEMENT_ARRAY_BUFFER, GL.ELEMENT_ARRAY_BUFFER_BINDING],
  [GL.FRAMEBUFFER, GL.FRAMEBUFFER_BINDING],
  [GL.RENDERBUFFER, GL.RENDERBUFFER_BINDING],
]);
const WEBGL2_BINDINGS = new Map<unknown, GL>([
  ...BINDINGS,
  [GL.TEXTURE_3D, GL.TEXTURE_BINDING_3D],
  [GL.TEXTURE_2D_ARRAY, GL.TEXTURE_BINDING_2D_ARRAY],
  [GL.COPY_READ_BUFFER, GL.COPY_READ_BUFFER],
  [GL.COPY_WRITE_BUFFER, GL.COPY_WRITE_BUFFER],
  [GL.PIXEL_PACK_BUFFER, GL.PIXEL_PACK_BUFFER_BINDING],
  [GL.PIXEL_UNPACK_BUFFER, GL.PIXEL_UNPACK_BUFFER_BINDING],
  [GL.TRANSFORM_FEEDBACK_BUFFER, GL.TRANSFORM_FEEDBACK_BUFFER_BINDING],
  [GL.UNIFORM_BUFFER, GL.UNIFORM_BUFFER_BINDING],
  [GL.DRAW_FRAMEBUFFER, GL.FRAMEBUFFER_BINDING],
  [GL.READ_FRAMEBUFFER, GL.READ_FRAMEBUFFER_BINDING],
]);

/** One life of a context, from its first work until it is lost. */
export class GlContext {
  readonly device: number;
  readonly timers: Timers;
  readonly memory: Memory;
  private readonly bindings: Map<unknown, GL>;

  constructor(
    readonly gl: Gl,
    /** Use as `native.flush.call(gl)`. */
    readonly native: Gl,
    readonly session: Session,
    services: HostServices,
    extensions: Extensions,
  ) {
    this.bindings = isWebGl2(gl) ? WEBGL2_BINDINGS : BINDINGS;
    this.timers = new Timers(this, services.clock, extensions.enable(this, timerExtensionOf(gl)));
    this.memory = new Memory(session);
    this.device = session.c.glDeviceAdd(+this.timers.exist);
    session.hostedDevices.set(this.device, hostedDevice(this));
  }

  /** Only for parameters that browsers keep in the page's process, which never wait. */
  parameter(name: GL): unknown {
    return this.native.getParameter.call(this.gl, name);
  }

  /** Asking the context is right even after a bind that failed. A wrong target raises no error. */
  boundTo(target: unknown): object | null {
    const name = this.bindings.get(target);
    return name ? (this.parameter(name) as object | null) : null;
  }
}

function describe(context: GlContext, extensions: Extensions): DeviceFacts {
  const isMasked =
    context.parameter(GL.RENDERER) === 'WebKit WebGL' && extensions.enable(context, RENDERER_INFO);
  return {
    id: context.device,
    label: isWebGl2(context.gl) ? 'webgl2' : 'webgl',
    adapter: {
      vendor: context.parameter(isMasked ? GL.UNMASKED_VENDOR : GL.VENDOR),
      description: context.parameter(isMasked ? GL.UNMASKED_RENDERER : GL.RENDERER),
      timestamp_query: context.timers.exist,
    },
  };
}

export class Contexts {
  private readonly known = new WeakMap<Gl, GlContext>();
  private readonly natives = [
    methodsOf(prototypeOf('WebGLRenderingContext')) as Gl,
    methodsOf(prototypeOf('WebGL2RenderingContext')),
  ];
  private isDestroyed = false;

  constructor(
    private readonly services: HostServices,
    private readonly extensions: Extensions,
  ) {}

  nativeOf(gl: Gl): Gl {
    return this.natives[+isWebGl2(gl)] as Gl;
  }

  /** Undefined unless it is a device already. */
  find(gl: Gl): GlContext | undefined {
    return this.known.get(gl);
  }

  /** Undefined while it is lost. Throws for what is no context. */
  of(gl: Gl): GlContext | undefined {
    return this.known.get(gl) ?? this.add(gl);
  }

  destroy(): void {
    this.isDestroyed = true;
  }

  private add(gl: Gl): GlContext | undefined {
    const { services, extensions } = this;
    const native = this.nativeOf(gl);
    if (this.isDestroyed || native.isContextLost.call(gl)) return undefined;
    services.addDevice((session) => {
      const context = new GlContext(gl, native, session, services, extensions);
      this.known.set(gl, context);
      // A restored context has none of its old objects or extensions, so it is a new device.
      const lose = (): void => {
        this.known.delete(gl);
        extensions.forget(gl);
        context.timers.abandon();
        context.memory.releaseAll();
        services.loseDevice(context.device, 'the WebGL context was lost.');
      };
      gl.canvas.addEventListener('webglcontextlost', lose, { capture: true, once: true });
      return describe(context, extensions);
    }, gl.canvas);
    return this.known.get(gl);
  }
}
