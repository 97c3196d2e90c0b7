import { Core } from '../core/core.js';
import type { Measurement } from './types.js';

let core: Core | undefined;

/** A measurement as the panel shows it: totals, then GPU parts with their calls per frame. */
export function measureText({ frames, dt, gpu, wall, cpu, parts }: Measurement): string {
  const { c } = (core ??= new Core());
  c.measureTextTotals(
    frames,
    dt * 1000,
    Number(gpu?.median),
    Number(gpu?.p10),
    Number(gpu?.p90),
    wall,
    Number(cpu),
  );
  for (const { name, ms, calls } of parts) c.measureTextPart(core.putText(name), ms, calls);
  return core.takeText();
}
