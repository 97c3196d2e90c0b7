// Serves the pages that are bundled in build/engines, and runs them bare or under `gpulap record`.
// With HARDWARE=1 they must get a hardware GPU. KEEP names a folder for the captures.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import {
  HARDWARE_WEBGPU,
  LOOPBACK_ONLY,
  SOFTWARE_WEBGPU,
} from '../tests/web/support/browser_flags.js';

export const isHardware = Boolean(process.env.HARDWARE);
export const root = fileURLToPath(new URL('..', import.meta.url));
const command = join(root, 'build/gpulap');
const folder = mkdtempSync(join(tmpdir(), 'lap-bench-'));
process.on('exit', () => rmSync(folder, { recursive: true, maxRetries: 5 }));
export const captures = process.env.KEEP ?? folder;
mkdirSync(captures, { recursive: true });

/** @param {string} firstScript runs before each page's module @param {boolean} isIsolated */
async function serve(firstScript, isIsolated) {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? '', 'http://localhost');
    if (pathname === '/tell') server.emit('told', JSON.parse(await text(request)));
    const isScript = /^\/\w+\.js$/.test(pathname);
    response.writeHead(200, {
      'content-type': isScript ? 'text/javascript' : 'text/html',
      ...(isIsolated && {
        'cross-origin-opener-policy': 'same-origin',
        'cross-origin-embedder-policy': 'require-corp',
      }),
    });
    response.end(
      isScript
        ? readFileSync(join(root, 'build/engines', pathname))
        : `<!doctype html><body><script>${firstScript}</script><script type="module" src="${pathname}.js"></script>`,
    );
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return server;
}

/**
 * @typedef {object} Run
 * @property {string} [file] to record to; without it the page runs bare
 * @property {string[]} [options] for `gpulap record`
 * @property {string} [firstScript]
 * @property {boolean} [isIsolated] so that the page's clock steps by 5 µs
 */

/** @param {string} url @param {Run} how */
function start(url, { file, options = [] }) {
  const [program = '', ...words] = file
    ? [
        ...[command, 'record', url, '-o', file, '--force', '--headless', ...options],
        isHardware ? '--hardware' : '--software',
        ...LOOPBACK_ONLY.map((flag) => `--browser-arg=${flag}`),
      ]
    : [
        'chromium',
        ...(isHardware ? HARDWARE_WEBGPU : SOFTWARE_WEBGPU),
        ...LOOPBACK_ONLY,
        ...['--headless=new', '--no-sandbox', '--no-first-run'],
        `--user-data-dir=${mkdtempSync(join(folder, 'profile-'))}`,
        url,
      ];
  return spawn(program, words, { stdio: 'ignore', timeout: 200_000 });
}

/**
 * Runs a page until it posts to /tell, and returns what it told; or until the recording ends.
 * @param {string} page with its query
 * @param {Run} [how]
 */
export async function runPage(page, how = {}) {
  const server = await serve(how.firstScript ?? '', how.isIsolated ?? false);
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  const child = start(`http://127.0.0.1:${port}/${page}`, how);
  const ended = once(child, 'exit');
  const [told] = await Promise.race([once(server, 'told'), ended.then(() => [])]);
  child.kill('SIGINT');
  const [status] = await ended;
  server.closeAllConnections();
  server.close();
  if (told === undefined && !(how.file && status === 0)) throw new Error(`${page} did not finish`);
  return told;
}

/** @param {string[]} args of a command that has `--json` */
export function answerOf(...args) {
  return JSON.parse(spawnSync(command, [...args, '--json']).stdout.toString());
}

/** @param {string} file */
export const framesOf = (file) =>
  readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ type }) => type === 'frame');
