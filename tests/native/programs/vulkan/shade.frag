#version 450
layout(constant_id = 0) const uint ITERATIONS = 1;
layout(location = 0) out vec4 colour;

void main() {
  uint x = uint(gl_FragCoord.x) + 977u * uint(gl_FragCoord.y);
  for (uint i = 0; i < ITERATIONS; i++) x = (x ^ x >> 7) * 1664525u + 1013904223u;
  colour = unpackUnorm4x8(x) / 16;
}
