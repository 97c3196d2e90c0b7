// Opens the measured page, with the agent of `gpulap record` or without.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';

/** @typedef {import('playwright-core').Browser} Browser */

const agent = readFileSync(new URL('../../build/web/agent.js', import.meta.url), 'utf8');

/**
 * @param {URL} [workload] the module that `openPage` runs
 * @returns {Promise<string>} the URL of an empty page
 */
export async function serve(workload = new URL('page.js', import.meta.url)) {
  const server = createServer(({ url = '' }, response) => {
    const isScript = url === '/page.js';
    response.writeHead(200, { 'content-type': isScript ? 'text/javascript' : 'text/html' });
    response.end(isScript ? readFileSync(workload) : '<!doctype html>');
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', () => resolve(0)).unref());
  return `http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}/`;
}

/**
 * @param {Browser} browser
 * @param {string} url
 * @param {import('./page.js').Workload & {probe?: 'idle' | 'recording', firstScript?: string, scene?: string}} variant
 */
export async function openPage(browser, url, variant) {
  const page = await browser.newPage({ viewport: { width: 480, height: 420 } });
  const cdp = await page.context().newCDPSession(page);
  const received = { bytes: 0 };
  page.on('pageerror', (error) => {
    throw error;
  });
  cdp.on('Runtime.bindingCalled', ({ payload }) => (received.bytes += payload.length));
  await cdp.send('Runtime.enable');
  await cdp.send('Page.enable');
  await cdp.send('Runtime.addBinding', { name: 'send' });
  let source = variant.firstScript ?? '';
  if (variant.probe)
    source += `;((gpulapOptions) => {${agent}})({binding: 'send', detail: 'dispatch'});`;
  if (variant.probe === 'idle') source += `this[Symbol.for('gpulap.agent')].stop();`;
  await cdp.send('Page.addScriptToEvaluateOnNewDocument', { source });
  await page.goto(url);

  await page.evaluate(
    `import('/page.js').then(async ({prepare}) => { globalThis.runFrames = await prepare(${JSON.stringify(variant)}); })`,
  );
  return {
    page,
    cdp,
    received,
    /** @param {number} frameCount */
    runFrames: (frameCount) =>
      cdp.send('Runtime.evaluate', { expression: `runFrames(${frameCount})`, awaitPromise: true }),
  };
}

/** @param {number[]} values */
export const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1] ?? NaN;

/**
 * @param {number} value
 * @param {number} limit
 */
export const verdict = (value, limit) => `target ${limit}: ${value <= limit ? 'met' : 'MISSED'}`;
