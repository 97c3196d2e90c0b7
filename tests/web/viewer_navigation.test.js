// Getting around in the viewer: frames and their passes, search, Back, room, and the keyboard.
import { beforeAll, describe, expect, test } from 'vitest';
import { hasCondaPackages } from '../native/support.js';
import { launchPlainBrowser } from './support/browser.js';
import { launchFirefox } from './support/firefox.js';
import { settled, useViewer } from './support/viewer.js';
import {
  detailsOf,
  drag,
  eventually,
  labelOf,
  labelsOf,
  pointAt,
  pointIn,
  rowsIn,
  viewportOf,
} from './support/viewer_page.js';
import { captureOf, frameRow, gameTrace } from './support/viewer_traces.js';

const BROWSERS = [
  ['Chromium', launchPlainBrowser],
  ...(hasCondaPackages ? [['Firefox', launchFirefox]] : []),
];
const span = (name, ts, dur, more) => ({ ph: 'X', pid: 1, tid: 2, name, ts, dur, ...more });

/** Two segments that take turns. The GPU runs each frame's passes 25 ms late. */
function lateCapture() {
  const late = (number, startMs, more) => ({
    ...frameRow(number, startMs, more),
    gpu: frameRow(number, startMs + 25, more).gpu,
  });
  return captureOf(
    Array.from({ length: 8 }, (_, i) => [
      late(i, 10 * i, { partial: i === 7 }),
      frameRow(100 + i, 10 * i + 5 + (i > 4 ? 30 : 0), { segment: 2, ms: i === 4 ? 40 : 10 }),
    ]).flat(),
  );
}

