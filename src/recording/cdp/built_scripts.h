// Gives the functions of a built program the names and places that they have in its sources.
// Scripts and maps are read from files for a script, and for a page from its own server alone.
#ifndef LAP_RECORDING_CDP_BUILT_SCRIPTS_H
#define LAP_RECORDING_CDP_BUILT_SCRIPTS_H

#include "recording/cdp/source_map.h"

typedef struct {
  lap_text url, code, map_text;
  lap_source_map map; // empty if the script has none that can be read
} lap_built_script;

// To start, zero it and set at most one of the first two members.
typedef struct {
  const char *page_url;
  bool reads_files;
  bool server_is_silent; // it let a request time out, so no more are made
  LAP_ARRAY(lap_built_script) scripts;
} lap_built_scripts;

void lap_built_scripts_free(lap_built_scripts *scripts);
// Appends valid JSON text, with each "callFrame" in it translated. `scripts` may be NULL.
void lap_put_with_source_names(lap_text *out, lap_built_scripts *scripts, lap_str json);
// Looks in the script at `url` for the function called `name` whose code starts with `code`. If it
// has another name in the sources, this sets `source_name` and returns true.
bool lap_find_source_name(lap_built_scripts *scripts, lap_str url, lap_str name, lap_str code,
                          lap_text *source_name);

#endif
