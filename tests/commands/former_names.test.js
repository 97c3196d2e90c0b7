// Limits and captures that use the names of version 0.1 still match.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gpulap, newFolder } from '../native/support.js';

/** @param {(frame: number) => Record<string, number>} passesOf @param {string[][]} renames */
function capture(passesOf, renames = []) {
  const frames = Array.from({ length: 120 }, (_, frame) => {
    const passes = Object.entries(passesOf(frame));
    const commands = passes.map(([name, ms]) => ({ name, kind: 'render', own_ns: ms * 1e6 }));
    const busy_ms = passes.reduce((sum, [, ms]) => sum + ms, 0);
    const gpu = { status: 'complete', busy_ms, commands };
    return { type: 'frame', segment: 1, start_usec: frame * 20000, frame_ms: 20, gpu };
  });
  const rows = [
    { type: 'run', schema_version: 1 },
    ...renames.map(([name, former]) => ({ type: 'rename', name, former })),
    ...frames,
  ];
  const file = join(newFolder(), 'capture.jsonl');
  writeFileSync(file, rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
  return file;
}

const RENAMES = [
  ['output', 'renderPipeline_a_1'],
  ['output', 'renderPipeline_a_1, renderPipeline_b_2'],
  ['forces', 'computeGroup_676'],
  ['render to canvas', 'main'],
  ['shadow map', 'main'],
];
const today = (forces) =>
  capture(() => ({ output: 4, forces, 'render to canvas': 1, 'shadow map': 2 }), RENAMES);

test('a limit on a former name holds all that had that name, in a .lap file too', async () => {
  const file = today(2);
  await gpulap(['convert', file, '-o', `${file}.lap`]);
  for (const each of [file, `${file}.lap`]) {
    const limits = ['--part', 'main=2.5', '--part', 'computeGroup_#=2.5'];
    const { checks } = JSON.parse((await gpulap(['check', each, ...limits, '--json'])).stdout);
    expect(checks.slice(-2).map(({ value, passed }) => [value, passed])).toEqual([
      [3, false],
      [2, true],
    ]);
  }
});

test('an old capture is compared part by part with a new one', async () => {
  const old = capture((frame) => ({ [RENAMES[frame % 2][1]]: 4, computeGroup_99: 2, main: 3 }));
  const { parts } = JSON.parse((await gpulap(['compare', old, today(5), '--json'])).stdout);
  expect(Object.fromEntries(parts.map(({ name, verdict }) => [name, verdict]))).toEqual({
    forces: 'regressed',
    output: 'unchanged',
    main: 'unchanged',
  });
});
