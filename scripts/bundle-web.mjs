// Bundles web/ around the recorder's JavaScript build. Usage: node scripts/bundle-web.mjs OUT_DIR
// OUT_DIR holds core.wasm2js.js already.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import process from 'node:process';
import { build } from 'esbuild';

const outDir = process.argv[2] ?? 'build/web';

/** @type {import('esbuild').Plugin} */
const compiledCore = {
  name: 'compiled-core',
  setup(bundler) {
    bundler.onResolve({ filter: /\/compiled\.js$/ }, () => ({ path: 'core', namespace: 'core' }));
    bundler.onLoad({ filter: /./, namespace: 'core' }, async () => ({
      contents: `export ${await readFile(join(outDir, 'core.wasm2js.js'), 'utf8')}`,
    }));
  },
};

/**
 * @param {string} entry
 * @param {string} file
 * @param {import('esbuild').BuildOptions} options
 */
function bundle(entry, file, options) {
  return build({
    entryPoints: [entry],
    outfile: join(outDir, file),
    bundle: true,
    minify: true,
    target: 'es2020',
    plugins: [compiledCore],
    logLevel: 'warning',
    ...options,
  });
}

await Promise.all([bundle('web/agent/agent.ts', 'agent.js', { format: 'iife' })]);
