// A three.js scene of crates, of which one has the dear material "zinc". With ?rich it also has
// shadows, multisampling, a stencil mask and glass, and tells its pixels after 24 frames.
import { float, Fn, Loop, sin, uv, vec3, vec4 } from 'three/tsl';
import * as THREE from 'three/webgpu';
import { digest, errors, options, tell, watch } from './common.js';

const isRich = 'rich' in options;
const renderer = new THREE.WebGPURenderer({ antialias: isRich, stencil: isRich });
renderer.setSize(96, 64, false);
renderer.shadowMap.enabled = isRich;
document.body.append(renderer.domElement);
await renderer.init();
watch(renderer.backend.device);

const scene = new THREE.Scene();
const camera = new THREE.PerspectiveCamera(60, 1.5, 0.1, 50);
const Material = isRich ? THREE.MeshLambertNodeMaterial : THREE.MeshBasicNodeMaterial;
const woods = [1, 2].map(
  (i) => new Material({ name: `wood${i}`, colorNode: vec4(uv().mul(i), i / 4, 1) }),
);
const zinc = new THREE.MeshBasicNodeMaterial({
  name: 'zinc',
  transparent: 'transparent' in options,
});
zinc.colorNode = Fn(() => {
  const sum = float(0).toVar();
  Loop(Number(options.rounds ?? 3000), ({ i }) => {
    sum.addAssign(sin(sum.add(uv().x).mul(float(i))));
  });
  return vec4(vec3(sum), 1);
})();

const geometry = new THREE.BoxGeometry(0.6, 0.6, 0.6);
function add(material, x, y, z, scale = 1) {
  const mesh = new THREE.Mesh(geometry, material);
  mesh.position.set(x, y, z);
  mesh.scale.setScalar(scale);
  mesh.castShadow = mesh.receiveShadow = true;
  scene.add(mesh);
  return mesh;
}
for (let i = 0; i < 30; i++) add(woods[i % 2], (i % 6) - 2.5, Math.floor(i / 6) - 2, 0);
add(zinc, 0, 0, 0, 3);

if (isRich) {
  const sun = new THREE.DirectionalLight(0xffffff, 3);
  sun.position.set(3, 4, 8);
  sun.castShadow = true;
  sun.shadow.mapSize.setScalar(64);
  scene.add(sun);
  add(woods[0], 0, 0, -5, 14);
  const stencil = { stencilWrite: true, stencilRef: 1 };
  const plain = (settings) => new THREE.MeshBasicNodeMaterial(settings);
  add(
    plain({ ...stencil, stencilZPass: THREE.ReplaceStencilOp, color: 'red' }),
    2,
    1,
    1,
    2,
  ).renderOrder = -1;
  add(plain({ ...stencil, stencilFunc: THREE.EqualStencilFunc, color: 'lime' }), 1.5, 0.5, 2, 2);
  add(plain({ transparent: true, opacity: 0.5, color: 'blue' }), -1.5, 0, 2, 3);
}

const copy = new OffscreenCanvas(96, 64).getContext('2d', { willReadFrequently: true });
const pictures = [];
renderer.setAnimationLoop(async function drawScene() {
  const turn = 'orbit' in options ? pictures.length / 9 : 0;
  camera.position.set(Math.sin(turn) * 4, Math.sin(turn * 0.7) * 2, 7);
  camera.lookAt(0, 0, 0);
  renderer.render(scene, camera);
  if (isRich) copy.drawImage(renderer.domElement, 0, 0);
  if (pictures.push(isRich && copy.getImageData(0, 0, 96, 64).data) !== 24 || !isRich) return;
  renderer.setAnimationLoop(null);
  await tell({
    pixels: await Promise.all(pictures.map(digest)),
    shades: new Set(pictures[23]).size,
    errors,
  });
});
