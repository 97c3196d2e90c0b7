#include "support/lavapipe.h"

static void check_seeds(lap_backend_options options, uint64_t first, uint64_t count,
                        row_shape (*shape_of)(uint64_t)) {
  options.choice = LAP_BACKEND_GPU;
  lap_backend *backend = lap_backend_create(&options);
  lap_workers *workers = lap_workers_create(2);
  for (uint64_t seed = first; seed < first + count; seed++) {
    random_rows rows;
    make_random_rows(&rows, seed, shape_of(seed));
    check_backend(backend, &rows, "gpu", seed % 2 ? workers : NULL);
    lap_backend_forget(backend);
    free_random_rows(&rows);
  }
  lap_workers_destroy(workers);
  lap_backend_destroy(backend);
}

TEST(gpu_cpu_and_the_plain_way_agree) {
  check_seeds((lap_backend_options){0}, 0, 200, random_shape);
}

// Chunks of several tiles, with few keys, a slice's worth, several slices, and so many that
// the rows are sorted.
static row_shape large_shape(uint64_t seed) {
  const uint32_t key_counts[] = {3, 200, 5000, 40000};
  return (row_shape){15000, key_counts[seed % 4],
                     seed % 3 ? 3 * LAP_SECOND_NS : 3600 * LAP_SECOND_NS,
                     seed % 5 ? UINT32_MAX : 50000};
}

TEST(chunks_of_many_tiles) {
  check_seeds((lap_backend_options){0}, 0, 24, large_shape);
}

static row_shape many_keys_shape(uint64_t seed) {
  return (row_shape){150000, seed % 2 ? 30000 : 1100000, 3 * LAP_SECOND_NS, UINT32_MAX};
}

TEST(sorted_rows_in_several_batches) {
  check_seeds((lap_backend_options){.gpu.binding_limit_bytes = 2 << 20}, 1, 1, many_keys_shape);
  check_seeds((lap_backend_options){.gpu.binding_limit_bytes = 2 << 20}, 3, 1, many_keys_shape);
}

TEST(too_many_keys_to_sort) {
  check_seeds((lap_backend_options){0}, 0, 1, many_keys_shape);
}

static row_shape few_keys_shape(uint64_t seed) {
  return (row_shape){20000, 100, 3 * LAP_SECOND_NS, seed % 2 ? 50000 : 9 * LAP_SECOND_NS};
}

TEST(columns_larger_than_a_binding) {
  check_seeds((lap_backend_options){.gpu.binding_limit_bytes = 1 << 16}, 0, 8, few_keys_shape);
}

TEST(columns_larger_than_the_memory) {
  check_seeds((lap_backend_options){.gpu_memory_bytes = 200000}, 8, 8, few_keys_shape);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(gpu_cpu_and_the_plain_way_agree),
      cmocka_unit_test(chunks_of_many_tiles),
      cmocka_unit_test(sorted_rows_in_several_batches),
      cmocka_unit_test(too_many_keys_to_sort),
      cmocka_unit_test(columns_larger_than_a_binding),
      cmocka_unit_test(columns_larger_than_the_memory),
  };
  use_lavapipe();
  return cmocka_run_group_tests(tests, NULL, NULL);
}
