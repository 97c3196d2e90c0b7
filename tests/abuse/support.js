// As part of `make test` these tests take a few samples. `make abuse` sets ABUSE, and they take all.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newFolder, root } from '../native/support.js';

export const isThorough = Boolean(process.env.ABUSE);
export const timeout = isThorough ? 7_200_000 : 240_000;
export const stored = (name) => join(root, 'tests/stored/1', name);
export const failing = (name) => join(root, process.env.ABUSE_BUILD ?? 'build', 'failing', name);

/**
 * Calls `attempt(env, what)` once with nothing failing, and then for each call of that kind with
 * that call failing, and with all from it on. `most` limits the calls, which are then evenly spread.
 */
export async function failEachCall(kind, most, attempt) {
  const counter = join(newFolder(), 'counter');
  async function failBetween(first, last) {
    writeFileSync(counter, Buffer.alloc(4));
    const env = { FAIL_KIND: kind, FAIL_COUNTER: counter, FAIL_FIRST: first, FAIL_LAST: last };
    await attempt(env, first && `${kind} ${first}${first === last ? '' : ' and later'}`);
    return readFileSync(counter).readUInt32LE();
  }
  const count = await failBetween(0, 0);
  if (!count) throw new Error(`there is no ${kind} to fail`);
  const tried = Math.min(count, most);
  for (let i = 0; i < tried; i++) {
    const call = 1 + Math.floor(((i + 0.5) * count) / tried);
    await failBetween(call, call);
    await failBetween(call, 2 ** 32);
  }
  if (isThorough) console.log(`failed ${tried} of ${count} calls (${kind})`);
}
