// What engines wait for on the main thread, with signals and the process's end.
import { rmSync } from 'node:fs';
import { constants } from 'node:os';

const waits = new Set<(isSignal: boolean) => void>();
const caught = new Set<string>();
const signals: number[] = [];
const drafts: string[] = [];
let signalCount = 0;

/** Call it when something has happened that a wait may be for. */
export function wake(isSignal = false): void {
  for (const check of [...waits]) check(isSignal);
}

/** With a time limit, a signal ends the wait too. */
export function until(isDone: () => boolean, timeoutMs?: number): Promise<void> {
  return new Promise((resolve) => {
    if (isDone() || timeoutMs === 0) return resolve();
    const end = (): void => {
      clearTimeout(timer);
      waits.delete(check);
      resolve();
    };
    const timer = timeoutMs === undefined ? undefined : setTimeout(end, timeoutMs);
    const check = (isSignal: boolean): void => {
      if (isDone() || (isSignal && timer)) end();
    };
    waits.add(check);
  });
}

function removeDrafts(): void {
  for (const path of drafts) rmSync(path, { force: true });
}

export function exit(status: number): never {
  removeDrafts();
  process.exit(status);
}

function onSignal(name: NodeJS.Signals): void {
  if (caught.has(name)) {
    signalCount++;
    signals.push(constants.signals[name]);
    wake(true);
    return;
  }
  removeDrafts();
  process.off(name, onSignal);
  process.kill(process.pid, process.platform === 'win32' ? 'SIGTERM' : name);
}

function listen(names: NodeJS.Signals[]): void {
  for (const name of names)
    if (name in constants.signals && !process.listeners(name).includes(onSignal))
      process.on(name, onSignal);
}

export const eventCalls = {
  catchSignals(names: NodeJS.Signals[]): void {
    for (const name of names) caught.add(name);
    listen(names);
  },
  signalCount: (): number => signalCount,
  takeSignal: (): number => signals.shift() ?? 0,
  /** Also if a signal ends the process. */
  removeAtEnd(path: string): void {
    drafts.push(path);
    listen(['SIGINT', 'SIGTERM', 'SIGHUP']);
  },
  terminalColumns: (): number => process.stdout.columns,
  writeTerminal: (fd: number, bytes: Uint8Array): Promise<number> =>
    new Promise((resolve) =>
      (fd === 1 ? process.stdout : process.stderr).write(bytes, () => resolve(bytes.length)),
    ),
};
