// The viewer's analysis gives the same replies from the GPU as from the CPU.
#include "support/lavapipe.h"
#include "support/random_trace.h"
#include "support/views.h"

// What follows the back end's name.
static lap_str figures_of(lap_json_value reply) {
  const char *first = json_at(reply, "left_out").source.data;
  return (lap_str){first, (size_t)(reply.source.data + reply.source.size - first)};
}

TEST(the_table_and_both_charts_agree) {
  // One brush follows another, since their masks may lie at the same address.
  const char *const scopes[] = {"'first_bin':9", "'last_bin':8"};
  const char *const asks[] = {"table", "histogram", "buckets"};
  lap_backend *backend = lap_backend_create(&(lap_backend_options){.choice = LAP_BACKEND_GPU});
  random_trace made = make_random_trace(3, 2000);
  lap_viewed_trace on_cpu = view_text(lap_text_view(&made.text), (lap_view_options){0});
  lap_viewed_trace on_gpu = view_text(lap_text_view(&made.text),
                                      (lap_view_options){.backend = LAP_VIEW_BACKEND(backend)});
  lap_text expected = {0};
  for (size_t i = 0; i < LAP_COUNT_OF(scopes) * LAP_COUNT_OF(asks); i++) {
    const char *ask = asks[i % LAP_COUNT_OF(asks)], *scope = scopes[i / LAP_COUNT_OF(asks)];
    lap_text_set(&expected, figures_of(ask_view(on_cpu.view, "{'ask':'%s',%s}", ask, scope)));
    const lap_json_value reply = ask_view(on_gpu.view, "{'ask':'%s',%s}", ask, scope);
    assert_json(reply, "backend", "\"gpu\"");
    assert_text_equal(figures_of(reply), expected.data);
    if (i % LAP_COUNT_OF(asks) == 0) assert_true(json_scaled_at(reply, "total.count", 0) > 0);
  }
  lap_text_free(&expected);
  lap_backend_destroy(backend);
  lap_viewed_trace_close(&on_cpu);
  lap_viewed_trace_close(&on_gpu);
  free_random_trace(&made);
}

int main(void) {
  use_lavapipe();
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_table_and_both_charts_agree)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
