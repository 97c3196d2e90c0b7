// gpuDebug and gpulap/recording, from a script.
/* global gpuDebug, instrument, createRecorder, animate, watchFrames, startScene, startProfiled, waitFrames, waitUntil, failureOf, newDevice, submit, kernel, computePass */
import { expect, test } from 'vitest';
import { usePages } from './support/library.js';

const open = usePages();
const inPage = async (work) => (await open()).evaluate(work);

test('install is idle and synchronous; a second destroys the first; destroy leaves no patch', async () => {
  const seen = await inPage(async () => {
    const methods = () => [
      requestAnimationFrame,
      cancelAnimationFrame,
      ...Object.getOwnPropertyNames(window)
        .filter((name) => /^GPU/.test(name))
        .flatMap((name) =>
          Object.values(Object.getOwnPropertyDescriptors(window[name].prototype ?? {})).map(
            (each) => each.value ?? each.get,
          ),
        ),
    ];
    const before = methods();
    const changedCount = () => methods().filter((method, index) => method !== before[index]).length;
    const panels = () => document.querySelectorAll('gpulap-panel').length;
    const first = gpuDebug.install();
    const states = { installed: [first.running, panels(), changedCount() > 0] };
    first.start();
    first.start();
    states.started = [first.running, panels()];
    const second = gpuDebug.install();
    states.replaced = [
      first.running,
      second.running,
      panels(),
      await failureOf(() => first.start()),
    ];
    second.start();
    (await startScene()).loop();
    await second.capture();
    const pending = second.capture().catch(() => 'rejected');
    second[Symbol.dispose]();
    states.disposed = [second.running, panels(), changedCount(), await pending];
    await waitFrames(5);
    return states;
  });
  expect(seen).toEqual({
    installed: [false, 0, true],
    started: [true, 1],
    replaced: [false, false, 0, 'Error: This installation was destroyed.'],
    disposed: [false, 0, 0, 'rejected'],
  });
});

test('reading while idle throws at once', async () => {
  const messages = await inPage(() => {
    const debug = gpuDebug.install();
    return ['capture', 'trace', 'summary', 'measure'].map((method) => {
      try {
        return debug[method]();
      } catch (error) {
        return error.message;
      }
    });
  });
  expect(messages).toEqual(
    Array(4).fill('Call gpuDebug.start() before capture(), trace(), summary() or measure().'),
  );
});

test('while idle it owns nothing on the GPU, and after a stop it gives all back', async () => {
  const counts = await inPage(async () => {
    const live = new Set();
    const { createQuerySet } = GPUDevice.prototype;
    const { destroy } = GPUQuerySet.prototype;
    GPUDevice.prototype.createQuerySet = function (descriptor) {
      const set = createQuerySet.call(this, descriptor);
      live.add(set);
      return set;
    };
    GPUQuerySet.prototype.destroy = function () {
      live.delete(this);
      destroy.call(this);
    };
    const debug = gpuDebug.install();
    (await startScene()).loop();
    await waitFrames(10);
    const idle = live.size;
    debug.start();
    await debug.capture();
    const recording = live.size;
    debug.stop();
    await waitUntil(() => live.size === 0);
    return { idle, recording };
  });
  expect(counts.idle).toBe(0);
  expect(counts.recording).toSatisfy((count) => count >= 1 && count <= 16);
});

test('the summary has totals, then GPU and CPU parts from the largest, at each detail', async () => {
  const summaries = await inPage(async () => {
    const { debug } = await startProfiled();
    const texts = {
      [debug.detail]: debug.summary(),
      wrong: await failureOf(() => (debug.detail = 'all')),
    };
    for (const [detail, gone] of [
      ['group', /advect/],
      ['pass', / sim/],
    ]) {
      debug.detail = detail;
      await waitUntil(() => !gone.test(debug.summary()));
      texts[detail] = debug.summary();
    }
    return texts;
  });
  expect(summaries.dispatch).toMatch(
    /^\[gpu debug\]\n\d+ fps · gpu \d+\.\d\dms over \d+ frames · cpu \d+\.\d\dms over \d+ frames\n(gpu .*\n)+cpu \d+\.\d\dms drawScene$/,
  );
  const names = (text) =>
    text
      .match(/^gpu .*/gm)
      .map((line) => line.replace(/^gpu \S+ /, ''))
      .sort();
  expect(names(summaries.dispatch)).toEqual(['present', 'sim › advect ×2', 'sim › project']);
  expect(names(summaries.group)).toEqual(['present', 'sim']);
  expect(names(summaries.pass)).toEqual(['present', 'step']);
  const times = summaries.dispatch.match(/(?<=^gpu )[\d.]+/gm).map(Number);
  expect(times).toEqual([...times].sort((a, b) => b - a));
  expect(summaries.wrong).toMatch(/^TypeError/);
});

