#include "os/libraries.h"

#include <dlfcn.h>
#include <stdlib.h>

void *lap_library_open(const char *path, bool only_if_loaded, const char **cause) {
  void *library = dlopen(path, RTLD_NOW | (only_if_loaded ? RTLD_NOLOAD : RTLD_LOCAL));
  *cause = library ? NULL : dlerror();
  return library;
}

void *lap_library_find(void *library, const char *symbol) {
  return dlsym(library, symbol);
}

void lap_set_default_variable(const char *name, const char *value) {
  setenv(name, value, 0);
}
