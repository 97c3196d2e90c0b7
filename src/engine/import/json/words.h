// Text as 64-bit words, which every form of vectors.h builds on.
#ifndef LAP_ENGINE_IMPORT_JSON_WORDS_H
#define LAP_ENGINE_IMPORT_JSON_WORDS_H

#include "base/array.h"
#include "base/hash.h"

#define LAP_INLINE __attribute__((always_inline)) static inline
#define LAP_RARELY(condition) __builtin_expect(!!(condition), 0)

enum { LAP_STEP_BYTES = 32 };

LAP_INLINE uint64_t lap_load_word(const char *at) {
  uint64_t word;
  memcpy(&word, at, sizeof word);
  return word;
}

LAP_INLINE const char *lap_scan_digits(const char *at) {
  for (;; at += 8) {
    const uint64_t word = lap_load_word(at) ^ UINT64_C(0x3030303030303030);
    const uint64_t others =
        ((word + UINT64_C(0x7676767676767676)) | word) & UINT64_C(0x8080808080808080);
    if (others) return at + __builtin_ctzll(others) / 8;
  }
}

// A step whose first `size` bytes are all ones, and the others zero.
LAP_INLINE const char *lap_leading_bytes(size_t size) {
  static const uint64_t ONES_THEN_ZEROS[8] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
  return (const char *)ONES_THEN_ZEROS + LAP_STEP_BYTES - LAP_MIN(size, LAP_STEP_BYTES);
}

// The 16 indices of a shuffle that moves `count` bytes to the end, with zeros before them.
LAP_INLINE const void *lap_right_aligning(size_t count) {
  static const int8_t INDICES[32] = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,
                                     -1, -1, -1, -1, -1, 0,  1,  2,  3,  4,  5,
                                     6,  7,  8,  9,  10, 11, 12, 13, 14, 15};
  return INDICES + count;
}

LAP_INLINE uint64_t lap_hash_word_pair(uint64_t a, uint64_t b, uint64_t place) {
  return lap_hash_mix(a + place, b << 7 | b >> 57);
}

#endif
