// The agent in a page, a frame or a worker.
import { remoteProfile } from '../api/remote_profile.js';
import { PanelModel } from '../panel/model.js';
import { mountPanel } from '../panel/panel.js';
import { hasWebGpu } from '../probe/native.js';
import { hostMakers } from '../probe/hosts.js';
import type { Probe } from '../probe/probe.js';
import { createWebGlHost } from '../webgl/host.js';
import { watchMarks } from './marks.js';
import { startRecorder, type Place } from './recorder.js';
import { offerSetup } from './setup.js';
import { preferWebAssembly } from './webassembly.js';
import { CONTROL, type Send, type Connection } from './connection.js';

type Owner = Window & { [CONTROL]?: { adopt?: (other: Window) => void } };

/** The reader takes the best: the first is slow, and any may be interrupted. */
const MARK_COUNT = 5;

function contextOf(): string {
  if (typeof window === 'object') return window === window.top ? 'page' : 'frame';
  if ('SharedWorkerGlobalScope' in globalThis) return 'shared_worker';
  return 'ServiceWorkerGlobalScope' in globalThis ? 'service_worker' : 'worker';
}

/** The command has the frames of every realm, so the panel asks it. Returns where its replies go. */
function showPanel(probe: Probe, send: Send): Send {
  const listeners = new Set<Send>();
  const profile = remoteProfile({
    send,
    listen(receive) {
      listeners.add(receive);
      return () => listeners.delete(receive);
    },
  });
  // The page's storage is the program's, and a throw-away profile would not keep a place anyway.
  addEventListener(
    'DOMContentLoaded',
    () => mountPanel(new PanelModel(profile, probe.clock), { remembersPlace: false }),
    { once: true },
  );
  return (reply) => {
    listeners.forEach((receive) => {
      receive(reply);
    });
  };
}

/** This window's loop may draw with a device of the window that made it. Returns whether that listens. */
function offerFramesToOwner(): boolean {
  try {
    const owner = (window.opener as Window | null) ?? window.parent;
    const adopt = owner === window ? undefined : (owner as Owner)[CONTROL]?.adopt;
    adopt?.(window);
    return !!adopt;
  } catch {
    // It has another origin.
    return false;
  }
}

export function runInBrowser(connection: Connection): void {
  const isPage = contextOf() === 'page';
  if (isPage && connection.options.awaitsStart) offerSetup(connection);
  if (connection.options.marks?.length) watchMarks(connection, connection.options.marks);
  // A worklet has no frames.
  if (typeof location !== 'object') return;
  if (isPage && !hasWebGpu() && !isSecureContext && location.protocol === 'http:')
    connection.tell('insecure');
  preferWebAssembly();
  hostMakers.push(createWebGlHost);
  const hasOwner = typeof window === 'object' && offerFramesToOwner();
  const placeOf = (): Place => ({ context: contextOf(), url: location.href });
  const probe = startRecorder(connection, placeOf, undefined, !hasOwner);
  if (typeof document === 'object') {
    connection.listen('visibilitychange', () => {
      probe.interrupt();
    });
    // Once a navigation commits, the page's messages may no longer reach the command.
    connection.listen('beforeunload', () => {
      probe.activeSession?.c.expectEnd(probe.clock.nowMs());
      probe.activeSession?.service();
      connection.control.endSampling?.('');
    });
    connection.listen('pagehide', () => {
      // A popup's first document is empty, and hands its window on to the page that it loads.
      if (probe.activeSession) probe.abandon();
    });
  }
  Object.assign(connection.control, { adopt: probe.adopt.bind(probe) });
  const timeStamp = (console as Partial<Console>).timeStamp?.bind(console);
  connection.control.mark = (segmentAndOffsetMs) => {
    const [segment = '', offsetMs] = segmentAndOffsetMs.split(' ');
    for (let i = 0; i < MARK_COUNT; i++)
      timeStamp?.(`gpulap ${segment} ${String(probe.clock.nowMs() + Number(offsetMs))}`);
  };
  if (connection.options.panel && isPage && location.href !== 'about:blank')
    connection.control.reply = showPanel(probe, connection.send);
}
