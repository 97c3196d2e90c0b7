// Tells the recorder of the scripts and the layout in long frames. Chromium reports them for a
// page's frames of 50 ms or more.
import { CauseKind, CauseSite } from '../core/exports.js';
import type { Session } from './session.js';

const ENTRY_TYPE = 'long-animation-frame';

interface Script {
  startTime: number;
  duration: number;
  forcedStyleAndLayoutDuration: number;
  invoker: string;
  sourceURL: string;
  sourceFunctionName: string;
}

interface LongFrame extends PerformanceEntry {
  styleAndLayoutStart: number;
  scripts: Script[];
}

function tell({ c, names }: Session, frame: LongFrame): void {
  for (const script of frame.scripts) {
    const { startTime, invoker, sourceURL } = script;
    const isCallback = invoker === 'FrameRequestCallback';
    const site = isCallback ? CauseSite.Callback : CauseSite.Task;
    // Only the length of a forced layout is known, so it is put at the start of its script.
    const layoutEndMs = startTime + script.forcedStyleAndLayoutDuration;
    c.noteCause(CauseKind.Layout, site, 0, 0, 0, startTime, layoutEndMs);
    if (isCallback) continue;
    const file = /[^/]*$/.exec(sourceURL.replace(/[?#].*/, ''))?.[0];
    // A script that runs as it loads is invoked by its address, whose query may be private.
    const name = script.sourceFunctionName || (invoker === sourceURL ? '(top level)' : invoker);
    const endMs = startTime + script.duration;
    c.noteCause(
      CauseKind.Script,
      site,
      names.ofText(name),
      names.ofText(file),
      0,
      startTime,
      endMs,
    );
  }
  const endMs = frame.startTime + frame.duration;
  if (frame.styleAndLayoutStart)
    c.noteCause(CauseKind.Layout, CauseSite.Task, 0, 0, 0, frame.styleAndLayoutStart, endMs);
}

/** Returns undefined where the runtime has no such reports. */
export function observeLongTasks(session: Session): PerformanceObserver | undefined {
  const { PerformanceObserver: Observer } = globalThis as Partial<typeof globalThis>;
  if (!(Observer?.supportedEntryTypes as string[] | undefined)?.includes(ENTRY_TYPE)) return;
  const observer = new PerformanceObserver((list) => {
    for (const frame of list.getEntries()) tell(session, frame as LongFrame);
  });
  observer.observe({ type: ENTRY_TYPE });
  session.c.expectLateCauses();
  return observer;
}
