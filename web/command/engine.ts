// The worker that runs the command's WebAssembly.
import { randomFillSync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import * as os from 'node:os';
import { workerData } from 'node:worker_threads';
import { compressionCalls, loadCompression } from '../host/compression.js';
import { codeOf, instantiate, type Calls } from '../host/instance.js';
import { createAsk, type Start } from './channel.js';
import { createFileCalls } from './files.js';
import { filterCalls } from './filter.js';

interface Exports {
  memory: WebAssembly.Memory;
  __stack_pointer: { value: number };
  _start(): void;
  runHelper(run: number, socket: number, context: number): number;
}

const PAGE_BYTES = 65536;
const start = workerData as Start;
const ask = createAsk(start);
const fileCalls = createFileCalls(ask);

const ownCalls: Calls = {
  ...fileCalls,
  ...filterCalls,
  ...compressionCalls,
  platform: () => process.platform,
  describeOs: () => `${os.type()} ${os.release()} ${os.machine()}`,
  describeCpu: () => os.cpus()[0]?.model,
  cpuCount: () => os.cpus().length,
  memoryBytes: () => os.totalmem(),
  userId: () => process.geteuid?.(),
  processId: () => process.pid,
  randomBytes: (bytes: Uint8Array) => void randomFillSync(bytes),
  readBody(into: Uint8Array) {
    const body = ask<Uint8Array>('body');
    into.set(body.subarray(0, into.length));
    return body.length;
  },
  fork: (run: number, context: number) =>
    ask('startHelper', {
      memory: new Uint8Array(engine.memory.buffer),
      stackPointer: engine.__stack_pointer.value,
      run,
      context,
    }),
};

// Windows ignores the case of a variable's name, and C's getenv does not.
const nameOf = (name: string): string => (process.platform === 'win32' ? name.toUpperCase() : name);

const engine = instantiate<Exports>(
  new WebAssembly.Module(readFileSync(new URL('gpulap.wasm', import.meta.url))),
  {
    calls: new Proxy(ownCalls, {
      get: (own, name: string) => own[name] ?? ((...values: unknown[]) => ask(name, ...values)),
    }),
    arguments: ['gpulap', ...start.arguments],
    environment: Object.entries(process.env).map(
      ([name, value = '']) => `${nameOf(name)}=${value}`,
    ),
    monotonicNs: () => process.hrtime.bigint(),
    print(fd, bytes) {
      try {
        for (let done = 0; done < bytes.length;) done += fileCalls.write(fd, bytes.subarray(done));
      } catch (error) {
        // There is nowhere to tell that a message could not be written.
        if (!codeOf(error)) throw error;
      }
    },
    exit: (status) => ask<never>('exit', status),
  },
);

await loadCompression();
if (start.fork) {
  const { memory, stackPointer, run, socket, context } = start.fork;
  engine.memory.grow((memory.length - engine.memory.buffer.byteLength) / PAGE_BYTES);
  new Uint8Array(engine.memory.buffer).set(memory);
  engine.__stack_pointer.value = stackPointer;
  ask('exit', engine.runHelper(run, socket, context));
} else {
  engine._start();
  ask('exit', 0);
}
