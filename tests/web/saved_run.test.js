// The capture that the panel saves, and the package's plugins for Vite and Playwright.
/* global startProfiled, waitFrames, debug, scene, failureOf, gpuDebug */
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { build, createServer } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import { useFiles } from '../commands/support.js';
import { framesOf, gpulap, reportOf, root, rowsOfType, run } from '../support/gpulap.js';
import { usePages } from './support/library.js';

const open = usePages();
const files = useFiles();
const namesOf = (report) => report.gpu.parts.map(({ name }) => name).sort();

test('Save run gives a capture of all frames, which every command takes', async () => {
  const page = await open();
  await page.evaluate(async () => {
    await startProfiled();
    await debug.capture();
    scene.onFrame = () => {
      scene.onFrame = () => {};
      for (const end = performance.now() + 400; performance.now() < end;);
    };
    // By now the first frames are older than those that trace() keeps.
    await new Promise((resolve) => setTimeout(resolve, 3000));
    await waitFrames(5);
  });
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: 'Save run' }).click(),
  ]);
  const file = files.path(download.suggestedFilename());
  await download.saveAs(file);

  const report = await reportOf(file);
  expect(namesOf(report)).toEqual(['present', 'sim › advect', 'sim › project']);
  expect(report.warnings.map(({ code }) => code)).toContain('software_adapter');
  expect(report.target).toBe(page.url());
  const frames = framesOf(file);
  expect(frames.map((frame) => frame.engine_frame - frames[0].engine_frame)).toEqual([
    ...frames.keys(),
  ]);
  expect(Math.max(...frames.map((frame) => frame.cpu_ms))).toBeGreaterThan(399);
  expect(frames.at(-1).end_usec - frames[0].start_usec).toBeGreaterThan(2.5e6);
  expect(rowsOfType(file, 'frame_capture')).toHaveLength(1);
  expect(rowsOfType(file, 'clock_sync')).not.toEqual([]);
  for (const args of [
    ['stats'],
    ['buckets'],
    ['check'],
    ['view', '-o', '-'],
    ['convert', '-o', files.path('a.lap')],
    ['compare', file],
  ]) {
    const { status, stderr } = await gpulap([...args, file]);
    expect(status, stderr).toBeLessThan(2);
  }
});

test('Open viewer shows the run in a new tab', async () => {
  const page = await open('library?lax');
  await page.evaluate(async () => void (await startProfiled()));
  const [tab] = await Promise.all([
    page.waitForEvent('popup'),
    page.getByRole('button', { name: 'Open viewer' }).click(),
  ]);
  await tab.getByText('sim › project').first().waitFor();
  expect(await tab.innerText('.summary')).toMatch(/fps/);
});

test('before the first frame there is nothing to save', async () => {
  const page = await open();
  const failure = await page.evaluate(() => {
    const debug = gpuDebug.install();
    debug.start();
    return failureOf(() => debug.saveCapture());
  });
  expect(failure).toMatch(/no frames to save/);
});

test('a long run keeps its totals and its spikes in bounded memory', async () => {
  const file = files.path('long.jsonl');
  const { status, stdout, stderr } = await run(process.execPath, [
    '--expose-gc',
    join(import.meta.dirname, 'pages/long_run.js'),
    file,
  ]);
  expect(status, stderr).toBe(0);
  const { frameCount, heldBytes } = JSON.parse(stdout);
  const report = await reportOf(file);
  expect(report.frames.total).toBe(frameCount);
  expect(report.frames.over_budget).toBe(2);
  expect(report.frames.max_ms).toBeCloseTo(300, 0);
  expect(framesOf(file).length).toBeLessThan(frameCount / 2);
  expect(framesOf(file)[0].frame_ms).toBeCloseTo(300, 0);
  expect(heldBytes[1] - heldBytes[0]).toBeLessThan(500_000);
});

function projectWithPackage(name) {
  const folder = files.path(name);
  cpSync(join(root, 'tests/install/plain-page'), folder, { recursive: true });
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(root, join(folder, 'node_modules/gpulap'));
  return folder;
}

async function serve(config) {
  const server = await createServer({
    ...config,
    configFile: false,
    logLevel: 'error',
    server: { host: '127.0.0.1', port: 0, fs: { strict: false } },
  });
  onTestFinished(() => server.close());
  return (await server.listen()).resolvedUrls.local[0];
}

test('gpulap/vite adds the panel in development, and nothing to a build', async () => {
  const { default: plugin } = await import(join(root, 'build/web/vite.js'));
  const config = { root: projectWithPackage('vite'), base: '/game/', plugins: [plugin()] };
  const page = await open();
  await page.goto(await serve(config));
  await page.getByText('paint the sky').first().waitFor();

  await build({ ...config, configFile: false, logLevel: 'error', build: { target: 'es2022' } });
  const built = readdirSync(join(config.root, 'dist'), { recursive: true }).filter((name) =>
    /\.(js|html)$/.test(name),
  );
  expect(built).toHaveLength(2);
  for (const name of built)
    expect(readFileSync(join(config.root, 'dist', name), 'utf8')).not.toContain('gpulap');
});

test('gpulap/playwright reports on the part of a test that it recorded', async () => {
  const { profile } = await import(join(root, 'build/web/playwright.js'));
  const page = await open();
  const profiler = await profile(page);
  await expect(profiler.record(async () => {})).rejects.toThrow(/before page\.goto/);
  await page.goto(await serve({ root: projectWithPackage('playwright') }));
  const countFrames = (count) =>
    page.evaluate(async (count) => {
      while (count--) await new Promise(requestAnimationFrame);
    }, count);
  await countFrames(30);

  const output = files.path('kept/orbit.jsonl');
  const report = await profiler.record(() => countFrames(20), { output, budgetMs: 40 });
  expect(namesOf(report)).toEqual(['paint the sky']);
  expect(report.frames.total).toBeGreaterThanOrEqual(19);
  expect(report).toEqual(await reportOf(output, '--budget', '40'));
  const again = await profiler.record(() => countFrames(5), { output });
  expect(again.frames.total).toBeGreaterThanOrEqual(4);
  expect(await page.locator('gpulap-panel').count()).toBe(0);
});
