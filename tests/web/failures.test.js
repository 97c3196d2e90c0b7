// When things go wrong: one clear message, no hang, nothing lost and nothing left behind.
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { startDisplay } from './support/display.js';
import {
  binary,
  BROWSER_OPTIONS,
  framesOf,
  gpulap,
  reportOf,
  rowsOf,
  run,
  SHORT_WAIT,
  until,
  useWorkbench,
} from './support/gpulap.js';

const bench = useWorkbench();
const errorsOf = (stderr) =>
  stderr.split('\n').filter((line) => line && !line.startsWith('warning:'));

async function expectRefusal(running, message) {
  const { status, stdout, stderr } = await running;
  expect(errorsOf(stderr)).toEqual([expect.stringMatching(message)]);
  expect([status, stdout]).toEqual([2, '']);
  if (running.file) expect(existsSync(running.file)).toBe(false);
}

/** A temporary folder of its own marks the processes of one recording. */
function startMarked(page, args = [], env = {}) {
  const folder = mkdtempSync('/tmp/lap-');
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const recording = bench.start(bench.site.url(page), args, { env: { TMPDIR: folder, ...env } });
  function processes() {
    return readdirSync('/proc').flatMap((id) => {
      try {
        const command = readFileSync(`/proc/${id}/cmdline`, 'latin1');
        return command.includes(`${folder}/`) ? [{ id: Number(id), command }] : [];
      } catch {
        return [];
      }
    });
  }
  const hasFrames = () => until(() => framesOf(recording.file).length > 5);
  return {
    recording,
    processes,
    hasFrames,
    leftovers: () => [...processes(), ...readdirSync(folder)],
  };
}

test.each([
  [[], /record needs URL/],
  [['page', '--seconds', '0'], /--seconds takes a time above 0/],
  [['page', '--frames', '1.5'], /--frames takes a whole number/],
  [['page', '--detail', 'all'], /pass\|group\|dispatch/],
  [['page', '--fast'], /no option --fast/],
  [['no-such.html'], /cannot open no-such.html/],
  [['/proc'], /has no index.html/],
  [['http://127.0.0.1:1', '-o', '/no/such/folder/run.jsonl'], /cannot write \/no\/such\/folder/],
  [['http://127.0.0.1:1', '--browser', '/no/chromium'], /browser \/no\/chromium was not found/],
  [['http://127.0.0.1:1', '--browser', '/bin/false'], /ended before it answered/],
])('record %j', (args, message) =>
  expectRefusal(gpulap(['record', ...args], { cwd: bench.folder }), message),
);

test('a URL that does not load', async () => {
  const server = createServer();
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  await expectRefusal(bench.start(`127.0.0.1:${port}`), /cannot load http:.*CONNECTION_REFUSED/);
  await expectRefusal(bench.start(bench.site.url('absent'), SHORT_WAIT), /cannot load .*404/);
  await expectRefusal(bench.start(bench.site.url('silent'), ['--wait', '2']), /no answer came/);
});

test('a page that never uses WebGPU', async () => {
  await expectRefusal(bench.start(bench.site.url('plain'), SHORT_WAIT), /never used WebGPU/);
  await expectRefusal(
    bench.start(bench.site.url('broken'), SHORT_WAIT),
    /first error was: Error: the scene file is missing$/,
  );
});

test('no timestamp-query gives CPU times only', async () => {
  const recording = bench.start(bench.site.url('loop?features=none'), ['--frames', '10']);
  expect((await recording).stderr).toContain('CPU times only');
  expect(await reportOf(recording.file)).toMatchObject({
    gpu: { timed_frames: 0, busy_ms: null, parts: [] },
    cpu: { parts: [{ name: 'drawFrame' }] },
  });
});

test('a lost device ends the recording, unless the page makes another', async () => {
  const lost = bench.start(bench.site.url('loop?then=lose'), ['--frames', '1000']);
  expect((await lost).stderr).toContain('device was lost');
  expect(framesOf(lost.file)).toHaveLength(30);
  expect(rowsOf(lost.file).at(-1).reason).toBe('device_lost');
  const report = await reportOf(await bench.record('loop?then=recover', '--frames', '60'));
  expect(report.gpu.parts.map((part) => part.name)).toContain('recovered');
});

test('a page that stops drawing, or hangs, does not hang the command', async () => {
  for (const ending of ['stop', 'hang']) {
    const file = await bench.record(`loop?then=${ending}`, '--frames', '1000', ...SHORT_WAIT);
    expect(rowsOf(file).at(-1).reason).toBe('stalled');
  }
});

