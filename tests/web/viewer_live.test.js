// A run as it goes, and the end of the demo.
import { appendFileSync, chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { isNpmBuild } from '../support/gpulap.js';
import { startDisplay } from './support/display.js';
import { BROWSER_OPTIONS, gpulap, run, until } from './support/gpulap.js';
import { root } from './support/site.js';
import { addressOf, groupsOf, tableOf, useViewer } from './support/viewer.js';
import { eventually, pointIn, timelineOf, viewportOf } from './support/viewer_page.js';
import { captureHead, gameTrace, steadyFrames } from './support/viewer_traces.js';

const viewer = useViewer();
const frameCountOf = async (page) =>
  (await tableOf(page)).find(({ key }) => key === 'Frame')?.count;

test('a growing capture is followed, until the user moves the view', async () => {
  const file = viewer.write('growing.jsonl', captureHead());
  const page = await viewer.newPage();
  await page.goto(await viewer.serve(file, '--follow'));
  await eventually(() => page.innerText('.splash')).toMatch(/Waiting for the first frame/);
  const rows = steadyFrames(0, 400);
  appendFileSync(file, rows.slice(0, -30));
  await eventually(() => frameCountOf(page)).toBe(399);
  appendFileSync(file, rows.slice(-30));
  await eventually(() => viewportOf(page)).toEqual([2000, 4000]);
  await page.mouse.move(...(await pointIn(timelineOf(page), 0.5)));
  await page.mouse.wheel(-9000, 0);
  await eventually(() => viewportOf(page)).toEqual([0, 2000]);
  appendFileSync(file, steadyFrames(400, 100));
  await eventually(() => frameCountOf(page)).toBe(500);
  expect(await viewportOf(page)).toEqual([0, 2000]);
  await page.getByRole('button', { name: 'Live' }).click();
  expect(await viewportOf(page)).toEqual([3000, 5000]);
  appendFileSync(file, '{"type":"capture_end","frames":500}\n');
  await eventually(() => viewportOf(page)).toEqual([0, 5000]);
  expect(await tableOf(page)).toEqual(await groupsOf(file));
});

test('a refresh keeps a click under way and a paused view; a new run replaces the old', async () => {
  const file = viewer.write('replaced.jsonl', captureHead() + steadyFrames(0, 300));
  const page = await viewer.open(await viewer.serve(file, '--follow'));
  await eventually(() => frameCountOf(page)).toBe(300);
  const statusAsked = () =>
    page.waitForResponse((reply) => reply.request().postDataJSON()?.ask === 'status');
  await page.mouse.move(
    ...(await pointIn(page.locator('.analysis tbody tr', { hasText: 'post' }), 0.1)),
  );
  await page.mouse.down();
  appendFileSync(file, steadyFrames(300, 100));
  await page.waitForTimeout(600); // time for a refresh, if one were let through
  await page.mouse.up();
  await page.getByRole('button', { name: 'name: post' }).waitFor();
  await eventually(() => frameCountOf(page)).toBe(400);

  await page.mouse.move(...(await pointIn(timelineOf(page), 0.5)));
  await page.mouse.wheel(-9000, 0);
  await eventually(() => viewportOf(page)).toEqual([0, 2000]);
  await statusAsked();
  await statusAsked();
  // More than the window of frames that the viewer holds.
  appendFileSync(file, steadyFrames(400, 6000));
  for (let i = 0; i < 4; i++) await statusAsked();
  await page.getByRole('button', { name: 'Viewport' }).click();
  expect([await viewportOf(page), await frameCountOf(page)]).toEqual([[0, 2000], 200]);
  await page.getByRole('button', { name: 'Live' }).click();
  await eventually(() => viewportOf(page)).toEqual([62_000, 64_000]);

  writeFileSync(file, captureHead('other') + steadyFrames(0, 7));
  await eventually(() => frameCountOf(page)).toBe(7);
});

test('a file that cannot be followed is refused', async () => {
  const files = [
    viewer.write('trace.json', gameTrace()),
    viewer.write('stacks.txt', 'a;b 1\n'),
    viewer.folder,
  ];
  for (const file of files)
    expect(await gpulap(['view', file, '--follow', '--no-open'])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/cannot be followed|is a folder/),
    });
});

