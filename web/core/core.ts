// One instance of the probe's C code.
import { Bridge } from './bridge.js';
import { instantiate } from './compiled.js';
import type { CoreExports } from './exports.js';

export class Core extends Bridge<CoreExports> {
  /** The JavaScript build, unless a host has a faster one. */
  static instantiate = instantiate;

  constructor() {
    super(Core.instantiate);
  }
}