describe.each(BROWSERS)('in %s', (browser, launch) => {
  const viewer = useViewer(launch);
  let gameUrl;
  beforeAll(
    async () => void (gameUrl = await viewer.serve(viewer.write('game.json', gameTrace()))),
  );
  const expectDetails = (page, details) => eventually(() => detailsOf(page)).toMatchObject(details);
  async function find(page, text) {
    await page.getByLabel('Search names').fill(text);
    await page.getByLabel('Search names').press('Enter');
  }

  test('a frame is found by its number, leads to its late passes, and Back returns', async () => {
    const page = await viewer.open(await viewer.serve(viewer.write('late.jsonl', lateCapture())), {
      viewport: { width: 1400, height: 560 },
    });
    expect(await page.innerText('.summary')).toMatch(/1 of 15 over budget/);
    await find(page, 'frame 2');
    await expectDetails(page, { title: 'Frame 2' });
    expect((await viewportOf(page))[1]).toBeGreaterThan(49);
    await page.getByTitle('Go to shadows').click();
    await expectDetails(page, { title: 'shadows', Start: '46 ms' });
    await page.evaluate(() => history.back());
    await expectDetails(page, { title: 'Frame 2' });
    await page.getByLabel('Search names').press('Escape');
    await page.keyboard.press(']');
    await expectDetails(page, { title: 'Frame 102' });
    await page.keyboard.press('[');
    await expectDetails(page, { title: 'Frame 2' });
    await page.keyboard.press('x');
    await expectDetails(page, { title: 'Frame 104' });
    expect(await page.locator('.scroller').evaluate((box) => box.scrollTop)).toBeGreaterThan(100);
  });

  test('spans with one start are each themselves, and the main thread is first', async () => {
    const events = [
      span('wait a', 10, 0),
      span('record', 10, 0),
      span('wait b', 10, 0),
      span('late', 50, 5),
      span('first', 0, 5, { tid: 1 }),
    ];
    const page = await viewer.open(await viewer.serve(viewer.write('same.json', events)));
    expect((await labelsOf(page)).slice(1)).toEqual(['Thread 1', 'Thread 2']);
    await find(page, 'wait');
    await expectDetails(page, { title: 'wait a' });
    await page.keyboard.press('Enter');
    await expectDetails(page, { title: 'wait b' });
    await page.keyboard.press('Escape');
    for (const title of ['record', 'wait a']) {
      await page.keyboard.press('ArrowLeft');
      await expectDetails(page, { title });
    }
  });

  test('pinned tracks stay, panes fold, and sizes survive a reload', async () => {
    const page = await viewer.open(gameUrl);
    await page.mouse.click(...(await pointAt(page, 'Main', 7.5)));
    await expectDetails(page, { title: 'tick' });
    await page.keyboard.press('p');
    const { y } = await labelOf(page, 'Main').first().boundingBox();
    await page.locator('.scroller').evaluate((box) => (box.scrollTop = 400));
    await eventually(() => page.url()).toContain('scroll=400');
    expect((await labelOf(page, 'Main').first().boundingBox()).y).toBe(y);
    await page.mouse.click(...(await pointAt(page, 'Main', 25, 1)));
    await expectDetails(page, { title: 'draw' });
    for (const [selector, x, down] of [
      ['.splitter', 0, -60],
      ['.edge', 50, 0],
      ['.analysis .key .grip', 70, 0],
    ]) {
      const from = await pointIn(page.locator(selector), 0.5);
      await drag(page, from, [from[0] + x, from[1] + down]);
    }
    const boxes = () =>
      Promise.all(
        ['.panel', '.edge', '.analysis th.key'].map((each) => page.locator(each).boundingBox()),
      );
    const before = await boxes();
    await eventually(() => page.url()).toMatch(/panel.*gutter.*key/);
    await page.reload();
    await eventually(boxes).toEqual(before);
    await page.keyboard.press('b');
    expect((await boxes())[0].height).toBeLessThan(40);
  });

  if (browser !== 'Chromium') return;

  test('search starts from the selection and finds counters, and Esc ends a filter', async () => {
    const page = await viewer.open(gameUrl);
    await page.mouse.click(...(await pointAt(page, 'Main', 47.5)));
    await expectDetails(page, { title: 'tick' });
    await find(page, 'draw');
    await expectDetails(page, { title: 'draw', Start: '44 ms' });
    await find(page, 'memory');
    await expectDetails(page, { title: 'memory' });
    await page.keyboard.press('Escape');
    await page.getByLabel('Filter tracks').fill('Worker');
    await page.keyboard.press('Escape');
    expect(await labelsOf(page)).toContain('Main');
    await eventually(() => page.url()).not.toMatch(/search|tracks/);
  });

  test('a pan ends a time brush of the viewport', async () => {
    const page = await viewer.open(`${gameUrl}#scope=viewport&view=[0,2e7]&during=[0,1e7]`);
    expect(await page.locator('.chips button').count()).toBe(1);
    await page.keyboard.press('ArrowRight');
    expect(await page.locator('.chips button').count()).toBe(0);
  });

  test('a click on an arrow goes to its far end', async () => {
    const flow = (ph, tid, ts) => ({ ph, pid: 1, tid, name: 'pass on', id: 1, ts, bp: 'e' });
    const events = [
      span('from', 0, 10_000, { tid: 1 }),
      span('to', 90_000, 10_000),
      flow('s', 1, 5000),
      flow('f', 2, 95_000),
    ];
    const page = await viewer.open(await viewer.serve(viewer.write('flow.json', events)));
    const [from, to] = [await pointAt(page, 'Thread 1', 40), await pointAt(page, 'Thread 2', 40)];
    await page.mouse.click(...(await pointAt(page, 'Thread 1', 2)));
    await page.locator('.place').waitFor();
    await settled(page);
    await page.mouse.click(from[0], 0.58 * from[1] + 0.42 * to[1]);
    await expectDetails(page, { title: 'to' });
  });

  test('a frame of a trace has the part of a span that began before it', async () => {
    const frames = [0, 1, 2, 3].map((i) =>
      span('Frame', 10_000 * i, 10_000, { cat: 'frame', tid: 3 }),
    );
    const url = await viewer.serve(
      viewer.write('frames.json', [...frames, span('load', 5000, 12_000)]),
    );
    const page = await viewer.open(`${url}#frame=1e7`);
    await eventually(async () => (await rowsIn(page, '.details'))[1]?.slice(0, 2)).toEqual([
      'CPUload',
      7e6,
    ]);
  });

  test('the focus stays after Enter, and what is covered takes none', async () => {
    const page = await viewer.open(gameUrl, { viewport: { width: 800, height: 700 } });
    const focused = () => page.evaluate(() => document.activeElement.title);
    expect((await page.locator('.analysis th.key').boundingBox()).width).toBeGreaterThanOrEqual(
      200,
    );
    for (const title of ['Sort by self', 'Main 1']) {
      await page.getByTitle(title, { exact: true }).press('Enter');
      await settled(page);
      expect(await focused()).toBe(title);
    }
    await find(page, 'draw');
    await expectDetails(page, { title: 'draw' });
    await page.getByTitle('Sort by self').focus();
    expect(await focused()).not.toBe('Sort by self');
  });
});
