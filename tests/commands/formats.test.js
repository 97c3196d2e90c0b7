// Other programs' files: what they give, that damage costs little, and that exports open again.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { gpulap, reportOf, root } from '../support/gpulap.js';
import * as samples from './format_samples.js';
import { complaintOf, jsonOf, useFiles } from './support.js';

const files = useFiles();
/** @param {string} name */
const caseFile = (name) => join(root, 'tests/cases', name);
/** @param {{warnings: {code: string, count: number}[]}} result */
const countsOf = ({ warnings }) =>
  Object.fromEntries(warnings.map(({ code, count }) => [code, count]));

/** @type {(file: string, ...args: string[]) => Promise<string>} */
async function totals(file, ...args) {
  const { groups } = await jsonOf(0, 'stats', file, '--sort', 'key', ...args);
  return groups.map((group) => `${group.key} ${group.count} ${group.sum_ns}`).join('; ');
}
/** @type {(file: string, format: string, ...args: string[]) => Promise<string>} */
const exported = async (file, format, ...args) =>
  (await gpulap(['convert', file, '-o', '-', '--format', format, ...args])).stdout;

test('a Perfetto trace has its slices, clocks, counters, flows and arguments', async () => {
  const file = files.write(samples.perfetto);
  expect(await totals(file)).toBe(
    'binning 1 400; inner 1 20000; late 1 5000; old 1 3000; outer 1 100000',
  );
  expect(await totals(file, '--by', 'thread')).toBe('gpu 0/queue 1 400; main (7/8) 4 128000');
  expect(await totals(file, '--where', 'depth=1')).toBe('inner 1 20000; late 1 5000');
  expect(await totals(file, '--where', 'arg:at.x=7')).toBe('outer 1 100000');
  expect(await totals(file, '--kind', 'async')).toBe('load 1 8000');
  expect(await totals(file, '--kind', 'flows', '--by', 'classification')).toBe(
    'flow_end 1 null; flow_start 1 null',
  );
  expect(await exported(file, 'csv', '--kind', 'counters')).toMatch(/,100000,40\n.*,101000,50\n$/);
  expect(countsOf(await jsonOf(0, 'stats', file))).toEqual({ unread_ftrace: 1, lost_state: 1 });
  expect(
    countsOf(await jsonOf(0, 'stats', files.write(samples.perfetto.subarray(0, -2)))).truncated,
  ).toBe(1);
});

test('a long Perfetto trace keeps its order on any number of threads, up to a cut', async () => {
  const { message: m } = samples;
  const packet = (...fields) => m(1, m(10, 1, ...fields));
  // Each run of 30,000 slices clears the state, and gives the same id another name.
  const runOf = (name, index) => [
    packet(13, 1, 12, m(2, m(1, 1, 2, name)), 60, m(1, 5, 4, m(1, 7, 2, 8))),
    ...Array.from({ length: 60_000 }, (_, edge) =>
      packet(13, 2, 8, index * 1e6 + edge * 10, 11, m(11, 5, 9, 1 + (edge % 2), 10, 1)),
    ),
  ];
  const bytes = Buffer.concat([...['a', 'b'].flatMap(runOf), packet(8, 1).subarray(0, -1)]);
  const file = files.write(bytes);
  for (const threads of ['1', '4'])
    expect(await totals(file, '--threads', threads)).toBe('a 30000 300000; b 30000 300000');
  expect(countsOf(await jsonOf(0, 'stats', file))).toEqual({ truncated: 1 });
});

test('Perfetto packets that zstd compressed are read, and damaged ones are counted', async () => {
  const { message } = samples;
  const event = (ns, ...fields) => message(1, message(10, 1, 8, ns, 11, message(11, 5, ...fields)));
  const thread = message(1, message(10, 1, 60, message(1, 5, 4, message(1, 7, 2, 8))));
  const input = Buffer.concat([event(100, 9, 1, 23, 'draw'), event(350, 9, 2)]);
  const packed = execFileSync('zstd', ['-q'], { input });
  const traceOf = (...blocks) =>
    files.write(Buffer.concat([thread, ...blocks.map((block) => message(1, message(133, block)))]));
  expect(await totals(traceOf(packed))).toBe('draw 1 250');
  const damaged = traceOf(packed.subarray(0, -6), packed);
  expect(await totals(damaged)).toBe('draw 1 250');
  expect(Object.values(countsOf(await jsonOf(0, 'stats', damaged)))).toEqual([1]);
});

