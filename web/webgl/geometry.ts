// What a draw draws, so that the recorder knows it again in the next frame, whatever its place.
import type { GlContext } from './contexts.js';
import { GL, isWebGl2 } from './gl.js';

const ids = new WeakMap<object, number>();
let lastId = 0;

/** The vertex array, or else the buffer that was bound last. */
export function geometryOf(context: GlContext): object | null {
  const vertexArray = isWebGl2(context.gl) && context.parameter(GL.VERTEX_ARRAY_BINDING);
  return (
    (vertexArray as object | null) ||
    (context.boundTo(GL.ELEMENT_ARRAY_BUFFER) ?? context.boundTo(GL.ARRAY_BUFFER))
  );
}

/** `start` is the draw's first vertex, or its offset among the indices. */
export function identityOf(geometry: object | null, start: number): number {
  let id = geometry && ids.get(geometry);
  if (geometry && !id) ids.set(geometry, (id = ++lastId));
  return Math.imul(id ?? 0, 0x9e3779b1) ^ start;
}
