// The WebGPU probe on real wgpu-native and lavapipe.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  framesOf,
  hasCondaPackages,
  lavapipe,
  newFolder,
  program,
  record,
  reportOf,
  root,
  rowsOf,
  rowsOfType,
  run,
  until,
  useDisplay,
} from './support.js';

const wgpu = join(root, '.deps/pygfx');

describe.runIf(hasCondaPackages)('with lavapipe', () => {
  const display = useDisplay();
  const gpu = () => ({
    ...lavapipe,
    WGPU_BACKEND_TYPE: 'Vulkan',
  });
  const namesIn = (report) => report.gpu.parts.map((part) => part.name).sort();

  /** Records a program, which must print and exit as it does without the probe. */
  async function recordAsGuest(command, flags = [], env = {}) {
    const bare = await run(command[0], command.slice(1), { env: { ...gpu(), ...env } });
    const recording = record(command, flags, { ...gpu(), ...env });
    const { status, stdout, stderr } = await recording;
    expect(bare.status, bare.stderr).toBe(0);
    expect([status, stdout], stderr).toEqual([0, bare.stdout]);
    return { file: recording.file, stdout, stderr };
  }

  test("the probe's declarations match the library's, and it needs and exports nothing else", async () => {
    expect((await run(program('abi_check'), [])).status).toBe(0);
    const probe = join(root, 'build/libgpulap_webgpu.so');
    const exportsOf = async (path) =>
      (await run('nm', ['-D', '--defined-only', '-j', path])).stdout.trim().split('\n');
    const real = await exportsOf(join(wgpu, 'lib/libwgpu_native.so'));
    expect((await exportsOf(probe)).filter((name) => !real.includes(name))).toEqual([
      'dlsym',
      'gpulap_layer_link_1',
      'gpulap_probe_link_1',
    ]);
    expect(
      (await run('readelf', ['-d', probe])).stdout.match(/(?<=Shared library: \[)lib[^\]]+/g),
    ).toEqual(['libc.so.6']);
  });

  test("the C example gives passes, dispatches, dependencies and one timeline with the SDK's scopes", async () => {
    const { file } = await recordAsGuest([program('webgpu_example'), '60'], ['--timeline']);
    const report = await reportOf(file);
    expect(namesIn(report)).toEqual(['advance', 'attract', 'draw']);
    expect(report.cpu.parts.map((part) => part.calls)).toEqual([1, 1]);
    expect(framesOf(file)[30].counters).toMatchObject({
      draws: 1,
      triangles: 1,
      dispatches: 2,
      passes: 2,
    });
    const frames = framesOf(file).filter((frame) => !frame.partial);
    expect(frames.map((frame) => [frame.engine_frame, frame.source, frame.gpu.status])).toEqual(
      Array.from({ length: 59 }, (_, index) => [index + 1, 'mark', 'complete']),
    );
    expect(framesOf(file).at(-1).gpu.status).toBe('complete');

    const [{ capture }] = rowsOfType(file, 'frame_capture');
    const sources = capture.commands.map((command) =>
      command.after
        .filter((edge) => 'from' in edge)
        .map((edge) => `${edge.resource.label} of ${edge.from}`),
    );
    expect(sources).toEqual([[], ['forces of 0'], ['places of 1']]);

    // Lavapipe stamps with the monotonic clock, so the true drift is none.
    const sync = rowsOfType(file, 'clock_sync').at(-1);
    expect(Math.abs(sync.drift_ppm)).toBeLessThanOrEqual(sync.drift_uncertainty_ppm + 0.001);
    const onCpu = (ns) => ns + sync.offset_ns + (ns * sync.drift_ppm) / 1e6;
    for (const { spans, gpu, end_usec: endUs } of frames) {
      const encode = spans.find((span) => span.name === 'encode');
      expect(gpu.submit_ns[0]).toBeGreaterThan(encode.start_ns);
      expect(onCpu(gpu.commands[0].begin_ns) + sync.uncertainty_ns).toBeGreaterThan(
        gpu.submit_ns[0],
      );
      expect(onCpu(gpu.commands.at(-1).end_ns) - sync.uncertainty_ns).toBeLessThan(
        endUs * 1000 + 1000,
      );
    }
  });

  test('splitting keeps results and reference counts, and names parts by their groups', async () => {
    const { file, stdout } = await recordAsGuest([program('webgpu_guest'), 'split']);
    expect(stdout).toContain('0 buffers, 0 groups, 0 pipelines, 0 query sets, 0 queues, 0 devices');
    expect(namesIn(await reportOf(file))).toEqual([
      'outer › inner › mix',
      'outer › inner › stir',
      'outer › mix',
    ]);
    const frames = framesOf(file);
    expect([
      frames.length,
      frames[0].source,
      frames[0].split,
      frames[0].gpu.commands.length,
    ]).toEqual([41, 'burst', true, 3]);
    const uses = rowsOfType(file, 'frame_capture')[0].capture.commands.map((command) =>
      command.uses.map((use) => `${use.access} ${use.resource.label}`).sort(),
    );
    expect(uses).toContainEqual(['read arguments', 'read-write values']);
    expect(uses[0]).toEqual(['write arguments']);
  });

  test('errors and features are those of the bare program', async () => {
    const { file, stdout } = await recordAsGuest([program('webgpu_guest'), 'errors']);
    expect((await reportOf(file)).gpu_errors[0]).toMatchObject({ kind: 'validation', count: 10 });
    expect(stdout).toContain('1 features, timestamps 0');
    expect(stdout.match(/^error/gm).length).toBeGreaterThanOrEqual(10);
  });

  test('two devices are timed, and callbacks run only where the program allows', async () => {
    const { file, stdout } = await recordAsGuest([program('webgpu_guest'), 'devices']);
    expect(stdout).toMatch(/0 callbacks out of place\n$/);
    const commands = framesOf(file).flatMap((frame) => frame.gpu.commands);
    expect(new Set(commands.map((command) => command.device ?? 1))).toEqual(new Set([1, 2]));
    expect(commands.filter((command) => command.untimed)).toEqual([]);
  });

  test.each(['build', 'build-asan', 'build-tsan'])(
    'encoders on four threads, in %s',
    async (build) => {
      const env = {
        GPULAP_PROBE: join(root, build, 'libgpulap_webgpu.so'),
        ASAN_OPTIONS: 'detect_leaks=0',
        TSAN_OPTIONS: `suppressions=${import.meta.dirname}/tsan.supp`,
      };
      const { file } = await recordAsGuest(
        [join(root, build, 'programs/webgpu_guest'), 'threads'],
        [],
        env,
      );
      const commands = framesOf(file).flatMap((frame) => frame.gpu.commands);
      expect(commands.filter((command) => command.untimed)).toEqual([]);
      expect(framesOf(file).reduce((sum, frame) => sum + frame.gpu.submits, 0)).toBe(161);
      for (const command of [
        ['webgpu_guest', 'devices'],
        ['webgpu_example', '20'],
      ]) {
        const { status, stderr } = await record(
          [join(root, build, 'programs', command[0]), command[1]],
          [],
          { ...gpu(), ...env },
        );
        expect(status, stderr).toBe(0);
      }
    },
  );

  test("shares are within 5 points of hand-written queries, and the program's own queries are read", async () => {
    const sharesOf = (parts) => {
      const total = Object.values(parts).reduce((sum, ms) => sum + ms);
      return Object.fromEntries(
        Object.entries(parts).map(([name, ms]) => [name, (100 * ms) / total]),
      );
    };
    // The least time of each part, since other processes only ever add to a software GPU's.
    const leastShares = (file) => {
      const least = {};
      for (const command of framesOf(file).flatMap((frame) => frame.gpu.commands))
        if (!command.shares && command.name !== 'all')
          least[command.name] = Math.min(least[command.name] ?? Infinity, command.own_ns);
      return sharesOf(least);
    };
    const env = { ...gpu(), LP_NUM_THREADS: '1' };
    const byHand = record(
      [program('webgpu_passes'), 'hand', 'dispatches', '4', '100', '100'],
      [],
      env,
    );
    const { parts } = JSON.parse((await byHand).stdout);
    const measured = framesOf(byHand.file).slice(16);
    for (const [index, ms] of Object.values(parts).entries())
      expect(
        measured.reduce(
          (sum, frame) =>
            sum + frame.gpu.commands[index].end_ns - frame.gpu.commands[index].begin_ns,
          0,
        ) /
          100 /
          1e6,
      ).toBeCloseTo(ms, 5);
    const probed = record(
      [program('webgpu_passes'), 'bare', 'dispatches', '4', '200', '100'],
      [],
      env,
    );
    await probed;
    const found = leastShares(probed.file);
    for (const [name, share] of Object.entries(leastShares(byHand.file)))
      expect(Math.abs(found[name] - share), name).toBeLessThan(5);
  });

  test('a crash keeps the frames that were read back', async () => {
    const recording = record([program('webgpu_guest'), 'crash'], [], gpu());
    expect((await recording).status).toBe(139);
    expect(rowsOf(recording.file).at(-1)).toMatchObject({ reason: 'crashed', signal: 11 });
    expect((await reportOf(recording.file)).gpu.timed_frames).toBeGreaterThan(10);
  });

  test('SIGUSR1 opens and closes segments, each with its own frame capture', async () => {
    const recording = record([program('webgpu_example'), '-1'], [], gpu());
    const framesIn = (segment) =>
      framesOf(recording.file).filter((frame) => frame.segment === segment);
    await until(() => framesIn(1).length > 10);
    recording.child.kill('SIGUSR1');
    await until(() => framesIn(1).at(-1).partial);
    recording.child.kill('SIGUSR1');
    await until(() => framesIn(2).length > 10);
    recording.child.kill('SIGTERM');
    expect((await recording).status).toBe(143);
    expect(rowsOfType(recording.file, 'frame_capture').map((row) => row.segment)).toEqual([1, 2]);
    expect(
      framesIn(2)
        .slice(0, 3)
        .map((frame) => [frame.partial, frame.gpu.status, Object.keys(frame.cpu).length]),
    ).toEqual([
      [true, 'complete', 2],
      [false, 'complete', 2],
      [false, 'complete', 2],
    ]);
  });

  const pygfx = (...args) => [
    join(wgpu, 'bin/python'),
    join(import.meta.dirname, 'programs/pygfx_scene.py'),
    ...args,
  ];

  test('uploads, copies, waits and memory are counted', async () => {
    const script = join(import.meta.dirname, 'programs/transfers.py');
    const { file } = await recordAsGuest([join(wgpu, 'bin/python'), script]);
    const { counters, gpu: times, gpu_memory } = await reportOf(file);
    const totals = Object.fromEntries(counters.map(({ name, total }) => [name, total]));
    expect(totals).toMatchObject({ readback_bytes: 80, passes: 0, submits: 40, errors: 0 });
    expect(totals.upload_bytes).toBe(20 * (8 << 20));
    expect(totals.gpu_waits).toBeLessThanOrEqual(totals.submits);
    expect(times.parts.map(({ name }) => name)).toEqual(['copy to history']);
    expect(gpu_memory.resources.slice(0, 3)).toEqual([
      { kind: 'buffer', label: 'terrain', count: 1, bytes: 8 << 20 },
      { kind: 'buffer', label: 'history', count: 1, bytes: 8 << 20 },
      { kind: 'texture', label: 'sky', count: 1, bytes: 1 << 20 },
    ]);
  });

  test.each([
    ['offscreen', 'burst'],
    ['window', 'present'],
  ])('unmodified pygfx, %s', async (kind, source) => {
    const { file, stdout } = await recordAsGuest(pygfx(kind, '30'), [], { DISPLAY: display.name });
    expect(stdout).toMatch(/^[0-9a-f]{64}$/m);
    expect(
      framesOf(file).filter((frame) => frame.source === source && frame.gpu.status === 'complete')
        .length,
    ).toBeGreaterThanOrEqual(28);
    expect(rowsOfType(file, 'surface').some(({ width }) => width >= 160)).toBe(kind === 'window');
    const [{ capture }] = rowsOfType(file, 'frame_capture');
    // Which burst is captured depends on timing, and a lone copy waits for nothing in its frame.
    const edges = capture.commands.flatMap((command) => command.after);
    expect(edges.filter((edge) => source === 'burst' || 'from' in edge)).not.toEqual([]);
  });

  test('--measure times a window unpaced, says what it does not control, and ends the program', async () => {
    const recording = record(pygfx('window', '-1'), ['--measure', '--seconds', '0.3', '--json'], {
      ...gpu(),
      DISPLAY: display.name,
    });
    const { status, stdout, stderr } = await recording;
    expect([status, stderr]).toEqual([0, expect.stringContaining('Scene time is not under')]);
    const { reason, measurement, warnings } = JSON.parse(stdout);
    expect([reason, warnings.map((warning) => warning.code)]).toEqual([
      'measured',
      ['software_adapter'],
    ]);
    expect(measurement.gpu.median).toBeGreaterThan(0);
  });
});

