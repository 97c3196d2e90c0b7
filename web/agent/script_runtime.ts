// The agent under Node, whose WebGPU is Dawn's add-on, and under Deno, which has its own.
import { hasWebGpu } from '../probe/native.js';
import { forward, Patches, prototypeOf, useClasses } from '../probe/patches.js';
import { startRecorder } from './recorder.js';
import type { Connection } from './connection.js';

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
function deferOrders(connection: Connection, names: string[]): void {
  const orders: (() => void)[] = [];
  for (const name of names) {
    const method = connection.control[name];
    connection.control[name] = (argument) => {
      orders.push(() => method?.(argument));
    };
  }
  connection.every(ORDERS_PERIOD_MS, () => {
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
        else timer = setTimeout(() => (timer = undefined), LINGER_MS) as typeof timer;
        return forward(original, this, arguments);
      },
  );
}

function record(connection: Connection): void {
  const patches = new Patches();
  lingerAfterSubmits(patches);
  const probe = startRecorder(
    connection,
    () => ({ context: runtime.Deno ? 'deno' : 'node', url: runtime.process?.argv[1] ?? '' }),
    patches,
  );
  deferOrders(connection, ['stop', 'abandon', 'measure', 'leave']);
  const abandon = (): void => {
    probe.abandon();
  };
  if (runtime.Deno) {
    connection.listen('unload', abandon);
    saveBeforeEnds(connection, abandon);
  } else {
    runtime.process?.on('exit', abandon);
    connection.onLeaving(() => runtime.process?.off('exit', abandon));
  }
}

/** Deno does not wait for the debugger after an uncaught error, nor when a worker closes. */
function saveBeforeEnds(connection: Connection, abandon: () => void): void {
  const now = performance.now.bind(performance);
  let askedCount = 0;
  let savedCount = 0;
  connection.control.saved = () => {
    savedCount++;
  };
  function save(): void {
    if (askedCount === MOST_SAVES) return;
    askedCount++;
    connection.tell('may_end');
    for (const endMs = now() + SAVE_WAIT_MS; savedCount < askedCount && now() < endMs;);
  }
  connection.listen('error', save);
  connection.listen('unhandledrejection', save);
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
  connection.onLeaving(() => {
    patches.remove();
  });
}

function recordIfDawn(connection: Connection, exported: unknown): boolean {
  const classes = (exported as { globals?: { GPUDevice?: unknown } } | undefined)?.globals;
  if (!classes?.GPUDevice) return false;
  useClasses(classes);
  record(connection);
  return true;
}

function awaitDawn(connection: Connection): void {
  const patches = new Patches();
  patches.method<object>(
    runtime.process,
    'dlopen',
    (original) =>
      function (module?: { exports?: unknown }) {
        const result = forward(original, this, arguments);
        if (recordIfDawn(connection, module?.exports)) patches.remove();
        return result;
      },
  );
  patches.apply();
  connection.onLeaving(() => {
    patches.remove();
  });
}

export function runInScriptRuntime(connection: Connection): void {
  const { nodeOptions, modules = {} } = connection.options;
  const { process } = runtime;
  // The program's own children must not wait for a debugger.
  if (process && nodeOptions === null) delete process.env.NODE_OPTIONS;
  else if (process && nodeOptions !== undefined) process.env.NODE_OPTIONS = nodeOptions ?? '';
  const isLoaded = Object.entries(modules).some(
    ([path, { exports }]) => path.endsWith('.node') && recordIfDawn(connection, exports),
  );
  if (isLoaded) return;
  if (hasWebGpu()) record(connection);
  else awaitDawn(connection);
}
