// Captures that are made up from a seed, and a scratch folder for them.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect } from 'vitest';
import { gpulap, root, run } from '../support/gpulap.js';

export const HOSTILE = '<img src=x onerror=alert(1)> | `a` "b" \'); DROP--\n&amp; @all \\| é\u0001';
export const PASSES = { shadows: 2, lighting: 4, bloom: 1.5, tonemap: 0.8 };

export function useFiles() {
  const folder = mkdtempSync(join(tmpdir(), 'lap-test-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  let count = 0;
  return {
    path: (name) => join(folder, name),
    /** An array is written as JSON Lines, and another object as JSON. */
    write(content, name = `file-${++count}`) {
      const text = Array.isArray(content)
        ? content.map((row) => `${JSON.stringify(row)}\n`).join('')
        : typeof content === 'string' || Buffer.isBuffer(content)
          ? content
          : JSON.stringify(content);
      writeFileSync(join(folder, name), text);
      return join(folder, name);
    },
  };
}

/** Returns a function that gives factors within `spread` of 1. */
export function jitter(seed, spread) {
  let state = seed * 7919;
  return () => 1 + spread * ((state = (state * 48271) % 2147483647) / 1073741823.5 - 1);
}

/** The rows of a capture at 50 Hz. `passes` are milliseconds by name. */
export function capture(passes, { seed = 1, frames = 200, spread = 0.05, run = {} } = {}) {
  const factor = jitter(seed, spread);
  const rows = Array.from({ length: frames }, (_, index) => {
    let end_ns = index * 20e6;
    const commands = Object.entries(passes).map(([name, ms]) => {
      const own_ns = Math.round(ms * factor() * 1e6);
      return { name, kind: 'render', begin_ns: end_ns, end_ns: (end_ns += own_ns), own_ns };
    });
    return {
      type: 'frame',
      segment: 1,
      engine_frame: index,
      start_usec: index * 20_000,
      end_usec: (index + 1) * 20_000,
      frame_ms: 20,
      cpu_ms: 3,
      cpu: { update: { ms: 3, calls: 1 } },
      gpu: { status: 'complete', busy_ms: end_ns / 1e6 - index * 20, commands },
    };
  });
  return [{ type: 'run', schema_version: 1, ...run }, ...rows, { type: 'capture_end', frames }];
}

export async function jsonOf(expectedStatus, ...args) {
  const { status, stdout, stderr } = await gpulap([...args, '--json']);
  expect(status, stdout + stderr).toBe(expectedStatus);
  return JSON.parse(stdout);
}

export async function complaintOf(...args) {
  const { status, stdout, stderr } = await gpulap(args);
  expect([status, stdout]).toEqual([2, '']);
  return stderr;
}

export const withDuckDb = { PATH: `${join(root, '.deps/duckdb/bin')}:${process.env.PATH}` };

/** Eight builds on two machines that come and go. From build 105 on, one pass takes 30% longer. */
export async function makeFleet(files) {
  const folder = files.path('fleet');
  mkdirSync(folder);
  for (let seed = 0; seed < 16; seed++) {
    const build = 100 + (seed >> 1);
    const speed = seed % 2 ? 1 : build < 103 ? 0.8 : 1.7;
    const passes = { ...PASSES, [HOSTILE]: build < 105 ? 1 : 1.3 };
    for (const name in passes) passes[name] *= speed;
    const file = files.write(capture(passes, { seed: seed + 1, frames: 30 }));
    await jsonOf(0, 'convert', file, '-o', `${folder}/${seed}.parquet`, '--tag', `build=${build}`);
  }
  return folder;
}

export async function askFleetWithDuckDb(folder) {
  const script = join(root, 'examples/fleet/with_duckdb.sh');
  const { status, stdout, stderr } = await run(script, [folder], { env: withDuckDb });
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}
