// Bundles the parts of the npm package that run under Node.
// Usage: node scripts/bundle-node.mjs OUT_DIR
import { chmod, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import process from 'node:process';
import { build } from 'esbuild';

const [outDir = 'build/web'] = process.argv.slice(2);

/** @type {import('esbuild').BuildOptions} */
const forNode = {
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  logLevel: 'warning',
};

await build({
  ...forNode,
  entryPoints: { vite: 'web/vite/index.ts', playwright: 'web/playwright/index.ts' },
  outdir: outDir,
});
const { metafile } = await build({
  ...forNode,
  metafile: true,
  entryPoints: ['main', 'engine', 'janitor'].map((name) => `web/command/${name}.ts`),
  outdir: join(outDir, 'command'),
  minify: true,
  // Some of the libraries are CommonJS, and require Node's own modules.
  banner: {
    js: "#!/usr/bin/env node\nimport { createRequire } from 'node:module';\nconst require = createRequire(import.meta.url);",
  },
});
await chmod(join(outDir, 'command/main.js'), 0o755);

// The bundles hold copies of libraries, whose licences must go along.
const libraries = new Set(
  Object.keys(metafile.inputs).flatMap((path) => /.*node_modules\/[^/]+/.exec(path) ?? []),
);
let notices = await readFile('/usr/share/doc/wasi-libc/copyright', 'utf8').then(
  (text) => `== wasi-libc ==\n${text}\n`,
  () => '',
);
for (const folder of libraries)
  for (const name of await readdir(folder))
    if (/^licen[cs]e/i.test(name))
      notices += `== ${folder.split('/').at(-1)} ==\n${await readFile(join(folder, name), 'utf8')}\n`;
await writeFile(join(outDir, 'LICENSES.txt'), notices);
