// Bundles web/viewer into one page, whose policy lets only its own script and style run.
// Usage: node scripts/bundle-viewer.mjs OUT.html [READER.wasm OUT.js]
// With a reader it makes the stand-alone page, and also a module whose default export is that page.
import { createHash } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import process from 'node:process';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';

const [pagePath = 'build/web/viewer.html', readerPath, modulePath] = process.argv.slice(2);

/**
 * @param {string} entry
 * @param {Record<string, string>} [define]
 */
async function bundled(entry, define) {
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    charset: 'ascii',
    format: 'iife',
    target: 'es2022',
    write: false,
    loader: { '.svg': 'dataurl' },
    logLevel: 'warning',
    define,
  });
  return outputFiles[0]?.text ?? '';
}

/** @param {string} text */
const hashOf = (text) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

const script = readerPath
  ? await bundled('web/viewer/files/main.ts', {
      WORKER_SCRIPT: JSON.stringify(await bundled('web/viewer/files/worker.ts')),
    })
  : await bundled('web/viewer/main.ts');
const style = await bundled('web/viewer/viewer.css');
const icon = await readFile('web/viewer/icon.svg', 'base64');
const reach = readerPath ? 'connect-src blob:; worker-src blob:' : "connect-src 'self'";
const policy = `default-src 'none'; script-src ${hashOf(script)} 'wasm-unsafe-eval'; style-src ${hashOf(style)}; ${reach}; img-src data:; base-uri 'none'; form-action 'none'`;
const reader = readerPath
  ? `<script type="application/octet-stream" id="reader">${gzipSync(await readFile(readerPath), { level: 9 }).toString('base64')}</script>\n`
  : '';

// A report file's data follows the page, so its last elements are left open.
const page = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>gpulap</title>
<link rel="icon" href="data:image/svg+xml;base64,${icon}">
<style>${style}</style>
<script>${script}</script>
<body>
<noscript>The gpulap viewer needs JavaScript.</noscript>
${reader}`;
await writeFile(pagePath, page);
if (modulePath) await writeFile(modulePath, `export default ${JSON.stringify(page)};\n`);
