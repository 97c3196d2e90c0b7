// The calls that make up passes. A frame makes thousands of draws, so each wrapper is written out
// for one native method, which lets the engine inline that call.
import { forward, type Method, type Patches } from '../probe/patches.js';
import type { GlContext } from './contexts.js';
import type { Extensions } from './extensions.js';
import { GL, patchAround, patchBoth, sizeOf } from './gl.js';
import type { Passes } from './passes.js';
import { nameOf, type Targets } from './targets.js';

/** What a copied pixel is taken to weigh. */
const PIXEL_BYTES = 4;

/** Converting what is no number could throw, or run the program's code, so that counts as 0. */
function trianglesOf(mode: GL, vertices: unknown, instances: unknown): number {
  if (typeof vertices !== 'number' || typeof instances !== 'number') return 0;
  if (!(vertices > 2 && instances > 0)) return 0;
  if (mode === GL.TRIANGLES) return ((vertices / 3) >>> 0) * (instances >>> 0);
  const isChain = mode === GL.TRIANGLE_STRIP || mode === GL.TRIANGLE_FAN;
  return isChain ? ((vertices >>> 0) - 2) * (instances >>> 0) : 0;
}

export function patchDraws(patches: Patches, passes: Passes): void {
  patchBoth(
    patches,
    'drawArrays',
    (original) =>
      function (mode: GL, start: unknown, count: number) {
        const triangles = trianglesOf(mode, count, 1);
        if (this !== passes.ready) passes.beforeDraw(this, start, count, 1, triangles);
        forward(original, this, arguments);
        passes.draws++;
        passes.triangles += triangles;
      },
  );
  patchBoth(
    patches,
    'drawElements',
    (original) =>
      function (mode: GL, count: number, _: unknown, start: unknown) {
        const triangles = trianglesOf(mode, count, 1);
        if (this !== passes.ready) passes.beforeDraw(this, start, count, 1, triangles);
        forward(original, this, arguments);
        passes.draws++;
        passes.triangles += triangles;
      },
  );
  patchBoth(
    patches,
    'drawRangeElements',
    (original) =>
      function (mode: GL, _: unknown, __: unknown, count: number, ___: unknown, start: unknown) {
        const triangles = trianglesOf(mode, count, 1);
        if (this !== passes.ready) passes.beforeDraw(this, start, count, 1, triangles);
        forward(original, this, arguments);
        passes.draws++;
        passes.triangles += triangles;
      },
  );
  patchBoth(
    patches,
    'drawArraysInstanced',
    (original) =>
      function (mode: GL, start: unknown, count: number, instances: number) {
        const triangles = trianglesOf(mode, count, instances);
        if (this !== passes.ready) passes.beforeDraw(this, start, count, instances, triangles);
        forward(original, this, arguments);
        passes.draws++;
        passes.triangles += triangles;
      },
  );
  patchBoth(
    patches,
    'drawElementsInstanced',
    (original) =>
      function (mode: GL, count: number, _: unknown, start: unknown, instances: number) {
        const triangles = trianglesOf(mode, count, instances);
        if (this !== passes.ready) passes.beforeDraw(this, start, count, instances, triangles);
        forward(original, this, arguments);
        passes.draws++;
        passes.triangles += triangles;
      },
  );
  for (const key of ['bindFramebuffer', 'deleteFramebuffer'] as const)
    patchBoth(
      patches,
      key,
      (original) =>
        function () {
          forward(original, this, arguments);
          passes.doubtTarget();
        },
    );
}

