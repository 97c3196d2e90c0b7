// Shadows, ambient occlusion and bloom. With ?full it is as large as a game.
import * as pc from 'playcanvas';
import { options } from './common.js';

const [width, height] = 'full' in options ? [1920, 1080] : [96, 64];
const canvas = document.body.appendChild(document.createElement('canvas'));
const graphicsDevice = await pc.createGraphicsDevice(canvas, {
  deviceTypes: ['webgpu'],
  antialias: false,
});
const app = new pc.Application(canvas, { graphicsDevice });
app.setCanvasResolution(pc.RESOLUTION_FIXED, width, height);

function add(component, settings, position) {
  const entity = new pc.Entity();
  entity.addComponent(component, settings);
  entity.setPosition(...position);
  app.root.addChild(entity);
  return entity;
}

add('render', { type: 'plane' }, [0, -1, 0]).setLocalScale(20, 1, 20);
for (let i = 0; i < 25; i++)
  add('render', { type: 'sphere' }, [(i % 5) - 2, 0, Math.floor(i / 5) - 2]);
add(
  'light',
  { castShadows: true, shadowResolution: height < 100 ? 64 : 2048 },
  [0, 0, 0],
).setEulerAngles(45, 30, 0);
const camera = add('camera', {}, [0, 3, 6]);
camera.lookAt(0, 0, 0);
const effects = new pc.CameraFrame(app, camera.camera);
effects.bloom.intensity = 0.05;
effects.ssao.type = pc.SSAOTYPE_COMBINE;
effects.update();
app.start();
