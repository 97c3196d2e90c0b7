// The detail `draw` on two engines: the shares of the dearest draws against what leaving each out
// saves, `compare` on a material that got slower, and pixels against the bare page's.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { answerOf, captures, isHardware, root, runPage } from '../pages.mjs';

const DRAW = ['--detail', 'draw'];
const size = isHardware ? 'full' : 'small';
const firstScript = readFileSync(join(root, 'bench/draws/leave_out.js'), 'utf8');

/** @param {string} page @param {string} name */
async function record(page, name) {
  const file = join(captures, `${name}.jsonl`);
  await runPage(page, { file, options: [...DRAW, '--frames', '240'] });
  return file;
}

for (const engine of ['three', 'babylon']) {
  const page = `yard_${engine}?${size}`;
  /** @type {number[]} */
  const saved = await runPage(page, { firstScript });
  /** @type {{draws: {name: string, number: number, pass_draws: number, percent: number}[]}} */
  const { draws } = answerOf('report', await record(page, engine));
  console.log(`${engine}: the dearest of ${saved.length} draws, in percent of the GPU's time`);
  const dearest = [...saved.entries()].sort((a, b) => b[1] - a[1]).slice(0, 3);
  for (const [index, share] of dearest) {
    const found = draws.find(
      (each) => each.number === index + 1 && each.pass_draws === saved.length,
    );
    const told = found ? `${found.percent.toFixed(1)}, ${found.name}` : 'DID NOT FIND IT';
    console.log(
      `  leaving out draw ${index + 1} saves ${(100 * share).toFixed(1)}; gpulap ${told}`,
    );
  }
}
console.log('Target on a hardware GPU: within 5 points');

for (const zinc of [1, 1.25]) {
  const file = await record(`yard_three?${size}&zinc=${zinc}`, `zinc-${zinc}`);
  /** @type {{parts: {name: string, verdict: string}[]}} */
  const { parts } = answerOf('compare', join(captures, 'three.jsonl'), file);
  const slower = parts.filter(({ verdict }) => verdict === 'regressed').map(({ name }) => name);
  console.log(
    `With ${zinc} times the loop in zinc, compare blames: ${slower.join(', ') || 'nothing'}`,
  );
}

for (const page of ['random_passes', 'draws_three?rich&orbit&rounds=9']) {
  const file = join(captures, 'pixels.jsonl');
  const isSame = isDeepStrictEqual(
    await runPage(page),
    await runPage(page, { file, options: DRAW }),
  );
  console.log(`${page}: pixels and errors are ${isSame ? 'the same' : 'DIFFERENT'}`);
}
