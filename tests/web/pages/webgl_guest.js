// Tells all that a program could notice of a probe, in both versions of WebGL. The answer must be
// the same with one and without.
import { errors, nextFrame, tell } from './common.js';
import { framebufferOf, prepare, programOf } from './webgl_common.js';

const [TIME_ELAPSED, TIMESTAMP, DISJOINT, UNMASKED_RENDERER] = [0x88bf, 0x8e28, 0x8fbb, 0x9246];
const [CURRENT_QUERY, RESULT, AVAILABLE] = [0x8865, 0x8866, 0x8867];
const eventOf = (canvas, type) =>
  new Promise((resolve) => canvas.addEventListener(type, resolve, { once: true }));

async function look(version) {
  const seen = [];
  const canvas = Object.assign(document.createElement('canvas'), { width: 8, height: 8 });
  const gl = prepare(document.body.appendChild(canvas).getContext(version));
  const draw = () => gl.drawArrays(gl.TRIANGLES, 0, 3);
  function note(what, action) {
    let result;
    try {
      result = action();
    } catch (error) {
      result = String(error);
    }
    seen.push([what, String(result), gl.getError(), gl.getError()]);
  }
  function lookForExtensions() {
    draw();
    for (const name of [DISJOINT, TIMESTAMP, UNMASKED_RENDERER])
      note(`parameter ${name}`, () => gl.getParameter(name));
    if (version === 'webgl') return;
    draw();
    note('begin', () => gl.beginQuery(TIME_ELAPSED, gl.createQuery()));
    note('current', () => gl.getQuery(TIME_ELAPSED, CURRENT_QUERY));
    note('end', () => gl.endQuery(TIME_ELAPSED));
  }

  const program = programOf(gl, version, 20);
  const { framebuffer, texture } = framebufferOf(gl, 4);
  gl.useProgram(program);
  await nextFrame();
  note('extensions', () => gl.getSupportedExtensions());
  note('methods', () => [gl.drawArrays, gl.texImage2D].map(({ name, length }) => name + length));
  lookForExtensions();

  gl.drawArrays(gl.TRIANGLES, 0, -1);
  for (let frame = 0; frame < 8; frame++) draw(await nextFrame());
  note('an error waits for the program', () => {});
  note('too few arguments', () => gl.drawArrays(gl.TRIANGLES));
  note('no context', () => gl.drawArrays.call({}, gl.TRIANGLES, 0, 3));
  note('no program', () => gl.linkProgram(null));
  note('wrong target', () => gl.bufferData(0x8a11, 1 << 20, gl.STATIC_DRAW));
  note('wrong texture', () => gl.texImage2D(1, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, canvas));
  note('wrong framebuffer', () => (gl.bindFramebuffer(1, framebuffer), draw()));
  note('large upload', () => {
    const pixels = new Uint8Array(4 << 20);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 1024, 1024, 0, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    gl.generateMipmap(gl.TEXTURE_2D);
  });
  await nextFrame();
  note('bindings', () => [
    gl.getParameter(gl.FRAMEBUFFER_BINDING),
    gl.getParameter(gl.TEXTURE_BINDING_2D) === texture,
    gl.getParameter(gl.CURRENT_PROGRAM) === program,
    gl.getParameter(gl.ACTIVE_TEXTURE),
  ]);

  const timers = gl.getExtension(`EXT_disjoint_timer_query${version === 'webgl' ? '' : '_webgl2'}`);
  const call = (name, ...args) =>
    version === 'webgl'
      ? timers[`${name.replace('Parameter', 'Object')}EXT`](...args)
      : gl[name](...args);
  const query = call('createQuery');
  draw();
  note('no timer runs', () => call('getQuery', TIME_ELAPSED, CURRENT_QUERY));
  draw();
  note('no timer to end', () => call('endQuery', TIME_ELAPSED));
  draw();
  note('own timer', () => call('beginQuery', TIME_ELAPSED, query));
  for (let frame = 0; frame < 3; frame++) draw(await nextFrame());
  note('own timer runs', () => call('getQuery', TIME_ELAPSED, CURRENT_QUERY) === query);
  note('own timer ends', () => call('endQuery', TIME_ELAPSED));
  while (!call('getQueryParameter', query, AVAILABLE)) draw(await nextFrame());
  note('own result', () => [
    call('getQueryParameter', query, RESULT) > 0,
    gl.getParameter(DISJOINT),
  ]);

  const loser = gl.getExtension('WEBGL_lose_context');
  draw();
  loser.loseContext();
  note('lost', draw);
  (await eventOf(canvas, 'webglcontextlost')).preventDefault();
  note('still lost', draw);
  await nextFrame();
  loser.restoreContext();
  await eventOf(canvas, 'webglcontextrestored');
  gl.useProgram(programOf(prepare(gl), `restored ${version}`, 20));
  lookForExtensions();
  for (let frame = 0; frame < 20; frame++) draw(await nextFrame());
  note('pixels', () => {
    const pixels = new Uint8Array(8 * 8 * 4);
    gl.readPixels(0, 0, 8, 8, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    return pixels;
  });
  return seen;
}

void tell({ webgl2: await look('webgl2'), webgl: await look('webgl'), errors });
