// A line in these lists is a promise: it is never removed or changed. To add what is new:
//   ADD_PROMISES=1 make test-native
import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { listC, listFlags, listGodot, listJsonKeys, listNpm } from './interface.js';

// Which keys a recording has depends a little on its timing, so new ones there are no failure.
test.each([
  ['c', listC, true],
  ['npm', listNpm, true],
  ['flags', listFlags, true],
  ['godot', listGodot, true],
  ['json-keys', listJsonKeys, false],
])('all in %s.txt is still there', async (name, list, isComplete) => {
  const file = new URL(`${name}.txt`, import.meta.url);
  const read = () => readFileSync(file, 'utf8').split('\n').filter(Boolean);
  const present = await list();
  if (process.env.ADD_PROMISES)
    writeFileSync(file, `${[...new Set([...read(), ...present])].sort().join('\n')}\n`);
  const promised = read();
  expect(promised.length).toBeGreaterThan(10);
  expect(
    promised.filter((line) => !present.includes(line)),
    'gone',
  ).toEqual([]);
  if (isComplete)
    expect(
      present.filter((line) => !promised.includes(line)),
      'not listed',
    ).toEqual([]);
});
