// vectors.h for any little-endian processor, eight bytes at a time.
#ifndef LAP_ENGINE_IMPORT_JSON_VECTORS_PORTABLE_H
#define LAP_ENGINE_IMPORT_JSON_VECTORS_PORTABLE_H

#include "engine/import/json/words.h"

typedef struct {
  uint64_t words[4];
} lap_text_step;

LAP_INLINE const char *lap_find_quote_or_backslash(const char *at) {
  const uint64_t ones = UINT64_C(0x0101010101010101), high_bits = ones << 7;
  for (;; at += 8) {
    const uint64_t quotes = lap_load_word(at) ^ ones * '"',
                   slashes = lap_load_word(at) ^ ones * '\\';
    const uint64_t found =
        (((quotes - ones) & ~quotes) | ((slashes - ones) & ~slashes)) & high_bits;
    if (found) return at + __builtin_ctzll(found) / 8;
  }
}

LAP_INLINE uint64_t lap_non_digits(const char *at) {
  const char *first = lap_scan_digits(at),
             *second = *first == '.' ? lap_scan_digits(first + 1) : first;
  return UINT64_MAX << 32 | UINT64_C(1) << LAP_MIN(first - at, 32) |
         UINT64_C(1) << LAP_MIN(second - at, 32);
}

LAP_INLINE uint64_t lap_whole_number(const char *at, size_t count) {
  uint64_t value = 0;
  for (size_t i = 0; i < count; i++) value = value * 10 + (uint64_t)(at[i] - '0');
  return value;
}

LAP_INLINE lap_text_step lap_load_step(const char *at, size_t size) {
  lap_text_step step;
  for (size_t i = 0; i < 4; i++)
    step.words[i] = lap_load_word(at + 8 * i) & lap_load_word(lap_leading_bytes(size) + 8 * i);
  return step;
}

LAP_INLINE bool lap_step_equals(lap_text_step step, const char *stored) {
  return memcmp(&step, stored, sizeof step) == 0;
}

LAP_INLINE uint64_t lap_hash_steps(lap_text_step a, lap_text_step b) {
  uint64_t hash = 0;
  for (uint64_t i = 0; i < 4; i++) hash += lap_hash_word_pair(a.words[i], b.words[i], i);
  return hash;
}

#endif
