// The part of <stdlib.h> that the portable layers may use.
#ifndef LAP_WASM_STDLIB_H
#define LAP_WASM_STDLIB_H

#include <stddef.h>

void *malloc(size_t size);
void *calloc(size_t count, size_t size);
void *realloc(void *memory, size_t size);
void free(void *memory);

#endif
