// Tells the recorder when the program's code runs: in frame callbacks, in the promise reactions that
// they set off, and after a wait for the GPU.
import { CountKind } from '../core/exports.js';
import type { Activity } from './encoders.js';
import { forward, prototypeOf, type Method, type Patches } from './patches.js';

const SETTLED = Promise.resolve();
const MAP_READ = 1;
/**
 * Nothing tells when a task's promise reactions are over. So the probe queues reactions of its own,
 * which take turns with the program's, until a round of them takes hardly longer than the
 * shortest so far. The limit on rounds makes sure that the page's event loop gets its turn.
 */
const ROUND_TURNS = 48;
const QUIET_ROUND_MS = 0.15;
const MOST_ROUNDS = 32;

export class CpuTime {
  private depth = 0;
  /** Of the code that runs, or whose reactions do. */
  private runningName = '';
  private turnsLeft = 0;
  private roundBeganMs = 0;
  private roundsLeft = 0;
  private shortestRoundMs = Infinity;
  private waitCount = 0;

  constructor(
    private readonly activity: Activity,
    private readonly sawCallback?: (name: string, callback: object) => void,
  ) {}

  /** Runs a frame callback, whose first argument is its timestamp. */
  runCallback(
    callback: Method<unknown>,
    args: unknown[],
    name: string,
    requestedMs?: number,
  ): unknown {
    const { session } = this.activity;
    if (!session || this.depth) return forward(callback, undefined, args);
    this.sawCallback?.(name, callback);
    const nowMs = session.nowMs();
    this.runningName = name;
    session.c.callbackBegin(
      nowMs,
      requestedMs ?? nowMs,
      Number(args[0]),
      session.names.ofText(name),
    );
    this.depth++;
    try {
      return forward(callback, undefined, args);
    } finally {
      this.depth--;
      this.beginRound(session.nowMs());
    }
  }

  /** A call to the GPU. Outside callbacks, the first of a task may begin a run. */
  noteWork(startMs?: number): void {
    const { session } = this.activity;
    if (this.depth || this.turnsLeft || !session) return;
    const nowMs = session.nowMs();
    session.c.taskBegin(startMs ?? nowMs);
    this.beginRound(nowMs);
  }

  private beginRound(nowMs: number, roundsLeft = MOST_ROUNDS): void {
    this.roundsLeft = roundsLeft;
    if (!this.turnsLeft) void SETTLED.then(this.takeTurn);
    this.turnsLeft = ROUND_TURNS;
    this.roundBeganMs = nowMs;
  }

  private readonly takeTurn = (): void => {
    if (--this.turnsLeft) {
      void SETTLED.then(this.takeTurn);
      return;
    }
    const { session } = this.activity;
    const nowMs = session?.nowMs() ?? 0;
    const roundMs = Math.max(nowMs - this.roundBeganMs, 0);
    this.shortestRoundMs = Math.min(this.shortestRoundMs, roundMs);
    if (this.roundsLeft && roundMs > QUIET_ROUND_MS + 2 * this.shortestRoundMs) {
      this.beginRound(nowMs, this.roundsLeft - 1);
      return;
    }
    this.runningName = '';
    if (session?.c.callbackEnd(nowMs)) session.service();
  };

  /** The program gets a promise that settles as the given one does, so a rejection stays unhandled. */
  private follow<Result>(wait: Promise<Result>, buffer?: GPUBuffer, bytes = 0): Promise<Result> {
    const { session } = this.activity;
    if (!session) return wait;
    const name = this.runningName;
    const startMs = session.nowMs();
    const resume = (): void => {
      session.c.openWaits(--this.waitCount);
      if (!this.activity.session) return;
      const nowMs = session.nowMs();
      session.c.noteWait(
        buffer && bytes ? session.resources.nameOf(buffer) : 0,
        bytes,
        startMs,
        nowMs,
      );
      session.c.continuationBegin(nowMs, session.names.ofText((this.runningName = name)));
      this.beginRound(nowMs);
    };
    session.c.openWaits(++this.waitCount);
    return wait.then(
      (result) => {
        resume();
        return result;
      },
      (error: unknown) => {
        resume();
        throw error;
      },
    );
  }

  patchWaits(patches: Patches): void {
    const { activity } = this;
    const follow = this.follow.bind(this);
    function noteWait(): void {
      if (activity.session?.c.programWaits()) activity.session.service();
    }
    patches.method<GPUBuffer, Promise<undefined>>(
      prototypeOf('GPUBuffer'),
      'mapAsync',
      (original) =>
        function (mode: unknown, offset: unknown = 0, size?: unknown) {
          const isRead = mode === MAP_READ;
          let bytes = 0;
          try {
            bytes = Number(size ?? this.size - Number(offset)) || 0;
          } catch {
            // WebGPU rejects such a call itself.
          }
          activity.session?.c.countWork(
            isRead ? CountKind.ReadbackBytes : CountKind.UploadBytes,
            bytes,
          );
          if (!isRead) return forward(original, this, arguments);
          noteWait();
          return follow(forward(original, this, arguments), this, bytes);
        },
    );
    patches.method<GPUQueue, Promise<undefined>>(
      prototypeOf('GPUQueue'),
      'onSubmittedWorkDone',
      (original) =>
        function () {
          noteWait();
          return follow(forward(original, this, arguments));
        },
    );
  }
}
