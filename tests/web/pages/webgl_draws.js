// 60 meshes of three materials in one pass of three.js. "zinc" is nearly all of the time, and the
// one large mesh is nearly all of that.
import * as THREE from 'three';
import { HEIGHT, WIDTH, WORK } from './webgl_engine.js';

const renderer = new THREE.WebGLRenderer();
renderer.setSize(WIDTH, HEIGHT, false);
document.body.append(renderer.domElement);
const scene = new THREE.Scene();
const materials = Object.entries({ wood: 1, zinc: 400, glass: 2 }).map(
  ([name, rounds]) =>
    new THREE.ShaderMaterial({
      name,
      depthTest: false,
      uniforms: { rounds: { value: rounds } },
      vertexShader: 'void main() { gl_Position = vec4(position, 1.0); }',
      fragmentShader: `uniform float rounds; // ${name}
        void main() { float x = gl_FragCoord.x; ${WORK} gl_FragColor = vec4(x); }`,
    }),
);
for (let i = 0; i < 60; i++) {
  const geometry =
    i === 31 ? new THREE.PlaneGeometry(2, 2, 3) : new THREE.PlaneGeometry(0.04, 0.04);
  const mesh = Object.assign(new THREE.Mesh(geometry, materials[i % 3]), { frustumCulled: false });
  scene.add(mesh);
}
const camera = new THREE.Camera();
renderer.setAnimationLoop(() => renderer.render(scene, camera));
