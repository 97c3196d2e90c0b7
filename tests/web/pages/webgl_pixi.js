// PixiJS, with two filters of the page's own.
import 'pixi.js/unsafe-eval';
import {
  Application,
  BufferImageSource,
  defaultFilterVert,
  Filter,
  GlProgram,
  Graphics,
  Sprite,
  Texture,
} from 'pixi.js';
import {
  enter,
  frameCallbackOf,
  HEIGHT,
  slowCode,
  TERRAIN_SIZE,
  WIDTH,
  WORK,
} from './webgl_engine.js';

const app = new Application();
await app.init({ width: WIDTH, height: HEIGHT, preference: 'webgl', autoStart: false });
document.body.append(app.canvas);
const star = new Graphics().star(0, 0, 5, HEIGHT / 2).fill('orange');
star.position.set(WIDTH / 2, HEIGHT / 2);
const ground = new Sprite({ texture: Texture.WHITE, width: WIDTH, height: HEIGHT, tint: 'teal' });
app.stage.addChild(ground, star);

function filterOf(name, work) {
  const fragment = `precision highp float; // ${name}
    in vec2 vTextureCoord; out vec4 finalColor; uniform sampler2D uTexture; uniform float rounds;
    void main() { float x = vTextureCoord.x; ${work}
      finalColor = texture(uTexture, vTextureCoord) * (0.9 + 0.1 * x); }`;
  return new Filter({
    glProgram: GlProgram.from({ name, vertex: defaultFilterVert, fragment }),
    resources: { settings: { rounds: { value: 0, type: 'f32' } } },
  });
}
const filters = ['fog', 'grade'].map((name) => {
  const filter = filterOf(name, WORK);
  const { apply } = filter;
  filter.apply = (...args) => {
    enter(name);
    apply.apply(filter, args);
  };
  return filter;
});
app.stage.filters = filters;
app.stage.filterArea = app.screen;

const heights = new Uint8Array(4 * TERRAIN_SIZE ** 2);
const gameLoop = frameCallbackOf({
  gl: app.renderer.gl,
  draw(frame) {
    star.rotation = frame / 10;
    app.render();
  },
  setRounds: (...rounds) =>
    filters.forEach(({ resources }, index) => (resources.settings.uniforms.rounds = rounds[index])),
  compile() {
    const boss = new Sprite({ texture: Texture.WHITE, width: 1, height: 1 });
    app.stage.addChild(boss).filters = [filterOf('boss', slowCode())];
  },
  upload() {
    const terrain = { resource: heights, width: TERRAIN_SIZE, height: TERRAIN_SIZE };
    app.renderer.texture.initSource(new BufferImageSource(terrain));
  },
});
requestAnimationFrame(function animate() {
  if (gameLoop()) requestAnimationFrame(animate);
});
