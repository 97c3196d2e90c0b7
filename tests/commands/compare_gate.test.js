// What `compare` must catch, and must let pass, to be trusted as a gate.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { capture, complaintOf, HOSTILE, jitter, jsonOf, PASSES, useFiles } from './support.js';
import { gpulap, root } from '../support/gpulap.js';

const files = useFiles();
const changesOf = ({ totals, parts }) =>
  [...totals, ...parts]
    .filter(({ verdict }) => verdict !== 'unchanged')
    .map(({ name, verdict }) => `${name} ${verdict}`);
const codesOf = (list) => list.map(({ code }) => code);

/** A capture whose frames `change` has edited, with more rows before its end. */
function edited(seed, change = () => {}, more = [], passes = PASSES) {
  const rows = capture(passes, { seed, frames: 400 });
  rows.slice(1, -1).forEach(change);
  return files.write([...rows.slice(0, -1), ...more, rows.at(-1)]);
}
const base = () => edited(1);

describe('paced pages on an NVIDIA H200', () => {
  const h200 = (name) => join(root, `tests/cases/h200/${name}.jsonl.gz`);

  test.each([1, 2, 3])(
    'a pass with a quarter more work is named alone against run %i',
    async (run) => {
      expect(
        changesOf(await jsonOf(1, 'compare', h200(`kernels-${run}`), h200('kernels-slower'))),
      ).toEqual(['medium regressed']);
    },
  );

  test.each(['kernels', 'deferred'])(
    'the runs of %s are unchanged among themselves',
    async (page) => {
      for (const [a, b] of ['12', '13', '21', '23', '31', '32'])
        expect(
          changesOf(await jsonOf(0, 'compare', h200(`${page}-${a}`), h200(`${page}-${b}`))),
        ).toEqual([]);
    },
  );
});

test('a callback matters by its share of CPU time, unless it is tiny', async () => {
  const lasting = (seed, ms) =>
    edited(seed, (frame) =>
      Object.assign(frame, { cpu_ms: ms, cpu: { update: { ms, calls: 1 } } }),
    );
  expect(changesOf(await jsonOf(0, 'compare', lasting(1, 0.3), lasting(2, 0.5)))).toEqual([]);
  expect(changesOf(await jsonOf(1, 'compare', lasting(1, 2), lasting(2, 2.5)))).toContain(
    'update regressed',
  );
});

describe('at the detail `draw`', () => {
  /** The pass `lighting` is shared among materials, in milliseconds by name. */
  function scene(seed, materials) {
    const ms = Object.values(materials).reduce((a, b) => a + b);
    const factor = jitter(seed + 50, 0.03);
    const rows = capture({ ...PASSES, lighting: ms }, { seed, run: { detail: 'draw' } });
    for (const { gpu } of rows.slice(1, -1)) {
      const pass = gpu.commands[1];
      const weights = Object.values(materials).map((weight) => weight * factor());
      const sum = weights.reduce((a, b) => a + b);
      pass.shares = Object.keys(materials).map((name, index) => ({
        name: `lighting › ${name}`,
        calls: 50,
        own_ns: Math.floor((pass.own_ns * weights[index]) / sum),
      }));
    }
    return files.write(rows);
  }
  const usual = { wood: 2, zinc: 1.5, moss: 0.5 };

  test('the material that got slower is named alone', async () => {
    const [old, slower] = [scene(1, usual), scene(2, { ...usual, zinc: 2.5 })];
    const { parts } = await jsonOf(1, 'compare', old, slower);
    expect(changesOf({ totals: [], parts })).toEqual(['lighting › zinc regressed']);
    expect(changesOf(await jsonOf(0, 'compare', old, scene(3, usual)))).toEqual([]);
  });

  test('a limit can name a material', async () => {
    const limits = files.write({ parts: { 'lighting › zinc': { mean: 2 } } });
    await jsonOf(0, 'check', scene(1, usual), '--limits', limits);
    await jsonOf(1, 'check', scene(2, { ...usual, zinc: 2.5 }), '--limits', limits);
  });

  test('--detail dispatch compares it with a base that has whole passes', async () => {
    const slower = scene(2, { ...usual, zinc: 2.5 });
    const { parts } = await jsonOf(1, 'compare', base(), slower, '--detail', 'dispatch');
    expect(changesOf({ totals: [], parts })).toEqual(['lighting regressed']);
  });
});

describe('stalls', () => {
  const stalling = (seed, isStall, ms = 100) =>
    edited(seed, (frame, index) => {
      if (!isStall(index)) return;
      Object.assign(frame, {
        frame_ms: ms,
        cpu_ms: ms - 5,
        cpu: { update: { ms: ms - 5, calls: 1 } },
      });
    });
  const at =
    (...indices) =>
    (index) =>
      indices.includes(index);

  test.each([
    ['regular', (index) => index % 80 === 79, 40, 5],
    ['irregular', at(70, 95, 260, 333), 100, 4],
  ])(
    '%s ones on the new side are a regression, and their end an improvement',
    async (_, isStall, ms, count) => {
      const file = stalling(2, isStall, ms);
      const result = await jsonOf(1, 'compare', base(), file);
      expect(result.totals[0]).toMatchObject({
        verdict: 'regressed',
        reason: 'stalls',
        stalls: { base: 0, new: count, ms },
      });
      expect(changesOf(result)).toContain('update regressed');
      expect(result.summary).toContain(
        `from 20.0 to ${ms}.0 ms, and the frames over budget from 0.0% to 1.`,
      );
      expect((await jsonOf(0, 'compare', file, base())).verdict).toBe('improved');
    },
  );

  test('one that has grown counts, and one that both sides have does not', async () => {
    const every = (index) => index % 60 === 59;
    await jsonOf(1, 'compare', stalling(1, every, 40), stalling(2, every, 200));
    await jsonOf(0, 'compare', stalling(1, every), stalling(2, every));
    await jsonOf(0, 'compare', base(), stalling(2, at(100, 290)));
  });
});

