// Tells the command when the program makes the mark of --start-mark or --stop-mark.
import { forward, Patches, prototypeOf } from '../probe/patches.js';
import type { Connection } from './connection.js';

/** A PerformanceObserver would report the mark only after later frames may have been sent. */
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
