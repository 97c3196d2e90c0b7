// Counters and causes in compare, check, Parquet and .lap files.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { gpulap, hasCondaPackages, run } from '../native/support.js';
import { withDuckDb } from './support.js';

const cwd = mkdtempSync(join(tmpdir(), 'lap-test-'));
afterAll(() => rmSync(cwd, { recursive: true }));
const command = (line) => gpulap(line.split(' '), { cwd, env: withDuckDb });
const jsonOf = async (line) => JSON.parse((await command(`${line} --json`)).stdout);

function save(name, countersOf, longFrame = {}) {
  const frames = Array.from({ length: 100 }, (_, index) => ({
    type: 'frame',
    engine_frame: index,
    start_usec: index * 100_000,
    frame_ms: 16,
    counters: { bind_groups_created: 0, ...countersOf(index) },
    ...(index === 50 && longFrame),
  }));
  const rows = [{ type: 'run', schema_version: 1 }, ...frames, { type: 'capture_end' }];
  writeFileSync(join(cwd, name), rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
}
const evidence = [{ kind: 'upload', in: 'task', name: '<b>|terrain', bytes: 1 << 20, ms: 60 }];
save('base.jsonl', () => ({ draws: 100, enemies: 3 }));
save('more.jsonl', () => ({ draws: 150, enemies: 9 }), { frame_ms: 80, evidence });
save('once.jsonl', (index) => ({ draws: index === 50 ? 9000 : 100, enemies: 3 }));

test("compare judges the probe's counters, and not the program's own", async () => {
  const { verdict, summary, counters } = await jsonOf('compare base.jsonl more.jsonl');
  expect([verdict, summary]).toEqual(['regressed', expect.stringContaining('1 counter is higher')]);
  expect(counters).toEqual([
    { name: 'bind_groups_created', base: 0, new: 0, verdict: 'unchanged' },
    { name: 'draws', base: 100, new: 150, verdict: 'regressed' },
    { name: 'enemies', base: 3, new: 9, verdict: 'unknown' },
  ]);
  expect((await jsonOf('compare more.jsonl base.jsonl')).verdict).toBe('improved');
  expect((await jsonOf('compare base.jsonl once.jsonl')).verdict).toBe('unchanged');
});

test("the pull request's table has the counters and the causes", async () => {
  const { stdout, status } = await command('compare base.jsonl more.jsonl --markdown');
  expect(status).toBe(1);
  expect(stdout).toContain('| `draws` | 100 | 150 | **regressed** |');
  expect(stdout).toMatch(/\| `uploaded 1.0 MiB to <b>.+terrain` \| new \| 1 \| 60 ms \|/);
});

test.each([
  ['draws=189', 0],
  ['draws=188', 1],
  ['draws=p95:100', 0],
  ['draws=max:8999', 1],
  ['absent=5', 1],
  ['draws=5ms', 2],
])('check --counter %s ends with %i', async (limit, status) => {
  expect((await command(`check once.jsonl --counter ${limit}`)).status).toBe(status);
});

test('a .lap file gives the same causes and counters', async () => {
  await command('convert more.jsonl -o more.lap');
  const { worst_frames, hitches, counters } = await jsonOf('report more.jsonl');
  expect(hitches).toMatchObject([{ kind: 'upload', name: '<b>|terrain', frames: 1, ms: 60 }]);
  expect(await jsonOf('report more.lap')).toMatchObject({ worst_frames, hitches, counters });
});

test.runIf(hasCondaPackages)('counters reach Parquet', async () => {
  await command('convert more.jsonl -o more.parquet');
  const query =
    "SELECT sum(value) AS draws FROM 'more.parquet' WHERE kind = 'counter' AND name = 'draws'";
  const { stdout } = await run('duckdb', ['-json', '-c', query], { cwd, env: withDuckDb });
  expect(JSON.parse(stdout)).toEqual([{ draws: 15_000 }]);
});
