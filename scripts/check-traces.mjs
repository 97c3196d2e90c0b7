// Holds `gpulap stats` to the answers in a folder, where FILE.expected.json lies beside each FILE.
// Usage: node scripts/check-traces.mjs FOLDER [GPULAP]
// An answer is {"kind": "trace", "unmatched", "names": {NAME: [count, sum_ns, min_ns, max_ns]}} or
// {"kind": "cpuprofile", "self_samples": {NAME: count}}.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual } from 'node:util';

const ENDING = '.expected.json';
const [folder, binary = fileURLToPath(new URL('../build/gpulap', import.meta.url))] =
  process.argv.slice(2);

// Numbers stay text, since a double would round the large ones.
/** @param {string} text */
const parseExactly = (text) =>
  JSON.parse(
    text.replace(/"(?:[^"\\]|\\.)*"|(-?\d[\d.]*)/g, (all, number) =>
      number ? `"${number}"` : all,
    ),
  );

/** @type {(file: string, expected: {kind: string, unmatched?: string, names: object, self_samples: object}) => string | null} */
function findFault(file, expected) {
  const isProfile = expected.kind === 'cpuprofile';
  const run = spawnSync(
    binary,
    ['stats', file, '--json', '--kind', isProfile ? 'samples' : 'sync'],
    { encoding: 'utf8', maxBuffer: 1 << 30 },
  );
  if (run.status !== 0) return run.error?.message ?? run.stderr.trim();
  /** @type {{groups: (Record<string, string> & {key: string})[], warnings: Record<string, string>[]}} */
  const { groups, warnings } = parseExactly(run.stdout);
  const found = new Map(
    groups.map((group) => [
      group.key,
      isProfile ? group.count : [group.count, group.sum_ns, group.min_ns, group.max_ns],
    ]),
  );
  const wanted = new Map(Object.entries(isProfile ? expected.self_samples : expected.names));
  for (const name of new Set([...wanted.keys(), ...found.keys()]))
    if (!isDeepStrictEqual(found.get(name), wanted.get(name)))
      return `'${name}' is ${found.get(name)}, not ${wanted.get(name)}`;
  const unmatched = warnings
    .filter(({ code }) => code === 'unmatched_end' || code === 'unclosed_span')
    .reduce((sum, { count }) => sum + Number(count), 0);
  return unmatched === Number(expected.unmatched ?? 0)
    ? null
    : `${unmatched} unmatched events, not ${expected.unmatched}`;
}

if (!folder) {
  console.error('usage: node scripts/check-traces.mjs FOLDER [GPULAP]');
  process.exit(2);
}
const answers = readdirSync(folder).filter((name) => name.endsWith(ENDING));
let matched = 0;
for (const answer of answers) {
  const name = answer.slice(0, -ENDING.length);
  const fault = findFault(
    join(folder, name),
    parseExactly(readFileSync(join(folder, answer), 'utf8')),
  );
  if (fault) console.log(`FAIL ${name}: ${fault}`);
  else matched++;
}
console.log(`${matched} of ${answers.length} files match their answers`);
process.exit(answers.length && matched === answers.length ? 0 : 1);
