// Files that released versions wrote. They never change, and every later version reads them alike.
// A new version of a format gets a new folder in tests/stored.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gpulap, hasCondaPackages, newFolder, root, rowsOf, run } from '../native/support.js';
import { withDuckDb } from '../commands/support.js';

const cwd = join(root, 'tests/stored/1');
const stored = (name) => readFileSync(join(cwd, name), 'utf8');
const answers = JSON.parse(stored('answers.json'));

async function outputOf(line) {
  const { status, stdout, stderr } = await gpulap(line.split(' '), { cwd, env: withDuckDb });
  expect(status, stderr).toBeLessThan(2);
  return stdout;
}

test.each(Object.keys(answers))('gpulap %s', async (line) => {
  const { warnings, ...result } = JSON.parse(await outputOf(`${line} --json`));
  expect({ ...result, warnings: warnings.map(({ code }) => code) }).toMatchObject(answers[line]);
});

test.each(['page', 'native', 'game', 'godot'])('%s.jsonl opens whole', async (name) => {
  const frames = rowsOf(join(cwd, `${name}.jsonl`)).filter(({ type }) => type === 'frame');
  expect(answers[`report ${name}.jsonl`].frames.total).toBe(frames.length);
  expect(await outputOf(`view ${name}.jsonl -o -`)).toMatch(/^<!doctype html>/i);
});

// gpulap does not read these itself, so for them the promise is to write the same.
test.each([
  ['game.folded', 'convert game.jsonl --format folded -o -'],
  ['game.csv', 'convert game.jsonl --format csv -o -'],
])('%s is still written alike', async (name, line) => {
  const lines = (await outputOf(line)).split('\n');
  const earlier = stored(name).split('\n');
  expect(lines.map((each, at) => each.slice(0, earlier[at]?.length))).toEqual(earlier);
});

test('the speedscope file is still written alike', async () => {
  const { profiles, shared } = JSON.parse(stored('game.speedscope.json'));
  const today = JSON.parse(await outputOf('convert game.jsonl --format speedscope -o -'));
  expect(today).toMatchObject({ profiles, shared });
});

test('the JUnit file is still written alike', async () => {
  const file = join(newFolder(), 'limits.xml');
  await outputOf(`check page.jsonl --limits limits.json --junit ${file}`);
  const outline = (xml) => xml.match(/<\w+|\bname="[^"]*"/g);
  expect(outline(readFileSync(file, 'utf8'))).toEqual(outline(stored('limits.xml')));
});

test.runIf(hasCondaPackages)('old and new Parquet files are one table', async () => {
  const file = join(newFolder(), 'new.parquet');
  await outputOf(`convert native.jsonl --tag build=1 -o ${file}`);
  const query = `SELECT min(copies) AS least, least(count(*), 50) AS rows FROM
    (SELECT *, count(*) AS copies FROM read_parquet(['native.parquet', '${file}']) GROUP BY ALL)`;
  const { stdout, stderr } = await run('duckdb', ['-json', '-c', query], { cwd, env: withDuckDb });
  expect(JSON.parse(stdout), stderr).toEqual([{ least: 2, rows: 50 }]);
});