test('a trace holds the last two seconds, on a clock that starts anew with each start', async () => {
  const { early, late, restarted } = await inPage(async () => {
    const { debug } = await startProfiled();
    const spans = () => debug.trace().traceEvents.filter((event) => event.ph === 'X');
    debug.stop();
    debug.start();
    await waitUntil(() => spans().some((event) => event.cat === 'gpu'));
    const early = spans();
    await waitUntil(() => spans()[0].ts > 500_000);
    const late = spans();
    debug.stop();
    debug.start();
    return { early, late, restarted: spans() };
  });
  expect(early.find((event) => event.cat === 'gpu').ts).toBe(0);
  expect(late.map((event) => event.name)).toEqual(
    expect.arrayContaining(['frame', 'drawScene', 'present', 'sim › project']),
  );
  const frames = late.filter((event) => event.cat === 'frame');
  expect(frames.at(-1).ts - frames[0].ts).toSatisfy((span) => span > 1e6 && span <= 2e6);
  expect(restarted).toEqual([]);
});

test('a device from before install is timed only if it has the feature', async () => {
  const summaries = await inPage(async () => {
    const texts = [];
    for (const requiredFeatures of [[], ['timestamp-query']]) {
      const scene = await startScene(await newDevice({ requiredFeatures }));
      const debug = gpuDebug.install();
      scene.loop();
      debug.start();
      await waitUntil(() => /cpu \S+ over \d\d+/.test(debug.summary()));
      texts.push(debug.summary(), (await debug.capture()).timings);
      debug.destroy();
      scene.stopped = true;
    }
    return texts;
  });
  expect(summaries).toEqual([
    expect.stringContaining('gpu not timed'),
    'none',
    expect.stringContaining('present'),
    'complete',
  ]);
});

test('without WebGPU nothing is patched, and the panel says why', async () => {
  const page = await open();
  const seen = await page.evaluate(async () => {
    delete Navigator.prototype.gpu;
    const before = [requestAnimationFrame, GPUQueue.prototype.submit];
    const debug = gpuDebug.install();
    debug.start();
    return [
      before[0] === requestAnimationFrame,
      before[1] === GPUQueue.prototype.submit,
      await failureOf(() => debug.capture()),
    ];
  });
  expect(seen).toEqual([true, true, expect.stringContaining('WebGPU is not available')]);
  await page.getByText('WebGPU is not available').waitFor();
});

test('instrument allows one installation, and a pass begun before a stop still resolves', async () => {
  const seen = await inPage(async () => {
    const instrumentation = instrument();
    const second = await failureOf(() => instrument());
    const frames = [];
    instrumentation.start({ frame: (frame) => frames.push(frame) });
    const device = await newDevice();
    const work = kernel(device, 'straddles', 100);
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    work(pass);
    work(pass);
    instrumentation.stop();
    work(pass);
    pass.end();
    device.queue.submit([encoder.finish()]);
    await waitUntil(() => frames.length);
    instrumentation[Symbol.dispose]();
    instrument().destroy();
    return { second, frame: frames[0] };
  });
  expect(seen.second).toMatch(/already instrumented/);
  expect(seen.frame).toMatchObject({
    timings: 'complete',
    commands: Array(2).fill({ kind: 'compute', displayName: 'straddles', ms: expect.any(Number) }),
  });
});

test('a split pass that is open when the probe is destroyed still works', async () => {
  const error = await inPage(async () => {
    const debug = gpuDebug.install();
    debug.start();
    const device = await newDevice();
    const work = kernel(device, 'work', 10);
    device.pushErrorScope('validation');
    submit(device, (encoder) => computePass(encoder, {}, work, work, () => debug.destroy(), work));
    return (await device.popErrorScope())?.message;
  });
  expect(error).toBeUndefined();
});

test("a recorder's stop rejects its capture, and animate loops are frames", async () => {
  const seen = await inPage(async () => {
    const instrumentation = instrument({ frames: 'animate' });
    const recorder = createRecorder();
    const early = await failureOf(() => recorder.summary());
    instrumentation.start(recorder);
    const stopped = failureOf(() => recorder.capture());
    recorder.stop();
    const scene = await startScene();
    const stop = animate(scene.draw);
    const capture = await recorder.capture();
    const measurement = await recorder.measure({ seconds: 0.1, dt: 0.5 });
    const count = scene.times.length;
    await waitUntil(() => scene.times.length > count + 2);
    stop();
    return {
      early,
      stopped: await stopped,
      timings: capture.timings,
      frames: measurement.frames,
      summary: recorder.summary(),
      steps: scene.times.slice(1).map((time, index) => time - scene.times[index]),
    };
  });
  expect(seen).toMatchObject({
    early: expect.stringContaining('start()'),
    stopped: expect.stringContaining('stopped'),
    timings: 'complete',
    summary: expect.stringContaining('drawScene'),
  });
  expect(seen.steps.filter((step) => Math.abs(step - 500) < 0.01).length).toBeGreaterThan(
    seen.frames,
  );
  expect(Math.min(...seen.steps)).toBeGreaterThan(0);
});

test('a runtime holds one watch, which may run a frame several times', async () => {
  const { times, replaced, released } = await inPage(async () => {
    const times = [];
    let replaced = 0;
    watchFrames(() => replaced++);
    watchFrames((milliseconds, run) => [run(1), run(2)]);
    const stop = animate((milliseconds) => times.push(milliseconds));
    await waitUntil(() => times.length >= 4);
    instrument({ frames: 'animate' }).destroy();
    const count = times.length;
    await waitUntil(() => times.length > count);
    stop();
    return { times, replaced, released: times.at(-1) };
  });
  expect([times.slice(0, 4), replaced]).toEqual([[1, 2, 1, 2], 0]);
  expect(released).toBeGreaterThan(2);
});
