#include "wgpu/library.h"

#include "base/array.h"
#include "os/files.h"
#include "os/libraries.h"
#include "os/machine.h"

#include <limits.h>

#define FILE_NAME "libwgpu_native.so"
// Where set-up puts it, seen from a build folder.
#define FETCHED "../.deps/webgpu"

#define ENTRY(name, ...) {"wgpu" #name, offsetof(lap_wgpu, name)},
static const struct {
  const char *name;
  size_t offset;
} FUNCTIONS[] = {WG_INTERCEPTED(ENTRY) WG_ONLY_CALLED(ENTRY) WG_FOR_AGGREGATION(ENTRY)};

static void *open_library(const char *path, const char **cause) {
  if (path) return lap_library_open(path, false, cause);
  void *loaded = lap_library_open(FILE_NAME, true, cause);
  if (loaded) return loaded;
  const char *named = getenv(LAP_WGPU_VARIABLE);
  if (named && *named) return open_library(named, cause);
  static const char *const PLACES[] = {"../lib/gpulap/" FILE_NAME, FETCHED "/lib/" FILE_NAME};
  char found[PATH_MAX];
  for (size_t i = 0; i < LAP_COUNT_OF(PLACES); i++)
    if (lap_find_beside_program(PLACES[i], found)) return open_library(found, cause);
  return open_library(FILE_NAME, cause);
}

bool lap_wgpu_load(lap_wgpu *wgpu, const char *path, lap_error *error) {
  if (!LAP_IS_NATIVE_BUILD) return LAP_FAIL(error, "the GPU back end " LAP_NEEDS_NATIVE_BUILD);
  const char *cause;
  void *library = open_library(path, &cause);
  if (!library)
    return LAP_FAIL(error,
                    "wgpu-native %d cannot be loaded (%s). Install it, for example from "
                    "conda-forge, and set " LAP_WGPU_VARIABLE " to its " FILE_NAME,
                    WG_MAJOR_VERSION, cause);
  const char *missing = NULL;
  for (size_t i = 0; i < LAP_COUNT_OF(FUNCTIONS); i++) {
    void *function = lap_library_find(library, FUNCTIONS[i].name);
    memcpy((char *)wgpu + FUNCTIONS[i].offset, &function, sizeof function);
    if (!function && !wg_is_optional(FUNCTIONS[i].name)) missing = FUNCTIONS[i].name;
  }
  if (wgpu->GetVersion && wgpu->GetVersion() >> 24 != WG_MAJOR_VERSION)
    return LAP_FAIL(error, "the GPU back end needs wgpu-native %d, and found version %u",
                    WG_MAJOR_VERSION, wgpu->GetVersion() >> 24);
  return !missing || LAP_FAIL(error, "the library is not wgpu-native %d: it has no %s",
                              WG_MAJOR_VERSION, missing);
}

void lap_wgpu_offer_software_driver(void) {
  char folder[PATH_MAX];
  if (!lap_find_beside_program(FETCHED "/share/vulkan/icd.d", folder)) return;
  lap_set_default_variable("VK_ADD_DRIVER_FILES",
                           folder); // the loader ignores it beside VK_DRIVER_FILES
}
