// `npx gpulap`. The command's C code runs as WebAssembly on a worker (engine.ts), where it can block
// as it does natively. This thread carries out the calls that Node only offers asynchronously.
import { MessageChannel, Worker } from 'node:worker_threads';
import { codeOf, type Calls } from '../host/instance.js';
import type { Call, Fork, Reply, Start } from './channel.js';
import { eventCalls, exit, until } from './events.js';
import { createHttp } from './http.js';
import { processCalls } from './processes.js';
import { areReady, makeSocketPair, streamCalls, type Awaited } from './streams.js';

/** V8 keeps the frames of WebAssembly's calls on the thread's own stack. */
const STACK_MB = 8;
const helperEnds: Promise<unknown>[] = [];

/** Resolves to the engine's exit status. */
function runEngine(fork?: Fork): Promise<number> {
  const { port1: port, port2 } = new MessageChannel();
  const start: Start = {
    port: port2,
    flag: new Int32Array(new SharedArrayBuffer(4)),
    arguments: process.argv.slice(2),
    fork,
  };
  const worker = new Worker(new URL('engine.js', import.meta.url), {
    workerData: start,
    transferList: [port2],
    resourceLimits: { stackSizeMb: STACK_MB },
    // The engine writes to the descriptors itself, and Node's own streams would change their modes.
    stdout: true,
    stderr: true,
    trackUnmanagedFds: false,
  });
  const http = createHttp();

  return new Promise((resolve, reject) => {
    const calls: Calls = {
      ...eventCalls,
      ...streamCalls,
      ...processCalls,
      ...http.calls,
      async wait(streams: Awaited[], timeoutMs: number, takesRequests: number) {
        const hasRequest = (): boolean => Boolean(takesRequests && http.calls.requestCount());
        await until(() => hasRequest() || areReady(streams).includes(true), timeoutMs);
        return { ready: areReady(streams), hasRequest: hasRequest() };
      },
      startHelper(state: Omit<Fork, 'socket'>) {
        const [socket, other] = makeSocketPair();
        const end = runEngine({ ...state, socket: other }).finally(() =>
          streamCalls.closeStream(other),
        );
        return { id: helperEnds.push(end), socket };
      },
      joinHelper: (id: number) => helperEnds[id - 1],
      exit(status: number) {
        resolve(status);
        return worker.terminate();
      },
    };
    async function carryOut([name, ...values]: Call): Promise<Reply> {
      try {
        return { result: await calls[name]?.(...(values as never[])) };
      } catch (error) {
        const code = codeOf(error);
        if (!code) throw error;
        return { code };
      }
    }
    port.on('message', (call: Call) => {
      carryOut(call).then((reply) => {
        port.postMessage(reply);
        Atomics.store(start.flag, 0, 1);
        Atomics.notify(start.flag, 0);
      }, reject);
    });
    worker.on('error', reject);
  });
}

runEngine().then(exit, (error: unknown) => {
  console.error('gpulap: internal error.', error);
  exit(2);
});
