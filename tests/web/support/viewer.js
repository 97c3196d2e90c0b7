// Starts `gpulap view`, and looks at its page as a user would.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { launchPlainBrowser } from './browser.js';
import { gpulap } from './gpulap.js';

/** The viewer's address, once a running command has printed it. */
export function addressOf(running) {
  return new Promise((resolve, reject) => {
    let text = '';
    for (const stream of [running.child.stdout, running.child.stderr])
      stream.on('data', (piece) => {
        const [url] = /http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{32}/.exec((text += piece)) ?? [];
        if (url) resolve(url);
      });
    running.then(({ stderr }) => reject(new Error(`It ended with no address: ${stderr}`)));
  });
}

export async function jsonOf(...args) {
  const { status, stdout, stderr } = await gpulap([...args, '--json']);
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

/** Waits until all that is shown is of the newest request, and drawn. */
export async function settled(page) {
  await page.waitForSelector('.timeline canvas');
  await page.evaluate(async () => {
    const isBusy = () =>
      [...document.querySelectorAll('[aria-busy="true"]')].some((each) => each.checkVisibility());
    for (let calm = 0; calm < 2; calm = isBusy() ? 0 : calm + 1)
      await new Promise(requestAnimationFrame);
  });
}

/** The analysis table, in the form of the groups of `gpulap stats --json`. */
export async function tableOf(page) {
  await settled(page);
  return page.$$eval('.analysis tbody tr', (rows) =>
    rows.map((row) => ({
      key: row.cells[0].textContent,
      ...Object.fromEntries(
        [...row.querySelectorAll('td')].map((cell) => [cell.className, Number(cell.dataset.value)]),
      ),
    })),
  );
}

export async function groupsOf(file, ...args) {
  const { groups, kind } = await jsonOf('stats', file, ...args);
  return groups.map(({ key, count, sum_ns, self_ns, mean_ns, min_ns, max_ns }) => ({
    key,
    count,
    ...(kind !== 'samples' && { sum_ns }),
    self_ns,
    mean_ns,
    min_ns,
    max_ns,
  }));
}

/** A scratch folder, servers and pages for one test file. A page's error fails its test. */
export function useViewer(launch = launchPlainBrowser) {
  const [servers, pages, errors] = [[], [], []];
  let browser;
  const viewer = {
    write(name, content) {
      const file = join(viewer.folder, name);
      writeFileSync(
        file,
        typeof content === 'object' && !Buffer.isBuffer(content)
          ? JSON.stringify(content)
          : content,
      );
      return file;
    },

    /** The running command, which is stopped after the last test. */
    start(args, options) {
      servers.push(gpulap(args, options));
      return servers.at(-1);
    },

    serve: (file, ...args) => addressOf(viewer.start(['view', file, '--no-open', ...args])),

    async newPage(options = {}) {
      browser ??= await launch();
      const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, ...options });
      page.on('pageerror', (error) => errors.push(error.stack));
      page.on(
        'console',
        (line) =>
          line.type() === 'error' && !line.text().includes('net::ERR_') && errors.push(line.text()),
      );
      page.setDefaultTimeout(20_000);
      pages.push(page);
      return page;
    },

    async open(url, options) {
      const page = await viewer.newPage(options);
      await page.goto(url);
      await settled(page);
      return page;
    },
  };
  beforeAll(() => void (viewer.folder = mkdtempSync(join(tmpdir(), 'lap-view-'))));
  afterEach(async () => {
    await Promise.all(pages.splice(0).map((page) => page.close()));
    expect(errors.splice(0)).toEqual([]);
  });
  afterAll(async () => {
    await browser?.close();
    for (const { child } of servers) child.kill('SIGINT');
    await Promise.all(servers);
    rmSync(viewer.folder, { recursive: true });
  });
  return viewer;
}
