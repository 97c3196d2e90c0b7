// The program's own `performance.mark` and `performance.measure`.
import { forward, Patches, prototypeOf } from '../probe/patches.js';
import type { Probe } from '../probe/probe.js';
import type { Connection } from './connection.js';

/** Marks become markers of their frame, and measures become scopes. */
export function patchUserTiming(patches: Patches, probe: Probe): void {
  for (const key of ['mark', 'measure'])
    patches.method<Performance, PerformanceEntry | undefined>(
      prototypeOf('Performance'),
      key,
      (original) =>
        function () {
          const entry = forward(original, this, arguments);
          const session = probe.activeSession;
          if (!entry || !session) return entry;
          const name = session.names.ofText(entry.name);
          if (key === 'mark') session.c.programMarks(name);
          else session.c.programMeasures(name, entry.startTime, entry.startTime + entry.duration);
          return entry;
        },
    );
}

/**
 * Tells the command of the marks of --start-mark and --stop-mark. A PerformanceObserver would report
 * one only after later frames may have been sent.
 */
export function watchMarks(connection: Connection, names: string[]): void {
  const { timeOrigin } = performance;
  const patches = new Patches();
  patches.method<Performance, PerformanceMark>(
    prototypeOf('Performance'),
    'mark',
    (original) =>
      function () {
        const mark = forward(original, this, arguments);
        if (names.includes(mark.name))
          connection.tell('user_mark', { name: mark.name, wall_ms: timeOrigin + mark.startTime });
        return mark;
      },
  );
  patches.apply();
  connection.onLeaving(() => {
    patches.remove();
  });
}
