// Follows command encoders from their creation to their submit.
import { forward, listOf, prototypeOf, type Patches } from './patches.js';
import { RecentMap } from './recent_map.js';
import type { Session } from './session.js';

/** What patches need to know of the probe. */
export interface Activity {
  /** Set while it records, and after a stop until all that was recorded has resolved. */
  session: Session | undefined;
  isRecording: boolean;
}

export interface EncoderRecord {
  id: number;
  device: number;
  session: Session;
  /** The program's object for the open pass. */
  pass: object | undefined;
  /** The program's own query sets that its passes write to, by their ids. */
  borrowed: Map<number, GPUQuerySet> | undefined;
}

export type Encoders = RecentMap<GPUCommandEncoder, EncoderRecord>;

/** These stay patched while idle, as programs keep bound copies of them. */
export function patchEncoders(patches: Patches, activity: Activity): Encoders {
  const encoders: Encoders = new RecentMap();
  const buffers = new RecentMap<GPUCommandBuffer, EncoderRecord>();
  let latestDevice = 0;

  patches.method<GPUDevice, GPUCommandEncoder>(
    prototypeOf('GPUDevice'),
    'createCommandEncoder',
    (original) =>
      function () {
        const encoder = forward(original, this, arguments);
        const { session } = activity;
        if (session) {
          const device = (latestDevice = session.idOf(this));
          const id = session.c.encoderBegin(device);
          if (id)
            encoders.set(encoder, { id, device, session, pass: undefined, borrowed: undefined });
        }
        return encoder;
      },
  );

  patches.method<GPUCommandEncoder, GPUCommandBuffer>(
    prototypeOf('GPUCommandEncoder'),
    'finish',
    (original) =>
      function () {
        const buffer = forward(original, this, arguments);
        const record = activity.session && encoders.take(this);
        if (record) {
          record.pass = undefined;
          buffers.set(buffer, record);
        }
        return buffer;
      },
  );

  patches.method(
    prototypeOf('GPUQueue'),
    'submit',
    (original) =>
      function (submitted: Iterable<GPUCommandBuffer>) {
        const { session } = activity;
        if (!session || !latestDevice || !arguments.length)
          return forward(original, this, arguments);
        const list = listOf(submitted);
        // The GPU may begin before the call returns.
        const beganMs = session.nowMs();
        const result = original.call(this, list);
        // The queue does not tell the device: on some runtimes it is a new object at each read.
        session.c.submitBegin((list[0] && buffers.get(list[0])?.device) ?? latestDevice, beganMs);
        for (const buffer of list) {
          const record = buffers.take(buffer);
          session.c.submitEncoder(record ? record.id : 0);
          record?.borrowed?.forEach((querySet, id) => session.querySets.borrowed.set(id, querySet));
        }
        if (session.c.submitEnd()) session.service();
        return result;
      },
  );
  return encoders;
}

export const COPIES = [
  'copyBufferToBuffer',
  'copyBufferToTexture',
  'copyTextureToBuffer',
  'copyTextureToTexture',
  'clearBuffer',
  'resolveQuerySet',
];

export function patchCopies(patches: Patches, encoders: Encoders): void {
  for (const key of COPIES)
    patches.method(
      prototypeOf('GPUCommandEncoder'),
      key,
      (original) =>
        function () {
          const record = encoders.get(this);
          record?.session.c.encoderCopies(record.id);
          return forward(original, this, arguments);
        },
    );
}
