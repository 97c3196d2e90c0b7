// The detail `draw` finds what is dear inside a pass.
import { expect, test } from 'vitest';
import { framesOf, gpulap, reportOf, useWorkbench } from './support/gpulap.js';

const bench = useWorkbench();
const DRAW = ['--detail', 'draw'];

test('the dear material of a three.js scene leads, while the order of the draws changes', async () => {
  const { gpu, draws } = await reportOf(
    await bench.record('draws_three?orbit', '--frames', '40', ...DRAW),
  );
  expect(gpu.parts[0]).toMatchObject({
    name: expect.stringMatching(/ › zinc$/),
    calls: 1,
    triangles: 12,
  });
  expect(draws[0]).toMatchObject({ name: gpu.parts[0].name, pass_draws: 31, vertices: 36 });
});

test('one dear draw is found among 10,000, with few pieces', async () => {
  const file = await bench.record(
    'draws?count=10000&size=0&dear=7001&moss=6000',
    '--frames',
    '40',
    ...DRAW,
  );
  expect((await reportOf(file)).draws[0]).toMatchObject({ name: 'terrain › moss', number: 7001 });
  expect(Math.max(...framesOf(file).map(({ gpu }) => gpu.commands.length))).toBeLessThan(400);
});

test('compare and check name the material that got slower', async () => {
  const base = await bench.record('draws?count=6&size=64', '--frames', '60', ...DRAW);
  const slower = await bench.record('draws?count=6&size=64&moss=1600', '--frames', '60', ...DRAW);
  const compared = await gpulap(['compare', base, slower]);
  expect(compared.status, compared.stdout).toBe(1);
  expect(compared.stdout.split('\n')[0]).toContain('terrain › moss');

  const { ms } = (await reportOf(slower)).gpu.parts.find(({ name }) => name === 'terrain › moss');
  const check = async (file) =>
    (await gpulap(['check', file, '--part', `terrain › moss=mean:${ms / 2}`])).status;
  expect([await check(base), await check(slower)]).toEqual([0, 1]);
});
