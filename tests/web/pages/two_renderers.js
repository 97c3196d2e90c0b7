// One three.js scene, in the renderer that ?api= names.
import { WebGLRenderer } from 'three';
import * as THREE from 'three/webgpu';
import { options } from './common.js';

const renderer = options.api === 'webgl' ? new WebGLRenderer() : new THREE.WebGPURenderer();
renderer.setSize(...('full' in options ? [1920, 1080] : [48, 32]), false);
document.body.append(renderer.domElement);
await renderer.init?.();
const scene = new THREE.Scene();
const camera = new THREE.PerspectiveCamera(50, 1.5);
camera.position.z = 4;
const [geometry, material] = [new THREE.BoxGeometry(), new THREE.MeshNormalMaterial()];
for (let i = 0; i < 10; i++) scene.add(new THREE.Mesh(geometry, material).rotateX(i));
renderer.setAnimationLoop(() => renderer.render(scene, camera));
