// Helpers for WebGL pages that use no engine. Their shaders suit both versions.

/** A program for the triangle of `prepare`. Its work is in proportion to `rounds`. */
export function programOf(gl, name, rounds = 1, readsTexture = false) {
  const program = gl.createProgram();
  const sources = {
    [gl.VERTEX_SHADER]: 'attribute vec4 corner; void main() { gl_Position = corner; }',
    [gl.FRAGMENT_SHADER]: `${name ? `#define SHADER_NAME ${name}` : ''}
      precision highp float;
      uniform sampler2D image;
      void main() {
        float x = gl_FragCoord.x ${readsTexture ? '+ texture2D(image, vec2(0.5)).x' : ''};
        for (int i = 0; i < ${rounds}; i++) x = sin(x + 1.0);
        gl_FragColor = vec4(x, fract(gl_FragCoord.y / 8.0), 0.0, 1.0);
      }`,
  };
  for (const [type, source] of Object.entries(sources)) {
    const shader = gl.createShader(Number(type));
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    gl.deleteShader(shader);
  }
  gl.bindAttribLocation(program, 0, 'corner');
  gl.linkProgram(program);
  return program;
}

/** Binds corners of which the first three cover the screen. */
export function prepare(gl) {
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  const corners = new Float32Array([-1, -1, 3, -1, -1, 3, 0, 0, 0, 0, 0, 0]);
  gl.bufferData(gl.ARRAY_BUFFER, corners, gl.STATIC_DRAW);
  gl.enableVertexAttribArray(0);
  gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
  return gl;
}

export function framebufferOf(gl, size) {
  const [framebuffer, texture] = [gl.createFramebuffer(), gl.createTexture()];
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, size, size, 0, gl.RGBA, gl.UNSIGNED_BYTE, null);
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
  gl.bindFramebuffer(gl.FRAMEBUFFER, null);
  return { framebuffer, texture };
}

/** Draws one effect of that name in each animation frame, also after a loss of the context. */
export function drawLoop(canvas, version, name, onFrame) {
  canvas.width = canvas.height = 32;
  const gl = canvas.getContext(version);
  const setUp = () => gl.useProgram(programOf(prepare(gl), name));
  setUp();
  canvas.addEventListener('webglcontextlost', (event) => event.preventDefault());
  canvas.addEventListener('webglcontextrestored', setUp);
  let frame = 0;
  requestAnimationFrame(function drawFrame() {
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    if (onFrame?.(++frame, gl) !== false) requestAnimationFrame(drawFrame);
  });
}
