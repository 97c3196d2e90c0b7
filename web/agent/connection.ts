// What the parts of the agent share: the way to the command, and all that must be undone to leave.
import type { Detail } from '../api/types.js';

export interface AgentOptions {
  binding: string;
  detail: Detail;
  /** Captured frames hold the source of their shaders. */
  shaders?: boolean;
  panel?: boolean;
  /** The recording starts later: after set-up steps, or at a mark. */
  awaitsStart?: boolean;
  /** The names of the marks that start and stop it. */
  marks?: string[];
  /** In a process that gpulap did not start. */
  guest?: boolean;
  /** What NODE_OPTIONS was before the command added to it. */
  nodeOptions?: string | null;
  /** Node's `require.cache`. */
  modules?: Record<string, { exports?: unknown }>;
}

export type Send = (message: string) => void;

/** Where the global object has the connection's `control`. */
export const CONTROL = Symbol.for('gpulap.agent');

const { stringify } = JSON;
const { setInterval, clearInterval } = globalThis;
const LEASE_TICK_MS = 1000;
const LEASE_TICKS = 8;

export class Connection {
  /** The methods that the command calls. Each takes a string. */
  readonly control: Record<string, ((argument: string) => unknown) | undefined> = {};
  private readonly undoings: (() => void)[] = [];

  constructor(
    readonly options: AgentOptions,
    readonly send: Send,
  ) {}

  tell(type: string, facts?: object): void {
    this.send(stringify({ type, ...facts }));
  }

  onLeaving(undo: () => void): void {
    this.undoings.unshift(undo);
  }

  listen(type: string, listener: () => void): void {
    addEventListener(type, listener, true);
    this.onLeaving(() => {
      removeEventListener(type, listener, true);
    });
  }

  /** The timer does not keep a process alive. */
  every(periodMs: number, work: () => void): void {
    const timer = setInterval(work, periodMs);
    (timer as { unref?: () => void }).unref?.();
    this.onLeaving(() => {
      clearInterval(timer);
    });
  }

  /** Leaves when told to, or when the command has not been heard for a while. Ticks, not time, so that a sleep is no silence. */
  beGuest(): void {
    let quietTicks = 0;
    const leave = (): void => {
      for (const undo of this.undoings.splice(0)) undo();
      this.tell('left');
    };
    this.control.leave = leave;
    this.control.renew = () => {
      quietTicks = 0;
    };
    this.every(LEASE_TICK_MS, () => {
      if (++quietTicks > LEASE_TICKS) leave();
    });
    this.tell('guest');
  }
}
