// How an engine asks the main thread for something, and blocks until the reply has come.
import { receiveMessageOnPort, type MessagePort } from 'node:worker_threads';
import { failure } from '../host/instance.js';

/** A helper's start: the state of the engine that made it, and the function that it runs. */
export interface Fork {
  memory: Uint8Array;
  stackPointer: number;
  run: number;
  context: number;
  socket: number;
}

export interface Start {
  port: MessagePort;
  /** The main thread sets it to 1 after each reply. */
  flag: Int32Array;
  arguments: string[];
  fork?: Fork;
}

export type Call = [name: string, ...values: unknown[]];

export interface Reply {
  result?: unknown;
  code?: string;
}

export type Ask = <Result>(...call: Call) => Result;

/** Descriptors from here up are the main thread's streams. Lower ones are the system's files. */
export const FIRST_STREAM = 1 << 24;

export function createAsk({ port, flag }: Start): Ask {
  return <Result>(...call: Call): Result => {
    Atomics.store(flag, 0, 0);
    // A view would be sent with all of the memory behind it.
    port.postMessage(call.map((value) => (value instanceof Uint8Array ? value.slice() : value)));
    while (!Atomics.load(flag, 0)) Atomics.wait(flag, 0, 0);
    const { result, code } = receiveMessageOnPort(port)?.message as Reply;
    if (code) throw failure(code);
    return result as Result;
  };
}
