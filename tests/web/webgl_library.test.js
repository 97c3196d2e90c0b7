// `gpulap/webgl`, from a script.
/* global gpuDebug, instrument, createRecorder, nextFrame, startScene, waitUntil */
import { expect, test } from 'vitest';
import { usePages } from './support/library.js';

const open = usePages();
const rowsIn = (capture) => capture.trim().split('\n').map(JSON.parse);

test('without WebGPU, a scene that began while it was idle is shown, captured and measured', async () => {
  const page = await open('webgl_library');
  const seen = await page.evaluate(async () => {
    delete Navigator.prototype.gpu;
    for (const name of Object.getOwnPropertyNames(window))
      if (/^GPU/.test(name)) delete window[name];
    const methods = () =>
      [WebGLRenderingContext, WebGL2RenderingContext, HTMLCanvasElement].flatMap(({ prototype }) =>
        Object.values(Object.getOwnPropertyDescriptors(prototype)).map(({ value }) => value),
      );
    const before = methods();
    const { drawArrays } = WebGL2RenderingContext.prototype;
    const debug = gpuDebug.install();
    const gl = startScene();
    await nextFrame();
    const isIdleUnpatched = gl.drawArrays === drawArrays;
    debug.start();
    await waitUntil(() => /gpu [\d.]+ms present/.test(debug.summary()));
    const { commands } = await debug.capture();
    const measurement = await debug.measure({ seconds: 0.2 });
    const gpuSpans = debug.trace().traceEvents.filter(({ cat }) => cat === 'gpu');
    debug.destroy();
    const isRestored = methods().every((method, index) => method === before[index]);
    return { isIdleUnpatched, commands, measurement, gpuSpans, isRestored, error: gl.getError() };
  });
  expect(seen).toMatchObject({ isIdleUnpatched: true, gpuSpans: [], isRestored: true, error: 0 });
  expect(seen.commands).toMatchObject([
    { displayName: 'scene', ms: expect.any(Number), pipelines: ['scene'], after: [] },
    { displayName: 'present', after: [{ from: 0 }] },
  ]);
  expect(seen.commands[0]).not.toHaveProperty('start');
  expect(seen.measurement.parts.map(({ name }) => name).sort()).toEqual(['present', 'scene']);
  expect(seen.measurement.gpu.median).toBeGreaterThan(0);
});

test('a context from before the probe is timed and named, and a deleted program adds no error', async () => {
  const page = await open('webgl_library');
  const seen = await page.evaluate(async () => {
    const gl = startScene();
    const timers = gl.getExtension('EXT_disjoint_timer_query_webgl2');
    const deleted = gl.createProgram();
    gl.deleteProgram(deleted);
    await nextFrame();
    const recorder = createRecorder();
    instrument().start(recorder);
    for (let frame = 0; frame < 3; frame++) await nextFrame();
    let commands;
    void recorder.capture().then((capture) => ({ commands } = capture));
    const errors = new Set();
    await waitUntil(() => {
      gl.useProgram(deleted);
      gl.getError();
      gl.drawArrays(gl.TRIANGLES, 0, 3);
      errors.add(gl.getError());
      return commands;
    });
    return { commands, errors: [...errors], flag: gl.getParameter(timers.GPU_DISJOINT_EXT) };
  });
  expect(seen).toMatchObject({ errors: [0], flag: false });
  expect(seen.commands).toContainEqual(
    expect.objectContaining({ displayName: 'scene', ms: expect.any(Number) }),
  );
});

// No software GPU sets the flag, so the test sets it once, under the probe.
test('disjoint results are dropped and counted, and the program still gets the flag', async () => {
  const page = await open('webgl_library');
  const { capture, flags } = await page.evaluate(async () => {
    const DISJOINT = 0x8fbb;
    const { prototype } = WebGL2RenderingContext;
    const { getParameter } = prototype;
    let isSet = false;
    prototype.getParameter = function (name) {
      if (name !== DISJOINT || !isSet) return getParameter.call(this, name);
      isSet = false;
      return true;
    };
    const frames = [];
    const recorder = Object.assign(createRecorder(), { frame: (frame) => frames.push(frame) });
    instrument().start(recorder);
    const gl = startScene();
    gl.getExtension('EXT_disjoint_timer_query_webgl2');
    await waitUntil(() => frames.length > 3);
    isSet = true;
    await waitUntil(() => frames.some(({ timings }) => timings === 'late'));
    await waitUntil(() => frames.at(-1).timings === 'complete');
    const flags = [gl.getParameter(DISJOINT), gl.getParameter(DISJOINT)];
    return { capture: await recorder.saveCapture(), flags };
  });
  expect(flags).toEqual([true, false]);
  const dropped = rowsIn(capture).find(({ gpu }) => gpu?.status === 'lost').gpu;
  expect(dropped).toMatchObject({ busy_ms: null, commands: [{ untimed: 'disjoint' }, {}] });
});

test('without the timer extension there are CPU times, counters and a warning', async () => {
  const page = await open('webgl_library');
  const capture = await page.evaluate(async () => {
    const { prototype } = WebGL2RenderingContext;
    const { getExtension } = prototype;
    prototype.getExtension = function (name) {
      return /timer/.test(name) ? null : getExtension.call(this, name);
    };
    let frameCount = 0;
    const recorder = Object.assign(createRecorder(), { frame: () => frameCount++ });
    instrument().start(recorder);
    const gl = startScene();
    await waitUntil(() => frameCount > 5);
    return gl.getError() || recorder.saveCapture();
  });
  const rows = rowsIn(capture);
  expect(rows).toContainEqual(expect.objectContaining({ code: 'no_timestamp_query' }));
  expect(rows.findLast(({ type }) => type === 'frame')).toMatchObject({
    cpu: { drawScene: { calls: 1 } },
    counters: { draws: 2, passes: 2 },
    gpu: {
      status: 'none',
      commands: [{ name: 'scene', untimed: 'no_timer' }, { name: 'present' }],
    },
  });
});
