// The detail `draw` finds what is dear inside a pass.
import { expect, test } from 'vitest';
import { framesOf, reportOf, useWorkbench } from './support/gpulap.js';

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

test('one dear draw is found among a thousand, with fewer pieces than draws', async () => {
  const file = await bench.record(
    'draws?count=1000&size=0&dear=701&moss=6000',
    '--frames',
    '40',
    ...DRAW,
  );
  expect((await reportOf(file)).draws[0]).toMatchObject({ name: 'terrain › moss', number: 701 });
  expect(Math.max(...framesOf(file).map(({ gpu }) => gpu.commands.length))).toBeLessThan(400);
});
