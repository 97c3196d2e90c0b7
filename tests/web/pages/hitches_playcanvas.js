import * as pc from 'playcanvas';
import { options } from './common.js';
import { prepareHitches } from './hitches.js';

const canvas = document.body.appendChild(document.createElement('canvas'));
const graphicsDevice = await pc.createGraphicsDevice(canvas, {
  deviceTypes: ['webgpu'],
  antialias: false,
});
const app = new pc.Application(canvas, { graphicsDevice });
app.setCanvasResolution(pc.RESOLUTION_FIXED, 64, 48);
for (const [component, settings, z] of [
  ['render', { type: 'sphere' }, 0],
  ['light', {}, 0],
  ['camera', {}, 3],
]) {
  const entity = new pc.Entity();
  entity.addComponent(component, settings);
  entity.setPosition(0, 0, z);
  app.root.addChild(entity);
}
app.on('update', await prepareHitches(graphicsDevice.wgpu, options.plan));
app.start();
