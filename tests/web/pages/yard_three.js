// A three.js scene with shadows and multisampling. Three things in it are dear: the shaders of
// "zinc" and "glass", and the vertices of a knot. ?zinc=1.25 makes that shader's loop longer.
import { float, Fn, Loop, sin, uv, vec3 } from 'three/tsl';
import * as THREE from 'three/webgpu';

const query = new URL(location.href).searchParams;
const [width, height, scale] = query.has('full') ? [1920, 1080, 1] : [160, 90, 0.1];
const renderer = new THREE.WebGPURenderer({ antialias: true });
renderer.setSize(width, height, false);
renderer.shadowMap.enabled = true;
document.body.append(renderer.domElement);
await renderer.init();

function materialOf(name, rounds, settings) {
  const material = new THREE.MeshStandardNodeMaterial({ name, ...settings });
  material.colorNode = Fn(() => {
    const sum = float(name.charCodeAt(1)).toVar();
    Loop(Math.ceil(rounds * scale), () => {
      sum.assign(sin(sum.add(uv().x).mul(1.7)));
    });
    return vec3(sum.abs());
  })();
  return material;
}

const scene = new THREE.Scene();
function add(geometry, material, ...position) {
  const mesh = new THREE.Mesh(geometry, material);
  mesh.position.set(...position);
  mesh.receiveShadow = true;
  scene.add(mesh);
  return mesh;
}
const woods = ['oak', 'pine', 'birch'].map((name) => materialOf(name, 20));
const box = new THREE.BoxGeometry(0.7, 0.7, 0.7);
for (let i = 0; i < 24; i++)
  add(box, woods[i % 3], (i % 12) - 5.5, i < 12 ? -3 : 3, 0).castShadow = true;
const zinc = materialOf('zinc', 1200 * Number(query.get('zinc') ?? 1));
add(new THREE.BoxGeometry(3, 3, 1), zinc, -4, 0, 0);
add(
  new THREE.PlaneGeometry(3, 3),
  materialOf('glass', 700, { transparent: true, opacity: 0.6 }),
  4,
  0,
  1,
);
add(
  new THREE.TorusKnotGeometry(1, 0.3, 1500 * scale, 100 * scale),
  materialOf('stone', 20),
  0,
  0,
  0,
);

const sun = new THREE.DirectionalLight(0xffffff, 3);
sun.position.set(3, 4, 8);
sun.castShadow = true;
scene.add(sun);
const camera = new THREE.PerspectiveCamera(50, width / height, 0.1, 50);
camera.position.z = 9;
renderer.setAnimationLoop(() => renderer.render(scene, camera));
