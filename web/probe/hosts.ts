// How the host of another graphics API joins the web probe. The probe does not import one, so a
// bundle has only those that its entry point adds.
import type { ActionKind } from '../core/exports.js';
import type { DeviceFacts } from './devices.js';
import type { Activity } from './encoders.js';
import type { Clock } from './native.js';
import type { Session } from './session.js';

export type Canvas = HTMLCanvasElement | OffscreenCanvas;

/** A device of such a host. It must not keep the program's objects alive. */
export interface HostedDevice {
  /** Carries out a lap_action. */
  runAction(
    kind: ActionKind,
    set: number,
    firstQuery: number,
    queryCount: number,
    bytes: number,
  ): void;
  /** Before each poll of the recorder, for a host that has to ask for its results. */
  poll(): void;
  /** Never rejects. */
  whenDone(): Promise<unknown>;
}

export interface HostServices {
  activity: Activity;
  clock: Clock;
  /** `add` makes the device in the session that it is given. */
  addDevice(add: (session: Session) => DeviceFacts, canvas: Canvas): void;
  loseDevice(id: number, message: string): void;
  shaderFailed(message: string): void;
}

export interface Host {
  /** While it is not active, a host leaves the calls of a frame unpatched. */
  setActive(isActive: boolean): void;
  destroy(): void;
}

/** Each probe that is made from now on has these. */
export const hostMakers: ((services: HostServices) => Host)[] = [];
