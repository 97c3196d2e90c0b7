// Runs the built command as a user would, and reads what it wrote.
import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, vi } from 'vitest';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const nativeBinary = join(root, 'build/gpulap');
export const npmBinary = join(root, 'build/web/command/main.js');
/** vitest.config.mjs runs some files once more, with the npm package's command. */
export const isNpmBuild = process.env.GPULAP_BUILD === 'npm';
export const binary = isNpmBuild ? npmBinary : nativeBinary;

/** A promise of {status, stdout, stderr}, with the process as its `child`. */
export function run(program, args, options = {}) {
  const child = spawn(program, args, {
    ...options,
    env: { ...process.env, DISPLAY: '', WAYLAND_DISPLAY: '', ...options.env },
  });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'])
    child[stream].setEncoding('utf8').on('data', (piece) => (output[stream] += piece));
  const ended = new Promise((resolve) =>
    child.on('close', (status) => resolve({ status, ...output })),
  );
  return Object.assign(ended, { child });
}

export const gpulap = (args, options) => run(binary, args, options);

export function rowsOf(file) {
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
  return lines.slice(0, -1).map((line) => JSON.parse(line));
}

export const rowsOfType = (file, type) => rowsOf(file).filter((row) => row.type === type);
export const framesOf = (file) => rowsOfType(file, 'frame');

export async function reportOf(file, ...args) {
  const { status, stdout, stderr } = await gpulap(['report', file, '--json', ...args]);
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

export const until = (condition) => vi.waitUntil(condition, { timeout: 100_000, interval: 50 });
