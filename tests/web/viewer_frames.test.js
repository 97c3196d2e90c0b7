// Captures in the viewer: the strip of frames, one frame against a typical one, and gaps.
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { gpulap, reportOf } from './support/gpulap.js';
import { groupsOf, tableOf, useViewer } from './support/viewer.js';
import {
  detailsOf,
  eventually,
  expectTooltip,
  inkAt,
  labelOf,
  near,
  pointAt,
  pointIn,
  rowsIn,
  viewportOf,
} from './support/viewer_page.js';
import { gameCapture, spikesCapture } from './support/viewer_traces.js';

const viewer = useViewer();
let file, url;
beforeAll(
  async () => void (url = await viewer.serve((file = viewer.write('game.jsonl', gameCapture())))),
);

const stripAt = (page, ms, down, wholeMs = 300) =>
  pointIn(page.locator('.overview canvas'), ms / wholeMs, down);

async function converted(capture) {
  const image = join(viewer.folder, 'converted.lap');
  expect((await gpulap(['convert', capture, '-o', image])).status).toBe(0);
  return viewer.open(await viewer.serve(image));
}

test('the strip has the figures of the report, the budget, the spike and the marker', async () => {
  const page = await viewer.open(url);
  const { frames, verdict } = await reportOf(file);
  expect(await page.innerText('.summary')).toMatch(
    new RegExp(`^${frames.fps.toFixed(1)} fps\\s+p50 10.0 · p99 50.0 ms\\s+1 of 26 over`),
  );
  expect(await page.innerText('.verdict')).toBe(verdict);
  expect(await tableOf(page)).toEqual(await groupsOf(file));
  expect(await inkAt(page, await stripAt(page, 145, 0.3))).toBeGreaterThan(50);
  expect(await inkAt(page, await stripAt(page, 205, 0.3))).toBe(0);
  await expectTooltip(page, await stripAt(page, 145), /Frame 12\s+50.00 ms[^]*over budget · spike/);
  await expectTooltip(page, await stripAt(page, 55), /Frame 5[^]*Markers: level loaded/);
  const stricter = await viewer.open(await viewer.serve(file, '--budget', '9'));
  expect(await stricter.innerText('.summary')).toMatch(/26 of 26 over/);
  const inkOfFrame = async (each, ms) =>
    inkAt(
      each,
      (await pointAt(each, 'Frames', ms)).map((at, axis) => at - 7 * axis),
    );
  expect(await inkOfFrame(page, 5)).not.toBe(await inkOfFrame(page, 168));
  expect(await inkOfFrame(stricter, 5)).toBe(await inkOfFrame(page, 168));
});

test('a click zooms to a frame, and shows what differs from a typical one', async () => {
  const page = await viewer.open(url);
  await page.mouse.click(...(await stripAt(page, 145)));
  await eventually(() => rowsIn(page, '.details')).toEqual([
    ['GPU pass shadows', 30e6],
    ['unexplained', 10e6],
    ['Frame time', 50e6, 10e6, 40e6],
    ['GPU busy', 33e6, 3e6, 30e6],
    ['GPUshadows', 32e6, 2e6, 30e6],
    ['GPUpost', 1e6, 1e6, 0],
    ['CPUupdate', 3e6, 3e6, 0],
  ]);
  expect(await viewportOf(page)).toEqual(near([112.5, 177.5]));
  for (const [key, title] of [
    [']', 'Frame 13'],
    ['x', 'Frame 12'],
    ['[', 'Frame 11'],
  ]) {
    await page.keyboard.press(key);
    await eventually(() => detailsOf(page)).toEqual({ title });
  }
  await page.keyboard.press('m');
  expect(await tableOf(page)).toEqual(await groupsOf(file, '--from', '110ms', '--to', '120ms'));
});

test('own time pales the part of a pass that an earlier one covers', async () => {
  const page = await viewer.open(`${url}#view=[0,5e6]&own=true`);
  const inkOfPost = async (ms) => inkAt(page, await pointAt(page, 'GPU 1', ms, 1));
  expect(await inkOfPost(2.97)).toBeLessThan((await inkOfPost(3.9)) / 2);
});

test('totals and observations are points, and say what they are', async () => {
  const page = await viewer.open(`${url}#view=[0,3e7]`);
  for (const [label, note, tooltip] of [
    ['update', /total per frame/, /3 ms[^]*no start time/],
    ['/game', /observed/, /1.5 ms[^]*unknown earlier one/],
  ]) {
    expect(await labelOf(page, label).innerText()).toMatch(note);
    const [x, y] = await pointAt(page, label, 11);
    for (const down of [-6, 0, 10, 20]) expect(await inkAt(page, [x, y + down])).toBe(0);
    await expectTooltip(page, [x, y], tooltip);
  }
});

