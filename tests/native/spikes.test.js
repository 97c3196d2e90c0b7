// `gpulap record --spikes` on native programs and scripts, and the SDK's own option.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  framesOf,
  gpulap,
  hasCondaPackages,
  lavapipe,
  newFolder,
  player,
  record,
  reportOf,
  root,
  rowsOf,
  run,
  until,
  watched,
} from './support.js';

const SPIKES = ['--spike-context', '2', '--budget', '400'];

test('only the frames around a stall are kept, and gaps account for all others', async () => {
  const recording = record(
    [player, 'frames=5000', 'stall=500', 'frames=5000'],
    [...SPIKES, '--json'],
  );
  const { status, stdout } = await recording;
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ frames: 10_002, spikes: 1, kept_frames: 5 });
  let next = 0;
  for (const row of rowsOf(recording.file).filter(({ type }) => /^(frame|gap)$/.test(type))) {
    expect(row.engine_frame).toBe(next);
    next += row.frames ?? 1;
  }
  expect(next).toBe(10_002);
  const report = await reportOf(recording.file);
  expect(report.frames).toMatchObject({ total: 10_002, complete: 10_000, over_budget: 1 });
  expect(report.spikes.frames).toMatchObject([{ engine_frame: 5000, grew: [{ name: 'step' }] }]);
  expect((await gpulap(['report', recording.file])).stdout).toMatch(/Spikes.*\n {2}#5000 /);
});

test('a crash keeps the frames that led up to it', async () => {
  const recording = record([player, 'frames=300', 'raise=9'], SPIKES);
  expect((await recording).status).toBe(137);
  expect(framesOf(recording.file).map((frame) => frame.engine_frame)).toEqual([298, 299]);
  expect((await reportOf(recording.file)).frames.total).toBe(300);
});

test('the SDK writes a spike while the segment is still open', async () => {
  const folder = newFolder();
  const steps = ['spikes=2', 'toggle', 'frames=50', 'stall=60', 'paced=-1'];
  const running = watched(run(player, steps, { cwd: folder }));
  const files = () =>
    readdirSync(folder, { recursive: true }).filter((name) => /jsonl$/.test(name));
  await until(() =>
    files().some((name) => framesOf(join(folder, name)).some((frame) => frame.engine_frame === 50)),
  );
  running.child.kill('SIGKILL');
  await running;
  const report = await reportOf(join(folder, files()[0]));
  expect(report.spikes.frames.map((frame) => frame.engine_frame)).toContain(50);
});

test.runIf(hasCondaPackages)(
  'a script is not profiled, as a profile would grow, and its workers still end',
  async () => {
    const script = (name) => join(root, 'tests/native/programs', name);
    const recording = record(['node', script('planted.mjs'), '40'], SPIKES, lavapipe);
    expect((await recording).status).toBe(0);
    expect(readdirSync(recording.folder)).toEqual(['run.jsonl']);
    const report = await reportOf(recording.file);
    expect(report.spikes.omitted_frames).toBeGreaterThan(10);
    expect(report.spikes.frames.length).toBeGreaterThan(0);
    expect((await record(['node', script('workers.mjs')], SPIKES)).status).toBe(0);
  },
);
