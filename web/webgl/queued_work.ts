// Work that a call leaves to the browser's GPU process, such as a link or a large upload. That
// process takes calls in order, so the work is done when a fence after it has been passed.
import { CauseKind, CauseSite } from '../core/exports.js';
import type { GlContext } from './contexts.js';

const SETTLED = Promise.resolve();

interface Work {
  kind: CauseKind;
  name: string;
  bytes: number;
  startMs: number;
}

export class QueuedWork {
  private readonly unfenced = new Map<GlContext, Map<object | null, Work>>();

  /** `submit` makes sure that no timer runs. */
  constructor(private readonly submit: () => void) {}

  /** All work of one task on one `object` counts once. */
  add(
    context: GlContext,
    object: object | null,
    kind: CauseKind,
    name: string,
    bytes: number,
    startMs: number,
  ): void {
    if (!this.unfenced.size) void SETTLED.then(this.insertFences);
    const works = this.unfenced.get(context) ?? new Map<object | null, Work>();
    this.unfenced.set(context, works);
    const known = works.get(object);
    if (!known) works.set(object, { kind, name, bytes, startMs });
    else if (kind !== CauseKind.Compile)
      Object.assign(known, { kind, bytes: bytes + (kind === known.kind ? known.bytes : 0) });
  }

  private readonly insertFences = (): void => {
    const unfenced = Array.from(this.unfenced);
    this.unfenced.clear();
    this.submit();
    for (const [{ timers, session }, works] of unfenced)
      timers.whenDone((isKnown) => {
        const { c, names, nowMs } = session;
        const endMs = nowMs();
        for (const { kind, name, bytes, startMs } of isKnown ? works.values() : [])
          c.noteCause(kind, CauseSite.Queue, names.ofText(name), 0, bytes, startMs, endMs);
      });
  };
}
