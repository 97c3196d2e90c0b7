// Bundles web/viewer into one page, whose policy lets only its own script and style run.
// Usage: node scripts/bundle-viewer.mjs OUT.html
import { createHash } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import process from 'node:process';
import { build } from 'esbuild';

/** @param {string} entry */
async function bundled(entry) {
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
  });
  return outputFiles[0]?.text ?? '';
}

/** @param {string} text */
const hashOf = (text) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

const [script, style] = await Promise.all([
  bundled('web/viewer/main.ts'),
  bundled('web/viewer/viewer.css'),
]);
const icon = await readFile('web/viewer/icon.svg', 'base64');
const policy = `default-src 'none'; script-src ${hashOf(script)} 'wasm-unsafe-eval'; style-src ${hashOf(style)}; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'`;

// A report file's data follows the page, so its last elements are left open.
await writeFile(
  process.argv[2] ?? 'build/web/viewer.html',
  `<!doctype html>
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
`,
);
