#include "base/statistics.h"
#include "engine/query/narrow_totals.h"
#include "support/random_rows.h"

static void check_percentiles(const random_rows *rows, const lap_workers *workers) {
  const uint32_t permilles[] = {0, 500, 950, 990, 1000}, key_count = LAP_MIN(rows->key_count, 3);
  const lap_selection *selection = &rows->selection;
  int64_t found[3][5];
  assert_false(
      lap_query_percentiles(selection, &rows->keys, key_count, permilles, 5, found[0], workers)
          .flags &
      LAP_STATUS_FAILED);
  for (uint32_t key = 0; key < key_count; key++) {
    LAP_ARRAY(int64_t) all = {0};
    for (uint32_t chunk = 0; chunk < selection->rows.chunk_count; chunk++)
      for (uint32_t row = 0; row < rows->chunks[chunk].row_count; row++) {
        const int64_t duration_ns =
            lap_column_at(&rows->chunks[chunk].columns[LAP_FIELD_DURATION], row);
        if (duration_ns >= 0 && is_selected_plainly(selection, chunk, row) &&
            key_plainly(&rows->keys, selection->rows, chunk, row) == key)
          assert_true(LAP_APPEND(all, duration_ns));
      }
    if (all.count) lap_sort_ns(all.items, all.count);
    for (int i = 0; i < 5; i++)
      assert_int_equal(found[key][i],
                       all.count ? lap_percentile_ns(all.items, all.count, permilles[i] / 10) : 0);
    free(all.items);
  }
}

static void check_all(uint64_t seed, row_shape shape, const lap_workers *workers) {
  random_rows rows;
  make_random_rows(&rows, seed, shape);
  lap_group *groups = malloc(rows.key_count * sizeof *groups);
  uint64_t counts[1501];
  int64_t durations_ns[1501];
  check_groups(&rows, groups,
               lap_query_groups(&rows.selection, &rows.keys, groups, rows.key_count, workers));
  check_histogram(
      &rows, counts,
      lap_query_histogram(&rows.selection, rows.edges_ns, counts, rows.bin_count, workers));
  check_buckets(&rows, counts, durations_ns,
                lap_query_buckets(&rows.selection, &rows.range, counts, durations_ns, workers));
  check_percentiles(&rows, workers);
  free(groups);
  free_random_rows(&rows);
}

TEST(every_query_agrees_with_the_plain_way) {
  lap_workers *workers = lap_workers_create(3);
  for (uint64_t seed = 0; seed < 300; seed++)
    check_all(seed, random_shape(seed), seed % 2 ? workers : NULL);
  lap_workers_destroy(workers);
}

TEST(a_hot_key_outgrows_the_packed_counter) {
  enum { COUNT = 300000 };
  uint32_t *durations_ns = malloc(COUNT * sizeof *durations_ns);
  uint8_t *codes = calloc(COUNT, 1);
  memset(durations_ns, 0xFF, COUNT * sizeof *durations_ns);
  const lap_column times = {durations_ns, 0, 4, 0};
  const lap_chunk chunk = {.columns = {[LAP_FIELD_DURATION] = times,
                                       [LAP_FIELD_SELF] = times,
                                       [LAP_FIELD_SITE] = {codes, 0, 1, 0}},
                           .row_count = COUNT};
  lap_group group;
  assert_int_equal(lap_query_groups(&(lap_selection){.rows = {&chunk, 1}},
                                    &(lap_keys){.field = LAP_FIELD_SITE}, &group, 1, NULL)
                       .rows,
                   COUNT);
  const lap_group wanted = {
      COUNT,     COUNT * (int64_t)UINT32_MAX, COUNT * (int64_t)UINT32_MAX, UINT32_MAX, UINT32_MAX,
      UINT32_MAX};
  assert_memory_equal(&group, &wanted, sizeof group);
  free(durations_ns);
  free(codes);
}

