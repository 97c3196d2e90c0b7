#include "wgpu/library.h"

#include "base/array.h"
#include "os/files.h"

#include <dlfcn.h>
#include <limits.h>

#define FILE_NAME "libwgpu_native.so"
// Where set-up puts it, seen from a build folder.
#define FETCHED "../.deps/webgpu"

#define ENTRY(name, ...) {"wgpu" #name, offsetof(lap_wgpu, name)},
static const struct {
  const char *name;
  size_t offset;
} FUNCTIONS[] = {WG_INTERCEPTED(ENTRY) WG_ONLY_CALLED(ENTRY) WG_FOR_AGGREGATION(ENTRY)};

static void *open_library(const char *path) {
  if (path) return dlopen(path, RTLD_NOW | RTLD_LOCAL);
  void *loaded = dlopen(FILE_NAME, RTLD_NOW | RTLD_NOLOAD);
  if (loaded) return loaded;
  const char *named = getenv(LAP_WGPU_VARIABLE);
  if (named && *named) return open_library(named);
  static const char *const PLACES[] = {"../lib/gpulap/" FILE_NAME, FETCHED "/lib/" FILE_NAME};
  char found[PATH_MAX];
  for (size_t i = 0; i < LAP_COUNT_OF(PLACES); i++)
    if (lap_find_beside_program(PLACES[i], found)) return open_library(found);
  return open_library(FILE_NAME);
}

bool lap_wgpu_load(lap_wgpu *wgpu, const char *path, lap_error *error) {
  void *library = open_library(path);
  if (!library)
    return LAP_FAIL(error,
                    "wgpu-native %d cannot be loaded (%s). Install it, for example from "
                    "conda-forge, and set " LAP_WGPU_VARIABLE " to its " FILE_NAME,
                    WG_MAJOR_VERSION, dlerror());
  const char *missing = NULL;
  for (size_t i = 0; i < LAP_COUNT_OF(FUNCTIONS); i++) {
    void *function = dlsym(library, FUNCTIONS[i].name);
    memcpy((char *)wgpu + FUNCTIONS[i].offset, &function, sizeof function);
    if (!function) missing = FUNCTIONS[i].name;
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
  setenv("VK_ADD_DRIVER_FILES", folder, 0); // the loader ignores it beside VK_DRIVER_FILES
}
