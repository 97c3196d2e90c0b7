// The detail `draw`, on a fake GPU whose draws and extra passes have known costs.
#include "probe/recorder/draws.h"
#include "support/fake_gpu.h"
#include "support/reports.h"

#include <math.h>
#include <stdio.h>

enum { MOST_DRAWS = 10000, CLEAR_NS = 40000, FRAMES = 240 };
static const char *const PIPELINES[] = {"stone", "moss", "sand", "zinc"};
enum { STONE, MOSS, SAND, ZINC };

typedef struct {
  uint32_t count;
  uint32_t pipeline_ns[3]; // the pipelines take turns
  struct {
    uint32_t index, pipeline, ns;
  } dear[3];
  uint32_t piece_ns;
  bool shuffles;      // its draws in each frame
  bool hides_draws;   // the host cannot tell one from another between frames
  bool groups_draws;  // each has a debug group of its own
  uint32_t hiccup_ns; // that one piece of each split frame takes longer
  lap_pass_note_kind whole_reason;
  uint32_t zinc_from_frame;
} scene;

static uint32_t pipeline_of(const scene *of, uint32_t index, uint32_t *ns) {
  for (size_t i = 0; i < LAP_COUNT_OF(of->dear); i++)
    if (of->dear[i].ns && of->dear[i].index == index)
      return *ns = of->dear[i].ns, of->dear[i].pipeline;
  *ns = of->pipeline_ns[index % 3];
  return index % 3;
}

static void work(fake_gpu *gpu, fake_encoder *encoder, lap_slot slot, uint32_t piece_ns,
                 uint32_t ns) {
  if (slot != LAP_NO_SLOT) fake_write_slot(gpu, encoder, slot, gpu->ticks, 0);
  encoder->writes.items[encoder->writes.count - 1].end = gpu->ticks +=
      ns + (slot == LAP_NO_SLOT ? 0 : piece_ns);
}

// Returns the number of pieces.
static uint32_t draw_frame(fake_gpu *gpu, const scene *of, const uint32_t *order, uint32_t frame,
                           uint64_t *seed) {
  lap_recorder *recorder = gpu->recorder;
  fake_encoder encoder = fake_begin(gpu, 1);
  lap_group_push(recorder, encoder.id, fake_name(gpu, "world"));
  fake_open_pass(gpu, &encoder, LAP_COMMAND_RENDER, "scene", CLEAR_NS);
  assert_true(lap_pass_follows_draws(recorder, encoder.id));
  if (of->whole_reason && lap_pass_may_split(recorder, encoder.id))
    lap_pass_leave_whole(recorder, encoder.id, of->whole_reason);
  const bool divides = lap_pass_may_split(recorder, encoder.id);
  const uint32_t hiccup = random_below(seed, of->count);
  for (uint32_t i = 0; i < of->count; i++) {
    uint32_t ns;
    const uint32_t pipeline = pipeline_of(of, order[i], &ns);
    if (pipeline == ZINC && frame < of->zinc_from_frame) continue;
    char group[32];
    snprintf(group, sizeof group, "crate%u", order[i]);
    if (of->groups_draws) lap_group_push(recorder, encoder.id, fake_name(gpu, group));
    lap_pass_pipeline(recorder, encoder.id, fake_name(gpu, PIPELINES[pipeline]));
    const lap_draw draw = {.identity = of->hides_draws ? frame * MOST_DRAWS + i : order[i],
                           .calls = 1,
                           .vertices = 6,
                           .instances = 1,
                           .triangles = 2};
    work(gpu, &encoder, lap_pass_draw(recorder, encoder.id, &draw), of->piece_ns,
         ns + (divides && i == hiccup ? of->hiccup_ns : 0));
    if (of->groups_draws) lap_group_pop(recorder, encoder.id);
  }
  for (int empty = 0; divides && empty < 2; empty++)
    work(gpu, &encoder, lap_pass_empty_piece(recorder, encoder.id), of->piece_ns, 0);
  lap_pass_end(recorder, encoder.id);
  const uint32_t pieces = encoder.writes.count;
  fake_submit(gpu, &encoder);
  return pieces;
}

