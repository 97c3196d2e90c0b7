#version 450

// Each three vertices are a triangle that covers the target.
void main() {
  int corner = gl_VertexIndex % 3;
  gl_Position = vec4(corner == 1 ? 3 : -1, corner == 2 ? 3 : -1, 0, 1);
}
