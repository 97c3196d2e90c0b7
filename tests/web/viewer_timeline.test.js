// Moving through the timeline and selecting in it, with a real pointer and keyboard.
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { addressOf, settled, tableOf, useViewer } from './support/viewer.js';
import {
  detailsOf,
  drag,
  eventually,
  expectTooltip,
  inkAt,
  labelOf,
  labelsOf,
  near,
  pointAt,
  pointIn,
  timelineOf,
  viewportOf,
} from './support/viewer_page.js';
import { gameTrace } from './support/viewer_traces.js';

const viewer = useViewer();
let url;
beforeAll(async () => void (url = await viewer.serve(viewer.write('game.json', gameTrace()))));

const lengthOf = async (page) => (await viewportOf(page)).reduce((from, to) => to - from);

test('the wheel zooms at the pointer, and a drag or a sideways wheel pans', async () => {
  const page = await viewer.open(url);
  expect(await viewportOf(page)).toEqual([0, 100]);
  await page.mouse.move(...(await pointIn(timelineOf(page), 0.25)));
  await page.mouse.wheel(0, -400 * Math.LN2);
  await eventually(() => viewportOf(page)).toEqual(near([12.5, 62.5], 0));
  await drag(page, await pointIn(timelineOf(page), 0.7), await pointIn(timelineOf(page), 0.5));
  await eventually(() => viewportOf(page)).toEqual(near([22.5, 72.5], 0));
  await page.mouse.wheel(9000, 0);
  await eventually(() => viewportOf(page)).toEqual(near([50, 100], 0));
  await page.getByRole('button', { name: 'Fit' }).click();
  expect(await viewportOf(page)).toEqual([0, 100]);
  const overview = page.locator('.overview canvas');
  await drag(page, await pointIn(overview, 0.2), await pointIn(overview, 0.4));
  await eventually(() => viewportOf(page)).toEqual(near([20, 40], 0));
});

test('W, A, S and D move it, and two fingers pinch it', async () => {
  const page = await viewer.open(`${url}#view=[40e6,60e6]`, { hasTouch: true });
  for (const [key, goesLater, growth] of [
    ['w', true, -1],
    ['d', true, 0],
    ['a', false, 0],
    ['s', false, 1],
  ]) {
    const [[from], length] = [await viewportOf(page), await lengthOf(page)];
    await page.keyboard.press(key);
    expect((await viewportOf(page))[0] > from, key).toBe(goesLater);
    expect(Math.sign(Math.round(100 * ((await lengthOf(page)) - length))) + 0, key).toBe(growth);
  }
  await page.keyboard.press('0');
  const input = await page.context().newCDPSession(page);
  for (const [type, ...shares] of [
    ['touchStart', 0.4, 0.6],
    ['touchMove', 0.3, 0.7],
    ['touchEnd'],
  ]) {
    const points = await Promise.all(shares.map((share) => pointIn(timelineOf(page), share)));
    await input.send('Input.dispatchTouchEvent', {
      type,
      touchPoints: points.map(([x, y], id) => ({ x, y, id })),
    });
  }
  await eventually(() => viewportOf(page)).toEqual(near([25, 75], 0));
});

test('each kind of row is drawn where it is, and has its tooltip', async () => {
  const page = await viewer.open(url);
  expect(await inkAt(page, await pointAt(page, 'Main', 17.7))).toBeGreaterThan(50);
  expect(await inkAt(page, await pointAt(page, 'Main', 19))).toBe(0);
  for (const [label, ms, lane, pattern] of [
    ['Main', 17, 0, /tick\s+8.000 ms\s+self 3.000 ms · at 10 ms · main/],
    ['Main', 25, 1, /draw\s+3.000 ms\s+at 24 ms/],
    ['Worker', 0.05, 0, /job\s+3.000 µs/],
    ['instants', 59, 0, /saved\s+at 59 ms/],
    ['async', 50, 0, /download\s+50.00 ms/],
    ['memory', 45, 0, /memory\s+104/],
  ])
    await expectTooltip(page, await pointAt(page, label, ms, lane), pattern);
});

