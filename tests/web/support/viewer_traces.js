// Small files for the viewer's tests, whose layout a test can work out.

const span = (pid, tid, name, ms, lengthMs, more) => ({
  ph: 'X',
  pid,
  tid,
  name,
  cat: tid === 1 ? 'main' : 'jobs',
  ts: ms * 1000,
  dur: Math.round(lengthMs * 1000),
  ...more,
});
const named = (name, pid, tid, text) => ({ ph: 'M', name, pid, tid, args: { name: text } });

/**
 * 100 ms. Each 10 ms, Main has a `tick` of 8 ms with `update` and then `draw` inside it, and the
 * Worker has five `job`s that grow. The other process has 40 threads, so that the rows scroll.
 */
export function gameTrace() {
  const events = [
    named('process_name', 1, 0, 'Game'),
    named('process_name', 2, 0, 'Pool'),
    named('thread_name', 1, 1, 'Main'),
    named('thread_name', 1, 2, 'Worker'),
    { ph: 'M', name: 'process_sort_index', pid: 2, args: { sort_index: 1 } },
    { ph: 'M', name: 'thread_sort_index', pid: 1, tid: 2, args: { sort_index: 1 } },
    { ph: 'b', pid: 1, tid: 2, name: 'download', cat: 'net', id: 1, ts: 20_000 },
    { ph: 'e', pid: 1, tid: 2, name: 'download', cat: 'net', id: 1, ts: 70_000 },
    { ph: 'i', pid: 1, tid: 1, name: 'saved', ts: 59_000 },
    { ph: 's', pid: 1, tid: 1, name: 'hand over', id: 7, ts: 35_000 },
    { ph: 'f', pid: 2, tid: 139, name: 'hand over', id: 7, ts: 79_000, bp: 'e' },
    { ph: 'X', pid: 1, tid: 1, name: 'no length', ts: 1 },
  ];
  for (let i = 0; i < 10; i++) {
    events.push(
      span(1, 1, 'tick', 10 * i, 8),
      span(1, 1, 'update', 10 * i + 1, 2),
      span(1, 1, 'draw', 10 * i + 4, 3, { args: { frame: i, mesh: { name: 'cube' } } }),
      { ph: 'C', pid: 1, tid: 1, name: 'memory', ts: 10_000 * i, args: { value: 100 + i } },
    );
    for (let job = 0; job < 5; job++)
      events.push(span(1, 2, 'job', 10 * i + 2 * job, 0.003 * (1 + i * 5 + job) ** 1.5));
  }
  for (let thread = 0; thread < 40; thread++)
    events.push(span(2, 100 + thread, `task ${thread % 4}`, 2 * thread, 22));
  return { traceEvents: events };
}

export const lines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

/** A frame row. `post` starts half a millisecond before `shadows` ends. */
export function frameRow(number, startMs, { ms = 10, shadowsMs = 2, names = {}, ...more } = {}) {
  const { shadows = 'shadows', update = 'update', viewport = 1 } = names;
  const command = (name, beginMs, endMs, ownMs) => ({
    name,
    kind: 'render',
    begin_ns: (startMs + beginMs) * 1e6,
    end_ns: (startMs + endMs) * 1e6,
    own_ns: ownMs * 1e6,
  });
  return {
    type: 'frame',
    segment: 1,
    engine_frame: number,
    start_usec: startMs * 1000,
    end_usec: (startMs + ms) * 1000,
    frame_ms: ms,
    budget_ms: 25,
    cpu: { [update]: { ms: 3, calls: 1 } },
    render_passes: [{ viewport_id: viewport, cpu: { ms: 1.5 }, gpu: { ms: 0 } }],
    gpu: {
      status: 'complete',
      busy_ms: shadowsMs + 1,
      commands: [
        command(shadows, 1, 1 + shadowsMs, shadowsMs),
        command('post', 0.5 + shadowsMs, 2 + shadowsMs, 1),
      ],
    },
    ...more,
  };
}

