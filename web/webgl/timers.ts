// One context's timer queries. It carries out the recorder's actions, with a query for each slot
// (src/probe/recorder/lengths.h). WebGL tells of results only when asked, so it polls for them.
import { ActionKind, LengthVerdict } from '../core/exports.js';
import type { HostedDevice } from '../probe/hosts.js';
import type { Clock } from '../probe/native.js';
import { forward, type Method } from '../probe/patches.js';
import type { GlContext } from './contexts.js';
import type { Extension } from './extensions.js';
import { GL, isWebGl2 } from './gl.js';

const LEAST_POLL_MS = 4;
/** How late a fence may be seen, as a share of the wait. */
const FENCE_ERROR = 1 / 16;
const STAMP_BYTES = 8;
const WORDS_A_SLOT = 4;

/** The calls that both versions have, under other names. */
interface Queries {
  create(): WebGLQuery | null;
  remove(query: WebGLQuery): void;
  begin(target: GL, query: WebGLQuery): void;
  end(target: GL): void;
  current(target: GL, name: GL): WebGLQuery | null;
  read(query: WebGLQuery, name: GL): unknown;
}

interface Timer {
  query: WebGLQuery;
  /** Its place among all of the context's timings, from 1. It is 0 once it has been read. */
  serial: number;
}

interface TimerSet {
  timers: (Timer | undefined)[];
  /** Of the next read: each timer, by the place of its answer. */
  resolved: Map<number, Timer | undefined>;
  readBytes: number;
}

function queriesOf({ gl, native }: GlContext, extension: Extension): Queries {
  const [self, methods, suffix] = isWebGl2(gl)
    ? [gl, native, '']
    : [extension.object, extension.native, 'EXT'];
  const bound = (name: string): never => {
    const method = (methods as Record<string, Method<object>>)[name + suffix] as Method<object>;
    return ((...args: unknown[]) => forward(method, self, args)) as never;
  };
  return {
    create: bound('createQuery'),
    remove: bound('deleteQuery'),
    begin: bound('beginQuery'),
    end: bound('endQuery'),
    current: bound('getQuery'),
    read: bound(suffix ? 'getQueryObject' : 'getQueryParameter'),
  };
}

export class Timers {
  readonly exist: boolean;
  private readonly queries: Queries | undefined;
  private readonly sets = new Map<number, TimerSet>();
  private readonly setSlots: number;
  private isRunning = false;
  private serial = 0;
  private lastDisjointSerial = 0;
  private owesDisjoint = false;

  constructor(
    private readonly context: GlContext,
    private readonly clock: Clock,
    extension: Extension | undefined,
  ) {
    this.queries = extension && queriesOf(context, extension);
    this.exist = !!extension;
    this.setSlots = context.session.c.setQueries() / 2;
  }

  /** Whether a timer of the program's is running. */
  areTaken(): boolean {
    return !this.isRunning && !!this.queries?.current(GL.TIME_ELAPSED, GL.CURRENT_QUERY);
  }

  /** Ends the timer that runs, and starts that of the slot. */
  begin(slot: number): void {
    this.end();
    const timers = this.sets.get(Math.floor(slot / this.setSlots))?.timers;
    const query = timers && (timers[slot % this.setSlots]?.query ?? this.queries?.create());
    if (!query) return;
    timers[slot % this.setSlots] = { query, serial: ++this.serial };
    this.queries?.begin(GL.TIME_ELAPSED, query);
    this.isRunning = true;
  }

  end(): void {
    if (this.isRunning) this.queries?.end(GL.TIME_ELAPSED);
    this.isRunning = false;
  }

  /** Reading the flag resets it, so the probe and the program each get what the other has read. */
  shareDisjoint(isDisjoint: boolean): boolean {
    if (isDisjoint) this.lastDisjointSerial = this.serial;
    const owed = this.owesDisjoint;
    this.owesDisjoint = false;
    return isDisjoint || owed;
  }

  /** Calls `done` once the GPU has done the work so far, or at once if that cannot be known. */
  whenDone(done: (isKnown: boolean) => void): void {
    const isDone = this.insertFence();
    const { clock } = this;
    const startMs = clock.nowMs();
    const check = (): void => {
      const isLost = !isDone || this.isLost();
      if (isLost || isDone()) done(!isLost);
      else clock.after(Math.max((clock.nowMs() - startMs) * FENCE_ERROR, LEAST_POLL_MS), check);
    };
    check();
  }

  /** Answers the reads whose results have come, and takes their sets out of `readSets`. */
  poll(readSets: Set<number>): void {
    for (const id of readSets)
      if (this.read(id, this.sets.get(id) as TimerSet)) readSets.delete(id);
  }

