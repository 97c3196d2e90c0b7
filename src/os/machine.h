// Facts about this computer.
#ifndef LAP_OS_MACHINE_H
#define LAP_OS_MACHINE_H

#include "base/text.h"

typedef enum { LAP_LINUX, LAP_MACOS, LAP_WINDOWS } lap_system;

lap_system lap_this_system(void);

// The npm package runs this code as WebAssembly. That build has one thread, at most 4 GiB of
// memory, no shared memory and no shared libraries.
#ifdef __wasm__
#define LAP_IS_NATIVE_BUILD false
#else
#define LAP_IS_NATIVE_BUILD true
#endif
// It can follow words such as "This".
#define LAP_NEEDS_NATIVE_BUILD                                                                     \
  "needs gpulap's native build for Linux, which `make install` in its source folder installs"

// Each appends a description, or nothing if there is none.
void lap_describe_os(lap_text *text);
void lap_describe_cpu(lap_text *text);

uint64_t lap_memory_bytes(void);
bool lap_is_root_user(void);
// Fills `bytes` with bytes that nobody can guess.
bool lap_random_bytes(void *bytes, size_t size);

// The number of CPU cores that are online.
int lap_cpu_count(void);

#endif
