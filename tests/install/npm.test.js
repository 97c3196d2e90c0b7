// A Vite project that depends on the npm package, built and run in Chromium.
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { root } from '../native/support.js';
import { launchBrowser } from '../web/support/browser.js';
import { packages, succeed, useElsewhere, version } from './away.js';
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

test("the packed package, under Vite's development server", async () => {
  const config = await projectWith('packed', join(packages, `gpulap-${version}.tgz`));
  await expectPanelOn(await (await createServer(config)).listen());
});

test('the package from a git URL, in a production build', { timeout: 600_000 }, async () => {
  const clone = place.cloneProject();
  const config = await projectWith('from-git', `git+file://${clone}`);
  rmSync(clone, { recursive: true });
  await build(config);
  await expectPanelOn(await preview(config));
});
