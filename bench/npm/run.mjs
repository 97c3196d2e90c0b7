// Usage: node run.mjs PROJECT_FOLDER
import { strict as assert } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LOOPBACK_ONLY } from '../../tests/web/support/browser_flags.js';

const [root = '.'] = process.argv.slice(2);
const TURNS = 5;
const folder = mkdtempSync(join(tmpdir(), 'lap-bench-'));
const native = [join(root, 'build/gpulap')];
/** @param {boolean} isMet */
const verdict = (isMet) => (isMet ? 'met' : 'MISSED');

/** @param {string[]} command */
const outputOf = ([program = '', ...words]) =>
  execFileSync(program, words, {
    cwd: folder,
    encoding: 'utf8',
    maxBuffer: 1 << 28,
    stdio: 'pipe',
  });

/**
 * The median seconds of each side, which take turns.
 * @param {(() => unknown)[]} sides
 */
function race(...sides) {
  const turns = Array.from({ length: TURNS }, () =>
    sides.map((side) => {
      const start = performance.now();
      side();
      return (performance.now() - start) / 1000;
    }),
  );
  return sides.map(
    (_, side) => turns.map((turn) => turn[side] ?? NaN).sort((a, b) => a - b)[TURNS >> 1] ?? NaN,
  );
}

try {
  writeFileSync(join(folder, 'package.json'), '{}');
  const [packed] = JSON.parse(outputOf(['npm', 'pack', '--ignore-scripts', '--json', root]));
  const megabytes = packed.unpackedSize / 1e6;
  console.log(
    `Package: ${(packed.size / 1e6).toFixed(2)} MB, ${megabytes.toFixed(2)} MB unpacked. Under 3: ${verdict(megabytes < 3)}`,
  );
  outputOf(['npm', 'install', '--offline', '--no-audit', packed.filename]);

  /** @param {string[]} command */
  const recordAndReport = (command) => () => {
    const flags = LOOPBACK_ONLY.map((flag) => `--browser-arg=${flag}`);
    outputOf([
      ...command,
      'record',
      join(root, 'examples/demo'),
      '--headless',
      '--seconds',
      '5',
      '--force',
      '-o',
      'run.jsonl',
      ...flags,
    ]);
    assert.match(outputOf([...command, 'report', 'run.jsonl']), /fps/);
  };
  const [npx = NaN, nativeFirst = NaN] = race(
    recordAndReport(['npx', '--no', '--', 'gpulap']),
    recordAndReport(native),
  );
  console.log(
    `A 5 s recording and its report: npx ${npx.toFixed(1)} s, native ${nativeFirst.toFixed(1)} s. Under 10 s: ${verdict(npx < 10)}`,
  );

  outputOf([join(root, 'build/bench_generate'), '300', 'trace.json', 'trace.tsv']);
  /** @param {string[]} command */
  const stats = (command) => () =>
    outputOf([...command, 'stats', 'trace.json', '--json', '--threads', '1']);
  const sides = [stats([join(folder, 'node_modules/.bin/gpulap')]), stats(native)];
  assert.equal(sides[0]?.(), sides[1]?.());
  const [packaged = NaN, nativeStats = NaN] = race(...sides);
  const ratio = nativeStats / packaged;
  console.log(
    `stats of 300 MB on one thread: package ${packaged.toFixed(2)} s, native ${nativeStats.toFixed(2)} s, ${ratio.toFixed(2)} times as fast. At least a third: ${verdict(ratio >= 1 / 3)}`,
  );
} finally {
  rmSync(folder, { recursive: true });
}