/** The options of a command that has a display, and the address that it gives its browser. */
function withDisplay(name, display) {
  const [opener, told] = [
    viewer.write(name, '#!/bin/sh\necho "$1" >"$0.new" && mv "$0.new" "$0.url"\n'),
    join(viewer.folder, `${name}.url`),
  ];
  chmodSync(opener, 0o755);
  return {
    options: { cwd: viewer.folder, env: { DISPLAY: display, BROWSER: opener } },
    address: async () => (await until(() => existsSync(told))) && readFileSync(told, 'utf8').trim(),
  };
}

test.skipIf(isNpmBuild)('record --live opens the browser on a program as it runs', async () => {
  const source = viewer.write(
    'game.c',
    `#include <gpulap/sdk.h>
    #include <poll.h>
    int main(void) {
      for (int is_done = 0; !is_done;) {
        LAP_SCOPE_BEGIN(step, "step");
        is_done = poll(&(struct pollfd){0, POLLIN, 0}, 1, 10);
        LAP_SCOPE_END(step);
        LAP_FRAME_MARK();
      }
    }`,
  );
  const [game, build] = [join(viewer.folder, 'game'), join(root, 'build')];
  const compiled = await run('cc', [
    source,
    '-o',
    game,
    `-I${root}/include`,
    `-L${build}`,
    '-lgpulap',
    `-Wl,-rpath,${build}`,
  ]);
  expect(compiled.status, compiled.stderr).toBe(0);
  const { options, address } = withDisplay('live-opener', 'unused');
  const running = viewer.start(
    ['record', '--live', '--timeline', '-o', 'live.jsonl', '--', game],
    options,
  );
  expect(await addressOf(running)).toBe(await address());
  const page = await viewer.open(await address());
  const count = await frameCountOf(page);
  await eventually(() => frameCountOf(page)).toBeGreaterThan(count);
  expect((await tableOf(page)).map(({ key }) => key)).toContain('step');
  running.child.stdin.end();
  expect((await running).status).toBe(0);
  await expect(fetch(await address())).rejects.toThrow();
});

test('record --live shows a page as it runs', async () => {
  const args = ['record', '--live', '--no-open', '-o', 'page.jsonl', ...BROWSER_OPTIONS];
  const running = viewer.start([...args, join(root, 'tests/install/plain-page')], {
    cwd: viewer.folder,
  });
  const page = await viewer.open(await addressOf(running));
  const count = await frameCountOf(page);
  await eventually(() => frameCountOf(page)).toBeGreaterThan(count);
  running.child.kill('SIGINT');
  expect((await running).status).toBe(0);
});

const DEMO = ['demo', '--frames', '3', ...BROWSER_OPTIONS];

test('with no display, the demo ends in a report file and prints its path', async () => {
  const { status, stderr } = await viewer.start([...DEMO, '-o', 'shared.jsonl'], {
    cwd: viewer.folder,
  });
  expect([status, stderr]).toEqual([0, expect.stringContaining('open shared.html')]);
  const page = await viewer.open(pathToFileURL(join(viewer.folder, 'shared.html')).href);
  expect(await tableOf(page)).toEqual(await groupsOf(join(viewer.folder, 'shared.jsonl')));
  await page.keyboard.press('4');
  await eventually(() => page.locator('.pass b').allTextContents()).toContain('tonemap');
});

test('with a display, the demo ends in the viewer', async () => {
  const { options, address } = withDisplay('demo-opener', await startDisplay());
  const running = viewer.start([...DEMO, '-o', 'shown.jsonl'], options);
  const page = await viewer.open(await address());
  expect(await tableOf(page)).toEqual(await groupsOf(join(viewer.folder, 'shown.jsonl')));
  running.child.kill('SIGINT');
  expect((await running).status).toBe(0);
});
