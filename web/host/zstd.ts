// Unpacks zstd with fzstd. That library tells neither where a frame ends nor whether its checksum is
// right, so this walks the frames (RFC 8878) and gives it one block at a time.
import { Decompress } from 'fzstd';
import xxhash, { type XXHashAPI } from 'xxhash-wasm';
import type { Codec } from './compression.js';

const [FRAME_MAGIC, SKIPPABLE_MAGIC] = [0xfd2fb528, 0x184d2a5];
const [HAS_CHECKSUM, IS_ONE_SEGMENT, REPEATED_BYTE] = [0x04, 0x20, 1];
const MOST_BLOCK_BYTES = 1 << 17;

let hashes: XXHashAPI;

export async function loadZstd(): Promise<void> {
  hashes = await xxhash();
}

/** It yields the number of bytes that it needs next. */
type Reader = Generator<number, void, Uint8Array>;

const numberIn = (bytes: Uint8Array): number =>
  bytes.reduceRight((sum, byte) => sum * 256 + byte, 0);

function* readFrame(magic: Uint8Array, emit: (block: Uint8Array) => void): Reader {
  const hash = hashes.create64();
  const frame = new Decompress((block) => {
    hash.update(block);
    emit(block);
  });
  const flags = numberIn(yield 1);
  const windowBytes = flags & IS_ONE_SEGMENT ? 0 : 1;
  const dictionaryBytes = (1 << (flags & 3)) >> 1;
  const sizeBytes = flags >> 6 ? 1 << (flags >> 6) : 1 - windowBytes;
  let before = [
    ...magic,
    flags & ~HAS_CHECKSUM,
    ...(yield windowBytes + dictionaryBytes + sizeBytes),
  ];
  for (let isLast = false; !isLast; before = []) {
    const head = yield 3;
    const bits = numberIn(head);
    if (bits >> 3 > MOST_BLOCK_BYTES) throw new Error('a block is too large');
    const body = yield ((bits >> 1) & 3) === REPEATED_BYTE ? 1 : bits >> 3;
    const bytes = new Uint8Array(before.length + head.length + body.length);
    bytes.set([...before, ...head]);
    bytes.set(body, bytes.length - body.length);
    frame.push(bytes, (isLast = Boolean(bits & 1)));
  }
  if (flags & HAS_CHECKSUM && numberIn(yield 4) !== Number(BigInt.asUintN(32, hash.digest())))
    throw new Error('incorrect data check');
}

function* readFrames(
  emit: (block: Uint8Array) => void,
  tellIfWhole: (isWhole: boolean) => void,
): Reader {
  for (;;) {
    tellIfWhole(true);
    const first = yield 1;
    tellIfWhole(false);
    const magic = Uint8Array.of(...first, ...(yield 3));
    if (numberIn(magic) === FRAME_MAGIC) yield* readFrame(magic, emit);
    else if (numberIn(magic) >>> 4 !== SKIPPABLE_MAGIC) throw new Error('it is no frame');
    else
      for (let left = numberIn(yield 4); left > 0; left -= MOST_BLOCK_BYTES)
        yield Math.min(left, MOST_BLOCK_BYTES);
  }
}

export function unzstd(): Codec {
  const blocks: Uint8Array[] = [];
  let isWhole = true;
  const reader = readFrames(
    (block) => blocks.push(block),
    (value) => (isWhole = value),
  );
  let wanted = new Uint8Array(reader.next().value ?? 0);
  let filledBytes = 0;

  return (input, output) => {
    let [taken, made] = [0, 0];
    while (made < output.length) {
      const block = blocks.shift();
      if (block) {
        const size = Math.min(block.length, output.length - made);
        output.set(block.subarray(0, size), made);
        made += size;
        if (size < block.length) blocks.unshift(block.subarray(size));
        continue;
      }
      const piece = input.subarray(taken, taken + wanted.length - filledBytes);
      wanted.set(piece, filledBytes);
      taken += piece.length;
      if ((filledBytes += piece.length) < wanted.length) break;
      try {
        wanted = new Uint8Array(reader.next(wanted).value ?? 0);
        filledBytes = 0;
      } catch (error) {
        return { taken, made, isWhole: false, fault: (error as Error).message };
      }
    }
    return { taken, made, isWhole };
  };
}
