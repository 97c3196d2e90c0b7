// Three WebGL engines under `gpulap record`: their pixels and errors against the bare page's, their
// passes' shares against hand-written queries, and the first causes of planted hitches.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import {
  HARDWARE_WEBGPU,
  LOOPBACK_ONLY,
  SOFTWARE_WEBGPU,
} from '../../tests/web/support/browser_flags.js';
import { longFramesAt } from '../../tests/web/support/hitches.js';
import { isRight, PLAN, shareErrors } from '../../tests/web/support/webgl.js';

const isHardware = Boolean(process.env.HARDWARE);
const root = fileURLToPath(new URL('../..', import.meta.url));
const command = join(root, 'build/gpulap');
const folder = mkdtempSync(join(tmpdir(), 'lap-bench-'));
// KEEP names a folder for the captures.
const captures = process.env.KEEP ?? folder;
mkdirSync(captures, { recursive: true });

const server = createServer(async (request, response) => {
  const { pathname } = new URL(request.url ?? '', 'http://localhost');
  if (pathname === '/tell') server.emit('told', JSON.parse(await text(request)));
  const isScript = /^\/\w+\.js$/.test(pathname);
  response.writeHead(200, { 'content-type': isScript ? 'text/javascript' : 'text/html' });
  response.end(
    isScript
      ? readFileSync(join(root, 'build/engines', pathname))
      : `<!doctype html><body><script type="module" src="${pathname}.js"></script>`,
  );
}).listen(0, '127.0.0.1');
await once(server, 'listening');
const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());

/** Runs a page until it tells what it saw. @param {string} page @param {string} [file] to record to */
async function run(page, file) {
  const url = `http://127.0.0.1:${port}/${page}${isHardware ? '&full' : ''}`;
  const [program, ...words] = file
    ? [
        command,
        'record',
        url,
        '-o',
        file,
        '--force',
        '--headless',
        isHardware ? '--hardware' : '--software',
        ...LOOPBACK_ONLY.map((flag) => `--browser-arg=${flag}`),
      ]
    : [
        'chromium',
        ...(isHardware ? HARDWARE_WEBGPU : SOFTWARE_WEBGPU),
        ...LOOPBACK_ONLY,
        '--headless=new',
        '--no-sandbox',
        '--no-first-run',
        `--user-data-dir=${mkdtempSync(join(folder, 'profile-'))}`,
        url,
      ];
  const child = spawn(program ?? '', words, { stdio: 'ignore', timeout: 60_000 });
  const ended = once(child, 'exit');
  const [told] = await Promise.race([once(server, 'told'), ended.then(() => [])]);
  child.kill('SIGINT');
  await ended;
  if (!told) throw new Error(`${page} did not finish`);
  return told;
}

/** @param {string} file */
const framesOf = (file) =>
  readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ type }) => type === 'frame');

for (const engine of ['three', 'babylon', 'pixi']) {
  const [timed = '', planted = ''] = ['timed', 'planted'].map((kind) =>
    join(captures, `${engine}-${kind}.jsonl`),
  );
  const { ms, ...seen } = await run(`webgl_${engine}?timed`, timed);
  const isSame = isDeepStrictEqual(seen, await run(`webgl_${engine}?timed&bare`));
  console.log(`${engine}: pixels and errors are ${isSame ? 'the same' : 'DIFFERENT'}`);
  const points = Object.entries(shareErrors(framesOf(timed), ms));
  console.log(
    `  share less that of hand-written queries, in points: ${points.map(([part, error]) => `${part} ${error.toFixed(2)}`).join(', ')}`,
  );

  await run(`webgl_${engine}?plan=${PLAN.join()}`, planted);
  const report = JSON.parse(
    execFileSync(command, ['report', planted, '--json', '--worst', '200']).toString(),
  );
  for (const [index, kind] of PLAN.entries()) {
    const first = longFramesAt(index, framesOf(planted), report)[0]?.causes[0];
    const outcome = !first
      ? 'no long frame'
      : `${isRight(kind, first) ? 'right' : 'WRONG'}: ${first.text}`;
    console.log(`  ${kind.padEnd(9)} ${outcome}`);
  }
}
server.closeAllConnections();
server.close();
rmSync(folder, { recursive: true, maxRetries: 5 });
