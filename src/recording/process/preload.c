#include "recording/process/preload.h"

#include "base/array.h"
#include "os/files.h"
#include "probe/wire/shared_memory.h"

#include <limits.h>
#include <stdio.h>

#define PROBE_FILE "libgpulap_webgpu.so"
#define LAYER_FOLDER "vulkan"

// Where the variable says, beside the command in a build folder, or in the library folder of an
// installation. Both loaders split their lists at colons, and one at spaces too. So a path with
// either is replaced by a link in the channel's folder.
static bool find_part(const char *variable, const char *name, const char *channel_folder,
                      char *path) {
  const char *named = getenv(variable);
  char other[PATH_MAX];
  snprintf(other, sizeof other, "../lib/gpulap/%s", name);
  if (named && *named
          ? !lap_real_path(named, path)
          : !lap_find_beside_program(name, path) && !lap_find_beside_program(other, path))
    return false;
  snprintf(other, sizeof other, "%s/%s", channel_folder, name);
  if (strpbrk(path, " :") && lap_make_link(path, other)) memcpy(path, other, sizeof other);
  return true;
}

static void set(lap_preload *preload, const char *name, const char *first, const char *second) {
  lap_text *text = &preload->texts[preload->count];
  first = first ? first : "";
  second = second ? second : "";
  lap_text_printf(text, "%s=%s%s%s", name, first, *first && *second ? ":" : "", second);
  preload->environment[preload->count++] = text->data;
}

static void add_layer(lap_preload *preload, const char *folder) {
  // The loader ignores the second variable if the first is set.
  const char *search = getenv("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH";
  set(preload, search, folder, getenv(search));
  // It comes first, so that the user's validation layers check its calls too.
  set(preload, "VK_INSTANCE_LAYERS", LAP_LAYER_NAME, getenv("VK_INSTANCE_LAYERS"));
}

void lap_preload_prepare(lap_preload *preload, const char *channel_folder,
                         void (*tell)(const char *text)) {
  set(preload, LAP_CHANNEL_VARIABLE, channel_folder, NULL);
  char path[PATH_MAX];
  if (!find_part("GPULAP_PROBE", PROBE_FILE, channel_folder, path)) {
    if (tell)
      tell("Cannot find " PROBE_FILE
           ", so GPU work is not recorded. It is built on x86-64; GPULAP_PROBE may give its path.");
    return;
  }
  set(preload, "LD_PRELOAD", getenv("LD_PRELOAD"), path);
  // Else a program built with AddressSanitizer refuses to start.
  set(preload, "ASAN_OPTIONS", getenv("ASAN_OPTIONS"), "verify_asan_link_order=0");
  if (find_part("GPULAP_LAYER", LAYER_FOLDER, channel_folder, path))
    add_layer(preload, path);
  else if (tell)
    tell("Cannot find the Vulkan layer, so only wgpu-native's GPU work is recorded. GPULAP_LAYER "
         "may give its folder.");
}

void lap_preload_free(lap_preload *preload) {
  for (size_t i = 0; i < LAP_PRELOAD_VARIABLES; i++) lap_text_free(&preload->texts[i]);
}
