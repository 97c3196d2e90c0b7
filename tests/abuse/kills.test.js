// SIGKILL at a random moment, for the browser, the program or the command. The capture still opens,
// with every frame that it had.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import {
  framesOf,
  gpulap,
  hasCondaPackages,
  lavapipe,
  newFolder,
  program,
  reportOf,
  root,
  until,
} from '../native/support.js';
import { BROWSER_OPTIONS } from '../web/support/gpulap.js';
import { descendantsOf } from '../web/support/processes.js';
import { isThorough, timeout } from './support.js';

const page = [join(root, 'bench/soak'), ...BROWSER_OPTIONS];
const player = ['--', program('sdk_player')];
const guest = ['--', program('webgpu_guest'), 'steady'];
const layered = ['--', program('vulkan_guest'), 'window', '-1'];
const script = ['--', 'node', join(root, 'tests/native/programs/endless.mjs')];

// The victim is the command, or the eldest process under it that matches.
const CASES = [
  ['the browser', page, /--remote-debugging-pipe/],
  ["the page's renderer", ['--trace', ...page], /--type=renderer/],
  ['the command around a page', ['--trace', ...page]],
  ['an SDK program', ['--timeline', ...player, 'frames=-1'], /sdk_player/],
  ['the command around an SDK program', [...player, 'frames=-1']],
  ['the command that keeps spikes', ['--spikes', '--budget', '2.1', ...player, 'paced=-1']],
  ...(hasCondaPackages
    ? [
        ['a WebGPU program', guest, /webgpu_guest/],
        ['the command around a WebGPU program', guest],
        ['a Vulkan program', layered, /vulkan_guest/],
        ['the command around a Vulkan program', layered],
        ['Node', script, /endless/],
        ['the command around Node', script],
      ]
    : []),
];

function kill(id) {
  try {
    process.kill(id, 'SIGKILL');
  } catch {
    // It has ended by itself.
  }
}

async function killOnce(words, victim, waitsForFile) {
  const file = join(newFolder(), 'run.jsonl');
  const recording = gpulap(['record', '-o', file, ...words], { env: lavapipe });
  const { pid } = recording.child;
  // Each of the command's own forks has all of its words.
  const family = () => descendantsOf(pid).filter(({ command }) => !command.includes(file));
  const victims = () => family().filter(({ command }) => victim.test(command));
  if (victim) await until(() => victims().length);
  if (waitsForFile) await until(() => existsSync(file));
  const delayMs = Math.random() * (words.includes('frames=-1') ? 100 : 1000);
  await setTimeout(delayMs);

  const frameCount = words.includes('frames=-1') ? 0 : framesOf(file).length;
  const others = family();
  for (const { id } of victim ? victims() : [{ id: pid }]) kill(id);
  // A program outlives its command on purpose, and holds the pipes.
  if (!victim && words.includes('--')) for (const { id } of others) kill(id);
  const { status, stderr } = await recording;
  const what = `after ${delayMs} ms: ${stderr}`;
  if (victim) expect([2, 137], what).toContain(status);
  if (!existsSync(file)) return false;
  expect((await reportOf(file)).frames.total, what).toBeGreaterThanOrEqual(frameCount);
  expect((await gpulap(['stats', file])).status, what).toBe(0);
  return true;
}

test.each(CASES)('killing %s', { timeout }, async (_, words, victim) => {
  for (let round = 0; round < (isThorough ? 10 : 1); round++)
    expect(await killOnce(words, victim, true)).toBe(true);
  for (let round = 0; round < (isThorough ? 2 : 0); round++) await killOnce(words, victim, false);
});
