// Runs one WebGL engine's scene: a drawing, and then the full-screen effects "fog" and "grade".
//   ?timed   times those three with queries of its own in every second frame, and tells their times
//   ?bare    with ?timed, draws only the last frames, and times none
//   ?plan=   plants those hitches, as in "compile,upload"
//   ?full    makes it as large as a game
// After its last frame it tells its pixels and errors.
import { digest, errors, options, tell } from './common.js';

const isFull = 'full' in options;
export const [WIDTH, HEIGHT] = isFull ? [1920, 1080] : [96, 64];
export const TERRAIN_SIZE = 4096;
const TIMED_FRAMES = 201;
const FRAMES_BETWEEN = 12;

// A draw on SwiftShader takes twice as long if it gets one core as if it gets two, which is chance.
// So a timed effect does all its work in two rows of pixels, which are one thread's.
const ROUNDS =
  'timed' in options && !isFull
    ? `(gl_FragCoord.y < 2.0 ? rounds * ${HEIGHT / 2}.0 : 0.0)`
    : 'rounds';

/** GLSL that works on the float `x`, in proportion to the uniform `rounds`. */
export const WORK = `for (int i = 0; i < 100000; i++) {
  if (float(i) >= ${ROUNDS}) break;
  x = sin(x + 1.0);
}`;

/** GLSL that works on `x`, takes long to compile, and is in no cache. */
export function slowCode() {
  let code = '';
  for (let i = 0; i < 600; i++)
    code += `x = sin(x * ${(i + Math.random()).toFixed(6)}) + cos(x);\n`;
  return code;
}

function findPaths() {
  for (const end = performance.now() + 200; performance.now() < end;);
}

class HandWrittenTimers {
  frames = [];

  constructor(gl) {
    this.gl = gl;
    this.target = gl.getExtension('EXT_disjoint_timer_query_webgl2').TIME_ELAPSED_EXT;
  }

  /** Ends the part that runs, and begins the one of that name. */
  switchTo(name) {
    const { gl } = this;
    if (this.isRunning) gl.endQuery(this.target);
    else this.frames.push([]);
    this.isRunning = !!name;
    if (!name) return;
    const query = gl.createQuery();
    gl.beginQuery(this.target, query);
    this.frames.at(-1).push([name, query]);
  }

  /** For each frame, the milliseconds of each part. */
  async results() {
    const { gl } = this;
    while (!gl.getQueryParameter(this.frames.at(-1).at(-1)[1], gl.QUERY_RESULT_AVAILABLE))
      await new Promise((resolve) => setTimeout(resolve, 20));
    const msOf = (frame, part) =>
      frame
        .filter(([name]) => name === part)
        .reduce((sum, [, query]) => sum + gl.getQueryParameter(query, gl.QUERY_RESULT) / 1e6, 0);
    return this.frames.map((frame) =>
      Object.fromEntries(['scene', 'fog', 'grade'].map((part) => [part, msOf(frame, part)])),
    );
  }
}

let timers;
let isTiming = false;

/** An engine's page calls this where a part begins. */
export function enter(part) {
  if (isTiming) timers.switchTo(part);
}

/**
 * `scene` has `gl`, `draw(frame)`, `setRounds(fog, grade)`, and `compile()` and `upload()` for
 * hitches. Returns the frame callback, which returns false after the last frame.
 */
export function frameCallbackOf(scene) {
  const { gl } = scene;
  const plan = options.plan?.split(',');
  const rounds = 'timed' in options ? 100 : 2;
  const pixels = () => {
    const bytes = new Uint8Array(WIDTH * HEIGHT * 4);
    gl.readPixels(0, 0, WIDTH, HEIGHT, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
    return bytes;
  };
  const planters = {
    compile: scene.compile,
    upload: scene.upload,
    script: findPaths,
    gpu: () => scene.setRounds(15_000, rounds),
    readback() {
      for (const end = performance.now() + 200; performance.now() < end;) pixels();
    },
    getError() {
      for (const end = performance.now() + 200; performance.now() < end;) gl.getError();
    },
  };
  if ('timed' in options && !('bare' in options)) timers = new HandWrittenTimers(gl);

  let frame = 'bare' in options ? TIMED_FRAMES - 3 : 0;
  return function gameLoop() {
    scene.setRounds(rounds, 2 * rounds);
    const index = ++frame / FRAMES_BETWEEN - 2;
    if (plan?.[index]) {
      performance.mark(`planted ${index}`);
      planters[plan[index]]();
    }
    isTiming = timers && frame > 4 && frame % 2 === 0;
    enter('scene');
    scene.draw(frame);
    enter(undefined);
    if ('endless' in options) return true;
    if (plan ? index !== plan.length : frame < TIMED_FRAMES) return true;
    const drawn = pixels();
    const glErrors = [gl.getError(), gl.getError()];
    void Promise.all([digest(drawn), timers?.results()]).then(([sum, ms]) =>
      tell({ pixels: sum, shades: new Set(drawn).size, errors, glErrors, ms, ...scene.facts?.() }),
    );
    return false;
  };
}
