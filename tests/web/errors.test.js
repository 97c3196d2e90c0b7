// A broken or stuttering page, from its recording to the verdict.
import { beforeAll, expect, test } from 'vitest';
import { jsonOf } from '../commands/support.js';
import { gpulap, reportOf, useWorkbench } from './support/gpulap.js';

const bench = useWorkbench();
let base;
beforeAll(async () => (base = await bench.record('faulty', '--frames', '120')));

test.each([
  ['submit', ['validation', 'invalid_submit'], 'No pipeline set'],
  ['shader', ['shader'], 'missing'],
  ['throw', ['exception'], 'SyntaxError'],
])(
  'the fault "%s" is reported, fails compare, and reaches the page as before',
  async (fault, kinds, quote) => {
    const { file, told } = await bench.recordUntilTold(`faulty?fault=${fault}`);
    expect(told[0]).toEqual(await bench.toldBare(`faulty?fault=${fault}`));
    const { gpu_errors } = await reportOf(file);
    expect(gpu_errors.map(({ kind }) => kind)).toEqual(kinds);
    expect(gpu_errors[0].message).toContain(quote);

    const { verdict, summary, failures } = await jsonOf(1, 'compare', base, file);
    expect([verdict, failures[0].code]).toEqual(['regressed', 'new_errors']);
    expect(summary).toMatch(/^Failed: the new side has new errors/);
    expect(failures[0].text).toContain(quote);
    expect((await jsonOf(0, 'compare', file, file)).failures).toEqual([]);
    // Not a limit on frame time, which also fails if the software GPU falls behind.
    const checked = await gpulap(['check', file, '--cpu', 'max:100000']);
    expect(checked.status).toBe(fault === 'submit' ? 1 : 0);
  },
);

test('a stall in every 20th frame is a regression', async () => {
  expect((await reportOf(base)).gpu_errors).toEqual([]);
  const stalling = await bench.record('faulty?fault=stall', '--frames', '120');
  const { summary, tail } = await jsonOf(1, 'compare', base, stalling);
  expect(summary).toMatch(
    /^Regressed: a stall of about \d+ ms recurs.*99th percentile.*over budget/,
  );
  // The stall takes 200 ms. If the GPU is behind, the start of that belongs to the frame before.
  expect(tail.new.p99_ms).toBeGreaterThan(150);
});
