// Writes a run's packed blocks as a capture. It is a file of its own, loaded when it is first needed.
import { Bridge } from '../core/bridge.js';
import { instantiate } from '../core/compiled_writer.js';
import type { DeviceFacts } from '../probe/devices.js';

export interface RunFacts {
  devices: DeviceFacts[];
  /** The latest captured frame. */
  graph?: unknown;
}

export interface Writer {
  /** Replaces the oldest blocks with their totals, until the rest fit. */
  fold(blocks: ArrayBuffer[]): void;
  save(blocks: ArrayBuffer[], facts: RunFacts, detail: number): string;
}

function describeRealm(): object {
  const { location, navigator } = globalThis as Partial<typeof globalThis>;
  return {
    url: location?.href,
    context: typeof document === 'object' ? 'page' : location ? 'worker' : 'script',
    user_agent: navigator?.userAgent,
    // Frames are on the clock of performance.now().
    started_utc: new Date(Date.now() - performance.now()).toISOString().replace(/\.\d+/, ''),
  };
}

export function createWriter(): Writer {
  const core = new Bridge(instantiate);
  const { c } = core;
  let folded = '';
  function give(block: ArrayBuffer): number {
    if (!core.putBytes(block)) throw new Error('gpulap: out of memory');
    return block.byteLength;
  }
  return {
    fold(blocks) {
      let size = blocks.reduce((sum, block) => sum + block.byteLength, 0);
      for (
        let block;
        c.mustFold(size) && blocks.length > 1 && (block = blocks.shift());
        size -= block.byteLength
      ) {
        c.fold(give(block));
        folded += core.takeText();
      }
    },
    save(blocks, facts, detail) {
      c.finishFolding();
      folded += core.takeText();
      c.writeHead(core.putText(JSON.stringify({ ...describeRealm(), ...facts })), detail);
      let text = core.takeText() + folded;
      for (const block of blocks) {
        if (!c.writeBlock(give(block))) throw new Error('gpulap: out of memory');
        text += core.takeText();
      }
      if (!c.writeEnd() && !folded) throw new Error('There are no frames to save yet.');
      return text + core.takeText();
    },
  };
}
