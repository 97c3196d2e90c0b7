// Runs a WebAssembly build whose os/ is src/os/node. It gives the module the host's calls, and the
// few WASI functions that its C library needs.

/** A call gets JSON values, and views of the module's memory. An error's `code` becomes errno. */
export type Calls = Record<string, (...values: never[]) => unknown>;

export interface Host {
  calls: Calls;
  arguments: string[];
  /** As NAME=VALUE. */
  environment: string[];
  monotonicNs(): bigint;
  /** For the C library's standard output and error. */
  print(fd: number, bytes: Uint8Array): void;
  exit(status: number): never;
}

const [WASI_OK, WASI_BAD_FILE, WASI_REAL_TIME] = [0, 8, 0];

export function failure(code: string): Error {
  return Object.assign(new Error(code), { code });
}

/** Undefined for an error that is a fault of this code, and not of the system. */
export function codeOf(error: unknown): string | undefined {
  const { code } = error as { code?: unknown };
  return typeof code === 'string' ? code : undefined;
}

export function instantiate<Exports extends { memory: WebAssembly.Memory }>(
  module: WebAssembly.Module,
  host: Host,
): Exports {
  const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];
  // Addresses from 2 GiB up arrive as negative numbers.
  const bytesAt = (address: number, size: number): Uint8Array =>
    new Uint8Array(exports.memory.buffer, address >>> 0, size);
  const viewAt = (address: number): DataView => new DataView(exports.memory.buffer, address >>> 0);
  let reply = new Uint8Array();

  function call(address: number, size: number): number {
    const [name, ...values] = JSON.parse(decoder.decode(bytesAt(address, size))) as [
      string,
      ...unknown[],
    ];
    const given = values.map((value) => {
      const bytes = value as { address?: number; size: number } | null;
      return bytes?.address === undefined ? value : bytesAt(bytes.address, bytes.size);
    });
    try {
      const carryOut = host.calls[name];
      if (!carryOut) throw new Error(`gpulap: the host has no call ${name}`);
      reply = encoder.encode(JSON.stringify(carryOut(...(given as never[])) ?? null));
      return reply.length;
    } catch (error) {
      const code = codeOf(error);
      if (!code) throw error;
      reply = encoder.encode(code);
      return -reply.length;
    }
  }

  /** The two WASI functions that hand over a list of strings. */
  function listOf(
    name: string,
    texts: string[],
  ): Record<string, (first: number, second: number) => number> {
    const encoded = texts.map((text) => encoder.encode(`${text}\0`));
    return {
      [`${name}_sizes_get`](count, size) {
        viewAt(count).setUint32(0, encoded.length, true);
        viewAt(size).setUint32(
          0,
          encoded.reduce((sum, each) => sum + each.length, 0),
          true,
        );
        return WASI_OK;
      },
      [`${name}_get`](list, address) {
        encoded.forEach((each, index) => {
          viewAt(list).setUint32(4 * index, address, true);
          bytesAt(address, each.length).set(each);
          address += each.length;
        });
        return WASI_OK;
      },
    };
  }

  const wasi = {
    ...listOf('args', host.arguments),
    ...listOf('environ', host.environment),
    clock_time_get(clock: number, _precision: bigint, result: number): number {
      const wallNs = (): bigint =>
        BigInt(Math.round((performance.timeOrigin + performance.now()) * 1e3)) * 1000n;
      viewAt(result).setBigUint64(
        0,
        clock === WASI_REAL_TIME ? wallNs() : host.monotonicNs(),
        true,
      );
      return WASI_OK;
    },
    fd_write(fd: number, list: number, count: number, result: number): number {
      let total = 0;
      for (let index = 0; index < count; index++) {
        const entry = viewAt(list + 8 * index);
        const bytes = bytesAt(entry.getUint32(0, true), entry.getUint32(4, true));
        if (bytes.length) host.print(fd, bytes);
        total += bytes.length;
      }
      viewAt(result).setUint32(0, total, true);
      return WASI_OK;
    },
    fd_close: (): number => WASI_BAD_FILE,
    fd_seek: (): number => WASI_BAD_FILE,
    fd_fdstat_get: (): number => WASI_BAD_FILE,
    proc_exit: (status: number): never => host.exit(status),
  };

  const take = (address: number): void => bytesAt(address, reply.length).set(reply);
  const exports = new WebAssembly.Instance(module, {
    host: { call, take },
    wasi_snapshot_preview1: wasi,
  }).exports as unknown as Exports;
  return exports;
}
