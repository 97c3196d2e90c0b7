// The viewer's server and command line. Every request here goes to a server that the test started.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { beforeAll, expect, test } from 'vitest';
import { gpulap } from './support/gpulap.js';
import { root } from './support/site.js';
import { addressOf, groupsOf, tableOf, useViewer } from './support/viewer.js';

const viewer = useViewer();
const file = join(root, 'tests/cases/16_ties_unsorted.json');
let url;
beforeAll(async () => void (url = new URL(await viewer.serve(file))));

function send({
  path = `/ask${url.search}`,
  method = 'POST',
  headers = {},
  body = '{"ask":"outline"}',
} = {}) {
  return new Promise((resolve, reject) => {
    const sending = request(
      {
        host: url.hostname,
        port: url.port,
        path,
        method,
        headers,
        agent: false,
        setHost: headers.Host !== '',
      },
      async (response) => {
        const bytes = Buffer.concat(await response.toArray());
        resolve({
          status: response.statusCode,
          headers: response.headers,
          bytes,
          text: bytes.toString(),
        });
      },
    );
    sending.on('error', reject).end(method === 'POST' ? body : undefined);
  });
}

const statusOf = async (options) => (await send(options)).status;

async function ask(body) {
  const { status, bytes } = await send({
    body: typeof body === 'string' ? body : JSON.stringify(body),
  });
  expect(status).toBe(200);
  return { ...JSON.parse(bytes.subarray(4, 4 + bytes.readUInt32LE(0))), size: bytes.length };
}

test('the flame graph that was prepared is the one that a request builds', async () => {
  await ask({ ask: 'outline' });
  await setTimeout(1000);
  const prepared = await ask({ ask: 'flame' });
  expect(prepared.boxes.length).toBeGreaterThan(1);
  expect((await ask({ ask: 'flame', where: { name: [] } })).total_ns).toBe(0);
  expect(await ask({ ask: 'flame' })).toEqual(prepared);
});

test('the page opens with the table of stats', async () => {
  const table = await tableOf(await viewer.open(url.href));
  expect(table.length).toBeGreaterThan(1);
  expect(table).toEqual(await groupsOf(file));
});

test('it listens on loopback only', () => {
  const port = Number(url.port).toString(16).toUpperCase().padStart(4, '0');
  const listening = ['tcp', 'tcp6']
    .filter((table) => existsSync(`/proc/net/${table}`))
    .flatMap((table) => readFileSync(`/proc/net/${table}`, 'utf8').split('\n'))
    .map((line) => line.trim().split(/\s+/))
    .filter(([, local, , state]) => state === '0A' && local.endsWith(`:${port}`));
  expect(listening.map(([, local]) => local)).toEqual([`0100007F:${port}`]);
});

test('every request needs the whole token, which is new each time', async () => {
  const other = new URL(await viewer.serve(file)).search;
  expect(other).not.toBe(url.search);
  for (const search of ['', '?token=', url.search.slice(0, -1), `${url.search}0`, other])
    for (const [path, method] of [
      ['/', 'GET'],
      ['/ask', 'POST'],
    ])
      expect(await statusOf({ path: path + search, method }), path + search).toBe(403);
  expect(await statusOf({ path: `/${url.search}`, method: 'GET' })).toBe(200);
});

test('Host must name loopback', async () => {
  for (const Host of [
    'viewer.invalid',
    `viewer.invalid:${url.port}`,
    'localhost.invalid',
    '127.0.0.1.invalid',
    `127.0.0.1:${url.port}@viewer.invalid`,
    '',
  ])
    expect(await statusOf({ headers: { Host } }), Host).toBe(403);
  expect(await statusOf({ headers: { Host: `localhost:${url.port}` } })).toBe(200);
});

test('Origin must be the page itself', async () => {
  for (const Origin of [
    'null',
    'http://viewer.invalid',
    'http://127.0.0.1',
    `${url.origin}0`,
    `https://${url.host}`,
  ])
    expect(await statusOf({ headers: { Origin } }), Origin).toBe(403);
  const { status, headers } = await send({ headers: { Origin: url.origin } });
  expect([status, headers['access-control-allow-origin']]).toEqual([200, undefined]);
  expect(
    await statusOf({
      method: 'OPTIONS',
      headers: { Origin: 'http://viewer.invalid', 'Access-Control-Request-Method': 'POST' },
    }),
  ).toBe(403);
});

test('it serves its page and its trace, and nothing else', async () => {
  for (const path of [
    '/README.md',
    '/index.html',
    file,
    '/../README.md',
    '/%2e%2e/README.md',
    '/ask/more',
  ])
    expect(await statusOf({ path: path + url.search, method: 'GET' }), path).toBe(404);
  for (const method of ['GET', 'PUT', 'DELETE']) expect(await statusOf({ method })).toBe(405);
  const { headers, text } = await send({ path: `/${url.search}`, method: 'GET' });
  expect(headers).toMatchObject({
    'x-frame-options': 'DENY',
    'x-content-type-options': 'nosniff',
    'cache-control': 'no-store',
  });
  expect(text).toMatch(/default-src 'none'; script-src 'sha256-/);
});

test('requests and replies are bounded', async () => {
  expect(await statusOf({ headers: { 'Content-Length': 65537 }, body: '' })).toBe(413);
  expect(await statusOf({ headers: { 'Transfer-Encoding': 'chunked' }, body: '' })).toBe(411);
  for (const body of ['', '{', '[]', '{"ask":"nothing"}', '['.repeat(60000)])
    expect((await ask(body)).error).toMatch(/not one that the viewer makes/);
  expect((await ask({ ask: 'pick', lane: 1e9 })).error).toMatch(/no such lane/);
  expect((await ask({ ask: 'buckets', count: 1e12 })).count).toHaveLength(2000);
  expect((await ask({ ask: 'activity', width: 1e12 })).size).toBeLessThan(8192 * 4 + 100);
  expect(
    (await ask({ ask: 'timeline', from: -1e30, to: 1e30, lanes: Array(9000).fill(0) })).ends,
  ).toHaveLength(512);
});

test('Ctrl-C ends it well, and --json prints the address', async () => {
  const running = viewer.start(['view', file, '--no-open', '--json']);
  const address = await addressOf(running);
  running.child.kill('SIGINT');
  const { status, stdout } = await running;
  expect([status, JSON.parse(stdout)]).toEqual([0, { url: address }]);
});

test('wrong usage and bad input name their cause, and leave no file', async () => {
  const [junk, copy] = [
    viewer.write('junk.json', 'not a trace'),
    viewer.write('copy.json', readFileSync(file)),
  ];
  const before = readdirSync(viewer.folder);
  for (const [args, cause] of [
    [[join(viewer.folder, 'absent.json')], /absent\.json.*No such file/],
    [[junk], /junk\.json/],
    [[junk, '-o', join(viewer.folder, 'junk.html')], /junk\.json/],
    [[file, '--port', url.port], /cannot listen on 127\.0\.0\.1/],
    [[file, '--port', '70000'], /--port/],
    [[copy, '-o', copy], /the trace itself/],
    [[file, '-o', join(viewer.folder, 'absent/report.html')], /absent\/report\.html/],
  ]) {
    const { status, stderr } = await gpulap(['view', ...args]);
    expect([status, stderr]).toEqual([2, expect.stringMatching(cause)]);
  }
  expect([readdirSync(viewer.folder), readFileSync(copy)]).toEqual([before, readFileSync(file)]);
});
