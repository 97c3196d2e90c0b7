// One instance of the compiled C code, and the copying of text and bytes in and out of it.
import { instantiate } from './compiled.js';
import type { CoreExports } from './exports.js';

// Hermes has none.
const decoder = typeof TextDecoder === 'function' ? new TextDecoder() : undefined;

export class Core {
  readonly c: CoreExports = instantiate({
    abort(): never {
      throw new Error('gpulap: internal error');
    },
  });

  /** Writes the input of the next call, and returns its length in UTF-16 units. */
  putText(text: string): number {
    const address = this.c.input(text.length * 2);
    if (!address) return 0;
    const units = new Uint16Array(this.c.memory.buffer, address, text.length);
    for (let i = 0; i < text.length; i++) units[i] = text.charCodeAt(i);
    return text.length;
  }

  /** Writes the input of the next call. False without memory. */
  putBytes(bytes: ArrayBuffer): boolean {
    const address = this.c.input(bytes.byteLength);
    if (address) new Uint8Array(this.c.memory.buffer).set(new Uint8Array(bytes), address);
    return address !== 0;
  }

  /** A view that lasts until the next call. */
  words(address: number, count: number): Uint32Array {
    return new Uint32Array(this.c.memory.buffer, address, count);
  }

  /** The output of the last call. */
  takeText(): string {
    const bytes = new Uint8Array(this.c.memory.buffer, this.c.outputAddress(), this.c.outputSize());
    if (decoder) return decoder.decode(bytes);
    return decodeURIComponent(
      Array.from(bytes, (byte) => `%${(byte + 256).toString(16).slice(1)}`).join(''),
    );
  }
}
