// What the probe costs a frame of 200 passes. The variants take turns in one browser, and each
// ratio is the median over rounds. A second bare page shows the noise.

import { launchBrowser } from '../../tests/web/support/browser.js';
import { median, openPage, serve, verdict } from './harness.mjs';
import { timeJavaScript } from './javascript_time.mjs';

const ROUNDS = Number(process.env.ROUNDS ?? 20);
const FRAMES = 72;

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
const pages = new Map();
for (const [name, variant] of Object.entries(VARIANTS))
  pages.set(name, await openPage(browser, url, variant));
const timesMs = await timeJavaScript(browser, pages, { rounds: ROUNDS, frames: FRAMES });
await browser.close();
if (pages.get('probe recording').received.bytes < ROUNDS * FRAMES * passCount * 4)
  throw new Error('the probe did not record');

console.log(`JavaScript CPU time per frame of ${passCount} passes`);
for (const [name, times] of timesMs)
  console.log(`  ${name.padEnd(40)}${median(times).toFixed(3)} ms`);
for (const [name, base, limit] of /** @type {const} */ ([
  ['bare again', 'bare', 0],
  ['probe idle', 'bare', 1.03],
  ['probe recording', 'hand-written queries', 1.15],
])) {
  const ratio = median(
    timesMs.get(name)?.map((ms, round) => ms / (timesMs.get(base)?.[round] ?? NaN)) ?? [],
  );
  console.log(
    `  ${`${name} / ${base}`.padEnd(40)}${ratio.toFixed(3)}    `,
    limit ? verdict(ratio, limit) : 'noise',
  );
}
