// Plants hitches of known kinds in three engines, and counts how often a plain recording gives the
// right first cause. The peer is what a page can learn by itself from Chromium's reports of long
// animation frames: a script or layout, and only in frames of 50 ms or more.
import { join } from 'node:path';
import { isRight, longFramesAt, RIGHT_CAUSES } from '../../tests/web/support/hitches.js';
import { answerOf, captures, framesOf, runPage } from '../pages.mjs';

const ENGINES = ['three', 'playcanvas', 'typegpu'];
const SIZES_MS = [35, 60, 120, 300];
const LEAST_FRAME_MS = 30;
const PEER = `
  const seen = [];
  new PerformanceObserver((list) => seen.push(...list.getEntries())).observe({ type: 'long-animation-frame' });
  const send = fetch;
  fetch = (url, { method }) => send(url, { method, body: JSON.stringify(
    performance.getEntriesByType('mark').filter(({ name }) => name.startsWith('planted')).map(({ startTime }) =>
      seen.filter((frame) => frame.startTime < startTime + 40 && frame.startTime + frame.duration > startTime)
        .flatMap((frame) => frame.scripts).map((script) =>
          script.forcedStyleAndLayoutDuration > script.duration / 2 ? 'layout' : script.sourceFunctionName))) });`;

/** @param {string} engine @param {string} plan */
async function record(engine, plan) {
  const file = join(captures, `${engine}${plan ? '' : '-steady'}.jsonl`);
  const peer = await runPage(`hitches_${engine}?plan=${plan}`, {
    file,
    options: ['--seconds', '100', '--browser-arg=--js-flags=--expose-gc'],
    firstScript: PEER,
  });
  return { report: answerOf('report', file), frames: framesOf(file), peer };
}

const counts = { right: 0, wrong: 0, unexplained: 0, short: 0, peer: 0, steady: 0, invented: 0 };
for (const [turn, engine] of ENGINES.entries()) {
  const plan = Object.keys(RIGHT_CAUSES).flatMap((kind, at) =>
    [0, 2].map((step) => ({ kind, ms: SIZES_MS[(turn + at + step) % SIZES_MS.length] })),
  );
  const { report, frames, peer } = await record(
    engine,
    plan.map(({ kind, ms }) => `${kind}:${ms}`).join(),
  );
  for (const [index, { kind, ms }] of plan.entries()) {
    const [frame] = longFramesAt(index, frames, report);
    const first = frame && frame.frame_ms >= LEAST_FRAME_MS ? frame.causes[0] : undefined;
    const outcome = !first
      ? 'short'
      : isRight(kind, first)
        ? 'right'
        : first.kind === 'unexplained'
          ? 'unexplained'
          : 'wrong';
    counts[outcome]++;
    const peerName = { script: 'findPaths', task: 'autosave', layout: 'layout' }[kind];
    if (first && peer[index]?.includes(peerName)) counts.peer++;
    if (outcome !== 'right')
      console.log(
        `${engine}, ${kind} of ${ms} ms: ${outcome}`,
        frame?.frame_ms ?? '',
        first?.text ?? '',
      );
  }
  const steady = (await record(engine, '')).report;
  counts.steady += steady.frames.complete;
  for (const { startup, causes, engine_frame } of steady.worst_frames) {
    if (startup || !causes.length || causes[0].kind === 'unexplained') continue;
    counts.invented++;
    console.log(`${engine}, steady, frame ${engine_frame}: ${causes[0].text}`);
  }
}
const total = counts.right + counts.wrong + counts.unexplained;
/** @param {number} count */
const share = (count) => `${count} (${((100 * count) / total).toFixed(1)}%)`;
console.log(
  `${total} planted hitches made a frame of ${LEAST_FRAME_MS} ms or more, and ${counts.short} did not.`,
);
console.log(
  `First cause right: ${share(counts.right)}, target 90%. Long animation frames alone: ${share(counts.peer)}.`,
);
console.log(
  `Wrong: ${share(counts.wrong)}, target at most 3%. Unexplained: ${share(counts.unexplained)}.`,
);
console.log(
  `Steady scenes: ${counts.invented} of ${counts.steady} frames were given a cause, target 0.`,
);
