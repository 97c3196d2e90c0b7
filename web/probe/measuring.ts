// Carries out a measurement (src/probe/panel/measure.h): runs held frames, on stand-in canvas
// textures.
import type { Measurement, MeasureOptions } from '../api/types.js';

import { detailIndex, MeasureAction } from '../core/exports.js';
import type { Frames } from './frames.js';
import type { Clock } from './native.js';
import type { Session } from './session.js';
import type { StandIns } from './stand_ins.js';

const WAIT_MS = 2;

export class NoFrameError extends Error {}

export interface MeasureHost {
  session: Session;
  frames: Frames;
  standIns: StandIns;
  clock: Clock;
  /** The page has been restored. */
  ended(): void;
}

export interface Measuring {
  result: Promise<Measurement>;
  /** Restores the page at once, and rejects the result. */
  abort(reason: Error): void;
}

/** A passive measurement lets the program pace its own frames. */
export function startMeasuring(
  host: MeasureHost,
  { seconds = 0, dt = 0, detail = 'dispatch' }: MeasureOptions,
  isPassive: boolean,
): Measuring {
  const { session, frames, standIns, clock } = host;
  const { c } = session;
  // A timer would wait 4 ms between frames.
  const channel = typeof MessageChannel === 'function' ? new MessageChannel() : undefined;
  let wake: (() => void) | undefined;
  let isOver = false;
  let abort: Measuring['abort'] | undefined;

  function nextTask(delayMs: number): Promise<void> {
    return new Promise((resolve) => {
      if (delayMs) wake = resolve;
      if (delayMs || !channel) {
        clock.after(delayMs, resolve);
      } else {
        channel.port1.onmessage = () => {
          resolve();
        };
        channel.port2.postMessage(0);
      }
    });
  }

  function restore(): void {
    if (isOver) return;
    isOver = true;
    channel?.port1.close();
    c.measureEnd(clock.nowMs());
    standIns.remove();
    frames.release();
    host.ended();
  }

  async function runFrame(dtMs: number): Promise<void> {
    frames.drive(dtMs);
    // An async callback submits after it has returned.
    await nextTask(0);
    void session.whenGpuIsDone().then(() => {
      if (!isOver) c.measureFrameDone(clock.nowMs());
      wake?.();
    });
  }

  async function run(): Promise<Measurement | undefined> {
    const dtMs = c.measureBegin(seconds, dt, detailIndex(detail), +isPassive, clock.nowMs());
    if (!isPassive) {
      frames.hold();
      standIns.apply();
    }
    // The caller may be inside a frame.
    await nextTask(0);
    while (!isOver) {
      const action: MeasureAction = c.measureStep(+frames.hasFrame(), clock.nowMs());
      if (action === MeasureAction.NoFrame)
        throw new NoFrameError('No frame ran within two seconds, so there is nothing to measure.');
      if (action === MeasureAction.Finished) {
        c.measureJson();
        return JSON.parse(session.core.takeText()) as Measurement;
      }
      if (action === MeasureAction.Wait) session.service();
      await (action === MeasureAction.Wait ? nextTask(WAIT_MS) : runFrame(dtMs));
    }
    return undefined;
  }

  const result = new Promise<Measurement>((resolve, reject) => {
    abort = (reason) => {
      restore();
      reject(reason);
    };
    run().then((measurement) => {
      restore();
      if (measurement) resolve(measurement);
    }, abort);
  });
  return { result, abort: (reason) => abort?.(reason) };
}