test.each([
  ['pprof', 'ns', 'main 10000000\nmain;middle;leaf 30000000\n', 4],
  ['firefox', 'ns', 'main 2000000\nmain;leaf 6000000\n(no stack) 2000000\n', 3],
  ['gecko', 'ns', 'run 1000000\nrun;poll 2000000\n', 3],
  ['speedscope', 'bytes', 'b 4\n', 1],
  ['folded', 'count', '[unknown];main;a b 3\n<module>;main 2\n', 5],
  ['perfScript', 'ns', 'Web Content (7/8);main;std::f(int) 250000\nsh (9/9);poll 250000\n', 2],
])('%s has its stacks and its unit', async (name, unit, stacks, rows) => {
  const file = files.write(gzipSync(samples[name]));
  expect(await exported(file, 'folded')).toBe(stacks);
  expect(await jsonOf(0, 'stats', file)).toMatchObject({ unit, rows });
});

test('a profile with no times has no timeline', async () => {
  const file = files.write(samples.pprof);
  expect(await totals(file, '--by', 'arg:job')).toBe(' 1 10000000; sort 3 30000000');
  expect(await complaintOf('buckets', file)).toContain('no times');
  expect(await complaintOf('stats', file, '--from', '1ms')).toContain('no times');
  expect((await gpulap(['stats', files.write(samples.folded)])).stdout).not.toContain('ns');
});

test.each(['perfetto', 'pprof', 'firefox', 'speedscope', 'folded', 'perfScript'])(
  'every export of %s opens again with the same totals',
  async (name) => {
    const file = files.write(samples[name]);
    for (const format of ['chrome', 'perfetto', 'speedscope', 'lap']) {
      const copy = files.path(`${name}.${format}`);
      await jsonOf(0, 'convert', file, '-o', copy, '--format', format);
      for (const kind of [
        'sync',
        'async',
        'samples',
        ...(format === 'speedscope' ? [] : ['counters', 'flows']),
      ]) {
        const [ours, theirs] = await Promise.all(
          [file, copy].map((each) => jsonOf(0, 'stats', each, '--kind', kind)),
        );
        expect([theirs.unit, theirs.groups], `${format} ${kind}`).toEqual([ours.unit, ours.groups]);
      }
    }
    const stacks = await exported(file, 'folded');
    expect(await exported(files.write(stacks), 'folded')).toBe(stacks);
  },
);

test.each([
  [
    '23_backslash_paths.json',
    'matmul 1 50000; pkg\\model\\layers.py(12): forward 1 30000; pkg\\utils\\data.py(40): load 1 20000; step 1 100000',
    { bare_backslashes: 2 },
  ],
  ['24_quote_in_name.json', 'matmul 1 50000; step 1 100000', { damaged_events: 1 }],
  ['25_decimal_comma_args.json', 'matmul 1 50000; step 1 100000', { damaged_events: 1 }],
  ['27_leading_comma.json', 'load 1 60000', {}],
  ['28_nested_trace_events.json', 'paint 2 100000', {}],
  ['29_edge_enhanced.devtools', 'paint 2 100000', {}],
  ['30_one_trace.zip', 'paint 2 100000', {}],
])('case %s has its values', async (name, expected, warnings) => {
  expect(await totals(caseFile(name))).toBe(expected);
  expect(countsOf(await jsonOf(0, 'stats', caseFile(name)))).toEqual(warnings);
});

test('damage costs one event wherever it is, unless most are damaged', async () => {
  const good = '{"ph":"X","name":"a","ts":1,"dur":0,"args":{"list":[{"b":1},{"b":2}]}}';
  const faults = [good.replace('"a"', '"a"}"'), good.slice(0, 19), good.replace(':1,', ':1,5,')];
  const events = Array.from({ length: 9000 }, (_, i) => (i % 10 ? good : faults[i % 3]));
  const result = await jsonOf(
    0,
    'stats',
    files.write(`{"traceEvents":[${events.join(',\n')},${faults[2]}],"traceName":"C:\\Users"}`),
  );
  expect([result.rows, countsOf(result)]).toEqual([8100, { damaged_events: 901 }]);
  expect(await complaintOf('stats', caseFile('26_decimal_comma_times.json'))).toContain(
    'decimal comma',
  );
});

