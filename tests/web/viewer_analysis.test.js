// The table, the charts and the call trees, against `gpulap stats` and `gpulap buckets`.
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { root } from './support/site.js';
import { groupsOf, jsonOf, settled, tableOf, useViewer } from './support/viewer.js';
import {
  barsOf,
  drag,
  eventually,
  expectTooltip,
  pointAt,
  pointIn,
  rowsIn,
  timelineOf,
} from './support/viewer_page.js';
import { gameTrace } from './support/viewer_traces.js';

const viewer = useViewer();
let file, url;
beforeAll(
  async () => void (url = await viewer.serve((file = viewer.write('game.json', gameTrace())))),
);

const sum = (values) => values.reduce((total, value) => total + value, 0);
const rowOf = (page, name) =>
  page.locator('.analysis tbody tr').filter({ has: page.getByText(name, { exact: true }) });
const between = ([from, to]) => ['--from', `${from}ns`, '--to', `${to}ns`];
const bucketsOf = async (...args) =>
  (await jsonOf('buckets', file, '--count', '120', ...args)).duration_ns;

const intervalOf = (page) =>
  JSON.parse(new URLSearchParams(new URL(page.url()).hash.slice(1)).get('interval'));

function tableRequestsOf(page) {
  const requests = [];
  page.on(
    'request',
    (request) => request.postDataJSON()?.ask === 'table' && requests.push(request.postDataJSON()),
  );
  return requests;
}

test('every dimension and kind agrees with stats, as text that can be selected', async () => {
  const page = await viewer.open(url);
  await rowOf(page, 'tick').selectText();
  expect(await page.evaluate(() => getSelection().toString())).toMatch(/tick\s+10\s+80.00 ms/);
  expect(await barsOf(page, 'Over time')).toEqual(await bucketsOf());
  expect(sum(await barsOf(page, 'Durations'))).toBe((await jsonOf('stats', file)).rows);
  for (const by of ['category', 'group', 'classification', 'thread', 'process', 'lane', 'depth']) {
    await page.getByLabel('Group by').selectOption(by);
    const groups = await groupsOf(file, '--by', by);
    expect(await tableOf(page), by).toEqual(
      groups.map((each) => ({ ...each, key: each.key || '(unnamed)' })),
    );
  }
  await page.getByLabel('Kind of rows').selectOption('async');
  expect(await tableOf(page)).toEqual(await groupsOf(file, '--by', 'depth', '--kind', 'async'));
});

test('a heading sorts the table, and text narrows it', async () => {
  const page = await viewer.open(url);
  const column = async (name) => (await tableOf(page)).map((row) => row[name]);
  const selfTimes = (await column('self_ns')).sort((a, b) => b - a);
  await page.getByRole('button', { name: 'Self' }).click();
  expect(await column('self_ns')).toEqual(selfTimes);
  await page.getByRole('button', { name: 'Self' }).click();
  expect(await column('self_ns')).toEqual(selfTimes.reverse());
  await page.getByRole('button', { name: 'Name' }).click();
  await page.getByLabel('Filter rows').fill('D');
  expect(await column('key')).toEqual(['draw', 'update']);
});

test('a click on a row filters the charts and the other dimensions', async () => {
  const page = await viewer.open(url);
  await rowOf(page, 'job').click();
  expect(await barsOf(page, 'Over time')).toEqual(
    await bucketsOf('--where', 'name=job', ...between([0, 1e8])),
  );
  await rowOf(page, 'draw').click({ modifiers: ['Control'] });
  expect(sum(await barsOf(page, 'Durations'))).toBe(60);
  await page.getByLabel('Group by').selectOption('thread');
  expect(await tableOf(page)).toEqual(
    await groupsOf(file, '--by', 'thread', '--where', 'name=job', '--where', 'name=draw'),
  );
  await page.getByRole('button', { name: 'name: draw' }).click();
  expect(await tableOf(page)).toEqual(
    await groupsOf(file, '--by', 'thread', '--where', 'name=job'),
  );
});

test('a brush on either chart filters the rest', async () => {
  const page = await viewer.open(`${url}#clip=false`);
  const [durations, overTime] = ['Durations', 'Over time'].map((name) =>
    page.locator(`[aria-label="${name}"] .bars`),
  );
  await drag(page, await pointIn(overTime, 0.204), await pointIn(overTime, 0.496));
  const groups = await groupsOf(file, ...between([2e7, 5e7]));
  expect(await tableOf(page)).toEqual(groups);
  expect(sum(await barsOf(page, 'Durations'))).toBe(sum(groups.map(({ count }) => count)));
  await page.keyboard.press('Escape');
  await settled(page);
  // The last three bins are from 5 ms on.
  const bins = (await barsOf(page, 'Durations')).length;
  await drag(page, await pointIn(durations, 1 - 2.5 / bins), await pointIn(durations, 0.99));
  const long = (await groupsOf(file)).filter(({ min_ns }) => min_ns >= 5e6);
  expect(await tableOf(page)).toEqual(long);
  expect(sum(await barsOf(page, 'Over time'))).toBe(sum(long.map(({ sum_ns }) => sum_ns)));
});

