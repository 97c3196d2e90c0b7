// Reaching the scene that matters, and finding the GPU.
import { spawn } from 'node:child_process';
import { existsSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { LOOPBACK_ONLY } from './support/browser.js';
import {
  framesOf,
  gpulap,
  reportOf,
  rowsOf,
  run,
  SHORT_WAIT,
  until,
  useWorkbench,
} from './support/gpulap.js';
import { root } from './support/site.js';

const bench = useWorkbench();
const passesIn = (file) => [
  ...new Set(framesOf(file).flatMap(({ gpu }) => gpu.commands.map(({ name }) => name))),
];

test('--setup and --click give real input in their order, and the menu is not recorded', async () => {
  const script = join(bench.folder, 'login.js');
  writeFileSync(
    script,
    `\uFEFFawait type('#user', 'Zoë "A"');\r\nawait press('Backspace'); // no newline`,
  );
  bench.site.told.length = 0;
  const file = await bench.record(
    'gated',
    '--setup',
    script,
    '--click',
    '#play',
    '--window',
    '640x360',
    '--frames',
    '20',
  );
  expect(bench.site.told).toEqual([{ user: 'Zoë "A', isTrusted: true, size: [640, 360] }]);
  expect(passesIn(file)).toEqual(['level']);
  expect((await reportOf(file)).frames.complete).toBe(20);
});

test('only the frames between two marks are recorded', async () => {
  const file = await bench.record(
    'gated?marks',
    '--click',
    '#play',
    '--start-mark',
    'begin',
    '--stop-mark',
    'end',
  );
  expect(passesIn(file)).toEqual(['marked']);
  expect(framesOf(file).length).toBeGreaterThanOrEqual(29);
  expect(rowsOf(file).at(-1).reason).toBe('mark');
});

test.each([
  [['--click', '#quit'], "no element matches '#quit'"],
  [['--click', '##'], 'not a valid selector'],
  [['--start-mark', 'never'], "did not call performance.mark('never') within 6 s"],
  [['--stop-mark', 'never'], "did not call performance.mark('never')"],
])('%j is a clear error', async (flags, message) => {
  const { status, stderr } = await bench.start(bench.site.url('gated'), [...flags, ...SHORT_WAIT]);
  expect(stderr).toContain(message);
  expect(status).toBe(2);
});

test('an engine with shadows and post-processing is recorded without errors', async () => {
  const report = await reportOf(await bench.record('playcanvas_scene?lax', '--frames', '10'));
  expect(report.gpu.timed_frames).toBeGreaterThan(0);
  expect(report.gpu_errors).toEqual([]);
});

// The library makes gpulap see a GPU, which the browser cannot use.
const gpuOfNoUse = {
  LD_LIBRARY_PATH: join(root, 'build/programs/nvml'),
  VK_DRIVER_FILES: '/no/driver.json',
};
const recordOnGpu = (file, env, ...flags) =>
  gpulap(
    [
      'record',
      bench.site.url('gated'),
      '--frames',
      '5',
      '-o',
      file,
      ...flags,
      ...LOOPBACK_ONLY.map((flag) => `--browser-arg=${flag}`),
      '--browser-arg=--use-webgpu-adapter=swiftshader',
    ],
    { env },
  );

test('a GPU that the browser cannot use is explained, and --hardware fails', async () => {
  const file = bench.newFile();
  const refused = await recordOnGpu(file, gpuOfNoUse, '--hardware');
  expect(refused.stderr).toContain('--hardware needs a hardware GPU. This machine has a GPU');
  expect([refused.status, existsSync(file)]).toEqual([2, false]);
  const { status, stderr } = await recordOnGpu(file, gpuOfNoUse);
  expect(status, stderr).toBe(0);
  expect(stderr).toMatch(/THE GPU WAS NOT USED.*With the flags for "headless.*Fix: /);
  expect((await reportOf(file)).warnings.map(({ code }) => code)).toContain('gpu_fallback');
});

test('a window opens on Wayland without X11', async () => {
  const XDG_RUNTIME_DIR = mkdtempSync(join(bench.folder, 'run-'));
  const compositor = spawn(
    'weston',
    ['--backend=headless-backend.so', '--socket=way', '--idle-time=0'],
    { env: { XDG_RUNTIME_DIR }, stdio: 'ignore' },
  );
  onTestFinished(() => compositor.kill());
  await until(() => existsSync(join(XDG_RUNTIME_DIR, 'way')));
  const recording = bench.start(bench.site.url('gated'), ['--frames', '5'], {
    env: { XDG_RUNTIME_DIR, WAYLAND_DISPLAY: 'way' },
  });
  const { status, stderr } = await recording;
  expect(status, stderr).toBe(0);
  expect(rowsOf(recording.file)[0].user_agent).not.toContain('Headless');
  expect(passesIn(recording.file)).toEqual(['menu']);
});

test.each(['microsoft-edge', 'brave-browser'])('%s is found on the PATH', async (name) => {
  const PATH = mkdtempSync(join(bench.folder, 'bin-'));
  symlinkSync((await run('which', ['false'])).stdout.trim(), join(PATH, name));
  const { stderr } = await gpulap(
    ['record', bench.site.url('gated'), '--software', '-o', bench.newFile()],
    { env: { PATH } },
  );
  expect(stderr).toContain(join(PATH, name));
});
