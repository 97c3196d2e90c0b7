// `gpulap convert`: cuts, and Parquet through DuckDB.
import { chmodSync, copyFileSync, existsSync, readFileSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { hasCondaPackages } from '../native/support.js';
import {
  askFleetWithDuckDb,
  capture,
  complaintOf,
  HOSTILE,
  jsonOf,
  makeFleet,
  PASSES,
  useFiles,
  withDuckDb,
} from './support.js';
import { binary, isNpmBuild, gpulap, reportOf, run } from '../support/gpulap.js';

const files = useFiles();
const event = (ph, name, ts, more) => ({ ph, name, cat: 'c', pid: 1, tid: 1, ts, ...more });
const trace = files.write({
  traceEvents: [
    event('M', 'thread_name', 0, { args: { name: 'main' } }),
    event('M', 'thread_name', 0, { tid: 2, args: { name: 'elsewhere' } }),
    event('X', 'early', 5000, { tid: 2, dur: 10 }),
    event('X', 'whole', 5000, { dur: 100_000 }),
    ...Array.from({ length: 100 }, (_, i) => [
      event('B', 'task', 5000 + i * 1000, { args: { index: i } }),
      event('X', 'inner', 5100 + i * 1000, { dur: 300 }),
      event('s', 'hop', 5200 + i * 1000, { id: i }),
      event('f', 'hop', 6150 + i * 1000, { id: i, bp: 'e' }),
      event('b', 'load', 5300 + i * 1000, { id: i }),
      event('e', 'load', 5900 + i * 1000, { id: i }),
      event('C', 'heap', 5400 + i * 1000, { args: { bytes: i } }),
      event('E', 'task', 5800 + i * 1000, { args: { done: true } }),
    ]).flat(),
  ],
});
const groupsOf = async (...args) => (await jsonOf(0, 'stats', ...args)).groups;

describe('a cut', () => {
  const RANGE = ['--from', '10ms', '--to', '12.5ms'];
  async function cut(input, name, ...args) {
    await jsonOf(0, 'convert', input, '-o', files.path(name), ...args);
    return files.path(name);
  }

  test.each(['cut.json', 'cut.lap'])('%s has what stats selects', async (name) => {
    const file = await cut(trace, name, ...RANGE);
    for (const kind of ['sync', 'async', 'counters'])
      expect(await groupsOf(file, '--kind', kind)).toEqual(
        await groupsOf(trace, '--kind', kind, ...RANGE),
      );
    expect((await jsonOf(0, 'stats', file)).warnings).toEqual([]);
    expect(statSync(file).size).toBeLessThan(statSync(trace).size / 10);
  });

  test('keeps times, arguments and names, and no half of a flow', async () => {
    const { traceEvents } = JSON.parse(readFileSync(await cut(trace, 'a.json', ...RANGE), 'utf8'));
    const of = (phase) => traceEvents.filter(({ ph }) => ph === phase);
    expect(of('X')[0]).toMatchObject({ ts: 10_000, dur: 800, args: { index: 10, done: true } });
    expect(of('M').map(({ args }) => args.name)).toEqual(['main']);
    expect(of('s').map(({ id }) => id)).toEqual(of('f').map(({ id }) => id));
    expect(of('s')).toHaveLength(2);
  });

  test('clips on request, filters, and says when nothing is left', async () => {
    const clipped = await cut(trace, 'b.json', ...RANGE, '--clip', '--where', 'name!=inner');
    expect(await groupsOf(clipped)).toMatchObject([
      { key: 'whole', sum_ns: 2_500_000, self_ns: 400_000 },
      { key: 'task', sum_ns: 2_100_000, self_ns: 2_100_000 },
    ]);
    const empty = await jsonOf(0, 'convert', trace, '-o', files.path('c.json'), '--from', '9s');
    expect(empty.warnings).toMatchObject([{ code: 'empty_cut' }]);
    expect(JSON.parse(readFileSync(empty.output, 'utf8')).traceEvents).toEqual([]);
  });

  test('leaves a sample its weight when its neighbours are gone', async () => {
    const node = (id, functionName, children) => ({ id, callFrame: { functionName }, children });
    const profile = files.write({
      nodes: [node(1, '(root)', [2]), node(2, 'outer', [3]), node(3, 'hot')],
      samples: [3, 2, 2, 3, 2, 3],
      timeDeltas: [0, 10, 10, 10, 10, 10],
      startTime: 0,
      endTime: 60,
    });
    const groups = await groupsOf(await cut(profile, 'd.json', '--where', 'name=hot'));
    expect(groups.find(({ key }) => key === 'hot')).toMatchObject({ count: 3, sum_ns: 30_000 });
    const folded = await cut(profile, 'd.folded', '--where', 'name=hot');
    expect(readFileSync(folded, 'utf8')).toMatch(/outer;hot 30000\n$/);
  });
});

describe.runIf(hasCondaPackages)('Parquet', () => {
  const rows = capture(
    { ...PASSES, [HOSTILE]: 1, '': 0.5 },
    { frames: 50, run: { target: HOSTILE, started_utc: '2026-01-02T03:04:05Z' } },
  );
  rows[5].split = true;
  rows[6].gpu.status = 'dropped';
  const file = files.write(rows);
  async function query(parquet, sql) {
    copyFileSync(parquet, files.path('asked.parquet'));
    const view = "CREATE VIEW t AS FROM 'asked.parquet';";
    const { stdout, stderr } = await run('duckdb', ['-json', '-c', view + sql], {
      cwd: files.path(''),
      env: withDuckDb,
    });
    expect(stderr).toBe('');
    return JSON.parse(stdout);
  }

  test('has the figures of the report, and names as they are', async () => {
    const out = files.path(`it's "odd"; --*.parquet`);
    await jsonOf(0, 'convert', file, '-o', out, '--tag', `a'b=${HOSTILE}`, '--run', "o'ne");
    const report = await reportOf(file);
    const parts = await query(
      out,
      `SELECT name, sum(duration_ns) / 48e6 AS ms FROM t
       WHERE kind = 'part' AND side = 'gpu' AND measured GROUP BY name ORDER BY ms DESC`,
    );
    expect(parts).toEqual(
      report.gpu.parts.map(({ name, ms }) => ({ name, ms: expect.closeTo(ms, 5) })),
    );
    expect(
      await query(out, `SELECT DISTINCT run, tags['a''b'] AS tag, target, started_utc FROM t`),
    ).toEqual([{ run: "o'ne", tag: HOSTILE, target: HOSTILE, started_utc: '2026-01-02 03:04:05' }]);
    expect(await query(out, 'SELECT kind, count(*) AS n FROM t GROUP BY 1 ORDER BY 1')).toEqual([
      { kind: 'frame', n: 50 },
      { kind: 'part', n: 350 },
      { kind: 'span', n: 350 },
    ]);
  });

  test('has the documented columns', async () => {
    await jsonOf(0, 'convert', trace, '-o', files.path('t.parquet'));
    const page = readFileSync(new URL('../../docs/parquet.md', import.meta.url), 'utf8');
    const documented = [...page.matchAll(/^\| `(\w+)` \| `([A-Z].*?)` \|/gm)].map((row) =>
      row.slice(1),
    );
    const columns = await query(
      files.path('t.parquet'),
      'SELECT column_name, column_type FROM (DESCRIBE t)',
    );
    expect(columns.map((column) => [column.column_name, column.column_type])).toEqual(documented);
    expect(
      await query(
        files.path('t.parquet'),
        "SELECT start_ns, self_ns, thread FROM t WHERE name = 'task' LIMIT 1",
      ),
    ).toEqual([{ start_ns: 0, self_ns: 500_000, thread: 'main (1/1)' }]);
  });

  test('takes a range of one kind from a pipe, and no rows at all', async () => {
    const out = files.path('piped.parquet');
    const running = gpulap(['convert', '-', '-o', out, '--rows', 'frames', '--to', '100ms']);
    running.child.stdin.end(readFileSync(file));
    expect((await running).status).toBe(0);
    expect(await query(out, 'SELECT max(frame) AS last, count(*) AS n FROM t')).toEqual([
      { last: 4, n: 5 },
    ]);
    await jsonOf(0, 'convert', trace, '-o', out, '--from', '9s');
    expect(await query(out, 'SELECT count(*) AS n FROM t')).toEqual([{ n: 0 }]);
  });

  test('without a DuckDB that works, says so and leaves no file', async () => {
    const out = files.path('none.parquet');
    copyFileSync(binary, files.path('gpulap'));
    const [program, ...first] = isNpmBuild ? [process.execPath, binary] : [files.path('gpulap')];
    const alone = await run(program, [...first, 'convert', file, '-o', out], {
      env: { PATH: '' },
    });
    expect([alone.status, alone.stderr]).toEqual([
      2,
      expect.stringContaining('no duckdb on the PATH'),
    ]);
    const broken = files.write('#!/bin/sh\necho PAR1; echo "IO Error: full" >&2; exit 1\n');
    chmodSync(broken, 0o755);
    expect(await complaintOf('convert', file, '-o', out, '--duckdb', broken)).toContain(
      'IO Error: full',
    );
    expect(await complaintOf('convert', file, '-o', out, '--tag', 'a=1', '--tag', 'a=2')).toContain(
      'twice',
    );
    expect(existsSync(out)).toBe(false);
  });

  test('the example finds the build at which a pass got slower', async () => {
    const [found, ...others] = await askFleetWithDuckDb(await makeFleet(files));
    expect([found.name, found.build, others]).toEqual([HOSTILE, 105, []]);
    expect(found.after_ms / found.before_ms).toBeCloseTo(1.3, 1);
  });
});
