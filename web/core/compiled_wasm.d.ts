// The same code as compiled.d.ts, as real WebAssembly. The bundler supplies the module.
import type { CoreExports } from './exports.js';

export const base64: string;
/** An instance's exports under the names that the bundle uses. */
export function nameExports(exports: WebAssembly.Exports): CoreExports;
