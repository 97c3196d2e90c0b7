// A page with frames and no GPU API. Its 30th frame stalls. With ?then=webgl it is a loading screen.
import { options } from './common.js';
import { drawLoop } from './webgl_common.js';

const paint = document.body.appendChild(document.createElement('canvas')).getContext('2d');
function findPaths() {
  for (const end = performance.now() + 200; performance.now() < end;);
}
let frame = 0;
requestAnimationFrame(function paintFrame() {
  paint.fillRect(++frame % 100, 0, 10, 10);
  if (frame === 30) findPaths();
  if (frame === 40 && options.then) drawLoop(document.createElement('canvas'), 'webgl2', 'game');
  else requestAnimationFrame(paintFrame);
});
