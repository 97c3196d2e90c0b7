// The panel, by pointer, keyboard and touch, under a strict content security policy.
/* global startProfiled, gpuDebug, debug, scene */
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { hasCondaPackages } from '../native/support.js';
import { launchBrowser } from './support/browser.js';
import { launchFirefox } from './support/firefox.js';
import { eventually, usePages } from './support/library.js';

const BROWSERS = [
  ['Chromium', launchBrowser, 'library'],
  ...(hasCondaPackages ? [['Firefox', launchFirefox, 'library?offscreen']] : []),
];

describe.each(BROWSERS)('in %s', (browser, launch, path) => {
  const open = usePages(launch);
  // Through Playwright, a stock Firefox gets no taps and reports no downloads.
  const isChromium = browser === 'Chromium';

  async function openPanel(options) {
    const page = await open(path, options);
    await page.evaluate(async () => void (await startProfiled()));
    await page.getByText('sim › advect ×2').waitFor();
    const logs = [];
    page.on('console', (message) => logs.push(message));
    const press = (name) => page.getByRole('button', { name, exact: true }).click();
    const pixels = () => page.locator('.gpu canvas').evaluate((canvas) => canvas.toDataURL());
    return { page, logs, press, pixels, box: () => page.locator('.panel').boundingBox() };
  }

  test('the graphs have titles, legends and steady colours, are sharp, and record nothing of the panel', async () => {
    const { page, pixels } = await openPanel({ deviceScaleFactor: 2 });
    expect(await page.locator('h2').allTextContents()).toEqual([
      'longest frame',
      expect.stringMatching(/^gpu \d+\.\d\dms at vsync$/),
      expect.stringMatching(/^cpu \d+\.\d\dms$/),
    ]);
    expect(await page.locator('.cpu li span').allTextContents()).toEqual(['drawScene']);
    expect(
      await page.locator('.gpu canvas').evaluate((canvas) => canvas.width / canvas.clientWidth),
    ).toBe(2);
    // In one step, since a row passes to another part when the order changes.
    const colour = () =>
      page
        .locator('.gpu ul')
        .evaluate((list) => list.querySelector('[title$=project] i').style.background);
    const [before, drawn] = [await colour(), await pixels()];
    await page.evaluate(() => (scene.label = '<img src=x onerror=alert(1)>'));
    await page.getByText('<img src=x onerror=alert(1)>').waitFor();
    expect([await colour(), await page.locator('img').count()]).toEqual([before, 0]);
    expect(await pixels()).not.toBe(drawn);
  });

  test('hovering freezes the graphs, and so do the arrow keys', async () => {
    const { page, pixels } = await openPanel();
    const graph = page.locator('.gpu canvas');
    for (const [freeze, thaw] of [
      [() => graph.hover({ position: { x: 390, y: 30 } }), () => page.mouse.move(630, 5)],
      [() => graph.press('ArrowLeft'), () => graph.press('Escape')],
    ]) {
      await freeze();
      await page.getByText('frozen').waitFor();
      const frozen = await pixels();
      await page.waitForTimeout(600);
      expect(await pixels()).toBe(frozen);
      await thaw();
      await eventually(pixels).not.toBe(frozen);
    }
  });

  test.runIf(isChromium)('a tap freezes, and another lets go', async () => {
    const { page } = await openPanel({ hasTouch: true });
    await page.locator('.gpu canvas').tap();
    await page.getByText('frozen').waitFor();
    await page.locator('.gpu canvas').tap();
    await page.getByText('frozen').waitFor({ state: 'detached' });
  });

  test('Detail and the span switch', async () => {
    const { page, press } = await openPanel();
    await press('Per dispatch');
    expect(await page.evaluate(() => debug.detail)).toBe('draw');
    await press('Per draw');
    expect(await page.evaluate(() => debug.detail)).toBe('pass');
    await page.getByText('step', { exact: true }).waitFor();
    await page.evaluate(() => (debug.detail = 'group'));
    await page.getByRole('button', { name: 'Per group' }).waitFor();
    await press('Own time');
    await page.getByText(/^gpu .* of spans$/).waitFor();
  });

  test('Capture draws a timeline, and logs lines and data', async () => {
    const { page, press, logs } = await openPanel();
    await press('Capture');
    await page.locator('.timeline').waitFor();
    expect(await page.locator('.timeline li span').allTextContents()).toEqual([
      'step: sim › advect',
      'step: sim › advect',
      'step: sim › project',
      'present',
    ]);
    expect(await page.locator('.arrows path').count()).toBe(1);
    expect(logs[0].text()).toMatch(
      /^#1 compute sim › advect [\d.]+ms · reads buffer 1 \(#0\) · writes buffer 1$/m,
    );
    expect(logs[0].text()).toContain('(earlier frame)');
    expect((await logs[1].args()[0].jsonValue()).commands).toHaveLength(4);
    await page.getByPlaceholder('Filter').fill('#0');
    await page.locator('#command-1').click();
    expect(await page.locator('.timeline li').count()).toBe(2);
    expect(await page.innerText('.opened pre')).toContain('reads buffer 1 (#0)');
    await page.getByTitle('Go to this writer').click();
    expect(await page.locator('.chosen em').textContent()).toBe('#0');
    await press('×');
    await page.locator('.timeline').waitFor({ state: 'detached' });
  });

  test('Log, Measure and Save trace', async () => {
    const { page, press, logs } = await openPanel();
    await press('Log');
    await eventually(() => logs[0]?.text()).toMatch(/^\[gpu debug\]\n\d+ fps/);
    await page.getByRole('button', { name: 'Measure' }).press('Enter');
    await page.getByText(/^measured \d+ frames back to back/).waitFor();
    expect(logs[1].text()).toContain('a frame every');
    if (!isChromium) return;
    await page.waitForTimeout(500);
    const [download] = await Promise.all([page.waitForEvent('download'), press('Save trace')]);
    expect(
      JSON.parse(readFileSync(await download.path(), 'utf8')).traceEvents.some(
        (event) => event.name === 'present',
      ),
    ).toBe(true);
  });

  test.runIf(isChromium)(
    'the page keeps its keys, and the panel works over a dialog and a fullscreen canvas',
    async () => {
      const { page, press } = await openPanel();
      await page.evaluate(() => {
        window.keys = '';
        const canvas = Object.assign(document.querySelector('canvas'), { tabIndex: 0 });
        canvas.focus();
        canvas.onkeydown = ({ key }) => (window.keys += key);
        canvas.onclick = () => canvas.requestFullscreen();
        addEventListener('contextmenu', () => window.errors.push('the page heard a right click'));
      });
      await press('Log');
      await page.locator('.gpu canvas').click({ button: 'right' });
      await page.locator('h1').click();
      await page.keyboard.type('w ');
      expect(await page.evaluate(() => window.keys)).toBe('w ');
      await page.evaluate(() =>
        document.body.appendChild(document.createElement('dialog')).showModal(),
      );
      await press('Own time');
      await page.evaluate(() => document.querySelector('dialog').remove());
      await press('Full spans');
      await page.locator('body > canvas').click();
      await page.locator('.panel:popover-open').waitFor();
    },
  );

  test.runIf(isChromium)(
    'it says when frames stop, when they come on demand, and when the device is gone',
    async () => {
      const { page, press } = await openPanel();
      await page.evaluate(() => (scene.stopped = true));
      await page.getByText(/^idle for \d+ s$/).waitFor();
      await press('Log');
      await page.getByText(/idle for \d+ s; before that: \d+ fps/).waitFor();
      await page.evaluate(() => {
        debug.stop();
        debug.start();
        window.drawing = setInterval(() => requestAnimationFrame(scene.draw), 700);
      });
      await page.locator('output', { hasText: /on demand|\d fps/ }).waitFor();
      await page.evaluate(() => (clearInterval(window.drawing), scene.device.destroy()));
      await page.getByText('destroyed or lost').waitFor();
    },
  );

  test('it collapses, remembers its settings, and closes', async () => {
    const { page, press, box } = await openPanel();
    for (const name of ['Per dispatch', 'Per draw', 'Own time', '–']) await press(name);
    await page.reload();
    await page.evaluate(() => (window.debug = gpuDebug.install()).start());
    expect(await box()).toMatchObject({ width: 88, height: 48 });
    await press('+');
    await page.getByText('no WebGPU device yet').waitFor();
    await page.getByRole('button', { name: 'Full spans' }).waitFor();
    expect(await page.evaluate(() => debug.detail)).toBe('pass');
    await press('✕');
    expect([
      await page.locator('.panel').count(),
      await page.evaluate(() => debug.running),
    ]).toEqual([0, false]);
  });

  test('it moves, resizes, stays on the screen, remembers its place, and keeps its events to itself', async () => {
    const { page, box } = await openPanel();
    await page.evaluate(() =>
      addEventListener('pointerdown', () => window.errors.push('the page heard it')),
    );
    async function drag(selector, x, y) {
      const from = await page.locator(selector).boundingBox();
      await page.mouse.move(from.x + 5, from.y + 5);
      await page.mouse.down();
      await page.mouse.move(from.x + 5 + x, from.y + 5 + y, { steps: 3 });
      await page.mouse.up();
    }
    const start = await box();
    await drag('h1', 100, -150);
    await drag('.corner', 40, 30);
    await page.locator('header').press('ArrowLeft');
    const moved = {
      x: start.x + 88,
      y: start.y - 150,
      width: start.width + 40,
      height: expect.closeTo(start.height + 30, -0.5),
    };
    expect(await box()).toEqual(moved);
    await page.reload();
    await page.evaluate(async () => void (await startProfiled()));
    await eventually(box).toEqual(moved);
    await drag('h1', 0, 500);
    await page.getByRole('button', { name: 'Log' }).click();
    await page.locator('aside').waitFor();
    expect(await box()).toSatisfy(({ y, height }) => y + height <= 640);
    await page.setViewportSize({ width: 320, height: 300 });
    await eventually(box).toSatisfy(
      ({ x, y, width, height }) => x + width <= 320 && y + height <= 300,
    );
  });
});