test('a child that rounding pushed past its parent stays its child', async () => {
  const { groups } = await jsonOf(0, 'stats', caseFile('34_rounded_epoch_child.json'));
  expect(groups[0]).toMatchObject({ key: 'shadows', self_ns: 150 });
});

test('arguments are dimensions, and labels tell processes apart', async () => {
  const file = caseFile('31_onnx_op_name.json');
  expect(await totals(file, '--by', 'arg:op_name')).toBe(' 1 420000; Conv 3 120000; Gemm 1 70000');
  expect(
    (await jsonOf(0, 'convert', file, '-o', files.path('cut.lap'), '--where', 'arg:op_name~onv'))
      .rows.sync,
  ).toBe(3);
  const labelled = files.write(
    ['CPU', 'GPU 0'].flatMap((labels, pid) => [
      { ph: 'M', name: 'process_labels', pid, args: { labels } },
      { ph: 'M', name: 'process_name', pid, args: { name: 'python' } },
      { ph: 'X', pid, ts: 0, dur: 1 },
    ]),
  );
  expect(await totals(labelled, '--by', 'process', '--where', 'process=python')).toBe(
    'python [CPU] (0) 1 1000; python [GPU 0] (1) 1 1000',
  );
});

test.each(['32_presentmon.csv', '33_mangohud.csv'])(
  '%s has frames, also from a spreadsheet',
  async (name) => {
    const text = readFileSync(caseFile(name), 'utf8');
    const semicolons = `\uFEFFsep=;\r\n${text
      .replaceAll(',', ';')
      .replace(/(\d)\.(\d)/g, '$1,$2')
      .replaceAll('\n', ';\r\n')};;;\r\n`;
    for (const form of [
      text,
      semicolons,
      Buffer.from(`\uFEFF${text.replaceAll(',', '\t')}`, 'utf16le'),
    ])
      expect((await reportOf(files.write(form))).frames).toMatchObject({
        total: 5,
        fps: 62.5,
        over_budget: 1,
        low_1_percent_fps: 25,
      });
  },
);

test('swap chains stay apart, and readings at intervals are no frames', async () => {
  const chains = await reportOf(
    files.write(
      'Application,ProcessID,SwapChainAddress,TimeInSeconds,msBetweenPresents\na,1,0x1,1,10\na,1,0x2,1,20\na,1,0x1,1.01,10\n',
    ),
  );
  expect(chains.segments.map(({ frames }) => frames.fps)).toEqual([100, 50]);
  const readings = await reportOf(
    files.write('fps,frametime,elapsed\n100,10,100000000\n50,20,200000000\n100,10,300000000\n'),
  );
  expect([readings.frames.total, countsOf(readings)]).toEqual([0, { interval_readings: 1 }]);
});

test('control characters do not reach CSV or folded stacks', async () => {
  const file = files.write([{ ph: 'X', name: 'a\u001b[2J\n\u009bb', ts: 0, dur: 1 }]);
  for (const format of ['csv', 'folded'])
    expect(await exported(file, format)).toContain('a\uFFFD[2J \uFFFDb');
});

test('the memory limit holds for one huge line of any format', async () => {
  const huge = 'x'.repeat(12 << 20);
  for (const content of [
    `[{"ph":"X","name":"${huge}"}]`,
    `{"type":"run"}\n{"type":"${huge}"}`,
    `a;${huge} 1`,
    `{"libs":"${huge}"}`,
    `{"profiles":"${huge}"}`,
    `fps,frametime\n${huge}`,
    `${samples.perfScript}${huge}`,
    Buffer.concat([samples.perfetto, samples.message(1, huge)]),
    Buffer.concat([samples.pprof, samples.message(6, huge)]),
  ])
    expect(await complaintOf('stats', files.write(content), '--memory-limit', '16')).toContain(
      'limit of 16 MiB',
    );
});
