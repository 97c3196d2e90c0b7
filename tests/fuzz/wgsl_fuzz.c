// Shader source, as a program hands it to a probe.
#include "fuzz/fuzzing.h"
#include "probe/recorder/wgsl.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const lap_str code = {(const char *)data, size};
  for (lap_shader_stage stage = LAP_STAGE_VERTEX; stage <= LAP_STAGE_COMPUTE; stage++) {
    const lap_str name = lap_wgsl_entry_point(code, stage);
    if (name.size && (name.data < code.data || name.data + name.size > code.data + size)) abort();
    lap_binding_accesses accesses = {0};
    if (!lap_wgsl_accesses(code, name.size ? name : LAP_STR("main"), &accesses)) abort();
    LAP_RELEASE(accesses);
  }
  return 0;
}
