// Aims at the viewer's page as a user would, and reads what it shows.
import { expect } from 'vitest';
import { settled } from './viewer.js';

const UNITS_MS = { s: 1e3, ms: 1, µs: 1e-3, ns: 1e-6 };
const [PADDING_PX, LANE_PX] = [3, 18];

/** An `expect` that waits for a busy machine. */
export const eventually = (read) => expect.poll(read, { timeout: 20_000, interval: 25 });

export const timelineOf = (page) => page.locator('.timeline canvas');
export const labelOf = (page, name) =>
  page.locator('.label').filter({ has: page.getByText(name, { exact: true }) });
export const labelsOf = (page) => page.locator('.label b').allTextContents();

/** The timeline's range, in milliseconds. */
export async function viewportOf(page) {
  const label = await timelineOf(page).getAttribute('aria-label');
  return [...label.matchAll(/([\d.]+) (\S+)/g)].map(([, size, unit]) => size * UNITS_MS[unit]);
}

export const near = (values, digits = 1) => values.map((value) => expect.closeTo(value, digits));

/** The page's pixel at a time, in a lane of the first row with that label. */
export async function pointAt(page, label, ms, lane = 0) {
  await settled(page);
  const [[from, to], plot, row] = await Promise.all([
    viewportOf(page),
    timelineOf(page).boundingBox(),
    labelOf(page, label).first().boundingBox(),
  ]);
  return [
    plot.x + (plot.width * (ms - from)) / (to - from),
    row.y + PADDING_PX + LANE_PX * (lane + 0.5),
  ];
}

/** The pixel at shares of an element's width and height. */
export async function pointIn(locator, across, down = 0.5) {
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width * across, y + height * down];
}

export async function drag(page, from, to) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 2 });
  await page.mouse.up();
}

/** How far the canvas at a pixel of the page is from the page's own colour: 0 where it is bare. */
export async function inkAt(page, [x, y]) {
  await settled(page);
  return page.evaluate(
    ([left, top]) => {
      const canvas = document.elementsFromPoint(left, top).find((each) => each.getContext);
      const box = canvas.getBoundingClientRect();
      const { data } = canvas.getContext('2d').getImageData(left - box.x, top - box.y, 1, 1);
      const back = getComputedStyle(document.body).backgroundColor.match(/\d+/g);
      return Math.max(...back.map((level, i) => Math.abs(level - data[i])));
    },
    [x, y],
  );
}

/** The tooltip's text once it matches. */
export async function expectTooltip(page, point, pattern) {
  await page.mouse.move(...point);
  await eventually(() => page.locator('.tooltip:visible').allInnerTexts()).toEqual([
    expect.stringMatching(pattern),
  ]);
}

/** The selection's title, and its facts and arguments by name. */
export const detailsOf = (page) =>
  page.$eval('.details', (pane) => ({
    title: pane.hidden ? undefined : pane.querySelector('h2').textContent,
    ...Object.fromEntries(
      [...pane.querySelectorAll('dt')].map((term) => [
        term.textContent,
        term.nextSibling.textContent,
      ]),
    ),
  }));

/** Each row of a table's bodies: its heading, then its exact values. */
export const rowsIn = (page, selector) =>
  page.$$eval(`${selector} tbody tr`, (rows) =>
    rows.map((row) => [
      row.cells[0].textContent,
      ...[...row.querySelectorAll('[data-value]')].map((cell) => Number(cell.dataset.value)),
    ]),
  );

export async function barsOf(page, chart) {
  await settled(page);
  return page.$$eval(`[aria-label="${chart}"] .bars i`, (bars) =>
    bars.map((bar) => Number(bar.dataset.value)),
  );
}
