// The viewer on a large trace beside a small one: first picture, replies, drawing and memory.
// Usage: node run.mjs GPULAP SMALL.lap LARGE.lap
import { spawnSync } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { mbOf, processesOf, settled, withViewer } from './viewer.mjs';

/** @typedef {import('playwright-core').Page} Page */
/** @typedef {{ask: string, ms: number, pageMs: number, drawnMs: number, bytes: number}} Reply */

const [binary = '', ...files] = process.argv.slice(2);
const [ROUNDS, DIVES] = [Number(process.env.ROUNDS ?? 5), 2];
/** The command builds the flame graph of the whole trace while the user looks at the timeline. */
const LOOKING_MS = 2000;
const [WHEEL_PX, CLOSEST_NS] = [200, 1e5];

/** Nearest rank. @param {number[]} values @param {number} share */
const percentile = (values, share) =>
  [...values].sort((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? NaN;
/**
 * Runs in the page: times each request to its last byte, until the page's thread takes that, and
 * until that thread has finished the next frame, which draws it.
 */
function timeReplies() {
  const plainFetch = window.fetch;
  /** @type {{ask: string, start: number, pageMs: number, drawnMs: number, bytes: number}[]} */
  const calls = [];
  performance.setResourceTimingBufferSize(1e5);
  window.fetch = async (url, options) => {
    const start = performance.now();
    const call = {
      ask: JSON.parse(String(options?.body)).ask,
      start,
      pageMs: NaN,
      drawnMs: NaN,
      bytes: NaN,
    };
    calls.push(call);
    const response = await plainFetch(url, options);
    const bytes = await response.arrayBuffer();
    Object.assign(call, { pageMs: performance.now() - start, bytes: bytes.byteLength });
    requestAnimationFrame(() => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => (call.drawnMs = performance.now() - start);
      port2.postMessage(0);
    });
    return Object.assign(response, { arrayBuffer: async () => bytes });
  };
  const takeReplies = () => {
    const entries = /** @type {PerformanceResourceTiming[]} */ (
      performance.getEntriesByType('resource')
    );
    return calls.splice(0).map(({ start, ...call }) => {
      const entry = entries.find(
        (each) => each.startTime >= start && each.encodedBodySize === call.bytes,
      );
      return { ...call, ms: (entry?.responseEnd ?? Infinity) - start };
    });
  };
  Object.assign(window, { takeReplies });
}

/** Zooms from the whole trace down to 100 µs, with a pan at each step. @param {Page} page @param {number} dive */
async function navigate(page, dive) {
  await page.keyboard.press('0');
  await page.mouse.move(500 + 700 * dive, 400);
  for (let step = 0; ; step++) {
    for (const [x, y] of /** @type {const} */ ([
      [0, -WHEEL_PX],
      [step % 2 ? 150 : -150, 0],
    ])) {
      await page.mouse.wheel(x, y);
      await settled(page);
    }
    const [, size, unit = ''] = /([\d.]+) (\S+) in view/.exec(await page.innerText('.facts')) ?? [];
    if (Number(size) * ({ s: 1e9, ms: 1e6, µs: 1e3 }[unit] ?? 1) < CLOSEST_NS) return;
  }
}

/** @param {Page} page @param {() => Promise<unknown>} act */
async function timed(page, act) {
  const start = performance.now();
  await act();
  await settled(page);
  return performance.now() - start;
}

/** @param {import('./viewer.mjs').Shown} shown */
async function visit({ browser, page, pid, pictureMs, tableMs }) {
  const spans = await page.innerText('.backend');
  await page.evaluate('takeReplies()');
  for (let dive = 0; dive < DIVES; dive++) await navigate(page, dive);
  const replies = /** @type {Reply[]} */ (await page.evaluate('takeReplies()')).filter(
    ({ ask }) => ask === 'timeline',
  );
  await page.keyboard.press('0');
  await setTimeout(LOOKING_MS);
  const flameMs = await timed(page, () => page.keyboard.press('2'));
  await timed(page, () => page.keyboard.press('1'));
  const filterMs = await timed(page, () => page.dispatchEvent('.analysis tbody tr', 'click'));
  const filteredFlameMs = await timed(page, () => page.keyboard.press('2'));
  const processInfo = await processesOf(browser);
  const tabMb = Math.max(
    ...processInfo.filter(({ type }) => type === 'renderer').map(({ id }) => mbOf(id, 'VmHWM')),
  );
  return {
    spans,
    replies,
    pictureMs,
    tableMs,
    filterMs,
    flameMs,
    filteredFlameMs,
    tabMb,
    commandMb: mbOf(pid, 'RssAnon'),
  };
}

/** @typedef {Awaited<ReturnType<typeof visit>>} Visit */
/** @type {Visit[][]} */
const visits = files.map(() => []);
spawnSync('cksum', files); // fills the page cache
for (let round = 0; round < ROUNDS; round++)
  for (const [i, file] of files.entries())
    visits[i]?.push(await withViewer(binary, file, visit, timeReplies));

/** @param {(each: Visit) => number} figure @returns {(all: Visit[]) => number} */
const median = (figure) => (all) => percentile(all.map(figure), 0.5);
/** @param {(reply: Reply) => number} figure @param {number} share @returns {(all: Visit[]) => number} */
const ofReplies = (figure, share) => (all) =>
  percentile(
    all.flatMap(({ replies }) => replies.map(figure)),
    share,
  );

/** @type {[name: string, figure: (all: Visit[]) => number, most?: number, mostRatio?: number][]} */
const ROWS = [
  ['first picture, ms', median((each) => each.pictureMs), 1000],
  ['first table, ms', median((each) => each.tableMs)],
  ['pan and zoom reply, p50 ms', ofReplies(({ ms }) => ms, 0.5)],
  ['pan and zoom reply, p95 ms', ofReplies(({ ms }) => ms, 0.95), 16, 2],
  ['until the page has it, p95 ms', ofReplies(({ pageMs }) => pageMs, 0.95), 16],
  ['until it is drawn, p50 ms', ofReplies(({ drawnMs }) => drawnMs, 0.5)],
  ['until it is drawn, p95 ms', ofReplies(({ drawnMs }) => drawnMs, 0.95), 16],
  ['pan and zoom reply, p95 KB', ofReplies(({ bytes }) => bytes / 1000, 0.95)],
  ['charts of a clicked row, ms', median((each) => each.filterMs), 150],
  ['flame graph of all after 2 s, ms', median((each) => each.flameMs), 500],
  ['of the row, built on request, ms', median((each) => each.filteredFlameMs), 500],
  ["the tab's peak, MB", (all) => Math.max(...all.map((each) => each.tabMb)), 300],
  ['the command beside the file, MB', median((each) => each.commandMb)],
];
for (const all of visits)
  console.log(
    `${all[0]?.spans}: ${all.flatMap((each) => each.replies).length} replies in ${ROUNDS} visits`,
  );
console.log(
  `${''.padEnd(32)}${['small', 'large', 'ratio'].map((title) => title.padStart(9)).join('')}`,
);
for (const [name, figure, most, mostRatio] of ROWS) {
  const [small = NaN, large = NaN] = visits.map(figure);
  const verdicts = [
    most && `under ${most}: ${large < most ? 'met' : 'MISSED'}`,
    mostRatio && `ratio at most ${mostRatio}: ${large / small <= mostRatio ? 'met' : 'MISSED'}`,
  ];
  console.log(
    `${name.padEnd(32)}${[small, large, large / small].map((each) => each.toFixed(1).padStart(9)).join('')}  ${verdicts.filter(Boolean).join('; ')}`,
  );
}
