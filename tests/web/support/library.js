import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { launchBrowser } from './browser.js';
import { startSite } from './site.js';

/** Returns a function that opens a page for one test. The page must end with no errors. */
export function usePages(launch = launchBrowser) {
  let site, browser, page, problems;
  beforeAll(async () => {
    [site, browser] = await Promise.all([startSite(), launch()]);
  });
  afterEach(async () => {
    const errors = await page?.evaluate(() => window.errors ?? []);
    await page?.close();
    page = undefined;
    expect([...(errors ?? []), ...(problems ?? [])]).toEqual([]);
  });
  afterAll(async () => {
    await browser.close();
    site.close();
  });
  return async (path = 'library', options = {}) => {
    page = await browser.newPage({ viewport: { width: 640, height: 640 }, ...options });
    problems = [];
    page.on('pageerror', (error) => problems.push(error.message));
    await page.goto(site.url(path));
    return page;
  };
}

export const eventually = (read) => expect.poll(read, { timeout: 60_000 });
