// How often `gpulap compare` is right about real recordings of scene.html. With FOLDER set, the
// recordings are kept there, and those that it already has are used again. With NATIVE set, they
// are of scene.c, which needs a hardware GPU. With HARDWARE set, the page has more work,
// runs on a hardware GPU, and the planted pass gets 15% more work in place of 25%.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LOOPBACK_ONLY } from '../../tests/web/support/browser_flags.js';

const ROUNDS = Number(process.env.ROUNDS ?? 20);
const FRAMES = process.env.FRAMES ?? '150';
const HARDWARE = Boolean(process.env.HARDWARE);
const PLANTED = ['lighting', 'particles', 'shadows', 'bloom'];
const root = fileURLToPath(new URL('../..', import.meta.url));
const folder = process.env.FOLDER ?? mkdtempSync(join(tmpdir(), 'lap-bench-'));
mkdirSync(folder, { recursive: true });

/** @param {string[]} words */
function gpulap(...words) {
  const { status, stdout, stderr } = spawnSync(join(root, 'build/gpulap'), words, {
    encoding: 'utf8',
  });
  if (status !== 0 && status !== 1) throw new Error(`gpulap ended with ${status}: ${stderr}`);
  return stdout;
}

/**
 * @param {string} name
 * @param {string} [heavier] the pass that gets more work
 */
function record(name, heavier = '') {
  const file = join(folder, `${name}.jsonl`);
  if (existsSync(file)) return file;
  const draft = join(folder, 'draft.jsonl');
  const page = [
    join(root, `bench/compare/scene.html?more=${heavier}${HARDWARE ? '&full' : ''}`),
    ...['--frames', FRAMES, '--headless', HARDWARE ? '--hardware' : '--software'],
    ...LOOPBACK_ONLY.map((flag) => `--browser-arg=${flag}`),
  ];
  const native = ['--', join(root, 'build/programs/compare_scene'), FRAMES, heavier];
  gpulap('record', '--force', '-o', draft, ...(process.env.NATIVE ? native : page));
  renameSync(draft, file);
  return file;
}

/** @typedef {{name: string, verdict: string, base_ms: number, new_ms: number}} Row */

/**
 * What gpulap names, and what a plain rule names: a mean that rose by more than 10%.
 * @param {string[]} bases
 * @param {string[]} news
 */
function judge(bases, news) {
  /** @type {{verdict: string, totals: Row[], parts: Row[]}} */
  const { verdict, totals, parts } = JSON.parse(
    gpulap(
      ...['compare', '--json'],
      ...bases.flatMap((file) => ['--base', file]),
      ...news.flatMap((file) => ['--new', file]),
    ),
  );
  /** @param {Row} row */
  const rose = (row) => row.new_ms > 1.1 * row.base_ms;
  /** @param {Row[]} rows */
  const names = (rows) => rows.map((row) => row.name).join();
  return {
    gpulap: {
      alarm: verdict === 'regressed',
      named: names(parts.filter((row) => row.verdict === 'regressed')),
    },
    'a mean 10% higher': {
      alarm: [...totals, ...parts].some(rose),
      named: names(parts.filter(rose)),
    },
  };
}

/**
 * @param {string} title
 * @param {{outcome: ReturnType<typeof judge>, planted?: string}[]} trials
 */
function tell(title, trials) {
  const counts = /** @type {const} */ (['gpulap', 'a mean 10% higher']).map((rule) => {
    const hits = trials.filter(({ outcome, planted }) =>
      planted ? outcome[rule].named === planted : outcome[rule].alarm,
    );
    return `${rule}: ${hits.length}`;
  });
  console.log(`${title}, of ${trials.length}`.padEnd(62), counts.join('   '));
}

try {
  const plain = [record('plain-0')];
  /** @type {{planted: string, file: string, before: number}[]} */
  const heavy = [];
  for (let round = 0; round < ROUNDS; round++) {
    const planted = PLANTED[round % PLANTED.length] ?? '';
    plain.push(record(`plain-${2 * round + 1}`));
    heavy.push({ planted, file: record(`${planted}-${round}`, planted), before: plain.length - 1 });
    plain.push(record(`plain-${2 * round + 2}`));
  }
  /** @param {number} first @param {number} count @param {number} [step] */
  const some = (first, count, step = 1) =>
    Array.from({ length: count }, (_, i) => plain[(first + i * step) % plain.length] ?? '');
  tell(
    'One a side: false alarms',
    plain.slice(1).map((file, i) => ({ outcome: judge(some(i, 1), [file]) })),
  );
  tell(
    'One a side: the planted pass and no other',
    heavy.map(({ planted, file, before }) => ({
      planted,
      outcome: judge(some(before, 1), [file]),
    })),
  );
  tell(
    'Three a side: false alarms',
    plain.slice(1).map((_, i) => ({ outcome: judge(some(i, 3, 2), some(i + 1, 3, 2)) })),
  );
  tell(
    'Three a side: the planted pass and no other',
    heavy.map(({ planted, before }, round) => {
      const same = heavy.filter((other) => other.planted === planted);
      const news = [0, 1, 2].map(
        (i) => same[(Math.floor(round / PLANTED.length) + i) % same.length]?.file ?? '',
      );
      return { planted, outcome: judge(some(before, 3, 2), news) };
    }),
  );
  console.log(
    `Targets: at most ${HARDWARE ? 1 : 2} false alarms of 40, and the pass alone in at least 19 of 20`,
  );
} finally {
  if (!process.env.FOLDER) rmSync(folder, { recursive: true });
}
