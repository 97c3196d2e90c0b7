// Bundles web/ around the JavaScript builds of the C code.
// Usage: node scripts/bundle-web.mjs CORE_DIR OUT_DIR
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import process from 'node:process';
import { build, transform } from 'esbuild';

const [coreDir = 'build/web-core', outDir = 'build/web'] = process.argv.slice(2);

/**
 * wasm2js writes the C code's constants in base64, which compresses far worse than their text.
 * @param {string} core
 */
async function readCore(core) {
  return (await readFile(join(coreDir, `${core}.js`), 'utf8'))
    .replace(
      /var base64ReverseLookup[^]*?(?=function initActiveSegments)/,
      'const fill = (bytes, at, text) => bytes.set(Array.from(text, (each) => each.charCodeAt(0)), at);',
    )
    .replace(
      /base64DecodeToExistingUint8Array\((\w+, \d+), "(.*)"\)/g,
      (_, place, data) => `fill(${place}, ${JSON.stringify(atob(data))})`,
    );
}

/**
 * The module that web/core/compiled_wasm.d.ts declares. Its name, which a sampled profile shows in
 * its address, is LAP_AGENT_URL of src/capture/format.h.
 * @param {string} core
 */
async function readWasm(core) {
  const code = await readFile(join(coreDir, `${core}.wasm`));
  const sized = (/** @type {Iterable<number>} */ bytes) => [[...bytes].length, ...bytes];
  const name = sized(Buffer.from('gpulap-agent.js'));
  const nameSection = [0, ...sized([...sized(Buffer.from('name')), 0, ...sized(name)])];
  const members = WebAssembly.Module.exports(new WebAssembly.Module(code)).map(
    (each, index) => `${each.name}: all[${index}]`,
  );
  return `export const base64 = '${Buffer.concat([code, Buffer.from(nameSection)]).toString('base64')}';
    export function nameExports(exports) {
      const all = Object.values(exports);
      return { ${members.join()} };
    }`;
}

/**
 * The names that can be shortened: C exports and private members, unless the platform or the
 * package's interface has the same name.
 */
async function internalNames() {
  /** @param {string[]} files */
  const textOf = async (files) =>
    (await Promise.all(files.map((file) => readFile(file, 'utf8')))).join('\n');
  const sources = (await readdir('web', { recursive: true })).filter(
    (file) => file.endsWith('.ts') && !/^(command|host|viewer\/files)\//.test(file),
  );
  const declared = [
    ...((await textOf(['web/core/exports.ts'])).match(/(?<=^ {2})\w+(?=\()/gm) ?? []),
    ...((await textOf(sources.map((file) => join('web', file)))).match(
      /(?<=private (readonly |async )?)\w+/g,
    ) ?? []),
  ];
  const outside = new Set(
    (
      await textOf([
        'web/api/types.ts',
        'web/api/recording.ts',
        'node_modules/typescript/lib/lib.dom.d.ts',
        'node_modules/@webgpu/types/dist/index.d.ts',
      ])
    ).match(/\w+/g),
  );
  return declared.filter((name) => /[a-z][A-Z]/.test(name) && !outside.has(name));
}

const mangleProps = new RegExp(`^(${(await internalNames()).join('|')})$`);

/**
 * @param {'agent' | 'library' | 'webgl'} core
 * @returns {import('esbuild').Plugin}
 */
function assets(core) {
  return {
    name: 'assets',
    setup(bundler) {
      bundler.onResolve({ filter: /\/compiled\.js$/ }, () => ({ path: core, namespace: 'core' }));
      bundler.onResolve({ filter: /\/compiled_wasm\.js$/ }, () => ({
        path: core,
        namespace: 'wasm',
      }));
      bundler.onLoad({ filter: /./, namespace: 'wasm' }, async ({ path }) => ({
        contents: await readWasm(path),
      }));
      bundler.onResolve({ filter: /\/compiled_writer\.js$/ }, () => ({
        path: 'writer',
        namespace: 'core',
      }));
      bundler.onResolve({ filter: /\/viewer_page\.js$/ }, () => ({
        path: './viewer-page.js',
        external: true,
      }));
      bundler.onLoad({ filter: /./, namespace: 'core' }, async ({ path }) => ({
        contents: `export ${await readCore(path)}`,
      }));
      bundler.onLoad({ filter: /\.css$/ }, async ({ path }) => {
        const { code } = await transform(await readFile(path, 'utf8'), {
          loader: 'css',
          minify: true,
        });
        return { contents: code, loader: 'text' };
      });
    },
  };
}

/**
 * Every entry point of the package shares the one copy of the probe that is in gpulap.js.
 * @type {import('esbuild').Plugin}
 */
const sharedLibrary = {
  name: 'shared-library',
  setup(bundler) {
    bundler.onResolve({ filter: /\/api\/recording\.js$/ }, () => ({
      path: './gpulap.js',
      external: true,
    }));
  },
};

/**
 * A page loads the capture's writer only when it needs it. The classic script has it inside.
 * @type {import('esbuild').Plugin}
 */
const separateWriter = {
  name: 'separate-writer',
  setup(bundler) {
    bundler.onResolve({ filter: /\/capture_writer\.js$/ }, () => ({
      path: './capture-writer.js',
      external: true,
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
    charset: 'ascii',
    mangleProps,
    mangleQuoted: true,
    format: 'esm',
    target: 'es2020',
    plugins: [assets('library')],
    logLevel: 'warning',
    ...options,
  });
}

const [recording] = await Promise.all([
  bundle('web/api/recording.ts', 'recording.js', { write: false, metafile: true }),
  bundle('web/agent/agent.ts', 'agent.js', { format: 'iife', plugins: [assets('agent')] }),
  bundle('web/api/index.ts', 'gpulap.js', { plugins: [separateWriter, assets('library')] }),
  bundle('web/api/capture_writer.ts', 'capture-writer.js', {}),
  bundle('web/api/index.ts', 'gpulap.global.js', { format: 'iife', globalName: 'gpulap' }),
  bundle('web/webgl/index.ts', 'webgl.js', { plugins: [separateWriter, assets('webgl')] }),
  bundle('web/webgl/index.ts', 'webgl.global.js', {
    format: 'iife',
    globalName: 'gpulap',
    plugins: [assets('webgl')],
  }),
  bundle('web/react-native/index.tsx', 'react-native.js', {
    minify: false,
    mangleProps: undefined,
    jsx: 'automatic',
    packages: 'external',
    plugins: [sharedLibrary],
  }),
]);
const names = Object.values(recording.metafile?.outputs ?? {}).flatMap(({ exports }) => exports);
await writeFile(
  join(outDir, 'recording.js'),
  `export { ${names.join(', ')} } from './gpulap.js';\n`,
);
