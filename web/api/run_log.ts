// All frames of one recording, packed, until they are saved as a capture.
import type { Probe } from '../probe/probe.js';
import type { RunFacts, Writer } from './capture_writer.js';

/** The writer is loaded at this many blocks. If it cannot be, the oldest go at twice as many. */
const FOLDING_BLOCKS = 64;
const [DRAIN_STEP_MS, MOST_DRAIN_STEPS] = [10, 300];

export class RunLog {
  private readonly blocks: ArrayBuffer[] = [];
  private writer: Promise<Writer> | undefined;

  constructor(private readonly probe: Probe) {}

  private loadWriter(): Promise<Writer> {
    return (this.writer ??= import('./capture_writer.js').then((module) => module.createWriter()));
  }

  /** Call it after frames were taken. */
  takeBlock(isLast = false): void {
    const { c, core } = this.probe.session;
    if (!c.liveTakeBlock(+isLast)) return;
    if (this.blocks.push(core.output().slice().buffer) >= FOLDING_BLOCKS)
      this.loadWriter()
        .then((writer) => writer.fold(this.blocks))
        .catch(() => this.blocks.splice(0, this.blocks.length - 2 * FOLDING_BLOCKS));
  }

  /** After a stop it first waits for the frames that the GPU still has. */
  async save(facts: RunFacts, detail: number, isRecording: () => boolean): Promise<string> {
    const writer = await this.loadWriter();
    const { session, clock } = this.probe;
    for (
      let step = 0;
      step < MOST_DRAIN_STEPS && !isRecording() && session.c.pendingFrames();
      step++
    )
      await new Promise<void>((resolve) => clock.after(DRAIN_STEP_MS, resolve));
    this.takeBlock(true);
    return writer.save(this.blocks, facts, detail);
  }
}
