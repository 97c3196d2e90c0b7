// Shared libraries that are loaded at run time. They are never unloaded.
#ifndef LAP_OS_LIBRARIES_H
#define LAP_OS_LIBRARIES_H

#include <stdbool.h>

// NULL on failure, and `*cause` then says why. With `only_if_loaded` it loads nothing new.
void *lap_library_open(const char *path, bool only_if_loaded, const char **cause);
void *lap_library_find(void *library, const char *symbol);
// Sets an environment variable for a library to read, unless it is already set.
void lap_set_default_variable(const char *name, const char *value);

#endif
