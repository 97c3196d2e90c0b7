// vectors.h for WebAssembly's 128-bit vectors.
#ifndef LAP_ENGINE_IMPORT_JSON_VECTORS_WASM_H
#define LAP_ENGINE_IMPORT_JSON_VECTORS_WASM_H

#include "engine/import/json/words.h"

#include <wasm_simd128.h>

typedef struct {
  v128_t halves[2];
} lap_text_step;

LAP_INLINE const char *lap_find_quote_or_backslash(const char *at) {
  for (;; at += 16) {
    const v128_t bytes = wasm_v128_load(at);
    const uint32_t found = (uint32_t)wasm_i8x16_bitmask(wasm_v128_or(
        wasm_i8x16_eq(bytes, wasm_i8x16_splat('"')), wasm_i8x16_eq(bytes, wasm_i8x16_splat('\\'))));
    if (__builtin_expect(found != 0, 1)) return at + __builtin_ctz(found);
  }
}

LAP_INLINE v128_t lap_load_digits(const char *at) {
  return wasm_i8x16_sub(wasm_v128_load(at), wasm_i8x16_splat('0'));
}

LAP_INLINE uint64_t lap_non_digits(const char *at) {
  const v128_t nine = wasm_i8x16_splat(9);
  return UINT64_MAX << 32 | (uint32_t)wasm_i8x16_bitmask(wasm_u8x16_gt(lap_load_digits(at), nine)) |
         (uint32_t)wasm_i8x16_bitmask(wasm_u8x16_gt(lap_load_digits(at + 16), nine)) << 16;
}

// Neighbours are joined three times: to numbers of 2, 4 and 8 digits.
LAP_INLINE uint64_t lap_whole_number(const char *at, size_t count) {
  const v128_t digits =
      wasm_i8x16_swizzle(lap_load_digits(at), wasm_v128_load(lap_right_aligning(count)));
  const v128_t twos = wasm_u16x8_shr(wasm_i16x8_mul(digits, wasm_i16x8_splat(0x0A01)), 8);
  const v128_t fours = wasm_i32x4_dot_i16x8(twos, wasm_i32x4_splat(0x00010064));
  const v128_t eights =
      wasm_i32x4_dot_i16x8(wasm_u16x8_narrow_i32x4(fours, fours), wasm_i32x4_splat(0x00012710));
  return (uint64_t)wasm_i32x4_extract_lane(eights, 0) * 100000000 +
         (uint64_t)wasm_i32x4_extract_lane(eights, 1);
}

LAP_INLINE lap_text_step lap_load_step(const char *at, size_t size) {
  const char *mask = lap_leading_bytes(size);
  return (lap_text_step){{wasm_v128_and(wasm_v128_load(at), wasm_v128_load(mask)),
                          wasm_v128_and(wasm_v128_load(at + 16), wasm_v128_load(mask + 16))}};
}

LAP_INLINE bool lap_step_equals(lap_text_step step, const char *stored) {
  return !wasm_v128_any_true(
      wasm_v128_or(wasm_v128_xor(step.halves[0], wasm_v128_load(stored)),
                   wasm_v128_xor(step.halves[1], wasm_v128_load(stored + 16))));
}

// WebAssembly has no wide product, so the words are mixed in 32-bit lanes and then folded.
LAP_INLINE uint64_t lap_hash_steps(lap_text_step a, lap_text_step b) {
  const v128_t parts[] = {a.halves[0], b.halves[0], a.halves[1], b.halves[1]};
  v128_t state = wasm_i32x4_splat(0);
  for (size_t i = 0; i < 4; i++) {
    state = wasm_i32x4_mul(wasm_v128_xor(state, parts[i]),
                           wasm_i32x4_make(0x2C1B3C6D, 0x297A2D39, 0x45D9F3B3, 0x119DE1F3));
    state = wasm_v128_xor(state, wasm_u32x4_shr(state, 15));
  }
  uint64_t hash = (uint64_t)wasm_i64x2_extract_lane(state, 0) * UINT64_C(0x9E3779B97F4A7C15) ^
                  (uint64_t)wasm_i64x2_extract_lane(state, 1);
  hash = (hash ^ hash >> 32) * UINT64_C(0xD6E8FEB86659FD93);
  return hash ^ hash >> 32;
}

#endif
