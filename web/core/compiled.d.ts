// src/wasm and the layers below it, as wasm2js writes them. The bundler supplies the module.
import type { CoreExports } from './exports.js';

/** A new instance with its own memory. */
export function instantiate(imports: object): CoreExports;
