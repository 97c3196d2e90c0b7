// The live model and measuring, with exact times from the fake GPU.
#include "probe/panel/measure.h"
#include "probe/panel/panel_data.h"
#include "support/fake_gpu.h"

// A frame of 20 ms with two overlapping passes: own times 2 and 1 ms, spans 2 and 2 ms.
static void add_frame(lap_live *live, lap_strings *names, uint32_t index, int64_t scale,
                      bool split) {
  const int64_t start_ns = 20 * LAP_MS_NS * index;
  const int64_t unit_ns = scale * LAP_MS_NS;
  lap_frame frame = {.index = index,
                     .start_ns = start_ns,
                     .end_ns = start_ns + 20 * LAP_MS_NS,
                     .gpu_status = LAP_GPU_COMPLETE,
                     .split = split};
  assert_true(LAP_APPEND(frame.cpu_parts,
                         (lap_part){lap_strings_intern(names, LAP_STR("draw")), 1, LAP_MS_NS / 2}));
  assert_true(
      LAP_APPEND(frame.commands, (lap_command){.name = lap_strings_intern(names, LAP_STR("scene")),
                                               .calls = 1,
                                               .device = 1,
                                               .begin_ns = start_ns,
                                               .end_ns = start_ns + 2 * unit_ns,
                                               .own_ns = 2 * unit_ns}));
  assert_true(
      LAP_APPEND(frame.commands, (lap_command){.name = lap_strings_intern(names, LAP_STR("bloom")),
                                               .calls = 5,
                                               .device = 1,
                                               .begin_ns = start_ns + unit_ns,
                                               .end_ns = start_ns + 3 * unit_ns,
                                               .own_ns = unit_ns}));
  lap_live_add(live, &frame, names, 0);
  lap_frame_free(&frame);
}

TEST(columns_legend_summary_and_trace) {
  static lap_live live;
  lap_strings names = {0};
  lap_text out = {0};
  // Ten seconds; the last half second has twice the GPU time, and split frames have far more.
  for (uint32_t index = 0; index < 500; index++)
    add_frame(&live, &names, index, index % 5 == 1 ? 5 : index < 475 ? 1 : 2, index % 5 == 1);

  lap_live_view(&live, 95, false, LAP_DETAIL_PASS, &out);
  lap_json_value view = parse_json(lap_text_view(&out));
  assert_int_equal(json_length_at(view, "bars"), 6);
  assert_json(view, "bars.0.gpu.ms", "3");
  assert_json(view, "legend.gpu",
              "{\"title\":\"gpu 6.00ms at "
              "vsync\",\"ms\":6,\"segments\":[{\"label\":\"scene\",\"ms\":4,\"colour\":1},{"
              "\"label\":\"bloom ×5\",\"ms\":2,\"colour\":2}]}");
  lap_text_clear(&out);
  lap_live_view(&live, 0, true, LAP_DETAIL_PASS, &out);
  assert_json(parse_json(lap_text_view(&out)), "legend.gpu.ms", "8");

  lap_text_clear(&out);
  lap_live_summary(&live, &out);
  assert_text_equal(lap_text_view(&out),
                    "[gpu debug]\n50 fps · gpu 4.50ms over 40 frames · cpu 0.50ms over 40 "
                    "frames\ngpu 3.00ms scene\ngpu 1.50ms bloom ×5\ncpu 0.50ms draw");

  lap_text_clear(&out);
  lap_live_trace(&live, &out);
  const lap_json_value events = json_at(parse_json(lap_text_view(&out)), "traceEvents");
  assert_int_equal(json_length_at(events, ""), 2 + 100 * 4);
  assert_json(events, "2.ts", "8000000");
  assert_json(events, "4.tid", "1");
  assert_json(events, "4.dur", "2000");
  assert_json(events, "5.dur", "1000"); // its own time, as in the legend
  assert_in_range(live.spans.count, 400, 804);
  lap_live_free(&live);
  lap_strings_free(&names);
  lap_text_free(&out);
}

TEST(a_split_frame_after_a_pause_leaves_the_last_times_on_show) {
  static lap_live live;
  lap_strings names = {0};
  lap_text out = {0};
  add_frame(&live, &names, 0, 5, true);
  add_frame(&live, &names, 10, 1, false);
  add_frame(&live, &names, 200, 5, true);

  lap_live_view(&live, 0, false, LAP_DETAIL_DISPATCH, &out);
  assert_json(parse_json(lap_text_view(&out)), "legend.gpu.title", "\"gpu 3.00ms at vsync\"");
  assert_json(parse_json(lap_text_view(&out)), "legend.column", "3");
  lap_text_clear(&out);
  lap_live_summary(&live, &out);
  assert_non_null(strstr(lap_text_c_string(&out), "50 fps · gpu 3.00ms over 1 frames"));
  lap_live_free(&live);
  lap_strings_free(&names);
  lap_text_free(&out);
}

