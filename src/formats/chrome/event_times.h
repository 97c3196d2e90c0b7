// Reads microseconds as exact nanoseconds. Plain decimals are converted many digits at a time, and
// every other spelling goes to the general routine.
#ifndef LAP_FORMATS_CHROME_EVENT_TIMES_H
#define LAP_FORMATS_CHROME_EVENT_TIMES_H

#include "formats/json/scan.h"

__attribute__((noinline)) static const char *
scan_time_slowly(const char *at, int64_t *time_ns, uint8_t *state, lap_scan_fault *fault) {
  const char *after = lap_scan_value(at, fault);
  if (after) *state = (uint8_t)lap_scaled_number((lap_str){at, (size_t)(after - at)}, 3, time_ns);
  return after;
}

// The value of 1 to 16 digits.
LAP_INLINE uint64_t whole_number(const char *at, size_t count) {
#ifdef __AVX2__
  static const int8_t RIGHT_ALIGNED[32] = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,
                                           -1, -1, -1, -1, -1, 0,  1,  2,  3,  4,  5,
                                           6,  7,  8,  9,  10, 11, 12, 13, 14, 15};
  __m128i digits = _mm_sub_epi8(_mm_loadu_si128((const __m128i *)at), _mm_set1_epi8('0'));
  digits = _mm_shuffle_epi8(digits, _mm_loadu_si128((const __m128i *)(RIGHT_ALIGNED + count)));
  digits =
      _mm_madd_epi16(_mm_maddubs_epi16(digits, _mm_set1_epi16(0x010A)), _mm_set1_epi32(0x00010064));
  const uint64_t halves = (uint64_t)_mm_cvtsi128_si64(
      _mm_madd_epi16(_mm_packus_epi32(digits, digits), _mm_set1_epi32(0x00012710)));
  return (halves & UINT32_MAX) * 100000000 + (halves >> 32);
#else
  uint64_t value = 0;
  for (size_t i = 0; i < count; i++) value = value * 10 + (uint64_t)(at[i] - '0');
  return value;
#endif
}

// Bit i says that at[i] is not a digit. Bits from 32 up are all set.
LAP_INLINE uint64_t non_digits(const char *at) {
#ifdef __AVX2__
  const __m256i shifted =
      _mm256_add_epi8(_mm256_loadu_si256((const __m256i *)at), _mm256_set1_epi8(0x80 - '0'));
  return ~(uint64_t)(uint32_t)_mm256_movemask_epi8(
      _mm256_cmpgt_epi8(_mm256_set1_epi8(-128 + 10), shifted));
#else
  // Only the first two that are set matter.
  const char *first = lap_scan_digits(at),
             *second = *first == '.' ? lap_scan_digits(first + 1) : first;
  return UINT64_MAX << 32 | UINT64_C(1) << LAP_MIN(first - at, 32) |
         UINT64_C(1) << LAP_MIN(second - at, 32);
#endif
}

LAP_INLINE const char *scan_time(const char *at, int64_t *time_ns, uint8_t *state,
                                 lap_scan_fault *fault) {
  const uint64_t stops = non_digits(at);
  const size_t whole_digits = (size_t)__builtin_ctzll(stops);
  if (LAP_RARELY(whole_digits - 1 >= 16)) return scan_time_slowly(at, time_ns, state, fault);
  uint64_t value = whole_number(at, whole_digits) * 1000;
  size_t size = whole_digits;
  if (at[whole_digits] == '.') {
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
