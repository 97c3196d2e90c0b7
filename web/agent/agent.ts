// What `gpulap record` injects into every page, frame, worker and script, before their own code. It
// records from the start, and talks to src/recording/receive/agent_messages.c through a CDP
// binding: a message is a JSON object, or else a chunk of packed frames. The command calls the
// methods of `control`.
import { runInBrowser } from './browser.js';
import { isScriptRuntime, runInScriptRuntime } from './script_runtime.js';
import { Connection, CONTROL, type AgentOptions, type Send } from './connection.js';

/** Set in the scope that the command wraps around this script. */
declare const gpulapOptions: AgentOptions;

const scope = globalThis as Record<PropertyKey, unknown>;

const binding = scope[gpulapOptions.binding];
Reflect.deleteProperty(scope, gpulapOptions.binding);
if (typeof binding === 'function') {
  // A guest whose command was killed may still be here.
  if (gpulapOptions.guest) (scope[CONTROL] as Connection['control'] | undefined)?.leave?.('');
  if (!(CONTROL in scope)) {
    const connection = new Connection(gpulapOptions, binding as Send);
    Object.defineProperty(scope, CONTROL, { value: connection.control, configurable: true });
    connection.onLeaving(() => Reflect.deleteProperty(scope, CONTROL));
    if (gpulapOptions.guest) connection.beGuest();
    if (isScriptRuntime()) runInScriptRuntime(connection);
    else runInBrowser(connection);
  }
}
