// `gpulap check`.
import { describe, expect, test } from 'vitest';
import { capture, complaintOf, HOSTILE, jsonOf, PASSES, useFiles } from './support.js';
import { gpulap, run } from '../support/gpulap.js';

const files = useFiles();
const rows = capture(
  { ...PASSES, 'light 17': 1, 'light 23': 0.5, update: 0.1 },
  { frames: 100, spread: 0 },
);
for (const index of [1, 2, 3, 50]) rows[index].frame_ms = 40;
rows[60].gpu.commands[0].own_ns = 12e6;
const file = files.write(rows);
const outcomesOf = async (status, ...args) =>
  (await jsonOf(status, 'check', ...args)).checks.map(
    ({ name, value, passed }) => `${name} ${value} ${passed}`,
  );

test.each([
  [[], 0, ['p95 of frame time 20 true']],
  [['--budget', '20'], 0, ['p95 of frame time 20 true']],
  [['--budget', '19.999'], 1, ['p95 of frame time 20 false']],
  [
    ['--frame', 'p97:30', '--frame', 'mean=21'],
    1,
    ['p97 of frame time 40 false', 'mean of frame time 20.8 true'],
  ],
  [['--overruns', '4%'], 0, ['frames over budget 4 true']],
  [['--overruns', '0', '--warm-up', '50'], 0, ['frames over budget 0 true']],
  [['--overruns', '99', '--budget', '10'], 1, ['frames over budget 100 false']],
  [
    ['--gpu', '10', '--cpu', 'max:2ms'],
    1,
    ['mean of GPU busy time 9.9 true', 'max of time in callbacks 3 false'],
  ],
  [
    ['--part', 'shadows=2.1', '--part', 'shadows=max:5'],
    1,
    ['mean of GPU shadows 2.1 true', 'max of GPU shadows 12 false'],
  ],
  [['--part', 'light #=p50:1.4'], 1, ['p50 of GPU light # 1.5 false']],
  [['--part', 'update=1'], 1, ['mean of GPU update 0.1 true', 'mean of CPU update 3 false']],
  [['--part', 'gpu:update=1'], 0, ['mean of GPU update 0.1 true']],
])('%j', async (args, status, outcomes) => {
  expect(await outcomesOf(status, file, ...args)).toEqual(outcomes);
});

test.each([
  ['an absent part', rows, ['--part', 'light 18=9'], /no part of that name.*'lighting'/],
  ['no frames', [rows[0]], ['--budget', '99'], /no timed frames/],
  [
    'partial frames',
    rows.map((row) => ({ ...row, partial: true })),
    ['--part', 'bloom=9'],
    /no timed frames/,
  ],
  [
    'no GPU times',
    rows.map((row) => ({ ...row, gpu: {} })),
    ['--gpu', '99'],
    /no measured frame has GPU/,
  ],
])('%s fails, and says why', async (_, content, args, reason) => {
  const { status, stdout } = await gpulap(['check', files.write(content), ...args]);
  expect([status, stdout]).toEqual([1, expect.stringMatching(reason)]);
});

describe('a budget file', () => {
  const LIMITS = JSON.stringify({
    budget_ms: 30,
    overrun_percent: 1,
    frame_ms: { 'p99.9': 50 },
    parts: { bloom: 1, shadows: { p50: 2 } },
  });

  test('in UTF-16 gives its limits, and flags replace them', async () => {
    const limits = files.write(Buffer.from(`\uFEFF${LIMITS}\r\n`, 'utf16le'));
    expect(await outcomesOf(1, file, '--limits', limits, '--overruns', '5')).toEqual([
      'frames over budget 4 true',
      'p99.9 of frame time 40 true',
      'mean of GPU bloom 1.5 false',
      'p50 of GPU shadows 2 true',
    ]);
  });

  test('may have comments and trailing commas', async () => {
    const text =
      '// limits\n{ "comment": "a \\" // b,}", /* "x": 1, */ "parts": { "bloom": 1, }, // last\n}';
    expect(await outcomesOf(1, file, '--limits', files.write(text))).toEqual([
      'mean of GPU bloom 1.5 false',
    ]);
  });

  test.each([
    ['{"frames_ms": 3}', '"frames_ms" is none of'],
    ['{"frame_ms": {"p101": 3}}', '"p101" is not mean'],
    ['{"parts": {"a": "3"}}', '"a" must be a number'],
    ['{"gpu_ms": {}}', 'holds no limit'],
    ['{}', 'holds no limit'],
    ['', 'is not JSON'],
  ])('%s is refused', async (text, cause) => {
    expect(await complaintOf('check', file, '--limits', files.write(text))).toContain(cause);
  });
});

test('JUnit is well-formed whatever the names', async () => {
  const report = files.path('junit.xml');
  await jsonOf(
    1,
    'check',
    file,
    '--part',
    `${HOSTILE}]]>\uFFFF=1`,
    '--gpu',
    '99',
    '--junit',
    report,
  );
  const { stdout, stderr } = await run('python3', [
    '-c',
    `import json, sys, xml.etree.ElementTree as tree
suite = tree.parse(sys.argv[1]).find("testsuite")
print(json.dumps([suite.get("tests"), suite.get("failures"), [[case.get("name"), case[0].tag] for case in suite.iter("testcase")]]))`,
    report,
  ]);
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toEqual([
    '2',
    '1',
    [
      ['mean of GPU busy time', 'system-out'],
      [expect.stringContaining(HOSTILE.split('\n')[0]), 'failure'],
    ],
  ]);
  expect(await complaintOf('check', file, '--junit', file)).toContain('is an input');
  expect(await complaintOf('check', file, '--part', 'bloom')).toContain('NAME=4');
});
