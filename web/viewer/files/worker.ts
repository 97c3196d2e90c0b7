// Runs src/wasm/files over the files that the user chose. They are all that its one folder holds.
import { compressionCalls, loadCompression } from '../../host/compression.js';
import { failure, instantiate, type Calls } from '../../host/instance.js';

export type ToWorker = { module: WebAssembly.Module; files: File[] } | { request: string };
export type FromWorker =
  | { progress: { done_bytes: number; total_bytes: number } }
  | { problem: string | null }
  | { reply: ArrayBuffer };

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  open(): number;
  input(sizeBytes: number): number;
  answer(requestBytes: number): void;
  outputAddress(): number;
  outputSize(): number;
}

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

const FIRST_FD = 3;
/** Each read of a file costs the browser a round trip, so it reads ahead. */
const READ_AHEAD_BYTES = 8 << 20;
const MEMORY_BYTES = 2 ** 32;
const PROGRESS_MS = 50;

const tell = (message: FromWorker): void => postMessage(message);

class OpenFile {
  position = 0;
  private ahead = { offset: 0, bytes: new Uint8Array() };

  constructor(readonly file: File) {}

  readAt(into: Uint8Array, offset: number): number {
    if (offset < this.ahead.offset || offset >= this.ahead.offset + this.ahead.bytes.length) {
      try {
        const bytes = new FileReaderSync().readAsArrayBuffer(
          this.file.slice(offset, offset + READ_AHEAD_BYTES),
        );
        this.ahead = { offset, bytes: new Uint8Array(bytes) };
      } catch {
        throw failure('EIO'); // it is a folder, or it has changed since it was chosen
      }
    }
    const bytes = this.ahead.bytes.subarray(offset - this.ahead.offset).subarray(0, into.length);
    into.set(bytes);
    return bytes.length;
  }
}

function callsOver(files: File[]): Calls {
  const opened: (OpenFile | undefined)[] = [];
  let toldMs = 0;
  function existing<Found>(found: Found | undefined): Found {
    if (!found) throw failure('ENOENT');
    return found;
  }
  const fileAt = (path: string): File =>
    existing(files.find(({ name }) => name === path.replace(/^\//, '')));
  const openFile = (fd: number): OpenFile => existing(opened[fd - FIRST_FD]);
  const factsOf = (file: File): object => ({
    type: 'file',
    size: file.size,
    device: '0',
    inode: String(files.indexOf(file)),
  });
  return {
    ...compressionCalls,
    platform: () => 'browser',
    memoryBytes: () => MEMORY_BYTES,
    listFolder: () => files.map(({ name }) => name),
    realPath: (path: string) => `/${fileAt(path).name}`,
    factsOfPath: (path: string) => factsOf(fileAt(path)),
    factsOfFile: (fd: number) => factsOf(openFile(fd).file),
    open: (path: string) => FIRST_FD + opened.push(new OpenFile(fileAt(path))) - 1,
    close: (fd: number) => (opened[fd - FIRST_FD] = undefined),
    readAt: (fd: number, into: Uint8Array, offset: number) => openFile(fd).readAt(into, offset),
    read(fd: number, into: Uint8Array) {
      const size = openFile(fd).readAt(into, openFile(fd).position);
      openFile(fd).position += size;
      return size;
    },
    tellProgress(done_bytes: number, total_bytes: number) {
      if (done_bytes < total_bytes && performance.now() - toldMs < PROGRESS_MS) return;
      toldMs = performance.now();
      tell({ progress: { done_bytes, total_bytes } });
    },
  };
}

let engine: Exports;

function output(): ArrayBuffer {
  const address = engine.outputAddress() >>> 0;
  return engine.memory.buffer.slice(address, address + engine.outputSize());
}

async function open(module: WebAssembly.Module, files: File[]): Promise<string | null> {
  await loadCompression();
  engine = instantiate<Exports>(module, {
    calls: callsOver(files),
    arguments: [],
    environment: [],
    monotonicNs: () => BigInt(Math.round(performance.now() * 1e6)),
    print: (_fd, bytes) => console.error(new TextDecoder().decode(bytes)),
    exit(status) {
      throw new Error(`gpulap ended with status ${status}`);
    },
  });
  engine._initialize();
  return engine.open() ? null : new TextDecoder().decode(output());
}

onmessage = ({ data }: MessageEvent<ToWorker>) => {
  if ('files' in data) {
    void open(data.module, data.files)
      .catch(String)
      .then((problem) => tell({ problem }));
    return;
  }
  const request = new TextEncoder().encode(data.request);
  const address = engine.input(request.length) >>> 0;
  new Uint8Array(engine.memory.buffer).set(request, address);
  engine.answer(request.length);
  tell({ reply: output() });
};
