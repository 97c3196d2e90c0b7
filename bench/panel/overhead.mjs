// What the open panel adds to a frame, beside stats-gl on the same page; and the library's size.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { buildSync } from 'esbuild';
import { launchBrowser } from '../../tests/web/support/browser.js';
import { median, openPage, serve, verdict } from '../probe/harness.mjs';
import { timeJavaScript } from '../probe/javascript_time.mjs';

const FRAME_MS = 1000 / 60;
const passCount = 20;
const pathOf = (/** @type {string} */ path) => fileURLToPath(new URL(path, import.meta.url));
const library = readFileSync(pathOf('../../build/web/gpulap.global.js'), 'utf8');
const stats = buildSync({
  stdin: { contents: "export { default } from 'stats-gl'", resolveDir: pathOf('.') },
  bundle: true,
  minify: true,
  write: false,
  globalName: 'statsGl',
  external: ['three', 'three/*'],
}).outputFiles[0]?.text;

/** @type {Record<string, Parameters<typeof openPage>[2]>} */
const VARIANTS = {
  bare: { passCount },
  'gpulap panel': {
    passCount,
    firstScript: `${library};\n addEventListener('DOMContentLoaded', () => gpulap.gpuDebug.install().start())`,
  },
  'stats-gl': {
    passCount,
    firstScript: `${stats}; globalThis.Stats = statsGl.default`,
    usesStatsGl: true,
  },
};

const url = await serve();
const browser = await launchBrowser();
const pages = new Map();
for (const [name, variant] of Object.entries(VARIANTS))
  pages.set(name, await openPage(browser, url, variant));
const timesMs = await timeJavaScript(browser, pages, {
  rounds: Number(process.env.ROUNDS ?? 8),
  frames: 120,
});
const title = await pages.get('gpulap panel').page.locator('h2').first().textContent();
await browser.close();
if (!/^gpu \d/.test(title)) throw new Error('the panel shows no GPU times');

console.log(`JavaScript CPU time per frame of ${passCount} passes`);
for (const [name, times] of timesMs) {
  const percent =
    (100 * median(times.map((ms, round) => ms - (timesMs.get('bare')?.[round] ?? NaN)))) / FRAME_MS;
  const added = name === 'bare' ? '' : `adds ${percent.toFixed(2)}% of a 60 Hz frame`;
  console.log(
    `  ${name.padEnd(14)}${median(times).toFixed(3)} ms `,
    added,
    name === 'gpulap panel' ? ` ${verdict(percent, 2)}` : '',
  );
}
const sizeKb = gzipSync(readFileSync(pathOf('../../build/web/gpulap.js'))).length / 1000;
console.log(`Probe and panel: ${sizeKb.toFixed(1)} KB gzipped `, verdict(sizeKb, 50));
