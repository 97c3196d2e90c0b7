// The CPU time that pages spend in JavaScript and in the native calls that it makes: frame
// callbacks, timers and promise continuations alike. It comes from Chrome's own trace, as thread
// time, so waiting for a core does not count.
import { setTimeout as sleep } from 'node:timers/promises';

const WARM_UP_ROUNDS = 7;
const READBACK_WAIT_MS = 420;
const SCRIPT_EVENTS = ['FunctionCall', 'RunMicrotasks'];

/** @typedef {{name: string, pid: number, tid: number, ts: number, dur: number, tdur?: number, args?: {data?: {message?: string}}}} TraceEvent */

/**
 * @param {TraceEvent[]} events
 * @param {string} name of the page
 */
function scriptMs(events, name) {
  const [begin, end] = events.filter((event) => event.args?.data?.message === name);
  if (!begin || !end) throw new Error(`the trace lacks the marks of ${name}`);
  let totalUs = 0;
  let coveredUntilUs = begin.ts;
  for (const event of events) {
    if (event.pid !== begin.pid || event.tid !== begin.tid || !SCRIPT_EVENTS.includes(event.name))
      continue;
    if (event.ts < coveredUntilUs || event.ts > end.ts) continue;
    totalUs += event.tdur ?? 0;
    coveredUntilUs = event.ts + event.dur;
  }
  return totalUs / 1000;
}

/**
 * The pages take turns. Returns, for each, its milliseconds per frame in each round.
 * @param {import('playwright-core').Browser} browser
 * @param {Map<string, Awaited<ReturnType<typeof import('./harness.mjs').openPage>>>} pages
 * @param {{rounds: number, frames: number}} plan
 */
export async function timeJavaScript(browser, pages, { rounds, frames }) {
  const timesMs = new Map([...pages.keys()].map((name) => [name, /** @type {number[]} */ ([])]));
  for (const page of pages.values())
    for (let round = 0; round < WARM_UP_ROUNDS; round++) await page.runFrames(frames);
  await browser.startTracing(undefined, { categories: ['devtools.timeline', 'v8.execute'] });
  for (let round = 0; round < rounds; round++) {
    for (const [name, page] of round % 2 ? pages : [...pages].reverse()) {
      const mark = () =>
        page.cdp.send('Runtime.evaluate', { expression: `console.timeStamp('${name} ${round}')` });
      await mark();
      await page.runFrames(frames);
      await sleep(READBACK_WAIT_MS);
      await mark();
    }
  }
  /** @type {TraceEvent[]} */
  const events = JSON.parse((await browser.stopTracing()).toString()).traceEvents;
  events.sort((a, b) => a.ts - b.ts);
  for (const [name, times] of timesMs)
    for (let round = 0; round < rounds; round++)
      times.push(scriptMs(events, `${name} ${round}`) / frames);
  return timesMs;
}
