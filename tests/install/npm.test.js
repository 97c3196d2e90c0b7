// A Vite project that depends on the npm package, built and run in Chromium, and the package's command.
import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { root } from '../native/support.js';
import { launchBrowser } from '../web/support/browser.js';
import { BROWSER_OPTIONS } from '../web/support/gpulap.js';
import { packages, succeed, useElsewhere, version } from './away.js';
import { build as bundle } from 'esbuild';
import { build, createServer, preview } from 'vite';

const place = useElsewhere();

async function projectWith(name, dependency) {
  const folder = place.path(name);
  cpSync(join(root, 'tests/install/vite-project'), folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), '{"type":"module","private":true}');
  const flags = ['--prefer-offline', '--no-audit', '--no-fund'];
  await succeed(place.run('npm', ['install', ...flags, dependency], { cwd: folder }));
  const listener = { host: '127.0.0.1', port: 0 };
  return {
    root: folder,
    configFile: false,
    logLevel: 'error',
    build: { target: 'es2022' },
    server: listener,
    preview: listener,
  };
}

async function expectPanelOn(server) {
  const browser = await launchBrowser();
  onTestFinished(() => Promise.all([browser.close(), server.close()]));
  const page = await browser.newPage();
  const errors = [];
  page.on('pageerror', (error) => errors.push(error));
  await page.goto(server.resolvedUrls.local[0]);
  await page.getByText('paint the sky').first().waitFor();
  expect(errors).toEqual([]);
}

/** With the checkout, the native command and the compilers hidden. */
async function expectCommandWorksIn(folder) {
  mkdirSync(join(folder, 'scène 1'));
  await bundle({
    entryPoints: [join(root, 'tests/web/pages/three_bloom.js')],
    outfile: join(folder, 'scène 1/main.js'),
    bundle: true,
    format: 'esm',
  });
  writeFileSync(
    join(folder, 'scène 1/index.html'),
    '<body><script type="module" src="main.js"></script>',
  );
  const npx = (...args) =>
    succeed(place.runWithOnlyNode('npx', ['--no', '--', 'gpulap', ...args], { cwd: folder }));
  await npx('record', 'scène 1', '--frames', '12', '-o', 'run.jsonl', ...BROWSER_OPTIONS);
  expect(await npx('report', 'run.jsonl')).toMatch(/fps[^]*Bloom/);
  expect(
    JSON.parse(await npx('compare', 'run.jsonl', 'run.jsonl', '--json')).regressed,
  ).toBeFalsy();
  expect(await npx('view', 'run.jsonl', '-o', '-')).toContain('id="engine"');
}

test("the packed package, under Vite's development server", async () => {
  const config = await projectWith('packed', join(packages, `gpulap-${version}.tgz`));
  await expectPanelOn(await (await createServer(config)).listen());
  await expectCommandWorksIn(config.root);
});

test('the package from a git URL, in a production build', { timeout: 600_000 }, async () => {
  const clone = place.cloneProject();
  const config = await projectWith('from-git', `git+file://${clone}`);
  rmSync(clone, { recursive: true });
  await build(config);
  await expectPanelOn(await preview(config));
  await expectCommandWorksIn(config.root);
});
