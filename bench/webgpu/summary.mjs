// Prints medians and ratios of the lines that overhead.sh gives on standard input.
import { readFileSync } from 'node:fs';

const runs = readFileSync(0, 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
/** @param {number[]} values */
const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1] ?? NaN;

console.log(runs.find((run) => run.report).report.adapter);
for (const shape of new Set(runs.map((run) => run.shape))) {
  /** @type {(variant: string, read: (run: (typeof runs)[number]) => number) => number} */
  const of = (variant, read) =>
    median(runs.filter((run) => run.shape === shape && run.variant === variant).map(read));
  /** @type {(what: string, variant: string, value: number, peer: string, peerValue: number) => void} */
  const compare = (what, variant, value, peer, peerValue) =>
    console.log(
      `  ${what}: ${variant} ${value.toFixed(3)} ms, ${peer} ${peerValue.toFixed(3)} ms, ${(value / peerValue).toFixed(3)} x`,
    );
  console.log(
    ['dispatches', 'draws'].includes(shape)
      ? `200 ${shape} in one pass; by hand, in a pass each`
      : shape === 'window'
        ? '200 render passes and a present'
        : `200 ${shape} passes`,
  );
  for (const [what = '', key = ''] of [
    ['CPU time', 'cpu_ms'],
    ['CPU time of all threads', 'process_ms'],
    ['encode and submit', 'encoding_ms'],
    ['wall time', 'wall_ms'],
  ])
    for (const [variant = '', peer = ''] of [
      ['recording', 'hand'],
      ['paused', 'bare'],
      ['recording', 'bare'],
      ['MangoHud', 'bare'],
    ]) {
      const value = of(variant, (run) => run.result[key]);
      if (!Number.isNaN(value))
        compare(
          what,
          variant,
          value,
          peer,
          of(peer, (run) => run.result[key]),
        );
    }
  for (const name of Object.keys(runs[0].result.parts))
    compare(
      `GPU time of "${name}"`,
      'recorded',
      of(
        'recording',
        (run) =>
          run.report.gpu.parts.find((/** @type {{name: string}} */ part) =>
            part.name.endsWith(name),
          )?.ms,
      ),
      'hand',
      of('hand', (run) => run.result.parts[name]),
    );
}
