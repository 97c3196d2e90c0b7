#include "support/random_trace.h"

static lap_text out;

// Counts and sums by name. Self time changes where a child moves to a thread of its own.
static void put_sums(const lap_trace *trace, lap_kind kind, lap_text *sums) {
  const char *totals = totals_of(trace, kind, LAP_BY_NAME).data;
  for (const char *end; *totals; totals = end + (*end != 0)) {
    const char *last_space = end = strchrnul(totals, ';');
    while (*last_space != ' ') last_space--;
    lap_text_append(sums, (lap_str){totals, (size_t)(last_space - totals)});
  }
}

TEST(chrome_json_is_strict_nested_and_reads_back) {
  for (uint64_t seed = 0; seed < 60; seed++) {
    random_trace made = make_random_trace(seed, 5 + (uint32_t)seed * 5);
    lap_trace *trace =
        load_text(lap_text_view(&made.text), &(lap_trace_options){.keep_arguments = true});
    export_text(trace, LAP_FORMAT_CHROME, LAP_KIND_SYNC, &out);
    parse_json(lap_text_view(&out));
    lap_trace *again = load_text(lap_text_view(&out), NULL);
    assert_int_equal(warning_count(again, "partial_overlap"), 0);
    assert_int_equal(warning_count(again, "unclosed_async"),
                     warning_count(trace, "unclosed_async"));
    lap_text before = {0}, after = {0};
    for (int kind = 0; kind < LAP_KIND_COUNT; kind++) {
      assert_int_equal(lap_trace_row_count(again, (lap_kind)kind),
                       lap_trace_row_count(trace, (lap_kind)kind));
      if (kind == LAP_KIND_UNCLOSED) continue;
      put_sums(trace, (lap_kind)kind, &before);
      put_sums(again, (lap_kind)kind, &after);
    }
    assert_string_equal(lap_text_c_string(&after), lap_text_c_string(&before));
    lap_text_free(&before);
    lap_text_free(&after);
    lap_trace_close(trace);
    lap_trace_close(again);
    free_random_trace(&made);
  }
}

TEST(chrome_json_is_rebased_and_keeps_arguments_and_samples) {
  lap_trace *trace = load_case("18_epoch.json");
  export_text(trace, LAP_FORMAT_CHROME, LAP_KIND_SYNC, &out);
  assert_json(parse_json(lap_text_view(&out)), "traceEvents.1.ts", "0.3");
  assert_json(parse_json(lap_text_view(&out)), "otherData.origin_ns", "\"1790000000000000100\"");
  lap_trace_close(trace);
  trace = load_quoted("[{'ph':'B','pid':1,'tid':1,'ts':0,'args':{'a':[-007.5,-Infinity,'\t\xFF']}},"
                      "{'ph':'E','pid':1,'tid':1,'ts':1,'args':{'b':true}}]");
  export_text(trace, LAP_FORMAT_CHROME, LAP_KIND_SYNC, &out);
  assert_json(parse_json(lap_text_view(&out)), "traceEvents.0.args",
              "{\"a\":[-7.5,null,\"\\u0009\xEF\xBF\xBD\"],\"b\":true}");
  lap_trace_close(trace);
  trace = load_case("20_negative_delta.cpuprofile");
  export_text(trace, LAP_FORMAT_CHROME, LAP_KIND_SYNC, &out);
  lap_trace_close(trace);
  trace = load_text(lap_text_view(&out), NULL);
  export_text(trace, LAP_FORMAT_FOLDED, LAP_KIND_SAMPLES, &out);
  assert_string_equal(out.data, "(root);f 200000\n(root);g 300000\n");
  lap_trace_close(trace);
}

