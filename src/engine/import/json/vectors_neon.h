// vectors.h for 64-bit Arm, where every processor has NEON.
#ifndef LAP_ENGINE_IMPORT_JSON_VECTORS_NEON_H
#define LAP_ENGINE_IMPORT_JSON_VECTORS_NEON_H

#include "engine/import/json/words.h"

#include <arm_neon.h>

typedef uint8x16x2_t lap_text_step;

LAP_INLINE uint8x16_t lap_load_vector(const void *at) {
  return vld1q_u8(at);
}

LAP_INLINE const char *lap_find_quote_or_backslash(const char *at) {
  for (;; at += 16) {
    const uint8x16_t bytes = lap_load_vector(at);
    const uint8x16_t matches =
        vorrq_u8(vceqq_u8(bytes, vdupq_n_u8('"')), vceqq_u8(bytes, vdupq_n_u8('\\')));
    // NEON has no instruction for one bit of each byte, but narrowing gives four.
    const uint64_t found =
        vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16(vreinterpretq_u16_u8(matches), 4)), 0);
    if (__builtin_expect(found != 0, 1)) return at + __builtin_ctzll(found) / 4;
  }
}

LAP_INLINE uint8x16_t lap_load_digits(const char *at) {
  return vsubq_u8(lap_load_vector(at), vdupq_n_u8('0'));
}

LAP_INLINE uint64_t lap_non_digits(const char *at) {
  const uint8x16_t bits = vreinterpretq_u8_u64(vdupq_n_u64(UINT64_C(0x8040201008040201)));
  const uint8x16_t nine = vdupq_n_u8(9);
  uint8x16_t sums = vpaddq_u8(vandq_u8(vcgtq_u8(lap_load_digits(at), nine), bits),
                              vandq_u8(vcgtq_u8(lap_load_digits(at + 16), nine), bits));
  sums = vpaddq_u8(sums, sums);
  sums = vpaddq_u8(sums, sums);
  return UINT64_MAX << 32 | vgetq_lane_u32(vreinterpretq_u32_u8(sums), 0);
}

// Neighbours are joined three times: to numbers of 2, 4 and 8 digits.
LAP_INLINE uint64_t lap_whole_number(const char *at, size_t count) {
  const uint8x16_t digits =
      vqtbl1q_u8(lap_load_digits(at), lap_load_vector(lap_right_aligning(count)));
  const uint16x8_t twos = vpaddlq_u8(vmulq_u8(digits, vreinterpretq_u8_u16(vdupq_n_u16(0x010A))));
  const uint32x4_t fours =
      vpaddlq_u16(vmulq_u16(twos, vreinterpretq_u16_u32(vdupq_n_u32(0x00010064))));
  const uint64x2_t eights =
      vpaddlq_u32(vmulq_u32(fours, vreinterpretq_u32_u64(vdupq_n_u64(UINT64_C(0x100002710)))));
  return vgetq_lane_u64(eights, 0) * 100000000 + vgetq_lane_u64(eights, 1);
}

LAP_INLINE lap_text_step lap_load_step(const char *at, size_t size) {
  const char *mask = lap_leading_bytes(size);
  return (lap_text_step){{vandq_u8(lap_load_vector(at), lap_load_vector(mask)),
                          vandq_u8(lap_load_vector(at + 16), lap_load_vector(mask + 16))}};
}

LAP_INLINE bool lap_step_equals(lap_text_step step, const char *stored) {
  return !vmaxvq_u32(
      vreinterpretq_u32_u8(vorrq_u8(veorq_u8(step.val[0], lap_load_vector(stored)),
                                    veorq_u8(step.val[1], lap_load_vector(stored + 16)))));
}

// Without AES, which some Arm boards lack.
LAP_INLINE uint64_t lap_hash_steps(lap_text_step a, lap_text_step b) {
  uint64_t hash = 0;
  for (uint64_t half = 0; half < 2; half++) {
    const uint64x2_t x = vreinterpretq_u64_u8(a.val[half]), y = vreinterpretq_u64_u8(b.val[half]);
    hash += lap_hash_word_pair(vgetq_lane_u64(x, 0), vgetq_lane_u64(y, 0), 2 * half) +
            lap_hash_word_pair(vgetq_lane_u64(x, 1), vgetq_lane_u64(y, 1), 2 * half + 1);
  }
  return hash;
}

#endif
