// Runs the probe for the command.
import { messageOf } from '../api/remote_profile.js';
import type { Detail } from '../api/types.js';
import { CountKind } from '../core/exports.js';
import type { Canvas } from '../probe/hosts.js';
import { NoFrameError } from '../probe/measuring.js';
import { forward, Patches, prototypeOf } from '../probe/patches.js';
import { Probe } from '../probe/probe.js';
import { listenForErrors, patchErrors, type TellError } from './errors.js';
import { patchUserTiming } from './marks.js';
import { startSampling } from './sampling.js';
import { tellOfShortNames } from './short_names.js';
import { Trial } from './trial.js';
import type { Connection } from './connection.js';

/** The first frame is often set-up work, so a later one is captured too. */
const SECOND_CAPTURE_MS = 1000;
const MOST_CANVASES = 32;

/** What the segment's row says. */
export interface Place {
  context: string;
  url: string;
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

function tellOfAdapters(patches: Patches, connection: Connection): void {
  patches.method<GPU, Promise<GPUAdapter | null>>(
    prototypeOf('GPU'),
    'requestAdapter',
    (original) =>
      function () {
        connection.tell('asks_for_adapter');
        return forward(original, this, arguments).then((adapter) => {
          connection.tell(adapter ? 'adapter' : 'no_adapter');
          return adapter;
        });
      },
  );
}

/** `tellSize` tells the size of the largest canvas, if that has grown. */
function watchCanvases(
  patches: Patches,
  connection: Connection,
): { add: (canvas: Canvas) => void; tellSize: () => void } {
  const canvases: WeakRef<Canvas>[] = [];
  let toldPixels = 0;
  function add(canvas: Canvas | undefined): void {
    if (canvas && canvases.push(new WeakRef(canvas)) > MOST_CANVASES) canvases.shift();
  }
  patches.method(
    prototypeOf('GPUCanvasContext'),
    'configure',
    (original) =>
      function () {
        const result = forward(original, this, arguments);
        add(this.canvas);
        return result;
      },
  );
  function tellSize(): void {
    for (const canvas of canvases) {
      const { width = 0, height = 0 } = canvas.deref() ?? {};
      if (width * height <= toldPixels) continue;
      toldPixels = width * height;
      connection.tell('surface', { width, height });
    }
  }
  return { add, tellSize };
}

/**
 * `morePatches` go around the probe's own. With `mayLackDevice`, frame callbacks are recorded even
 * if the program uses no GPU API.
 */
export function startRecorder(
  connection: Connection,
  placeOf: () => Place,
  morePatches = new Patches(),
  mayLackDevice = false,
): Probe {
  let graphCount = 0;
  let isAdopting = false;
  const canvases = watchCanvases(morePatches, connection);
  let endSampling: (() => void) | undefined;
  function setSampling(isOn: boolean): void {
    if (!isOn) endSampling?.();
    if (!isOn) endSampling = undefined;
    else if (!connection.options.guest)
      endSampling ??= startSampling(connection, probe.clock.nowMs);
  }
  const tellPlace = (): object => ({ ...placeOf(), time_origin_ms: performance.timeOrigin });
  const tellOfCallback = tellOfShortNames(connection);
  const tellError: TellError = (facts) => {
    probe.activeSession?.c.countWork(CountKind.Errors, 1);
    connection.tell('gpu_error', facts);
  };
  const probe: Probe = new Probe({
    takeFrames({ c, core }) {
      if (!trial.holdsFrames(c.pendingFrames()) && c.takeChunk()) connection.send(core.takeText());
    },
    graph(json) {
      connection.send(`{"type":"graph","answer":${json}}`);
      canvases.tellSize();
      if (++graphCount === 1)
        probe.clock.after(SECOND_CAPTURE_MS, () => {
          probe.requestGraph(false);
        });
    },
    device(facts, device, canvas) {
      trial.end();
      connection.tell('device', { ...facts, ...tellPlace(), is_early: isAdopting });
      if (device) listenForErrors(connection, device, tellError);
      if (canvas) canvases.add(canvas);
      probe.session.c.countWork(CountKind.Errors, 0);
      setSampling(true);
      if (facts.id === 1 && !connection.options.awaitsStart) probe.requestGraph(false);
    },
    lacksDevice() {
      if (mayLackDevice) trial.begin();
    },
    shaderFailed(message) {
      tellError({ name: 'GPUPipelineError', message });
    },
    callback(name, callback) {
      if (!trial.holdsCallback(name, callback)) tellOfCallback(name, callback);
    },
    deviceLost(id, { reason, message }) {
      connection.tell('lost', { id, reason, message });
    },
    drained() {
      endSampling?.();
      connection.tell('drained');
    },
  });
  const trial = new Trial(connection, probe, { tellPlace, setSampling, tellOfCallback });
  probe.setDetail(connection.options.detail);
  probe.keepsShaders = !!connection.options.shaders;
  probe.start();

  tellOfAdapters(morePatches, connection);
  patchErrors(morePatches, tellError);
  patchUserTiming(morePatches, probe);
  // A device that was made before the agent came shows itself when it is used.
  // Deno's workers do not wait for it.
  if (connection.options.guest || 'Deno' in globalThis) {
    morePatches.method<GPUDevice, GPUCommandEncoder>(
      prototypeOf('GPUDevice'),
      'createCommandEncoder',
      (original) =>
        function () {
          if (Object.prototype.isPrototypeOf.call(prototypeOf('GPUDevice'), this)) {
            isAdopting = true;
            probe.session.idOf(this);
            isAdopting = false;
          }
          return forward(original, this, arguments);
        },
    );
  }
  morePatches.apply();
  connection.onLeaving(() => {
    morePatches.remove();
    probe.abandon();
    probe.destroy();
  });

  Object.assign(connection.control, {
    start: () => {
      probe.requestGraph(false);
    },
    stop: () => {
      connection.tell('stopping');
      probe.stop();
    },
    abandon: () => {
      connection.tell('stopping');
      probe.abandon();
    },
    detail: (detail: Detail) => {
      probe.setDetail(detail);
    },
    capture: () => {
      probe.requestGraph(true);
    },
    countError: () => probe.activeSession?.c.countWork(CountKind.Errors, 1),
    endSampling: () => endSampling?.(),
    measure: () => {
      endSampling?.();
      void measure(probe).then((outcome) => {
        connection.tell('measured', outcome);
      });
    },
  });
  return probe;
}
