// A probe is a guest: a program observes the same with it as without.
import { beforeAll, describe, expect, test } from 'vitest';
import { framesOf, reportOf, useWorkbench } from './support/gpulap.js';

const bench = useWorkbench();
const namesOf = (report) => report.gpu.parts.map((part) => part.name);

describe.each([
  ['WebAssembly', 'guest'],
  ['JavaScript', 'guest?header=content-security-policy'],
])('awkward uses of WebGPU, with the recorder in %s', (_, page) => {
  let bare, probed, frames;
  beforeAll(async () => {
    bare = await bench.toldBare(page);
    const { file, told } = await bench.recordUntilTold(page);
    [probed] = told;
    frames = framesOf(file);
  });

  const FAULTY = [
    'unclosedGroup',
    'extraPop',
    'unbound',
    'overwrittenBadState',
    'lockedEncoder',
    'useAfterEnd',
    'throwingCallback',
  ];
  const SOUND = [
    'offsets',
    'immediates',
    'nestedGroups',
    'exceptions',
    'unknownMethod',
    'descriptors',
    'interleavedAndDropped',
    'errorScopes',
    'features',
    'requestedFeatures',
    'signatures',
    'globals',
    'destroyedDuringReadback',
  ];

  test.each([...SOUND, ...FAULTY])('%s', (name) => {
    expect(bare[name].errors.length > 0, bare[name].errors[0]).toBe(FAULTY.includes(name));
    expect(probed[name]).toEqual(bare[name]);
  });

  const piecesOf = (label) =>
    frames.map((frame) => frame.gpu.commands.filter((command) => command.label === label));
  const mostPieces = (label) => piecesOf(label).sort((a, b) => b.length - a.length)[0];

  test('those passes really were split', () => {
    expect(mostPieces('offsets').map((piece) => piece.name)).toEqual([
      'add',
      'add',
      'add',
      'flip',
      'flip',
    ]);
    expect(mostPieces('nestedGroups').map((piece) => piece.name)).toEqual([
      'add',
      'outer › add',
      'outer › inner › flip',
    ]);
    expect(mostPieces('immediates')).toHaveLength(3);
  });

  test('a method that the probe does not know keeps the pass whole', () => {
    const hasUnknownMethods = bare.unknownMethod.results[0][0].length > 0;
    expect(mostPieces('unknownMethod')).toHaveLength(hasUnknownMethods ? 1 : 2);
  });

  test('only submitted encoders appear, in the order of the submit', () => {
    const labels = frames.flatMap((frame) => frame.gpu.commands.map((command) => command.label));
    expect([...new Set(labels.filter((label) => label?.startsWith('interleaved')))]).toEqual([
      'interleaved 1',
      'interleaved 0',
    ]);
  });

  test('a pass whose submit was invalid gets no time', () => {
    expect(
      piecesOf('unbound')
        .flat()
        .map((piece) => piece.own_ns)
        .filter((time) => time !== null),
    ).toEqual([]);
    expect(mostPieces('inherited')[0].own_ns).not.toBeNull();
  });
});

test.each([
  ['', true],
  ['content-security-policy', false],
  ['content-security-policy-report-only', false],
])('with the header "%s", the recorder breaks no policy', async (header, isWebAssembly) => {
  const { told } = await bench.recordUntilTold(`policy?header=${header}`);
  expect(told).toEqual([{ isWebAssembly, errors: [] }]);
});

test('three.js with post-processing draws the same pixels', async () => {
  const bare = await bench.toldBare('three_bloom');
  const { file, told } = await bench.recordUntilTold('three_bloom');
  expect(bare.shades).toBeGreaterThan(50);
  expect(bare.errors).toEqual([]);
  expect(told[0]).toEqual(bare);
  expect(namesOf(await reportOf(file))).toEqual(
    expect.arrayContaining([expect.stringMatching(/Bloom/), 'output']),
  );
});

test('TypeGPU computes the same buffer', async () => {
  const bare = await bench.toldBare('typegpu_waves');
  const { file, told } = await bench.recordUntilTold('typegpu_waves');
  expect(new Set(bare.cells).size).toBe(64);
  expect(told[0]).toEqual(bare);
  expect(namesOf(await reportOf(file)).sort()).toEqual(['settle', 'stir']);
});