test('a library with another interface gets its calls untouched, also from a plug-in', async () => {
  const folder = newFolder();
  const parameters = 'long a, long b, long c, long d, long e, long f, long g, double h';
  const sources = {
    'other.c': `void wgpuCreateInstance(void) {} unsigned wgpuGetVersion(void) { return 99u << 24; }
      double wgpuQueueSubmit(${parameters}) { return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + h; }`,
    'plug.c': `double wgpuQueueSubmit(${parameters}); double play(void) { return wgpuQueueSubmit(1, 2, 3, 4, 5, 6, 7, 0.5); }`,
    'main.c': `#include <dlfcn.h>\n#include <stdio.h>\nint main(void) { printf("%p ", dlsym(0, "wgpuQueueSubmit"));
      printf("%g\\n", ((double (*)(void))dlsym(dlopen("${folder}/plug.so", RTLD_NOW), "play"))()); }`,
  };
  for (const [name, source] of Object.entries(sources)) writeFileSync(join(folder, name), source);
  const built = await run(
    'sh',
    [
      '-c',
      `cc -shared -fPIC other.c -o other.so && cc -shared -fPIC plug.c ${folder}/other.so -o plug.so && cc main.c`,
    ],
    { cwd: folder },
  );
  expect(built.status, built.stderr).toBe(0);
  const { stdout, stderr } = await record([join(folder, 'a.out')]);
  expect(stdout).toBe('(nil) 140.5\n');
  expect(stderr).toMatch(/other.so is wgpu-native 99.0.0.*pass through untouched/);
});

test('a program with no device is told what to do instead', async () => {
  expect((await record(['true'])).stderr).toMatch(/Saw no device.*Zink.*SDK/);
});
