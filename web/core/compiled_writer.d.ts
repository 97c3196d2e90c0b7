// src/wasm/writer and the layers below it, as wasm2js writes them. The bundler supplies the module.
import type { BridgeExports } from './exports.js';

export interface WriterExports extends BridgeExports {
  mustFold(packedBytes: number): number;
  fold(sizeBytes: number): void;
  finishFolding(): void;
  writeHead(unitCount: number, detail: number): void;
  writeBlock(sizeBytes: number): number;
  writeEnd(): number;
}

export function instantiate(imports: object): WriterExports;
