// Runs the recorder as WebAssembly in a page whose content security policy cannot object. An attempt
// that is refused would raise a violation report, so the agent must know beforehand.
import { base64, nameExports } from '../core/compiled_wasm.js';
import { Core } from '../core/core.js';

/**
 * A document that has no element yet can have a policy only from a header, or from its creator if
 * it did not come from a server or a file. Under a header's policy, HTML hides every nonce.
 */
function hasNoPolicy(): boolean {
  if (typeof document !== 'object' || document.firstElementChild) return false;
  if (!/^(https?|file):/.test(location.protocol)) return false;
  const element = document.createElementNS('http://www.w3.org/1999/xhtml', 'html');
  element.setAttribute('nonce', 'shown');
  document.append(element);
  element.remove();
  return element.getAttribute('nonce') === 'shown';
}

/** Call before the page's own code runs. A policy that comes later cannot refuse a compiled module. */
export function preferWebAssembly(): void {
  if (typeof WebAssembly !== 'object' || !hasNoPolicy()) return;
  const { Instance, Module } = WebAssembly;
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const module = new Module(bytes);
  const inJavaScript = Core.instantiate;
  Core.instantiate = (imports) => {
    try {
      return nameExports(
        new Instance(module, { env: imports as WebAssembly.ModuleImports }).exports,
      );
    } catch {
      // The process has no address space left for another memory.
      return inJavaScript(imports);
    }
  };
}
