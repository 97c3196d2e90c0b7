// Three WebGL engines under `gpulap record`: their pixels and errors against the bare page's, their
// passes' shares against hand-written queries, and the first causes of planted hitches.
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { longFramesAt } from '../../tests/web/support/hitches.js';
import { isRight, PLAN, shareErrors } from '../../tests/web/support/webgl.js';
import { answerOf, captures, framesOf, isHardware, runPage } from '../pages.mjs';

/** @param {string} page @param {string} [file] to record to */
const run = (page, file) => runPage(`${page}${isHardware ? '&full' : ''}`, { file });

for (const engine of ['three', 'babylon', 'pixi']) {
  const [timed = '', planted = ''] = ['timed', 'planted'].map((kind) =>
    join(captures, `${engine}-${kind}.jsonl`),
  );
  const { ms, ...seen } = await run(`webgl_${engine}?timed`, timed);
  const isSame = isDeepStrictEqual(seen, await run(`webgl_${engine}?timed&bare`));
  console.log(`${engine}: pixels and errors are ${isSame ? 'the same' : 'DIFFERENT'}`);
  const points = Object.entries(shareErrors(framesOf(timed), ms, isHardware ? 0.5 : undefined));
  console.log(
    `  share less that of hand-written queries, in points: ${points.map(([part, error]) => `${part} ${error.toFixed(2)}`).join(', ')}`,
  );

  await run(`webgl_${engine}?plan=${PLAN.join()}`, planted);
  const report = answerOf('report', planted, '--worst', '200');
  for (const [index, kind] of PLAN.entries()) {
    const first = longFramesAt(index, framesOf(planted), report)[0]?.causes[0];
    const outcome = !first
      ? 'no long frame'
      : `${isRight(kind, first) ? 'right' : 'WRONG'}: ${first.text}`;
    console.log(`  ${kind.padEnd(9)} ${outcome}`);
  }
}
