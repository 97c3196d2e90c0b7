// The same known work in each frame, with the version of WebGL that ?version= names.
import { options, tell } from './common.js';
import { framebufferOf, prepare, programOf } from './webgl_common.js';

const canvas = Object.assign(document.createElement('canvas'), { width: 32, height: 32 });
const gl = prepare(document.body.appendChild(canvas).getContext(options.version));
const instancing = gl.getExtension('ANGLE_instanced_arrays');
const drawInstanced = instancing
  ? instancing.drawArraysInstancedANGLE.bind(instancing)
  : gl.drawArraysInstanced.bind(gl);
const multiDraw = gl.getExtension('WEBGL_multi_draw');
const [rock, grass, blur, plain] = ['rock', 'grass', 'blur', ''].map((name) => programOf(gl, name));
const [shadows, mirror, scene, small] = [16, 16, 64, 8].map((size) => framebufferOf(gl, size));
shadows.framebuffer.__SPECTOR_Metadata = { name: 'shadows' };
mirror.texture.__SPECTOR_Metadata = { name: 'mirror' };
gl.deleteTexture(framebufferOf(gl, 512).texture);

function draw({ framebuffer }, ...programs) {
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  for (const program of programs) {
    gl.useProgram(program);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }
}

let frame = 0;
requestAnimationFrame(function drawFrame() {
  gl.bufferSubData(gl.ARRAY_BUFFER, 24, new Float32Array(6));
  gl.bindTexture(gl.TEXTURE_2D, small.texture);
  gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, 2, 2, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(16));
  gl.bindTexture(gl.TEXTURE_2D, null);
  draw(shadows, rock, rock);
  draw(mirror, rock, grass);
  // The scene keeps its name whatever is in view, and a bind that draws nothing is no pass.
  draw(scene, frame % 2 ? rock : grass);
  draw(small);
  draw(scene);
  drawInstanced(gl.TRIANGLE_STRIP, 0, 4, 5);
  multiDraw.multiDrawArraysWEBGL(gl.TRIANGLES, [0, 0], 0, [9, 3, 6], 1, 2);
  gl.drawArrays(gl.LINES, 0, 2);
  draw(small, blur);
  draw(shadows);
  draw(mirror);
  gl.readPixels(0, 0, 2, 3, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(24));
  draw(small, plain);
  draw({ framebuffer: null });
  gl.clear(gl.COLOR_BUFFER_BIT);
  if (++frame < 30) requestAnimationFrame(drawFrame);
  else void tell({ error: gl.getError() });
});
