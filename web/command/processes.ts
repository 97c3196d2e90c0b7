// Child processes. Each starts in a session of its own, so that Ctrl-C comes only to gpulap.
import { spawn, type ChildProcess, type StdioNull, type StdioPipe } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import type { Duplex } from 'node:stream';
import { isatty } from 'node:tty';
import { fileURLToPath } from 'node:url';
import { FIRST_STREAM } from './channel.js';
import { wake } from './events.js';
import { handOver } from './streams.js';

interface Child {
  process: ChildProcess;
  end?: { status: number | null; signal: number | null };
  janitor?: { process: ChildProcess; hasFolder: boolean };
}

/** How long its last output may take to arrive. A process that it started may keep the pipe open. */
const LAST_OUTPUT_MS = 200;
const IS_WINDOWS = process.platform === 'win32';
const children = new Map<number, Child>();

function environmentWith(entries: string[]): NodeJS.ProcessEnv {
  const environment = { ...process.env };
  for (const entry of entries) {
    const [name = '', ...value] = entry.split('=');
    environment[name] = value.length ? value.join('=') : undefined;
  }
  return environment;
}

/** On Windows, a process outside gpulap's console cannot write to it. */
const needsCopying = (fd: number): boolean => IS_WINDOWS && fd === 1 && isatty(fd);

function follow(child: Child): void {
  child.process.on('exit', (status, signal) => {
    const end = (): void => {
      child.end = { status, signal: signal && constants.signals[signal] };
      wake(true);
    };
    // What a script leaves running is its own affair.
    if (child.janitor && !child.janitor.hasFolder) child.janitor.process.kill('SIGKILL');
    const timer = setTimeout(end, LAST_OUTPUT_MS);
    child.process.on('close', () => {
      clearTimeout(timer);
      setImmediate(end);
    });
  });
}

export const processCalls = {
  /** `environment` has NAME=VALUE to set, and NAME to unset. A negative descriptor is none. */
  async spawn(
    [program = '', ...words]: string[],
    environment: string[],
    descriptors: number[],
  ): Promise<number> {
    const stdio = descriptors.map((fd): number | StdioPipe | StdioNull =>
      fd < 0 ? 'ignore' : fd >= FIRST_STREAM || needsCopying(fd) ? 'pipe' : fd,
    );
    const child: Child = {
      process: spawn(program, words, {
        env: environmentWith(environment),
        stdio: stdio.length ? stdio : 'ignore',
        detached: true,
      }),
    };
    await once(child.process, 'spawn');
    descriptors.forEach((fd, index) => {
      const pipe = child.process.stdio[index] as Duplex | null;
      if (pipe && fd >= FIRST_STREAM) handOver(fd, pipe);
      else pipe?.pipe(process.stdout);
    });
    follow(child);
    const pid = child.process.pid ?? 0;
    children.set(pid, child);
    return pid;
  },
  endOf: (pid: number): object | undefined => children.get(pid)?.end,
  /** A negative id is a process group. Windows has none, and ends a process for every signal. */
  kill(pid: number, signal: number): void {
    if (!IS_WINDOWS) return void process.kill(pid, signal);
    const child = children.get(Math.abs(pid))?.process;
    if (signal) child?.kill(signal === constants.signals.SIGINT ? 'SIGINT' : 'SIGTERM');
    else process.kill(pid, 0);
  },
  /** From now on the child and its folder go when gpulap does, even if that is killed. */
  supervise(pid: number, folder: string | null): void {
    const child = children.get(pid);
    if (!child || (child.process.exitCode !== null && !folder)) return;
    const words = [
      fileURLToPath(new URL('janitor.js', import.meta.url)),
      String(pid),
      folder ?? '',
    ];
    const janitor = spawn(process.execPath, words, {
      env: environmentWith(['NODE_OPTIONS']),
      stdio: ['pipe', 'ignore', 'ignore'],
      detached: true,
      windowsHide: true,
    });
    janitor.on('error', () => child.process.kill('SIGKILL'));
    child.janitor = { process: janitor, hasFolder: folder !== null };
  },
  async endSupervised(pid: number): Promise<void> {
    const janitor = children.get(pid)?.janitor?.process;
    children.delete(pid);
    janitor?.stdin?.destroy();
    if (janitor?.pid && janitor.exitCode === null && !janitor.signalCode)
      await once(janitor, 'exit');
  },
};
