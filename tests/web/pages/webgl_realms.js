// WebGL in both versions and WebGPU on one page, and more WebGL in a frame and in a worker.
import { loop, options, tell } from './common.js';
import { drawLoop } from './webgl_common.js';

const tellOnce = (name) => (frame) => void (frame === 20 && tell(name));
const newCanvas = () => document.body.appendChild(document.createElement('canvas'));

if (typeof document !== 'object') {
  drawLoop(new OffscreenCanvas(1, 1), 'webgl2', 'in worker', tellOnce('worker'));
} else if ('inner' in options) {
  drawLoop(newCanvas(), 'webgl2', 'in frame', tellOnce('frame'));
} else {
  // Engines make such a context only to see whether they can.
  document
    .createElement('canvas')
    .getContext('webgl')
    .getExtension('WEBGL_lose_context')
    .loseContext();
  await loop('with webgpu');
  drawLoop(newCanvas(), 'webgl2', 'with webgl2', tellOnce('page'));
  drawLoop(new OffscreenCanvas(1, 1), 'webgl', 'with webgl');
  new Worker('/webgl_realms.js', { type: 'module' });
  const src = `http://localhost:${location.port}/webgl_realms?inner`;
  document.body.append(Object.assign(document.createElement('iframe'), { src }));
}
