// What `gpulap record` injects into every page, frame and worker, before their own scripts.
// It records from the start, and talks to src/session/realms.c through a CDP binding: a message
// is a JSON object, or else a chunk of packed frames. The command calls the methods of `control`.
import { messageOf, remoteProfile } from '../api/remote_profile.js';
import type { Detail } from '../api/types.js';
import { PanelModel } from '../panel/model.js';
import { mountPanel } from '../panel/panel.js';
import { NoFrameError } from '../probe/measuring.js';
import { hasWebGpu } from '../probe/native.js';
import { forward, Patches, prototypeOf } from '../probe/patches.js';
import { Probe } from '../probe/probe.js';

/** Set in the scope that the command wraps around this script. */
declare const gpulapOptions: { binding: string; detail: Detail; panel?: boolean };

type Send = (message: string) => void;

const CONTROL = Symbol.for('gpulap.agent');
/** The first frame is often set-up work, so a later one is captured too. */
const SECOND_CAPTURE_MS = 1000;
const scope = globalThis as Record<PropertyKey, unknown>;
const { stringify } = JSON;
const timeStamp = (console as Partial<Console>).timeStamp?.bind(console);
/** The reader takes the best: the first is slow, and any may be interrupted. */
const MARK_COUNT = 5;

function contextOf(): string {
  if (typeof window === 'object') return window === window.top ? 'page' : 'frame';
  if ('SharedWorkerGlobalScope' in scope) return 'shared_worker';
  return 'ServiceWorkerGlobalScope' in scope ? 'service_worker' : 'worker';
}

function describeDevice(
  id: number,
  { label, adapterInfo }: GPUDevice,
  hasTimestamps: boolean,
): object {
  const { vendor, architecture, device, description, isFallbackAdapter } = adapterInfo;
  return {
    id,
    label,
    adapter: {
      vendor,
      architecture,
      device,
      description,
      fallback: isFallbackAdapter,
      timestamp_query: hasTimestamps,
    },
    context: contextOf(),
    url: location.href,
    time_origin_ms: performance.timeOrigin,
  };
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

async function measure(probe: Probe): Promise<object> {
  try {
    const measurement = await probe.measure({}).catch((error: unknown) => {
      if (error instanceof NoFrameError) return probe.measure({}, true);
      throw error;
    });
    return { answer: { measurement } };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

function run(send: Send): void {
  const tell = (type: string, facts?: object): void => {
    send(stringify({ type, ...facts }));
  };
  if (!hasWebGpu()) {
    if (contextOf() === 'page' && !isSecureContext && location.protocol === 'http:')
      tell('insecure');
    return;
  }

  let graphCount = 0;
  const probe: Probe = new Probe({
    takeFrames({ c, core }) {
      if (c.takeChunk()) send(core.takeText());
    },
    graph(json) {
      send(`{"type":"graph","answer":${json}}`);
      if (++graphCount === 1)
        probe.clock.after(SECOND_CAPTURE_MS, () => {
          probe.requestGraph(false);
        });
    },
    device(id, device, hasTimestamps) {
      tell('device', describeDevice(id, device, hasTimestamps));
      if (id === 1) probe.requestGraph(false);
    },
    deviceLost(id, { reason, message }) {
      tell('lost', { id, reason, message });
    },
    drained() {
      tell('drained');
    },
  });
  probe.setDetail(gpulapOptions.detail);
  probe.start();

  const patches = new Patches();
  patches.method<GPU, Promise<GPUAdapter | null>>(
    prototypeOf('GPU'),
    'requestAdapter',
    (original) =>
      function () {
        return forward(original, this, arguments).then((adapter) => {
          tell(adapter ? 'adapter' : 'no_adapter');
          return adapter;
        });
      },
  );
  patches.apply();

  if (typeof document === 'object') {
    addEventListener(
      'visibilitychange',
      () => {
        probe.interrupt();
      },
      true,
    );
    addEventListener(
      'pagehide',
      () => {
        probe.abandon();
      },
      true,
    );
  }
  const control = {
    stop: () => {
      probe.stop();
    },
    abandon: () => {
      probe.abandon();
    },
    detail: (detail: Detail) => {
      probe.setDetail(detail);
    },
    mark: (segmentAndOffsetMs: string) => {
      const [segment = '', offsetMs] = segmentAndOffsetMs.split(' ');
      for (let i = 0; i < MARK_COUNT; i++)
        timeStamp?.(`gpulap ${segment} ${String(probe.clock.nowMs() + Number(offsetMs))}`);
    },
    capture: () => {
      probe.requestGraph(true);
    },
    measure: () =>
      void measure(probe).then((outcome) => {
        tell('measured', outcome);
      }),
    reply:
      gpulapOptions.panel && contextOf() === 'page' && location.href !== 'about:blank'
        ? showPanel(probe, send)
        : undefined,
  };
  Object.defineProperty(scope, CONTROL, { value: control });
}

const binding = scope[gpulapOptions.binding];
Reflect.deleteProperty(scope, gpulapOptions.binding);
if (typeof binding === 'function' && !(CONTROL in scope)) run(binding as Send);
