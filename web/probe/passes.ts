// What compute and render passes have in common: their records, their names and their timestamps.
// The patches of passes are in place only while the probe is active, since pass methods are the ones
// that a frame calls thousands of times.
import { CauseKind, CauseSite, type CommandKind } from '../core/exports.js';
import { endCopies } from './copies.js';
import type { EncoderRecord, Encoders } from './encoders.js';
import type { Metadata, Pipeline } from './metadata.js';
import { forward, prototypeOf, type Patches } from './patches.js';
import { RecentMap } from './recent_map.js';

export type Pass = GPUComputePassEncoder | GPURenderPassEncoder;
export const NO_SLOT = -1;

const borrowedIds = new WeakMap<GPUQuerySet, number>();
let lastBorrowedId = 0;

function beginBorrowing(
  record: EncoderRecord,
  kind: CommandKind,
  label: number,
  writes: GPUComputePassTimestampWrites,
): void {
  const { querySet, beginningOfPassWriteIndex: begin = -1, endOfPassWriteIndex: end = -1 } = writes;
  let id = 0;
  if (querySet.type === 'timestamp' && Math.max(begin, end) < querySet.count) {
    id = borrowedIds.get(querySet) ?? ++lastBorrowedId;
    borrowedIds.set(querySet, id);
    (record.borrowed ??= new Map()).set(id, querySet);
  }
  record.session.c.passBeginBorrowing(record.id, kind, label, id, begin, end);
}

/** Tells the recorder of a pass. Returns where it is to write timestamps, if anywhere. */
export function announcePass(
  record: EncoderRecord,
  encoder: GPUCommandEncoder,
  kind: CommandKind,
  label: unknown,
  ownWrites: GPUComputePassTimestampWrites | undefined,
): GPUComputePassTimestampWrites | undefined {
  const { session } = record;
  endCopies(record, encoder);
  record.counts.pipeline = undefined;
  const labelId = session.names.ofText(label);
  if (ownWrites !== undefined) {
    beginBorrowing(record, kind, labelId, ownWrites);
    return undefined;
  }
  const slot = session.c.passBegin(record.id, kind, labelId);
  return slot === NO_SLOT ? undefined : session.querySets.writesOf(slot);
}

/** For a pass that was announced, or was about to be, and threw. */
export function cancelPass(record: EncoderRecord): void {
  if (!record.pass) record.session.c.passCancel(record.id);
}

export function pushGroup(record: EncoderRecord | undefined, label: unknown): void {
  record?.session.c.groupPush(record.id, record.session.names.ofText(String(label)));
}

export function popGroup(record: EncoderRecord | undefined): void {
  record?.session.c.groupPop(record.id);
}

export class Passes {
  readonly records = new RecentMap<Pass, EncoderRecord>();
  /** While a split pass is open, its patches must stay. */
  openSplits = 0;

  constructor(
    readonly encoders: Encoders,
    readonly metadata: Metadata,
    private readonly onSplitsClosed: () => void,
  ) {}

  /** Undefined for a pass that is not recorded, or that its encoder has left behind. */
  recordOf(pass: Pass): EncoderRecord | undefined {
    const record = this.records.get(pass);
    return record?.pass === pass ? record : undefined;
  }

  notePipeline(record: EncoderRecord | undefined, pipeline: Pipeline, isInBundle = false): void {
    if (!record) return;
    const { c, names, nowMs } = record.session;
    const facts = this.metadata.factsOf(pipeline);
    c.passPipeline(record.id, names.ofPipeline(pipeline, facts));
    if (!isInBundle) record.counts.usePipeline(pipeline, facts);
    if (facts.wasUsed) return;
    facts.wasUsed = true;
    const atMs = nowMs();
    c.noteCause(CauseKind.Compile, CauseSite.Pass, names.titleOf(pipeline), 0, 0, atMs, atMs);
  }

  noteBundle(record: EncoderRecord | undefined, bundle: GPURenderBundle): void {
    const usage = this.metadata.bundles.get(bundle);
    if (!usage) return;
    record?.counts.addBundle(usage.counts);
    usage.groupsByPipeline.forEach((_, pipeline) => {
      this.notePipeline(record, pipeline, true);
    });
  }

  end(pass: Pass, wasSplit: boolean): void {
    const record = this.records.take(pass);
    if (record?.pass === pass) {
      record.pass = undefined;
      record.session.c.passEnd(record.id);
    }
    if (wasSplit && --this.openSplits === 0) this.onSplitsClosed();
  }
}

export function patchEncoderGroups(patches: Patches, encoders: Encoders): void {
  const encoder = prototypeOf('GPUCommandEncoder');
  patches.method(
    encoder,
    'pushDebugGroup',
    (original) =>
      function (label: unknown) {
        forward(original, this, arguments);
        pushGroup(encoders.get(this), label);
      },
  );
  patches.method(
    encoder,
    'popDebugGroup',
    (original) =>
      function () {
        forward(original, this, arguments);
        popGroup(encoders.get(this));
      },
  );
}

/** The names of the methods of a kind of pass that are not among `known`. */
export function otherMethods(prototype: object | undefined, known: object): string[] {
  return Object.entries<{ value?: unknown }>(Object.getOwnPropertyDescriptors(prototype ?? {}))
    .filter(([key, { value }]) => typeof value === 'function' && !(key in known))
    .map(([key]) => key);
}
