// The detail `draw` divides render passes, and the program observes the same as without it.
import { beforeAll, describe, expect, test } from 'vitest';
import { FAULTS } from '../support/random_passes.js';
import { framesOf, gpulap, reportOf, rowsOfType, useWorkbench } from './support/gpulap.js';

const bench = useWorkbench();
const DRAW = ['--detail', 'draw'];
const mostPieces = (frames, pass) =>
  Math.max(...frames.map(({ gpu }) => gpu.commands.filter(({ label }) => label === pass).length));

describe('random passes that mix all kinds of state', () => {
  let bare, probed, frames;
  beforeAll(async () => {
    bare = await bench.toldBare('random_passes');
    const { file, told } = await bench.recordUntilTold('random_passes', 1, ...DRAW);
    [probed] = told;
    frames = framesOf(file);
  });

  test('have the same pixels and query results in every frame', () => {
    for (const name of Object.keys(bare).filter((each) => !(each in FAULTS))) {
      expect(bare[name], name).toEqual([
        {
          error: null,
          shades: expect.toSatisfy((count) => count > 30),
          pixels: expect.any(String),
        },
      ]);
      expect(probed[name], name).toEqual(bare[name]);
      expect(mostPieces(frames, name), name).toBeGreaterThan(8);
    }
  });

  test.each(Object.keys(FAULTS))('raise the same error: %s', (name) => {
    expect(bare[name]).toEqual([expect.objectContaining({ error: expect.any(String) })]);
    expect(probed[name]).toEqual(bare[name]);
    expect(mostPieces(frames, name)).toBeGreaterThan(8);
  });
});

test('three.js draws the same pixels with shadows, multisampling, a stencil and glass', async () => {
  const page = 'draws_three?rich&orbit&rounds=9';
  const bare = await bench.toldBare(page);
  const { file, told } = await bench.recordUntilTold(page, 1, ...DRAW);
  expect(bare.shades).toBeGreaterThan(100);
  expect(told).toEqual([{ ...bare, errors: [] }]);
  expect(Math.max(...framesOf(file).map(({ gpu }) => gpu.commands.length))).toBeGreaterThan(30);
});

test('a pass that cannot be divided stays whole, and the report says why', async () => {
  const file = await bench.record('draws?timed', '--frames', '12', ...DRAW);
  const { notes } = rowsOfType(file, 'draws').at(-1);
  expect(
    Object.fromEntries(
      notes.filter(({ pass }) => pass !== 'terrain').map(({ pass, kind }) => [pass, kind]),
    ),
  ).toEqual({
    timed: 'own_timestamps',
    limited: 'draw_limit',
    scratch: 'transient',
  });
  const { gpu, warnings, gpu_errors } = await reportOf(file);
  expect(gpu_errors).toEqual([]);
  expect(gpu.parts.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['timed', 'limited', 'scratch', 'terrain › moss']),
  );
  expect(warnings.find(({ code }) => code === 'whole_passes')).toMatchObject({
    count: 3,
    text: expect.stringContaining(
      '"timed" was not divided into draws, because the program times it',
    ),
  });
});

test('a captured frame says what each draw is, and has the source only on request', async () => {
  const captureOf = async (...flags) =>
    rowsOfType(await bench.record('draws?count=3', '--frames', '20', ...flags), 'frame_capture')[0]
      .capture;
  const plain = await captureOf();
  expect(plain.commands[0]).toMatchObject({
    targets: [{ role: 'colour', format: 'rgba8unorm', width: 128, height: 128, samples: 1 }],
    calls: ['stone', 'moss', 'sand'].map((pipeline, index) => ({
      number: index + 1,
      pipeline,
      vertices: 3,
      instances: 1,
      triangles: 1,
    })),
  });
  expect(plain.stages).toContainEqual({
    pipeline: 'moss',
    stage: 'fragment',
    entryPoint: 'shade',
    shader: 'ground',
  });
  expect(JSON.stringify(plain)).not.toContain('@fragment');

  const { commands, stages, sources } = await captureOf('--shaders', ...DRAW);
  expect(commands).toHaveLength(1);
  expect(commands[0].calls.every(({ ms }) => ms >= 0)).toBe(true);
  expect(sources[stages.find(({ pipeline }) => pipeline === 'sand').source]).toContain('at.x + 2');
});

describe('a model', () => {
  // One of the warm runs may be split, and is then not measured.
  const splitRunsAfter = (coldCount, file) =>
    Number(
      framesOf(file)
        .slice(coldCount)
        .some(({ split }) => split),
    );

  test('has runs, with the cold one apart and the pauses left out', async () => {
    const { file, told } = await bench.recordUntilTold('model?runs=8&gap=300');
    const { runs, frames, gpu } = await reportOf(file);
    const [coldMs, ...warmMs] = told[0];
    expect(runs).toMatchObject({ total: 8, cold: 1, warm: 7 - splitRunsAfter(1, file) });
    expect(runs.cold_ms).toBeGreaterThan(140);
    expect(runs.cold_ms).toBeLessThan(coldMs + 1);
    expect(runs.max_ms).toBeLessThan(Math.max(...warmMs) + 1);
    expect(frames.p50_ms).toBeLessThan(Math.max(...warmMs) + 50);
    expect(runs.pause_ms).toBeGreaterThan(7 * 290);
    // Dispatches of one size share a row, until the detail is `draw`.
    expect(gpu.parts.map(({ name, calls }) => [name, calls]).sort()).toEqual([
      ['conv (2)', 1],
      ['conv', 2],
      ['pool', 1],
    ]);
    const { stdout } = await gpulap(['report', file]);
    expect(stdout).toMatch(/First run .*\nWarm runs /);
    expect(stdout).not.toMatch(/fps|budget|over 25 ms/);
  });

  test('is cold until its first result, with the compile that it waited for', async () => {
    const { file } = await bench.recordUntilTold('model?runs=3&gap=300&weights');
    const { runs } = await reportOf(file);
    expect(runs).toMatchObject({ cold: 2, warm: 2 - splitRunsAfter(2, file) });
    expect(runs.cold_ms).toBeGreaterThan(390 + 140);
  });

  test('that runs once is a valid recording, with a row for each layer', async () => {
    const { file } = await bench.recordUntilTold('model?runs=1&gap=300', 1, ...DRAW);
    const { runs, gpu } = await reportOf(file);
    expect(runs).toMatchObject({ total: 1, warm: 0 });
    expect(gpu.parts.map(({ name }) => name).sort()).toEqual([
      'conv',
      'conv (2)',
      'conv (3)',
      'pool',
    ]);
    expect((await gpulap(['check', file, '--budget', '60000'])).status).toBe(0);
    expect((await gpulap(['check', file, '--budget', '100'])).status).toBe(1);
  });
});
