#include "recording/process/preload.h"

#include "base/array.h"
#include "os/files.h"
#include "probe/wire/shared_memory.h"

#include <limits.h>

#define PROBE_FILE "libgpulap_webgpu.so"

// Beside the command in a build folder, or in the library folder of an installation.
static bool find_probe(char *path) {
  const char *named = getenv("GPULAP_PROBE");
  if (named && *named) return lap_real_path(named, path);
  return lap_find_beside_program(PROBE_FILE, path) ||
         lap_find_beside_program("../lib/gpulap/" PROBE_FILE, path);
}

// What the user has set comes first.
static void extend(lap_preload *preload, size_t index, const char *name, const char *value) {
  const char *before = getenv(name);
  lap_text_printf(&preload->texts[index], "%s=%s%s%s", name, before ? before : "",
                  before && *before ? ":" : "", value);
  preload->environment[index] = preload->texts[index].data;
}

bool lap_preload_prepare(lap_preload *preload, const char *channel_folder, lap_error *error) {
  lap_text_printf(&preload->texts[0], LAP_CHANNEL_VARIABLE "=%s", channel_folder);
  preload->environment[0] = preload->texts[0].data;
  char path[PATH_MAX];
  if (!find_probe(path))
    return LAP_FAIL(
        error,
        "Cannot find " PROBE_FILE
        ", so WebGPU is not recorded. It is built on x86-64; GPULAP_PROBE may give its path.");
  // The loader splits its list at spaces and colons.
  lap_text link = {0};
  lap_text_printf(&link, "%s/" PROBE_FILE, channel_folder);
  extend(preload, 1, "LD_PRELOAD",
         strpbrk(path, " :") && lap_make_link(path, lap_text_c_string(&link)) ? link.data : path);
  lap_text_free(&link);
  // Else a program built with AddressSanitizer refuses to start.
  extend(preload, 2, "ASAN_OPTIONS", "verify_asan_link_order=0");
  return true;
}

void lap_preload_free(lap_preload *preload) {
  for (size_t i = 0; i < LAP_PRELOAD_VARIABLES; i++) lap_text_free(&preload->texts[i]);
}
