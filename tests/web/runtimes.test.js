// The package as its users get it, on each runtime.
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { transformSync } from '@babel/core';
import { buildSync } from 'esbuild';
import { beforeAll, describe, expect, test } from 'vitest';
import { run, useWorkbench } from './support/gpulap.js';
import { eventually, usePages } from './support/library.js';
import { root } from './support/site.js';

const bench = useWorkbench();
const open = usePages();

async function succeed(program, args, cwd = root) {
  const { status, stdout, stderr } = await run(program, args, { cwd });
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

describe('the packed package', () => {
  beforeAll(async () => {
    const modules = join(bench.folder, 'node_modules');
    mkdirSync(join(modules, 'gpulap'), { recursive: true });
    const tarball = (
      await succeed('npm', ['pack', '--ignore-scripts', '--pack-destination', bench.folder])
    ).trim();
    await succeed(
      'tar',
      ['xf', tarball, '--strip-components=1', '-C', join(modules, 'gpulap')],
      bench.folder,
    );
    writeFileSync(join(bench.folder, 'package.json'), '{"type":"module"}');
    for (const name of ['react', 'react-native', '@types'])
      symlinkSync(join(root, 'node_modules', name), join(modules, name));
  });

  test('importing it on a server does nothing, and its entry points share one probe', async () => {
    const script = `
      const before = Reflect.ownKeys(globalThis).length;
      const [main, recording] = [await import('gpulap'), await import('gpulap/recording')];
      console.log(Reflect.ownKeys(globalThis).length - before, main.instrument === recording.instrument &&
        main.gpuDebug === (await import('gpulap/debug')).gpuDebug &&
        main.instrument === (await import('gpulap/debug/recording')).instrument);
      const debug = main.gpuDebug.install();
      debug.start();
      console.log(debug.running);`;
    expect(await succeed('node', ['--input-type=module', '-e', script], bench.folder)).toBe(
      '0 true\ntrue\n',
    );
  });

  test('its declarations type a program', async () => {
    writeFileSync(
      join(bench.folder, 'use.ts'),
      `
      import { gpuDebug } from 'gpulap';
      import { createRecorder, instrument, type Access, type Bar, type FrameWatch } from 'gpulap/recording';
      import { localProfile, type GpuDebugPanelProps } from 'gpulap/react-native';
      import { gpuDebug as byDebugPath } from 'gpulap/debug';
      import { watchFrames } from 'gpulap/debug/recording';
      import { GpuDebugPanel } from 'gpulap/debug/gpuDebugPanel';
      using debug: gpuDebug.GpuDebug = gpuDebug.install();
      const result: gpuDebug.Measurement = await debug.measure({ dt: 1 / 120, detail: 'group' });
      const access: Access | undefined = (await debug.capture()).commands[0]?.uses[0]?.access;
      instrument({ frames: 'animate' }).start(createRecorder());
      const props: GpuDebugPanelProps = { scene: localProfile() };
      // @ts-expect-error
      debug.detail = 'all';`,
    );
    await succeed(
      'node',
      [
        join(root, 'node_modules/typescript/bin/tsc'),
        '--strict',
        '--noEmit',
        '--skipLibCheck',
        '--module',
        'nodenext',
        '--target',
        'esnext',
        '--types',
        'react',
        'use.ts',
      ],
      bench.folder,
    );
  });
});

test('the script-tag build defines one global', async () => {
  const page = await open('plain');
  await page.addScriptTag({ url: '/gpulap.global.js' });
  await page.evaluate('gpulap.gpuDebug.install().start()');
  await page.getByRole('button', { name: 'Capture' }).waitFor();
});

test("the React Native panel passes under React Native's Jest preset", async () => {
  await succeed('node', [
    'node_modules/jest/bin/jest.js',
    '--config',
    'tests/react-native/jest.config.cjs',
  ]);
});

test('the React Native panel profiles a real WebGPU scene in a worker', async () => {
  const page = await open('native_app?lax', { viewport: { width: 390, height: 600 } });
  await page.getByText('clear rows', { exact: true }).waitFor();
  await page.getByText('stepGame', { exact: true }).waitFor();
  expect(await page.getByText('gpulap').count()).toBe(0);
  await page.getByRole('button', { name: 'Capture' }).click();
  await page.getByText(/#1 compute clear rows [\d.]+ms/).waitFor();
  await page.getByRole('button', { name: 'Trace' }).click();
  await eventually(() => page.evaluate(() => window.trace?.traceEvents.length)).toBeGreaterThan(5);
  await page.getByRole('button', { name: 'Measure' }).click();
  await page.getByText(/^measured \d+ frames back to back/).waitFor();
});

test('the recorder runs on Hermes', async () => {
  const file = join(bench.folder, 'hermes.js');
  const bundle = (options) =>
    buildSync({
      bundle: true,
      outfile: file,
      allowOverwrite: true,
      nodePaths: [join(root, 'node_modules')],
      ...options,
    });
  bundle({ entryPoints: [join(root, 'tests/web/pages/hermes_scene.js')] });
  // As Metro would compile it.
  writeFileSync(
    file,
    transformSync(readFileSync(file, 'utf8'), {
      filename: file,
      cwd: root,
      compact: true,
      presets: [['module:@react-native/babel-preset', { enableBabelRuntime: false }]],
    }).code,
  );
  const output = await succeed(join(root, 'node_modules/hermes-engine-cli/linux64-bin/hermes'), [
    '-w',
    file,
  ]);
  expect(JSON.parse(output)).toMatchObject({
    wasm: 'undefined',
    capture: {
      timings: 'complete',
      commands: [
        { displayName: 'fällen', ms: 1 },
        { displayName: 'clear rows', ms: 3, start: 1, end: 4 },
      ],
    },
    measured: expect.stringContaining('gpu 3.00ms clear rows\ngpu 1.00ms fällen'),
    summary: expect.stringContaining('gpu 4.00ms over'),
  });
});
