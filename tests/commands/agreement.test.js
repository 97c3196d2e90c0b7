// One file gives one answer: from every command, in every form that it converts to without loss.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { newFolder } from '../native/support.js';
import { gpulap, root, rowsOf } from '../support/gpulap.js';

const stored = join(root, 'tests/stored/1');
const CAPTURES = readdirSync(stored).filter((name) => name.endsWith('.jsonl'));

async function outputOf(args, input) {
  const running = gpulap(args);
  running.child.stdin.end(input);
  const { status, stdout, stderr } = await running;
  expect(status, stderr).toBeLessThan(2);
  return stdout;
}
const jsonOf = async (...args) => JSON.parse(await outputOf([...args, '--json']));
const codesOf = ({ warnings }) => warnings.map(({ code }) => code);
const countsOf = ({ groups }) => Object.fromEntries(groups.map(({ key, count }) => [key, count]));

/** The frames and the report that the viewer shows, out of its report file. */
async function viewOf(args, input) {
  const page = await outputOf(['view', ...args, '-o', '-'], input);
  const notes = Buffer.from(/id="notes">([^<]*)/.exec(page)[1], 'base64');
  const view = { overBudget: 0 };
  for (let at = 0; at < notes.length;) {
    const [kind, size] = [notes.readUInt32LE(at), notes.readUInt32LE(at + 8)];
    const note = notes.subarray(at + 16, at + 16 + size);
    if (kind === 1) view.report = JSON.parse(note);
    for (let frame = 0; kind === 3 && frame < size; frame += 64)
      view.overBudget += note.readUInt32LE(frame + 60) & 1;
    at += 16 + Math.ceil(size / 8) * 8;
  }
  return view;
}

/** Other forms of a stored capture, in a folder that also has the files beside it. */
async function formsOf(name) {
  const folder = newFolder();
  const write = (file, content) => (writeFileSync(join(folder, file), content), join(folder, file));
  for (const file of readdirSync(stored)) write(file, readFileSync(join(stored, file)));
  const [original, rows] = [join(folder, name), rowsOf(join(folder, name))];
  const convert = async (from, to) => (
    await outputOf(['convert', from, '-o', join(folder, to)]),
    join(folder, to)
  );
  const [lap, chrome] = [await convert(original, 'a.lap'), await convert(original, 'a.json')];
  return {
    original,
    exact: [
      lap,
      await convert(lap, 'b.lap'),
      write('gz', gzipSync(readFileSync(original))),
      write('utf16', Buffer.from(`\ufeff${readFileSync(original, 'utf8')}`, 'utf16le')),
      write('pretty', rows.map((row) => JSON.stringify(row, null, 2)).join('\r\n')),
      write('array', JSON.stringify(rows)),
      write('pretty-array', JSON.stringify(rows, null, '\t')),
    ],
    // Chrome JSON counts time from the first event, and has no classifications.
    chrome: [chrome, await convert(chrome, 'c.lap')],
  };
}

