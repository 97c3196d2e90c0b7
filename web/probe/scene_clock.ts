// The time that the page sees once a measurement has run its frames faster or slower than real time.
// Frame timestamps and the page's other clocks then move by one offset, and never run back. The
// offset stays for the life of the page, since taking it away would be a jump.
import { Patches, prototypeOf } from './patches.js';

export class SceneClock {
  private readonly patches = new Patches();
  private isPatched = false;
  /** Scene time less the platform's. */
  private offsetMs = 0;
  /** The latest time that the page has read. */
  private latestMs = 0;
  private frameMs: number | undefined;
  private resumeMs: number | undefined;

  constructor(private readonly nowMs: () => number) {}

  get hasMoved(): boolean {
    return this.isPatched;
  }

  shifted(nativeMs: number): number {
    return nativeMs + this.offsetMs;
  }

  /** The timestamp of a live frame. The first after a measurement follows its last frame. */
  liveFrame(nativeMs: number): number {
    if (this.resumeMs !== undefined)
      this.offsetMs = Math.max(this.resumeMs - nativeMs, this.latestMs - this.nowMs());
    this.resumeMs = undefined;
    return (this.frameMs = this.shifted(nativeMs));
  }

  /** The timestamp of a measured frame, `dtMs` after the last. */
  measuredFrame(dtMs: number): number {
    const nowMs = this.nowMs();
    if (!this.isPatched) this.patch(nowMs);
    const frameMs = (this.frameMs = (this.frameMs ?? nowMs) + dtMs);
    this.resumeMs = frameMs + dtMs;
    this.latestMs = Math.max(this.latestMs, frameMs);
    this.offsetMs = this.latestMs - nowMs;
    return frameMs;
  }

  private patch(nowMs: number): void {
    this.isPatched = true;
    this.latestMs = nowMs;
    const { patches } = this;
    const { performance } = globalThis as Partial<typeof globalThis>;
    const read = (nativeMs: number): number =>
      (this.latestMs = Math.max(this.latestMs, this.shifted(nativeMs)));
    const isOwn = !performance || Object.keys(performance).includes('now');
    const owner = isOwn ? performance : (Object.getPrototypeOf(performance) as Performance);
    patches.method<Performance, number>(
      owner,
      'now',
      (original) =>
        function () {
          return read(original.call(this));
        },
    );
    const move = (target: object | undefined, key: string, sign: number): void => {
      const moved = (value: unknown, by: number): unknown =>
        typeof value === 'number' ? value + by * this.offsetMs : value;
      patches.getter(
        target,
        key,
        (original) =>
          function () {
            return moved(original.call(this), sign);
          },
      );
      patches.setter(
        target,
        key,
        (original) =>
          function (value: unknown) {
            original.call(this, moved(value, -sign));
          },
      );
    };
    // So the origin and `now()` still add up to the date.
    move(owner, 'timeOrigin', -1);
    move(prototypeOf('Event'), 'timeStamp', 1);
    move(prototypeOf('AnimationTimeline'), 'currentTime', 1);
    move(prototypeOf('Animation'), 'startTime', 1);
    patches.apply();
  }
}
