// A loopback server for the test pages. /NAME is a page that runs pages/NAME.js.
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

export const root = fileURLToPath(new URL('../../..', import.meta.url));
const pages = join(root, 'tests/web/pages');
const STRICT_POLICY =
  "default-src 'none'; script-src 'self'; connect-src 'self'; worker-src 'self' blob:; frame-src *";
const LAX_POLICY = "default-src * blob: data: 'unsafe-inline' 'wasm-unsafe-eval'";

async function bundle(file) {
  const { outputFiles } = await build({
    entryPoints: [join(pages, file)],
    bundle: true,
    format: 'esm',
    write: false,
    external: ['/gpulap.js', '/webgl.js', '/galaxy.js'],
    logLevel: 'silent',
    alias: { 'react-native': 'react-native-web' },
    jsx: 'automatic',
  });
  return outputFiles[0].text;
}

async function contentOf(path, policy) {
  if (/^\/(gpulap\.|webgl\.js|capture-writer\.js|viewer-page\.js)/.test(path))
    return ['text/javascript', await readFile(join(root, 'build/web', path))];
  if (path.startsWith('/galaxy.'))
    return [
      path.endsWith('.js') ? 'text/javascript' : 'text/plain',
      await readFile(join(root, 'examples/demo', path)),
    ];
  if (extname(path) === '.js') return ['text/javascript', await bundle(path)];
  if (extname(path)) return ['text/plain', await readFile(join(pages, path))];
  await readFile(join(pages, `${path}.js`));
  return [
    'text/html',
    `<!doctype html><meta charset="utf-8"><meta http-equiv="content-security-policy" content="${policy}"><body><script type="module" src="${path}.js"></script>`,
  ];
}

/**
 * Without ?lax, all is served under a strict content security policy. A page has it in its text, so
 * that the agent runs as WebAssembly, unless ?header= names a header for it too. Pages post what they
 * saw to /tell.
 */
export async function startSite() {
  const told = [];
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://localhost');
    if (pathname === '/silent') return;
    if (pathname === '/tell') {
      told.push(JSON.parse(await text(request)));
      response.end();
      return;
    }
    const policy = searchParams.has('lax') ? LAX_POLICY : STRICT_POLICY;
    const [type = 'text/html', content] = await contentOf(pathname, policy).catch(() => []);
    const header = type === 'text/html' ? searchParams.get('header') : 'content-security-policy';
    response.writeHead(content ? 200 : 404, {
      'content-type': type,
      ...(header && { [header]: type === 'text/html' ? `${policy}; report-uri /tell` : policy }),
    });
    response.end(content ?? '<p>There is no such page');
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    url: (path) => `http://127.0.0.1:${server.address().port}/${path}`,
    told,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
