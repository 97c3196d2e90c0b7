import { beforeAll, expect, test } from 'vitest';
import { framesOf, useWorkbench } from './support/gpulap.js';

const bench = useWorkbench();
const SIZES = ['small', 'medium', 'large'];
let byHand, commands;

beforeAll(async () => {
  const { file, told } = await bench.recordUntilTold('accuracy');
  [byHand] = told;
  commands = framesOf(file).flatMap((frame) => frame.gpu.commands);
});

const ownTimes = (parts, name) =>
  parts.filter((part) => part.name === name).map((part) => part.own_ns);
const timesOf = (name) => ownTimes(commands, name);
const quantile = (samples, share) =>
  [...samples].sort((a, b) => a - b)[Math.floor(samples.length * share)];

// From the faster samples: another process can hold up a software GPU in any pass, and more often
// in a long one.
function sharesOf(samplesOf) {
  const times = SIZES.map((size) => quantile(samplesOf(size), 0.15));
  return times.map((time) => (100 * time) / times.reduce((sum, each) => sum + each));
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

test('a shared pass is divided in the order of its work', () => {
  const shares = commands.flatMap((command) => command.shares ?? []);
  const [small, , large] = SIZES.map((size) => quantile(ownTimes(shares, `dispatch ${size}`), 0.5));
  expect(large).toBeGreaterThan(1.5 * small);
});