TEST(speedscope_events_nest_in_order) {
  random_trace made = make_random_trace(1, 400);
  lap_trace *trace = load_text(lap_text_view(&made.text), NULL);
  export_text(trace, LAP_FORMAT_SPEEDSCOPE, LAP_KIND_SYNC, &out);
  uint64_t opened = 0;
  lap_json_value profile, event;
  for (lap_json_iterator profiles =
           lap_json_items(json_at(parse_json(lap_text_view(&out)), "profiles"));
       lap_json_next_item(&profiles, &profile);) {
    int64_t frames[401] = {0}, depth = 0, time_ns = json_scaled_at(profile, "startValue", 0);
    for (lap_json_iterator events = lap_json_items(json_at(profile, "events"));
         lap_json_next_item(&events, &event);) {
      assert_true(json_scaled_at(event, "at", 0) >= time_ns);
      time_ns = json_scaled_at(event, "at", 0);
      if (lap_json_is(json_at(event, "type"), "O"))
        frames[depth++] = json_scaled_at(event, "frame", 0), opened++;
      else
        assert_true(depth > 0 && frames[--depth] == json_scaled_at(event, "frame", 0));
    }
    assert_true(depth == 0 && time_ns == json_scaled_at(profile, "endValue", 0));
  }
  assert_int_equal(opened, lap_trace_row_count(trace, LAP_KIND_SYNC) +
                               lap_trace_row_count(trace, LAP_KIND_ASYNC));
  lap_trace_close(trace);
  free_random_trace(&made);
}

TEST(names_stay_text_in_csv_and_folded_stacks) {
  lap_trace *trace =
      load_quoted("[{'ph':'X','name':'=1+\\'2\\'','cat':'@a','pid':-1,'ts':0,'dur':3},{'ph':'X','"
                  "name':'a;b\\nc','cat':'+','pid':-1,'ts':1,'dur':1}]");
  export_text(trace, LAP_FORMAT_CSV, LAP_KIND_SYNC, &out);
  assert_contains(out.data, "\n\"'=1+\"\"2\"\"\",\"'@a\",\"'@a\",complete,\"'-1/ depth "
                            "0\",0,\"'-1/\",\"'-1\",0,3000,2000\n\"a;b c\",\"'+\",");
  export_text(trace, LAP_FORMAT_FOLDED, LAP_KIND_SYNC, &out);
  assert_string_equal(out.data, "=1+\"2\" 2000\n=1+\"2\";a:b c 1000\n");
  lap_trace_close(trace);
}

TEST(a_lap_file_is_the_same_trace_and_damage_never_changes_it) {
  random_trace made = make_random_trace(2, 14);
  lap_trace *trace =
      load_text(lap_text_view(&made.text), &(lap_trace_options){.keep_arguments = true});
  lap_text image = {0};
  export_text(trace, LAP_FORMAT_LAP, LAP_KIND_SYNC, &image);
  lap_trace_close(trace);
  size_t refused = 0;
  for (size_t at = 0; at <= image.size; at++) { // the last turn changes nothing
    image.data[at] ^= 0x10;
    trace = lap_trace_read(image.data, image.size, NULL, NULL, NULL);
    image.data[at] ^= 0x10;
    refused += !trace;
    assert_true(trace || at < image.size);
    if (!trace) continue; // else the byte was padding
    export_text(trace, LAP_FORMAT_LAP, LAP_KIND_SYNC, &out);
    assert_true(lap_str_equal(lap_text_view(&out), lap_text_view(&image)));
    lap_trace_close(trace);
  }
  assert_true(refused > 1000);
  assert_contains(refusal_of((lap_str){image.data, 500}, NULL),
                  "damaged at byte 500: the file is cut short");
  image.data[8] = 2;
  assert_contains(refusal_of(lap_text_view(&image), NULL),
                  "version 2, and this gpulap reads version 1");
  lap_text_free(&image);
  free_random_trace(&made);
}

TEST(a_stored_lap_file_of_version_1_still_opens) {
  lap_trace *trace = load_case("../stored/1/trace.lap");
  assert_totals(trace, SYNC, NAME,
                "inner 1 20000 20000; outer 1 50000 30000; twin_a 1 10000 0; twin_b 1 10000 10000; "
                "zero 1 0 0");
  assert_int_equal(warning_count(trace, "unmatched_end"), 1);
  lap_trace_close(trace);
}
int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(chrome_json_is_strict_nested_and_reads_back),
      cmocka_unit_test(chrome_json_is_rebased_and_keeps_arguments_and_samples),
      cmocka_unit_test(speedscope_events_nest_in_order),
      cmocka_unit_test(names_stay_text_in_csv_and_folded_stacks),
      cmocka_unit_test(a_lap_file_is_the_same_trace_and_damage_never_changes_it),
      cmocka_unit_test(a_stored_lap_file_of_version_1_still_opens),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
