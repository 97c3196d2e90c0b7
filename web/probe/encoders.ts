// Follows command encoders from their creation to their submit.
import { CountKind } from '../core/exports.js';
import { endCopies } from './copies.js';
import type { CpuTime } from './cpu_time.js';
import { DrawCounts } from './draws.js';
import { forward, listOf, prototypeOf, type Patches } from './patches.js';
import { RecentMap } from './recent_map.js';
import type { Session } from './session.js';

/** What patches need to know of the probe. */
export interface Activity {
  /** Set while it records, and after a stop until all that was recorded has resolved. */
  session: Session | undefined;
  isRecording: boolean;
  /** The program asks for a frame callback while there is no session. */
  lacksSession?(): void;
}

export interface EncoderRecord {
  id: number;
  device: number;
  session: Session;
  /** The program's object for the open pass. */
  pass: object | undefined;
  /** The program's own query sets that its passes write to, by their ids. */
  borrowed: Map<number, GPUQuerySet> | undefined;
  counts: DrawCounts;
  /** Where the open run of copies writes its end. */
  copyEnd: GPUComputePassTimestampWrites | undefined;
}

export type Encoders = RecentMap<GPUCommandEncoder, EncoderRecord>;

function sendCounts({ session: { c }, id, counts }: EncoderRecord): void {
  c.encoderCount(id, CountKind.Draws, counts.draws);
  c.encoderCount(id, CountKind.Triangles, counts.triangles);
  c.encoderCount(id, CountKind.IndirectDraws, counts.indirectDraws);
  c.encoderCount(id, CountKind.IndirectDispatches, counts.indirectDispatches);
  c.encoderCount(id, CountKind.PipelineSwitches, counts.pipelineSwitches);
}

/** These stay patched while idle, as programs keep bound copies of them. */
export function patchEncoders(patches: Patches, activity: Activity, cpuTime: CpuTime): Encoders {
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
          cpuTime.noteWork();
          const id = session.c.encoderBegin(device);
          if (id)
            encoders.set(encoder, {
              id,
              device,
              session,
              pass: undefined,
              borrowed: undefined,
              counts: new DrawCounts(),
              copyEnd: undefined,
            });
        }
        return encoder;
      },
  );

  patches.method<GPUCommandEncoder, GPUCommandBuffer>(
    prototypeOf('GPUCommandEncoder'),
    'finish',
    (original) =>
      function () {
        const record = activity.session && encoders.get(this);
        if (record) endCopies(record, this);
        const buffer = forward(original, this, arguments);
        if (record) {
          encoders.take(this);
          sendCounts(record);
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
