// Frames and CPU time in a browser. Each bound holds however busy the machine is.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { framesOf, gpulap, reportOf, rowsOfType, useWorkbench } from './support/gpulap.js';
import { root } from './support/site.js';

const bench = useWorkbench();
const reportOn = async (kind, frames) =>
  reportOf(await bench.record(`loops?kind=${kind}`, '--frames', String(frames)));
const cpuOf = (report) => Object.fromEntries(report.cpu.parts.map(({ name, ms }) => [name, ms]));
const drawn = (file) => framesOf(file).filter(({ gpu }) => gpu?.commands.length);

test.each(['cap', 'timer'])('a page that draws five times a second is paced: %s', async (kind) => {
  const { frames, runs, bound, verdict } = await reportOn(kind, 7);
  expect(frames.p50_ms).toSatisfy((ms) => ms > 170 && ms < 300);
  expect(bound, verdict).toBe('paced');
  expect(runs !== undefined).toBe(kind === 'timer');
});

test('each step of inference beside a spinner is a frame', async () => {
  const { file } = await bench.recordUntilTold('loops?kind=inference');
  expect(drawn(file).map(({ gpu }) => gpu.commands.length)).toEqual(Array(100).fill(1));
});

test.each([
  ['iframe', 30],
  ['awaits', 40],
  ['readback', 60],
])('work is CPU time of its frame: %s', async (kind, ms) => {
  const report = await reportOn(kind, 15);
  expect(cpuOf(report).frame).toBeGreaterThan(ms * 0.9);
  expect(report.cpu.callbacks_ms).toBeLessThanOrEqual(report.frames.mean_ms * 1.1);
});

test('wrapped callbacks stay apart, and marks and measures are markers and scopes', async () => {
  const report = await reportOn('wrapped', 15);
  const { physics, paint, brushes, ...others } = cpuOf(report);
  expect([physics > 25, paint > 4.5, brushes > 4.5, others]).toEqual([true, true, true, {}]);
  expect(report.cpu.callbacks_ms).toBeCloseTo(physics + paint, 3);
  expect(report.markers.map(({ name }) => name)).toEqual(['painting']);
});

test('a freeze that outlasts the recording is a frame, and fails a check', async () => {
  const { file } = await bench.recordUntilTold('loops?kind=freeze');
  const { frames, warnings } = await reportOf(file);
  expect([drawn(file).length, frames.max_ms > 2500]).toEqual([20, true]);
  expect(warnings.map(({ code }) => code)).toContain('frozen');
  expect((await gpulap(['check', file, '--frame', 'max:2000'])).status).toBe(1);
});

test('a page keeps its last frames and its stall when it navigates', async () => {
  const { file } = await bench.recordUntilTold('loops?kind=leave');
  const { frames } = await reportOf(file, '--segment', '1');
  expect([frames.total, frames.max_ms >= 1500]).toEqual([20, true]);
});

test("a popup's frames are recorded", async () => {
  const { file } = await bench.recordUntilTold(
    'loops?kind=popup',
    1,
    '--browser-arg=--disable-popup-blocking',
  );
  expect(drawn(file).length).toBeGreaterThanOrEqual(10);
  expect(rowsOfType(file, 'segment').map(({ url }) => url)).toEqual([
    bench.site.url('loops?kind=told'),
  ]);
});

test('a minified page is reported under the names and places of its sources', async () => {
  const folder = join(bench.folder, 'built');
  mkdirSync(folder);
  writeFileSync(join(folder, 'index.html'), '<script type="module" src="app.js"></script>');
  buildSync({
    entryPoints: [join(root, 'tests/web/pages/loops.js')],
    outfile: join(folder, 'app.js'),
    define: { 'location.href': '"http://localhost/?kind=readback"' },
    bundle: true,
    format: 'esm',
    minify: true,
    sourcemap: true,
  });
  const recording = bench.start(join(folder, 'index.html'), ['--frames', '10', '--trace']);
  const { status, stderr } = await recording;
  expect(status, stderr).toBe(0);
  const report = await reportOf(recording.file);
  expect(Object.keys(cpuOf(report))).toContain('frame');
  expect(report.functions[0]).toMatchObject({
    name: 'spin',
    url: expect.stringMatching(/pages\/loops\.js$/),
  });
});
