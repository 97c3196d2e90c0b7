// Holds a capture of pages/webgl_engine.js against what the page planted and measured.

/** @type {Record<string, [kind: string, text: RegExp]>} */
const RIGHT_CAUSES = {
  compile: ['compile', /boss/],
  upload: ['upload', /64 MiB to 4096×4096 rgba8unorm/],
  script: ['script', /findPaths/],
  gpu: ['gpu', /fog/],
  readback: ['readback', /canvas/],
  getError: ['readback', /getError/],
};
export const PLAN = Object.keys(RIGHT_CAUSES);

/** @param {string} planted @param {{kind: string, text: string}} cause */
export function isRight(planted, { kind, text }) {
  const [rightKind, rightText] = RIGHT_CAUSES[planted] ?? [];
  return kind === rightKind && !!rightText?.test(text);
}

const PARTS = ['scene', 'fog', 'grade'];

/** @param {Record<string, number>[]} frames @param {number} quantile */
function percentsOf(frames, quantile) {
  const place = Math.floor(frames.length * quantile);
  const times = PARTS.map(
    (part) => frames.map((each) => each[part] ?? NaN).sort((a, b) => a - b)[place] ?? NaN,
  );
  return times.map((time) => (100 * time) / times.reduce((a, b) => a + b));
}

/**
 * For each part, by how many points gpulap's share is above that of the page's own queries.
 * @param {{gpu: {status: string, commands: {pass?: string, name: string, own_ns: number}[]}}[]} frames
 * @param {Record<string, number>[]} handWritten the milliseconds of each part, by frame
 * @param {number} quantile of each part's times. Other programs only lengthen a software GPU's
 */
export function shareErrors(frames, handWritten, quantile = 0.1) {
  const recorded = frames
    .filter(({ gpu }) => gpu.status === 'complete')
    .slice(4)
    .map(({ gpu }) => {
      /** @type {Record<string, number>} */
      const times = { scene: 0, fog: 0, grade: 0 };
      for (const { name, pass = name, own_ns } of gpu.commands) {
        const part = pass in times ? pass : 'scene';
        times[part] = (times[part] ?? 0) + own_ns;
      }
      return times;
    });
  const [ours, theirs] = [recorded, handWritten].map((each) => percentsOf(each, quantile));
  return Object.fromEntries(
    PARTS.map((part, at) => [part, (ours?.[at] ?? NaN) - (theirs?.[at] ?? NaN)]),
  );
}
