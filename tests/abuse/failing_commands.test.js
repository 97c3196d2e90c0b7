// Whichever allocation or write fails, a command gives its usual result or says what went wrong.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newFolder, root, run } from '../native/support.js';
import { failEachCall, failing, isThorough, stored, timeout } from './support.js';

const most = isThorough ? Infinity : 6;
const CAUSES = { allocation: /memory/i, write: /No space left/ };
const seed = (name) => join(root, 'tests/fuzz/seeds', name);
const EARLIER = Buffer.from('an earlier file');

/** With `output`, the command writes that file, over an earlier one. */
async function check(kind, args, output) {
  const folder = newFolder();
  cpSync(stored(''), folder, { recursive: true });
  const names = [...readdirSync(folder), ...(output ? [output] : [])].sort();
  let usual;
  await failEachCall(kind, most, async (env, what) => {
    if (output) writeFileSync(join(folder, output), EARLIER);
    const words = output ? [...args, '-o', output] : args;
    const { status, stdout, stderr } = await run(failing('failing_command'), words, {
      cwd: folder,
      env,
    });
    const file = output ? readFileSync(join(folder, output)) : EARLIER;
    const result = { status, stdout, stderr, file: file.toString('latin1') };
    usual ??= result;
    expect(usual.status, stderr).toBeLessThan(2);
    expect.soft(readdirSync(folder).sort(), what).toEqual(names);
    if (status === 2) {
      expect.soft(stderr, what).toMatch(CAUSES[kind]);
      expect.soft(['', usual.stdout].includes(stdout), what).toBe(true);
      expect.soft(file.equals(EARLIER) || result.file === usual.file, what).toBe(true);
    } else if (status !== usual.status || !CAUSES[kind].test(stdout + stderr)) {
      const differing = Object.keys(usual).filter((key) => result[key] !== usual[key]);
      expect.soft(differing, `${what}: status ${status}, ${stderr}`).toEqual([]);
    }
  });
}

test.each([
  'report page.jsonl',
  'report page.jsonl --json',
  'report native.jsonl --json',
  'report game.jsonl',
  'report spikes.jsonl --json',
  'report node.jsonl',
  'stats page.jsonl --json',
  'stats page.trace.json.gz --by thread --where name~Call',
  'stats node.cpuprofile --csv',
  'stats trace.lap --json',
  'buckets game.jsonl --count 9',
  'compare page.jsonl page.jsonl --json',
  'compare node.cpuprofile node.cpuprofile --markdown',
  'check game.jsonl --budget 1',
  'manual',
])('no memory in gpulap %s', { timeout }, (line) => check('allocation', line.split(' ')));

test.each(['stream/gzip', 'stream/zstd', 'stream/utf16', 'stream/lines'])(
  'no memory while reading %s',
  { timeout },
  (name) => check('allocation', ['stats', seed(name), '--json']),
);

test.each(
  ['allocation', 'write'].flatMap((kind) =>
    [
      ['convert page.jsonl', 'out.json'],
      ['convert page.jsonl', 'out.lap'],
      ['convert node.jsonl', 'out.speedscope.json'],
      ['convert node.jsonl', 'out.folded'],
      ['convert game.jsonl', 'out.csv'],
      ['convert trace.json --from 1ms --where name~a', 'out.json'],
      ['compare game.jsonl game.jsonl', 'out.html'],
      ['view node.jsonl', 'out.html'],
    ].map((rest) => [kind, ...rest]),
  ),
)('a failed %s in gpulap %s -o %s', { timeout }, (kind, line, output) =>
  check(kind, line.split(' '), output),
);
