// Frame callbacks: they set the boundaries of frames, and a measurement runs them itself.
import type { FrameWatch } from '../api/types.js';
import type { RunFrame } from './animate.js';
import type { Activity } from './encoders.js';
import { forward, prototypeOf, type Method, type Patches } from './patches.js';

type FrameCallback = Method<unknown>;

const SETTLED = Promise.resolve();

interface Request {
  callback: FrameCallback;
  /** The platform's, which differs from the program's once the request has been made again. */
  nativeHandle: number;
}

function nameOf(callback: FrameCallback): string {
  const name: unknown = callback.name;
  if (typeof name !== 'string') return '';
  return name.startsWith('bound ') ? name.replace(/^(bound )+/, '') : name;
}

export class Frames {
  /** By the handle that the program has. */
  private readonly requests = new Map<number, Request>();
  /** The `animate` loops that are held. */
  private readonly loops = new Set<RunFrame>();
  private nativeRequest: Method<unknown, number> | undefined;
  private nativeCancel: Method<unknown> | undefined;
  private lastCallback: FrameCallback | undefined;
  private lastName = '';
  private isHolding = false;
  /** Scene time less the platform's. It stays after a measurement, so that time never jumps. */
  private offsetMs = 0;
  private sceneMs: number | undefined;
  private resumeMs: number | undefined;

  constructor(private readonly activity: Activity) {}

  /** For runtimes whose frames come from `animate`. */
  readonly watch: FrameWatch = (milliseconds, run) => {
    if (this.isHolding) this.loops.add(run as RunFrame);
    else this.run(run, [this.sceneTime(milliseconds)]);
  };

  /** Keeps live frames from running, until `release`. */
  hold(): void {
    this.isHolding = true;
  }

  hasFrame(): boolean {
    return this.requests.size + this.loops.size > 0;
  }

  /** Runs one held frame, `dtMs` after the last. Throws what a callback throws. */
  drive(dtMs: number, nowMs: number): void {
    const sceneMs = (this.sceneMs = (this.sceneMs ?? nowMs) + dtMs);
    this.resumeMs = sceneMs + dtMs;
    for (const [handle, request] of Array.from(this.requests)) {
      if (!this.settle(handle)) continue;
      this.nativeCancel?.call(globalThis, request.nativeHandle);
      this.run(request.callback, [sceneMs]);
    }
    for (const loop of Array.from(this.loops))
      if (!this.run(loop, [sceneMs])) this.loops.delete(loop);
  }

  release(): void {
    this.isHolding = false;
    this.loops.clear();
    this.requests.forEach((request, handle) => {
      if (!request.nativeHandle) this.schedule(request, handle);
    });
  }

  private sceneTime(nativeMs: number): number {
    if (this.resumeMs !== undefined) this.offsetMs = this.resumeMs - nativeMs;
    this.resumeMs = undefined;
    return (this.sceneMs = nativeMs + this.offsetMs);
  }

  private run(callback: FrameCallback, args: unknown[]): unknown {
    const { session } = this.activity;
    if (!session) return forward(callback, undefined, args);
    if (callback !== this.lastCallback) this.lastName = nameOf((this.lastCallback = callback));
    session.c.callbackBegin(session.nowMs(), Number(args[0]), session.names.ofText(this.lastName));
    try {
      return forward(callback, undefined, args);
    } finally {
      session.c.callbackEnd(session.nowMs());
      void SETTLED.then(this.afterContinuations);
    }
  }

  /** A loop that awaits its frames does its work just after the callback that wakes it. */
  private readonly afterContinuations = (): void => {
    const { session } = this.activity;
    if (session?.c.callbackExtend(session.nowMs())) session.service();
  };

  private settle(handle: number): boolean {
    const wasWaiting = this.requests.delete(handle);
    if (wasWaiting) this.activity.session?.c.callbacksWaiting(+(this.requests.size > 0));
    return wasWaiting;
  }

  private schedule(request: Request, knownHandle?: number): number {
    request.nativeHandle = (this.nativeRequest as Method<unknown, number>).call(
      globalThis,
      (nativeMs: number) => {
        request.nativeHandle = 0;
        if (!this.isHolding && this.settle(handle))
          this.run(request.callback, [this.sceneTime(nativeMs)]);
      },
    );
    const handle = knownHandle ?? request.nativeHandle;
    return handle;
  }

  private wraps(callback: unknown): callback is FrameCallback {
    return (
      (this.activity.isRecording || this.offsetMs !== 0 || this.resumeMs !== undefined) &&
      typeof callback === 'function'
    );
  }

  patch(patches: Patches): void {
    // eslint-disable-next-line @typescript-eslint/no-this-alias -- a wrapper's own `this` is the program's
    const frames = this;
    patches.method<object, number>(globalThis, 'requestAnimationFrame', (original) => {
      frames.nativeRequest = original as Method<unknown, number>;
      return function (callback: unknown) {
        if (!frames.wraps(callback)) return forward(original, this, arguments);
        const request = { callback, nativeHandle: 0 };
        const handle = frames.schedule(request);
        frames.requests.set(handle, request);
        frames.activity.session?.c.callbacksWaiting(1);
        return handle;
      };
    });
    patches.method<object>(globalThis, 'cancelAnimationFrame', (original) => {
      frames.nativeCancel = original as Method<unknown>;
      return function (handle: unknown) {
        forward(original, this, arguments);
        frames.settle(Number(handle));
      };
    });

    // These are not held, and do not count as waiting: a paused video keeps one for ever.
    patches.method(
      prototypeOf('HTMLVideoElement'),
      'requestVideoFrameCallback',
      (original) =>
        function (callback: unknown) {
          if (!frames.wraps(callback)) return forward(original, this, arguments);
          return original.call(this, (nativeMs: number, metadata: unknown) =>
            frames.isHolding
              ? callback(nativeMs + frames.offsetMs, metadata)
              : frames.run(callback, [frames.sceneTime(nativeMs), metadata]),
          );
        },
    );
  }
}
