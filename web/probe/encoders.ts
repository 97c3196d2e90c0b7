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

  patches.method<GPUDevice, GPUCommandEncoder>(
    prototypeOf('GPUDevice'),
    'createCommandEncoder',
    (original) =>
      function () {
        const encoder = forward(original, this, arguments);
        const { session } = activity;
        if (session) {
          const id = session.c.encoderBegin(session.idOf(this));
          if (id) encoders.set(encoder, { id, session, pass: undefined, borrowed: undefined });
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
        const device = session?.deviceIds.get(this);
        if (!session || !device || !arguments.length) return forward(original, this, arguments);
        const list = listOf(submitted);
        // The GPU may begin before the call returns.
        const beganMs = session.nowMs();
        const result = original.call(this, list);
        session.c.submitBegin(device, beganMs);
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

/** A program that waits for the GPU has ended its burst of submits. */
export function patchWaits(patches: Patches, activity: Activity): void {
  const MAP_READ = 1;
  function noteWait(): void {
    if (activity.session?.c.programWaits()) activity.session.service();
  }
  patches.method(
    prototypeOf('GPUBuffer'),
    'mapAsync',
    (original) =>
      function (mode: unknown) {
        if (mode === MAP_READ) noteWait();
        return forward(original, this, arguments);
      },
  );
  patches.method(
    prototypeOf('GPUQueue'),
    'onSubmittedWorkDone',
    (original) =>
      function () {
        noteWait();
        return forward(original, this, arguments);
      },
  );
}
