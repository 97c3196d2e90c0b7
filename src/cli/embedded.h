// Files that are built into the binary, so that it works alone.
#ifndef LAP_CLI_EMBEDDED_H
#define LAP_CLI_EMBEDDED_H

#include "recording/http/server.h"

enum { LAP_DEMO_FILE_COUNT = 3 };

lap_str lap_embedded_agent(void);
lap_str lap_embedded_viewer_page(void);
lap_str lap_embedded_viewer_engine(void); // WebAssembly
void lap_embedded_demo(lap_served_file files[LAP_DEMO_FILE_COUNT]);

#endif
