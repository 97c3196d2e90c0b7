#include "cli/embedded.h"

#define EMBED(name, path)                                                                          \
  __asm__(".pushsection .rodata\nlap_" #name "_start:\n.incbin \"" path "\"\nlap_" #name           \
          "_end:\n.popsection");                                                                   \
  __attribute__((visibility("hidden"))) extern const char lap_##name##_start[], lap_##name##_end[]

#define CONTENT(name)                                                                              \
  ((lap_str){lap_##name##_start, (uintptr_t)lap_##name##_end - (uintptr_t)lap_##name##_start})

EMBED(agent, LAP_WEB_DIR "/agent.js");
EMBED(demo_page, LAP_SOURCE_DIR "/examples/demo/index.html");
EMBED(demo_script, LAP_SOURCE_DIR "/examples/demo/galaxy.js");
EMBED(demo_shaders, LAP_SOURCE_DIR "/examples/demo/galaxy.wgsl");

lap_str lap_embedded_agent(void) {
  return CONTENT(agent);
}

void lap_embedded_demo(lap_served_file files[LAP_DEMO_FILE_COUNT]) {
  files[0] = (lap_served_file){"/index.html", CONTENT(demo_page)};
  files[1] = (lap_served_file){"/galaxy.js", CONTENT(demo_script)};
  files[2] = (lap_served_file){"/galaxy.wgsl", CONTENT(demo_shaders)};
}
