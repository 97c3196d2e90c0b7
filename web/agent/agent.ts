// What `gpulap record` injects into every page, frame and worker, before their own scripts.
// It records from the start, and talks to src/session/realms.c through a CDP binding: a message
// is a JSON object, or else a chunk of packed frames.
import type { Detail } from '../core/exports.js';
import { hasWebGpu } from '../probe/native.js';
import { forward, Patches, prototypeOf } from '../probe/patches.js';
import { Probe } from '../probe/probe.js';

/** Set in the scope that the command wraps around this script. */
declare const gpulapOptions: { binding: string; detail: Detail };

const CONTROL = Symbol.for('gpulap.agent');
const scope = globalThis as Record<PropertyKey, unknown>;
const { stringify } = JSON;

function contextOf(): string {
  if (typeof window === 'object') return window === window.top ? 'page' : 'frame';
  if ('SharedWorkerGlobalScope' in scope) return 'shared_worker';
  return 'ServiceWorkerGlobalScope' in scope ? 'service_worker' : 'worker';
}

function run(send: (message: string) => void): void {
  const tell = (type: string, facts?: object): void => {
    send(stringify({ type, ...facts }));
  };
  if (!hasWebGpu()) {
    if (contextOf() === 'page' && !isSecureContext && location.protocol === 'http:')
      tell('insecure');
    return;
  }

  const probe = new Probe({
    chunk: send,
    device(id, device, adapter, hasTimestamps) {
      const { vendor, architecture, device: model, description, isFallbackAdapter } = adapter.info;
      tell('device', {
        id,
        label: device.label,
        adapter: {
          vendor,
          architecture,
          device: model,
          description,
          fallback: isFallbackAdapter,
          timestamp_query: hasTimestamps,
        },
        context: contextOf(),
        url: location.href,
        time_origin_ms: performance.timeOrigin,
      });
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
  Object.defineProperty(scope, CONTROL, {
    value: {
      stop: () => {
        probe.stop();
      },
      abandon: () => {
        probe.abandon();
      },
    },
  });
}

const binding = scope[gpulapOptions.binding];
Reflect.deleteProperty(scope, gpulapOptions.binding);
if (typeof binding === 'function' && !(CONTROL in scope)) run(binding as (message: string) => void);
