// The agent in a page, a frame or a worker.
import { remoteProfile } from '../api/remote_profile.js';
import { PanelModel } from '../panel/model.js';
import { mountPanel } from '../panel/panel.js';
import { hasWebGpu } from '../probe/native.js';
import type { Probe } from '../probe/probe.js';
import { watchMarks } from './marks.js';
import { startRecorder } from './recorder.js';
import { offerSetup } from './setup.js';
import type { Send, Stay } from './stay.js';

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

export function runInBrowser(stay: Stay): void {
  const isPage = contextOf() === 'page';
  if (isPage && stay.options.awaitsStart) offerSetup(stay);
  if (stay.options.marks?.length) watchMarks(stay, stay.options.marks);
  if (!hasWebGpu()) {
    if (isPage && !isSecureContext && location.protocol === 'http:') stay.tell('insecure');
    return;
  }
  const probe = startRecorder(stay, () => ({ context: contextOf(), url: location.href }));
  if (typeof document === 'object') {
    stay.listen('visibilitychange', () => {
      probe.interrupt();
    });
    stay.listen('pagehide', () => {
      probe.abandon();
    });
  }
  const timeStamp = (console as Partial<Console>).timeStamp?.bind(console);
  stay.control.mark = (segmentAndOffsetMs) => {
    const [segment = '', offsetMs] = segmentAndOffsetMs.split(' ');
    for (let i = 0; i < MARK_COUNT; i++)
      timeStamp?.(`gpulap ${segment} ${String(probe.clock.nowMs() + Number(offsetMs))}`);
  };
  if (stay.options.panel && isPage && location.href !== 'about:blank')
    stay.control.reply = showPanel(probe, stay.send);
}
