// Puts a file's bytes into the program. The build must name the file in OBJECT_DEPENDS.
#ifndef LAP_BASE_EMBED_H
#define LAP_BASE_EMBED_H

#include "base/text.h"

#ifdef __wasm__
// WebAssembly's assembler wants a section and a size for each symbol.
#define LAP_EMBED(name, path)                                                                      \
  __asm__(".section .rodata.lap_" #name ",\"\",@\nlap_" #name "_start:\n.incbin \"" path           \
          "\"\nlap_" #name "_end:\n.int8 0\n"                                                      \
          ".size lap_" #name "_start, lap_" #name "_end - lap_" #name "_start\n.size lap_" #name   \
          "_end, 1");                                                                              \
  __attribute__((visibility("hidden"))) extern const char lap_##name##_start[], lap_##name##_end[]
#else
#define LAP_EMBED(name, path)                                                                      \
  __asm__(".pushsection .rodata\nlap_" #name "_start:\n.incbin \"" path "\"\nlap_" #name           \
          "_end:\n.popsection");                                                                   \
  __attribute__((visibility("hidden"))) extern const char lap_##name##_start[], lap_##name##_end[]

#endif

#define LAP_EMBEDDED(name)                                                                         \
  ((lap_str){lap_##name##_start, (uintptr_t)lap_##name##_end - (uintptr_t)lap_##name##_start})

#endif
