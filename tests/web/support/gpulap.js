// Records the test pages.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect } from 'vitest';
import { gpulap, until } from '../../support/gpulap.js';
import { launchBrowser, LOOPBACK_ONLY } from './browser.js';
import { startSite } from './site.js';

export * from '../../support/gpulap.js';

export const BROWSER_OPTIONS = [
  '--software',
  ...LOOPBACK_ONLY.map((flag) => `--browser-arg=${flag}`),
];

/** For a test that waits the time out. On a busy machine a page can take 3 s to load. */
export const SHORT_WAIT = ['--wait', '6'];

/** A site and a scratch folder for one test file. */
export function useWorkbench() {
  let fileCount = 0;
  const bench = {
    newFile: () => join(bench.folder, `capture-${++fileCount}.jsonl`),

    /** The promise has the capture's `file` too. */
    start(target, args = [], options = {}) {
      const file = bench.newFile();
      return Object.assign(
        gpulap(['record', target, '-o', file, ...BROWSER_OPTIONS, ...args], options),
        { file },
      );
    },

    async record(page, ...args) {
      const recording = bench.start(bench.site.url(page), args);
      const { status, stderr } = await recording;
      expect(status, stderr).toBe(0);
      return recording.file;
    },

    /** Records until the page has told `count` things. */
    async recordUntilTold(page, count = 1, ...args) {
      bench.site.told.length = 0;
      const recording = bench.start(bench.site.url(page), args);
      await until(() => bench.site.told.length >= count || recording.child.exitCode !== null);
      recording.child.kill('SIGINT');
      const { status, stderr } = await recording;
      expect(status, stderr).toBe(0);
      return { file: recording.file, told: [...bench.site.told] };
    },

    /** What the page tells with no probe in it. */
    async toldBare(page) {
      bench.site.told.length = 0;
      const browser = await launchBrowser();
      try {
        await (await browser.newPage()).goto(bench.site.url(page));
        return await until(() => bench.site.told[0]);
      } finally {
        await browser.close();
      }
    },
  };
  beforeAll(async () => {
    bench.site = await startSite();
    bench.folder = mkdtempSync(join(tmpdir(), 'lap-test-'));
  });
  afterAll(() => {
    bench.site.close();
    rmSync(bench.folder, { recursive: true });
  });
  return bench;
}
