import { Core } from '../core/core.js';
import { measurementText } from '../probe/measuring.js';
import type { Measurement } from './types.js';

let core: Core | undefined;

/** A measurement as the panel shows it: totals, then GPU parts with their calls per frame. */
export function measureText(measurement: Measurement): string {
  return measurementText((core ??= new Core()), measurement);
}
