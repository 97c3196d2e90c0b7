// A frame of 5,000 draws in four programs: in three.js, or as nothing but WebGL calls.
import Stats from 'stats-gl';
// @ts-expect-error -- three.js has no type declarations
import * as THREE from 'three';

const DRAWS = 5000;
const PROGRAMS = 4;

/** @param {HTMLCanvasElement} canvas */
function threeScene(canvas) {
  const renderer = new THREE.WebGLRenderer({ canvas });
  const scene = new THREE.Scene();
  const camera = new THREE.PerspectiveCamera();
  camera.position.z = 50;
  const geometry = new THREE.PlaneGeometry(0.01, 0.01);
  const materials = ['Basic', 'Normal', 'Depth', 'Lambert'].map(
    (kind) => new THREE[`Mesh${kind}Material`](),
  );
  for (let i = 0; i < DRAWS; i++) scene.add(new THREE.Mesh(geometry, materials[i % PROGRAMS]));
  return () => renderer.render(scene, camera);
}

/** @param {HTMLCanvasElement} canvas */
function callsScene(canvas) {
  const gl = /** @type {WebGL2RenderingContext} */ (canvas.getContext('webgl2'));
  const programs = Array.from({ length: PROGRAMS }, (_, index) => {
    const program = gl.createProgram();
    for (const [type, code] of /** @type {const} */ ([
      [gl.VERTEX_SHADER, 'uniform mat4 place; void main() { gl_Position = place[0]; }'],
      [gl.FRAGMENT_SHADER, `void main() { gl_FragColor = vec4(0.${index}); }`],
    ])) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(type));
      gl.shaderSource(shader, code);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    return { program, place: gl.getUniformLocation(program, 'place') };
  });
  const matrix = new Float32Array(16);
  return () => {
    for (const { program, place } of programs) {
      gl.useProgram(program);
      for (let i = 0; i < DRAWS / PROGRAMS; i++) {
        gl.uniformMatrix4fv(place, false, matrix);
        gl.drawArrays(gl.TRIANGLES, 0, 3);
      }
    }
  };
}

/** @param {{scene?: string, usesStatsGl?: boolean}} workload */
export async function prepare({ scene, usesStatsGl }) {
  const canvas = Object.assign(document.createElement('canvas'), { width: 32, height: 32 });
  document.body.append(canvas);
  const draw = (scene === 'three.js' ? threeScene : callsScene)(canvas);
  const stats = usesStatsGl ? new Stats({ trackGPU: true }) : undefined;
  if (stats) document.body.append(stats.dom);
  await stats?.init(canvas);
  /** @param {number} frameCount */
  return (frameCount) =>
    new Promise((resolve) => {
      requestAnimationFrame(function frame() {
        stats?.begin();
        draw();
        stats?.end();
        stats?.update();
        if (--frameCount) requestAnimationFrame(frame);
        else resolve(undefined);
      });
    });
}
