// A virtual display for one test.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';

/** Its name, for DISPLAY. */
export async function startDisplay() {
  const display = spawn('Xvfb', '-displayfd 1 -nolisten tcp -screen 0 1280x800x24'.split(' '));
  onTestFinished(() => display.kill());
  return `:${parseInt(await once(display.stdout, 'data'))}`;
}
