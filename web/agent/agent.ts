// What `gpulap record` injects into every page, frame, worker and script, before their own code.
// It records from the start, and talks to src/session/realms.c through a CDP binding: a message
// is a JSON object, or else a chunk of packed frames. The command calls the methods of `control`.
import { runInBrowser } from './browser.js';
import { isScriptRuntime, runInScriptRuntime } from './script_runtime.js';
import { Stay, type AgentOptions, type Send } from './stay.js';

/** Set in the scope that the command wraps around this script. */
declare const gpulapOptions: AgentOptions;

const CONTROL = Symbol.for('gpulap.agent');
const scope = globalThis as Record<PropertyKey, unknown>;

const binding = scope[gpulapOptions.binding];
Reflect.deleteProperty(scope, gpulapOptions.binding);
if (typeof binding === 'function') {
  // A guest whose command was killed may still be here.
  if (gpulapOptions.guest) (scope[CONTROL] as Stay['control'] | undefined)?.leave?.('');
  if (!(CONTROL in scope)) {
    const stay = new Stay(gpulapOptions, binding as Send);
    Object.defineProperty(scope, CONTROL, { value: stay.control, configurable: true });
    stay.onLeaving(() => Reflect.deleteProperty(scope, CONTROL));
    if (gpulapOptions.guest) stay.beGuest();
    if (isScriptRuntime()) runInScriptRuntime(stay);
    else runInBrowser(stay);
  }
}