test('the captured frame is a graph of passes and resources', async () => {
  const page = await viewer.open(url);
  await page.getByRole('tab', { name: 'Captured frame' }).click();
  await page.locator('.pass', { hasText: 'post' }).hover();
  expect(await page.locator('.pass').allTextContents()).toEqual([
    'shadows#0 render2.000 ms',
    'post#1 render1.000 ms',
  ]);
  expect(await page.locator('.resource.earlier').allTextContents()).toEqual(['mesh']);
  expect(await page.locator('.resource.lit').allTextContents()).toEqual(['shadow map']);
  expect(await page.locator('.graph path').count()).toBe(2);
});

test('a click on a pass says what it is, and leads to the writer of what it reads', async () => {
  const resource = (id, label) => ({ id, kind: 'buffer', label });
  const objects = [2, 3, 4, 5, 6].map((id) => resource(id, 'object'));
  const lights = resource(1, 'lights');
  const pass = (index, displayName, more) => ({
    index,
    displayName,
    kind: 'render',
    ms: 1,
    pipelines: [],
    uses: [],
    after: [],
    ...more,
  });
  const capture = {
    frame: 3,
    timings: 'complete',
    commands: [
      pass(0, 'cull', { uses: [{ resource: lights, access: 'write' }] }),
      pass(1, 'scene', {
        after: [{ resource: lights, from: 0 }, ...objects.map((each) => ({ resource: each }))],
        targets: [{ role: 'colour', format: 'rgba16float', width: 64, height: 32, samples: 4 }],
        callCount: 2,
        calls: [
          { number: 1, pipeline: 'wood', vertices: 3, triangles: 1, ms: 0.25 },
          { number: 2, pipeline: 'zinc', vertices: 36, triangles: 12, ms: 0.75 },
        ],
      }),
    ],
    stages: [{ pipeline: 'zinc', stage: 'fragment', entryPoint: 'shade', shader: '', source: 0 }],
    sources: ['<b>fn shade()</b>'],
  };
  const text = gameCapture().replace(/^.*"frame_capture".*$/m, () =>
    JSON.stringify({ type: 'frame_capture', segment: 1, capture }),
  );
  const page = await viewer.open(await viewer.serve(viewer.write('draws.jsonl', text)));
  await page.getByRole('tab', { name: 'Captured frame' }).click();
  await page.locator('.pass', { hasText: 'scene' }).click();
  expect(await page.locator('.resource.earlier').allTextContents()).toEqual(['5 × object']);
  const details = page.getByLabel('The chosen command');
  expect(await details.innerText()).toMatch(
    /colour: 64×32, rgba16float, 4 samples[^]*zinc\s*36 vertices, 12 triangles[^]*wood[^]*zinc, fragment: shade\(\)/,
  );
  expect(await details.locator('pre').textContent()).toBe('<b>fn shade()</b>');
  await details.getByText('#0 cull').click();
  expect(await details.locator('h3').innerText()).toMatch(/^cull/);
});

test('a converted capture still has its frames', async () => {
  const page = await converted(file);
  await page.getByRole('button', { name: 'Worst frame' }).click();
  await eventually(() => rowsIn(page, '.details')).toContainEqual(['GPUshadows', 32e6, 2e6, 30e6]);
});

test('frames that were not kept are gaps, and those that were are not taken as typical', async () => {
  const spikes = viewer.write('spikes.jsonl', spikesCapture());
  const page = await viewer.open(await viewer.serve(spikes));
  expect(await page.innerText('.summary')).toMatch(
    /^121.8 fps\s+p50 8.0 · p99 8.0 ms\s+1 of 2,003/,
  );
  expect(await page.innerText('.notices')).toMatch(/no fair sample/);
  await expectTooltip(
    page,
    await stripAt(page, 4000, 0.5, 16_440),
    /1,000 frames not kept[^]*mean 8.000 ms/,
  );
  // A counter's line would be solid, and hatching is not.
  const [x, y] = await pointAt(page, 'enemies', 12_345);
  const inks = await Promise.all([0, 2, 4, 6].map((across) => inkAt(page, [x + across, y + 8])));
  expect(Math.min(...inks)).toBe(0);
  await page.keyboard.press('x');
  await eventually(async () =>
    (await rowsIn(page, '.details'))
      .filter((cells) => cells.length > 2)
      .map(([name, , typical]) => [name, typical]),
  ).toEqual([
    ['Frame time', 8e6],
    ['GPU busy', 5e5],
    ['GPUshadows', 5e5],
    ['CPUupdate', 1e6],
    ['GPUpost', 0],
  ]);
  const other = await converted(spikes);
  expect(await other.innerText('.summary')).toBe(await page.innerText('.summary'));
  expect(await other.innerText('.notices')).toMatch(/no fair sample/);
  await other.keyboard.press('x');
  await eventually(() => rowsIn(other, '.details')).toContainEqual([
    'GPUshadows',
    32e6,
    5e5,
    31.5e6,
  ]);
});
