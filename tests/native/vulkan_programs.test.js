// Other people's programs under the Vulkan layer, and how it shares the work with the WebGPU probe.
import { readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  complaintsIn,
  framesOf,
  gpulap,
  hasCondaPackages,
  lavapipe,
  newFolder,
  program,
  record,
  reportOf,
  root,
  rowsOfType,
  run,
  until,
  useDisplay,
  validated,
  watched,
} from './support.js';

const planted = join(import.meta.dirname, 'programs/planted.mjs');
const timedFrames = (file) => framesOf(file).filter((frame) => frame.gpu?.status === 'complete');
const isOfLayer = (file) =>
  rowsOfType(file, 'device').every(({ label }) => /queue \d of family/.test(label));

describe.runIf(hasCondaPackages)('with lavapipe', () => {
  const display = useDisplay();
  const gpu = () => ({ ...lavapipe, WGPU_BACKEND_TYPE: 'Vulkan', DISPLAY: display.name });

  test.each([
    [
      'vkcube',
      [join(root, '.deps/vulkan/bin/vkcube'), '--wsi', 'xcb', '--c', '20'],
      'present',
      null,
    ],
    [
      'Deno',
      [join(root, '.deps/deno/bin/deno'), 'run', '--no-config', '--allow-read', planted, '14'],
      'burst',
      /^wgpu labels/,
    ],
    ['Dawn under Node', ['node', planted, '14'], 'burst', /^Dawn passes labels/],
    [
      'pygfx',
      [
        join(root, '.deps/pygfx/bin/python'),
        join(import.meta.dirname, 'programs/pygfx_scene.py'),
        'window',
        '14',
      ],
      'present',
      /^wgpu labels/,
    ],
  ])('%s has timed frames, and nothing new from validation', async (_, command, source, advice) => {
    const env = { ...gpu(), ...validated() };
    const recording = record(command, ['--probe', 'vulkan'], env);
    const [bare, recorded] = await Promise.all([
      run(command[0], command.slice(1), { env }),
      recording,
    ]);
    expect([bare.status, recorded.status], bare.stderr + recorded.stderr).toEqual([0, 0]);
    expect(complaintsIn(recorded)).toEqual(complaintsIn(bare));
    const resultOf = ({ stdout }) => stdout.match(/^([0-9a-f]{64}|timestamps shown.*)$/m)?.[0];
    expect(resultOf(recorded)).toBe(resultOf(bare));
    expect(isOfLayer(recording.file)).toBe(true);
    expect(
      timedFrames(recording.file).filter((frame) => frame.source === source).length,
    ).toBeGreaterThanOrEqual(12);
    const notice = rowsOfType(recording.file, 'notice').find(
      ({ code }) => code === 'unlabelled_passes',
    );
    expect(notice?.text ?? null).toEqual(advice && expect.stringMatching(advice));
  });

  test('so has an OpenGL program through Zink', async () => {
    // The driver needs a newer libxcb than the one that the program would load first.
    const zink = [
      'env',
      `LD_LIBRARY_PATH=${join(root, '.deps/webgpu/lib')}`,
      'LIBGL_ALWAYS_SOFTWARE=1',
      'GALLIUM_DRIVER=zink',
      'MESA_LOADER_DRIVER_OVERRIDE=zink',
      'glxgears',
    ];
    const env = { ...gpu(), ...validated() };
    const recording = record(zink, ['--frames', '20'], env);
    const recorded = await recording;
    expect(recorded.status, recorded.stderr).toBe(0);
    expect(timedFrames(recording.file).length).toBeGreaterThanOrEqual(20);
    expect((await reportOf(recording.file)).gpu.parts[0].name).toBe('render to canvas');
    // It never ends by itself, so the bare run goes on until it has had the same complaints.
    const bare = watched(run(zink[0], zink.slice(1), { env }));
    await until(() => complaintsIn(recorded).every((id) => bare.said().includes(id)));
  });

  test('the layer and the WebGPU probe agree within 5 points, and only one records', async () => {
    // The least time of each of the four passes, since other processes only ever add to a software GPU's.
    const sharesBy = async (probe) => {
      const recording = record(
        [program('webgpu_passes'), 'bare', 'compute', '4', '100', '100'],
        ['--probe', probe, '--detail', 'pass'],
        { ...gpu(), LP_NUM_THREADS: '1' },
      );
      expect((await recording).status).toBe(0);
      expect([isOfLayer(recording.file), readdirSync(recording.folder)]).toEqual([
        probe === 'vulkan',
        ['run.jsonl'],
      ]);
      const passes = framesOf(recording.file)
        .flatMap((frame) => frame.gpu.commands)
        .filter(({ kind }) => kind === 'compute');
      expect(passes).toHaveLength(4 * 116);
      const least = [0, 1, 2, 3].map((kind) =>
        Math.min(...passes.filter((_, index) => index % 4 === kind).map((pass) => pass.own_ns)),
      );
      return least.map((ns) => (100 * ns) / least.reduce((sum, each) => sum + each));
    };
    const [ofProbe, ofLayer] = [await sharesBy('auto'), await sharesBy('vulkan')];
    for (const [kind, share] of ofProbe.entries())
      expect(Math.abs(ofLayer[kind] - share)).toBeLessThan(5);
  });

  test('a script that the web probe records gets no second capture', async () => {
    const recording = record(['node', planted, '3'], [], gpu());
    expect((await recording).status).toBe(0);
    expect(readdirSync(recording.folder).filter((name) => name.endsWith('.jsonl'))).toEqual([
      'run.jsonl',
    ]);
    expect(isOfLayer(recording.file)).toBe(false);
  });

  test('a version that the probe does not know falls to the layer', async () => {
    // The probe asks the library that has wgpuCreateInstance for its version.
    const folder = newFolder(),
      library = join(root, '.deps/pygfx/lib/libwgpu_native.so');
    writeFileSync(
      join(folder, 'newer.c'),
      `#include <dlfcn.h>
      unsigned wgpuGetVersion(void) { return 29u << 24; }
      void *wgpuCreateInstance(void *given) { return ((void *(*)(void *))dlsym(dlopen("${library}", RTLD_NOW), "wgpuCreateInstance"))(given); }`,
    );
    const built = await run(
      'cc',
      ['-shared', '-fPIC', 'newer.c', '-Wl,--no-as-needed', library, '-o', 'newer.so'],
      { cwd: folder },
    );
    expect(built.status, built.stderr).toBe(0);
    const recording = record(
      [
        'sh',
        '-c',
        `LD_PRELOAD=$LD_PRELOAD:${folder}/newer.so exec "$0" 20`,
        program('webgpu_example'),
      ],
      [],
      gpu(),
    );
    const { status, stderr } = await recording;
    expect([status, stderr]).toEqual([
      0,
      expect.stringMatching(/is wgpu-native 29.0.0.*the Vulkan layer records/),
    ]);
    expect([isOfLayer(recording.file), readdirSync(recording.folder)]).toEqual([
      true,
      ['run.jsonl'],
    ]);
    expect(
      timedFrames(recording.file).filter((frame) => frame.cpu.encode).length,
    ).toBeGreaterThanOrEqual(19);
  });

  test('wgpu-native 27.0.2 is recorded by the probe, and serves as the GPU back end', async () => {
    const older = join(root, '.deps/older-wgpu/lib/libwgpu_native.so');
    const recording = record([program('webgpu_example'), '20'], [], {
      ...gpu(),
      LD_LIBRARY_PATH: dirname(older),
    });
    expect(
      (await run('ldd', [program('webgpu_example')], { env: { LD_LIBRARY_PATH: dirname(older) } }))
        .stdout,
    ).toContain(older);
    const { status, stderr } = await recording;
    expect([status, isOfLayer(recording.file)], stderr).toEqual([0, false]);
    const report = await reportOf(recording.file);
    expect(report.gpu.parts.map(({ name }) => name).sort()).toEqual(['advance', 'attract', 'draw']);
    expect(report.warnings.map(({ code }) => code)).not.toContain('unscaled_times');
    const stats = await gpulap(['stats', recording.file, '--backend', 'gpu', '--json'], {
      env: { ...lavapipe, GPULAP_WGPU: older },
    });
    expect(JSON.parse(stats.stdout).backend, stats.stderr).toBe('gpu');
  });
});