/** Clears, copies and mipmaps. */
export function patchOtherWork(patches: Patches, passes: Passes, targets: Targets): void {
  for (const kind of ['', 'Bufferfv', 'Bufferiv', 'Bufferuiv', 'Bufferfi'] as const)
    patchAround(patches, `clear${kind}`, (gl) => {
      passes.beforeClear(gl);
    });
  patchAround(patches, 'blitFramebuffer', (gl, args) => {
    const [left = 0, bottom = 0, right = 0, top = 0] = Array.from(args, Number).slice(4);
    const bytes = Math.abs((right - left) * (top - bottom)) * PIXEL_BYTES || 0;
    passes.beforeCopy(gl, bytes, (context) =>
      nameOf(context, targets.boundTo(context, GL.FRAMEBUFFER)),
    );
    return () => {
      passes.afterBlit();
    };
  });
  const boundName = (target: unknown, isTexture: boolean) => (context: GlContext) =>
    context.memory.nameOf(context.boundTo(target), isTexture);
  for (const [key, widthAt] of [
    ['copyTexImage2D', 5],
    ['copyTexSubImage2D', 6],
    ['copyTexSubImage3D', 7],
  ] as const)
    patchAround(patches, key, (gl, args) => {
      const bytes = sizeOf(args[widthAt]) * sizeOf(args[widthAt + 1]) * PIXEL_BYTES;
      passes.beforeCopy(gl, bytes, boundName(args[0], true));
    });
  patchAround(patches, 'copyBufferSubData', (gl, args) => {
    passes.beforeCopy(gl, sizeOf(args[4]), boundName(args[1], false));
  });
}

/**
 * For each extension's draws: where the arguments have the vertex count and the instance count. In
 * a multi-draw each is a list that its offset follows, and the number of draws comes last.
 */
const EXTENSION_DRAWS: Record<string, [key: string, countAt: number, instancesAt?: number][]> = {
  angle_instanced_arrays: [
    ['drawArraysInstancedANGLE', 2, 3],
    ['drawElementsInstancedANGLE', 1, 4],
  ],
  webgl_draw_instanced_base_vertex_base_instance: [
    ['drawArraysInstancedBaseInstanceWEBGL', 2, 3],
    ['drawElementsInstancedBaseVertexBaseInstanceWEBGL', 1, 4],
  ],
  webgl_multi_draw: [
    ['multiDrawArraysWEBGL', 3],
    ['multiDrawElementsWEBGL', 1],
    ['multiDrawArraysInstancedWEBGL', 3, 5],
    ['multiDrawElementsInstancedWEBGL', 1, 6],
  ],
  webgl_multi_draw_instanced_base_vertex_base_instance: [
    ['multiDrawArraysInstancedBaseInstanceWEBGL', 3, 5],
    ['multiDrawElementsInstancedBaseVertexBaseInstanceWEBGL', 1, 6],
  ],
};

type List = ArrayLike<unknown> | null | undefined;
const numberOf = (value: unknown): number => (typeof value === 'number' ? value : 0);

/** These stay patched while idle, as engines keep bound copies of them. */
export function patchExtensionDraws(
  patches: Patches,
  passes: Passes,
  extensions: Extensions,
): void {
  const wrap =
    (isMulti: boolean, countAt: number, instancesAt?: number) => (original: Method<object>) =>
      function (this: object, ...args: unknown[]) {
        const gl = passes.isRecording && extensions.ownerOf(this);
        if (!gl) return forward(original, this, args);
        const valueAt = (at: number, draw: number): unknown =>
          isMulti ? (args[at] as List)?.[numberOf(args[at + 1]) + draw] : args[at];
        // A call that WebGL rejects may claim any number of draws.
        const count = isMulti
          ? Math.min(numberOf(args[original.length - 1]), numberOf((args[countAt] as List)?.length))
          : 1;
        let triangles = 0;
        for (let draw = 0; draw < count; draw++) {
          const instances = instancesAt ? valueAt(instancesAt, draw) : 1;
          triangles += trianglesOf(args[0] as GL, valueAt(countAt, draw), instances);
        }
        if (gl !== passes.ready)
          passes.beforeDraw(
            gl,
            0,
            isMulti ? 0 : args[countAt],
            isMulti ? 0 : args[instancesAt ?? 0],
            triangles,
          );
        forward(original, this, args);
        passes.draws++;
        passes.triangles += triangles;
        return undefined;
      };
  for (const [name, draws] of Object.entries(EXTENSION_DRAWS))
    extensions.onFirst(name, (prototype) => {
      for (const [key, ...places] of draws)
        patches.method(prototype, key, wrap(key.startsWith('multi'), ...places));
    });
}
