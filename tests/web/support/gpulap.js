// Runs the built command as a user would.
import { spawn } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, vi } from 'vitest';
import { launchBrowser, LOOPBACK_ONLY } from './browser.js';
import { root, startSite } from './site.js';

export const binary = join(root, 'build/gpulap');
export const BROWSER_OPTIONS = [
  '--software',
  ...LOOPBACK_ONLY.map((flag) => `--browser-arg=${flag}`),
];

/** A promise of {status, stdout, stderr}, with the process as its `child`. */
export function run(program, args, options = {}) {
  const child = spawn(program, args, {
    ...options,
    env: { ...process.env, DISPLAY: '', WAYLAND_DISPLAY: '', ...options.env },
  });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'])
    child[stream].setEncoding('utf8').on('data', (piece) => (output[stream] += piece));
  const ended = new Promise((resolve) =>
    child.on('close', (status) => resolve({ status, ...output })),
  );
  return Object.assign(ended, { child });
}

export const gpulap = (args, options) => run(binary, args, options);

export function rowsOf(file) {
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
  return lines.slice(0, -1).map((line) => JSON.parse(line));
}

export const framesOf = (file) => rowsOf(file).filter((row) => row.type === 'frame');

export async function reportOf(file, ...args) {
  const { status, stdout, stderr } = await gpulap(['report', file, '--json', ...args]);
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

export const until = (condition) => vi.waitUntil(condition, { timeout: 100_000, interval: 50 });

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
