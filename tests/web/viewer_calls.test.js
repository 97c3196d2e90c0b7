// Functions, ranges and call paths in the viewer's tables, and two runs side by side.
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';
import { hasCondaPackages } from '../native/support.js';
import { launchPlainBrowser } from './support/browser.js';
import { launchFirefox } from './support/firefox.js';
import { gpulap } from './support/gpulap.js';
import { groupsOf, jsonOf, settled, tableOf, useViewer } from './support/viewer.js';
import { barsOf, detailsOf, eventually, rowsIn } from './support/viewer_page.js';
import {
  captureOf,
  cpuProfile,
  frameRow,
  gameCapture,
  gameTrace,
} from './support/viewer_traces.js';

const CALLS = [
  ['update', 'src/physics.js', 12, 98],
  ['update', 'src/hud.js', 7, 3],
  ['', 'src/hud.js', 20, 5],
  ['', 'src/hud.js', 30, 2],
  ['=1+1', 'src/hud.js', 40, 1],
];
const BROWSERS = [
  ['Chromium', launchPlainBrowser],
  ...(hasCondaPackages ? [['Firefox', launchFirefox]] : []),
];
const boxesOf = async (page) => (await settled(page), page.locator('.boxes div').allTextContents());
const callsIn = (page) => rowsIn(page, '.callers:not([hidden]):not([hidden] *)');

