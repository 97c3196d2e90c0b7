// `gpulap compare` as a command. tests/unit/compare_test.c has its statistics.
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { launchBrowser } from '../web/support/browser.js';
import { capture, complaintOf, HOSTILE, jitter, jsonOf, PASSES, useFiles } from './support.js';
import { gpulap } from '../support/gpulap.js';

const files = useFiles();
const base = files.write(capture({ ...PASSES, [HOSTILE]: 2, old: 0.5 }));
const slower = files.write(capture({ ...PASSES, [HOSTILE]: 2.6, fresh: 0.5 }, { seed: 2 }));
const changesOf = ({ parts }) =>
  parts
    .filter(({ verdict }) => verdict !== 'unchanged')
    .map(({ name, verdict }) => `${name} ${verdict}`);
const codesOf = ({ warnings }) => warnings.map(({ code }) => code);

test('it names the pass, new and vanished ones too, and gives the same result again', async () => {
  const result = await jsonOf(1, 'compare', base, slower);
  expect(result.verdict).toBe('regressed');
  expect(result.totals.map(({ name }) => name)).toEqual([
    'frame time',
    'GPU busy',
    'CPU callbacks',
  ]);
  expect(changesOf(result)).toEqual([`${HOSTILE} regressed`, 'old vanished', 'fresh new']);
  expect(result.parts[0]).toMatchObject({
    base_ms: expect.closeTo(2, 1),
    new_ms: expect.closeTo(2.6, 1),
  });
  const [low, high] = result.parts[0].interval_percent;
  expect([low > 25, low < 30, high > 30, high < 35]).toEqual([true, true, true, true]);
  expect(result.parts.at(-1).base_ms).toBeNull();
  expect(await jsonOf(1, 'compare', '--new', slower, '--base', base)).toEqual(result);
  expect((await jsonOf(0, 'compare', slower, base)).verdict).toBe('improved');
  expect((await jsonOf(0, 'compare', base, slower, '--threshold', '40%')).verdict).toBe(
    'unchanged',
  );
  const piped = gpulap(['compare', base, '-', '--json']);
  piped.child.stdin.end(gzipSync(readFileSync(slower)));
  expect(JSON.parse((await piped).stdout).parts).toEqual(result.parts);
});

test('names stay text in the terminal, in Markdown and in the page', async () => {
  const page = files.path('page.html');
  const text = await gpulap(['compare', base, slower]);
  expect(text.stdout).toMatch(/<img.*\+29\.\d%.*regressed\n/);
  expect(text.stdout).not.toContain('\u0001');
  const { status, stdout } = await gpulap(['compare', base, slower, '--markdown', '-o', page]);
  expect(status).toBe(1);
  const rows = stdout.split('\n').filter((line) => line.startsWith('|'));
  expect(rows.map((row) => row.split(/(?<!\\)\|/).length)).toEqual(Array(13).fill(10));
  expect(rows[5]).toMatch(/^\| `` <img.*@all.* `` \| GPU \|.*\*\*regressed\*\* \|$/);

  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const tab = await browser.newPage();
  await tab.goto(pathToFileURL(page).href);
  expect(await tab.locator('tr.regressed th').textContent()).toContain(HOSTILE.split('\n')[0]);
  expect(await tab.locator('img, script').count()).toBe(0);
  const leftOf = async (side) =>
    (await tab.locator(`tr.regressed path.of-${side}`).boundingBox()).x;
  expect(await leftOf('new')).toBeGreaterThan((await leftOf('base')) + 100);
});

test('it warns of unlike runs and of too few frames, and refuses what it cannot compare', async () => {
  const like = (description, detail, width, frames) => {
    const rows = capture(PASSES, { frames, run: { adapter: { description }, detail } });
    return files.write([...rows, { type: 'surface', width, height: 100 }]);
  };
  const result = await jsonOf(0, 'compare', like('A', 'pass', 100, 99), like('B', 'group', 200, 9));
  expect(codesOf(result)).toEqual([
    'adapter_differs',
    'size_differs',
    'detail_differs',
    'too_few_frames',
  ]);
  expect(result).toMatchObject({ verdict: 'unchanged', judged: false });
  const coarser = [
    'compare',
    like('A', 'pass', 1, 99),
    like('A', 'dispatch', 1, 99),
    '--detail',
    'pass',
  ];
  expect(codesOf(await jsonOf(0, ...coarser))).toEqual([]);

  expect(await complaintOf('compare', base, like('A', 'pass', 1, 0))).toContain('no frames');
  expect(await complaintOf('compare', base, files.path('absent'))).toContain('absent');
  expect(await complaintOf('compare', '--base', base, base, '--new', base)).toContain('on no side');
  expect(await complaintOf('compare', base, slower, '-o', base)).toContain('is an input');
  const trace = files.write('[{"ph":"X","name":"a","pid":1,"tid":1,"ts":0,"dur":1}]');
  expect(await complaintOf('compare', trace, base)).toContain('--kind');
});

