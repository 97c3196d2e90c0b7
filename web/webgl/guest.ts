// Keeps the probe's timers and extensions out of the program's sight, and out of its way.
import { forward, type Method, type Patches } from '../probe/patches.js';
import type { Contexts } from './contexts.js';
import { RENDERER_INFO, timerExtensionOf, WEBGL1_TIMERS, type Extensions } from './extensions.js';
import { GL, patchBoth, type Gl } from './gl.js';
import type { Passes } from './passes.js';

/** WebGL rejects this as it does the constant of an extension that is off. */
const INVALID_NAME = 0;
const QUERY_CALLS = ['beginQuery', 'endQuery', 'getQuery'] as const;

function extensionOf(gl: Gl, name: unknown): string | undefined {
  if (name === GL.TIME_ELAPSED || name === GL.TIMESTAMP || name === GL.GPU_DISJOINT)
    return timerExtensionOf(gl);
  return name === GL.UNMASKED_VENDOR || name === GL.UNMASKED_RENDERER ? RENDERER_INFO : undefined;
}

/** These stay patched while idle, since an extension cannot be turned off again. */
export function patchGuest(
  patches: Patches,
  contexts: Contexts,
  extensions: Extensions,
  passes: Passes,
): void {
  function call(original: Method<Gl>, gl: Gl, args: IArguments): unknown {
    const extension = extensionOf(gl, args[0]);
    return extension && extensions.isHidden(gl, extension)
      ? original.call(gl, INVALID_NAME, ...Array.from<unknown>(args).slice(1))
      : forward(original, gl, args);
  }

  patchBoth(
    patches,
    'getParameter',
    (original) =>
      function (name: unknown) {
        const value = call(original, this, arguments);
        return name === GL.GPU_DISJOINT && typeof value === 'boolean'
          ? (contexts.find(this)?.timers.shareDisjoint(value) ?? value)
          : value;
      },
  );
  // Timers cannot nest, so the probe's ends before the program begins, ends or looks for its own.
  for (const key of QUERY_CALLS)
    patchBoth(
      patches,
      key,
      (original) =>
        function (target: unknown) {
          if (target === GL.TIME_ELAPSED) passes.pause();
          return call(original, this, arguments);
        },
    );
  extensions.onFirst(WEBGL1_TIMERS, (prototype) => {
    for (const key of QUERY_CALLS)
      patches.method(
        prototype,
        `${key}EXT`,
        (original) =>
          function () {
            passes.pause();
            return forward(original, this, arguments);
          },
      );
  });
}