typedef struct {
  test_report report, by_dispatch;
  uint32_t most_pieces;
} outcome;

static outcome play(scene of) {
  static uint32_t order[MOST_DRAWS];
  uint64_t seed = 1;
  outcome result = {0};
  fake_gpu *gpu = fake_create(LAP_DETAIL_DRAW, 1);
  for (uint32_t i = 0; i < of.count; i++) order[i] = i;
  for (uint32_t frame = 0; frame < FRAMES; frame++) {
    for (uint32_t i = 1; of.shuffles && i < of.count; i++) {
      const uint32_t other = random_below(&seed, i + 1), moved = order[i];
      order[i] = order[other];
      order[other] = moved;
    }
    fake_next_frame(gpu);
    gpu->ticks = LAP_MAX(gpu->ticks, (uint64_t)gpu->now_ns);
    const uint32_t pieces = draw_frame(gpu, &of, order, frame, &seed);
    result.most_pieces = LAP_MAX(result.most_pieces, pieces);
  }
  fake_finish(gpu);
  lap_text_append(&gpu->rows, lap_text_view(&gpu->draws_row));
  result.report =
      report_with(lap_text_view(&gpu->rows), SIZE_MAX, LAP_DETAIL_DRAW, (lap_summary_options){0});
  result.by_dispatch = report_with(lap_text_view(&gpu->rows), SIZE_MAX, LAP_DETAIL_DISPATCH,
                                   (lap_summary_options){0});
  fake_destroy(gpu);
  return result;
}

static void finish(outcome *result) {
  report_free(&result->report);
  report_free(&result->by_dispatch);
}

static lap_json_value part_named(const outcome *result, const char *pipeline) {
  char name[64];
  snprintf(name, sizeof name, "world › scene › %s", pipeline);
  LAP_JSON_EACH_ITEM (part, json_at(result->report.json, "gpu.parts"))
    if (lap_json_is(lap_json_get(part, "name"), name)) return part;
  fail_msg("no part %s in %s", name, result->report.text.data);
  return (lap_json_value){0};
}

static void assert_share(const outcome *result, lap_json_value item, double true_ns,
                         double most_points) {
  const double busy_ns = (double)json_scaled_at(result->report.json, "gpu.busy_ms", 6);
  const double points = 100 * ((double)json_scaled_at(item, "ms", 6) - true_ns) / busy_ns;
  if (fabs(points) > most_points)
    fail_msg("%.*s is off by %.1f points", LAP_STR_ARGS(item.source), points);
}

TEST(shares_are_without_the_cost_of_the_pieces_and_totals_come_from_whole_frames) {
  outcome result = play((scene){30, {10000, 50000, 20000}, {{7, ZINC, 900000}}, .piece_ns = 20000});
  assert_json(result.report.json, "gpu.busy_ms", "1.69");
  assert_share(&result, part_named(&result, "zinc"), 900000, 0.5);
  assert_share(&result, part_named(&result, "moss"), 9 * 50000, 0.5);
  assert_share(&result, part_named(&result, "(clear and store)"), CLEAR_NS, 0.5);
  assert_json(part_named(&result, "moss"), "calls", "9");
  assert_json(part_named(&result, "moss"), "triangles", "18");
  assert_contains(result.report.text.data, "draw 8 of 30, 6 vertices, 2 triangles");
  assert_int_equal(report_warning_count(&result.report, "distorted_shares"), 0);
  assert_json(result.by_dispatch.json, "gpu.parts",
              "[{\"name\":\"world › scene\",\"ms\":1.69,\"calls\":1}]");
  finish(&result);
}

