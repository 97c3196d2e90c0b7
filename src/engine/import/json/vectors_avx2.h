// vectors.h for x86-64 with AVX2 and AES.
#ifndef LAP_ENGINE_IMPORT_JSON_VECTORS_AVX2_H
#define LAP_ENGINE_IMPORT_JSON_VECTORS_AVX2_H

#include "engine/import/json/words.h"

#include <immintrin.h>

typedef __m256i lap_text_step;

LAP_INLINE __m256i lap_load_vector(const char *at) {
  return _mm256_loadu_si256((const __m256i *)at);
}

// The compiler cannot see through this, so it reads each constant from memory. GCC would build it
// again at every use, in three instructions.
typedef struct {
  __m256i quotes, backslashes, zeros, digit_shift, digit_limit;
} lap_byte_constants;

LAP_INLINE const lap_byte_constants *lap_constants(void) {
#define LAP_EVERY_BYTE(byte) (long long)(UINT64_C(0x0101010101010101) * (uint8_t)(byte))
#define LAP_BYTES(byte)                                                                            \
  { LAP_EVERY_BYTE(byte), LAP_EVERY_BYTE(byte), LAP_EVERY_BYTE(byte), LAP_EVERY_BYTE(byte) }
  static const lap_byte_constants CONSTANTS = {LAP_BYTES('"'), LAP_BYTES('\\'), LAP_BYTES('0'),
                                               LAP_BYTES(0x80 - '0'), LAP_BYTES(-128 + 9)};
  const lap_byte_constants *hidden = &CONSTANTS;
  __asm__("" : "+r"(hidden));
  return hidden;
}

LAP_INLINE const char *lap_find_quote_or_backslash(const char *at) {
  for (;; at += 32) {
    const __m256i bytes = lap_load_vector(at);
    const uint32_t found = (uint32_t)_mm256_movemask_epi8(
        _mm256_or_si256(_mm256_cmpeq_epi8(bytes, lap_constants()->quotes),
                        _mm256_cmpeq_epi8(bytes, lap_constants()->backslashes)));
    if (__builtin_expect(found != 0, 1)) return at + __builtin_ctz(found);
  }
}

LAP_INLINE uint64_t lap_non_digits(const char *at) {
  const __m256i shifted = _mm256_add_epi8(lap_load_vector(at), lap_constants()->digit_shift);
  return UINT64_MAX << 32 |
         (uint32_t)_mm256_movemask_epi8(_mm256_cmpgt_epi8(shifted, lap_constants()->digit_limit));
}

LAP_INLINE uint64_t lap_whole_number(const char *at, size_t count) {
  __m128i digits = _mm_sub_epi8(_mm_loadu_si128((const __m128i *)at),
                                _mm256_castsi256_si128(lap_constants()->zeros));
  digits = _mm_shuffle_epi8(digits, _mm_loadu_si128(lap_right_aligning(count)));
  digits =
      _mm_madd_epi16(_mm_maddubs_epi16(digits, _mm_set1_epi16(0x010A)), _mm_set1_epi32(0x00010064));
  const uint64_t halves = (uint64_t)_mm_cvtsi128_si64(
      _mm_madd_epi16(_mm_packus_epi32(digits, digits), _mm_set1_epi32(0x00012710)));
  return (halves & UINT32_MAX) * 100000000 + (halves >> 32);
}

LAP_INLINE lap_text_step lap_load_step(const char *at, size_t size) {
  return _mm256_and_si256(lap_load_vector(at), lap_load_vector(lap_leading_bytes(size)));
}

LAP_INLINE bool lap_step_equals(lap_text_step step, const char *stored) {
  return _mm256_movemask_epi8(_mm256_cmpeq_epi8(step, lap_load_vector(stored))) == -1;
}

LAP_INLINE uint64_t lap_hash_steps(lap_text_step a, lap_text_step b) {
  __m128i state = _mm_aesenc_si128(_mm256_castsi256_si128(a), _mm256_castsi256_si128(b));
  state = _mm_aesenc_si128(state, _mm256_extracti128_si256(a, 1));
  state = _mm_aesenc_si128(state, _mm256_extracti128_si256(b, 1));
  return (uint64_t)_mm_cvtsi128_si64(
      _mm_aesenc_si128(_mm_aesenc_si128(state, _mm_setzero_si128()), _mm_setzero_si128()));
}

#endif
