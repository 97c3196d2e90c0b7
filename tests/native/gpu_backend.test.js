// The GPU back end through the command and the example, on lavapipe.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { gpulap, hasCondaPackages, lavapipe, newFolder, program } from './support.js';

function traceOf(events) {
  const file = join(newFolder(), 'trace.json');
  writeFileSync(
    file,
    JSON.stringify(events.map((event) => ({ ph: 'X', pid: 1, tid: 1, ...event }))),
  );
  return file;
}

const nested = () =>
  traceOf([
    { name: 'hour', ts: 0, dur: 3.6e9 },
    ...Array.from({ length: 9000 }, (_, i) => ({
      name: `n${i % 7}`,
      tid: 1 + (i % 3),
      ts: i * 4e5 + 0.001,
      dur: ((i * 7919) % 1e5) + 0.003,
    })),
  ]);

test('without wgpu-native, gpu names what is missing and auto works', async () => {
  const env = { GPULAP_WGPU: '/nowhere/libwgpu_native.so' };
  const refused = await gpulap(['stats', nested(), '--backend', 'gpu'], { env });
  expect([refused.status, refused.stdout]).toEqual([2, '']);
  expect(refused.stderr).toMatch(/wgpu-native 27 cannot be loaded.*--backend cpu/);
  const { stdout } = await gpulap(['stats', nested(), '--json'], { env });
  expect(JSON.parse(stdout)).toMatchObject({ backend: 'cpu', rows: 9001, warnings: [] });
});

describe.runIf(hasCondaPackages)('with lavapipe', () => {
  const env = lavapipe;

  test.each([
    ['stats', '--histogram'],
    ['stats', '--by', 'thread', '--from', '10s', '--to', '3000s', '--where', 'name=n3'],
    ['buckets', '--count', '100'],
  ])('both back ends print the same: %s %s', async (...words) => {
    const results = {};
    for (const backend of ['cpu', 'gpu', 'auto']) {
      const { stdout, stderr } = await gpulap(
        [...words, nested(), '--json', '--backend', backend],
        { env },
      );
      expect(stderr).toBe('');
      results[backend] = stdout;
    }
    expect(results.auto).toBe(results.cpu);
    expect(results.gpu).toBe(results.cpu.replace('"backend":"cpu"', '"backend":"gpu"'));
    expect(JSON.parse(results.gpu).backend).toBe('gpu');
  });

  test("the example's bars are as high as the buckets are busy", () => {
    const file = traceOf([
      { name: 'whole', ts: 0, dur: 1280 },
      { name: 'first half', ts: 0, dur: 640 },
    ]);
    const pixels = execFileSync(program('gpu_chart'), [file], { env }).subarray(-1024 * 256 * 3);
    const heightAt = (x) =>
      Array.from({ length: 256 }).filter((_, y) => pixels[(y * 1024 + x) * 3] < 128).length;
    expect([4, 508, 516, 1020].map(heightAt)).toEqual([256, 256, 128, 128]);
  });
});
