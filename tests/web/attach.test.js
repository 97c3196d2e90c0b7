// --attach: a browser that is already running, and peers that misbehave.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { launchBrowser } from './support/browser.js';
import { framesOf, gpulap, reportOf, rowsOf, until, useWorkbench } from './support/gpulap.js';

const bench = useWorkbench();

function attach(port, ...args) {
  const file = bench.newFile();
  return Object.assign(gpulap(['record', '--attach', `127.0.0.1:${port}`, '-o', file, ...args]), {
    file,
  });
}

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

async function freePort() {
  const server = createServer();
  const port = await listen(server);
  await new Promise((resolve) => server.close(resolve));
  return port;
}

test('a running WebGL tab is timed without a reload, and left as it was', async () => {
  const port = await freePort();
  const browser = await launchBrowser([`--remote-debugging-port=${port}`]);
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(bench.site.url('webgl_faulty?sound'));
  const recording = attach(port, '--frames', '10');
  const { status, stderr } = await recording;
  expect(status, stderr).toBe(0);
  expect((await reportOf(recording.file)).gpu.parts).toMatchObject([{ name: 'sky' }]);
  expect(
    await page.evaluate(
      `['drawArrays', 'getParameter', 'linkProgram'].every((key) => String(WebGL2RenderingContext.prototype[key]).includes('[native code]'))`,
    ),
  ).toBe(true);
});

test('a running tab is recorded, reloaded on request, and left as it was', async () => {
  const port = await freePort();
  const browser = await launchBrowser([`--remote-debugging-port=${port}`]);
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(bench.site.url('loop'));
  await page.evaluate(
    'new Promise((resolve) => { const { submit } = GPUQueue.prototype; GPUQueue.prototype.submit = function (list) { GPUQueue.prototype.submit = submit; resolve(); submit.call(this, list); }; })',
  );
  const isUntouched = () =>
    page.evaluate(
      `[GPUQueue.prototype.submit, GPUDevice.prototype.createCommandEncoder, GPUCommandEncoder.prototype.beginComputePass, GPU.prototype.requestAdapter, requestAnimationFrame].every((method) => String(method).includes('[native code]')) && !Reflect.ownKeys(globalThis).some((key) => String(key).includes('gpulap'))`,
    );

  const early = attach(port, 'loop', '--frames', '10');
  const { status, stderr } = await early;
  expect(status, stderr).toBe(0);
  expect(stderr).toMatch(/before gpulap came.*--reload/);
  expect((await reportOf(early.file)).frames.complete).toBe(10);
  expect(await isUntouched()).toBe(true);

  const reloaded = attach(port, '--reload', '--trace', '--frames', '20');
  expect((await reloaded).status, (await reloaded).stderr).toBe(0);
  const report = await reportOf(reloaded.file);
  expect(report.gpu.timed_frames).toBeGreaterThan(10);
  expect(report.functions.length).toBeGreaterThan(0);
  expect(report.warnings.map(({ code }) => code)).toEqual(
    expect.not.arrayContaining(['device_predates_probe', 'side_file_unusable']),
  );
  await until(isUntouched);

  expect((await attach(port, 'no such tab')).stderr).toContain("has 'no such tab' in its address");

  const killed = attach(port);
  await until(() => framesOf(killed.file).length);
  killed.child.kill('SIGKILL');
  await until(isUntouched);

  const cut = attach(port, '--seconds', '100');
  await until(() => framesOf(cut.file).length);
  await page.close();
  expect(await cut).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/was closed. The \d+ frames before that/),
  });
  expect(rowsOf(cut.file).at(-1).reason).toBe('closed');
});

describe('a peer that misbehaves gives a clear error', () => {
  async function fakePeer(onSocket) {
    const server = createServer((request, response) =>
      response.end(
        JSON.stringify(
          request.url === '/json/version'
            ? { Browser: 'node.js/v20' }
            : [{ id: '1', url: 'file:///app.js', webSocketDebuggerUrl: 'ws://127.0.0.1:1/id' }],
        ),
      ),
    );
    server.on('upgrade', (request, socket) => {
      socket
        .on('error', () => {})
        .resume()
        .write('HTTP/1.1 101 Switching Protocols\r\n\r\n');
      onTestFinished(() => void socket.destroy());
      onSocket(socket);
    });
    onTestFinished(() => void server.close());
    return listen(server);
  }

  test.each([
    ['stopped answering, and was silent for 0.5 s', () => {}],
    ['closed the connection', (socket) => socket.end()],
    ['sent a malformed message', (socket) => socket.write(Buffer.from([0x81, 2, 0x7b, 0x7b]))],
    ['sent a malformed WebSocket frame', (socket) => socket.write(Buffer.from([0x83, 0]))],
    [
      'larger than the limit of 256 MiB',
      (socket) => socket.write(Buffer.from([0x81, 127, 255, 255, 255, 255, 255, 255, 255, 255])),
    ],
  ])('%s', async (message, onSocket) => {
    const isSilent = message.includes('silent');
    const recording = attach(await fakePeer(onSocket), ...(isSilent ? ['--wait', '0.5'] : []));
    const { status, stderr } = await recording;
    expect(status).toBe(2);
    expect(stderr).toContain(isSilent ? '0.5 s' : message);
    expect(existsSync(recording.file)).toBe(false);
  });

  test('a refused connection, a silent port, a web server and a wrong address', async () => {
    expect((await attach(await freePort())).stderr).toContain('Connection refused');
    const silent = createServer(() => {});
    onTestFinished(() => void silent.close());
    expect((await attach(await listen(silent), '--wait', '0.2')).stderr).toContain(
      'did not answer within 0.2 s',
    );
    expect((await attach(new URL(bench.site.url('')).port)).stderr).toContain(
      'Is it a debugging port?',
    );
    expect((await attach('x')).stderr).toContain('is not HOST:PORT');
  });
});
