// Holds gpulap's pass times on real engines against hand-written queries in a browser without
// gpulap. Passes are matched by their place in the frame, and each time is the 20th percentile
// over frames, because a GPU with little to do lowers its clock after a few seconds.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import {
  HARDWARE_WEBGPU,
  LOOPBACK_ONLY,
  SOFTWARE_WEBGPU,
} from '../../tests/web/support/browser_flags.js';

const LEAST_NS = 20_000; // an empty pass costs 3 µs, so shorter ones show only the stamps' cost
const isHardware = Boolean(process.env.HARDWARE);
const root = fileURLToPath(new URL('../..', import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'lap-bench-'));
const handWritten = readFileSync(join(root, 'bench/engines/hand_written.js'), 'utf8');

/** @param {string} name @returns {string} */
const pageOf = (name) =>
  name === 'demo'
    ? readFileSync(join(root, 'examples/demo/index.html'), 'utf8')
    : `<!doctype html><body><script type="module" src="${name}.js"></script>`;

const server = createServer(async (request, response) => {
  const { pathname, searchParams } = new URL(request.url ?? '', 'http://localhost');
  const file = ['build/engines', 'examples/demo']
    .map((from) => join(root, from, pathname))
    .find(existsSync);
  if (pathname === '/times') server.emit('times', JSON.parse(await text(request)));
  response.setHeader('content-type', file ? 'text/javascript' : 'text/html');
  const script = searchParams.has('by_hand') ? `<script>${handWritten}</script>` : '';
  response.end(file ? readFileSync(file) : pageOf(pathname.slice(1)) + script);
}).listen(0, '127.0.0.1');
await once(server, 'listening');
const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());

/** @param {string} url @returns {Promise<number[][]>} */
async function timeByHand(url) {
  const flags = [...(isHardware ? HARDWARE_WEBGPU : SOFTWARE_WEBGPU), ...LOOPBACK_ONLY];
  const browser = spawn(
    'chromium',
    [
      ...flags,
      '--headless=new',
      '--no-sandbox',
      '--no-first-run',
      `--window-size=${isHardware ? '1280,800' : '800,600'}`,
      `--user-data-dir=${mkdtempSync(join(folder, 'profile-'))}`,
      `${url}&by_hand`,
    ],
    { stdio: 'ignore' },
  );
  try {
    return (await once(server, 'times', { signal: AbortSignal.timeout(120_000) }))[0];
  } finally {
    browser.kill();
    await once(browser, 'close');
  }
}

/** @typedef {{name: string, pass?: string, own_ns: number}} Command */

/** @param {string} url @param {string} file @returns {Promise<Command[][]>} */
async function record(url, file) {
  await promisify(execFile)(join(root, 'build/gpulap'), [
    'record',
    url,
    '--force',
    '-o',
    file,
    '--frames',
    '300',
    '--headless',
    isHardware ? '--hardware' : '--software',
    ...LOOPBACK_ONLY.map((flag) => `--browser-arg=${flag}`),
  ]);
  const rows = readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  return rows
    .filter((row) => row.type === 'frame' && !row.split && row.gpu.status === 'complete')
    .slice(60)
    .map((row) => row.gpu.commands);
}

/** @param {number[]} values */
const lowOf = (values) => [...values].sort((a, b) => a - b)[Math.floor(values.length / 5)] ?? NaN;
/** @param {number} ns @param {number} truthNs */
const percentOff = (ns, truthNs) => `${((ns / truthNs - 1) * 100).toFixed(1)}%`;

/** @param {string} name */
async function measure(name) {
  const url = `http://127.0.0.1:${port}/${name}?${isHardware ? 'full' : 'endless'}`;
  const truth = await timeByHand(url);
  const frames = await record(url, join(process.env.FOLDER ?? folder, `${name}.jsonl`));
  const passes = (frames.at(-1) ?? []).map((command, i) => ({
    name: command.pass ?? command.name,
    ns: lowOf(frames.map((frame) => frame[i]?.own_ns ?? NaN)),
    truthNs: lowOf(truth.map((frame) => frame[i] ?? NaN)),
  }));
  const ns = passes.reduce((sum, pass) => sum + pass.ns, 0);
  const truthNs = passes.reduce((sum, pass) => sum + pass.truthNs, 0);
  console.log(
    `${name}: ${passes.length} passes, ${(truthNs / 1e3).toFixed(1)} µs by hand, gpulap ${percentOff(ns, truthNs)}`,
  );
  for (const pass of passes.filter((each) => each.truthNs >= LEAST_NS))
    console.log(
      `  ${pass.name.slice(0, 50).padEnd(50)}${(pass.truthNs / 1e3).toFixed(1).padStart(10)} µs${percentOff(pass.ns, pass.truthNs).padStart(8)}`,
    );
}

try {
  for (const name of ['demo', 'three_bloom', 'typegpu_waves', 'playcanvas_scene'])
    await measure(name);
  console.log('Target on a hardware GPU: each pass within 2%');
} finally {
  server.close();
  server.closeAllConnections();
  rmSync(folder, { recursive: true, maxRetries: 5 });
}
