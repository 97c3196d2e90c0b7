// three.js's default renderer, with bloom and two effects of the page's own.
import * as THREE from 'three';
import { EffectComposer } from 'three/addons/postprocessing/EffectComposer.js';
import { RenderPass } from 'three/addons/postprocessing/RenderPass.js';
import { ShaderPass } from 'three/addons/postprocessing/ShaderPass.js';
import { UnrealBloomPass } from 'three/addons/postprocessing/UnrealBloomPass.js';
import {
  enter,
  frameCallbackOf,
  HEIGHT,
  slowCode,
  TERRAIN_SIZE,
  WIDTH,
  WORK,
} from './webgl_engine.js';

const renderer = new THREE.WebGLRenderer();
renderer.setSize(WIDTH, HEIGHT, false);
renderer.info.autoReset = false;
document.body.append(renderer.domElement);
const scene = new THREE.Scene();
const camera = new THREE.PerspectiveCamera(50, WIDTH / HEIGHT);
camera.position.z = 4;
const material = new THREE.MeshNormalMaterial();
const knot = new THREE.Mesh(new THREE.TorusKnotGeometry(1, 0.3, 32, 6), material);
scene.add(knot, new THREE.InstancedMesh(new THREE.BoxGeometry(0.1, 0.1, 0.1), material, 7));

const vertexShader = `varying vec2 place;
  void main() { place = uv; gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0); }`;
const [fog, grade] = ['fog', 'grade'].map((name) => {
  const pass = new ShaderPass({
    name,
    uniforms: { tDiffuse: { value: null }, rounds: { value: 0 } },
    vertexShader,
    fragmentShader: `uniform sampler2D tDiffuse; uniform float rounds; varying vec2 place;
      void main() { float x = place.x; ${WORK} gl_FragColor = texture2D(tDiffuse, place) * (0.9 + 0.1 * x); }`,
  });
  const { render } = pass;
  pass.render = (...args) => {
    enter(name);
    render.apply(pass, args);
  };
  return pass;
});
const composer = new EffectComposer(renderer);
composer.addPass(new RenderPass(scene, camera));
const bloom = new UnrealBloomPass(new THREE.Vector2(WIDTH, HEIGHT), 0.5, 0.2, 0.5);
// Each step of the bloom gets a query, since a software GPU pays for each.
const { render: renderQuad } = bloom._fsQuad;
bloom._fsQuad.render = (...args) => {
  enter('scene');
  renderQuad.apply(bloom._fsQuad, args);
};
composer.addPass(bloom);
composer.addPass(fog);
composer.addPass(grade);

const gameLoop = frameCallbackOf({
  gl: renderer.getContext(),
  draw(frame) {
    knot.rotation.y = frame / 10;
    renderer.info.reset();
    composer.render();
  },
  setRounds: (...rounds) => ([fog.uniforms.rounds.value, grade.uniforms.rounds.value] = rounds),
  compile() {
    const fragmentShader = `varying vec2 place;
      void main() { float x = place.x; ${slowCode()} gl_FragColor = vec4(x); }`;
    const boss = new THREE.ShaderMaterial({ name: 'boss', vertexShader, fragmentShader });
    scene.add(new THREE.Mesh(new THREE.PlaneGeometry(0.01, 0.01), boss));
  },
  upload() {
    const terrain = new THREE.DataTexture(heights, TERRAIN_SIZE, TERRAIN_SIZE);
    terrain.needsUpdate = true;
    renderer.initTexture(terrain);
  },
  facts: () => ({
    counts: { draws: renderer.info.render.calls, triangles: renderer.info.render.triangles },
  }),
});
const heights = new Uint8Array(4 * TERRAIN_SIZE ** 2);
renderer.setAnimationLoop(function animate() {
  if (!gameLoop()) renderer.setAnimationLoop(null);
});
