// WebGL's constants, and the patching of a method in both versions.
import { forward, prototypeOf, type Method, type Patches } from '../probe/patches.js';

/** A context of either version. Check the version before using what only the second has. */
export type Gl = WebGL2RenderingContext;

export const enum GL {
  TRIANGLES = 4,
  TRIANGLE_STRIP = 5,
  TRIANGLE_FAN = 6,
  TEXTURE_2D = 0x0de1,
  UNSIGNED_BYTE = 0x1401,
  RGBA = 0x1908,
  VENDOR = 0x1f00,
  RENDERER = 0x1f01,
  TEXTURE_BINDING_2D = 0x8069,
  TEXTURE_BINDING_3D = 0x806a,
  TEXTURE_3D = 0x806f,
  DEPTH_STENCIL_ATTACHMENT = 0x821a,
  TEXTURE0 = 0x84c0,
  ACTIVE_TEXTURE = 0x84e0,
  TEXTURE_CUBE_MAP = 0x8513,
  TEXTURE_BINDING_CUBE_MAP = 0x8514,
  TEXTURE_CUBE_MAP_POSITIVE_X = 0x8515,
  VERTEX_ARRAY_BINDING = 0x85b5,
  CURRENT_QUERY = 0x8865,
  QUERY_RESULT = 0x8866,
  QUERY_RESULT_AVAILABLE = 0x8867,
  ARRAY_BUFFER = 0x8892,
  ELEMENT_ARRAY_BUFFER = 0x8893,
  ARRAY_BUFFER_BINDING = 0x8894,
  ELEMENT_ARRAY_BUFFER_BINDING = 0x8895,
  TIME_ELAPSED = 0x88bf,
  PIXEL_PACK_BUFFER = 0x88eb,
  PIXEL_UNPACK_BUFFER = 0x88ec,
  PIXEL_PACK_BUFFER_BINDING = 0x88ed,
  PIXEL_UNPACK_BUFFER_BINDING = 0x88ef,
  UNIFORM_BUFFER = 0x8a11,
  UNIFORM_BUFFER_BINDING = 0x8a28,
  LINK_STATUS = 0x8b82,
  ACTIVE_UNIFORMS = 0x8b86,
  CURRENT_PROGRAM = 0x8b8d,
  TEXTURE_2D_ARRAY = 0x8c1a,
  TEXTURE_BINDING_2D_ARRAY = 0x8c1d,
  TRANSFORM_FEEDBACK_BUFFER = 0x8c8e,
  TRANSFORM_FEEDBACK_BUFFER_BINDING = 0x8c8f,
  FRAMEBUFFER_BINDING = 0x8ca6,
  RENDERBUFFER_BINDING = 0x8ca7,
  READ_FRAMEBUFFER = 0x8ca8,
  DRAW_FRAMEBUFFER = 0x8ca9,
  READ_FRAMEBUFFER_BINDING = 0x8caa,
  COLOR_ATTACHMENT0 = 0x8ce0,
  DEPTH_ATTACHMENT = 0x8d00,
  FRAMEBUFFER = 0x8d40,
  RENDERBUFFER = 0x8d41,
  TIMESTAMP = 0x8e28,
  COPY_READ_BUFFER = 0x8f36,
  COPY_WRITE_BUFFER = 0x8f37,
  GPU_DISJOINT = 0x8fbb,
  SYNC_STATUS = 0x9114,
  SYNC_GPU_COMMANDS_COMPLETE = 0x9117,
  UNSIGNALED = 0x9118,
  COMPLETION_STATUS = 0x91b1,
  UNMASKED_VENDOR = 0x9245,
  UNMASKED_RENDERER = 0x9246,
}

export const CUBE_FACES = 6;

export const isWebGl2 = (gl: Gl): boolean =>
  Object.prototype.isPrototypeOf.call(prototypeOf('WebGL2RenderingContext') ?? {}, gl);

export function patchBoth(
  patches: Patches,
  key: keyof Gl,
  wrap: (original: Method<Gl>) => Method<Gl>,
): void {
  patches.method(prototypeOf('WebGLRenderingContext') as Gl | undefined, key, wrap);
  patches.method(prototypeOf('WebGL2RenderingContext'), key, wrap);
}

/** A call's arguments. They are as the program gave them, so a number may be anything. */
export type Arguments = ArrayLike<unknown>;

/**
 * Calls `before` ahead of each call, and what that returns after it. A fault in either never reaches
 * the program. For calls that a frame makes few of.
 */
export function patchAround(
  patches: Patches,
  key: keyof Gl,
  before: (gl: Gl, args: Arguments) => ((result: unknown) => void) | undefined | void,
): void {
  patchBoth(
    patches,
    key,
    (original) =>
      function () {
        let after;
        try {
          after = before(this, arguments);
        } catch {
          // The call goes unrecorded.
        }
        const result = forward(original, this, arguments);
        try {
          after?.(result);
        } catch {
          // The same.
        }
        return result;
      },
  );
}

/** As WebGL converts a size, except that a wrong one is 0. An object's conversion could run the program's code. */
export const sizeOf = (value: unknown): number =>
  typeof value === 'object' ? 0 : Math.max(Math.trunc(Number(value)), 0) || 0;

/** The name that the program gave an object for Spector.js, or an empty one. */
export function labelOf(object: unknown): string {
  type Labelled = { __SPECTOR_Metadata?: { name?: unknown; id?: unknown } } | null | undefined;
  const { name, id } = (object as Labelled)?.__SPECTOR_Metadata ?? {};
  return typeof name === 'string' ? name : typeof id === 'string' ? id : '';
}
