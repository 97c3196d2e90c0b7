// The detail `draw` in a program that uses wgpu-native.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FAULTS, randomPasses } from '../support/random_passes.js';
import {
  framesOf,
  hasCondaPackages,
  lavapipe,
  newFolder,
  record,
  reportOf,
  root,
  rowsOfType,
  run,
} from './support.js';

test.runIf(hasCondaPackages)(
  'random passes have the same pixels and errors when they are divided',
  async () => {
    const script = join(newFolder(), 'script.json');
    const passes = randomPasses(10, 'push_constant');
    // wgpu lets this fault through to the driver, which then crashes without any probe.
    delete passes.cases.openQuery;
    writeFileSync(script, JSON.stringify(passes));
    const command = [
      join(root, '.deps/pygfx/bin/python'),
      join(import.meta.dirname, 'programs/random_passes.py'),
      script,
    ];
    const env = { ...lavapipe, WGPU_BACKEND_TYPE: 'Vulkan' };
    const bare = await run(command[0], command.slice(1), { env });
    expect(bare.status, bare.stderr).toBe(0);
    const recording = record(command, ['--detail', 'draw', '--shaders'], env);
    const { status, stdout, stderr } = await recording;
    expect(status, stderr).toBe(0);
    expect(JSON.parse(stdout)).toEqual(JSON.parse(bare.stdout));

    const frames = framesOf(recording.file);
    for (const [name, [outcome, ...others]] of Object.entries(JSON.parse(stdout))) {
      expect([outcome.error !== null, others], name).toEqual([name in FAULTS, []]);
      if (name in FAULTS) continue;
      expect(outcome.shades, name).toBeGreaterThan(30);
      const pieces = frames.map(
        ({ gpu }) => gpu.commands.filter(({ label }) => label === name).length,
      );
      expect(Math.max(...pieces), name).toBeGreaterThan(8);
    }

    const { parts } = (await reportOf(recording.file)).gpu;
    expect(parts).toContainEqual(
      expect.objectContaining({ name: 'seed a › glass', triangles: expect.any(Number) }),
    );
    const { commands, stages, sources } = rowsOfType(recording.file, 'frame_capture')[0].capture;
    const { targets, calls } = commands.find(({ label }) => label === 'seed a');
    expect(targets).toContainEqual(
      expect.objectContaining({ role: 'depth', format: 'depth24plus-stencil8', width: 32 }),
    );
    expect(calls.length).toBeGreaterThanOrEqual(10);
    expect(sources[stages.find(({ entryPoint }) => entryPoint === 'shade').source]).toContain(
      'fn shade',
    );
  },
);
