// A program that reads what was collected for it, and writes a file. It runs on the engine's thread.
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { closeSync, openSync, unlinkSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';

const prepared = new Map<number, { command: string[]; inputFd: number; outputFd: number }>();

export const filterCalls = {
  /** Returns the descriptor that takes its input. */
  prepareFilter(command: string[], outputFd: number): number {
    const path = join(tmpdir(), `gpulap-${randomUUID()}`);
    const fd = openSync(path, 'wx', 0o600);
    prepared.set(fd, { command, inputFd: openSync(path, 'r'), outputFd });
    unlinkSync(path);
    return fd;
  },
  runFilter(fd: number): object {
    const {
      command: [program = '', ...words] = [],
      inputFd = 0,
      outputFd,
    } = prepared.get(fd) ?? {};
    const { status, signal, stderr, error } = spawnSync(program, words, {
      stdio: [inputFd, outputFd, 'pipe'],
      encoding: 'utf8',
    });
    [fd, inputFd].forEach(closeSync);
    if (error) throw error;
    return { status, signal: signal && constants.signals[signal], messages: stderr };
  },
};
