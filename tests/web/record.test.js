// `gpulap record` and `gpulap report` on pages that work.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import {
  BROWSER_OPTIONS,
  framesOf,
  gpulap,
  reportOf,
  rowsOf,
  until,
  useWorkbench,
} from './support/gpulap.js';
import { root } from './support/site.js';

const bench = useWorkbench();
const namesOf = (side) => side.parts.map((part) => part.name);

test('a capture has its rows, and exactly the frames asked for', async () => {
  const file = await bench.record(
    `loop?label=${encodeURIComponent('<b>"frame\n%" 🙂')}`,
    '--frames',
    '40',
    '--budget',
    '12.5',
  );
  const rows = rowsOf(file);
  expect(rows[0]).toMatchObject({
    type: 'run',
    schema_version: 1,
    budget_ms: 12.5,
    browser: expect.stringMatching(/Chrome/),
    adapter: { software: true, timestamp_query: true },
  });
  expect(rows[1]).toMatchObject({ type: 'segment', segment: 1, context: 'page' });
  expect(rows.at(-1)).toEqual({
    type: 'capture_end',
    frames: framesOf(file).length,
    reason: 'frames',
  });
  const report = await reportOf(file);
  expect(report.frames.complete).toBe(40);
  expect(report.gpu.timed_frames).toBe(40);
  expect(report.gpu.parts).toEqual([
    { name: '<b>"frame\n#" 🙂', ms: report.gpu.busy_ms, calls: 1 },
  ]);
  expect(namesOf(report.cpu)).toEqual(['drawFrame']);
});

test('a slow callback is found, and --seconds stops', async () => {
  const file = await bench.record('loop?spin=60', '--seconds', '2');
  const report = await reportOf(file);
  expect(rowsOf(file).at(-1).reason).toBe('seconds');
  expect(report.bound).toBe('cpu');
  expect(report.cpu.parts[0].ms).toBeGreaterThanOrEqual(59);
  // If the GPU is late with the first frames, as it compiles, the one in which it catches up is short.
  expect(report.frames.complete - report.frames.over_budget).toBeLessThanOrEqual(1);
  expect((await gpulap(['report', file])).stdout).toMatch(/^CPU-bound: of a/m);
});

test('--spikes keeps the frames around a stall, and the size of the canvas', async () => {
  const scene = join(bench.folder, 'stall.html');
  writeFileSync(
    scene,
    `<canvas width="48" height="32"></canvas><script type="module">
    const device = await (await navigator.gpu.requestAdapter()).requestDevice();
    const context = document.querySelector('canvas').getContext('webgpu');
    context.configure({ device, format: navigator.gpu.getPreferredCanvasFormat() });
    let count = 0;
    requestAnimationFrame(function stall() {
      const encoder = device.createCommandEncoder();
      const view = context.getCurrentTexture().createView();
      encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }] }).end();
      device.queue.submit([encoder.finish()]);
      if (++count === 30) for (const end = performance.now() + 1200; performance.now() < end;);
      requestAnimationFrame(stall);
    });</script>`,
  );
  const flags = ['--frames', '60', '--budget', '1000', '--spike-context', '2'];
  const recording = bench.start(scene, flags);
  expect((await recording).status).toBe(0);
  const { frames, spikes } = await reportOf(recording.file);
  expect(frames.complete).toBe(60);
  expect(spikes.omitted_frames).toBeGreaterThan(40);
  expect(spikes.frames.flatMap(({ grew }) => grew).map(({ name }) => name)).toContain('stall');
  expect(rowsOf(recording.file)).toContainEqual({
    type: 'surface',
    segment: 1,
    width: 48,
    height: 32,
  });
});

test('a timer loop gets frames from its bursts, and the report says so', async () => {
  const file = await bench.record('loop?timer', '--frames', '10');
  expect((await reportOf(file)).warnings.map((warning) => warning.code)).toContain('burst_frames');
  expect((await gpulap(['report', file])).stdout).toContain('A run is a burst of GPU work');
});

test('video frame callbacks define frames', async () => {
  const report = await reportOf(await bench.record('video', '--frames', '5'));
  expect(namesOf(report.cpu)).toEqual(['onVideoFrame']);
  expect(namesOf(report.gpu)).toEqual(['filter']);
});

test('a navigation starts a new segment', async () => {
  const file = await bench.record('loop?label=first&then=navigate', '--frames', '150');
  expect(namesOf((await reportOf(file, '--segment', '1')).gpu)).toEqual(['first']);
  expect(namesOf((await reportOf(file, '--segment', '2')).gpu)).toEqual(['second']);
  const [last, next] = [
    framesOf(file).findLast((frame) => frame.segment === 1),
    framesOf(file).find((frame) => frame.segment === 2),
  ];
  expect(next.start_usec).toBeGreaterThan(last.start_usec);
});

test('frames and workers of every kind are recorded, under a policy that stays strict', async () => {
  const { file, told } = await bench.recordUntilTold('realms', 5);
  const found = {};
  for (const { segment, context } of (await reportOf(file)).segments)
    found[namesOf((await reportOf(file, '--segment', segment)).gpu)] = context;
  expect(found).toEqual({
    'cross-origin frame': 'frame',
    'module worker': 'worker',
    'blob worker': 'worker',
    'worker in a frame': 'worker',
    'shared worker': 'shared_worker',
  });
  expect(told.filter((each) => each.beside === 'hello\n')).toHaveLength(3);
  expect(told).toContainEqual({ blocked: true, errors: ['script-src'] });
  expect(told.flatMap((each) => each.errors)).toHaveLength(1);
});

