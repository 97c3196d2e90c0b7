// One instance of the probe's C code.
import { Bridge } from './bridge.js';
import { instantiate } from './compiled.js';
import type { CoreExports } from './exports.js';

export class Core extends Bridge<CoreExports> {
  constructor() {
    super(instantiate);
  }
}
