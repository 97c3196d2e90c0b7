// The JavaScript time of a WebGL frame of 5,000 draws under the probe, beside stats-gl.
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { launchPlainBrowser } from '../../tests/web/support/browser.js';
import { HARDWARE_WEBGPU, SOFTWARE_WEBGPU } from '../../tests/web/support/browser_flags.js';
import { median, openPage, serve, verdict } from '../probe/harness.mjs';
import { timeJavaScript } from '../probe/javascript_time.mjs';

const built = (/** @type {string} */ path) => new URL(`../../build/${path}`, import.meta.url);
const library = readFileSync(built('web/webgl.global.js'), 'utf8');

/** @type {[name: string, variant: Partial<Parameters<typeof openPage>[2]>, limit?: number][]} */
const VARIANTS = [
  ['bare', {}],
  ['bare again', {}],
  ['idle', { firstScript: `${library};\n gpulap.gpuDebug.install()` }, 1.03],
  ['recording', { probe: 'recording' }, 1.1],
  ['stats-gl', { usesStatsGl: true }],
];

const RENDERER = `{
  const gl = document.querySelector('canvas').getContext('webgl2');
  gl.getParameter(gl.getExtension('WEBGL_debug_renderer_info').UNMASKED_RENDERER_WEBGL);
}`;

const url = await serve(built('engines/webgl_draws.js'));
for (const scene of process.env.SCENE ? [process.env.SCENE] : ['three.js', 'calls only']) {
  const browser = await launchPlainBrowser(
    process.env.HARDWARE ? HARDWARE_WEBGPU : SOFTWARE_WEBGPU,
  );
  const pages = new Map();
  for (const [name, variant] of VARIANTS)
    pages.set(name, await openPage(browser, url, { passCount: 1, scene, ...variant }));
  const timesMs = await timeJavaScript(browser, pages, {
    rounds: Number(process.env.ROUNDS ?? 10),
    frames: Number(process.env.FRAMES ?? 30),
  });
  const renderer = await pages.get('bare').page.evaluate(RENDERER);
  await browser.close();
  if (!pages.get('recording').received.bytes) throw new Error('the probe sent no frames');

  console.log(`JavaScript CPU time per frame of 5,000 draws, ${scene}, on ${renderer}`);
  for (const [name, , limit] of VARIANTS) {
    const times = timesMs.get(name) ?? [];
    const ratio = median(times.map((ms, round) => ms / (timesMs.get('bare')?.[round] ?? NaN)));
    const figures = `${median(times).toFixed(3)} ms  ${ratio.toFixed(3)} times`;
    console.log(`  ${name.padEnd(12)}${figures}  ${limit ? verdict(ratio, limit) : ''}`);
  }
}
for (const file of ['gpulap.js', 'webgl.js']) {
  const sizeKb = gzipSync(readFileSync(built(`web/${file}`))).length / 1000;
  console.log(`${file}: ${sizeKb.toFixed(1)} KB gzipped`);
}
