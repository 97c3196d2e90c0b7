// Causes, counters and findings in a browser. On a busy machine a frame may have further causes,
// so these tests ask only that the planted one is among them.
import { expect, test } from 'vitest';
import { framesOf, gpulap, reportOf, useWorkbench } from './support/gpulap.js';
import { isRight, longFramesAt } from './support/hitches.js';

const bench = useWorkbench();

test('a plain recording names each kind of hitch, and so does --spikes', async () => {
  const kinds = ['script', 'task', 'compile', 'upload', 'copy', 'gpu', 'readback', 'layout', 'gc'];
  const { file } = await bench.recordUntilTold(
    `hitches_typegpu?between=8&plan=${kinds.map((kind) => `${kind}:300`).join()}`,
    1,
    '--spikes',
    '--browser-arg=--js-flags=--expose-gc',
  );
  const report = await reportOf(file);
  const frames = framesOf(file);
  const causesAt = (index) => longFramesAt(index, frames, report).flatMap(({ causes }) => causes);
  for (const [index, kind] of kinds.entries())
    expect(causesAt(index), kind).toSatisfy((causes) => causes.some((each) => isRight(kind, each)));
  expect(causesAt(1).find(({ name }) => name === 'autosave').place).toMatch(
    /^hitches_typegpu\.js:\d+$/,
  );
  expect(causesAt(3).find(({ kind }) => kind === 'upload').bytes % (16 << 20)).toBe(0);
  for (const { causes, frame_ms } of report.worst_frames)
    expect(causes.reduce((sum, { ms }) => sum + ms, 0)).toBeLessThanOrEqual(frame_ms + 0.001);
  expect(report.hitches).toContainEqual(expect.objectContaining({ kind: 'compile', name: 'boss' }));
});

test('counts are exact, and bad habits are found', async () => {
  const { file, told } = await bench.recordUntilTold('counted');
  expect(told).toEqual([{ errors: [] }]);
  const frames = framesOf(file)
    .filter(({ partial }) => !partial)
    .slice(3, -1);
  expect(frames.length).toBeGreaterThan(30);
  for (const { counters } of frames)
    expect(counters).toEqual({
      draws: 6,
      triangles: 90,
      indirect_draws: 1,
      dispatches: 3,
      indirect_dispatches: 1,
      pipeline_switches: 5,
      passes: 3,
      submits: 1,
      upload_bytes: 80,
      readback_bytes: 24,
      pipelines_created: 0,
      bind_groups_created: 1,
      gpu_waits: 1,
      gpu_memory_bytes: expect.any(Number),
      errors: 0,
    });
  const report = await reportOf(file);
  expect(report.gpu.parts.map(({ name }) => name)).toContain('copy to history');
  const labels = report.gpu_memory.resources.map(({ label }) => label);
  expect([labels[0], labels.includes('destroyed')]).toEqual(['chunk #', false]);
  expect(report.findings.map(({ code }) => code)).toEqual([
    'memory_grows',
    'bind_groups_every_frame',
    'waits_every_frame',
    'unread_pass',
  ]);
  expect(report.findings[3].text).toMatch(/"shadows".*"shadow map"/);
  expect(report.warnings.map(({ code }) => code)).toContain('memory_grows');
  expect((await gpulap(['check', file, '--counter', 'draws=max:6'])).status).toBe(0);
  expect((await gpulap(['check', file, '--counter', 'triangles=89'])).status).toBe(1);
});

test("counts agree with three.js's renderer.info", async () => {
  const { file, told } = await bench.recordUntilTold('hitches_three?info');
  const [{ drawCalls, triangles }] = told;
  expect(drawCalls).toBeGreaterThan(2);
  expect(framesOf(file).findLast(({ partial }) => !partial).counters).toMatchObject({
    draws: drawCalls,
    triangles,
  });
});