TEST(a_measurement_leaves_out_split_and_warm_up_frames) {
  fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 1);
  lap_measure measure = {0};
  gpu->measure = &measure;
  fake_service(gpu);
  lap_measure_begin(&measure, gpu->recorder, &(lap_measure_options){.detail = LAP_DETAIL_DISPATCH},
                    (double)gpu->now_ns);
  uint32_t measured_count = 0;
  for (lap_measure_action action;
       (action = lap_measure_step(&measure, true, (double)gpu->now_ns)) != LAP_MEASURE_FINISHED;
       fake_wait(gpu, 10 * LAP_MS_NS)) {
    if (action == LAP_MEASURE_WAIT) continue;
    assert_int_equal(action, LAP_MEASURE_RUN_FRAME);
    // Measured frames take 1 to 10 units in turn, and the others 100.
    const uint64_t unit_ns =
        100000 * (measure.phase == LAP_PHASE_MEASURING ? 1 + measured_count++ % 10 : 100);
    lap_callback_begin(gpu->recorder, gpu->now_ns, gpu->now_ns, (double)gpu->now_ns, 0);
    fake_encoder encoder = fake_begin(gpu, 1);
    fake_open_pass(gpu, &encoder, LAP_COMMAND_COMPUTE, "step", 0);
    fake_dispatch(gpu, &encoder, "small", unit_ns);
    fake_dispatch(gpu, &encoder, "large", 3 * unit_ns);
    fake_submit(gpu, &encoder);
    lap_callback_end(gpu->recorder, gpu->now_ns + LAP_MS_NS);
    lap_measure_frame_done(&measure, (double)gpu->now_ns);
  }
  lap_text out = {0};
  lap_measure_json(&measure, &out);
  const lap_json_value result = parse_json(lap_text_view(&out));
  assert_json(result, "frames", "100");
  assert_json(result, "gpu", "{\"median\":2,\"p10\":0.4,\"p90\":3.6}");
  assert_json(result, "wall", "10");
  assert_json(result, "cpu", "1");
  assert_in_range(json_scaled_at(result, "parts.0.ms", 3), 1499, 1501);
  assert_int_equal(gpu->row_starts.count, 0);
  lap_measure_end(&measure, (double)gpu->now_ns);
  lap_text_free(&out);
  fake_destroy(gpu);
}

TEST(no_two_parts_of_a_legend_look_the_same) {
  static lap_live live;
  lap_strings names = {0};
  lap_text out = {0};
  // Each second has the lasting part and a new one, until the colours have gone round twice.
  for (uint32_t second = 0; second < 2 * LAP_LIVE_COLOURS + 2; second++) {
    lap_frame frame = {.start_ns = second * 1000 * LAP_MS_NS,
                       .end_ns = (second + 1) * 1000 * LAP_MS_NS};
    const char name = (char)('a' + second);
    assert_true(LAP_APPEND(frame.cpu_parts,
                           (lap_part){lap_strings_intern(&names, LAP_STR("lasting")), 1, 2}));
    assert_true(LAP_APPEND(frame.cpu_parts,
                           (lap_part){lap_strings_intern(&names, (lap_str){&name, 1}), 1, 1}));
    lap_live_add(&live, &frame, &names, 0);
    lap_frame_free(&frame);
    lap_text_clear(&out);
    lap_live_view(&live, 0, false, LAP_DETAIL_PASS, &out);
    const lap_json_value legend = json_at(parse_json(lap_text_view(&out)), "legend.cpu.segments");
    assert_json(legend, "0.colour", "1");
    assert_int_not_equal(lap_json_scaled(json_at(legend, "1.colour"), 0, 1) % LAP_LIVE_COLOURS, 1);
  }
  lap_live_free(&live);
  lap_strings_free(&names);
  lap_text_free(&out);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(columns_legend_summary_and_trace),
      cmocka_unit_test(a_split_frame_after_a_pause_leaves_the_last_times_on_show),
      cmocka_unit_test(no_two_parts_of_a_legend_look_the_same),
      cmocka_unit_test(a_measurement_leaves_out_split_and_warm_up_frames),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
