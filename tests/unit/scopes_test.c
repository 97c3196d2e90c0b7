#include "gpulap/scopes.h"
#include "support/lavapipe.h"

typedef struct {
  random_rows rows;
  lap_backend *backend;
  lap_scopes *scopes;
  lap_time_scope scope;
  lap_chart_request request;
} fixture;

static void begin(fixture *it, uint64_t seed, lap_backend *backend, uint32_t capacity) {
  make_random_rows(&it->rows, seed, (row_shape){20000, 9, 3 * LAP_SECOND_NS, 300000});
  const random_rows *rows = &it->rows;
  it->backend = backend;
  it->scopes = lap_scopes_create(backend, capacity);
  it->scope =
      (lap_time_scope){(lap_scope_kind)(seed % 3), rows->range.from_ns, rows->range.to_ns, 0};
  it->request = (lap_chart_request){rows->selection, rows->keys,      rows->edges_ns,
                                    rows->key_count, rows->bin_count, rows->range.count};
}

static void end(fixture *it) {
  lap_scopes_destroy(it->scopes);
  lap_backend_forget(it->backend);
  free_random_rows(&it->rows);
}

static lap_charts step(fixture *it, uint64_t budget_rows) {
  const lap_charts charts =
      lap_scopes_step(it->scopes, &it->scope, &it->request, budget_rows, NULL);
  assert_int_equal(charts.failure, 0);
  return charts;
}

// Holds the charts to the plain way over the rows that they say they have taken in.
static void check_charts(const fixture *it, const lap_charts *charts) {
  random_rows plain = it->rows;
  uint64_t left = charts->done_rows;
  for (uint32_t i = 0; i < plain.selection.rows.chunk_count; i++)
    left -= plain.chunks[i].row_count = (uint32_t)LAP_MIN(plain.chunks[i].row_count, left);
  plain.selection.rows.chunks = plain.chunks;
  plain.selection.has_range = it->scope.kind != LAP_SCOPE_TRACE;
  plain.selection.from_ns = plain.range.from_ns = it->scope.from_ns;
  plain.selection.to_ns = plain.range.to_ns = it->scope.to_ns;
  check_groups(&plain, charts->groups, charts->groups_status);
  check_histogram(&plain, charts->bin_counts, charts->histogram_status);
  plain.selection.has_range = false;
  check_buckets(&plain, charts->bucket_counts, charts->bucket_durations_ns, charts->buckets_status);
}

static void check_steps(lap_backend_choice choice, uint64_t seed_count) {
  lap_backend *backend = lap_backend_create(&(lap_backend_options){.choice = choice});
  for (uint64_t seed = 0; seed < seed_count; seed++) {
    fixture it;
    begin(&it, seed, backend, 0);
    lap_charts charts = {0};
    do {
      const uint64_t done_before = charts.done_rows;
      charts = step(&it, 3 * LAP_TILE_ROWS);
      assert_in_range(charts.done_rows - done_before, 1, 3 * LAP_TILE_ROWS);
      check_charts(&it, &charts);
    } while (charts.done_rows < charts.total_rows);
    assert_true(step(&it, 1).is_from_cache);
    end(&it);
  }
  lap_backend_destroy(backend);
}

TEST(each_step_is_exact_on_the_cpu) {
  check_steps(LAP_BACKEND_CPU, 18);
}

TEST(each_step_is_exact_on_the_gpu) {
  check_steps(LAP_BACKEND_GPU, 3);
}

TEST(a_result_is_reused_only_for_its_scope_generation_and_request) {
  fixture it;
  begin(&it, 1, lap_backend_create(&(lap_backend_options){.choice = LAP_BACKEND_CPU}), 0);
  const lap_time_scope first = it.scope;
  const lap_time_scope scopes[] = {first,
                                   {LAP_SCOPE_INTERVAL, first.from_ns, first.to_ns, 0},
                                   {LAP_SCOPE_TRACE, first.from_ns, first.to_ns, 0},
                                   {first.kind, first.from_ns - 1, first.to_ns, 0},
                                   {first.kind, first.from_ns, first.to_ns + 1, 0},
                                   {first.kind, first.from_ns, first.to_ns, 1}};
  for (size_t i = 0; i < 2 * LAP_COUNT_OF(scopes); i++) {
    it.scope = scopes[i % LAP_COUNT_OF(scopes)];
    const lap_charts charts = step(&it, 0);
    assert_int_equal(charts.is_from_cache, i >= LAP_COUNT_OF(scopes));
    check_charts(&it, &charts);
  }
  it.rows.edges_ns[it.rows.bin_count]--;
  assert_false(step(&it, 0).is_from_cache);
  it.request.selection.filter_count ^= 1;
  assert_false(step(&it, 0).is_from_cache);
  end(&it);
  lap_backend_destroy(it.backend);
}

TEST(an_analysis_resumes_after_others_until_it_is_cancelled_or_pushed_out) {
  fixture it;
  begin(&it, 3, lap_backend_create(&(lap_backend_options){.choice = LAP_BACKEND_CPU}), 2);
  const lap_time_scope whole = it.scope, viewport = {LAP_SCOPE_VIEWPORT, 0, 1000, 0};
  const uint64_t first_rows = step(&it, 1).done_rows;
  it.scope = viewport;
  step(&it, 0);
  it.scope = whole;
  assert_true(step(&it, 1).done_rows > first_rows);
  lap_scopes_cancel(it.scopes, &whole);
  assert_int_equal(step(&it, 1).done_rows, first_rows);
  it.scope = viewport;
  assert_true(step(&it, 0).is_from_cache);
  it.scope.to_ns++;
  step(&it, 0);
  it.scope = whole;
  assert_int_equal(step(&it, 1).done_rows, first_rows);
  it.scope.to_ns = it.scope.from_ns - 1;
  assert_int_equal(lap_scopes_step(it.scopes, &it.scope, &it.request, 0, NULL).failure,
                   LAP_STATUS_BAD_REQUEST);
  end(&it);
  lap_backend_destroy(it.backend);
}

TEST(a_mask_on_the_gpu_is_uploaded_again_for_a_new_generation) {
  fixture it;
  begin(&it, 0, lap_backend_create(&(lap_backend_options){.choice = LAP_BACKEND_GPU}), 0);
  static uint8_t mask[20000];
  for (int i = 0; i < MOST_RANDOM_CHUNKS; i++) it.rows.masks[i] = (lap_column){mask, 0, 1, 0};
  it.request.selection.masks = it.rows.selection.masks = it.rows.masks;
  for (uint32_t period = 2; period < 4; period++, it.scope.selection_generation++) {
    for (uint32_t i = 0; i < sizeof mask; i++) mask[i] = i % period == 0;
    const lap_charts charts = step(&it, 0);
    assert_true(charts.groups_status.rows > 0);
    check_charts(&it, &charts);
  }
  end(&it);
  lap_backend_destroy(it.backend);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_step_is_exact_on_the_cpu),
      cmocka_unit_test(each_step_is_exact_on_the_gpu),
      cmocka_unit_test(a_result_is_reused_only_for_its_scope_generation_and_request),
      cmocka_unit_test(an_analysis_resumes_after_others_until_it_is_cancelled_or_pushed_out),
      cmocka_unit_test(a_mask_on_the_gpu_is_uploaded_again_for_a_new_generation),
  };
  use_lavapipe();
  return cmocka_run_group_tests(tests, NULL, NULL);
}
