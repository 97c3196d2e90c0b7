// Whichever of gpulap's allocations or writes fails, the profiled program runs as it would, and the
// capture is whole, or its loss is told.
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  binary,
  gpulap,
  hasCondaPackages,
  lavapipe,
  newFolder,
  program,
  root,
  rowsOf,
  run,
} from '../native/support.js';
import { randomPasses } from '../support/random_passes.js';
import { BROWSER_OPTIONS } from '../web/support/gpulap.js';
import { failEachCall, failing, isThorough, timeout } from './support.js';

const TOLD = /memory|No space left|temporarily unavailable|lost|missing|dropped/i;
const ENDS_A_HANG = { timeout: 120_000, killSignal: 'SIGKILL' };
const STEPS = ['viewport=3', 'frames=30', 'stall=30', 'frames=30', 'say=7'];

// What a capture holds, but for its times.
async function contentOf(file, what) {
  if (!existsSync(file)) return { warnings: '' };
  rowsOf(file);
  const { status, stdout, stderr } = await gpulap(['report', file, '--json']);
  expect.soft(status, `${what}: ${stderr}`).toBe(0);
  if (status) return { warnings: '' };
  const { frames, cpu, gpu, functions, warnings } = JSON.parse(stdout);
  const names = [...cpu.parts, ...gpu.parts].map((part) => part.name).sort();
  return {
    summary: `${frames.total} frames of ${names}, ${functions?.length ? 'with' : 'no'} functions`,
    warnings: warnings.map((warning) => warning.text).join(),
  };
}

/** `start(env, file)` runs the program. With `mayRefuse`, the command may end before or after it. */
async function check(
  kind,
  most,
  start,
  { mayRefuse, fileIn = (folder) => join(folder, 'run.jsonl') } = {},
) {
  let usual;
  await failEachCall(kind, most, async (env, what) => {
    const folder = newFolder();
    const { status, stdout, stderr } = await start({ cwd: folder, env, ...ENDS_A_HANG });
    const { summary, warnings } = await contentOf(fileIn(folder), what);
    usual ??= { status: 0, stdout, summary };
    expect(usual.summary, stderr).toBeDefined();
    const isTold = Boolean(what) && TOLD.test(stderr + warnings);
    if (mayRefuse && isTold && [2, 126].includes(status))
      expect.soft(['', usual.stdout], what).toContain(stdout);
    else expect.soft(`${status} ${stdout}`, `${what}: ${stderr}`).toBe(`0 ${usual.stdout}`);
    if (!isTold) expect.soft(summary, `${what}: ${stderr}`).toBe(usual.summary);
    rmSync(folder, { recursive: true });
  });
}

const recording =
  (command, words, more = {}) =>
  (options) =>
    run(command, ['record', '-o', 'run.jsonl', ...words], {
      ...options,
      env: {
        GPULAP_PROBE: join(root, 'build/libgpulap_webgpu.so'),
        GPULAP_LAYER: join(root, 'build/vulkan'),
        ...options.env,
        ...more,
      },
    });
const few = (count, thoroughCount = Infinity) => (isThorough ? thoroughCount : count);

test.each([
  ['allocation', []],
  ['write', []],
  ['allocation', ['spikes=2']],
  ['write', ['spikes=2']],
])('a failed %s in a program that saves its own log %s', { timeout }, (kind, settings) =>
  check(
    kind,
    few(12),
    (options) =>
      run(failing('failing_player'), [...settings, 'toggle', ...STEPS, 'toggle'], options),
    {
      fileIn(folder) {
        const logs = join(folder, 'performance');
        return join(logs, (existsSync(logs) && readdirSync(logs)[0]) || 'none');
      },
    },
  ),
);

test.each(['allocation', 'write'])(
  'a failed %s in the SDK, under the command',
  { timeout },
  (kind) =>
    check(
      kind,
      few(6),
      recording(binary, ['--timeline', '--', failing('failing_player'), ...STEPS]),
    ),
);

test.each([
  ['allocation', []],
  ['write', []],
  ['allocation', ['--spikes']],
])('a failed %s in the command, around a program %s', { timeout }, (kind, flags) =>
  check(
    kind,
    few(6),
    recording(failing('failing_command'), [...flags, '--', program('sdk_player'), ...STEPS]),
    { mayRefuse: true },
  ),
);

test.runIf(hasCondaPackages).each(['allocation', 'write'])(
  'a failed %s in the WebGPU probe',
  { timeout },
  (kind) =>
    check(
      kind,
      few(3),
      recording(binary, ['--', failing('../programs/webgpu_guest'), 'split'], {
        GPULAP_PROBE: failing('libfailing_probe.so'),
        ...lavapipe,
      }),
    ),
);

test.runIf(hasCondaPackages && isThorough)(
  'a failed allocation while the WebGPU probe divides render passes',
  { timeout },
  () => {
    const script = join(newFolder(), 'script.json');
    const passes = randomPasses(1, 'push_constant');
    writeFileSync(
      script,
      JSON.stringify({ ...passes, cases: { 'seed a': passes.cases['seed a'] } }),
    );
    const python = [
      join(root, '.deps/pygfx/bin/python'),
      join(root, 'tests/native/programs/random_passes.py'),
    ];
    return check(
      'allocation',
      30,
      recording(binary, ['--detail', 'draw', '--shaders', '--', ...python, script], {
        GPULAP_PROBE: failing('libfailing_probe.so'),
        WGPU_BACKEND_TYPE: 'Vulkan',
        ...lavapipe,
      }),
    );
  },
);

const LAYER_SCENES = ['reuse', 'suspended', 'transfers', 'names', 'markers', 'window'];
test
  .runIf(hasCondaPackages)
  .each([
    ['allocation', 'secondaries', []],
    ['write', 'secondaries', []],
    ...(isThorough ? LAYER_SCENES.map((scene) => ['allocation', scene, ['--detail', 'draw']]) : []),
  ])('a failed %s in the Vulkan layer, in the scene %s', { timeout }, (kind, scene, flags) =>
  check(
    kind,
    few(4),
    recording(binary, [...flags, '--', failing('../programs/vulkan_guest'), scene, '3'], {
      GPULAP_LAYER: failing('vulkan'),
      ...lavapipe,
    }),
  ),
);

test.each(['allocation', 'write'])(
  'a failed %s in the command, around Node',
  { timeout },
  (kind) => {
    const script = 'for (const end = Date.now() + 30; Date.now() < end; ); console.log(7)';
    return check(
      kind,
      few(2),
      recording(failing('failing_command'), ['--', 'node', '-e', script]),
      { mayRefuse: true },
    );
  },
);

test.runIf(isThorough).each(['allocation', 'write'])(
  'a failed %s in the command, around a page',
  { timeout },
  (kind) => {
    const words = [
      join(root, 'examples/demo'),
      '--frames',
      '3',
      '--detail',
      'pass',
      '--wait',
      '20',
    ];
    return check(
      kind,
      Infinity,
      recording(failing('failing_command'), [...words, ...BROWSER_OPTIONS]),
      { mayRefuse: true },
    );
  },
);
