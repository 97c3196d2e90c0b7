#include "engine/query/narrow_totals.h"

#include "base/array.h"

#include <string.h>

static inline uint32_t value_at(const char *column, size_t row, size_t width_bytes) {
  uint32_t value = 0;
  memcpy(&value, column + row * width_bytes, width_bytes);
  return value;
}

static inline void add_plainly(lap_narrow_rows rows, size_t first, size_t code_bytes) {
  for (size_t row = first; row < rows.count; row++) {
    const size_t code = LAP_MIN(value_at(rows.codes, row, code_bytes), rows.most_code);
    const uint32_t duration_ns = value_at(rows.durations, row, 4);
    const lap_narrow_total old = rows.totals[code];
    rows.totals[code] = (lap_narrow_total){old.packed + LAP_NARROW_ROW + duration_ns,
                                           LAP_MAX(old.inverted_min_ns, ~duration_ns),
                                           LAP_MAX(old.max_ns, duration_ns)};
    if (rows.selves) rows.self_ns[code] += value_at(rows.selves, row, 4);
  }
}

#ifdef __x86_64__
#include <immintrin.h>

#define VECTOR_INLINE __attribute__((always_inline, target("avx2"))) static inline

enum { STEP_ROWS = 8, STAGE_ROWS = 128, PREFETCH_BYTES = 4096 };

// Also past the end of the rows, where the next ones mostly lie. A prefetch cannot fault.
static inline void prefetch(const char *at) {
  __asm__ volatile("prefetcht0 %c1(%0)" : : "r"(at), "i"(PREFETCH_BYTES));
}

// Writes twice each code, which is its total's place in words.
VECTOR_INLINE void stage_codes(const lap_narrow_rows *rows, size_t first, uint32_t *places) {
  const __m256i most = _mm256_set1_epi32((int)rows->most_code);
  const size_t width_bytes = rows->code_bytes;
  const char *at = rows->codes + first * width_bytes;
#pragma GCC unroll 16
  for (size_t i = 0; i < STAGE_ROWS; i += STEP_ROWS, at += STEP_ROWS * width_bytes) {
    const __m256i codes =
        width_bytes == 1   ? _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)at))
        : width_bytes == 2 ? _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)at))
                           : _mm256_loadu_si256((const __m256i *)at);
    _mm256_storeu_si256((__m256i *)(places + i),
                        _mm256_slli_epi32(_mm256_min_epu32(codes, most), 1));
  }
}

// A step's places are all loaded before any total is stored. On many machines a load waits for the
// addresses of the stores before it, which would chain each row to the last.
__attribute__((target("avx2"))) static void add_stage(uint64_t *words, const uint32_t *staged,
                                                      const char *durations) {
  const __m128i one_row = _mm_set_epi64x(0, LAP_NARROW_ROW),
                inverts_min = _mm_setr_epi32(0, 0, -1, 0);
#pragma GCC unroll 1
  for (size_t row = 0; row < STAGE_ROWS; row += STEP_ROWS) {
    size_t places[STEP_ROWS];
    prefetch(durations + row * 4);
#pragma GCC unroll 8
    for (size_t i = 0; i < STEP_ROWS; i++) places[i] = ((const volatile uint32_t *)staged)[row + i];
#pragma GCC unroll 8
    for (size_t i = 0; i < STEP_ROWS; i++) {
      __m128i *total = (__m128i *)&words[places[i]];
      const __m128i old = _mm_loadu_si128(total);
      const __m128i duration = _mm_broadcastd_epi32(_mm_loadu_si32(durations + (row + i) * 4));
      const __m128i sums = _mm_add_epi64(old, _mm_blend_epi32(one_row, duration, 1));
      _mm_storeu_si128(
          total,
          _mm_blend_epi32(sums, _mm_max_epu32(old, _mm_xor_si128(duration, inverts_min)), 12));
    }
  }
}

// The same in half the instructions. Wider vectors would cost the processor one of its ports.
__attribute__((target("avx512f,avx512vl"))) static void
add_stage_with_masks(uint64_t *words, const uint32_t *staged, const char *durations) {
  const __m128i of_zero = _mm_setr_epi32(0, LAP_NARROW_ROW >> 32, -1, 0); // a row of 0 ns
#pragma GCC unroll 16
  for (size_t row = 0; row < STAGE_ROWS; row += STEP_ROWS) {
    size_t places[STEP_ROWS];
    if (row % 16 == 0) prefetch(durations + row * 4);
#pragma GCC unroll 8
    for (size_t i = 0; i < STEP_ROWS; i++) places[i] = ((const volatile uint32_t *)staged)[row + i];
#pragma GCC unroll 8
    for (size_t i = 0; i < STEP_ROWS; i++) {
      __m128i *total = (__m128i *)&words[places[i]];
      const __m128i old = *(volatile __m128i_u *)total; // loaded once, for two uses
      const __m128i row_total = _mm_mask_xor_epi32(
          of_zero, 13, of_zero, _mm_set1_epi32((int)value_at(durations, row + i, 4)));
      _mm_storeu_si128(total,
                       _mm_mask_max_epu32(_mm_add_epi64(old, row_total), 12, old, row_total));
    }
  }
}

VECTOR_INLINE void add_stage_selves(uint64_t *self_ns, const uint32_t *staged, const char *selves) {
  for (size_t row = 0; row < STAGE_ROWS; row += STEP_ROWS) {
    size_t places[STEP_ROWS];
#pragma GCC unroll 8
    for (size_t i = 0; i < STEP_ROWS; i++) places[i] = ((const volatile uint32_t *)staged)[row + i];
#pragma GCC unroll 8
    for (size_t i = 0; i < STEP_ROWS; i++)
      *(uint64_t *)((char *)self_ns + places[i] * 4) += value_at(selves, row + i, 4);
  }
}

// Returns the rows done.
__attribute__((target("avx2"))) static size_t add_with_vectors(const lap_narrow_rows *rows,
                                                               bool has_masks) {
  uint32_t staged[STAGE_ROWS];
  size_t row = 0;
  for (; row + STAGE_ROWS <= rows->count; row += STAGE_ROWS) {
    const char *codes = rows->codes + row * rows->code_bytes;
    for (size_t at = 0; at < STAGE_ROWS * rows->code_bytes; at += 64) prefetch(codes + at);
    stage_codes(rows, row, staged);
    (has_masks ? add_stage_with_masks : add_stage)(&rows->totals->packed, staged,
                                                   rows->durations + row * 4);
    if (rows->selves) add_stage_selves(rows->self_ns, staged, rows->selves + row * 4);
  }
  return row;
}
#endif

lap_narrow_kernel lap_fastest_narrow_kernel(void) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vl")) return LAP_NARROW_AVX512;
  if (__builtin_cpu_supports("avx2")) return LAP_NARROW_AVX2;
#endif
  return LAP_NARROW_PLAIN;
}

void lap_add_narrow_rows(const lap_narrow_rows *rows, lap_narrow_kernel kernel) {
  size_t done = 0;
#ifdef __x86_64__
  if (kernel != LAP_NARROW_PLAIN) done = add_with_vectors(rows, kernel == LAP_NARROW_AVX512);
#else
  (void)kernel;
#endif
  if (rows->code_bytes == 1) add_plainly(*rows, done, 1);
  if (rows->code_bytes == 2) add_plainly(*rows, done, 2);
  if (rows->code_bytes == 4) add_plainly(*rows, done, 4);
}
