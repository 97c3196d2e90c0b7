// What must hold for any recording of pages/planted_work.js.
import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { framesOf, gpulap, reportOf, rowsOf } from './gpulap.js';

/** Returns the report. The planted frames are found by what they are, as set-up work may come first. */
export async function expectPlantedWorkIsNamed(file) {
  const slowPass = framesOf(file).find(({ gpu }) =>
    gpu.commands.some(({ name }) => name === 'planted pass'),
  ).engine_frame;
  const report = await reportOf(file);
  const fillingOf = (index) =>
    report.worst_frames.find(({ engine_frame }) => engine_frame === index)?.filled_by;
  expect(fillingOf(slowPass - 15)[0]).toMatchObject({ kind: 'function', name: 'plantedFunction' });
  expect(fillingOf(slowPass)).toContainEqual(
    expect.objectContaining({ kind: 'gpu_pass', name: 'planted pass', submitted_frame: slowPass }),
  );
  const planted = report.functions.find(({ name }) => name === 'plantedFunction');
  expect(planted.self_ms).toBeGreaterThan(400);
  return report;
}

/** Returns the events of the merged trace. */
export async function expectOneTimeline(file) {
  const merged = `${file}.json`;
  expect((await gpulap(['convert', file, '-o', merged])).status).toBe(0);
  const events = JSON.parse(readFileSync(merged, 'utf8')).traceEvents;
  const passes = events.filter(({ ph, cat }) => ph === 'X' && cat === 'gpu');
  const flows = (phase) => events.filter(({ ph, name }) => ph === phase && name === 'submit');
  const submits = new Map(flows('s').map(({ id, ts }) => [id, ts]));
  expect(
    flows('f')
      .map(({ ts }) => ts)
      .sort(),
  ).toEqual(passes.map(({ ts }) => ts).sort());
  for (const { id, ts } of flows('f')) expect(ts).toBeGreaterThanOrEqual(submits.get(id));
  expect(new Set(passes.map(({ name }) => name))).toEqual(
    new Set((await reportOf(file)).gpu.parts.map(({ name }) => name)),
  );

  // A software GPU's stamps are the monotonic clock, as are V8's, so the true offset is known.
  const last = (type) => rowsOf(file).findLast((row) => row.type === type);
  const trueOffsetNs = Number(last('clock').origin_ticks) + last('side_file').offset_ns;
  const sync = last('clock_sync');
  for (const atNs of [sync.from_ns, sync.to_ns])
    expect(Math.abs(sync.offset_ns + (atNs * sync.drift_ppm) / 1e6 - trueOffsetNs)).toBeLessThan(
      sync.uncertainty_ns + 500_000,
    );
  return events;
}
