// Records a real Chromium trace of a busy page. Usage: node record_chrome.mjs MEGABYTES OUT.json
import { closeSync, openSync, statSync, writeSync } from 'node:fs';
import { launchBrowser } from '../../tests/web/support/browser.js';

const CATEGORIES = [
  ...['toplevel', 'toplevel.flow', 'blink', 'blink.user_timing', 'cc', 'gpu', 'viz', 'v8', 'mojom'],
  ...['devtools.timeline', 'disabled-by-default-devtools.timeline', 'sequence_manager'],
  'disabled-by-default-v8.cpu_profiler',
];
const PAGE = `<div id=list></div><script>
  const channel = new MessageChannel();
  let turn = 0;
  channel.port1.onmessage = () => {
    performance.mark('turn');
    list.innerHTML = '<p>row ' + turn++ + '</p><p>' + Math.random() + '</p>';
    list.offsetHeight;
    if (turn % 16 === 0) performance.measure('layout', 'turn'), performance.clearMarks();
    channel.port2.postMessage(0);
  };
  channel.port2.postMessage(0);
</script>`;

/** @type {(seconds: number, path: string) => Promise<number>} */
async function record(seconds, path) {
  const browser = await launchBrowser();
  const page = await browser.newPage();
  const session = await browser.newBrowserCDPSession();
  await session.send('Tracing.start', {
    transferMode: 'ReturnAsStream',
    traceConfig: { includedCategories: CATEGORIES, traceBufferSizeInKb: 1 << 20 },
  });
  await page.setContent(PAGE);
  await page.waitForTimeout(seconds * 1000);
  const completed = new Promise((resolve) => session.once('Tracing.tracingComplete', resolve));
  await session.send('Tracing.end');
  await page.close();
  const { stream } = await completed;
  const file = openSync(path, 'w');
  for (let piece; !piece?.eof;) {
    piece = await session.send('IO.read', { handle: stream, size: 1 << 22 });
    writeSync(file, Buffer.from(piece.data, piece.base64Encoded ? 'base64' : 'utf8'));
  }
  closeSync(file);
  await browser.close();
  return statSync(path).size / 1e6;
}

// A short recording gives the rate, and so the length of the real one.
const [megabytes, path] = [Number(process.argv[2]), process.argv[3] ?? 'trace.json'];
for (let seconds = 2, size; (size = await record(seconds, path)) < megabytes * 0.85;)
  seconds *= megabytes / size;
