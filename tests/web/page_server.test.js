// What the server of a local page hands out, and to whom.
import { once } from 'node:events';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { until, useWorkbench } from './support/gpulap.js';

const bench = useWorkbench();
let recording, page;

beforeAll(async () => {
  const site = join(bench.folder, 'site');
  for (const folder of ['.git', 'assets', 'node_modules/.vite'])
    mkdirSync(join(site, folder), { recursive: true });
  for (const file of [
    '.env',
    '.git/config',
    'assets/a.txt',
    'node_modules/.vite/a.js',
    '../secret',
  ])
    writeFileSync(join(site, file), 'content');
  for (const [name, target] of Object.entries({
    inside: 'assets',
    outside: '..',
    leak: '../secret',
    alias: '.env',
  }))
    symlinkSync(target, join(site, name));
  const told = 'JSON.stringify({ origin, crossOriginIsolated })';
  writeFileSync(
    join(site, 'index.html'),
    `<script>fetch('${bench.site.url('tell')}', { method: 'POST', body: ${told} })</script>`,
  );
  recording = bench.start(site, ['--isolate', '--wait', '10min']);
  page = await until(() => bench.site.told[0]);
});
afterAll(async () => {
  recording.child.kill('SIGINT');
  await recording;
});

test('--isolate makes the page cross-origin isolated', () => {
  expect(page.crossOriginIsolated).toBe(true);
});

test.each(['.env', '%2eenv', '.git/config', 'assets/..%2f.env', 'alias', 'leak', 'outside/secret'])(
  '/%s is refused',
  async (path) => {
    const response = await fetch(`${page.origin}/${path}`);
    expect(await response.text()).toContain('--root');
    expect(response.status).toBe(403);
  },
);

test.each(['assets/a.txt', 'inside/a.txt', 'node_modules/.vite/a.js'])(
  '/%s is served',
  async (path) => {
    expect(await (await fetch(`${page.origin}/${path}`)).text()).toBe('content');
  },
);

test('silent and half-sent requests do not keep another waiting', async () => {
  const { hostname, port } = new URL(page.origin);
  let closedCount = 0;
  for (let i = 0; i < 100; i++) {
    const socket = connect(Number(port), hostname)
      .on('error', () => {})
      .on('close', () => closedCount++)
      .resume();
    onTestFinished(() => socket.destroy());
    await once(socket, 'connect');
    if (i % 2) socket.write('GET / HTTP/1.1\r\nHo');
  }
  expect(await (await fetch(`${page.origin}/assets/a.txt`)).text()).toBe('content');
  // Had the request waited for their time limit, they would all have closed together.
  expect(closedCount).toBeLessThan(80);
});
