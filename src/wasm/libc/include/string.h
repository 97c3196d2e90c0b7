// The part of <string.h> that the portable layers may use.
#ifndef LAP_WASM_STRING_H
#define LAP_WASM_STRING_H

#include <stddef.h>

void *memcpy(void *to, const void *from, size_t size);
void *memmove(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
int memcmp(const void *a, const void *b, size_t size);
void *memchr(const void *memory, int byte, size_t size);
size_t strlen(const char *text);

// A freestanding build does not inline small copies by itself.
#define memcpy(...) __builtin_memcpy(__VA_ARGS__)

#endif
