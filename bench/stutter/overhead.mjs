// The JavaScript time of a frame of 5,000 draws, as the page measures it: with no gpulap, with the
// probe alone, and with the sampler too. They take turns, and each figure is a median.
// BASELINE names another build of the command to measure too.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import {
  HARDWARE_WEBGPU,
  LOOPBACK_ONLY,
  SOFTWARE_WEBGPU,
} from '../../tests/web/support/browser_flags.js';

const ROUNDS = Number(process.env.ROUNDS ?? 3);
const isHardware = Boolean(process.env.HARDWARE);
const root = fileURLToPath(new URL('../..', import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'lap-bench-'));

const server = createServer(async (request, response) => {
  if (request.url === '/tell') server.emit('told', Number(await text(request)));
  const isScript = request.url === '/many_draws.js';
  response.writeHead(200, {
    'content-type': isScript ? 'text/javascript' : 'text/html',
    // With these, the page's clock steps by 5 µs.
    'cross-origin-opener-policy': 'same-origin',
    'cross-origin-embedder-policy': 'require-corp',
  });
  response.end(
    isScript
      ? readFileSync(join(root, 'build/engines/many_draws.js'))
      : '<!doctype html><body><script type="module" src="/many_draws.js"></script>',
  );
}).listen(0, '127.0.0.1');
await once(server, 'listening');
const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());

/** @param {string} url @param {string[] | undefined} options for `gpulap record`, if it runs */
function start(url, options, command = join(root, 'build/gpulap')) {
  if (options) {
    const flags = [
      isHardware ? '--hardware' : '--software',
      ...LOOPBACK_ONLY.map((flag) => `--browser-arg=${flag}`),
    ];
    const output = ['-o', join(folder, 'run.jsonl'), '--force', '--headless', '--seconds', '200'];
    return spawn(command, ['record', url, ...output, ...flags, ...options], { stdio: 'ignore' });
  }
  const flags = [...(isHardware ? HARDWARE_WEBGPU : SOFTWARE_WEBGPU), ...LOOPBACK_ONLY];
  const profile = `--user-data-dir=${mkdtempSync(join(folder, 'profile-'))}`;
  return spawn(
    'chromium',
    [...flags, '--headless=new', '--no-sandbox', '--no-first-run', profile, url],
    { stdio: 'ignore' },
  );
}

const variants = [
  { name: 'alone' },
  ...(process.env.BASELINE
    ? [{ name: 'baseline', options: [], command: process.env.BASELINE }]
    : []),
  { name: 'probe', options: ['--no-samples'] },
  { name: 'probe and sampler', options: [] },
].map((variant) => ({ options: undefined, command: undefined, ...variant }));

for (const scene of process.env.SCENE ? [process.env.SCENE] : ['three', 'bare']) {
  /** @type {number[][]} */
  const times = variants.map(() => []);
  for (let round = 0; round < ROUNDS; round++)
    for (const [index, { options, command }] of variants.entries()) {
      const child = start(`http://127.0.0.1:${port}/?${scene}`, options, command);
      const ended = once(child, 'exit');
      const [ms] = await Promise.race([once(server, 'told'), ended.then(() => [NaN])]);
      times[index]?.push(ms);
      child.kill('SIGINT');
      await ended;
    }
  for (const [index, { name }] of variants.entries()) {
    const sorted = (times[index] ?? []).sort((a, b) => a - b).map((ms) => ms.toFixed(3));
    console.log(`${scene}, ${name}: ${sorted[ROUNDS >> 1]} ms (${sorted.join(', ')})`);
  }
}
server.closeAllConnections();
server.close();
rmSync(folder, { recursive: true, maxRetries: 5 });
