// Stars on ellipses that turn a little more the wider they are. Spiral arms appear where the
// ellipses crowd together.

struct Scene { seconds: f32, step: f32, aspect: f32, starSize: f32 }
struct Star { position: vec3f, angle: f32, colour: vec3f, size: f32 }

@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var<storage, read_write> stars: array<Star>;
@group(0) @binding(2) var<storage, read> drawnStars: array<Star>;
@group(0) @binding(3) var smoothly: sampler;
@group(0) @binding(4) var source: texture_2d<f32>;
@group(0) @binding(5) var glow: texture_2d<f32>;

const TURN = 6.2831853;
const TWIST = 5.2;

fn random(index: u32, salt: u32) -> f32 {
  var bits = index * 0x9E3779B1u + salt * 0x85EBCA77u;
  bits = (bits ^ (bits >> 16u)) * 0x7FEB352Du;
  bits = (bits ^ (bits >> 15u)) * 0x846CA68Bu;
  return f32(bits >> 8u) / 16777216.0;
}

fn rotate(point: vec2f, angle: f32) -> vec2f {
  return point * cos(angle) + vec2f(-point.y, point.x) * sin(angle);
}

fn radiusOf(index: u32) -> f32 {
  return 0.02 + 1.15 * pow(random(index, 1u), 1.25);
}

@compute @workgroup_size(64)
fn orbit(@builtin(global_invocation_id) id: vec3u) {
  let radius = radiusOf(id.x);
  stars[id.x].angle += scene.step * 0.12 / (0.15 + radius);
  let angle = stars[id.x].angle + TURN * random(id.x, 2u);
  let flat = rotate(radius * vec2f(cos(angle), 0.7 * sin(angle)), TWIST * radius - 0.05 * scene.seconds);
  let height = (random(id.x, 3u) - 0.5) * (0.02 + 0.16 * exp(-7.0 * radius));
  stars[id.x].position = vec3f(flat, height);
}

@compute @workgroup_size(64)
fn shine(@builtin(global_invocation_id) id: vec3u) {
  let radius = radiusOf(id.x);
  // Stars are young and blue where they pass through an arm.
  let inArm = pow(abs(cos(stars[id.x].angle + TURN * random(id.x, 2u) + 0.75)), 5.0);
  var colour = mix(vec3f(0.5, 0.3, 0.14), vec3f(0.16, 0.3, 0.8) * (0.3 + 1.5 * inArm), smoothstep(0.05, 0.5, radius));
  if (random(id.x, 4u) > 0.96) { colour = mix(colour, vec3f(1.6, 0.35, 0.8), inArm); }
  let twinkle = 0.85 + 0.15 * sin(3.0 * scene.seconds + TURN * random(id.x, 5u));
  stars[id.x].colour = colour * twinkle * smoothstep(1.3, 0.7, radius);
  stars[id.x].size = scene.starSize * (1.0 + 1.6 * pow(random(id.x, 6u), 12.0));
}

struct Varyings {
  @builtin(position) position: vec4f,
  @location(0) at: vec2f,
  @location(1) @interpolate(flat) colour: vec3f,
}

@vertex
fn placeStar(@builtin(vertex_index) vertex: u32) -> Varyings {
  let star = drawnStars[vertex / 3u];
  let corner = rotate(vec2f(2.0, 0.0), TURN / 3.0 * f32(vertex % 3u));
  let tilted = rotate(star.position.yz, -0.95 - 0.1 * sin(0.3 * scene.seconds));
  let centre = rotate(vec2f(star.position.x, tilted.x), 0.3) * 4.6 / (3.2 - tilted.y);
  return Varyings(vec4f((centre + corner * star.size) / vec2f(scene.aspect, 1.0), 0.0, 1.0), corner, star.colour);
}

@fragment
fn paintStar(input: Varyings) -> @location(0) vec4f {
  return vec4f(input.colour * max(1.0 - dot(input.at, input.at), 0.0), 1.0);
}

@vertex
fn coverScreen(@builtin(vertex_index) vertex: u32) -> Varyings {
  let at = vec2f(f32(vertex & 1u), f32(vertex >> 1u)) * 2.0;
  return Varyings(vec4f(at.x * 2.0 - 1.0, 1.0 - at.y * 2.0, 0.0, 1.0), at, vec3f());
}

@fragment
fn blur(input: Varyings) -> @location(0) vec4f {
  let texel = 1.0 / vec2f(textureDimensions(source));
  var sum = vec4f();
  for (var tap = 0u; tap < 4u; tap++) {
    sum += textureSample(source, smoothly, input.at + texel * (vec2f(f32(tap & 1u), f32(tap >> 1u)) * 2.0 - 1.0));
  }
  return sum / 4.0;
}

@fragment
fn tonemap(input: Varyings) -> @location(0) vec4f {
  let light = textureLoad(source, vec2u(input.position.xy), 0).rgb + 2.2 * textureSample(glow, smoothly, input.at).rgb;
  return vec4f(sqrt(light * light / (0.6 + light * light) + vec3f(0.0002, 0.0004, 0.0018)), 1.0);
}
