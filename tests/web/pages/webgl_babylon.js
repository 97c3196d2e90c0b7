// Babylon.js, with two post-processes of the page's own.
import { FreeCamera } from '@babylonjs/core/Cameras/freeCamera.js';
import { Engine } from '@babylonjs/core/Engines/engine.js';
import { ShaderStore } from '@babylonjs/core/Engines/shaderStore.js';
import { HemisphericLight } from '@babylonjs/core/Lights/hemisphericLight.js';
import { ShaderMaterial } from '@babylonjs/core/Materials/shaderMaterial.js';
import { StandardMaterial } from '@babylonjs/core/Materials/standardMaterial.js';
import { RawTexture } from '@babylonjs/core/Materials/Textures/rawTexture.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { CreatePlane } from '@babylonjs/core/Meshes/Builders/planeBuilder.js';
import { CreateTorusKnot } from '@babylonjs/core/Meshes/Builders/torusKnotBuilder.js';
import { PostProcess } from '@babylonjs/core/PostProcesses/postProcess.js';
import { Scene } from '@babylonjs/core/scene.js';
import { nextFrame } from './common.js';
import {
  enter,
  frameCallbackOf,
  HEIGHT,
  slowCode,
  TERRAIN_SIZE,
  WIDTH,
  WORK,
} from './webgl_engine.js';

const canvas = document.body.appendChild(document.createElement('canvas'));
const engine = new Engine(canvas, false);
engine.setSize(WIDTH, HEIGHT);
const scene = new Scene(engine);
const camera = new FreeCamera('camera', new Vector3(0, 0, -6), scene);
new HemisphericLight('sky', new Vector3(0, 1, 0), scene);
const knot = CreateTorusKnot('knot', { radius: 1.2, tube: 0.3, tubularSegments: 6 }, scene);
knot.material = new StandardMaterial('knot', scene);

const shaders = ShaderStore.ShadersStore;
const rounds = {};
const effects = ['fog', 'grade'].map((name) => {
  shaders[`${name}FragmentShader`] = `varying vec2 vUV; uniform sampler2D textureSampler;
    uniform float rounds;
    void main(void) { float x = vUV.x;
      ${WORK}
      gl_FragColor = texture2D(textureSampler, vUV) * (0.9 + 0.1 * x); }`;
  const effect = new PostProcess(name, name, ['rounds'], null, 1, camera);
  effect.onApplyObservable.add((program) => {
    enter(name);
    program.setFloat('rounds', rounds[name]);
  });
  return effect;
});
await scene.whenReadyAsync();
while (!effects.every((effect) => effect.isReady())) await nextFrame();

const heights = new Uint8Array(4 * TERRAIN_SIZE ** 2);
const gameLoop = frameCallbackOf({
  gl: canvas.getContext('webgl2'),
  draw(frame) {
    knot.rotation.y = frame / 10;
    scene.render();
  },
  setRounds: (fog, grade) => Object.assign(rounds, { fog, grade }),
  compile() {
    shaders.bossVertexShader = `attribute vec3 position; uniform mat4 worldViewProjection;
      void main(void) { gl_Position = worldViewProjection * vec4(position, 1.0); }`;
    shaders.bossFragmentShader = `void main(void) { float x = gl_FragCoord.x;
      ${slowCode()} gl_FragColor = vec4(x); }`;
    CreatePlane('boss', { size: 0.01 }, scene).material = new ShaderMaterial(
      'boss',
      scene,
      'boss',
      {
        attributes: ['position'],
        uniforms: ['worldViewProjection'],
      },
    );
  },
  upload: () => RawTexture.CreateRGBATexture(heights, TERRAIN_SIZE, TERRAIN_SIZE, scene, false),
});
engine.runRenderLoop(() => {
  if (!gameLoop()) engine.stopRenderLoop();
});
