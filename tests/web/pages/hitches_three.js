// Instances, a strip of lines and plain meshes in three.js. It tells the renderer's own counts.
import * as THREE from 'three/webgpu';
import { options, tell } from './common.js';
import { prepareHitches } from './hitches.js';

const renderer = new THREE.WebGPURenderer();
renderer.setSize(64, 48, false);
document.body.append(renderer.domElement);
await renderer.init();
const scene = new THREE.Scene();
const camera = new THREE.PerspectiveCamera(50, 1.5);
camera.position.z = 4;
const material = new THREE.MeshNormalMaterial();
const knot = new THREE.Mesh(new THREE.TorusKnotGeometry(1, 0.3, 16, 4), material);
const outline = new THREE.Line(new THREE.CircleGeometry(), new THREE.LineBasicMaterial());
scene.add(
  knot,
  outline,
  new THREE.InstancedMesh(new THREE.BoxGeometry(0.1, 0.1, 0.1), material, 7),
);

const plant = await prepareHitches(renderer.backend.device, options.plan);
let frame = 0;
renderer.setAnimationLoop(function gameLoop() {
  plant();
  knot.rotation.y = ++frame / 10;
  renderer.render(scene, camera);
  if ('info' in options && frame === 12) void tell({ ...renderer.info.render });
});
