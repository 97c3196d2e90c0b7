import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, expect, test } from 'vitest';
import { binary, gpulap, run, root } from '../support/gpulap.js';

const folder = mkdtempSync(join(tmpdir(), 'lap-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

function fileOf(content, name = 'input') {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

async function json(...args) {
  const { status, stdout, stderr } = await gpulap([...args, '--json']);
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

async function complaint(...args) {
  const { status, stdout, stderr } = await gpulap(args);
  expect([status, stdout]).toEqual([2, '']);
  return stderr;
}

const span = (name, ts, dur, tid = 1) => ({ ph: 'X', name, cat: 'c', pid: 1, tid, ts, dur });
const EVENTS = [
  span('draw', 1000, 10),
  span('=cull', 1002, 4),
  span('draw', 1020, 20, 2),
  span('é\u001b[31m', 1040, 0),
];
const TEXT = JSON.stringify({ traceEvents: EVENTS }, null, 1);
const trace = fileOf(TEXT, 'trace.json');
const keysOf = async (...args) =>
  (await json('stats', trace, ...args)).groups.map(({ key, count }) => `${key} ${count}`);
const zstd = (input) => execFileSync('zstd', ['-q'], { input });

test('stats totals, filters, sorts and ranks', async () => {
  expect(
    await json('stats', trace, '--top', '1', '--percentiles', '--histogram', '--to', '40us'),
  ).toEqual({
    kind: 'sync',
    unit: 'ns',
    by: 'name',
    rows: 3,
    backend: 'cpu',
    status: 'ok',
    warnings: [],
    groups: [
      {
        key: 'draw',
        count: 2,
        sum_ns: 30000,
        self_ns: 26000,
        min_ns: 10000,
        max_ns: 20000,
        mean_ns: 15000,
        p50_ns: 10000,
        p95_ns: 20000,
        p99_ns: 20000,
      },
    ],
    histogram: [
      [2, 5, 1],
      [5, 10, 0],
      [10, 20, 1],
      [20, 50, 1],
    ].map(([from, to, count]) => ({ from_ns: from * 1000, to_ns: to * 1000, count })),
  });
  expect(await keysOf('--from', '2us', '--to', '20us')).toEqual(['=cull 1']);
  expect(await keysOf('--by', 'thread', '--sort', 'count')).toEqual(['1/1 3', '1/2 1']);
  expect(
    await keysOf('--where', 'name=draw', '--where', 'name==cull', '--where', 'thread!=2'),
  ).toEqual(['draw 1', '=cull 1']);
  expect(await keysOf('--where', 'name~ul')).toEqual(['=cull 1']);
  expect((await json('stats', trace, '--where', 'name=typo')).warnings[0].code).toBe('unknown_key');
});

test('the table is aligned, and names can steer neither a terminal nor a spreadsheet', async () => {
  const { stdout } = await gpulap(['stats', trace]);
  expect(stdout).toContain(
    'draw        2  30.0 µs  26.0 µs  10.0 µs  20.0 µs  15.0 µs  ████████████\n',
  );
  expect(stdout).not.toContain('\u001b');
  expect((await gpulap(['stats', trace, '--csv'])).stdout).toContain('\n"\'=cull",1,4000,');
});

test('buckets clip spans, and hold a span of no length at the end', async () => {
  expect(await json('buckets', trace, '--count', '3')).toMatchObject({
    from_ns: 0,
    to_ns: 40000,
    lanes: 3,
    count: [2, 1, 2],
    duration_ns: [14000, 6666, 13334],
  });
  expect(
    await json(
      'buckets',
      trace,
      '--count',
      '2',
      '--from',
      '5us',
      '--to',
      '25us',
      '--where',
      'name=draw',
    ),
  ).toMatchObject({ duration_ns: [5000, 5000], utilisation: [0.25, 0.25] });
  expect((await gpulap(['buckets', trace, '--count', '1', '--csv'])).stdout).toContain(
    '\n0,40000,4,34000,0.283333\n',
  );
});

test('rows with no duration have only a count', async () => {
  const file = fileOf(JSON.stringify([{ ph: 'C', name: 'heap', ts: 0, args: { used: 5 } }]));
  expect((await json('stats', file, '--kind', 'counters')).groups).toMatchObject([
    { key: 'heap', count: 1, sum_ns: null, max_ns: null },
  ]);
  expect((await gpulap(['stats', file, '--kind', 'counters'])).stdout).toContain('name  count\n');
});

test('a sum that overflows is unknown, and says so', async () => {
  const file = fileOf(JSON.stringify([span('a', 0, 5e15), span('a', 0, 5e15, 2)]));
  expect(await json('stats', file)).toMatchObject({
    status: 'overflow',
    groups: [{ sum_ns: null, mean_ns: null, max_ns: 5e18 }],
    warnings: [{ code: 'overflow' }],
  });
  expect((await json('buckets', file, '--count', '1')).duration_ns).toEqual([null]);
});

test('every packing and encoding reads alike, from a file or a pipe', async () => {
  const wanted = await json('stats', trace);
  const utf16 = Buffer.from(`\ufeff${TEXT.replaceAll('\n', '\r\n')}`, 'utf16le');
  const halves = [TEXT.slice(0, 77), TEXT.slice(77)];
  await json('convert', trace, '-o', join(folder, 'a.lap'));
  const image = readFileSync(join(folder, 'a.lap'));
  for (const content of [
    `\ufeff${TEXT}`,
    utf16,
    gzipSync(utf16),
    Buffer.concat([...halves.map((half) => gzipSync(half)), Buffer.alloc(9)]),
    Buffer.concat(halves.map(zstd)),
    image,
    zstd(image),
  ]) {
    expect(await json('stats', fileOf(content))).toEqual(wanted);
    const piped = gpulap(['stats', '-', '--json']);
    piped.child.stdin.end(content);
    expect(JSON.parse((await piped).stdout)).toEqual(wanted);
  }
  const capture = join(root, 'tests/cases/22_budget.jsonl');
  expect(await json('report', fileOf(gzipSync(readFileSync(capture))))).toEqual(
    await json('report', capture),
  );
});

test('cut compressed data warns, and damaged data is refused', async () => {
  const text = JSON.stringify(Array.from({ length: 50_000 }, (_, i) => span('a', i * 7, i % 5)));
  for (const packed of [gzipSync(text), zstd(text)]) {
    const cut = await json('stats', fileOf(packed.subarray(0, packed.length / 2)));
    expect([cut.rows > 10_000, cut.warnings[0].code]).toEqual([true, 'truncated']);
    expect(await json('stats', fileOf(packed.subarray(0, -2)))).toMatchObject({
      rows: 50_000,
      warnings: [{ code: 'truncated' }],
    });
    packed[packed.length >> 1] ^= 0x55;
    expect(await complaint('stats', fileOf(packed))).toMatch(
      /input is damaged at or before byte \d+ of its (gzip|zstd) data/,
    );
  }
});

test('wrong usage and wrong files get a message', async () => {
  expect(await complaint('stats', folder)).toContain('it is a folder');
  expect(await complaint('stats', join(folder, 'none'))).toContain('No such file');
  expect(await complaint('stats', trace, '--from', '5')).toContain('with a unit');
  expect(await complaint('stats', trace, '--from', '5s', '--to', '1s')).toContain('is after');
  expect(await complaint('buckets', trace, '--where', 'colour=red')).toContain('KEY is name|');
  expect(await complaint('convert', trace, '-o', 'out.xyz')).toContain('names no format');
  expect(await complaint('convert', trace, '-o', trace)).toContain('is the input');
});

test('an output appears whole or not at all', async () => {
  mkdirSync(join(folder, 'out'));
  const output = fileOf('earlier', 'out/a.json');
  const large = fileOf(JSON.stringify(Array(5000).fill(EVENTS[0])));
  const { status, stderr } = await run('bash', [
    '-c',
    'ulimit -f 8; exec "$@"',
    '-',
    binary,
    'convert',
    large,
    '-o',
    output,
  ]);
  expect([status, stderr]).toEqual([2, expect.stringContaining('File too large')]);
  expect([readdirSync(join(folder, 'out')), readFileSync(output, 'utf8')]).toEqual([
    ['a.json'],
    'earlier',
  ]);
  await json('convert', large, '-o', output);
  expect(JSON.parse(readFileSync(output, 'utf8')).traceEvents).toHaveLength(5000);
});

async function pipeIn(head, piece, count, tail) {
  const running = gpulap(['stats', '-', '--json']);
  const { stdin } = running.child;
  stdin.on('error', () => {}); // it may refuse before the end
  stdin.write(head);
  for (let i = 0; i < count && stdin.writable; i++)
    if (!stdin.write(piece)) await once(stdin, 'drain').catch(() => {});
  stdin.end(tail);
  return running;
}

test('sizes and offsets go past 512 MiB and 4 GiB', async () => {
  const piece = Buffer.from(
    `${JSON.stringify({ ...EVENTS[0], args: { pad: 'x'.repeat(4000) } })},\n`.repeat(250),
  );
  expect(JSON.parse((await pipeIn('[', piece, 600, ']')).stdout).groups[0]).toMatchObject({
    count: 150_000,
    sum_ns: 1.5e9,
  });
  expect((await pipeIn('[', piece, 4300, '?]')).stdout).toContain(
    `first is at byte ${1 + piece.length * 4300}:`,
  );
  expect((await pipeIn('[{"name":"', Buffer.alloc(1 << 20, 'x'), 600, '"}]')).stderr).toContain(
    'limit of 512 MiB',
  );
});

test('the example uses the shared library', async () => {
  const { stdout } = await run(join(root, 'build/slowest_names'), [
    join(root, 'tests/cases/19_display_unit.json'),
  ]);
  expect(stdout).toBe('a: 2.500 ms\n');
});

test('the script for a folder of answers passes a right one and fails a wrong one', async () => {
  mkdirSync(join(folder, 'answers'));
  fileOf(JSON.stringify([EVENTS[0]]), 'answers/t');
  for (const [sum, status] of [
    [10000, 0],
    [10001, 1],
  ]) {
    fileOf(
      JSON.stringify({ kind: 'trace', unmatched: 0, names: { draw: [1, sum, 10000, 10000] } }),
      'answers/t.expected.json',
    );
    expect(
      (await run('node', [join(root, 'scripts/check-traces.mjs'), join(folder, 'answers')])).status,
    ).toBe(status);
  }
});