/** The rows before the first frame. */
export const captureHead = (name = 'game') =>
  lines([
    { type: 'run', schema_version: 1, budget_ms: 25, target: name },
    { type: 'segment', segment: 1, scene: name, viewports: [{ viewport_id: 1, path: `/${name}` }] },
    { type: 'clock_sync', segment: 1, device: 1, from_ns: 0, to_ns: 1e15, offset_ns: 0 },
  ]);

/** Frames of 10 ms from `first` on, with no spike. */
export const steadyFrames = (first, count) =>
  lines(Array.from({ length: count }, (_, i) => frameRow(first + i, 10 * (first + i))));

/** Frames of 10 ms. Frame 12 takes 50, as its shadows grow by 30, and frame 5 has a marker. */
export function gameCapture({ count = 26, text = (name) => name } = {}) {
  const names = { shadows: text('shadows'), update: text('update') };
  const frames = Array.from({ length: count }, (_, i) =>
    frameRow(i, 10 * i + (i > 12 ? 40 : 0), {
      names,
      markers: i === 5 ? [text('level loaded')] : [],
      ...(i === 12 && { ms: 50, shadowsMs: 32 }),
    }),
  );
  const [map, mesh] = [
    { id: 1, kind: 'texture', label: text('shadow map') },
    { id: 2, kind: 'buffer', label: 'mesh' },
  ];
  const pass = (displayName, ms, after, uses) => ({
    kind: 'render',
    displayName,
    pipelines: [text('lit')],
    ms,
    after,
    uses,
  });
  const commands = [
    pass(names.shadows, 2, [{ resource: mesh }], [{ resource: map, access: 'write' }]),
    pass('post', 1, [{ resource: map, from: 0 }], [{ resource: map, access: 'read' }]),
  ];
  return (
    captureHead(text('game')) +
    lines([
      ...frames,
      { type: 'frame_capture', segment: 1, capture: { frame: 3, timings: 'complete', commands } },
      { type: 'notice', code: 'planted', text: text('Something was skipped.') },
      { type: 'capture_end', frames: count },
    ])
  );
}

/** 1,000 frames of 8 ms that were not kept, then three that were, all slow, then 1,000 more. */
export function spikesCapture() {
  const gap = (number, startMs) => ({
    type: 'gap',
    segment: 1,
    engine_frame: number,
    start_usec: startMs * 1000,
    end_usec: (startMs + 8000) * 1000,
    frames: 1000,
    duration_ns: 8e9,
    measured_ns: 8e9,
    max_ms: 8,
    histogram: [[8, 1000]],
    cpu: { parts: [{ name: 'update', calls: 1000, sum_ns: 1e9 }] },
    gpu: { frames: 1000, sum_ns: 5e8, parts: [{ name: 'shadows', calls: 1000, sum_ns: 5e8 }] },
  });
  return (
    captureHead() +
    lines([
      gap(0, 0),
      frameRow(1000, 8000, { ms: 20, counters: { enemies: 5 } }),
      frameRow(1001, 8020, { ms: 400, shadowsMs: 32 }),
      frameRow(1002, 8420, { ms: 20 }),
      gap(1003, 8440),
      { type: 'capture_end', frames: 3 },
    ])
  );
}

/**
 * A CPU profile with a sample each millisecond. `loop` calls each of `calls`, which is its name, its
 * file, its line and its milliseconds.
 */
export function cpuProfile(calls) {
  const node = (id, functionName, url, line, children = []) => ({
    id,
    callFrame: { functionName, url, scriptId: '1', lineNumber: line - 1, columnNumber: 0 },
    children,
  });
  const samples = calls.flatMap(([, , , ms], i) => Array(ms).fill(i + 3));
  return {
    nodes: [
      node(1, '(root)', '', 0, [2]),
      node(
        2,
        'loop',
        'src/main.js',
        1,
        calls.map((_, i) => i + 3),
      ),
      ...calls.map(([name, file, line], i) => node(i + 3, name, file, line)),
    ],
    startTime: 0,
    endTime: 1000 * samples.length,
    samples,
    timeDeltas: samples.map((_, i) => (i ? 1000 : 0)),
  };
}

/** A whole capture of these frame rows. */
export const captureOf = (rows) =>
  captureHead() + lines([...rows, { type: 'capture_end', frames: rows.length }]);
