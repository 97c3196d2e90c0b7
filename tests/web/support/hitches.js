// Holds a report against the hitches that pages/hitches.js planted.

/** @typedef {{kind: string, name: string, text: string}} Cause */

/**
 * What the first cause of each kind of hitch must be.
 * @type {Record<string, {kind: string, name?: RegExp, inText?: RegExp}>}
 */
export const RIGHT_CAUSES = {
  script: { kind: 'script', inText: /findPaths|spin/ },
  task: { kind: 'script', name: /^autosave$/ },
  compile: { kind: 'compile', name: /^boss$/ },
  upload: { kind: 'upload', name: /^terrain$/ },
  copy: { kind: 'copy', name: /^history$/ },
  gpu: { kind: 'gpu', name: /^bake/ },
  readback: { kind: 'readback', name: /^canvas$/ },
  layout: { kind: 'layout' },
  gc: { kind: 'gc' },
};

/**
 * Whether a cause is the planted one. A script must be named by the planted function.
 * @param {string} planted
 * @param {Cause} cause
 */
export function isRight(planted, { kind, name, text }) {
  const right = RIGHT_CAUSES[planted];
  return kind === right?.kind && (right.inText?.test(text) ?? right.name?.test(name) ?? true);
}

/**
 * The long frames from the one with the hitch's mark to shortly after it, the longest first.
 * @param {number} index
 * @param {{markers: string[], engine_frame: number}[]} frames
 * @param {{worst_frames: {engine_frame: number, frame_ms: number, causes: Cause[]}[]}} report
 */
export function longFramesAt(index, frames, report) {
  const marked =
    frames.find(({ markers }) => markers.includes(`planted ${index}`))?.engine_frame ?? NaN;
  return report.worst_frames.filter(
    ({ engine_frame }) => engine_frame >= marked - 1 && engine_frame <= marked + 3,
  );
}