test('a drag on the ruler, or with Shift, measures an interval', async () => {
  const page = await viewer.open(`${url}#clip=false`);
  await drag(
    page,
    await pointIn(timelineOf(page), 0.33, 0.02),
    await pointIn(timelineOf(page), 0.77),
  );
  await eventually(() => intervalOf(page)?.map((ns) => Math.round(ns / 1e6))).toEqual([33, 77]);
  const interval = intervalOf(page);
  expect(await tableOf(page)).toEqual(await groupsOf(file, ...between(interval)));
  expect(await barsOf(page, 'Over time')).toEqual(await bucketsOf(...between(interval)));
  const [from, to] = [await pointAt(page, 'Main', 29.5), await pointAt(page, 'Main', 9.5)];
  await page.keyboard.down('Shift');
  await drag(page, from, to);
  await page.keyboard.up('Shift');
  expect((await tableOf(page)).find(({ key }) => key === 'tick').count).toBe(2);
});

test('the viewport is analysed once it has settled, and a known scope is not asked again', async () => {
  const page = await viewer.open(`${url}#scope=viewport&view=[0,2e7]&clip=false`);
  const requests = tableRequestsOf(page);
  // In one task, so that a slow machine cannot put a pause between the steps.
  await timelineOf(page).evaluate((canvas) => {
    for (let step = 0; step < 8; step++)
      canvas.dispatchEvent(new WheelEvent('wheel', { deltaX: canvas.clientWidth / 4 }));
  });
  expect(await tableOf(page)).toEqual(await groupsOf(file, ...between([4e7, 6e7])));
  for (const scope of ['Whole trace', 'Viewport', 'Whole trace']) {
    await page.getByRole('button', { name: scope }).click();
    await settled(page);
  }
  expect(await tableOf(page)).toEqual(await groupsOf(file));
  expect(requests.map(({ from }) => from)).toEqual([4e7, undefined]);
});

test('a reply that has been overtaken is never shown', async () => {
  const page = await viewer.open(url);
  const held = [];
  await page.route('**/ask?*', (route) =>
    route.request().postDataJSON().ask === 'table' ? held.push(route) : route.continue(),
  );
  const before = await rowsIn(page, '.analysis');
  await page.getByLabel('Group by').selectOption('thread');
  await page.getByLabel('Group by').selectOption('process');
  await eventually(() => held.length).toBe(1);
  await held[0].continue();
  await eventually(() => held.length).toBe(2);
  expect(await rowsIn(page, '.analysis')).toEqual(before);
  expect(await page.getAttribute('.analysis .table', 'aria-busy')).toBe('true');
  await held[1].continue();
  expect(await tableOf(page)).toEqual(await groupsOf(file, '--by', 'process'));
});

test('the flame graph and the bottom-up table have the times of stats', async () => {
  const page = await viewer.open(url);
  const groups = await groupsOf(file);
  const box = (name) => page.locator('.boxes div', { hasText: name });
  await page.getByRole('tab', { name: 'Flame graph' }).click();
  expect(await box('All').getAttribute('data-value')).toBe(
    String(sum(groups.map((each) => each.self_ns))),
  );
  await box('tick').click();
  await eventually(() => page.locator('.boxes div').allTextContents()).toEqual([
    expect.stringMatching(/^All/),
    'tick80.00 ms',
    'draw30.00 ms',
    'update20.00 ms',
  ]);
  await expectTooltip(page, await pointIn(box('draw'), 0.5), /draw\s+30.00 ms[^]*10 calls/);
  await page.getByRole('tab', { name: 'Bottom-up' }).click();
  await settled(page);
  expect((await rowsIn(page, '.callers')).sort()).toEqual(
    groups.map(({ key, self_ns, sum_ns, count }) => [key, self_ns, sum_ns, count]).sort(),
  );
  await page.getByLabel('Thread', { exact: true }).selectOption({ label: 'Main · Game' });
  await settled(page);
  await page.locator('.callers tbody tr', { hasText: 'update' }).click();
  await eventually(async () => (await rowsIn(page, '.callers')).slice(2)).toEqual([
    ['update', 2e7, 2e7, 10],
    ['tick', 2e7, 2e7, 10],
  ]);
});

test('a CPU profile opens on its samples, with its stacks over time', async () => {
  const profile = join(root, 'tests/cases/20_negative_delta.cpuprofile');
  const page = await viewer.open(await viewer.serve(profile));
  const groups = await groupsOf(profile);
  expect(await tableOf(page)).toEqual(groups);
  await expectTooltip(
    page,
    await pointIn(timelineOf(page), 0.5, 60 / (await timelineOf(page).boundingBox()).height),
    /Estimated from samples/,
  );
  await page.keyboard.press('3');
  await settled(page);
  const rows = await rowsIn(page, '.callers');
  for (const { key, self_ns, count } of groups)
    expect(rows).toContainEqual([expect.stringContaining(key), self_ns, expect.any(Number), count]);
});
