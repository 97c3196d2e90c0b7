// The pool of query sets, under pressure and when things fail.
#include "support/fake_gpu.h"

static void run_frames(fake_gpu *gpu, int frame_count, int pass_count) {
  for (int frame = 0; frame < frame_count; frame++) {
    fake_next_frame(gpu);
    fake_encoder encoder = fake_begin(gpu, 1);
    for (int pass = 0; pass < pass_count; pass++) fake_pass(gpu, &encoder, "a", 1000);
    fake_submit(gpu, &encoder);
  }
}

static uint32_t count_status(const fake_gpu *gpu, const char *quoted_status) {
  return fake_count_rows(gpu, "gpu.status", quoted_status);
}

TEST(a_steady_program_needs_at_most_four_sets_and_drops_nothing) {
  fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 1);
  run_frames(gpu, 100, 200);
  fake_finish(gpu);
  assert_in_range(gpu->most_sets, 2, LAP_AIMED_SETS);
  assert_int_equal(fake_count_rows(gpu, "gpu.busy_ms", "0.2"), 100);
  fake_destroy(gpu);
}

TEST(a_stalled_gpu_costs_dropped_frames_and_at_most_sixteen_sets) {
  fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 1);
  gpu->holds_readbacks = true;
  run_frames(gpu, 100, 500);
  assert_int_equal(gpu->most_sets, LAP_MOST_SETS);
  gpu->holds_readbacks = false;
  run_frames(gpu, 300, 1);
  assert_in_range(gpu->set_count, 2, LAP_AIMED_SETS);
  fake_finish(gpu);
  const uint32_t dropped = count_status(gpu, "\"dropped\"");
  assert_in_range(dropped, 1, 99);
  assert_int_equal(dropped + count_status(gpu, "\"complete\""), 400);
  assert_json(fake_row(gpu, 99), "gpu.busy_ms", "null");
  assert_json(fake_row(gpu, 99), "gpu.commands.0.untimed", "\"no_slot\"");
  fake_destroy(gpu);
}

TEST(refused_sets_are_never_used_and_are_asked_for_less_often) {
  fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 1);
  gpu->refuses_sets = true;
  run_frames(gpu, 200, 1);
  assert_in_range(gpu->creations, 2, 10);
  gpu->refuses_sets = false;
  run_frames(gpu, 1200, 1);
  fake_finish(gpu);
  assert_json(fake_row(gpu, 199), "gpu.status", "\"dropped\"");
  assert_json(fake_row(gpu, 1399), "gpu.status", "\"complete\"");
  fake_destroy(gpu);
}

TEST(encoders_that_are_never_submitted_give_their_slots_back_and_are_not_resolved) {
  fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 1);
  for (int frame = 0; frame < 1000; frame++) {
    fake_next_frame(gpu);
    fake_encoder forgotten = fake_begin(gpu, 1);
    for (int pass = 0; pass < 100; pass++) fake_pass(gpu, &forgotten, "never", 10);
    LAP_RELEASE(forgotten.writes); // as far as anyone knows, it could still be submitted
    fake_submit_pass(gpu, "kept", 1000);
  }
  fake_finish(gpu);
  assert_int_equal(fake_count_rows(gpu, "gpu.busy_ms", "0.001"), 1000);
  assert_int_equal(gpu->resolved_queries, 2000);
  assert_in_range(gpu->most_sets, 2, LAP_AIMED_SETS);
  fake_destroy(gpu);
}

TEST(submission_sets_the_order_and_the_frame) {
  fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 1);
  fake_next_frame(gpu);
  fake_encoder early = fake_begin(gpu, 1);
  fake_pass(gpu, &early, "encoded first", 1000);
  fake_next_frame(gpu);
  fake_submit_pass(gpu, "submitted first", 1000);
  fake_submit(gpu, &early);
  fake_finish(gpu);
  assert_json(fake_row(gpu, 0), "gpu.commands", "[]");
  assert_json(fake_row(gpu, 1), "gpu.commands.0.name", "\"submitted first\"");
  assert_json(fake_row(gpu, 1), "gpu.commands.1.name", "\"encoded first\"");
  fake_destroy(gpu);
}

TEST(a_lost_device_settles_its_frames_and_the_next_one_is_followed) {
  fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 1);
  gpu->holds_readbacks = true;
  run_frames(gpu, 10, 1);
  lap_device_lost(gpu->recorder, 1);
  gpu->holds_readbacks = false;
  gpu->fails_readbacks = true;
  const lap_device_id next_device = lap_device_add(gpu->recorder, true, 1);
  fake_next_frame(gpu);
  gpu->fails_readbacks = false;
  fake_encoder encoder = fake_begin(gpu, next_device);
  fake_pass(gpu, &encoder, "again", 5000);
  fake_submit(gpu, &encoder);
  fake_finish(gpu);
  assert_int_equal(count_status(gpu, "\"lost\""), 10);
  assert_json(fake_row(gpu, 10), "gpu.devices",
              "[{\"device\":2,\"busy_ns\":5000,\"span_ns\":5000}]");
  fake_destroy(gpu);
}

TEST(a_readback_that_never_comes_makes_frames_late) {
  fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 1);
  gpu->holds_readbacks = true;
  run_frames(gpu, 3, 1);
  fake_next_frame(gpu);
  fake_submit_copy(gpu);
  fake_end_callback(gpu);
  fake_wait(gpu, 30 * LAP_SECOND_NS);
  assert_int_equal(count_status(gpu, "\"late\""), 3);
  gpu->holds_readbacks = false;
  fake_finish(gpu);
  fake_destroy(gpu);
}

