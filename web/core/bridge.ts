// The copying of text and bytes in and out of one instance of compiled C code.
import type { BridgeExports } from './exports.js';

// Hermes has none.
const decoder = typeof TextDecoder === 'function' ? new TextDecoder() : undefined;

export class Bridge<Exports extends BridgeExports> {
  readonly c: Exports;

  constructor(instantiate: (imports: object) => Exports) {
    this.c = instantiate({
      abort(): never {
        throw new Error('gpulap: internal error');
      },
    });
  }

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

  /** The output of the last call, as a view that lasts until the next. */
  output(): Uint8Array {
    return new Uint8Array(this.c.memory.buffer, this.c.outputAddress(), this.c.outputSize());
  }

  takeText(): string {
    const bytes = this.output();
    if (decoder) return decoder.decode(bytes);
    return decodeURIComponent(
      Array.from(bytes, (byte) => `%${(byte + 256).toString(16).slice(1)}`).join(''),
    );
  }
}