  runAction(kind: ActionKind, id: number, firstQuery: number, count: number, bytes: number): void {
    const set = this.sets.get(id);
    if (kind === ActionKind.CreateSet) {
      if (!this.sets.size) this.checkDisjoint();
      this.sets.set(id, { timers: [], resolved: new Map(), readBytes: 0 });
      this.context.session.c.setCreated(id, 1);
    } else if (kind === ActionKind.Resolve) {
      for (let slot = 0; slot < count / 2; slot++)
        set?.resolved.set(bytes / STAMP_BYTES / 2 + slot, set.timers[firstQuery / 2 + slot]);
    } else if (kind === ActionKind.Read) {
      if (set) set.readBytes = bytes;
    } else {
      this.sets.delete(id);
      for (const timer of this.isLost() ? [] : (set?.timers ?? []))
        if (timer) this.queries?.remove(timer.query);
    }
  }

  /** From now on it makes no call, since a restored context rejects the old objects. */
  abandon(): void {
    this.isLost = () => true;
    this.isRunning = false;
  }

  private isLost(): boolean {
    return this.context.native.isContextLost.call(this.context.gl);
  }

  private checkDisjoint(): void {
    if (!this.isLost())
      this.owesDisjoint = this.shareDisjoint(!!this.context.parameter(GL.GPU_DISJOINT));
  }

  /** Returns a function that tells whether the GPU has passed the fence. */
  private insertFence(): (() => boolean) | undefined {
    const { gl, native } = this.context;
    const { queries } = this;
    if (this.isLost()) return undefined;
    if (isWebGl2(gl)) {
      const sync = native.fenceSync.call(gl, GL.SYNC_GPU_COMMANDS_COMPLETE, 0);
      if (!sync) return undefined;
      native.flush.call(gl);
      return () => {
        if (native.getSyncParameter.call(gl, sync, GL.SYNC_STATUS) === GL.UNSIGNALED) return false;
        native.deleteSync.call(gl, sync);
        return true;
      };
    }
    // The first version has no fences, but an empty timer is answered in its turn.
    const query = !this.areTaken() && queries?.create();
    if (!queries || !query) return undefined;
    queries.begin(GL.TIME_ELAPSED, query);
    queries.end(GL.TIME_ELAPSED);
    return () => {
      if (!queries.read(query, GL.QUERY_RESULT_AVAILABLE)) return false;
      queries.remove(query);
      return true;
    };
  }

  /** Returns false while a result is missing. */
  private read(id: number, { resolved, readBytes }: TimerSet): boolean {
    const { c, core, nowMs } = this.context.session;
    const queries = this.queries as Queries;
    const words = new Uint32Array(readBytes / Uint32Array.BYTES_PER_ELEMENT);
    const isLost = this.isLost();
    if (!isLost) {
      // The newest first, as it is the last to come.
      for (const timer of Array.from(resolved.values()).reverse())
        if (timer?.serial && !queries.read(timer.query, GL.QUERY_RESULT_AVAILABLE)) return false;
      this.checkDisjoint();
      resolved.forEach((timer, place) => {
        if (!timer?.serial) return;
        const lengthNs = Number(queries.read(timer.query, GL.QUERY_RESULT));
        const isValid = timer.serial > this.lastDisjointSerial;
        const verdict = isValid ? LengthVerdict.Valid : LengthVerdict.Disjoint;
        words.set([verdict, 0, lengthNs, lengthNs / 2 ** 32], place * WORDS_A_SLOT);
        timer.serial = 0;
      });
    }
    resolved.clear();
    c.readbackDone(id, +(!isLost && core.putBytes(words.buffer)), nowMs());
    return true;
  }
}

/** A context that the program has dropped is lost. */
export function hostedDevice({ timers, session, device }: GlContext): HostedDevice {
  const reference = new WeakRef(timers);
  const readSets = new Set<number>();
  return {
    runAction(kind, set, ...rest) {
      if (kind === ActionKind.Read) readSets.add(set);
      if (kind === ActionKind.CreateSet && !reference.deref()) session.c.setCreated(set, 0);
      reference.deref()?.runAction(kind, set, ...rest);
    },
    poll() {
      const alive = reference.deref();
      if (alive) {
        alive.poll(readSets);
        return;
      }
      session.c.deviceLost(device);
      for (const set of readSets) session.c.readbackDone(set, 0, session.nowMs());
      readSets.clear();
    },
    whenDone: () =>
      new Promise((resolve) => {
        const alive = reference.deref();
        if (alive) alive.whenDone(resolve);
        else resolve(false);
      }),
  };
}
