// A realm that runs frame callbacks and has no device may be loading, may leave the GPU to a worker,
// or may use no GPU API at all. Only the command can tell (src/recording/receive/cpu_only.h), so the
// realm records its frames on trial, and holds them until it hears.
import type { Probe } from '../probe/probe.js';
import type { Connection } from './connection.js';

/** Fewer callbacks are no loop. */
const LEAST_FRAMES = 10;

export interface TrialHooks {
  tellPlace(): object;
  setSampling(isOn: boolean): void;
  tellOfCallback(name: string, callback: object): void;
}

export class Trial {
  private phase: 'before' | 'running' | 'told' | 'over' = 'before';
  private readonly callbacks = new Map<string, object>();

  constructor(
    private readonly connection: Connection,
    private readonly probe: Probe,
    private readonly hooks: TrialHooks,
  ) {
    connection.control.endTrial = (verdict) => {
      if (this.phase !== 'told') return;
      const keepsFrames = verdict === 'keep';
      if (keepsFrames) this.callbacks.forEach((each, name) => hooks.tellOfCallback(name, each));
      else hooks.setSampling(false);
      this.end();
      probe.endTrial(keepsFrames);
      probe.activeSession?.service();
    };
  }

  begin(): void {
    if (this.phase !== 'before') return;
    this.phase = 'running';
    this.probe.startOnTrial();
    if (this.probe.activeSession) this.hooks.setSampling(true);
  }

  end(): void {
    this.phase = 'over';
    this.callbacks.clear();
  }

  holdsFrames(frameCount: number): boolean {
    if (this.phase === 'running' && frameCount >= LEAST_FRAMES) {
      this.phase = 'told';
      this.connection.tell('animates', this.hooks.tellPlace());
    }
    return this.phase === 'running' || this.phase === 'told';
  }

  holdsCallback(name: string, callback: object): boolean {
    const isHeld = this.holdsFrames(0);
    if (isHeld) this.callbacks.set(name, callback);
    return isHeld;
  }
}
