// The Vulkan layer on lavapipe, with scenes that use Vulkan in awkward ways.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  complaintsIn,
  framesOf,
  hasCondaPackages,
  lavapipe,
  program,
  record,
  reportOf,
  root,
  rowsOf,
  rowsOfType,
  run,
  until,
  validated,
  withLayers,
} from './support.js';

const guest = program('vulkan_guest');
const oddQueues = (env = {}) => ({
  ...withLayers({ VK_LAYER_odd_queues: program('libodd_queues.so') }),
  ...env,
});
const wholeFrames = (file) =>
  framesOf(file).filter(
    (frame) => !frame.partial && frame.source !== 'burst' && frame.gpu?.submits,
  );
const namesOf = (frame) => frame.gpu.commands.map((command) => command.name);
const codesOf = (report) => report.warnings.map((warning) => warning.code);

/** Those with more commands than the others. One that stalls is not marked as split. */
function dividedAmong(frames) {
  const wholeCount = Math.min(...frames.map(({ gpu }) => gpu.commands.length));
  const divided = frames.filter(({ gpu }) => gpu.commands.length > wholeCount);
  for (const { split, frame_ms } of divided) expect(split || frame_ms > 20).toBe(true);
  return divided;
}

/** The scene must print what it does without the layer. By default that includes what validation says. */
async function play(scene, { frames = 12, flags = [], env = validated() } = {}) {
  const words = [scene, String(frames)];
  const recording = record([guest, ...words], flags, { ...lavapipe, ...env });
  const [bare, recorded] = await Promise.all([
    run(guest, words, { env: { ...lavapipe, ...env } }),
    recording,
  ]);
  expect([bare.status, complaintsIn(bare)], bare.stderr).toEqual([0, []]);
  expect([recorded.status, recorded.stdout], recorded.stderr).toEqual([0, bare.stdout]);
  return recording.file;
}

/** Every whole frame has these commands, each with times of its own. */
function expectCommands(file, names) {
  const frames = wholeFrames(file);
  expect(frames.length).toBeGreaterThanOrEqual(10);
  for (const frame of frames)
    expect([frame.gpu.status, namesOf(frame)]).toEqual(['complete', names]);
  const commands = frames.flatMap((frame) => frame.gpu.commands);
  expect(commands.filter((command) => command.untimed)).toEqual([]);
  expect(new Set(commands.map((command) => `${command.device} ${command.begin_ns}`)).size).toBe(
    commands.length,
  );
  return frames;
}

test('the layer exports one function, and needs only libc', async () => {
  const layer = join(root, 'build/vulkan/libgpulap_vulkan.so');
  expect((await run('nm', ['-D', '--defined-only', '-j', layer])).stdout).toBe(
    'vkNegotiateLoaderLayerInterfaceVersion\n',
  );
  expect(
    (await run('readelf', ['-d', layer])).stdout.match(/(?<=Shared library: \[)lib[^\]]+/g),
  ).toEqual(['libc.so.6']);
});

