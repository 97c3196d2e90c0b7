// Times whole processes against each other.
import { strict as assert } from 'node:assert';
import { spawnSync } from 'node:child_process';

/** @param {number[]} values */
export const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1] ?? NaN;
/** @param {boolean} isMet */
export const verdict = (isMet) => (isMet ? 'met' : 'MISSED');
/** @param {string} text */
export const linesOf = (text) => text.trimEnd().split('\n');

/** @param {string[]} command */
export function runOnce(command) {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync('/usr/bin/time', ['-f', '%M', ...command], {
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
  assert.equal(status, 0, stderr);
  return {
    seconds: (performance.now() - start) / 1000,
    mib: Number(linesOf(stderr).at(-1)) / 1024,
    stdout,
  };
}

/**
 * Two whole processes, taking turns. The first turn only fills the page cache.
 * @param {[string[], string[]]} commands
 * @param {number} turns
 */
export function race(commands, turns) {
  const runs = Array.from({ length: turns + 1 }, () => commands.map(runOnce)).slice(1);
  /** @param {number} side */
  const resultOf = (side) => ({
    seconds: median(runs.map((turn) => turn[side]?.seconds ?? NaN)),
    mib: Math.max(...runs.map((turn) => turn[side]?.mib ?? NaN)),
    stdout: runs[0]?.[side]?.stdout ?? '',
  });
  return /** @type {const} */ ([resultOf(0), resultOf(1)]);
}
