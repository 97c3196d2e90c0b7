// The peak memory of the recording process for one large Chrome trace: gpulap, and Playwright.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createReadStream, mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createGunzip } from 'node:zlib';
import { launchBrowser, LOOPBACK_ONLY } from '../../tests/web/support/browser.js';

const CATEGORIES = [
  'devtools.timeline',
  'disabled-by-default-devtools.timeline',
  'disabled-by-default-devtools.timeline.frame',
  'disabled-by-default-v8.cpu_profiler',
  'v8.execute',
  'blink.user_timing',
];
const page = new URL('page/index.html', import.meta.url);
const folder = mkdtempSync(join(tmpdir(), 'lap-bench-'));

/** Of that process alone, without the browser. 0 once it has ended. @param {number | undefined} pid */
const peakMib = (pid) =>
  Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) / 1024;

async function withGpulap() {
  const flags = [
    '--trace',
    '--frames',
    '115',
    '--headless',
    '--software',
    ...LOOPBACK_ONLY.map((flag) => `--browser-arg=${flag}`),
  ];
  const child = spawn(
    '../../build/gpulap',
    ['record', page.pathname, '-o', join(folder, 'run.jsonl'), ...flags],
    { stdio: 'ignore' },
  );
  let mib = 0;
  const watch = setInterval(() => (mib = Math.max(mib, peakMib(child.pid))), 20);
  const [status] = await once(child, 'exit');
  clearInterval(watch);
  if (status) throw new Error(`gpulap record ended with ${status}`);
  let bytes = 0;
  for await (const piece of createReadStream(join(folder, 'run.trace.json.gz')).pipe(
    createGunzip(),
  ))
    bytes += piece.length;
  return { bytes, mib };
}

async function withPlaywright() {
  const browser = await launchBrowser();
  const tab = await browser.newPage();
  const path = join(folder, 'peer.json');
  await browser.startTracing(tab, { path, categories: CATEGORIES });
  await tab.goto(page.href);
  await tab.waitForFunction('document.title === "done"', null, { timeout: 120_000 });
  await browser.stopTracing();
  await browser.close();
  return { bytes: statSync(path).size, mib: peakMib(process.pid) };
}

try {
  const results = { gpulap: await withGpulap(), Playwright: await withPlaywright() };
  for (const [name, { bytes, mib }] of Object.entries(results))
    console.log(
      `${name.padEnd(12)}${(bytes / 1e6).toFixed(0).padStart(5)} MB of trace ${mib.toFixed(1).padStart(7)} MiB at most`,
    );
  console.log(
    `ratio ${(results.gpulap.mib / results.Playwright.mib).toFixed(3)}; target: under 64 MiB for 200 MB`,
  );
} finally {
  rmSync(folder, { recursive: true });
}
