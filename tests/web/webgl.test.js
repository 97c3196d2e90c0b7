// `gpulap record` on WebGL pages that use no engine, and on a page with no GPU API.
import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { framesOf, gpulap, reportOf, rowsOf, SHORT_WAIT, useWorkbench } from './support/gpulap.js';

const bench = useWorkbench();
const namesOf = ({ gpu }) => gpu.parts.map(({ name }) => name).sort();
const codesOf = ({ warnings }) => warnings.map(({ code }) => code);

test.each(['webgl2', 'webgl'])('passes, names and counts are exact in %s', async (version) => {
  const { file, told } = await bench.recordUntilTold(`webgl_counted?version=${version}`);
  expect(told).toEqual([{ error: 0 }]);
  const frames = framesOf(file).slice(2, -1);
  expect(frames).toHaveLength(27);
  for (const { counters, gpu } of frames) {
    expect(gpu.commands.map(({ name }) => name)).toEqual([
      'shadows',
      'mirror',
      'render to 64×64 rgba8unorm',
      'blur',
      'effect on 8×8 rgba8unorm',
      'render to canvas',
    ]);
    for (const command of gpu.commands)
      expect(command).toMatchObject({ begin_ns: null, end_ns: null, own_ns: expect.any(Number) });
    expect(gpu.commands[0].own_ns).toBeGreaterThan(0);
    expect(counters).toMatchObject({
      draws: 10,
      triangles: 20,
      passes: 6,
      pipeline_switches: 6,
      upload_bytes: 40,
      readback_bytes: 24,
      gpu_waits: 1,
      gpu_memory_bytes: 48 + 4 * (16 * 16 * 2 + 64 * 64 + 8 * 8),
      errors: 0,
    });
  }
  const report = await reportOf(file);
  expect(codesOf(report)).toEqual(['software_adapter']);
  expect(report.findings.map(({ code }) => code)).toEqual(['waits_every_frame']);

  // A pass with no start is a total of its frame, and never a span.
  const trace = `${file}.json`;
  expect((await gpulap(['convert', file, '-o', trace])).stderr).toContain('no start');
  const { traceEvents } = JSON.parse(await readFile(trace, 'utf8'));
  const phases = traceEvents.filter(({ name }) => name === 'shadows').map(({ ph }) => ph);
  expect(phases).toEqual(Array(30).fill('C'));
});

test('a program sees nothing of the probe, which gives way to its timers and survives a loss', async () => {
  const { file, told } = await bench.recordUntilTold('webgl_guest');
  expect(told).toEqual([await bench.toldBare('webgl_guest')]);
  expect(told[0].webgl2).toContainEqual(['an error waits for the program', 'undefined', 0x501, 0]);
  expect(told[0].webgl).toContainEqual(['own result', 'true,false', 0, 0]);
  const report = await reportOf(file);
  expect(namesOf(report)).toEqual(
    expect.arrayContaining(['webgl2', 'webgl', 'restored webgl2', 'restored webgl']),
  );
  expect(codesOf(report)).toEqual(expect.arrayContaining(['own_queries', 'device_lost']));
});

test('contexts of both versions are recorded beside WebGPU, in a frame and in a worker', async () => {
  const { file } = await bench.recordUntilTold('webgl_realms', 3);
  const report = await reportOf(file);
  expect(namesOf(report)).toEqual([
    'in frame',
    'in worker',
    'with webgl',
    'with webgl2',
    'with webgpu',
  ]);
  expect(report.segments.map(({ context }) => context).sort()).toEqual(['frame', 'page', 'worker']);
  expect(codesOf(report)).not.toContain('device_lost');
  const { commands } = framesOf(file).find(({ gpu }) => gpu.commands.length === 3).gpu;
  expect(commands.map(({ begin_ns }) => begin_ns === null)).toEqual([false, true, true]);
});

test('errors are reported although the program never asks for them', async () => {
  const { file } = await bench.recordUntilTold('webgl_faulty');
  const errors = rowsOf(file).filter(({ type }) => type === 'error');
  expect(errors.sort((a, b) => a.kind.localeCompare(b.kind))).toMatchObject([
    { kind: 'shader', message: expect.stringMatching(/"water".*undeclared identifier/), count: 1 },
    { kind: 'validation', message: expect.stringMatching(/^GL_INVALID_VALUE/), count: 1 },
  ]);
});

test('a page with no GPU API gets frames, CPU time and causes', async () => {
  const report = await reportOf(await bench.record('canvas_2d', '--frames', '50', ...SHORT_WAIT));
  expect(report).toMatchObject({
    frames: { complete: 50 },
    gpu: { busy_ms: null, parts: [] },
    cpu: { parts: [{ name: 'paintFrame' }] },
  });
  expect(codesOf(report)).toEqual(['no_gpu_api']);
  const stall = report.worst_frames.find(({ engine_frame }) => engine_frame === 29);
  expect(stall.causes).toContainEqual(
    expect.objectContaining({ kind: 'script', text: expect.stringContaining('findPaths') }),
  );
});

test('a loading screen before the first context is left out', async () => {
  const report = await reportOf(
    await bench.record('canvas_2d?then=webgl', '--frames', '10', '--wait', '30'),
  );
  expect(namesOf(report)).toEqual(['game']);
  expect(report.cpu.parts.map(({ name }) => name)).toEqual(['drawFrame']);
  expect(codesOf(report)).toEqual(['software_adapter']);
});

test("one scene in three.js's two renderers is compared by its totals and counters", async () => {
  const files = [];
  for (const api of ['webgl', 'webgpu'])
    files.push(await bench.record(`two_renderers?api=${api}`, '--frames', '50'));
  const { totals, counters } = JSON.parse((await gpulap(['compare', ...files, '--json'])).stdout);
  expect(totals.map(({ name, base_ms, new_ms }) => [name, base_ms > 0, new_ms > 0])).toEqual([
    ['frame time', true, true],
    ['GPU busy', true, true],
    ['CPU callbacks', true, true],
  ]);
  // The WebGPU renderer adds a pass of one triangle, which converts the colours.
  expect(Object.fromEntries(counters.map((row) => [row.name, [row.base, row.new]]))).toMatchObject({
    draws: [10, 11],
    triangles: [120, 121],
    passes: [1, 2],
    pipeline_switches: [1, 2],
  });
});

test('--detail draw divides a pass by program, and times its dearest draw alone', async () => {
  const file = await bench.record('webgl_draws', '--detail', 'draw', '--frames', '40');
  const passes = framesOf(file)
    .slice(1)
    .map(({ gpu }) => gpu.commands);
  const { shares } = passes.findLast((commands) => commands.length === 1)[0];
  expect(shares.slice(0, 3)).toMatchObject([
    { name: 'render to canvas › wood', calls: 20, triangles: 40 },
    { name: 'render to canvas › zinc', calls: 20, triangles: 44 },
    { name: 'render to canvas › glass', calls: 20, triangles: 40 },
  ]);
  // On a busy machine any piece may be the longest in one frame.
  const longestPieces = passes
    .filter((pieces) => pieces.length > 1)
    .map((pieces) => pieces.reduce((a, b) => (b.own_ns > a.own_ns ? b : a)).shares);
  expect(longestPieces).toContainEqual([expect.objectContaining({ calls: 1, triangles: 6 })]);
  expect(rowsOf(file).findLast(({ type }) => type === 'draws').dearest).toContainEqual(
    expect.objectContaining({ part: 'render to canvas › zinc', vertices: 18 }),
  );
});
