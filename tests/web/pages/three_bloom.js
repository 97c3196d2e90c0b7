import { bloom } from 'three/addons/tsl/display/BloomNode.js';
import { pass } from 'three/tsl';
import * as THREE from 'three/webgpu';
import { digest, errors, options, tell, watch } from './common.js';

const renderer = new THREE.WebGPURenderer();
// With ?full it is as large as a game, and does not end. ?endless keeps it small.
if ('full' in options) renderer.setSize(1920, 1080, false);
else renderer.setSize(96, 64, false);
document.body.append(renderer.domElement);
await renderer.init();
watch(renderer.backend.device);

const scene = new THREE.Scene();
const camera = new THREE.PerspectiveCamera(50, 1.5);
camera.position.z = 4;
const knot = new THREE.Mesh(
  new THREE.TorusKnotGeometry(1, 0.3, 32, 6),
  new THREE.MeshNormalMaterial(),
);
scene.add(knot);
const colour = pass(scene, camera).getTextureNode();
const pipeline = new THREE.RenderPipeline(renderer, colour.add(bloom(colour)));

let frame = 0;
renderer.setAnimationLoop(async () => {
  knot.rotation.y = ++frame / 10;
  pipeline.render();
  if (frame < 20 || 'full' in options || 'endless' in options) return;
  renderer.setAnimationLoop(null);
  const copy = new OffscreenCanvas(96, 64).getContext('2d');
  copy.drawImage(renderer.domElement, 0, 0);
  const { data } = copy.getImageData(0, 0, 96, 64);
  await tell({ pixels: await digest(data), shades: new Set(data).size, errors });
});
