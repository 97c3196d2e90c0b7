// Pipes and sockets behind descriptors, as src/os/streams.h has them.
import { createConnection } from 'node:net';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import { failure } from '../host/instance.js';
import { FIRST_STREAM } from './channel.js';
import { eventCalls, until, wake } from './events.js';

export interface Awaited {
  fd: number;
  isForWriting: boolean;
}

/** Reading pauses while more than this waits for the engine. */
const MOST_WAITING_BYTES = 4 << 20;

class Stream {
  blocks = true;
  private readonly chunks: Buffer[] = [];
  private waitingBytes = 0;
  private isReading = false;
  private hasEnded = false;

  constructor(
    public source?: Readable,
    public sink?: Writable,
  ) {
    for (const end of [source, sink]) end?.on('error', () => wake());
    sink?.on('drain', () => wake());
  }

  /** The first call starts reading, as a pipe's end may go to a child instead. */
  get canRead(): boolean {
    if (!this.isReading) {
      this.isReading = true;
      this.hasEnded = this.source?.destroyed ?? true;
      this.source?.on('data', (chunk: Buffer) => {
        this.chunks.push(chunk);
        if ((this.waitingBytes += chunk.length) > MOST_WAITING_BYTES) this.source?.pause();
        wake();
      });
      for (const event of ['end', 'close'])
        this.source?.on(event, () => {
          this.hasEnded = true;
          wake();
        });
    }
    return this.waitingBytes > 0 || this.hasEnded;
  }

  get canWrite(): boolean {
    return !this.sink?.writableNeedDrain;
  }

  async read(mostBytes: number): Promise<Uint8Array> {
    if (this.blocks) await until(() => this.canRead);
    if (!this.canRead) throw failure('EAGAIN');
    const bytes = new Uint8Array(Math.min(mostBytes, this.waitingBytes));
    for (let size = 0, chunk; size < bytes.length && (chunk = this.chunks.shift());) {
      const taken = chunk.copy(bytes, size);
      if (taken < chunk.length) this.chunks.unshift(chunk.subarray(taken));
      size += taken;
    }
    if ((this.waitingBytes -= bytes.length) <= MOST_WAITING_BYTES) this.source?.resume();
    return bytes;
  }

  write(bytes: Uint8Array): number {
    if (!this.sink?.writable) throw failure('EPIPE');
    this.sink.write(bytes);
    return bytes.length;
  }
}

const streams = new Map<number, Stream>();
let lastFd = FIRST_STREAM;

function add(source?: Readable, sink?: Writable): number {
  streams.set(++lastFd, new Stream(source, sink));
  return lastFd;
}

function streamOf(fd: number): Stream {
  const stream = streams.get(fd);
  if (!stream) throw failure('EBADF');
  return stream;
}

export function areReady(awaited: Awaited[]): boolean[] {
  return awaited.map(
    ({ fd, isForWriting }) => streams.get(fd)?.[isForWriting ? 'canWrite' : 'canRead'] ?? false,
  );
}

export function makeSocketPair(): [number, number] {
  const [there, back] = [new PassThrough(), new PassThrough()];
  return [add(back, there), add(there, back)];
}

/** Joins one end of a pipe to a child's descriptor. Closing that end then does nothing. */
export function handOver(fd: number, child: Readable & Writable): void {
  const stream = streamOf(fd);
  const { source, sink } = stream;
  stream.source = stream.sink = undefined;
  source?.pipe(child);
  if (sink) child.pipe(sink).on('close', () => child.destroy());
  child.on('error', () => {
    source?.destroy();
    sink?.end();
  });
}

export const streamCalls = {
  makePipe(): object {
    const pipe = new PassThrough();
    return { read: add(pipe), write: add(undefined, pipe) };
  },
  stopBlocking(fd: number): void {
    streamOf(fd).blocks = false;
  },
  readStream: (fd: number, mostBytes: number): Promise<Uint8Array> => streamOf(fd).read(mostBytes),
  writeStream: (fd: number, bytes: Uint8Array): number => streamOf(fd).write(bytes),
  closeStream(fd: number): void {
    const { source, sink } = streams.get(fd) ?? {};
    streams.delete(fd);
    if (sink) sink.end(() => source?.destroy());
    else source?.destroy();
  },
  async connect(host: string, port: string, timeoutMs: number): Promise<number | 'unknown host'> {
    const socket = createConnection({
      host,
      port: Number(port),
      noDelay: true,
      autoSelectFamily: true,
    });
    const signalsBefore = eventCalls.signalCount();
    const hasEnded = (): boolean => !socket.pending || socket.errored !== null;
    socket.on('connect', () => wake()).on('error', () => wake());
    await until(hasEnded, timeoutMs);
    const error: NodeJS.ErrnoException | null = socket.errored;
    if (error?.syscall === 'getaddrinfo') return 'unknown host';
    if (error) throw error;
    if (!hasEnded()) {
      socket.destroy();
      throw failure(eventCalls.signalCount() > signalsBefore ? 'EINTR' : 'ETIMEDOUT');
    }
    const fd = add(socket, socket);
    streamCalls.stopBlocking(fd);
    return fd;
  },
};
