// The report file: from disk with no request, shortened past its size, and text that stays text.
import { readFileSync, statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { gpulap } from './support/gpulap.js';
import { groupsOf, jsonOf, settled, tableOf, useViewer } from './support/viewer.js';
import {
  barsOf,
  detailsOf,
  eventually,
  expectTooltip,
  inkAt,
  pointAt,
  rowsIn,
} from './support/viewer_page.js';
import { gameCapture, gameTrace } from './support/viewer_traces.js';

const viewer = useViewer();

async function writeReport(file, ...args) {
  const path = `${file}.html`;
  const { status, stderr } = await gpulap(['view', file, '-o', path, ...args]);
  expect(status, stderr).toBe(0);
  return { path, stderr, url: pathToFileURL(path).href };
}

async function openWatched(url) {
  const [page, requests] = [await viewer.newPage(), []];
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(url);
  await settled(page);
  return { page, requests };
}

test('it works from disk with no request, and has the numbers of stats', async () => {
  const file = viewer.write('game.json', gameTrace());
  const url = `${(await writeReport(file)).url}#clip=false`;
  const { page, requests } = await openWatched(url);
  expect(await tableOf(page)).toEqual(await groupsOf(file));
  await page.mouse.click(...(await pointAt(page, 'Main', 27.5)));
  await eventually(() => detailsOf(page)).toMatchObject({ title: 'tick', Start: '20 ms' });
  await page.keyboard.press('m');
  await page.getByLabel('Group by').selectOption('thread');
  expect(await tableOf(page)).toEqual(
    await groupsOf(file, '--by', 'thread', '--from', '20ms', '--to', '28ms'),
  );
  await page.keyboard.press('2');
  expect(await page.locator('.boxes div', { hasText: 'tick' }).getAttribute('data-value')).toBe(
    '8000000',
  );
  expect(requests).toEqual([url.split('#')[0]]);
});

test('past its size it keeps exact totals and the worst frames, and says so', async () => {
  const file = viewer.write('long.jsonl', gameCapture({ count: 12_000 }));
  const [small, { path, url, stderr }] = [
    await writeReport(viewer.write('small.json', [])),
    await writeReport(file, '--max-size', '1'),
  ];
  expect(stderr).toMatch(/shortened.*over 1 MiB/);
  expect(statSync(path).size - statSync(small.path).size).toBeLessThan((2 ** 20 * 4) / 3);
  const page = await viewer.open(url);
  expect(await page.innerText('.warning')).toMatch(/shortened/);
  expect(await page.innerText('.summary')).toMatch(/1 of 12,000 over budget/);
  expect(await tableOf(page)).toEqual(await groupsOf(file));
  expect(await barsOf(page, 'Over time')).toEqual(
    (await jsonOf('buckets', file, '--count', '120')).duration_ns,
  );
  expect(await inkAt(page, await pointAt(page, 'Frames', 61_000))).toBeGreaterThan(50);
  await expectTooltip(page, await pointAt(page, 'Frames', 61_000), /merged/);
  await page.keyboard.press('x');
  await eventually(() => rowsIn(page, '.details')).toContainEqual(['GPUshadows', 32e6, 2e6, 30e6]);
  await page.keyboard.press('m');
  expect(await tableOf(page)).toEqual(await groupsOf(file, '--from', '120ms', '--to', '170ms'));
  await page.goto(`${url}#scope=viewport&view=[5e9,9e9]`);
  await eventually(() => page.innerText('.analysis .table')).toMatch(/was shortened/);
});

const hostile = (name) => `${name}</script><!--<img src=x onerror="window.ran=1">'"&amp;`;

test.each(['page', 'report'])('text from a trace is only text in the %s', async (form) => {
  const file = viewer.write('<img src=x>.jsonl', gameCapture({ text: hostile }));
  const url = form === 'page' ? await viewer.serve(file) : (await writeReport(file)).url;
  if (form === 'report') expect(readFileSync(`${file}.html`, 'utf8')).not.toContain('window.ran');
  const { page, requests } = await openWatched(url);
  const expectShown = async (selector, name) => {
    await eventually(async () => (await page.locator(selector).allTextContents()).join()).toContain(
      hostile(name),
    );
    expect(await page.locator('img').count()).toBe(0);
  };
  expect(await page.title()).toBe('<img src=x>.jsonl · gpulap');
  await expectShown('.label', 'game');
  await expectShown('.warning', 'Something was skipped.');
  await expectShown('.analysis tbody', 'shadows');
  const pass = await pointAt(page, 'GPU 1', 135);
  await page.mouse.move(...pass);
  await expectShown('.tooltip', 'shadows');
  await page.mouse.click(...pass);
  await expectShown('.details dd', 'shadows');
  for (const [key, selector, name] of [
    ['x', '.details tbody', 'update'],
    ['2', '.boxes', 'shadows'],
    ['3', '.callers', 'shadows'],
    ['4', '.resource', 'shadow map'],
  ]) {
    await page.keyboard.press(key);
    await expectShown(selector, name);
  }
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
  expect(requests.filter((each) => each !== url && each !== url.replace('/?', '/ask?'))).toEqual(
    [],
  );
});
