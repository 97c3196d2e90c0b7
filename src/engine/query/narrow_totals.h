// The inner loop of aggregation: 32-bit durations into 16 bytes a code, with one load and one
// store.
#ifndef LAP_ENGINE_QUERY_NARROW_TOTALS_H
#define LAP_ENGINE_QUERY_NARROW_TOTALS_H

#include <stddef.h>
#include <stdint.h>

#define LAP_NARROW_ROW (UINT64_C(1) << 48)
#define LAP_NARROW_FULL (LAP_NARROW_ROW << 15)

// A total can hold 65,535 rows. So after every run of this many rows, the totals that have reached
// LAP_NARROW_FULL are emptied.
enum { LAP_NARROW_RUN_ROWS = (1 << 15) - 128 };

// Zeroed is empty.
typedef struct {
  uint64_t packed; // the count times LAP_NARROW_ROW, plus the sum
  uint32_t inverted_min_ns, max_ns;
} lap_narrow_total;

typedef struct {
  const char *codes, *durations, *selves; // packed; `selves` may be NULL
  size_t count;
  size_t code_bytes; // 1, 2 or 4
  size_t most_code;  // larger ones count as this
  lap_narrow_total *totals;
  uint64_t *self_ns;
} lap_narrow_rows;

typedef enum { LAP_NARROW_PLAIN, LAP_NARROW_AVX2, LAP_NARROW_AVX512 } lap_narrow_kernel;

// This processor also runs those before it. All give the same totals.
lap_narrow_kernel lap_fastest_narrow_kernel(void);
void lap_add_narrow_rows(const lap_narrow_rows *rows, lap_narrow_kernel kernel);

#endif
