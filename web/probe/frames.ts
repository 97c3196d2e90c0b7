// Frame callbacks: they set the boundaries of frames, and a measurement runs them itself.
import type { FrameWatch } from '../api/types.js';
import type { RunFrame } from './animate.js';
import type { CpuTime } from './cpu_time.js';
import type { Activity } from './encoders.js';
import { forward, Patches, prototypeOf, type Method } from './patches.js';
import { SceneClock } from './scene_clock.js';

type FrameCallback = Method<unknown>;

interface Request {
  callback: FrameCallback;
  /** Undefined if only a wrapper's name is known, so that the call is not timed. */
  name: string | undefined;
  requestedMs: number | undefined;
  /** The platform's, which differs from the program's once the request has been made again. */
  nativeHandle: number;
}

const REQUEST = 'requestAnimationFrame';
/** The name of a callback that a window's own probe is timing. */
const TIMED = 'gpulap frame';

function nameOf(callback: FrameCallback): string {
  const name: unknown = callback.name;
  if (typeof name !== 'string') return '';
  return name.startsWith('bound ') ? name.replace(/^(bound )+/, '') : name;
}

export class Frames {
  private readonly patches = new Patches();
  private readonly sceneClock: SceneClock;
  /** By the handle that the program has. */
  private readonly requests = new Map<number, Request>();
  /** The `animate` loops that are held. */
  private readonly loops = new Set<RunFrame>();
  private readonly adoptedWindows = new WeakSet<object>();
  private nativeRequest: Method<unknown, number> | undefined;
  private nativeCancel: Method<unknown> | undefined;
  /** What `requestAnimationFrame` was when the probe last looked. */
  private outermostRequest: unknown;
  /** The name of the callback that is on its way through a program's wrapper. */
  private unwrappedName: string | undefined;
  private isHolding = false;

  constructor(
    private readonly activity: Activity,
    private readonly cpuTime: CpuTime,
    nowMs: () => number,
  ) {
    this.sceneClock = new SceneClock(nowMs);
  }

  /** For runtimes whose frames come from `animate`. */
  readonly watch: FrameWatch = (milliseconds, run) => {
    if (this.isHolding) this.loops.add(run as RunFrame);
    else this.cpuTime.runCallback(run, [this.sceneClock.liveFrame(milliseconds)], nameOf(run));
  };

  /** Whether frames must go on through the probe even after it is destroyed. */
  get keepsTime(): boolean {
    return this.sceneClock.hasMoved;
  }

  /** Keeps live frames from running, until `release`. */
  hold(): void {
    this.isHolding = true;
  }

  hasFrame(): boolean {
    return this.requests.size + this.loops.size > 0;
  }

  /** Runs one held frame, `dtMs` after the last. Throws what a callback throws. */
  drive(dtMs: number): void {
    const sceneMs = this.sceneClock.measuredFrame(dtMs);
    for (const [handle, request] of Array.from(this.requests)) {
      if (!this.settle(handle)) continue;
      this.nativeCancel?.call(globalThis, request.nativeHandle);
      this.cpuTime.runCallback(request.callback, [sceneMs], request.name ?? '');
    }
    for (const loop of Array.from(this.loops))
      if (!this.cpuTime.runCallback(loop, [sceneMs], nameOf(loop))) this.loops.delete(loop);
  }

  release(): void {
    this.isHolding = false;
    this.loops.clear();
    this.requests.forEach((request, handle) => {
      if (!request.nativeHandle) this.schedule(request, handle);
    });
  }

  private settle(handle: number): boolean {
    const wasWaiting = this.requests.delete(handle);
    if (wasWaiting) this.activity.session?.c.callbacksWaiting(+(this.requests.size > 0));
    return wasWaiting;
  }

  private schedule(request: Request, knownHandle?: number): number {
    // A computed key would give the function its name far more slowly.
    const { [TIMED]: run } = {
      'gpulap frame': (nativeMs: number): void => {
        request.nativeHandle = 0;
        if (this.isHolding || !this.settle(handle)) return;
        const { callback, name, requestedMs } = request;
        const args = [this.sceneClock.liveFrame(nativeMs)];
        if (name === undefined) forward(callback, undefined, args);
        else this.cpuTime.runCallback(callback, args, name, requestedMs);
      },
    };
    request.nativeHandle = (this.nativeRequest as Method<unknown, number>).call(globalThis, run);
    const handle = knownHandle ?? request.nativeHandle;
    return handle;
  }

