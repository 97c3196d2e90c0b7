// Puts `gpulap/webgl` and the helpers on the window, for tests to call.
import * as gpulap from '/webgl.js';
import { errors, nextFrame } from './common.js';
import * as helpers from './webgl_common.js';

const { framebufferOf, prepare, programOf } = helpers;

/** Draws "scene" into a texture, and then "present", which reads that, into the canvas. */
function startScene() {
  const canvas = Object.assign(document.createElement('canvas'), { width: 32, height: 32 });
  const gl = prepare(document.body.appendChild(canvas).getContext('webgl2'));
  const { framebuffer, texture } = framebufferOf(gl, 32);
  const [scene, present] = [programOf(gl, 'scene', 50), programOf(gl, 'present', 1, true)];
  requestAnimationFrame(function drawScene() {
    gl.bindTexture(gl.TEXTURE_2D, null);
    gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
    gl.useProgram(scene);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.useProgram(present);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    requestAnimationFrame(drawScene);
  });
  return gl;
}

async function waitUntil(isTrue) {
  while (!isTrue()) await nextFrame();
}

Object.assign(window, gpulap, { errors, nextFrame, startScene, waitUntil });