describe.each(CAPTURES)('%s', (name) => {
  test('every form gives the same report, check, comparison, totals and view', async () => {
    const { original, exact, chrome } = await formsOf(name);
    const answersOf = async (file) => {
      const { origin_ms, ...report } = await jsonOf('report', file);
      const { groups, warnings } = await jsonOf('stats', file);
      const view = await viewOf([file]);
      const { rows, verdict } = await jsonOf('compare', original, file, '--warm-up', '0');
      return {
        report,
        byPass: (await jsonOf('report', file, '--detail', 'pass')).gpu,
        checks: (await jsonOf('check', file, '--budget', '9')).checks,
        comparison: { rows, verdict },
        totals: Object.fromEntries(groups.map(({ key, count, sum_ns }) => [key, [count, sum_ns]])),
        warnings,
        view: [view.report?.frames, view.report?.gpu, view.overBudget],
        origin_ms: chrome.includes(file) ? expected.origin_ms : origin_ms,
      };
    };
    const expected = await answersOf(original);
    for (const file of [...exact, ...chrome]) expect(await answersOf(file), file).toEqual(expected);
  });

  test('the commands agree with each other', async () => {
    const file = join(stored, name);
    const report = await jsonOf('report', file);
    const frameSpans = ['stats', file, '--where', 'name=Frame'];
    const stats = await jsonOf(...frameSpans, '--by', 'classification');
    const { over_budget = 0, within_budget = 0, split = 0, partial = 0 } = countsOf(stats);
    expect(over_budget).toBe(report.frames.over_budget);
    expect(over_budget + within_budget + split + partial).toBe(
      report.spikes?.kept_frames ?? report.frames.total,
    );
    // Only a report uses the estimated shares of dispatches.
    expect(codesOf(await jsonOf('stats', file))).toEqual(
      codesOf(report).filter((code) => code !== 'estimated_shares'),
    );
    expect((await jsonOf('check', file)).warnings).toEqual(report.warnings);

    for (const { start_ms, frame_ms } of report.worst_frames) {
      const range = ['--from', `${start_ms}ms`, '--to', `${(start_ms + 0.001).toFixed(6)}ms`];
      const { groups } = await jsonOf(...frameSpans, ...range);
      expect(groups.map(({ count }) => count)).toEqual([1]);
      expect(groups[0].sum_ns / 1e6).toBeCloseTo(frame_ms, 2);
    }
    for (const budget of [[], ['--budget', '9']]) {
      const { frames } = await jsonOf('report', file, ...budget);
      const view = await viewOf(['-', ...budget], readFileSync(file));
      expect(view.report?.frames).toEqual(frames.total ? frames : undefined);
      if (!report.spikes) expect(view.overBudget).toBe(frames.over_budget);
    }
  });
});

test('a .lap file from before frames were stored opens, and says what it lacks', async () => {
  const report = await jsonOf('report', join(stored, 'native.lap'));
  expect(report.frames.total).toBe(
    (await jsonOf('report', join(stored, 'native.jsonl'))).frames.total,
  );
  expect(codesOf(report)).toEqual(['software_adapter', 'frames_from_spans']);
});

test('viewport readings that are keyed by id reach the trace, under a name that comes later', async () => {
  const file = join(newFolder(), 'keyed.jsonl');
  const rows = [
    { type: 'run' },
    {
      type: 'frame',
      segment: 1,
      start_usec: 0,
      frame_ms: 5,
      render_passes: { 7: { gpu: { ms: 2 } } },
    },
    { type: 'segment', segment: 1, viewports: { 7: { path: '/root' } } },
  ];
  writeFileSync(file, rows.map((row) => JSON.stringify(row)).join('\n'));
  const { traceEvents } = JSON.parse(
    await outputOf(['convert', file, '--format', 'chrome', '-o', '-']),
  );
  expect(traceEvents.filter(({ ph }) => ph === 'C')).toMatchObject([
    { name: '/root', args: { gpu_ms: 2 } },
  ]);
});

test('a damaged frame table is never taken for a good one', async () => {
  const { exact, chrome } = await formsOf('game.jsonl');
  const bytes = readFileSync(exact[0]);
  bytes[Number(bytes.readBigUInt64LE(bytes.length - 32)) + 5] ^= 1;
  writeFileSync(exact[0], bytes);
  expect(await gpulap(['report', exact[0]])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('frame table'),
  });

  const trace = JSON.parse(readFileSync(chrome[0], 'utf8'));
  writeFileSync(
    chrome[0],
    JSON.stringify({ ...trace, gpulapFrames: [trace.gpulapFrames[0].slice(0, 400)] }),
  );
  expect(codesOf(await jsonOf('report', chrome[0]))).toEqual([
    'damaged_frame_table',
    'frames_from_spans',
  ]);
});
