import { beforeAll, expect, test } from 'vitest';
import { framesOf, useWorkbench } from './support/gpulap.js';

const bench = useWorkbench();
const SIZES = ['small', 'medium', 'large'];
let byHand, parts;

beforeAll(async () => {
  const { file, told } = await bench.recordUntilTold('accuracy');
  [byHand] = told;
  parts = framesOf(file).flatMap((frame) =>
    frame.gpu.commands.flatMap(
      (command) => command.shares ?? (frame.split && command.label === 'shared' ? [] : [command]),
    ),
  );
});

const timesOf = (name) => parts.filter((part) => part.name === name).map((part) => part.own_ns);

// Medians, since another process can hold up a software GPU for any one pass.
function sharesOf(samplesOf) {
  const medians = SIZES.map((size) => samplesOf(size).sort((a, b) => a - b)).map(
    (sorted) => sorted[sorted.length >> 1],
  );
  return medians.map((median) => (100 * median) / medians.reduce((sum, each) => sum + each));
}

test.each(['pass', 'dispatch'])(
  'the share of each %s is within 5 points of hand-written queries',
  (kind) => {
    const expected = sharesOf((size) => [...byHand[size]]);
    const shares = sharesOf((size) => timesOf(`${kind} ${size}`));

    expect(expected[2]).toBeGreaterThan(2 * expected[0]);
    shares.forEach((share, index) => expect(Math.abs(share - expected[index])).toBeLessThan(5));
  },
);

test("passes with the program's own queries get exactly the program's times", () => {
  for (const size of SIZES) expect(timesOf(`own ${size}`)).toEqual(byHand[size]);
});
