// Reads microseconds as exact nanoseconds. Plain decimals are converted many digits at a time, and
// every other spelling goes to the general routine.
#ifndef LAP_ENGINE_IMPORT_CHROME_EVENT_TIMES_H
#define LAP_ENGINE_IMPORT_CHROME_EVENT_TIMES_H

#include "engine/import/json/scan.h"

__attribute__((noinline)) static const char *
scan_time_slowly(const char *at, int64_t *time_ns, uint8_t *state, lap_scan_fault *fault) {
  at = lap_scan_spaces(at);
  const char *after = lap_scan_value(at, fault);
  if (after) *state = (uint8_t)lap_scaled_number((lap_str){at, (size_t)(after - at)}, 3, time_ns);
  return after;
}

LAP_INLINE const char *scan_time(const char *at, int64_t *time_ns, uint8_t *state,
                                 lap_scan_fault *fault) {
  const uint64_t stops = lap_non_digits(at);
  const size_t whole_digits = (size_t)__builtin_ctzll(stops);
  if (LAP_RARELY(whole_digits - 1 >= 16)) return scan_time_slowly(at, time_ns, state, fault);
  uint64_t value = lap_whole_number(at, whole_digits) * 1000;
  size_t size = whole_digits;
  if (at[whole_digits] == '.' && (stops >> whole_digits & 31) == 17) { // three decimals
    const uint64_t digits = lap_load_word(at + whole_digits + 1) & 0x0F0F0F;
    value += (digits * (10 << 8 | 1) >> 8 & 0xFF) * 10 + (digits >> 16);
    size += 4;
  } else if (at[whole_digits] == '.') {
    size = (size_t)__builtin_ctzll(stops & (stops - 1));
    const size_t fraction_digits = size - whole_digits - 1;
    if (LAP_RARELY(!fraction_digits || size >= 32))
      return scan_time_slowly(at, time_ns, state, fault);
    const uint64_t digits = lap_load_word(at + whole_digits + 1) &
                            UINT64_C(0x0F0F0F0F) >> (32 - 8 * LAP_MIN(fraction_digits, 4));
    value +=
        (digits & 15) * 100 + (digits >> 8 & 15) * 10 + (digits >> 16 & 15) + (digits >> 24 >= 5);
  }
  if (LAP_RARELY((at[size] | 0x20) == 'e' || value > INT64_MAX))
    return scan_time_slowly(at, time_ns, state, fault);
  *time_ns = (int64_t)value;
  *state = LAP_NUMBER_GOOD;
  return at + size;
}

#endif