// By their product this would take hours.
TEST(buckets_cost_spans_plus_buckets) {
  enum { COUNT = 1000000 };
  const lap_chunk chunk = {.columns[LAP_FIELD_DURATION].base = INT64_C(7) * COUNT,
                           .row_count = COUNT};
  uint64_t *counts = malloc(COUNT * sizeof *counts);
  int64_t *durations_ns = malloc(COUNT * sizeof *durations_ns);
  assert_int_equal(lap_query_buckets(&(lap_selection){.rows = {&chunk, 1}},
                                     &(lap_bucket_range){0, INT64_C(7) * COUNT, COUNT}, counts,
                                     durations_ns, NULL)
                       .flags,
                   0);
  for (int i = 0; i < COUNT; i++)
    assert_true(counts[i] == COUNT && durations_ns[i] == INT64_C(7) * COUNT);
  free(counts);
  free(durations_ns);
}

TEST(malformed_requests_are_refused) {
  const lap_chunk odd_width = {.columns[LAP_FIELD_START] = {"abc", 0, 3, 0}, .row_count = 1},
                  no_data = {.columns[LAP_FIELD_SITE].width_bytes = 4, .row_count = 1};
  const lap_selection wrong[] = {{.rows = {&odd_width, 1}},
                                 {.rows = {&no_data, 1}},
                                 {.rows = {NULL, 1}},
                                 {.has_range = true, .from_ns = 1},
                                 {.filter_count = 1}},
                      empty = {0};
  lap_group group;
  uint64_t count;
  int64_t time_ns;
  for (size_t i = 0; i < LAP_COUNT_OF(wrong); i++)
    assert_int_equal(lap_query_groups(&wrong[i], &(lap_keys){0}, &group, 1, NULL).flags,
                     LAP_STATUS_BAD_REQUEST);
  assert_int_equal(
      lap_query_groups(&empty, &(lap_keys){.field = LAP_FIELD_COUNT}, &group, 1, NULL).flags,
      LAP_STATUS_BAD_REQUEST);
  assert_int_equal(lap_query_histogram(&empty, (int64_t[]){5, 5}, &count, 1, NULL).flags,
                   LAP_STATUS_BAD_REQUEST);
  assert_int_equal(
      lap_query_buckets(&empty, &(lap_bucket_range){2, 1, 1}, &count, &time_ns, NULL).flags,
      LAP_STATUS_BAD_REQUEST);
  assert_int_equal(
      lap_query_buckets(&empty, &(lap_bucket_range){1, 2, 0}, &count, &time_ns, NULL).flags,
      LAP_STATUS_BAD_REQUEST);
  assert_int_equal(
      lap_query_percentiles(&empty, NULL, 1, (uint32_t[]){1001}, 1, &time_ns, NULL).flags,
      LAP_STATUS_BAD_REQUEST);
  assert_int_equal(lap_bucket_edge_ns(&(lap_bucket_range){INT64_MIN, INT64_MAX, 2}, 1), -1);
}

TEST(every_kernel_of_this_processor_agrees_with_the_plain_one) {
  enum { ROWS = 3000, CODES = 200 };
  static uint32_t codes[ROWS], durations[ROWS], selves[ROWS];
  for (uint64_t turn = 0, seed = 1; turn < 30; turn++) {
    for (size_t i = 0; i < ROWS; i++) {
      codes[i] = random_below(&seed, CODES + 20) * (turn % 3 == 2 ? 1 : 0x10001);
      durations[i] = ~random_below(&seed, UINT32_MAX) >> random_below(&seed, 32);
      selves[i] = durations[i] / 2;
    }
    struct {
      lap_narrow_total totals[CODES + 1];
      uint64_t self_ns[CODES + 1];
    } found[LAP_NARROW_AVX512 + 1] = {0};
    for (lap_narrow_kernel kernel = 0; kernel <= lap_fastest_narrow_kernel(); kernel++) {
      lap_add_narrow_rows(&(lap_narrow_rows){(const char *)codes, (const char *)durations,
                                             turn % 2 ? (const char *)selves : NULL, ROWS - turn,
                                             1U << turn % 3, CODES, found[kernel].totals,
                                             found[kernel].self_ns},
                          kernel);
      assert_true(found[kernel].totals[7].packed);
      assert_memory_equal(&found[kernel], &found[LAP_NARROW_PLAIN], sizeof *found);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_query_agrees_with_the_plain_way),
      cmocka_unit_test(a_hot_key_outgrows_the_packed_counter),
      cmocka_unit_test(every_kernel_of_this_processor_agrees_with_the_plain_one),
      cmocka_unit_test(buckets_cost_spans_plus_buckets),
      cmocka_unit_test(malformed_requests_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
