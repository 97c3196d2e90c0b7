// Recordings of a command that end badly, and the GPU's sensors.
import { existsSync, readdirSync, rmSync, writeFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { framesOf, program, record, reportOf, root, until } from './support.js';

const endless = [program('sdk_player'), 'every=5000'];

test('a program that never draws is stopped', async () => {
  const recording = record(['sleep', '600'], ['--seconds', '3', '--wait', '0.5']);
  expect(await recording).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('No frame came'),
  });
  expect(existsSync(recording.file)).toBe(false);
});

test.each(['deleted', 'replaced'])(
  'an output that was %s is not called saved, and its frames are kept',
  async (way) => {
    const recording = record(endless);
    await until(() => framesOf(recording.file).length);
    rmSync(recording.file);
    if (way === 'replaced') writeFileSync(recording.file, 'mine');
    recording.child.kill('SIGTERM');
    const { status, stdout, stderr } = await recording;
    expect(status).not.toBe(0);
    expect(stdout + stderr).not.toMatch(/Recorded .* to \S*run.jsonl\n/);
    const recovered = readdirSync(recording.folder).find((name) => name.endsWith('.recovered'));
    expect(stderr).toContain(recovered);
    expect(framesOf(join(recording.folder, recovered)).length).toBeGreaterThan(0);
    if (way === 'replaced') expect(readFileSync(recording.file, 'utf8')).toBe('mine');
  },
);

test("the GPU's clock is kept in the capture, and the report warns that it moved", async () => {
  const recording = record(endless, [], { LD_LIBRARY_PATH: join(root, 'build/programs/nvml') });
  await until(
    () =>
      existsSync(recording.file) &&
      readFileSync(recording.file, 'utf8').split('"clock_mhz":900').length > 2,
  );
  recording.child.kill('SIGTERM');
  await recording;
  const { gpu_state, warnings } = await reportOf(recording.file);
  expect(gpu_state).toMatchObject({ clock_mhz: { min: 900, max: 1800 }, power_w: { mean: null } });
  expect(warnings.map(({ code }) => code)).toContain('gpu_clock_moved');
});