describe.each(BROWSERS)('in %s', (browser, launch) => {
  const viewer = useViewer(launch);
  let profile, profileUrl, game, gameUrl;
  beforeAll(async () => {
    profileUrl = await viewer.serve((profile = viewer.write('a.cpuprofile', cpuProfile(CALLS))));
    gameUrl = await viewer.serve((game = viewer.write('game.json', gameTrace())));
  });

  test('functions of one name stay apart, in stats and in every table', async () => {
    const groups = await groupsOf(profile, '--by', 'function');
    expect(groups.map(({ key, self_ns }) => [key, self_ns / 1e6])).toEqual([
      ['update (src/physics.js:12)', 98],
      ['(anonymous) (src/hud.js:20)', 5],
      ['update (src/hud.js:7)', 3],
      ['(anonymous) (src/hud.js:30)', 2],
      ['=1+1 (src/hud.js:40)', 1],
    ]);
    const page = await viewer.open(`${profileUrl}#by=function`);
    expect(await tableOf(page)).toEqual(groups);
    await page.keyboard.press('3');
    await page.getByLabel('Filter rows').fill('update');
    await eventually(() => callsIn(page)).toEqual([
      ['updatephysics.js:12', 98e6, 98e6, 98],
      ['updatehud.js:7', 3e6, 3e6, 3],
    ]);
    await page.getByRole('tab', { name: 'Top-down' }).click();
    await page.locator('[aria-label="Top-down"] tbody tr').press('Enter');
    await eventually(async () => (await callsIn(page)).map(([name]) => name)).toEqual([
      'loopmain.js:1',
      'updatephysics.js:12',
      'updatehud.js:7',
    ]);
    await page.getByLabel('Filter rows').press('Escape');
    await eventually(() => callsIn(page)).toHaveLength(6);
    await page.locator('[aria-label="Top-down"] .around').first().click();
    await eventually(() => rowsIn(page, '[aria-label="Callees"]')).toHaveLength(5);
    await page.locator('[aria-label="Callees"] tbody tr').first().press('Enter');
    await eventually(() => rowsIn(page, '[aria-label="Callers"]')).toEqual([
      ['loopmain.js:1', 98e6, 98e6, 98],
    ]);
  });

  test('a range takes the part of each span that is inside it', async () => {
    const timesOf = async (page) =>
      (await tableOf(page))
        .filter(({ key }) => ['tick', 'update', 'draw'].includes(key))
        .map(({ key, sum_ns, self_ns }) => [key, sum_ns / 1e6, self_ns / 1e6]);
    const page = await viewer.open(`${gameUrl}#scope=viewport&view=[12e6,16.5e6]`);
    expect(await timesOf(page)).toEqual([
      ['tick', 4.5, 1],
      ['draw', 2.5, 2.5],
      ['update', 1, 1],
    ]);
    await page.locator('.analysis tbody tr', { hasText: 'tick' }).click();
    await page.keyboard.press('2');
    expect(await boxesOf(page)).toEqual([
      'All4.500 ms',
      'tick4.500 ms',
      'draw2.500 ms',
      'update1.000 ms',
    ]);
    await page.goto(`${gameUrl}#scope=viewport&view=[5e6,25e6]`);
    expect((await timesOf(page))[0]).toEqual(['tick', 16, 6]);
  });

  test('a regressed row of two runs leads to its frame, and the flame graph shows the change', async () => {
    const run = (name, count, shadowsMs) =>
      viewer.write(
        name,
        captureOf(
          Array.from({ length: count }, (_, i) =>
            frameRow(i, 10 * i, { shadowsMs: shadowsMs + ({ 1: 0.5, 70: 0.25 }[i] ?? 0) }),
          ),
        ),
      );
    const files = [run('base.jsonl', 200, 2), run('new.jsonl', 100, 3)];
    const { summary } = JSON.parse((await gpulap(['compare', ...files, '--json'])).stdout);
    const page = await viewer.open(await viewer.serve(...files));
    await eventually(() => page.innerText('.headline')).toBe(summary);
    const row = page.locator('tr.regressed', { hasText: 'shadows' });
    expect(await row.locator('svg path[d^=M]').count()).toBe(2);
    for (const [side, ns] of [
      ['base', 2.25e6],
      ['new', 3.25e6],
    ]) {
      await row.getByTitle(`in the ${side} run`).click();
      await eventually(async () => (await rowsIn(page, '.details'))[2]?.slice(0, 2)).toEqual([
        'GPUshadows',
        ns,
      ]);
      expect(await detailsOf(page)).toEqual({ title: 'Frame 70' });
    }
    await page.keyboard.press('2');
    await eventually(() => boxesOf(page)).toEqual(['All+100.4 ms', 'shadows+100.4 ms', 'post0']);
  });

  if (browser !== 'Chromium') return;

  test('percentiles and CSV are those of stats, and a formula stays text', async () => {
    const page = await viewer.open(`${gameUrl}#percentiles=true`);
    const saved = async () => {
      const [download] = await Promise.all([
        page.waitForEvent('download'),
        page.getByRole('button', { name: 'CSV' }).click(),
      ]);
      return readFileSync(await download.path(), 'utf8').slice(1);
    };
    expect(await tableOf(page)).toEqual((await jsonOf('stats', game, '--percentiles')).groups);
    expect(await saved()).toBe((await gpulap(['stats', game, '--percentiles', '--csv'])).stdout);
    await page.goto(`${profileUrl}#tab=bottom-up&text=1%2B1`);
    expect(await saved()).toBe(
      `function,self_ns,total_ns,count\n"'=1+1 (src/hud.js:40)",1000000,1000000,1\n`,
    );
  });

  test('the largest parts have colours of their own, however many names there are', async () => {
    const events = Array.from({ length: 100 }, (_, i) => ({
      ph: 'X',
      pid: 1,
      tid: 1,
      name: `part ${i}`,
      ts: 1000 * i,
      dur: i % 16 ? 1 : 900 - i,
    }));
    const page = await viewer.open(await viewer.serve(viewer.write('names.json', events)));
    const colours = await page.$$eval('.analysis .swatch', (all) =>
      all.map(({ style }) => style.background),
    );
    expect(colours.slice(0, 6).map((colour) => colours.lastIndexOf(colour))).toEqual([
      0, 1, 2, 3, 4, 5,
    ]);
  });

  test('the buckets of a kind cover its own rows, as those of the command do', async () => {
    const page = await viewer.open(`${gameUrl}#kind=async`);
    expect(await barsOf(page, 'Over time')).toEqual(
      (await jsonOf('buckets', game, '--count', '120', '--kind', 'async')).duration_ns,
    );
  });

  test('a capture’s flame graph has the work alone, and its scopes need no timeline', async () => {
    const page = await viewer.open(
      `${await viewer.serve(viewer.write('a.jsonl', gameCapture()))}#tab=flame`,
    );
    expect((await boxesOf(page)).map((text) => /^\D+/.exec(text)[0])).toEqual([
      'All',
      'shadows',
      'post',
    ]);
    const rows = Array.from({ length: 5 }, (_, i) => frameRow(i, 10 * i, { gpu: undefined }));
    await page.goto(await viewer.serve(viewer.write('b.jsonl', captureOf(rows))));
    expect(await tableOf(page)).toEqual([
      { key: 'update', count: 5, sum_ns: 15e6, mean_ns: 3e6, min_ns: 3e6, max_ns: 3e6 },
    ]);
  });

  test('a shortened report gives a function’s callers exactly, or says that it cannot', async () => {
    const span = (name, ts, dur) => ({ ph: 'X', pid: 1, tid: 1, name, ts, dur });
    const events = Array.from({ length: 100_000 }, (_, i) => [
      span(i ? 'often' : 'once', 100 * i, 90 + (i % 7)),
      span(i % 2 ? 'odd' : 'even', 100 * i + 1, 50 + (i % 11)),
    ]);
    const file = viewer.write('long.json', events.flat());
    expect((await gpulap(['view', file, '-o', `${file}.html`, '--max-size', '1'])).stderr).toMatch(
      /shortened/,
    );
    const page = await viewer.open(`${pathToFileURL(`${file}.html`).href}#tab=bottom-up`);
    for (const name of ['odd', 'even'])
      await page.locator('.callers tbody tr', { hasText: name }).click();
    await page.getByText('left out some of this function').waitFor();
    expect(await page.locator('[aria-level="2"] td:last-child').allTextContents()).toEqual([
      '50,000',
    ]);
  });
});
