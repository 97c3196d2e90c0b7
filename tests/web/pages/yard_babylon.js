// A Babylon.js scene with multisampling. Three things in it are dear: two meshes of "water" that
// differ in size, and transparent "smoke".
import { FreeCamera } from '@babylonjs/core/Cameras/freeCamera.js';
import { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import { HemisphericLight } from '@babylonjs/core/Lights/hemisphericLight.js';
import { ShaderLanguage } from '@babylonjs/core/Materials/shaderLanguage.js';
import { ShaderMaterial } from '@babylonjs/core/Materials/shaderMaterial.js';
import { StandardMaterial } from '@babylonjs/core/Materials/standardMaterial.js';
import { ShaderStore } from '@babylonjs/core/Engines/shaderStore.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { CreateBox } from '@babylonjs/core/Meshes/Builders/boxBuilder.js';
import { CreatePlane } from '@babylonjs/core/Meshes/Builders/planeBuilder.js';
import { Scene } from '@babylonjs/core/scene.js';

const isFull = new URL(location.href).searchParams.has('full');
const canvas = document.body.appendChild(document.createElement('canvas'));
const engine = new WebGPUEngine(canvas, { antialias: true });
await engine.initAsync();
engine.setSize(isFull ? 1920 : 160, isFull ? 1080 : 90);
const scene = new Scene(engine);
new FreeCamera('camera', new Vector3(0, 0, -10), scene);
new HemisphericLight('sky', new Vector3(0, 1, -1), scene);

function materialOf(name, rounds, needAlphaBlending) {
  const shaders = ShaderStore.ShadersStoreWGSL;
  shaders[`${name}VertexShader`] = `attribute position: vec3f; uniform worldViewProjection: mat4x4f;
    @vertex fn main(input: VertexInputs) -> FragmentInputs {
      vertexOutputs.position = uniforms.worldViewProjection * vec4f(vertexInputs.position, 1); }`;
  shaders[`${name}FragmentShader`] = `@fragment fn main(input: FragmentInputs) -> FragmentOutputs {
      var sum = fragmentInputs.position.y;
      for (var i = 0; i < ${isFull ? rounds : rounds / 10}; i++) { sum = sin((sum + fragmentInputs.position.x) * 1.7); }
      fragmentOutputs.color = vec4f(vec3f(abs(sum)), 0.6); }`;
  return new ShaderMaterial(name, scene, name, {
    attributes: ['position'],
    uniforms: ['worldViewProjection'],
    shaderLanguage: ShaderLanguage.WGSL,
    needAlphaBlending,
  });
}

const wood = new StandardMaterial('wood', scene);
for (let i = 0; i < 24; i++) {
  const crate = CreateBox(`crate ${i}`, { size: 0.7 }, scene);
  crate.position.set((i % 12) - 5.5, i < 12 ? -3 : 3, 0);
  crate.material = wood;
}
const water = materialOf('water', 1000, false);
for (const { name, size, x, material } of [
  { name: 'lake', size: 4, x: -4, material: water },
  { name: 'pond', size: 2, x: 0, material: water },
  { name: 'cloud', size: 3.5, x: 4, material: materialOf('smoke', 700, true) },
]) {
  const plane = CreatePlane(name, { size }, scene);
  plane.position.x = x;
  plane.material = material;
}
await scene.whenReadyAsync();
engine.runRenderLoop(() => scene.render());
