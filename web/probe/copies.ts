// Times runs of large copies, between two empty passes that write a timestamp each.
import { Least } from '../core/exports.js';
import type { EncoderRecord, Encoders } from './encoders.js';
import { forward, prototypeOf, type Patches } from './patches.js';
import type { Resource, Resources } from './resources.js';

export const COPIES = [
  'copyBufferToBuffer',
  'copyBufferToTexture',
  'copyTextureToBuffer',
  'copyTextureToTexture',
  'clearBuffer',
  'resolveQuerySet',
];

/** The destination of a copy, and its bytes. */
function describeCopy(resources: Resources, key: string, args: IArguments): [Resource, number] {
  if (key.includes('Texture')) {
    type End = Partial<GPUTexelCopyTextureInfo & GPUTexelCopyBufferInfo>;
    const [from, to, size] = args as unknown as [End, End, GPUExtent3D];
    const bytes = resources.bytesOf((to.texture ?? from.texture) as GPUTexture, size);
    return [(to.texture ?? to.buffer) as Resource, bytes];
  }
  const source = args[0] as GPUBuffer;
  const hasOffsets = typeof args[1] !== 'object';
  const [targetAt, sizeAt] = key === 'clearBuffer' ? [0, 2] : hasOffsets ? [2, 4] : [1, 2];
  const rest = source.size - (hasOffsets ? Number(args[1] ?? 0) : 0);
  return [args[targetAt] as GPUBuffer, Number(args[sizeAt] ?? rest)];
}

/** Call before a pass begins on the encoder, and before it finishes. */
export function endCopies(record: EncoderRecord, encoder: GPUCommandEncoder): void {
  if (!record.copyEnd) return;
  record.session.querySets.writeTimestamp(encoder, record.copyEnd);
  record.copyEnd = undefined;
}

function beginCopy(
  record: EncoderRecord,
  encoder: GPUCommandEncoder,
  key: string,
  args: IArguments,
): void {
  const { c, resources, querySets } = record.session;
  c.encoderCopies(record.id);
  if (record.pass || key === 'resolveQuerySet') return;
  const [target, bytes] = describeCopy(resources, key, args);
  if (!(bytes >= +Least.TimedBytes)) return;
  const slot = c.copyBegin(record.id, resources.nameOf(target), bytes);
  if (slot < 0) return;
  endCopies(record, encoder);
  const { querySet, beginningOfPassWriteIndex, endOfPassWriteIndex } = querySets.writesOf(slot);
  querySets.writeTimestamp(encoder, { querySet, beginningOfPassWriteIndex });
  record.copyEnd = { querySet, endOfPassWriteIndex };
}

export function patchCopies(patches: Patches, encoders: Encoders): void {
  for (const key of COPIES)
    patches.method(
      prototypeOf('GPUCommandEncoder'),
      key,
      (original) =>
        function () {
          const record = encoders.get(this);
          try {
            if (record) beginCopy(record, this, key, arguments);
          } catch {
            // WebGPU meets the same fault, and reports it in its own way.
          }
          return forward(original, this, arguments);
        },
    );
}