  private wraps(callback: unknown): callback is FrameCallback {
    if (!this.activity.session) this.activity.lacksSession?.();
    const { isRecording, session } = this.activity;
    return ((isRecording && !!session) || this.keepsTime) && typeof callback === 'function';
  }

  /**
   * An error reporter may wrap `requestAnimationFrame` after the probe, and hand on every callback
   * under one name. The probe then goes around that wrapper too, only to read the names.
   */
  private nameRequest(callback: FrameCallback): string | undefined {
    const outermost: unknown = globalThis[REQUEST];
    if (outermost === this.outermostRequest || !this.activity.isRecording)
      return this.unwrappedName ?? nameOf(callback);
    const apply = (wrapper: FrameCallback, self: unknown, args: unknown[]): unknown => {
      const outerName = this.unwrappedName;
      if (typeof args[0] === 'function') this.unwrappedName ??= nameOf(args[0] as FrameCallback);
      try {
        return forward(wrapper, self, args);
      } finally {
        this.unwrappedName = outerName;
      }
    };
    this.patches.method<object>(
      globalThis,
      REQUEST,
      (wrapper) => new Proxy(wrapper as FrameCallback, { apply }),
    );
    this.patches.apply();
    this.outermostRequest = globalThis[REQUEST];
    return this.unwrappedName;
  }

  /** Times the callbacks of another source. They are not held, and do not count as waiting. */
  private observe(target: object | undefined, key: string, hasPageTime: boolean): void {
    // eslint-disable-next-line @typescript-eslint/no-this-alias -- a wrapper's own `this` is the program's
    const frames = this;
    this.patches.method(
      target,
      key,
      (original) =>
        function (callback: unknown) {
          if (!frames.wraps(callback) || callback.name === TIMED)
            return forward(original, this, arguments);
          const requestedMs = frames.activity.session?.nowMs();
          const name = nameOf(callback);
          const run = (...args: [number, ...unknown[]]): void => {
            if (hasPageTime) args[0] = frames.sceneClock.shifted(args[0]);
            if (frames.isHolding) forward(callback, undefined, args);
            else frames.cpuTime.runCallback(callback, args, name, requestedMs);
          };
          return original.call(this, run);
        },
    );
  }

  /** A frame or a popup may run the loop that draws with this realm's device. */
  adopt(other: Window | null | undefined): void {
    try {
      if (!other || other === window || this.adoptedWindows.has(other[REQUEST])) return;
      this.observe(other, REQUEST, false);
      this.patches.apply();
      this.adoptedWindows.add(other[REQUEST]);
    } catch {
      // It has another origin, and so cannot share a device.
    }
  }

  /** Without the agent in every realm, other windows are found when the program asks for them. */
  private patchWindowSources(): void {
    const adopt = this.adopt.bind(this);
    const adopting =
      <Result>(windowOf: (result: Result) => Window | null | undefined) =>
      (original: Method<object, Result>) =>
        function (this: object) {
          const result = forward(original, this, arguments);
          adopt(windowOf(result));
          return result;
        };
    const frame = prototypeOf('HTMLIFrameElement');
    const itself = adopting((other: Window | null) => other);
    this.patches.getter<object, Window | null>(frame, 'contentWindow', itself);
    this.patches.getter<object, Document | null>(
      frame,
      'contentDocument',
      adopting((document) => document?.defaultView),
    );
    if (frame) this.patches.method<object, Window | null>(globalThis, 'open', itself);
  }

  patch(): void {
    // eslint-disable-next-line @typescript-eslint/no-this-alias -- a wrapper's own `this` is the program's
    const frames = this;
    const { patches } = this;
    patches.method<object, number>(globalThis, REQUEST, (original) => {
      frames.nativeRequest = original as Method<unknown, number>;
      return function (callback: unknown) {
        if (!frames.wraps(callback)) return forward(original, this, arguments);
        const { session } = frames.activity;
        const request = {
          callback,
          name: frames.nameRequest(callback),
          requestedMs: session?.nowMs(),
          nativeHandle: 0,
        };
        const handle = frames.schedule(request);
        frames.requests.set(handle, request);
        session?.c.callbacksWaiting(1);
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
    this.observe(prototypeOf('HTMLVideoElement'), 'requestVideoFrameCallback', true);
    this.observe(
      prototypeOf('XRSession' as keyof typeof globalThis) as object | undefined,
      REQUEST,
      true,
    );
    this.patchWindowSources();
    patches.apply();
    this.outermostRequest = globalThis[REQUEST];
  }

  unpatch(): void {
    if (!this.keepsTime) this.patches.remove();
  }
}
