#include "cli/embedded.h"

#include "base/embed.h"

LAP_EMBED(agent, LAP_WEB_DIR "/agent.js");
LAP_EMBED(viewer_page, LAP_WEB_DIR "/viewer.html");
LAP_EMBED(viewer_engine, LAP_WEB_DIR "/viewer.wasm");
LAP_EMBED(demo_page, LAP_SOURCE_DIR "/examples/demo/index.html");
LAP_EMBED(demo_script, LAP_SOURCE_DIR "/examples/demo/galaxy.js");
LAP_EMBED(demo_shaders, LAP_SOURCE_DIR "/examples/demo/galaxy.wgsl");

lap_str lap_embedded_agent(void) {
  return LAP_EMBEDDED(agent);
}

lap_str lap_embedded_viewer_page(void) {
  return LAP_EMBEDDED(viewer_page);
}

lap_str lap_embedded_viewer_engine(void) {
  return LAP_EMBEDDED(viewer_engine);
}

void lap_embedded_demo(lap_served_file files[LAP_DEMO_FILE_COUNT]) {
  files[0] = (lap_served_file){"/index.html", "text/html", LAP_EMBEDDED(demo_page)};
  files[1] = (lap_served_file){"/galaxy.js", "text/javascript", LAP_EMBEDDED(demo_script)};
  files[2] = (lap_served_file){"/galaxy.wgsl", "text/plain", LAP_EMBEDDED(demo_shaders)};
}
