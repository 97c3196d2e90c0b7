// Seeded columns of every width and layout, and the queries done the slow and plain way.
#ifndef LAP_TESTS_RANDOM_ROWS_H
#define LAP_TESTS_RANDOM_ROWS_H

#include "gpulap/query.h"
#include "support/testing.h"

enum { MOST_RANDOM_CHUNKS = 6 };

typedef struct {
  uint32_t most_chunk_rows, key_count;
  int64_t span_ns, longest_ns; // of the trace, and of a row
} row_shape;

// It points into itself, so it stays where it was made.
typedef struct {
  lap_chunk chunks[MOST_RANDOM_CHUNKS];
  lap_column masks[MOST_RANDOM_CHUNKS], codes[MOST_RANDOM_CHUNKS];
  lap_filter filter;
  lap_selection selection;
  lap_keys keys;
  uint32_t key_count;
  lap_bucket_range range;
  int64_t edges_ns[200];
  uint32_t bin_count;
  LAP_ARRAY(void *) memory;
} random_rows;

// A shape for each seed: no rows, one key, a million keys, long spans, hour-long traces and more.
row_shape random_shape(uint64_t seed);
void make_random_rows(random_rows *rows, uint64_t seed, row_shape shape);
void free_random_rows(random_rows *rows);

bool is_selected_plainly(const lap_selection *selection, uint32_t chunk, uint32_t row);
uint64_t key_plainly(const lap_keys *keys, lap_rows rows, uint32_t chunk, uint32_t row);
// Each fails the test unless the results are those of the plain way.
void check_groups(const random_rows *rows, const lap_group *groups, lap_query_status status);
void check_histogram(const random_rows *rows, const uint64_t *counts, lap_query_status status);
void check_buckets(const random_rows *rows, const uint64_t *counts, const int64_t *durations_ns,
                   lap_query_status status);

#endif
