// The calls of src/os/node/files.c, on the engine's thread.
import * as fs from 'node:fs';
import { join, sep } from 'node:path';
import { isatty } from 'node:tty';
import { codeOf } from '../host/instance.js';
import { FIRST_STREAM, type Ask } from './channel.js';

type Constant = keyof typeof fs.constants;

const [RETRY_MS, LAST_STANDARD_FD] = [2, 2];

function factsOf(stats: fs.BigIntStats): object {
  return {
    type: stats.isFile()
      ? 'file'
      : stats.isDirectory()
        ? 'folder'
        : stats.isFIFO()
          ? 'pipe'
          : 'other',
    size: Number(stats.size),
    device: String(stats.dev),
    inode: String(stats.ino),
    permissions: Number(stats.mode) & 0o777,
  };
}

/** Another program, such as npx, may have left a standard descriptor in the mode that never waits. */
function waitingIfStandard(fd: number, transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if (codeOf(error) === 'EOF') return 0; // a pipe's end on Windows
      if (codeOf(error) !== 'EAGAIN' || fd > LAST_STANDARD_FD) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
    }
  }
}

export function removeTree(path: string): void {
  // Windows holds on to the files of a process for a moment after it has ended.
  fs.rmSync(path, { recursive: true, force: true, maxRetries: 10 });
}

export type FileCalls = Record<string, (...values: never[]) => unknown> & {
  write(fd: number, bytes: Uint8Array): number;
};

export function createFileCalls(ask: Ask): FileCalls {
  return {
    factsOfPath: (path: string) => factsOf(fs.statSync(path, { bigint: true })),
    factsOfFile: (fd: number) => factsOf(fs.fstatSync(fd, { bigint: true })),
    access: (path: string, mode: Constant) => fs.accessSync(path, fs.constants[mode]),
    open: (path: string, flags: Constant[]) =>
      fs.openSync(
        path,
        flags.reduce((all, flag) => all | fs.constants[flag], 0),
      ),
    close: (fd: number) => (fd >= FIRST_STREAM ? ask('closeStream', fd) : fs.closeSync(fd)),
    read(fd: number, into: Uint8Array) {
      if (fd < FIRST_STREAM) return waitingIfStandard(fd, () => fs.readSync(fd, into));
      const bytes = ask<Uint8Array>('readStream', fd, into.length);
      into.set(bytes);
      return bytes.length;
    },
    readAt: (fd: number, into: Uint8Array, offset: number) =>
      fs.readSync(fd, into, 0, into.length, offset),
    write(fd, bytes) {
      if (fd >= FIRST_STREAM) return ask('writeStream', fd, bytes);
      // Only Node's own streams give a Windows console the right characters.
      if (fd <= LAST_STANDARD_FD && isatty(fd)) return ask('writeTerminal', fd, bytes);
      return waitingIfStandard(fd, () => fs.writeSync(fd, bytes));
    },
    isTerminal: isatty,
    truncate: fs.ftruncateSync,
    sync: fs.fsyncSync,
    setPermissions: fs.fchmodSync,
    realPath: (path: string) => fs.realpathSync.native(path).replaceAll(sep, '/'),
    listFolder: (path: string) => fs.readdirSync(path),
    rename: fs.renameSync,
    removeFile: fs.unlinkSync,
    makeTemporaryFolder: (parent: string) => fs.mkdtempSync(join(parent, 'gpulap-')),
    removeTree,
  };
}
