// A large capture: `report` beside `stats` of a Chrome trace, and the viewer's start and memory.
// Usage: node run.mjs BUILD_FOLDER DATA_FOLDER
import { strict as assert } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { closeSync, openSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { median, race, verdict } from '../trace/race.mjs';
import { mbOf, withViewer } from '../view/viewer.mjs';

const [build = 'build', data = '.'] = process.argv.slice(2);
const gpulap = join(build, 'gpulap');
const ROUNDS = Number(process.env.ROUNDS ?? 3);
/** @param {string} file */
const mbIn = (file) => statSync(file).size / 1e6;

/** @param {number} frames */
function generate(frames) {
  const file = join(data, `capture-${frames}.jsonl`);
  const output = openSync(file, 'w');
  execFileSync(join(build, 'bench_capture'), [`${frames}`], { stdio: ['ignore', output] });
  closeSync(output);
  return file;
}

/** The medians of some visits. @param {string} file */
async function view(file) {
  const visits = [];
  for (let round = 0; round < ROUNDS; round++)
    visits.push(
      await withViewer(gpulap, file, ({ pictureMs, pid }) =>
        Promise.resolve({ pictureMs, peakMb: mbOf(pid, 'VmHWM'), heldMb: mbOf(pid, 'VmRSS') }),
      ),
    );
  return {
    seconds: median(visits.map((each) => each.pictureMs)) / 1000,
    peakMb: median(visits.map((each) => each.peakMb)),
    heldMb: median(visits.map((each) => each.heldMb)),
  };
}

const [frames, trace] = [145_500, join(data, 'generated-300.json')];
const capture = generate(frames);
execFileSync(join(build, 'bench_generate'), ['300', trace, '/dev/null'], { stdio: 'ignore' });
const [report, stats] = race(
  [
    [gpulap, 'report', capture, '--json'],
    [gpulap, 'stats', trace, '--json'],
  ],
  7,
);
assert.equal(JSON.parse(report.stdout).frames.total, frames);
const share = mbIn(capture) / report.seconds / (mbIn(trace) / stats.seconds);
console.log(
  `report of ${mbIn(capture).toFixed(0)} MB: ${report.seconds.toFixed(3)} s, ${report.mib.toFixed(0)} MiB; stats of ${mbIn(trace).toFixed(0)} MB: ${stats.seconds.toFixed(3)} s`,
);
console.log(`  ${share.toFixed(2)} of its rate in bytes (0.5: ${verdict(share >= 0.5)})`);

const { seconds } = await view(capture);
console.log(
  `first picture: ${seconds.toFixed(3)} s, ${(seconds / report.seconds).toFixed(1)} times the report's time (2: ${verdict(seconds <= 2 * report.seconds)})`,
);

const million = generate(1e6);
const large = await view(million);
console.log(
  `view of a million frames, ${mbIn(million).toFixed(0)} MB: first picture in ${large.seconds.toFixed(2)} s`,
);
for (const [when, mb] of Object.entries({
  'once shown': large.heldMb,
  'at its peak': large.peakMb,
}))
  console.log(
    `  ${mb.toFixed(0)} MB ${when}, ${(mb / mbIn(million)).toFixed(2)} of the file's size (0.5: ${verdict(mb < mbIn(million) / 2)})`,
  );
rmSync(million);
