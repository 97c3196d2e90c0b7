// A draw that WebGL rejects, and a program that does not link. It never calls getError. ?sound
// leaves both out.
import { options, tell } from './common.js';
import { drawLoop, programOf } from './webgl_common.js';

drawLoop(document.createElement('canvas'), 'webgl2', 'sky', (frame, gl) => {
  if ('sound' in options) return;
  if (frame === 5) gl.drawArrays(gl.TRIANGLES, 0, -1);
  if (frame === 6) gl.getProgramParameter(programOf(gl, 'water', 'depth'), gl.LINK_STATUS);
  if (frame === 30) void tell('done');
});
