// From a probe's evidence to the causes in a report.
#include "probe/recorder/evidence.h"
#include "support/fake_gpu.h"
#include "support/reports.h"

#define MS(count) ((count)*LAP_MS_NS)
#define MIB (1 << 20)

static void draw_frames(fake_gpu *gpu, int count) {
  for (int i = 0; i < count; i++) {
    fake_next_frame(gpu);
    gpu->ticks = (uint64_t)gpu->now_ns;
    fake_submit_pass(gpu, "scene", 1000);
  }
}

static void note(fake_gpu *gpu, lap_cause_kind kind, lap_cause_site site, const char *name,
                 double bytes, int64_t from_ns, int64_t to_ns) {
  lap_note_cause(gpu->recorder,
                 (lap_cause){kind, site, fake_name(gpu, name), .start_ns = from_ns, .bytes = bytes},
                 to_ns);
}

static test_report finish(fake_gpu *gpu) {
  draw_frames(gpu, 20);
  fake_finish(gpu);
  const test_report report = report_of(lap_text_view(&gpu->rows));
  fake_destroy(gpu);
  return report;
}

TEST(a_moment_has_one_cause) {
  fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 1);
  draw_frames(gpu, 20);
  // The callback uploads for 100 ms, and then computes for 200. The GPU process could have
  // answered at once, but its answer is seen only after the callback.
  const int64_t start_ns = gpu->now_ns;
  note(gpu, LAP_CAUSE_UPLOAD, LAP_IN_CALLBACK, "terrain", 64 * MIB, start_ns, start_ns + MS(100));
  gpu->now_ns += MS(300);
  note(gpu, LAP_CAUSE_COMPILE, LAP_IN_QUEUE, "cheap", 100, start_ns, gpu->now_ns);
  test_report report = finish(gpu);
  assert_json(report.json, "worst_frames.0.causes.0.kind", "\"script\"");
  assert_in_range(json_scaled_at(report.json, "worst_frames.0.causes.0.ms", 0), 190, 210);
  assert_json(report.json, "worst_frames.0.causes.1.text", "\"uploaded 64 MiB to terrain\"");
  assert_json(report.json, "worst_frames.0.causes.1.ms", "100");
  assert_null(strstr(report.json_text.data, "cheap"));
  report_free(&report);
}

TEST(a_later_frame_pays_for_a_compile) {
  fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 1);
  draw_frames(gpu, 20);
  const int64_t start_ns = gpu->now_ns;
  draw_frames(gpu, 2);
  fake_end_callback(gpu);
  gpu->now_ns += MS(500);
  // These are answered together, so they cannot be told apart.
  note(gpu, LAP_CAUSE_COMPILE, LAP_IN_QUEUE, "shader", 0, start_ns, gpu->now_ns);
  note(gpu, LAP_CAUSE_COMPILE, LAP_IN_QUEUE, "small", 10, start_ns, gpu->now_ns);
  note(gpu, LAP_CAUSE_COMPILE, LAP_IN_QUEUE, "boss", 9000, start_ns, gpu->now_ns);
  test_report report = finish(gpu);
  assert_json(report.json, "worst_frames.0.engine_frame", "21");
  assert_json(report.json, "worst_frames.0.causes.0.text", "\"compiled boss and 1 more\"");
  assert_json(report.json, "hitches.0.frames", "1");
  report_free(&report);
}

TEST(a_stall_without_evidence_is_unexplained) {
  fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 1);
  draw_frames(gpu, 20);
  fake_end_callback(gpu);
  gpu->now_ns += MS(100);
  test_report report = finish(gpu);
  assert_json(report.json, "worst_frames.0.causes.0.kind", "\"unexplained\"");
  assert_json(report.json, "worst_frames.0.causes.0.ms", "100");
  assert_contains(report.text.data, "For unexplained time: ");
  report_free(&report);
}

TEST(start_up_stands_apart_and_a_steady_run_has_no_worst_frames) {
  fake_gpu *gpu = fake_create(LAP_DETAIL_PASS, 1);
  draw_frames(gpu, 2);
  gpu->now_ns += MS(200);
  test_report report = finish(gpu);
  assert_json(report.json, "worst_frames.0.startup", "true");
  assert_contains(report.text.data, "Start-up: 1 frame over 25 ms\n");
  assert_contains(report.text.data, "Stutters: none. No later frame is over 25 ms.\n");
  report_free(&report);
  report = finish(fake_create(LAP_DETAIL_PASS, 1));
  assert_json(report.json, "worst_frames", "[]");
  assert_contains(report.text.data, "Stutters: none. No frame is over 25 ms.\n");
  report_free(&report);
}

TEST(only_memory_that_keeps_rising_is_a_leak) {
  static const struct {
    int mib[8];
    int64_t warnings;
  } CASES[] = {{{10, 20, 30, 40, 50, 60, 70, 80}, 1},
               {{10, 10, 10, 500, 500, 500, 500, 500}, 0}, // a level is loaded
               {{10, 90, 12, 95, 10, 90, 11, 99}, 0}};     // the collector frees it
  for (size_t i = 0; i < LAP_COUNT_OF(CASES); i++) {
    lap_text capture = {0};
    for (int second = 0; second < 8; second++)
      lap_text_printf(&capture,
                      "{\"type\":\"frame\",\"segment\":1,\"start_usec\":%d000000,\"frame_ms\":16}\n"
                      "{\"type\":\"memory\",\"segment\":1,\"at_usec\":%d000000,\"bytes\":%d}\n",
                      second + 1, second + 1, CASES[i].mib[second] * MIB);
    test_report report = report_of(lap_text_view(&capture));
    assert_int_equal(report_warning_count(&report, "memory_grows"), CASES[i].warnings);
    report_free(&report);
    lap_text_free(&capture);
  }
}

TEST(texture_sizes_follow_their_formats) {
  static const struct {
    const char *format;
    int bits;
  } CASES[] = {{"r8unorm", 8},          {"bgra8unorm-srgb", 32}, {"rgba16float", 64},
               {"rg32uint", 64},        {"rg11b10ufloat", 32},   {"depth24plus", 32},
               {"depth16unorm", 16},    {"bc1-rgba-unorm", 4},   {"bc7-rgba-unorm", 8},
               {"etc2-rgb8a1unorm", 4}, {"etc2-rgba8unorm", 8},  {"astc-8x8-unorm", 2}};
  for (size_t i = 0; i < LAP_COUNT_OF(CASES); i++)
    assert_true(lap_texel_bytes(lap_str_of(CASES[i].format)) * 8 == CASES[i].bits);
  assert_true(lap_texel_count(4, 2, 1, 3) == 8 + 2 + 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_moment_has_one_cause),
      cmocka_unit_test(a_later_frame_pays_for_a_compile),
      cmocka_unit_test(a_stall_without_evidence_is_unexplained),
      cmocka_unit_test(start_up_stands_apart_and_a_steady_run_has_no_worst_frames),
      cmocka_unit_test(only_memory_that_keeps_rising_is_a_leak),
      cmocka_unit_test(texture_sizes_follow_their_formats),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
