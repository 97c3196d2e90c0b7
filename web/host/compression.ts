// The calls of src/os/node/compression.c. They must return at once, also in a browser, so they use
// libraries and not Node's zlib or DecompressionStream.
import * as zlib from 'pako';
import { unzstd } from './zstd.js';

/** Await it before the first call. */
export { loadZstd as loadCompression } from './zstd.js';

export interface Step {
  taken: number;
  made: number;
  isWhole: boolean;
  fault?: string;
}

export type Codec = (input: Uint8Array, output: Uint8Array, isLast: boolean) => Step;

const [ZLIB_WINDOW_BITS, GZIP_WINDOW_BITS] = [15, 16 + 15];
const [FAST_LEVEL, DEFLATED, MEMORY_LEVEL] = [1, 8, 8];

function zlibCodec(stream: zlib.ZStream, run: (isLast: boolean) => number): Codec {
  return (input, output, isLast) => {
    Object.assign(stream, { input, next_in: 0, avail_in: input.length });
    Object.assign(stream, { output, next_out: 0, avail_out: output.length });
    const status = run(isLast);
    const hasFailed = status < zlib.Z_OK && status !== zlib.Z_BUF_ERROR;
    return {
      taken: input.length - stream.avail_in,
      made: output.length - stream.avail_out,
      isWhole: status === zlib.Z_STREAM_END,
      fault: hasFailed ? stream.msg : undefined,
    };
  };
}

function inflating(windowBits: number): Codec {
  const stream = new zlib.ZStream();
  zlib.zlibInflateInit2(stream, windowBits);
  return zlibCodec(stream, () => {
    const status = zlib.zlibInflate(stream, zlib.Z_NO_FLUSH);
    if (status === zlib.Z_STREAM_END) zlib.zlibInflateReset(stream);
    return status;
  });
}

function gzip(): Codec {
  const stream = new zlib.ZStream();
  zlib.zlibDeflateInit2(
    stream,
    FAST_LEVEL,
    DEFLATED,
    GZIP_WINDOW_BITS,
    MEMORY_LEVEL,
    zlib.Z_DEFAULT_STRATEGY,
  );
  return zlibCodec(stream, (isLast) =>
    zlib.zlibDeflate(stream, isLast ? zlib.Z_FINISH : zlib.Z_SYNC_FLUSH),
  );
}

const MAKERS = {
  gzip,
  unzstd,
  inflate: (): Codec => inflating(ZLIB_WINDOW_BITS),
  gunzip: (): Codec => inflating(GZIP_WINDOW_BITS),
};
const codecs = new Map<number, Codec>();
let lastId = 0;

export const compressionCalls = {
  createCodec(format: keyof typeof MAKERS): number {
    codecs.set(++lastId, MAKERS[format]());
    return lastId;
  },
  destroyCodec: (id: number): boolean => codecs.delete(id),
  runCodec: (id: number, input: Uint8Array, output: Uint8Array, isLast: number): Step | undefined =>
    codecs.get(id)?.(input, output, Boolean(isLast)),
};