test('own time pales what children cover', async () => {
  const page = await viewer.open(url);
  const [covered, own] = [await pointAt(page, 'Main', 16.8), await pointAt(page, 'Main', 17.7)];
  const ink = await inkAt(page, own);
  expect(await inkAt(page, covered)).toBe(ink);
  await page.getByRole('button', { name: 'Own time' }).click();
  expect(await inkAt(page, covered)).toBeLessThan(ink / 2);
  expect(await inkAt(page, own)).toBe(ink);
});

test('a click shows the details, keys step from there, and a flow leads to its other end', async () => {
  const page = await viewer.open(url);
  await page.mouse.click(...(await pointAt(page, 'Main', 25, 1)));
  await eventually(() => detailsOf(page)).toMatchObject({
    title: 'draw',
    Start: '24 ms',
    Duration: '3 ms',
    Thread: 'Main in Game',
    frame: '2',
    'mesh.name': 'cube',
  });
  for (const [key, title, Start] of [
    ['ArrowUp', 'tick', '20 ms'],
    ['ArrowRight', 'tick', '30 ms'],
    ['ArrowDown', 'update', '31 ms'],
    ['ArrowRight', 'draw', '34 ms'],
  ]) {
    await page.keyboard.press(key);
    await eventually(() => detailsOf(page)).toMatchObject({ title, Start });
  }
  await page.keyboard.press('f');
  expect(await viewportOf(page)).toEqual(near([33.55, 37.45]));
  await page.locator('.details').getByRole('button', { name: 'task 3' }).click();
  await eventually(() => detailsOf(page)).toMatchObject({ title: 'task 3', Start: '78 ms' });
  await expectTooltip(
    page,
    await pointAt(page, 'Thread 139', (await viewportOf(page))[1] - 0.1),
    /task 3/,
  );
  await page.keyboard.press('Escape');
  expect((await detailsOf(page)).title).toBeUndefined();
});

test('rows fold, scroll, filter and pin', async () => {
  const page = await viewer.open(url);
  const heightOf = async (label) => (await labelOf(page, label).boundingBox()).height;
  const height = await heightOf('Main');
  await labelOf(page, 'Main').click();
  expect(await heightOf('Main')).toBe(height - 18);
  await labelOf(page, 'Game').click();
  expect((await labelsOf(page)).slice(0, 3)).toEqual(['Game', 'Pool', 'Thread 100']);
  await page.keyboard.press('c');
  expect(await labelsOf(page)).toEqual(['Game', 'Pool']);
  await page.keyboard.press('c');
  await page.mouse.move(...(await pointIn(labelOf(page, 'Worker'), 0.5)));
  await page.screenshot(); // The browser scrolls only what it has drawn as scrollable.
  await page.mouse.wheel(0, 5000);
  await eventually(() => labelsOf(page)).toContain('Thread 139');
  await page.locator('.row', { hasText: 'Thread 139' }).getByRole('button').click();
  await page.getByLabel('Filter tracks').fill('work');
  await eventually(() => labelsOf(page)).toEqual([
    'Pinned',
    'Thread 139',
    'Game',
    'Worker',
    'async',
  ]);
  await expectTooltip(page, await pointAt(page, 'Thread 139', 90), /task 3/);
});

test('a search counts, dims the rest, and goes from match to match', async () => {
  const page = await viewer.open(url);
  const tick = await pointAt(page, 'Main', 17.7);
  const ink = await inkAt(page, tick);
  await page.keyboard.press('/');
  await page.keyboard.type('DRAW');
  await eventually(() => page.textContent('.search output')).toBe('10');
  expect(await inkAt(page, tick)).toBeLessThan(ink / 2);
  for (const [key, tally, Start] of [
    ['Enter', '1 of 10', '4 ms'],
    ['Enter', '2 of 10', '14 ms'],
    ['Shift+Enter', '1 of 10', '4 ms'],
    ['Shift+Enter', '10 of 10', '94 ms'],
  ]) {
    await page.keyboard.press(key);
    await eventually(() => detailsOf(page)).toMatchObject({ title: 'draw', Start });
    expect(await page.textContent('.search output')).toBe(tally);
  }
  await page.keyboard.type('s');
  await eventually(() => page.textContent('.search output')).toBe('none');
});

