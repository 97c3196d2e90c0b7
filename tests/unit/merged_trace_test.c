// A capture, its GPU's clock and the files beside it as one trace.
#include "capture/write/rows.h"
#include "engine/store/walk.h"
#include "os/files.h"
#include "probe/recorder/timeline.h"
#include "support/traces.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FRAME_COUNT = 600, PASS_COUNT = 2 };
#define PASS_NS (2 * LAP_MS_NS)

// Frames of two passes back to back, on a GPU whose clock is offset, and drifts.
static lap_clock_sync record_drifting_gpu(lap_text *rows, double drift, uint64_t seed,
                                          int64_t *true_begins_ns, int64_t *submits_ns) {
  lap_recorder *recorder = lap_recorder_create();
  lap_timeline timeline = {0};
  lap_strings strings = {0};
  lap_clock_sync sync = {0};
  lap_device_add(recorder, true, 1);
  assert_true(LAP_RESERVE(timeline.devices, 2));
  timeline.devices.count = 2;
  lap_command commands[PASS_COUNT];
  for (uint32_t index = 0; index < FRAME_COUNT; index++) {
    const int64_t start_ns = 5 * LAP_SECOND_NS + index * (16 * LAP_MS_NS);
    const lap_frame frame = {.index = index,
                             .start_ns = start_ns,
                             .end_ns = start_ns + 16 * LAP_MS_NS,
                             .gpu_status = LAP_GPU_COMPLETE,
                             .commands = {commands, PASS_COUNT, PASS_COUNT},
                             .gpu_names = &strings,
                             .segment = 1,
                             .engine_frame = index,
                             .budget_ns = LAP_DEFAULT_BUDGET_NS};
    submits_ns[index] = start_ns + LAP_MS_NS;
    true_begins_ns[index] = submits_ns[index] + 1000 + random_below(&seed, 700000);
    const int64_t begin_ns =
        (int64_t)((double)(true_begins_ns[index] - 4321 * LAP_MS_NS) / (1 + drift));
    for (int64_t i = 0; i < PASS_COUNT; i++)
      commands[i] = (lap_command){
          .name = lap_strings_intern(&strings, i ? LAP_STR("second") : LAP_STR("first")),
          .device = 1,
          .calls = 1,
          .begin_ns = begin_ns + i * PASS_NS,
          .end_ns = begin_ns + (i + 1) * PASS_NS};
    assert_true(
        LAP_APPEND(timeline.submits,
                   (lap_timed_submit){index, 0, PASS_COUNT, 1, submits_ns[index], LAP_UNKNOWN_NS}));
    lap_timeline_done(&timeline, 1, lap_timeline_serial(&timeline),
                      true_begins_ns[index] + PASS_COUNT * PASS_NS + 5000 +
                          random_below(&seed, 700000));
    lap_row_frame(rows, lap_timeline_take_frame(&timeline, recorder, &frame));
    if (index % 100 == 99 && lap_timeline_next_sync(&timeline, recorder, &sync))
      lap_row_clock_sync(rows, 1, &sync, 0);
  }
  lap_strings_free(&strings);
  lap_timeline_free(&timeline);
  lap_recorder_destroy(recorder);
  return sync;
}

TEST(passes_lie_within_the_stated_uncertainty_and_never_before_their_submit) {
  for (uint64_t seed = 1; seed <= 9; seed++) {
    int64_t true_begins_ns[FRAME_COUNT], submits_ns[FRAME_COUNT];
    lap_text rows = {0};
    const lap_clock_sync sync =
        record_drifting_gpu(&rows, ((double)seed - 5) * 1e-4, seed, true_begins_ns, submits_ns);
    assert_in_range(sync.uncertainty_ns, 1, 300000);
    lap_trace *trace = load_text(lap_text_view(&rows), NULL);
    uint32_t index = 0;
    for (lap_walk span = lap_walk_all(trace, LAP_KIND_SYNC); lap_walk_next(&span);) {
      if (!lap_str_is(lap_site_text(trace, span.site, LAP_BY_NAME), "first")) continue;
      assert_true(llabs(span.start_ns - true_begins_ns[index]) <= sync.uncertainty_ns);
      assert_true(span.start_ns >= submits_ns[index++]);
      assert_int_equal(span.end_ns - span.start_ns, PASS_NS);
    }
    assert_int_equal(index, FRAME_COUNT);
    assert_int_equal(lap_trace_row_count(trace, LAP_KIND_FLOWS), 2 * PASS_COUNT * FRAME_COUNT);
    assert_int_equal(warning_count(trace, "partial_overlap"), 0);
    lap_trace_close(trace);
    lap_text_free(&rows);
  }
}

