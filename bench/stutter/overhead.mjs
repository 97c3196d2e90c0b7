// The time of a frame of 5,000 draws and of its callback, as the page measures them: with no gpulap,
// with the probe alone, and with the sampler too. Each figure is a median over rounds. With
// HARDWARE=1 the variants of a round run side by side, and otherwise in turns.
import { join } from 'node:path';
import { captures, isHardware, runPage } from '../pages.mjs';

const ROUNDS = Number(process.env.ROUNDS ?? 7);
/** @type {[name: string, options?: string[]][]} */
const VARIANTS = [
  ['bare'],
  ['bare again'],
  ['record --no-samples', ['--no-samples']],
  ['record', []],
];

/** @param {string} scene @returns {Promise<{callbackMs: number, frameMs: number}[]>} */
async function runRound(scene) {
  const runs = [];
  for (const [index, [, options]] of VARIANTS.entries()) {
    const file = options && join(captures, `many-draws-${index}.jsonl`);
    runs.push(runPage(`many_draws?${scene}`, { file, options, isIsolated: true }));
    if (!isHardware) await runs.at(-1);
  }
  return Promise.all(runs);
}

for (const scene of process.env.SCENE ? [process.env.SCENE] : ['three', 'bare']) {
  const rounds = [];
  while (rounds.length < ROUNDS) rounds.push(await runRound(scene));
  for (const key of /** @type {const} */ (['frameMs', 'callbackMs']))
    for (const [index, [name]] of VARIANTS.entries()) {
      const times = rounds.map((round) => round[index]?.[key] ?? NaN).sort((a, b) => a - b);
      const texts = times.map((ms) => ms.toFixed(3));
      console.log(`${scene}, ${key}, ${name}: ${texts[ROUNDS >> 1]} (${texts.join(', ')})`);
    }
}