test('the view survives in the address, and a mangled one is ignored', async () => {
  const page = await viewer.open(url);
  const shown = async () => [
    await tableOf(page),
    await viewportOf(page),
    await labelsOf(page),
    await detailsOf(page),
    await page.getAttribute('html', 'data-theme'),
  ];
  const first = await shown();
  await page.mouse.dblclick(...(await pointAt(page, 'Main', 47.5)));
  await eventually(() => viewportOf(page)).toEqual(near([38.8, 49.2]));
  await eventually(() => detailsOf(page)).toMatchObject({ title: 'tick' });
  await page.getByRole('button', { name: 'Viewport' }).click();
  await labelOf(page, 'Pool').click();
  await page.keyboard.press('t');
  await page.waitForURL(/theme=dark/);
  const chosen = await shown();
  await page.reload();
  await eventually(shown).toEqual(chosen);
  await page.goto(`${url}#view=[9,1]&span=7&filters=[null]&tab=x&by=__proto__&scroll=-4&pinned=1`);
  await eventually(shown).toEqual(first);
});

test('it has a dark theme, a key help, warnings in sight, and fits a phone', async () => {
  const page = await viewer.open(url, {
    colorScheme: 'dark',
    viewport: { width: 390, height: 800 },
  });
  expect(await page.getAttribute('html', 'data-theme')).toBe('dark');
  expect(await inkAt(page, await pointAt(page, 'Main', 19))).toBe(0);
  expect(await page.innerText('.warning:visible')).toMatch(/no usable "dur"/);
  for (const part of ['.top', '.overview', '.timeline', '.panel'])
    expect(await page.$eval(part, (each) => each.scrollWidth), part).toBeLessThanOrEqual(390);
  await page.keyboard.press('?');
  expect(await page.getByRole('dialog').innerText()).toMatch(/Zoom in and out/);
});

test('a trace whose rows lie far from its first event opens on them', async () => {
  const spans = [0, 1].map((i) => ({ ph: 'X', name: 'late', ts: 1e9 + 10_000 * i, dur: 5000 }));
  const file = viewer.write('late.json', [
    { ph: 'i', ts: 0 },
    ...spans,
    { ph: 'i', ts: 2e9, tid: 2 },
    { ...spans[0], dur: 9 },
  ]);
  expect(await viewportOf(await viewer.open(await viewer.serve(file)))).toEqual(
    near([1e6 - 0.75, 1e6 + 15.75]),
  );
});

test('a trace with nothing in it says so, and so does a page whose command has ended', async () => {
  const running = viewer.start(['view', viewer.write('empty.json', []), '--no-open']);
  const page = await viewer.open(await addressOf(running));
  expect(await page.locator('.empty:visible').allInnerTexts()).toEqual(
    expect.arrayContaining([expect.stringMatching(/no spans/), expect.stringMatching(/No rows/)]),
  );
  running.child.kill('SIGINT');
  await running;
  await page.keyboard.press('2');
  expect(await page.getByRole('alert').innerText()).toMatch(/has stopped/);
});

test('the page shows how far a slow file has been read', async () => {
  const running = viewer.start(['view', '-', '--no-open']);
  const rows = '{"ph":"X","name":"early","ts":0,"dur":0}\n'.repeat(10_000);
  const { stdin } = running.child;
  const feeding = setInterval(() => stdin.writableLength || stdin.write(rows), 50);
  onTestFinished(() => clearInterval(feeding));
  const [address, page] = await Promise.all([addressOf(running), viewer.newPage()]);
  await page.goto(address);
  await eventually(() => page.innerText('.splash')).toMatch(/Reading \d+ MB/);
  clearInterval(feeding);
  stdin.end('{"ph":"X","name":"last","ts":0,"dur":1}\n');
  await settled(page);
  expect((await tableOf(page)).map(({ key }) => key)).toEqual(['last', 'early']);
});
