// Text between UTF-8 and the UTF-16 that Windows takes.
#ifndef LAP_OS_WINDOWS_WIDE_H
#define LAP_OS_WINDOWS_WIDE_H

#include <stdbool.h>
#include <windows.h>

typedef struct {
  wchar_t units[1024];
} lap_wide;

// Empty if it does not fit.
static inline lap_wide lap_widen(const char *text) {
  lap_wide wide;
  if (!MultiByteToWideChar(CP_UTF8, 0, text, -1, wide.units, ARRAYSIZE(wide.units)))
    *wide.units = 0;
  return wide;
}

// False, with `text` empty, if it does not fit.
static inline bool lap_narrow(const wchar_t *units, char *text, int size_bytes) {
  const bool fits = WideCharToMultiByte(CP_UTF8, 0, units, -1, text, size_bytes, NULL, NULL);
  if (!fits) *text = '\0';
  return fits;
}

#endif
