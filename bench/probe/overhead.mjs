// What the probe costs a frame of 200 passes. The variants take turns in one browser, and each
// ratio is the median over rounds. A second bare page shows the noise.
import { setTimeout as sleep } from 'node:timers/promises';
import { launchBrowser } from '../../tests/web/support/browser.js';
import { median, openPage, serve, verdict } from './harness.mjs';

const ROUNDS = Number(process.env.ROUNDS ?? 30);
const FRAMES = 24;
const WARM_UP_FRAMES = 400;
const READBACK_WAIT_MS = 120;
const passCount = 200;

/** @type {Record<string, Parameters<typeof openPage>[2]>} */
const VARIANTS = {
  bare: { passCount },
  'bare again': { passCount },
  'probe idle': { passCount, probe: 'idle' },
  'hand-written queries': { passCount, timesItself: true },
  'probe recording': { passCount, probe: 'recording' },
};

const url = await serve();
const browser = await launchBrowser();
const runs = [];
for (const [name, variant] of Object.entries(VARIANTS)) {
  const page = await openPage(browser, url, variant);
  for (let frames = 0; frames < WARM_UP_FRAMES; frames += FRAMES) await page.runFrames(FRAMES);
  runs.push({
    name,
    page,
    script: /** @type {number[]} */ ([]),
    thread: /** @type {number[]} */ ([]),
  });
}
for (let round = 0; round < ROUNDS; round++) {
  for (const run of round % 2 ? runs : [...runs].reverse()) {
    const before = await run.page.times();
    await run.page.runFrames(FRAMES);
    await sleep(READBACK_WAIT_MS);
    const after = await run.page.times();
    run.script.push((1000 * (after.script - before.script)) / FRAMES);
    run.thread.push((1000 * (after.thread - before.thread)) / FRAMES);
  }
}
await browser.close();

const byName = Object.fromEntries(runs.map((run) => [run.name, run]));
if ((byName['probe recording']?.page.received.bytes ?? 0) < ROUNDS * FRAMES * passCount * 4)
  throw new Error('the probe did not record');

/**
 * @param {string} name
 * @param {string} base
 * @param {'script' | 'thread'} kind
 */
const ratio = (name, base, kind) =>
  median(byName[name]?.[kind].map((ms, round) => ms / (byName[base]?.[kind][round] ?? NaN)) ?? []);

console.log(`CPU ms per frame of ${passCount} passes      JavaScript  whole thread`);
for (const { name, script, thread } of runs)
  console.log(
    name.padEnd(38),
    median(script).toFixed(3).padStart(8),
    median(thread).toFixed(3).padStart(13),
  );
for (const [name, base, limit] of /** @type {const} */ ([
  ['bare again', 'bare', 0],
  ['probe idle', 'bare', 1.03],
  ['probe recording', 'hand-written queries', 1.15],
])) {
  const script = ratio(name, base, 'script');
  console.log(
    `${name} / ${base}`.padEnd(38),
    script.toFixed(3).padStart(8),
    ratio(name, base, 'thread').toFixed(3).padStart(13),
    ' ',
    limit ? verdict(script, limit) : 'noise',
  );
}