test('a dialog does not hold up a recording without a window', async () => {
  expect(
    (await reportOf(await bench.record('loop?then=ask', '--frames', '50'))).frames.complete,
  ).toBe(50);
});

test('a file, a folder and a page below --root are served, whatever their names', async () => {
  const folder = join(bench.folder, 'my scene #1 é%');
  mkdirSync(join(folder, 'deep'), { recursive: true });
  buildSync({
    entryPoints: [join(root, 'tests/web/pages/loop.js')],
    bundle: true,
    format: 'esm',
    outfile: join(folder, 'scene.mjs'),
  });
  writeFileSync(join(folder, 'index.html'), '<script type="module" src="/scene.mjs"></script>');
  for (const copy of ['a b?.html', 'deep/index.html'])
    copyFileSync(join(folder, 'index.html'), join(folder, copy));
  for (const [target, ...args] of [
    [folder],
    [join(folder, 'a b?.html')],
    [join(folder, 'deep'), '--root', folder],
  ]) {
    const { status, stdout, stderr } = await bench.start(target, [
      ...args,
      '--frames',
      '3',
      '--json',
    ]);
    expect(status, stderr).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({ complete: 3, segments: 1, reason: 'frames' });
  }
});

test('each segment stores one captured frame', async () => {
  const rows = rowsOf(
    await bench.record('loop?label=first&then=navigate', '--frames', '200'),
  ).filter((row) => row.type === 'frame_capture');
  const labels = rows.map(({ segment, capture }) => [
    segment,
    capture.timings,
    capture.commands.map((command) => command.label),
  ]);
  expect(labels.sort()).toEqual([
    [1, 'complete', ['first']],
    [2, 'complete', ['second']],
  ]);
});

test('--measure prints a measurement, whose frames stay out of the capture', async () => {
  const recording = bench.start(bench.site.url('loop'), ['--measure', '--frames', '5']);
  expect((await recording).stdout).toMatch(
    /^measured \d+ frames back to back.*\ngpu .*\ngpu \S+ work$/m,
  );
  expect(
    rowsOf(recording.file).find((row) => row.type === 'measurement').measurement.parts[0].name,
  ).toBe('work');
  const { stdout } = await bench.start(bench.site.url('loop?timer'), ['--measure', '--json']);
  const { measurement, frames } = JSON.parse(stdout);
  expect([measurement.dt, measurement.gpu.median > 0, measurement.wall > 19, frames > 0]).toEqual([
    undefined,
    true,
    true,
    true,
  ]);
});

test('--trace stores a Chrome trace with tasks and samples, which the capture names', async () => {
  async function traceOf(...args) {
    const file = await bench.record('loop?spin=5', '--frames', '20', ...args);
    const { kind, name } = rowsOf(file).find((row) => row.type === 'side_file');
    expect(kind).toBe('chrome_trace');
    return JSON.parse(gunzipSync(readFileSync(join(bench.folder, name)))).traceEvents;
  }
  const events = await traceOf('--trace');
  expect(
    events.filter((event) => event.name === 'FireAnimationFrame').length,
  ).toBeGreaterThanOrEqual(20);
  expect(JSON.stringify(events.filter((event) => event.name === 'ProfileChunk'))).toContain(
    '"onFrame"',
  );
  const categories = new Set((await traceOf('--categories', 'gpu.dawn')).map((event) => event.cat));
  expect([...categories].filter((name) => !/__metadata|gpu\.dawn/.test(name))).toEqual([]);
});

test('Ctrl-C ends a recording with all of its frames', async () => {
  const recording = bench.start(bench.site.url('loop'));
  await until(() => framesOf(recording.file).length > 10);
  recording.child.kill('SIGINT');
  expect((await recording).status).toBe(0);
  expect(rowsOf(recording.file).at(-1).reason).toBe('interrupted');
  expect(framesOf(recording.file).filter((frame) => frame.gpu.status !== 'complete')).toEqual([]);
  expect(framesOf(recording.file).at(-1).partial).toBe(true);
});

test('the demo reports its named passes', async () => {
  const { status, stdout, stderr } = await gpulap(['demo', '--frames', '12', ...BROWSER_OPTIONS], {
    cwd: bench.folder,
  });
  expect(status, stderr).toBe(0);
  for (const name of [
    'stars',
    'tonemap',
    'bloom › spread',
    'simulate › orbit',
    'drawGalaxy',
    'not a real GPU',
  ])
    expect(stdout).toContain(name);
});

test('doctor names what it found, and how to mend what it did not', async () => {
  const found = await gpulap(['doctor', '--json', ...BROWSER_OPTIONS]);
  expect(JSON.parse(found.stdout)).toMatchObject({
    ok: true,
    checks: expect.arrayContaining([expect.objectContaining({ name: 'timestamps', status: 'ok' })]),
  });
  const missing = await gpulap(['doctor', '--browser', '/nowhere/chromium']);
  expect(missing.status).toBe(2);
  expect(missing.stdout).toMatch(/missing +browser[^]*apt-get install chromium/);
});
