// Animation and video frame callbacks, which set the borders of frames.
import type { Activity } from './encoders.js';
import { forward, prototypeOf, type Method, type Patches } from './patches.js';

type FrameCallback = Method<unknown>;

function nameOf(callback: FrameCallback): string {
  const name: unknown = callback.name;
  if (typeof name !== 'string') return '';
  return name.startsWith('bound ') ? name.replace(/^(bound )+/, '') : name;
}

export function patchFrames(patches: Patches, activity: Activity): void {
  const waiting = new Set<number>();

  function settle(handle: number): void {
    if (waiting.delete(handle)) activity.session?.c.callbacksWaiting(+(waiting.size > 0));
  }

  function run(callback: FrameCallback, self: unknown, args: IArguments): unknown {
    const { session } = activity;
    if (!session) return forward(callback, self, args);
    session.c.callbackBegin(
      session.nowMs(),
      Number(args[0]),
      session.names.ofText(nameOf(callback)),
    );
    try {
      return forward(callback, self, args);
    } finally {
      if (session.c.callbackEnd(session.nowMs())) session.service();
    }
  }

  patches.method<object, number>(
    globalThis,
    'requestAnimationFrame',
    (original) =>
      function (callback: unknown) {
        if (!activity.isRecording || typeof callback !== 'function')
          return forward(original, this, arguments);
        const handle = original.call(this, function (this: unknown) {
          settle(handle);
          return run(callback as FrameCallback, this, arguments);
        });
        waiting.add(handle);
        activity.session?.c.callbacksWaiting(1);
        return handle;
      },
  );
  patches.method<object>(
    globalThis,
    'cancelAnimationFrame',
    (original) =>
      function (handle: unknown) {
        forward(original, this, arguments);
        settle(Number(handle));
      },
  );

  // These do not count as waiting: a paused video keeps one for ever.
  patches.method(
    prototypeOf('HTMLVideoElement'),
    'requestVideoFrameCallback',
    (original) =>
      function (callback: unknown) {
        if (!activity.isRecording || typeof callback !== 'function')
          return forward(original, this, arguments);
        return original.call(this, function (this: unknown) {
          return run(callback as FrameCallback, this, arguments);
        });
      },
  );
}
