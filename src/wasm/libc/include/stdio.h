// The part of <stdio.h> that the portable layers may use.
#ifndef LAP_WASM_STDIO_H
#define LAP_WASM_STDIO_H

#include <stdarg.h>
#include <stddef.h>

// Knows %%, %s, %.*s, %u and %.Nf, with no widths or flags.
int vsnprintf(char *out, size_t size, const char *format, va_list arguments);
int snprintf(char *out, size_t size, const char *format, ...);

#endif