describe.runIf(hasCondaPackages)('with lavapipe', () => {
  test('the validation that these tests rely on does complain', async () => {
    // This scene destroys a device before its objects.
    const result = await run(guest, ['devices', '2'], { env: { ...lavapipe, ...validated() } });
    expect(complaintsIn(result)).toEqual(['VUID-vkDestroyDevice-device-05137']);
  });

  test('a buffer that is recorded once gets new times from each of its runs', async () => {
    // Enough submits for the layer to use its own command buffers again.
    const frames = expectCommands(
      await play('reuse', { frames: 80 }),
      Array(4).fill(['step', 'target']).flat(),
    );
    expect(frames[5].counters).toMatchObject({
      submits: 2,
      passes: 8,
      dispatches: 4,
      draws: 8,
      triangles: 8,
    });
  });

  test('secondary buffers are timed inside and outside a pass, also when one runs twice', async () => {
    const names = ['twice', 'kept', 'twice', 'secondary command buffer', 'stereo'];
    const frames = expectCommands(await play('secondaries'), names);
    expect(frames[5].counters).toMatchObject({ dispatches: 5, draws: 2, triangles: 3 });
  });

  test('a suspended pass and its label go on in the next buffer', async () => {
    expect(expectCommands(await play('suspended'), ['scene'])[5].counters.draws).toBe(3);
  });

  test('large transfers are timed, and all are counted', async () => {
    const names = ['copy to values', 'copy to target', 'blit to 128×128 rgba8unorm'];
    expect(expectCommands(await play('transfers'), names)[5].counters).toMatchObject({
      upload_bytes: 4 * 65536 + 4 * 128 * 128,
      readback_bytes: 1024,
      passes: 0,
    });
  });

  test('a run of dispatches is split now and then, and rays are a pass', async () => {
    const frames = wholeFrames(await play('names', { frames: 20 }));
    const divided = dividedAmong(frames);
    const whole = frames.findLast((frame) => !divided.includes(frame));
    expect(whole.split).toBe(false);
    expect(namesOf(divided[0])).toEqual([
      'world › light',
      'world › heavy',
      'world › target',
      'reflections',
    ]);
    expect(whole.gpu.commands[0].shares.map((share) => share.name)).toEqual([
      'world › light',
      'world › heavy',
    ]);
    expect(divided.length).toBeLessThan(5);
  });

  test.each([
    ['suspended', ['scene › cheap', 'scene › dear']],
    ['secondaries', ['stereo › eyes']],
    ['reuse', ['target › sky', 'target › water']],
  ])('--detail draw divides the passes of %s', async (scene, names) => {
    const file = await play(scene, { frames: 24, flags: ['--detail', 'draw'] });
    const split = dividedAmong(wholeFrames(file)).at(-1);
    expect(split.gpu.status).toBe('complete');
    const shares = split.gpu.commands.flatMap((command) => command.shares ?? []);
    expect(shares.map((share) => share.name)).toEqual(expect.arrayContaining(names));
  });

  test('debug markers are offered where the driver has none', async () => {
    const env = { ...lavapipe, ...oddQueues() };
    expect((await run(guest, ['markers', '1'], { env })).stderr).toBe(
      'VK_EXT_debug_marker gave -7\n',
    );
    const recording = record([guest, 'markers', '12'], [], env);
    expect((await recording).status).toBe(0);
    expectCommands(recording.file, ['named', 'marked']);
  });

  test('a device may end while another goes on', async () => {
    const frames = wholeFrames(await play('devices', { env: {} }));
    const devicesOf = (frame) =>
      frame.gpu.commands.map(({ name, device = 1, untimed }) => [name, device, untimed]);
    expect(devicesOf(frames[3])).toEqual([
      ['first', 1, undefined],
      ['second', 2, undefined],
    ]);
    expect(devicesOf(frames.at(-1))).toEqual([['first', 1, undefined]]);
  });

  test('each queue has its own times', async () => {
    const file = await play('queues', { env: oddQueues() });
    const frames = expectCommands(file, ['clear of queue 0', 'clear of queue 1']);
    expect(frames[5].gpu.devices.map(({ device }) => device)).toEqual([1, 2]);
    expect(rowsOfType(file, 'device').map(({ label }) => label)).toEqual([
      'graphics queue 0 of family 0',
      'graphics queue 1 of family 0',
    ]);
  });

  test('one buffer on two queues at once is not timed, and that is said', async () => {
    const file = await play('two_queues', { env: oddQueues() });
    expect(new Set(wholeFrames(file).map((frame) => frame.gpu.status))).toEqual(
      new Set(['dropped']),
    );
    expect(codesOf(await reportOf(file))).toEqual(
      expect.arrayContaining(['commands_not_timed', 'dropped_frames']),
    );
  });

  test('a queue with no timestamps has its work listed, and that is said', async () => {
    const file = await play('scopes', { env: oddQueues({ ODD_VALID_BITS: '0' }) });
    expect(wholeFrames(file)[5].gpu.commands).toMatchObject([
      { name: 'step', untimed: 'no_timer' },
    ]);
    expect(codesOf(await reportOf(file))).toContain('queue_not_timed');
  });

  // Lavapipe stamps with the monotonic clock, so the true offset between the clocks is known.
  test.each([
    ['calibrated', {}],
    ['by submits', { ODD_NO_CALIBRATION: '1' }],
  ])('the clocks are aligned, %s', async (way, env) => {
    // This scene is busy for a while in one frame, so it lasts for several calibrations.
    const file = await play('window', { frames: 40, env: oddQueues(env) });
    const sync = rowsOfType(file, 'clock_sync').at(-1);
    const onCpu = (ns) => ns + sync.offset_ns + (ns * sync.drift_ppm) / 1e6;
    const frames = wholeFrames(file).map((frame) => frame.gpu);
    for (const [
      index,
      {
        commands: [pass],
        submit_ns: submits,
      },
    ] of frames.slice(0, -1).entries()) {
      expect(onCpu(pass.begin_ns) + sync.uncertainty_ns).toBeGreaterThan(submits[0]);
      expect(onCpu(pass.end_ns) - sync.uncertainty_ns).toBeLessThan(frames[index + 1].submit_ns[0]);
    }
    expect(Math.abs(sync.drift_ppm)).toBeLessThanOrEqual(sync.drift_uncertainty_ppm + 0.001);
    // Its calibration reads one clock once, while a submit takes microseconds to reach its thread.
    expect(sync.uncertainty_ns < 500).toBe(way === 'calibrated');
  });

  test('times are in ticks of the period, and agree with hand-written queries', async () => {
    const recording = record([program('vulkan_passes'), 'hand', 'compute', '4', '20', '300'], [], {
      ...lavapipe,
      ...oddQueues({ ODD_PERIOD_NS: '0.25', ODD_VALID_BITS: '40' }),
    });
    const { parts } = JSON.parse((await recording).stdout);
    // Each of the layer's timestamps follows one of the program's. Without the period the ratio would be 4.
    const commands = framesOf(recording.file)
      .flatMap((frame) => frame.gpu.commands)
      .slice(-80);
    const totalMs =
      commands.reduce((sum, command) => sum + command.end_ns - command.begin_ns, 0) / 20e6;
    const ratio = totalMs / Object.values(parts).reduce((sum, ms) => sum + ms);
    expect(commands.slice(0, 4).map((command) => command.name)).toEqual(Object.keys(parts));
    expect(ratio).toBeGreaterThan(0.5);
    expect(ratio).toBeLessThan(2);
  });

  test('presents end frames, and waits, memory and causes are known', async () => {
    const file = await play('window', { frames: 40 });
    const frames = wholeFrames(file);
    expect(new Set(frames.map((frame) => frame.source))).toEqual(new Set(['present']));
    const late = frames.find((frame) => frame.counters.pipelines_created);
    expect(late.counters.gpu_memory_bytes - frames[0].counters.gpu_memory_bytes).toBe(16 << 20);
    expect(late.evidence).toContainEqual(
      expect.objectContaining({ kind: 'compile', name: 'late' }),
    );
    const report = await reportOf(file, '--worst', '40');
    const busy = report.worst_frames
      .flatMap((frame) => frame.causes)
      .filter((cause) => cause.name === 'presenting thread');
    expect(Math.max(...busy.map((cause) => cause.ms))).toBeGreaterThan(140);
    expect(report.waits.present_ms).toBeGreaterThan(0);
    expect(report.gpu_memory).toMatchObject({
      estimate: false,
      resources: [{ kind: 'heap', label: 'heap 0 (device-local)' }],
    });
    expect(rowsOfType(file, 'surface')).toMatchObject([{ width: 320, height: 240 }]);
  });

  test('polling a fence until it is signalled is a wait, and ends a burst', async () => {
    const bursts = framesOf(await play('polling')).filter(
      (frame) => frame.gpu && namesOf(frame).includes('step'),
    );
    expect(bursts.map((frame) => [namesOf(frame), frame.counters.gpu_waits])).toEqual(
      Array(12).fill([['step'], 1]),
    );
  });

  test('--measure ends the program with a measurement', async () => {
    const { status, stdout, stderr } = await record(
      [guest, 'window', '-1'],
      ['--measure', '--seconds', '0.2', '--json'],
      lavapipe,
    );
    expect(status, stderr).toBe(0);
    expect(JSON.parse(stdout).measurement.gpu.median).toBeGreaterThan(0);
  });

  test("the SDK's scopes are in the same frames, also after a fork", async () => {
    const frames = expectCommands(await play('fork', { env: {} }), ['step']);
    expect(frames.map((frame) => frame.cpu.work.calls)).toEqual(Array(24).fill(1));
  });

  test('a crash keeps the capture', async () => {
    const recording = record([guest, 'crash', '20'], [], lavapipe);
    await until(() => wholeFrames(recording.file).length === 20);
    recording.child.stdin.end();
    expect((await recording).status).toBe(139);
    expect(rowsOf(recording.file).at(-1)).toMatchObject({ reason: 'crashed', signal: 11 });
    expectCommands(recording.file, ['step']);
  });

  test.each(['reuse', 'window'])(
    'a segment that opens late times the buffers of %s',
    async (scene) => {
      const recording = record([guest, scene, '-1'], ['--paused', '--detail', 'draw'], {
        ...lavapipe,
        ...validated(),
      });
      const children = `/proc/${recording.child.pid}/task/${recording.child.pid}/children`;
      const hasLayerThread = async (pid) =>
        /^gpulap$/m.test(
          (
            await run('sh', [
              '-c',
              `grep -q vulkan_guest /proc/${pid}/comm && cat /proc/${pid}/task/*/comm`,
            ])
          ).stdout,
        );
      await until(async () =>
        (
          await Promise.all(readFileSync(children, 'utf8').trim().split(' ').map(hasLayerThread))
        ).includes(true),
      );
      for (const segment of [1, 2]) {
        const frames = () =>
          framesOf(recording.file).filter((frame) => frame.segment === segment && frame.gpu);
        recording.child.kill('SIGUSR1');
        await until(() => frames().length > 30);
        recording.child.kill('SIGUSR1');
        await until(() => frames().at(-1).partial);
        expect(
          new Set(
            frames()
              .slice(-20, -1)
              .map((frame) => frame.gpu.status),
          ),
        ).toEqual(new Set(['complete']));
      }
      recording.child.kill('SIGTERM');
      expect(complaintsIn(await recording)).toEqual([]);
    },
  );

  test.each(['build', 'build-asan', 'build-tsan'])(
    'four threads record at once, in %s',
    async (build) => {
      const env = {
        ...lavapipe,
        GPULAP_PROBE: join(root, build, 'libgpulap_webgpu.so'),
        GPULAP_LAYER: join(root, build, 'vulkan'),
        ASAN_OPTIONS: 'detect_leaks=0',
        TSAN_OPTIONS: `suppressions=${import.meta.dirname}/tsan.supp`,
      };
      const scenes =
        build === 'build' ? [] : ['reuse', 'secondaries', 'transfers', 'devices', 'window'];
      for (const scene of ['threads', ...scenes]) {
        const recording = record(
          [join(root, build, 'programs/vulkan_guest'), scene, '20'],
          ['--detail', 'draw'],
          env,
        );
        const { status, stderr } = await recording;
        expect(status, stderr).toBe(0);
        if (scene !== 'threads') continue;
        const commands = framesOf(recording.file).flatMap((frame) => frame.gpu?.commands ?? []);
        expect(commands.filter(({ name, untimed }) => name === 'job' && !untimed)).toHaveLength(
          4 * 20 * 20,
        );
      }
    },
  );

  test('--probe webgpu leaves a Vulkan program alone', async () => {
    const file = await play('scopes', { flags: ['--probe', 'webgpu'], env: {} });
    expect(framesOf(file).map((frame) => frame.gpu)).toEqual(Array(14).fill(undefined));
  });
});