TEST(three_dear_draws_are_found_among_ten_thousand_in_any_order_with_few_pieces) {
  for (int shuffles = 0; shuffles < 2; shuffles++) {
    const scene of = {MOST_DRAWS,
                      {200, 200, 200},
                      {{7000, MOSS, 3000000}, {41, SAND, 2000000}, {9999, STONE, 1000000}},
                      .piece_ns = 5000,
                      .shuffles = shuffles};
    outcome result = play(of);
    assert_in_range(result.most_pieces, 20, 400);
    for (uint32_t rank = 0; rank < 3; rank++) {
      char path[32];
      snprintf(path, sizeof path, "draws.%u", rank);
      assert_share(&result, json_at(result.report.json, path), of.dear[rank].ns, 2);
      assert_share(&result, part_named(&result, PIPELINES[of.dear[rank].pipeline]),
                   of.dear[rank].ns + 3333 * 200, 3);
    }
    if (!shuffles) assert_json(result.report.json, "draws.0.number", "7001");
    finish(&result);
  }
}

TEST(a_dear_pipeline_is_told_from_those_it_takes_turns_with) {
  for (int hides_draws = 0; hides_draws < 2; hides_draws++) {
    outcome result =
        play((scene){3000, {500, 3000, 500}, .piece_ns = 5000, .hides_draws = hides_draws});
    assert_share(&result, part_named(&result, "moss"), 1000 * 3000, 3);
    finish(&result);
  }
}

TEST(one_interrupted_piece_does_not_make_a_draw_dear) {
  outcome result = play((scene){
      30, {10000, 10000, 10000}, {{7, ZINC, 1000000}}, .piece_ns = 5000, .hiccup_ns = 1000000});
  assert_share(&result, part_named(&result, "zinc"), 1000000, 5);
  finish(&result);
}

TEST(the_time_of_a_new_pipeline_goes_to_no_other) {
  outcome result = play((scene){
      30, {10000, 10000, 10000}, {{7, ZINC, 5000000}}, .piece_ns = 5000, .zinc_from_frame = 100});
  assert_share(&result, part_named(&result, "stone"), 10 * 10000, 0.2);
  assert_contains(json_at(result.report.json, "gpu.parts.0.name").source.data, "zinc");
  finish(&result);
}

TEST(a_group_for_each_draw_becomes_the_label_of_the_draw) {
  outcome result = play((scene){
      300, {1000, 1000, 1000}, {{137, ZINC, 900000}}, .piece_ns = 5000, .groups_draws = true});
  assert_share(&result, part_named(&result, "zinc"), 900000, 5);
  assert_json(result.report.json, "draws.0.label", "\"crate137\"");
  finish(&result);

  result = play(
      (scene){6, {1000, 1000, 1000}, {{4, ZINC, 900000}}, .piece_ns = 5000, .groups_draws = true});
  assert_share(&result, part_named(&result, "crate4 › zinc"), 900000, 1);
  finish(&result);
}

TEST(dear_pieces_are_few_and_get_a_warning) {
  outcome result = play((scene){1000, {1000, 1000, 1000}, .piece_ns = 200000});
  assert_int_equal(report_warning_count(&result.report, "distorted_shares"), 1);
  assert_contains(result.report.json_text.data, "tile-based");
  assert_in_range(result.most_pieces, 10, 100);
  finish(&result);
}

TEST(a_pass_that_must_stay_whole_is_one_part_with_its_reason) {
  outcome result = play((scene){30, {1000, 1000, 1000}, .whole_reason = LAP_NOTE_TRANSIENT});
  assert_int_equal(result.most_pieces, 1);
  assert_json(result.report.json, "gpu.parts",
              "[{\"name\":\"world › scene\",\"ms\":0.07,\"calls\":1}]");
  assert_contains(result.report.json_text.data, "because it has a transient attachment");
  finish(&result);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(shares_are_without_the_cost_of_the_pieces_and_totals_come_from_whole_frames),
      cmocka_unit_test(three_dear_draws_are_found_among_ten_thousand_in_any_order_with_few_pieces),
      cmocka_unit_test(a_dear_pipeline_is_told_from_those_it_takes_turns_with),
      cmocka_unit_test(one_interrupted_piece_does_not_make_a_draw_dear),
      cmocka_unit_test(the_time_of_a_new_pipeline_goes_to_no_other),
      cmocka_unit_test(a_group_for_each_draw_becomes_the_label_of_the_draw),
      cmocka_unit_test(dear_pieces_are_few_and_get_a_warning),
      cmocka_unit_test(a_pass_that_must_stay_whole_is_one_part_with_its_reason),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
