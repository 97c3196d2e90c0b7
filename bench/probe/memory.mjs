// The page's memory while it records 100,000 frames, whose labels are new in every frame.
import { launchBrowser } from '../../tests/web/support/browser.js';
import { openPage, serve } from './harness.mjs';

const FRAMES = 100_000;
const STEP = 20_000;
const BATCH = 100;
// At 60 Hz this would take half an hour, so frames come as fast as the page can take them.
const FAST_FRAMES = `{
  const { port1, port2 } = new MessageChannel();
  const callbacks = [];
  let tick = 0;
  port1.onmessage = () => callbacks.shift()(++tick);
  globalThis.requestAnimationFrame = (callback) => (port2.postMessage(0), callbacks.push(callback));
}`;

const url = await serve();
const browser = await launchBrowser();
console.log(`\nKiB of JavaScript heap, buffers and DOM objects, every ${STEP} frames of 8 passes`);
for (const probe of /** @type {const} */ ([undefined, 'recording'])) {
  const { cdp, runFrames, received } = await openPage(browser, url, {
    passCount: 8,
    countsInLabels: true,
    probe,
    firstScript: FAST_FRAMES,
  });
  const sizes = [];
  for (let frames = BATCH; frames <= FRAMES; frames += BATCH) {
    await runFrames(BATCH);
    if (frames % STEP) continue;
    await cdp.send('HeapProfiler.collectGarbage');
    const { usedSize, backingStorageSize, embedderHeapUsedSize } =
      await cdp.send('Runtime.getHeapUsage');
    sizes.push(Math.round((usedSize + backingStorageSize + embedderHeapUsedSize) / 1024));
  }
  if (probe && received.bytes < FRAMES * 8 * 4) throw new Error('the probe did not record');
  console.log(
    (probe ? 'probe recording' : 'bare').padEnd(16),
    sizes.map((size) => String(size).padStart(7)).join(' '),
  );
}
await browser.close();
