#version 450
layout(local_size_x = 64) in;
layout(constant_id = 0) const uint ITERATIONS = 1;
layout(binding = 0) buffer Values { uint values[]; };

void main() {
  uint x = values[gl_GlobalInvocationID.x];
  for (uint i = 0; i < ITERATIONS; i++) x = (x ^ x >> 7) * 1664525u + 1013904223u;
  values[gl_GlobalInvocationID.x] = x;
}
