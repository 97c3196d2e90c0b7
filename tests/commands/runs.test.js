// The report on a program whose frames are bursts.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newFolder } from '../native/support.js';
import { gpulap } from '../support/gpulap.js';
import { captureHead, frameRow, lines } from '../web/support/viewer_traces.js';

test('a long wait for the next run is not taken for the latency of a run', async () => {
  const frames = Array.from({ length: 50 }, (_, index) =>
    frameRow(index, index * 10 + (index > 40 ? 690 : 0), {
      ms: index === 40 ? 700 : 10,
      source: 'burst',
      run_ms: 6,
    }),
  );
  const file = join(newFolder(), 'runs.jsonl');
  writeFileSync(file, captureHead() + lines([...frames, { type: 'capture_end', frames: 50 }]));
  const { stdout } = await gpulap(['report', file]);
  expect(stdout).toMatch(/Warm runs .* max 6.00/);
  expect(stdout).toMatch(/#40 +700.00 ms[^]*the run took 6.00 ms; the rest came before the next/);
});