TEST(an_estimate_that_is_too_early_gives_way_to_the_submit) {
  lap_trace *trace =
      load_quoted("{'type':'frame','segment':1,'start_usec':0,'end_usec':9,'gpu':{'commands':[{'"
                  "name':'a','begin_ns':0,'end_ns':10},{'name':'b','begin_ns':10,'end_ns':20}],'"
                  "submit_ns':[100,150,500],'submit_commands':[1,0,1]}}\n"
                  "{'type':'clock_sync','segment':1,'device':1,'from_ns':0,'to_ns':20,'offset_ns':"
                  "200,'drift_ppm':0}\n");
  lap_text out = {0};
  export_text(trace, LAP_FORMAT_CSV, LAP_KIND_SYNC, &out);
  assert_contains(out.data, ",490,10,10\n");
  assert_contains(out.data, ",500,10,10\n");
  lap_text_free(&out);
  lap_trace_close(trace);
}

static void write_file(const char *path, const char *quoted) {
  FILE *file = fopen(path, "w");
  assert_non_null(file);
  fprintf(file, "%.*s", LAP_STR_ARGS(unquote(quoted)));
  fclose(file);
}

static lap_trace *open_capture_naming(const char *name) {
  char rows[400];
  snprintf(rows, sizeof rows,
           "{'type':'frame','segment':1,'start_usec':1000,'end_usec':2000}\n{'type':'side_file','"
           "name':'%s','offset_ns':-5000000}\n",
           name);
  write_file("run/a.jsonl", rows);
  lap_trace *trace = lap_trace_open("run/a.jsonl", NULL, NULL);
  assert_non_null(trace);
  return trace;
}

TEST(side_files_are_moved_to_the_captures_clock_and_never_leave_its_folder) {
  char folder[] = "/tmp/lap-test-XXXXXX";
  assert_true(mkdtemp(folder) && chdir(folder) == 0 && mkdir("run", 0700) == 0);
#define TASK "{'ph':'X','name':'task','pid':7,'tid':7,'ts':6500,'dur':2000}"
  write_file("secret.json", "[" TASK "]");
  write_file("run/by offset.json", "[" TASK "]");
  write_file("run/by mark.json", "[" TASK ",{'ph':'I','name':'TimeStamp','pid':7,'tid':7,'ts':6500,"
                                 "'args':{'data':{'message':'gpulap 1 3.25'}}}]");
  write_file("run/cut.json", "{'traceEvents':[" TASK ",{'ph");
  write_file("run/junk.json", "junk");
  assert_true(symlink("../secret.json", "run/link.json") == 0 && mkfifo("run/fifo", 0600) == 0);
  static const struct {
    const char *name;
    int64_t end_us;
    const char *warning;
  } CASES[] = {{"by offset.json", 3500, NULL},
               {"by mark.json", 5250, NULL},
               {"cut.json", 3500, "side_file_unusable"},
               {"junk.json", 2000, "side_file_unusable"},
               {"a.jsonl", 2000, "side_file_unusable"},
               {"gone.json", 2000, "side_file_missing"},
               {"../secret.json", 2000, "side_file_missing"},
               {"link.json", 2000, "side_file_missing"},
               {"fifo", 2000, "side_file_missing"},
               {"..", 2000, "side_file_missing"},
               {"", 2000, "side_file_missing"}};
  for (size_t i = 0; i < LAP_COUNT_OF(CASES); i++) {
    lap_trace *trace = open_capture_naming(CASES[i].name);
    assert_int_equal(lap_trace_origin_ns(trace), LAP_MS_NS);
    assert_int_equal(lap_trace_end_ns(trace), CASES[i].end_us * LAP_US_NS);
    assert_int_equal(
        warning_count(trace, CASES[i].warning ? CASES[i].warning : "side_file_unusable"),
        CASES[i].warning != NULL);
    lap_trace_close(trace);
  }
  assert_true(chdir("/") == 0 && lap_remove_tree(folder));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(passes_lie_within_the_stated_uncertainty_and_never_before_their_submit),
      cmocka_unit_test(an_estimate_that_is_too_early_gives_way_to_the_submit),
      cmocka_unit_test(side_files_are_moved_to_the_captures_clock_and_never_leave_its_folder),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
