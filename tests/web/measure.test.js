// Measuring: frames back to back, and a page that is left as it was.
/* global gpuDebug, startProfiled, startScene, waitFrames, waitUntil, failureOf, nextFrame */
import { expect, test } from 'vitest';
import { usePages } from './support/library.js';

const open = usePages();
const inPage = async (work) => (await open()).evaluate(work);

test('frames run dt apart on a stand-in texture, and live time goes on from the last', async () => {
  const seen = await inPage(async () => {
    const { debug, scene } = await startProfiled();
    const first = scene.times.length;
    const measurement = await debug.measure({ seconds: 0.5, dt: 1 / 120 });
    const last = scene.times.length;
    const textures = new Set(scene.textures.slice(first));
    debug.stop();
    await waitUntil(() => scene.times.length > last + 3);
    const [{ width, height, format }] = textures;
    return {
      measurement,
      text: gpuDebug.measureText(measurement),
      times: scene.times.slice(first - 1),
      count: last - first,
      standIn: [textures.size, width, height, format, textures.has(scene.textures.at(-1))],
    };
  });
  const steps = seen.times.slice(1).map((time, index) => time - seen.times[index]);
  for (const step of steps.slice(0, seen.count + 1)) expect(step).toBeCloseTo(1000 / 120, 3);
  for (const step of steps.slice(seen.count + 1))
    expect(step).toSatisfy((ms) => ms > 1 && ms < 2000);
  expect(seen.standIn).toEqual([1, 24, 16, 'rgba8unorm', false]);

  const { frames, timedFrames, dt, gpu, wall, cpu, parts } = seen.measurement;
  expect(frames).toSatisfy((count) => count >= 2 && count < seen.count);
  expect([timedFrames, dt]).toEqual([frames, expect.closeTo(1 / 120, 12)]);
  expect([gpu.p10, gpu.median, gpu.p90]).toEqual(
    [gpu.p10, gpu.median, gpu.p90].sort((a, b) => a - b),
  );
  expect(wall).toBeGreaterThan(gpu.p10 / 2);
  expect(cpu).toBeGreaterThanOrEqual(0);
  expect(parts.reduce((sum, part) => sum + part.ms, 0)).toBeCloseTo(gpu.median, 4);
  expect(Object.fromEntries(parts.map((part) => [part.name, part.calls]))).toEqual({
    'sim › advect': 2,
    'sim › project': 1,
    present: 1,
  });
  expect(seen.text).toMatch(
    /^measured \d+ frames back to back, 8.33ms of scene time apart\ngpu [^]*sim › advect ×2/,
  );
});

test('measureText formats any measurement', async () => {
  const text = await inPage(() =>
    gpuDebug.measureText({
      frames: 500,
      dt: 1 / 120,
      gpu: { median: 1.5, p10: 1.4, p90: 2 },
      wall: 2,
      cpu: 0.2,
      parts: [
        { name: 'scène', ms: 1.2, calls: 9 },
        { name: 'post', ms: 0.3, calls: 1 },
      ],
    }),
  );
  expect(text).toBe(
    'measured 500 frames back to back, 8.33ms of scene time apart\ngpu 1.50ms (1.40 to 2.00) · a frame every 2.00ms · cpu 0.20ms\ngpu 1.20ms scène ×9\ngpu 0.30ms post',
  );
});

test('dt defaults to 1/60 and then to the live interval; detail is for that measurement only', async () => {
  const { early, later, liveMs, detail } = await inPage(async () => {
    const debug = gpuDebug.install();
    debug.start();
    const scene = await startScene();
    void (async () => {
      for (;;) scene.draw(await nextFrame());
    })();
    const early = await debug.measure({ seconds: 0.1, detail: 'group' });
    scene.onFrame = () => {
      for (const end = performance.now() + 45; performance.now() < end;);
    };
    await waitFrames(9);
    const steps = scene.times.slice(-5).map((time, index) => time - scene.times.at(index - 6));
    return {
      early,
      liveMs: steps.sort((a, b) => a - b)[2],
      later: await debug.measure({ seconds: 0.1 }),
      detail: debug.detail,
    };
  });
  expect(early.dt).toBeCloseTo(1 / 60, 9);
  expect(early.parts.map((part) => part.name).sort()).toEqual(['present', 'sim']);
  expect(later.dt * 1000).toBeCloseTo(liveMs, 2);
  expect(later.cpu).toBeGreaterThan(44);
  expect([later.detail, detail]).toEqual(['dispatch', 'dispatch']);
});

test('it rejects when a frame throws, at a stop, without frames, and for wrong options; the page goes on', async () => {
  const failures = await inPage(async () => {
    const { debug, scene } = await startProfiled();
    const { getCurrentTexture } = GPUCanvasContext.prototype;
    async function attempt(work) {
      const failure = await failureOf(work);
      scene.onFrame = () => {};
      const count = scene.times.length;
      if (!scene.stopped) await waitUntil(() => scene.times.length > count + 2);
      return getCurrentTexture === GPUCanvasContext.prototype.getCurrentTexture
        ? failure
        : 'not restored';
    }
    return [
      await attempt(() => {
        scene.onFrame = () => {
          throw new RangeError('from the scene');
        };
        return debug.measure();
      }),
      await attempt(() => {
        scene.onFrame = () => debug.stop();
        return debug.measure();
      }),
      await attempt(() => (debug.start(), debug.measure({ dt: -1 }))),
      await attempt(async () => {
        await waitFrames(2);
        scene.onFrame = () => {
          cancelAnimationFrame(scene.handle);
          scene.stopped = true;
        };
        await debug.measure();
      }),
    ];
  });
  expect(failures).toEqual([
    'RangeError: from the scene',
    expect.stringContaining('stopped'),
    expect.stringMatching(/^RangeError: dt/),
    expect.stringContaining('No frame ran within two seconds'),
  ]);
});

test("the page's clocks agree and never run back, through a measurement, a new install and destroy", async () => {
  const readings = await inPage(async () => {
    const { debug, scene } = await startProfiled();
    const all = [];
    scene.onFrame = () =>
      all.push([scene.times.at(-1), performance.now(), new Event('tick').timeStamp]);
    await debug.measure({ seconds: 0.2, dt: 30 });
    await waitFrames(3);
    const again = gpuDebug.install();
    again.start();
    await waitFrames(3);
    again.destroy();
    await waitFrames(3);
    return all;
  });
  expect(readings.at(-1)[0] - readings[0][0]).toBeGreaterThan(60_000);
  readings.forEach(([frameMs, nowMs, eventMs], index) => {
    expect(Math.max(Math.abs(nowMs - frameMs), Math.abs(nowMs - eventMs))).toBeLessThan(10_000);
    if (index)
      expect([frameMs > readings[index - 1][0], nowMs >= readings[index - 1][1]]).toEqual([
        true,
        true,
      ]);
  });
});
