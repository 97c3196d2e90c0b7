// Starts the viewer for a benchmark.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { launchPlainBrowser } from '../../tests/web/support/browser.js';

/** @typedef {import('playwright-core').Page} Page */
/** @typedef {{browser: import('playwright-core').Browser, page: Page, pid: number | undefined, pictureMs: number, tableMs: number}} Shown */

const SCREEN = { width: 1920, height: 1080 };

/** @param {number | undefined} pid @param {string} key */
export const mbOf = (pid, key) =>
  (Number(new RegExp(`${key}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) *
    1024) /
  1e6;

/** @param {import('playwright-core').Browser} browser */
export const processesOf = async (browser) =>
  (await (await browser.newBrowserCDPSession()).send('SystemInfo.getProcessInfo')).processInfo;

/** A new browser is busy with its own pages for a while. @param {import('playwright-core').Browser} browser */
async function untilIdle(browser) {
  for (let [before, seconds] = [-1, 0]; seconds - before > 0.03;) {
    await setTimeout(500);
    [before, seconds] = [
      seconds,
      (await processesOf(browser)).reduce((sum, each) => sum + each.cpuTime, 0),
    ];
  }
}

/** @param {Page} page */
export const settled = (page) =>
  page.evaluate(async () => {
    const isBusy = () =>
      [...document.querySelectorAll('[aria-busy="true"]')].some((each) => each.checkVisibility());
    do await new Promise(requestAnimationFrame);
    while (isBusy());
  });

/**
 * Opens the file in a browser of its own that is already running. The times count from the command.
 * @template Result
 * @param {string} binary
 * @param {string} file
 * @param {(shown: Shown) => Promise<Result>} use
 * @param {() => void} [firstScript] runs in the page before the page's own
 */
export async function withViewer(binary, file, use, firstScript) {
  const browser = await launchPlainBrowser();
  const page = await browser.newPage({ viewport: SCREEN });
  if (firstScript) await page.addInitScript(firstScript);
  await untilIdle(browser);
  const startMs = Date.now();
  const command = spawn(binary, ['view', file, '--no-open'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  try {
    await page.goto(String((await once(command.stdout, 'data'))[0]).trim());
    await page.waitForSelector('.analysis tbody tr');
    const tableMs = Date.now() - startMs;
    await settled(page);
    const pictureMs =
      (await page.evaluate(
        () =>
          performance.timeOrigin +
          (performance.getEntriesByName('first-picture')[0]?.startTime ?? NaN),
      )) - startMs;
    return await use({ browser, page, pid: command.pid, pictureMs, tableMs });
  } finally {
    command.kill();
    await browser.close();
  }
}
