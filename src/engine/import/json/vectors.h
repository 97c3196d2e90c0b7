// The few steps of the tokenizer that look at many bytes at once, in one form for each kind of
// processor. All forms give the same results, except for the hash. Each may read 32 bytes from
// `at`.
//
//   lap_find_quote_or_backslash(at)  The first of either from `at` on. There must be one.
//   lap_non_digits(at)               Bit i says that at[i] is no digit, and bits from 32 up are
//   set.
//                                    Only the lowest is sure, and after a point the next.
//   lap_whole_number(at, count)      The value of 1 to 16 digits.
//   lap_load_step(at, size)          A lap_text_step: up to 32 bytes, and zeros after them.
//   lap_step_equals(step, stored)
//   lap_hash_steps(a, b)
#ifndef LAP_ENGINE_IMPORT_JSON_VECTORS_H
#define LAP_ENGINE_IMPORT_JSON_VECTORS_H

#if defined(__AVX2__) && defined(__AES__) && !defined(LAP_AVOID_VECTORS)
#include "engine/import/json/vectors_avx2.h"
#elif defined(__AARCH64EL__) && defined(__ARM_NEON) && !defined(LAP_AVOID_VECTORS)
#include "engine/import/json/vectors_neon.h"
#elif defined(__wasm_simd128__) && !defined(LAP_AVOID_VECTORS)
#include "engine/import/json/vectors_wasm.h"
#else
#include "engine/import/json/vectors_portable.h"
#endif

#endif