describe('broken builds', () => {
  const error = (message, count = 1) => ({ type: 'error', kind: 'validation', message, count });

  test('GPU times that either side has lost fail the comparison', async () => {
    const untimed = edited(2, (frame) => (frame.gpu = { status: 'lost', commands: [] }));
    for (const sides of [
      [base(), untimed],
      [untimed, base()],
    ])
      expect(codesOf((await jsonOf(1, 'compare', ...sides)).failures)).toEqual(['gpu_times_lost']);
  });

  test('an old error passes whatever its numbers, until it is far more frequent', async () => {
    const old = edited(1, undefined, [error('buffer 12 is too small')]);
    await jsonOf(0, 'compare', old, edited(2, undefined, [error('buffer 97 is too small', 2)]));
    await jsonOf(1, 'compare', old, edited(2, undefined, [error('buffer 97 is too small', 400)]));
    await jsonOf(0, 'compare', old, base());
  });

  test("an error's message stays text in Markdown and in the page", async () => {
    const page = files.path('failed.html');
    const { stdout } = await gpulap([
      'compare',
      base(),
      edited(2, undefined, [error(HOSTILE)]),
      '--markdown',
      '-o',
      page,
    ]);
    expect(stdout).toMatch(/^### gpulap: failed/);
    expect(stdout).toMatch(/^`` .*<img src=x.* ``$/m);
    expect(readFileSync(page, 'utf8')).toContain('&#60;img src=x');
    expect(readFileSync(page, 'utf8')).not.toContain('<img');
  });
});

describe('nested scopes', () => {
  /** `update` holds `physics` and 1 ms of its own. `audio` runs beside them. */
  function game(seed, { physics = 3, own = 1, audio = 2 }, hasStarts) {
    const factor = jitter(seed, 0.05);
    return edited(seed, (frame) => {
      const ms = {
        physics: physics * factor(),
        audio: audio * factor(),
        ai: 2 * factor(),
        draw: 5 * factor(),
        net: factor(),
      };
      ms.update = ms.physics + own * factor();
      const spans = Object.keys(ms).map((name, i) => ({
        name,
        thread: name === 'update' ? 0 : i,
        start_ns: frame.start_usec * 1000,
        duration_ns: Math.round(ms[name] * 1e6),
      }));
      const cpu = Object.fromEntries(
        Object.keys(ms).map((name) => [name, { ms: ms[name], calls: 1 }]),
      );
      Object.assign(frame, {
        cpu_ms: null,
        cpu,
        gpu: undefined,
        spans: hasStarts ? spans : undefined,
      });
    });
  }

  test.each([true, false])(
    'a parent counts only for its own time (start times: %s)',
    async (hasStarts) => {
      const compare = (ms) => jsonOf(1, 'compare', game(1, {}, hasStarts), game(2, ms, hasStarts));
      const result = await compare({ physics: 4.5 });
      expect(changesOf(result)).toEqual(['physics regressed']);
      expect(result.parts.find(({ name }) => name === 'update').reason).toBe('through_child');
      expect(result.summary).toBe('Regressed: 1 part is slower.');
      expect(changesOf(await compare({ physics: 4.5, own: 2 }))).toEqual([
        'update regressed',
        'physics regressed',
      ]);
      expect(changesOf(await compare({ audio: 3.5, own: 2.5 }))).toEqual([
        'update regressed',
        'audio regressed',
      ]);
    },
  );
});

test('a lower clock is a warning, and takes the blame for what all passes share', async () => {
  const clocked = (seed, mhz) => {
    const passes = Object.fromEntries(
      Object.entries(PASSES).map(([name, ms]) => [name, (ms * 1980) / mhz]),
    );
    return edited(seed, undefined, [{ type: 'gpu_state', at_usec: 1e6, clock_mhz: mhz }], passes);
  };
  const { warnings } = await jsonOf(0, 'compare', clocked(1, 1980), clocked(2, 1400));
  expect(warnings).toMatchObject([
    { code: 'gpu_clock_differs', text: expect.stringContaining('1400 MHz') },
  ]);
});

test('the headline does not call everything faster above a total that rose', async () => {
  const trace = (seed, shortUs, longUs) => {
    const factor = jitter(seed, 0.02);
    const names = [...Array(60).fill(['parse', 'lex', 'fold']).flat(), 'backend'];
    return files.write({
      traceEvents: names.map((name, i) => ({
        ph: 'X',
        pid: 1,
        tid: 1,
        name,
        ts: i * 1e4,
        dur: (name === 'backend' ? longUs : shortUs) * factor(),
      })),
    });
  };
  const { totals, summary } = await jsonOf(
    0,
    'compare',
    trace(1, 1000, 1e6),
    trace(2, 570, 1.25e6),
  );
  expect(totals[0].change_percent).toBeGreaterThan(10);
  expect(summary).toMatch(/^Unchanged: .* is 1\d% higher/);
  expect(summary).not.toContain('faster');
});

test.each(['view', 'compare'])(
  '%s -o replaces a capture with a page only if forced',
  async (command) => {
    const victim = base();
    const before = readFileSync(victim, 'utf8');
    const words = [command, base(), ...(command === 'compare' ? [base()] : []), '-o', victim];
    expect(await complaintOf(...words)).toContain('--force');
    expect(readFileSync(victim, 'utf8')).toBe(before);
    expect((await gpulap([...words, '--force'])).status).toBe(0);
    expect(readFileSync(victim, 'utf8')).toMatch(/^<!doctype html>/i);
    expect((await gpulap(words)).status).toBe(0);
  },
);
