// The stand-alone viewer, opened as a file and given files as a user gives them.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { capture, PASSES, useFiles } from '../commands/support.js';
import { gpulap, reportOf, root } from '../support/gpulap.js';
import { launchBrowser } from './support/browser.js';

const files = useFiles();
const stored = (name) => join(root, 'tests/stored/1', name);
const address = pathToFileURL(join(root, 'build/web/gpulap-viewer.html')).href;
let browser;

beforeAll(async () => void (browser = await launchBrowser()));
afterAll(() => browser.close());

async function openViewer() {
  const page = await browser.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error));
  page.on(
    'request',
    (request) => /^(file|blob|data):/.test(request.url()) || faults.push(request.url()),
  );
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(address);
  return page;
}

async function choose(page, button, paths) {
  const [chooser] = await Promise.all([
    page.waitForEvent('filechooser'),
    page.getByRole('button', { name: button }).click(),
  ]);
  await chooser.setFiles(paths);
}

async function drop(page, name, bytes) {
  const dataTransfer = await page.evaluateHandle(
    ([name, bytes]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(bytes)], name));
      return transfer;
    },
    [name, [...bytes]],
  );
  await page.dispatchEvent('body', 'drop', { dataTransfer });
}

test('a chosen capture has the figures of the report, and another can follow it', async () => {
  const page = await openViewer();
  await choose(page, 'Choose a file…', stored('native.jsonl'));
  const { frames } = await reportOf(stored('native.jsonl'));
  expect(await page.innerText('.summary')).toContain(`${frames.fps.toFixed(1)} fps`);

  await choose(page, 'Open…', files.write(capture(PASSES), 'café run.jsonl'));
  await page.getByText('café run.jsonl').waitFor();
  expect(await page.innerText('.summary')).toContain('50.0 fps');
});

test.each(['gz', 'zst', 'lap', 'json'])('a dropped .%s file opens', async (ending) => {
  const source = files.write(capture(PASSES, { frames: 40 }));
  const converted = files.path(`run.${ending}`);
  const bytes =
    ending === 'gz'
      ? gzipSync(readFileSync(source))
      : ending === 'zst'
        ? execFileSync('zstd', ['-c', source])
        : (await gpulap(['convert', source, '-o', converted]), readFileSync(converted));
  const page = await openViewer();
  await drop(page, `run.${ending}`, bytes);
  expect(await page.innerText('.summary')).toContain('50.0 fps');
  await page.getByText('lighting').first().waitFor();
});

test('a capture brings the profile that was chosen with it', async () => {
  const page = await openViewer();
  await choose(page, 'Choose a file…', [stored('node.cpuprofile'), stored('node.jsonl')]);
  await page.getByText('node.jsonl').first().waitFor();
  await page.getByText('spin').first().waitFor();
});

test("a file that is no trace gets the command's message, and the next one opens", async () => {
  const page = await openViewer();
  const bad = files.write('<b>hello</b>', '<img src=x>.txt');
  await choose(page, 'Choose a file…', bad);
  const { stderr } = await gpulap(['stats', '<img src=x>.txt'], { cwd: files.path('') });
  await expect
    .poll(() => page.getByRole('alert').innerText(), { timeout: 30_000 })
    .toBe(stderr.replace('gpulap: ', '').trim());
  await drop(page, 'page.jsonl', readFileSync(stored('page.jsonl')));
  await page.locator('.summary').waitFor();
});