test("a game's viewports are matched by name, whatever their ids", async () => {
  const game = (seed, id, mirrorMs) => {
    const factor = jitter(seed, 0.1);
    const views = Object.entries({
      '/root': 5,
      '/root/Map': 2,
      [`/root/@SubViewport@${id}`]: mirrorMs,
    });
    const frames = capture({}, { seed })
      .slice(1, -1)
      .map((frame) => ({
        ...frame,
        gpu: undefined,
        render_passes: views.map(([, ms], i) => ({
          viewport_id: id + i,
          gpu: { ms: ms * factor() },
        })),
      }));
    const viewports = views.map(([path], i) => ({ viewport_id: id + i, path }));
    return files.write([{ type: 'segment', segment: 1, viewports }, ...frames]);
  };
  const { parts } = await jsonOf(1, 'compare', game(1, 40, 3), game(2, 41, 4));
  expect(parts.filter(({ verdict }) => verdict !== 'unchanged')).toMatchObject([
    {
      name: '/root/@SubViewport@41',
      base_name: '/root/@SubViewport@40',
      kind: 'viewport',
      side: 'gpu',
    },
  ]);
});

test('of a capture that keeps only spikes, compare and check take the whole run', async () => {
  const spiky = (seed, passes, spikeCount) => {
    const factor = jitter(seed, 0.02);
    const gap = () => {
      const parts = Object.entries(passes).map(([name, ms]) => ({
        name,
        sum_ns: Math.round(500e6 * ms * factor()),
      }));
      const gpu = { frames: 500, sum_ns: parts.reduce((sum, part) => sum + part.sum_ns, 0), parts };
      return {
        type: 'gap',
        segment: 1,
        frames: 500,
        measured_ns: 1e10,
        max_ms: 20,
        histogram: [[20, 500]],
        gpu,
      };
    };
    const spike = { ...capture({ ...passes, bloom: 50 })[1], frame_ms: 60 };
    return files.write(
      Array.from({ length: 12 }, (_, i) => (i < spikeCount ? [gap(), spike] : gap())).flat(),
    );
  };
  const before = spiky(1, PASSES, 0);
  const after = spiky(2, { ...PASSES, shadows: 2.5 }, 6);
  expect(changesOf(await jsonOf(1, 'compare', before, after))).toEqual([
    'shadows regressed',
    'bloom regressed',
    'update new',
  ]);
  const limits = ['--overruns', '0.1', '--part', 'bloom=1.6', '--part', 'bloom=p50:99'];
  expect((await jsonOf(1, 'check', after, ...limits)).checks).toMatchObject([
    { passed: true, value: expect.closeTo(0.1, 3) },
    { passed: true },
    { passed: false, reason: expect.stringContaining('only spikes') },
  ]);
});

describe('by name', () => {
  function spans(seed, frames, children) {
    const factor = jitter(seed, 0.1);
    const traceEvents = Array.from({ length: frames }, (_, frame) => {
      let ts = frame * 50_000;
      const inner = children.map(([name, us]) => {
        const dur = Math.round(us * factor());
        return { ph: 'X', name, pid: seed, tid: 1, ts: (ts += dur) - dur, dur };
      });
      return [{ ...inner[0], name: 'tick', dur: ts + 500 - inner[0].ts }, ...inner];
    }).flat();
    return files.write({ traceEvents });
  }
  const WORK = [
    ['physics', 2000],
    ['draw', 3000],
    ['audio', 1000],
  ];

  test('spans go by self time per call, so the length of a trace does not count', async () => {
    const before = spans(1, 100, WORK);
    const after = spans(2, 250, [['physics', 3000], ...WORK.slice(1)]);
    expect(changesOf(await jsonOf(1, 'compare', before, after))).toEqual(['physics regressed']);
    expect(changesOf(await jsonOf(1, 'compare', before, after, '--inclusive'))).toEqual([
      'tick regressed',
      'physics regressed',
    ]);
    expect((await jsonOf(0, 'compare', before, spans(3, 250, WORK))).verdict).toBe('unchanged');
    const twice = spans(4, 100, [...WORK, WORK[2]]);
    expect(codesOf(await jsonOf(0, 'compare', before, twice))).toEqual(['calls_differ']);
    expect(changesOf(await jsonOf(1, 'compare', before, twice, '--per', 'run'))).toEqual([
      'audio regressed',
    ]);
  });

  test('a span that is called once needs several traces a side', async () => {
    const once = (seed, us) => spans(seed, 1, [WORK[0], ['draw', us], ...WORK.slice(2)]);
    const sides = [1, 2, 3].flatMap((seed) => [
      '--base',
      once(seed, 3000),
      '--new',
      once(seed + 3, 9000),
    ]);
    expect(await jsonOf(0, 'compare', ...sides.slice(0, 4))).toMatchObject({ judged: false });
    expect(changesOf(await jsonOf(1, 'compare', ...sides))).toEqual(['draw regressed']);
  });

  test('functions go by their time in the run', async () => {
    const profile = (counts) => {
      const names = Object.keys(counts);
      const samples = names.flatMap((name, i) => Array(counts[name]).fill(i + 2));
      return files.write({
        nodes: [
          { id: 1, callFrame: { functionName: '(root)' }, children: names.map((_, i) => i + 2) },
          ...names.map((functionName, i) => ({ id: i + 2, callFrame: { functionName } })),
        ],
        samples,
        timeDeltas: samples.map(() => 1000),
        startTime: 0,
        endTime: (samples.length + 1) * 1000,
      });
    };
    const result = await jsonOf(
      1,
      'compare',
      profile({ parse: 400, step1: 300, emit: 200, rare: 2, '(idle)': 100 }),
      profile({ parse: 410, step2: 300, emit: 300, rare: 5, '(idle)': 900 }),
    );
    expect(changesOf(result)).toEqual(['emit regressed', 'step1 vanished', 'step2 new']);
    expect(result.parts[0]).toMatchObject({ base_ms: 200, new_ms: 300 });
  });
});