TEST(passes_begun_before_a_stop_still_resolve) {
  fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 1);
  fake_service(gpu);
  fake_encoder encoder = fake_begin(gpu, 1);
  fake_pass(gpu, &encoder, "slow", 3000);
  lap_recorder_stop(gpu->recorder, gpu->now_ns);
  fake_wait(gpu, LAP_SECOND_NS);
  assert_int_equal(gpu->set_count, 1);
  fake_submit(gpu, &encoder);
  fake_finish(gpu);
  assert_json(fake_row(gpu, 0), "gpu.busy_ms", "0.003");
  fake_destroy(gpu);
}

TEST(without_timestamps_there_are_cpu_times_only) {
  fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 0);
  run_frames(gpu, 2, 1);
  fake_finish(gpu);
  assert_int_equal(gpu->creations, 0);
  assert_json(fake_row(gpu, 0), "gpu.busy_ms", "null");
  assert_json(fake_row(gpu, 0), "cpu.draw.ms", "1");
  fake_destroy(gpu);
}

TEST(the_programs_own_queries_are_read_unless_they_cannot_be) {
  static const struct {
    uint32_t source;
    int32_t begin;
    int32_t end;
  } PASSES[] = {
      {FAKE_OWN_QUERIES, 0, 1}, {FAKE_OWN_QUERIES, 0, 1}, {FAKE_OWN_QUERIES, 2, -1}, {0, 4, 5}};
  fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 1);
  fake_next_frame(gpu);
  fake_encoder encoder = fake_begin(gpu, 1);
  for (size_t i = 0; i < LAP_COUNT_OF(PASSES); i++)
    lap_pass_begin_borrowing(gpu->recorder, encoder.id, LAP_COMMAND_COMPUTE, 0, PASSES[i].source,
                             PASSES[i].begin, PASSES[i].end);
  gpu->own_queries[0] = 5000;
  gpu->own_queries[1] = 5700;
  fake_submit(gpu, &encoder);
  gpu->own_queries[1] = 9999;
  fake_finish(gpu);
  const lap_json_value commands = json_at(fake_row(gpu, 0), "gpu.commands");
  assert_json(commands, "0.untimed", "\"own_queries\"");
  assert_json(commands, "1.own_ns", "700");
  assert_json(commands, "2.untimed", "\"own_queries\"");
  assert_json(commands, "3.untimed", "\"own_queries\"");
  fake_destroy(gpu);
}

// Each pass lasts as many nanoseconds as its label says, so a stamp from another's slot shows.
TEST(random_programs_never_get_another_passes_time) {
  static const char *const LABELS[] = {"p", "pp", "ppp", "pppp", "ppppp"};
  for (uint64_t round = 1; round <= 12; round++) {
    uint64_t seed = round;
    fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 1);
    fake_encoder open[4] = {0};
    for (int step = 0; step < 3000; step++) {
      fake_encoder *encoder = &open[random_below(&seed, LAP_COUNT_OF(open))];
      const uint32_t choice = random_below(&seed, 100);
      if (!encoder->device) *encoder = fake_begin(gpu, 1);
      for (uint32_t count = choice < 50 ? random_below(&seed, 40) : 0; count; count--) {
        const char *label = LABELS[random_below(&seed, LAP_COUNT_OF(LABELS))];
        fake_pass(gpu, encoder, label, strlen(label));
      }
      if (choice >= 50 && choice < 75) {
        if (choice < 70)
          fake_submit(gpu, encoder);
        else
          fake_drop(gpu, encoder);
        encoder->device = 0;
      }
      if (choice >= 75 && choice < 97) fake_next_frame(gpu);
      if (choice == 99) gpu->holds_readbacks ^= true;
    }
    for (size_t i = 0; i < LAP_COUNT_OF(open); i++) fake_drop(gpu, &open[i]);
    gpu->holds_readbacks = false;
    fake_finish(gpu);
    uint32_t timed_count = 0;
    for (uint32_t row = 0; row < gpu->row_starts.count; row++) {
      lap_json_iterator commands = lap_json_items(json_at(fake_row(gpu, row), "gpu.commands"));
      for (lap_json_value command; lap_json_next_item(&commands, &command);) {
        if (json_at(command, "untimed").type) continue;
        assert_int_equal(json_scaled_at(command, "own_ns", 0),
                         json_at(command, "name").source.size - 2);
        timed_count++;
      }
    }
    assert_true(timed_count > 5000);
    assert_in_range(gpu->most_sets, 2, LAP_MOST_SETS);
    fake_destroy(gpu);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_steady_program_needs_at_most_four_sets_and_drops_nothing),
      cmocka_unit_test(a_stalled_gpu_costs_dropped_frames_and_at_most_sixteen_sets),
      cmocka_unit_test(refused_sets_are_never_used_and_are_asked_for_less_often),
      cmocka_unit_test(
          encoders_that_are_never_submitted_give_their_slots_back_and_are_not_resolved),
      cmocka_unit_test(submission_sets_the_order_and_the_frame),
      cmocka_unit_test(a_lost_device_settles_its_frames_and_the_next_one_is_followed),
      cmocka_unit_test(a_readback_that_never_comes_makes_frames_late),
      cmocka_unit_test(passes_begun_before_a_stop_still_resolve),
      cmocka_unit_test(without_timestamps_there_are_cpu_times_only),
      cmocka_unit_test(the_programs_own_queries_are_read_unless_they_cannot_be),
      cmocka_unit_test(random_programs_never_get_another_passes_time),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
