// Unmodified WebGL engines. The page times every second frame with queries of its own, and gpulap
// gives way and times the others, so both see the same machine.
import { describe, expect, test } from 'vitest';
import { framesOf, reportOf, useWorkbench } from './support/gpulap.js';
import { longFramesAt } from './support/hitches.js';
import { isRight, PLAN, shareErrors } from './support/webgl.js';

const bench = useWorkbench();

describe.each(['three', 'babylon', 'pixi'])('%s', (engine) => {
  test('has the same pixels and errors, and the shares of hand-written queries', async () => {
    const { file, told } = await bench.recordUntilTold(`webgl_${engine}?timed`);
    const { ms, ...seen } = told[0];
    expect(seen).toEqual(await bench.toldBare(`webgl_${engine}?timed&bare`));
    expect(seen).toMatchObject({ errors: [], glErrors: [0, 0] });
    expect(seen.shades).toBeGreaterThan(4);
    const frames = framesOf(file);
    for (const [part, points] of Object.entries(shareErrors(frames, ms)))
      expect(Math.abs(points), part).toBeLessThan(5);
    if (seen.counts) expect(frames.at(-2).counters).toMatchObject(seen.counts);
  });

  test('has its planted hitches named', async () => {
    const { file } = await bench.recordUntilTold(`webgl_${engine}?plan=${PLAN.join()}`);
    const [frames, report] = [framesOf(file), await reportOf(file, '--worst', '200')];
    for (const [index, kind] of PLAN.entries())
      expect(
        longFramesAt(index, frames, report).flatMap(({ causes }) => causes),
        kind,
      ).toSatisfy((causes) => causes.some((cause) => isRight(kind, cause)));
  });
});
