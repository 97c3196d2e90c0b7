// A page's frames, Chrome's trace and the GPU on one timeline.
import { readFileSync, rmSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { gpulap, reportOf, useWorkbench } from './support/gpulap.js';
import { expectOneTimeline, expectPlantedWorkIsNamed } from './support/planted.js';

const bench = useWorkbench();

test('a slow function, a slow pass and a slow layout are each named for their frame', async () => {
  const file = await bench.record('planted', '--trace', '--frames', '55', '--detail', 'pass');
  const report = await expectPlantedWorkIsNamed(file);
  expect(report.worst_frames.map(({ filled_by }) => filled_by[0]?.kind)).toContain('layout');
  expect(report.functions.filter(({ url }) => url?.startsWith('chrome:'))).toEqual([]);
  expect((await gpulap(['report', file])).stdout).toContain('filled by function plantedFunction');

  const events = await expectOneTimeline(file);
  const spans = (name) => events.filter((event) => event.ph === 'X' && event.name === name);
  // A frame's first span is its callback. Its second is what follows the wait for the GPU.
  const callbacks = spans('onFrame')
    .sort((a, b) => a.ts - b.ts)
    .filter((_, index) => index % 2 === 0);
  expect(callbacks.length).toBeGreaterThanOrEqual(55);
  for (const { ts } of callbacks)
    expect(
      spans('FireAnimationFrame').some(
        (outer) => outer.ts - 300 < ts && ts < outer.ts + outer.dur + 300,
      ),
    ).toBe(true);

  const trace = file.replace('.jsonl', '.trace.json.gz');
  expect(gunzipSync(readFileSync(trace)).toString()).not.toContain('planted-secret');
  rmSync(trace);
  const alone = await reportOf(file);
  expect(alone.frames).toEqual(report.frames);
  expect(alone.warnings.map(({ code }) => code)).toContain('side_file_missing');
});