test.each([
  [
    'tab',
    (command) => command.includes('--type=renderer'),
    /the tab crashed\. The \d+ frames before that are in/,
  ],
  [
    'browser',
    (command) => command.includes('--remote-debugging-pipe') && !command.includes('--type='),
    /browser ended unexpectedly/,
  ],
])('a crashed %s keeps its frames', async (_, isVictim, message) => {
  const { recording, processes, hasFrames, leftovers } = startMarked('loop');
  await hasFrames();
  for (const { id, command } of processes()) if (isVictim(command)) process.kill(id, 'SIGKILL');
  const { status, stderr } = await recording;
  expect([status, errorsOf(stderr)]).toEqual([2, [expect.stringMatching(message)]]);
  expect((await reportOf(recording.file)).warnings.map((warning) => warning.code)).toContain(
    'crashed',
  );
  expect(leftovers()).toEqual([]);
});

test('even when it is killed, it leaves no process or folder, and a capture that opens', async () => {
  const { recording, processes, hasFrames, leftovers } = startMarked('loop');
  await hasFrames();
  expect(processes().length).toBeGreaterThan(2);
  recording.child.kill('SIGKILL');
  await until(() => leftovers().length === 0);
  expect((await reportOf(recording.file)).frames.total).toBeGreaterThan(5);
});

test('with a display it shows a window with the panel, and stops when that closes', async () => {
  const { recording, processes, hasFrames, leftovers } = startMarked(
    'realms',
    ['--trace', '--browser-arg=--remote-debugging-port=0'],
    { DISPLAY: await startDisplay() },
  );
  await hasFrames();
  const browser = processes().find(
    ({ command }) => command.includes('--remote-debugging-pipe') && !command.includes('--type='),
  );
  expect(browser.command).not.toContain('--headless');
  // The top page has no device: all that the panel shows comes from its frame and workers.
  const profile = browser.command.match(/--user-data-dir=([^\0 ]+)/)[1];
  const port = parseInt(readFileSync(join(profile, 'DevToolsActivePort'), 'utf8'));
  const [page] = (await chromium.connectOverCDP(`http://127.0.0.1:${port}`)).contexts()[0].pages();
  await page.getByText('shared worker', { exact: true }).waitFor();
  await page.getByRole('button', { name: 'Capture' }).click();
  await page.locator('.timeline').waitFor();
  await page.getByRole('button', { name: 'Per dispatch' }).click();
  await page.getByRole('button', { name: 'Measure' }).click();
  await page.getByText(/^measured \d+ frames/).waitFor();
  await page.close();
  const { status, stderr } = await recording;
  expect(status, stderr).toBe(0);
  expect(rowsOf(recording.file).slice(-2)).toMatchObject([
    { type: 'side_file' },
    { reason: 'closed' },
  ]);
  expect(leftovers()).toEqual([]);
});

test('a full disk keeps the whole rows that fitted', async () => {
  const url = bench.site.url('loop');
  await expectRefusal(
    gpulap(['record', url, '-o', '/dev/full', ...BROWSER_OPTIONS]),
    /cannot write \/dev\/full: No space left/,
  );
  const recording = bench.start(url);
  await until(() => framesOf(recording.file).length > 0);
  const limit = readFileSync(recording.file).length + 30_000;
  expect((await run('prlimit', [`--pid=${recording.child.pid}`, `--fsize=${limit}`])).status).toBe(
    0,
  );
  const { status, stderr } = await recording;
  expect(status).toBe(2);
  expect(stderr).toContain(`The ${framesOf(recording.file).length} frames before that are in`);
  expect(readFileSync(recording.file, 'utf8').at(-1)).toBe('\n');
});

test('an earlier capture is replaced only on request, and only by a recording that worked', async () => {
  const file = join(mkdtempSync(join(bench.folder, 'earlier-')), 'run.jsonl');
  const record = (page, ...args) =>
    run(binary, [
      'record',
      bench.site.url(page),
      '-o',
      file,
      '--frames',
      '3',
      ...BROWSER_OPTIONS,
      ...args,
    ]);
  writeFileSync(file, 'earlier');
  await expectRefusal(record('loop'), /already exists.*--force/);
  await expectRefusal(record('plain', '--force', ...SHORT_WAIT), /never used WebGPU/);
  expect(readFileSync(file, 'utf8')).toBe('earlier');
  expect((await record('loop', '--force')).status).toBe(0);
  expect(rowsOf(file)[0].type).toBe('run');
  expect(readdirSync(join(file, '..'))).toEqual(['run.jsonl']);
});

test('report names what a path is instead', async () => {
  await expectRefusal(gpulap(['report', bench.folder]), /it is a folder/);
  await expectRefusal(
    gpulap(['report', 'no\u001b[2Jfile']),
    /cannot read no.\[2Jfile: No such file/,
  );
});
