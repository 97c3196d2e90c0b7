// The agent under Node, whose WebGPU is Dawn's add-on, and under Deno, which has its own.
import { hasWebGpu } from '../probe/native.js';
import { forward, Patches, prototypeOf, useClasses } from '../probe/patches.js';
import { startRecorder } from './recorder.js';
import type { Stay } from './stay.js';

interface Runtime {
  Deno?: object;
  process?: {
    versions?: { node?: string };
    env: Record<string, string | undefined>;
    argv: string[];
    on(event: 'exit', listener: () => void): unknown;
    off(event: 'exit', listener: () => void): unknown;
  };
}

const ORDERS_PERIOD_MS = 20;
/** Longer than the recorder goes between readbacks. */
const LINGER_MS = 300;
const SAVE_WAIT_MS = 3000;
const MOST_SAVES = 4;
const runtime = globalThis as Runtime;
const { setTimeout } = globalThis;

export function isScriptRuntime(): boolean {
  return typeof document !== 'object' && !!(runtime.Deno ?? runtime.process?.versions?.node);
}

/** These runtimes run the debugger's code in the middle of the program's, or of the recorder's. So orders wait for a turn of the event loop. */
function deferOrders(stay: Stay, names: string[]): void {
  const orders: (() => void)[] = [];
  for (const name of names) {
    const method = stay.control[name];
    stay.control[name] = (argument) => {
      orders.push(() => method?.(argument));
    };
  }
  stay.every(ORDERS_PERIOD_MS, () => {
    for (const order of orders.splice(0)) order();
  });
}

/** A script that ends right after a submit stays just long enough for its times to be read. */
function lingerAfterSubmits(patches: Patches): void {
  let timer: { refresh?(): void } | undefined;
  patches.method(
    prototypeOf('GPUQueue'),
    'submit',
    (original) =>
      function () {
        if (timer?.refresh) timer.refresh();
        else timer = setTimeout(() => (timer = undefined), LINGER_MS);
        return forward(original, this, arguments);
      },
  );
}

function record(stay: Stay): void {
  const patches = new Patches();
  lingerAfterSubmits(patches);
  const probe = startRecorder(
    stay,
    () => ({ context: runtime.Deno ? 'deno' : 'node', url: runtime.process?.argv[1] ?? '' }),
    patches,
  );
  deferOrders(stay, ['stop', 'abandon', 'measure', 'leave']);
  const abandon = (): void => {
    probe.abandon();
  };
  if (runtime.Deno) {
    stay.listen('unload', abandon);
    saveBeforeEnds(stay, abandon);
  } else {
    runtime.process?.on('exit', abandon);
    stay.onLeaving(() => runtime.process?.off('exit', abandon));
  }
}

/** Deno does not wait for the debugger after an uncaught error, nor when a worker closes. */
function saveBeforeEnds(stay: Stay, abandon: () => void): void {
  const now = performance.now.bind(performance);
  let askedCount = 0;
  let savedCount = 0;
  stay.control.saved = () => {
    savedCount++;
  };
  function save(): void {
    if (askedCount === MOST_SAVES) return;
    askedCount++;
    stay.tell('may_end');
    for (const endMs = now() + SAVE_WAIT_MS; savedCount < askedCount && now() < endMs;);
  }
  stay.listen('error', save);
  stay.listen('unhandledrejection', save);
  const patches = new Patches();
  if ('WorkerGlobalScope' in globalThis)
    patches.method<object>(
      globalThis,
      'close',
      (original) =>
        function () {
          abandon();
          save();
          return forward(original, this, arguments);
        },
    );
  patches.apply();
  stay.onLeaving(() => {
    patches.remove();
  });
}

function recordIfDawn(stay: Stay, exported: unknown): boolean {
  const classes = (exported as { globals?: { GPUDevice?: unknown } } | undefined)?.globals;
  if (!classes?.GPUDevice) return false;
  useClasses(classes);
  record(stay);
  return true;
}

function awaitDawn(stay: Stay): void {
  const patches = new Patches();
  patches.method<object>(
    runtime.process,
    'dlopen',
    (original) =>
      function (module?: { exports?: unknown }) {
        const result = forward(original, this, arguments);
        if (recordIfDawn(stay, module?.exports)) patches.remove();
        return result;
      },
  );
  patches.apply();
  stay.onLeaving(() => {
    patches.remove();
  });
}

export function runInScriptRuntime(stay: Stay): void {
  const { nodeOptions, modules = {} } = stay.options;
  const { process } = runtime;
  // The program's own children must not wait for a debugger.
  if (process && nodeOptions === null) delete process.env.NODE_OPTIONS;
  else if (process && nodeOptions !== undefined) process.env.NODE_OPTIONS = nodeOptions ?? '';
  const isLoaded = Object.entries(modules).some(
    ([path, { exports }]) => path.endsWith('.node') && recordIfDawn(stay, exports),
  );
  if (isLoaded) return;
  if (hasWebGpu()) record(stay);
  else awaitDawn(stay);
}
