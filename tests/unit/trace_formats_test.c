#include "support/traces.h"

static void check_case(const char *name, lap_kind kind, const char *totals, const char *warning) {
  lap_trace *trace = load_case(name);
  assert_text_equal(totals_of(trace, kind, LAP_BY_NAME), totals);
  assert_int_equal(trace->warnings.count, warning != NULL);
  if (warning) assert_int_equal(warning_count(trace, warning), 1);
  lap_trace_close(trace);
}

TEST(the_cases_from_bug_reports_have_their_values) {
  check_case("15_partial_overlap.json", LAP_KIND_SYNC, "p 1 100000 100000; q 1 100000 100000",
             "partial_overlap");
  check_case("16_ties_unsorted.json", LAP_KIND_SYNC,
             "inner 1 20000 20000; outer 1 50000 30000; twin_a 1 10000 0; twin_b 1 10000 10000; "
             "zero 1 0 0",
             "unmatched_end");
  check_case("17a_unclosed.json", LAP_KIND_SYNC, "a 1 7000 7000; b 1 5000 5000", NULL);
  check_case("17b_cut.json", LAP_KIND_SYNC, "a 1 7000 7000", "truncated");
  check_case("17c_trailing_comma.json", LAP_KIND_SYNC, "a 1 7000 7000", NULL);
  check_case("18_epoch.json", LAP_KIND_SYNC, "child 1 100 100; parent 1 400 300", NULL);
  check_case("19_display_unit.json", LAP_KIND_SYNC, "a 1 2500000 2500000", NULL);
  check_case("20_negative_delta.cpuprofile", LAP_KIND_SAMPLES,
             "f 2 200000 200000; g 2 300000 300000", NULL);
}

TEST(dimensions_come_from_categories_and_metadata) {
  lap_trace *trace =
      load_quoted("[{'ph':'X','name':'a','cat':'blink,rail','pid':1,'tid':2,'ts':-5,'dur':0.01},"
                  "{'ph':'B','name':7,'cat':'blink','pid':'1','tid':'2','ts':-5},{'ph':'E','pid':1,"
                  "'tid':2,'ts':-4.996},"
                  "{'ph':'X','name':null,'pid':9,'tid':2,'ts':3,'dur':'0.0005'},"
                  "{'ph':'M','name':'thread_name','pid':1,'tid':2,'ts':-99,'args':{'name':'Main'}},"
                  "{'ph':'M','name':'process_name','pid':1,'args':{'name':'Tab'}}]");
  assert_totals(trace, SYNC, NAME, " 1 1 1; 7 1 4 4; a 1 10 6");
  assert_totals(trace, SYNC, GROUP, " 1 1 1; blink 2 14 10");
  assert_totals(trace, SYNC, CLASSIFICATION, "complete 2 11 7; paired 1 4 4");
  assert_totals(trace, SYNC, PROCESS, "9 1 1 1; Tab (1) 2 14 10");
  assert_totals(trace, SYNC, DEPTH, "0 2 11 7; 1 1 4 4");
  assert_totals(trace, SYNC, LANE,
                "9/2 depth 0 1 1 1; Main (1/2) depth 0 1 10 6; Main (1/2) depth 1 1 4 4");
  assert_int_equal(lap_trace_origin_ns(trace), -5000);
  assert_int_equal(lap_trace_end_ns(trace), 3001);
  uint8_t allowed[2] = {0};
  assert_int_equal(lap_trace_find_keys(trace, LAP_BY_THREAD, "Main", allowed), 1);
  assert_int_equal(lap_trace_find_keys(trace, LAP_BY_THREAD, "2", allowed), 2);
  char label[5];
  assert_int_equal(lap_trace_key_label(trace, LAP_BY_THREAD, 0, label, sizeof label), 10);
  assert_string_equal(label, "Main");
  lap_trace_close(trace);
}

TEST(async_events_pair_by_id_category_scope_and_name) {
  lap_trace *trace = load_quoted(
      "{'ph':'e','name':'outer','id':'0x1','pid':1,'tid':2,'ts':10}\n{'ph':'b','name':'outer','id':"
      "'0x1','pid':1,'tid':1,'ts':0}\n"
      "{'ph':'b','name':'inner','id':'0x1','pid':1,'ts':2}\n{'ph':'e','id':'0x1','pid':1,'ts':5}\n"
      "{'ph':'b','name':'local','id2':{'local':1},'pid':1,'ts':0}\n{'ph':'e','name':'local','id2':{"
      "'local':1},'pid':2,'ts':1}\n"
      "{'ph':'b','name':'global','id2':{'global':1},'pid':1,'ts':0}\n{'ph':'e','name':'global','"
      "id2':{'global':1},'pid':2,'ts':7}\n"
      "{'ph':'b','name':'twice','id':5,'pid':1,'ts':0}\n{'ph':'b','name':'twice','id':5,'pid':2,'"
      "ts':1}\n{'ph':'e','name':'twice','id':5,'pid':1,'ts':4}\n"
      "{'ph':'e','name':'twice','id':5,'pid':2,'ts':2,'scope':'other'}\n{'ph':'e','name':'twice','"
      "id':5,'pid':2,'ts':2,'cat':'other'}\n"
      "{'ph':'S','name':'old','id':5,'ts':1}\n{'ph':'T','name':'old','id':5,'ts':2}\n{'ph':'F','"
      "name':'old','id':5,'ts':9}\n");
  assert_totals(trace, ASYNC, NAME,
                "global 1 7000 7000; inner 1 3000 3000; old 1 8000 8000; outer 1 10000 7000; twice "
                "1 4000 4000");
  assert_totals(trace, UNCLOSED, NAME, "local 1 10000 10000; twice 1 9000 9000");
  assert_totals(trace, INSTANTS, CLASSIFICATION, "async_step 1 0 0");
  assert_int_equal(warning_count(trace, "unmatched_async_end"), 3);
  lap_trace_close(trace);
}

TEST(counters_flows_instants_and_arguments_are_kept) {
  lap_trace *trace = load_quoted("[{'ph':'C','name':'heap','ts':1,'args':{'used':2.5,'free':'-3e2',"
                                 "'note':'x'}},{'ph':'I','s':'g','ts':2},"
                                 "{'ph':'s','id':1,'ts':1},{'ph':'f','bp':'e','id':1,'ts':2},"
                                 "{'ph':'B','ts':1,'bind_id':'0x5','flow_out':true,'args':{'a': "
                                 "[1]}},{'ph':'E','ts':2,'args':{'b':2}}]");
  lap_text csv = {0};
  export_text(trace, LAP_FORMAT_CSV, LAP_KIND_COUNTERS, &csv);
  assert_contains(
      csv.data,
      "heap,,used,counter,/ depth 0,0,/,,0,2.5\nheap,,free,counter,/ depth 0,0,/,,0,-300\n");
  assert_totals(trace, FLOWS, CLASSIFICATION, "flow_end 1 0 0; flow_start 2 0 0");
  assert_totals(trace, INSTANTS, CLASSIFICATION, "global 1 0 0");
  uint32_t id = (uint32_t)lap_column_at(
      &lap_trace_rows(trace, LAP_KIND_SYNC).chunks->columns[LAP_FIELD_ARGUMENTS], 0);
  lap_str text;
  text.data = lap_trace_arguments(trace, id, &text.size, &id);
  assert_text_equal(text, "{\"a\": [1]}");
  text.data = lap_trace_arguments(trace, id, &text.size, &id);
  assert_text_equal(text, "{\"b\":2}");
  assert_null(lap_trace_arguments(trace, id, NULL, NULL));
  lap_text_free(&csv);
  lap_trace_close(trace);
}

static void check_folded(const char *quoted, const char *folded) {
  lap_trace *trace = load_quoted(quoted);
  lap_text text = {0};
  assert_int_equal(lap_trace_default_kind(trace), LAP_KIND_SAMPLES);
  export_text(trace, LAP_FORMAT_FOLDED, LAP_KIND_SAMPLES, &text);
  assert_string_equal(text.data, folded);
  lap_text_free(&text);
  lap_trace_close(trace);
}

TEST(samples_come_in_every_layout) {
  check_folded("{'samples':[2,3],'timestamps':[1000000,1000004],'endTime':1.000005,'startTime':1,'"
               "head':{'children':[{'children':[{'id':3,'functionName':'g'}],'id':2,'functionName':"
               "'f'}],'id':1,'functionName':'r'}}",
               "r;f 4000\nr;f;g 1000\n");
  check_folded("{'profile':{'nodes':[{'id':1,'callFrame':{'functionName':'f'}}],'startTime':0,'"
               "endTime':9,'samples':[1,1,1]}}",
               "f 9000\n");
  check_folded("{'traceEvents':[{'ph':'P','sf':'b','ts':9,'pid':1,'tid':1}],'samples':[{'sf':7,'ts'"
               ":'2','pid':1,'tid':'1'},{'sf':'b','ts':5,'pid':1,'tid':1}],"
               "'stackFrames':{'b':{'name':'g','parent':7},'7':{'name':'f'}}}",
               "f 3000\nf;g 4000\n");
  check_folded("[{'ph':'I','name':'CpuProfile','ts':50,'args':{'data':{'cpuProfile':{'nodes':[{'id'"
               ":1,'callFrame':{'functionName':'f'}}],'startTime':0,'endTime':9,'samples':[1],'"
               "timeDeltas':[2]}}}}]",
               "f 7000\n");
  // The same id in two processes, with chunks on other threads and one before its Profile event.
  check_folded(
      "[{'ph':'P','name':'ProfileChunk','id':1,'pid':1,'tid':8,'ts':9,'args':{'data':{'cpuProfile':"
      "{'nodes':[{'id':1,'callFrame':{'functionName':'f'}}],'samples':[1]},'timeDeltas':[1]}}},"
      "{'ph':'P','name':'Profile','id':1,'pid':1,'tid':1,'ts':0,'args':{'data':{'startTime':0}}},{'"
      "ph':'P','name':'Profile','id':1,'pid':2,'tid':2,'ts':0},"
      "{'ph':'P','name':'ProfileChunk','id':1,'pid':2,'tid':8,'ts':9,'args':{'data':{'cpuProfile':{"
      "'nodes':[{'id':1,'callFrame':{'functionName':'h'}}],'samples':[1,1]},'timeDeltas':[1,6]}}},"
      "{'ph':'P','name':'ProfileChunk','id':1,'pid':1,'tid':8,'ts':9,'args':{'data':{'cpuProfile':{"
      "'nodes':[{'id':2,'parent':1,'callFrame':{'functionName':'g'}}],'samples':[1,2]},'timeDeltas'"
      ":[5,-2]}}}]",
      "1/1;f 3000\n1/1;f;g 2000\n2/2;h 6000\n");
}

TEST(a_capture_has_spans_and_keeps_totals_apart) {
  lap_trace *trace =
      load_quoted("{'schema_version':1,'budget_ms':5,'type':'run'}\r\n"
                  "{'type':'frame','segment':1,'start_usec':10,'end_usec':6010,'cpu':{'step':{'ms':"
                  "2}},'markers':['boss'],'counters':{'draws':4},"
                  "'gpu':{'commands':[{'name':'blur','group':'post','kind':'compute','begin_ns':"
                  "500,'end_ns':800},{'name':'lost','begin_ns':null,'end_ns':null}]},"
                  "'spans':[{'name':'ai','thread':3,'start_ns':11000,'duration_ns':20},{'name':'"
                  "step','thread':3,'start_ns':11000,'duration_ns':50}],"
                  "'render_passes':[{'viewport_id':9,'cpu':{'ms':1},'gpu':{'ms':null}}]}\r\n\r\n{'"
                  "type':'fra\r\n"
                  "{'type':'segment','segment':1,'scene':'cave','threads':[{'thread':3,'name':'"
                  "Game'}]}\r\n{'type':'frame','segm");
  assert_totals(trace, SYNC, NAME,
                "Frame 1 6000000 6000000; ai 1 20 20; blur 1 300 300; step 1 50 30");
  assert_totals(trace, SYNC, CLASSIFICATION,
                "compute 1 300 300; over_budget 1 6000000 6000000; scope 2 70 50");
  assert_totals(trace, SYNC, THREAD,
                "1/frames 1 6000000 6000000; 1/gpu 1 1 300 300; Game (1/3) 2 70 50");
  assert_totals(trace, COUNTERS, CLASSIFICATION, "counter 1 0 0; observation 1 0 0; total 1 0 0");
  assert_totals(trace, INSTANTS, NAME, "boss 1 0 0");
  assert_true(warning_count(trace, "untimed") == 1 && warning_count(trace, "damaged_rows") == 1 &&
              warning_count(trace, "truncated") == 1);
  lap_trace_close(trace);
}

TEST(a_game_log_may_use_its_own_key_names) {
  lap_trace *trace = load_quoted("{'type':'segment','cycle_id':4,'opening_scene':'cave','views':[{'"
                                 "object_id':'9','node_path':'/root/Lens'}]}\n"
                                 "{'type':'frame','segment':4,'start_usec':0,'frame_ms':1,'render_"
                                 "passes':[{'viewport_id':9,'gpu':{'ms':2}}]}");
  assert_totals(trace, COUNTERS, NAME, "/root/Lens 1 0 0");
  assert_totals(trace, SYNC, PROCESS, "cave (4) 1 1000000 1000000");
  lap_trace_close(trace);
}

TEST(what_is_skipped_is_counted_by_reason) {
  static const struct {
    const char *quoted, *code;
  } CASES[] = {
      {"[{'ph':'I','ts':0},5]", "not_an_event"},
      {"{'type':'run'}\n{'type':'Frame'}\n{'type':'capture_end'}", "unknown_rows"},
      {"{'type':'run','adapter':{'software':true}}\n{'type':'capture_end'}", "software_adapter"},
      {"[{'ph':'X','dur':1,'ts':'soon'}]", "no_timestamp"},
      {"[{'ph':'X','ts':1e30,'dur':1}]", "time_out_of_range"},
      {"[{'ph':'X','ts':9e15,'dur':9e15}]", "time_out_of_range"},
      {"[{'ph':'X','ts':1,'dur':-0.0001}]", "negative_duration"},
      {"[{'ph':'X','ts':1}]", "no_duration"},
      {"[{'ph':'O','ts':1}]", "unsupported_phase"},
      {"[{'ph':'C','ts':1}]", "empty_counter"},
      {"[{'ph':'B','ts':1}]", "unclosed_span"},
      {"[{'ph':'B','ts':-9e15},{'ph':'E','ts':9e15}]", "span_too_long"},
      {"{'traceEvents':[],'metadata':{'dataLossOccurred':true}}", "data_loss"},
      {"[{'ph':'M','name':'trace_buffer_overflowed'}]", "data_loss"},
      {"{'nodes':[{'id':1}],'samples':[2],'timeDeltas':[1]}", "unknown_stack"},
      {"{'nodes':[{'id':1,'children':[2]},{'id':2,'children':[1]}],'samples':[2],'timeDeltas':[1]}",
       "cyclic_stack"}};
  for (size_t i = 0; i < LAP_COUNT_OF(CASES); i++) {
    lap_trace *trace = load_quoted(CASES[i].quoted);
    assert_int_equal(warning_count(trace, CASES[i].code), 1);
    assert_true(trace->warnings.count == 1 && lap_trace_row_count(trace, LAP_KIND_SYNC) == 0);
    lap_trace_close(trace);
  }
  lap_trace *jumped = load_quoted("{'type':'run'}\n{'type':'clock','resets':1}");
  assert_true(warning_count(jumped, "gpu_clock") == 1 && warning_count(jumped, "clock_reset") == 1);
  lap_trace_close(jumped);
  lap_trace *zero_filled =
      load_text(LAP_STR("[{\"ph\":\"X\",\"ts\":0,\"dur\":1},{\"ph\":\0\0\0\0"), NULL);
  assert_true(warning_count(zero_filled, "truncated") == 1 &&
              lap_trace_row_count(zero_filled, LAP_KIND_SYNC) == 1);
  lap_trace_close(zero_filled);
}

TEST(a_refusal_says_what_the_file_is_or_where_it_is_damaged) {
  static const char *const CASES[][2] = {
      {"", "t.json is empty"},
      {"\xEF\xBB\xBF \r\n", "is empty"},
      {"\n<!DOCTYPE html>", "an HTML or XML page"},
      {"\n\x0D\x12\x09/host:CPU\x08\x01", "an XPlane file"},
      {"{'head':{'selfSize':0}}", "a V8 heap profile"},
      {"hello", "it is not JSON"},
      {"{'name':'package'}", "JSON of another kind"},
      {"[1,2]", "JSON of another kind"},
      {"{'nodes':[{'id':1}]}", "JSON of another kind"},
      {"{'traceEvents':5}", "JSON of another kind"},
      {"{'snapshot':{},'nodes':[1]}", "heap snapshot"},
      {"{'other", "cut at byte 7"},
      {"{'type':'run','schema_version':2}", "schema_version 2"},
      {"[{'ph':'X' 'ts':1}]", "t.json is damaged at byte 11: expected ',' or '}'"},
      {"[{'ph':'X','args':{'a':tru}}]", "byte 26: expected a JSON value"},
      {"{'nodes':[{'name':'\\q'}]}", "byte 20: a string has an unknown escape"},
      {"[{'ph':'X','ts':1.}]", "byte 18: a number lacks a digit"},
      {"[{'ph':'X',}]", "byte 11: expected a key"},
      {"{'traceEvents':[]} x", "byte 19: text follows"},
      {"{'nodes':[{'id':1]}", "byte 17"}};
  for (size_t i = 0; i < LAP_COUNT_OF(CASES); i++)
    assert_contains(refusal_of(unquote(CASES[i][0]), NULL), CASES[i][1]);
}

static bool cancel(void *context, uint64_t done_bytes, uint64_t total_bytes) {
  (void)context;
  return done_bytes < total_bytes / 2;
}

TEST(limits_hold_and_depth_costs_no_stack) {
  enum { DEPTH = 1000000 };
  lap_text text = {0}, folded = {0};
  lap_text_put(&text, "[{\"ph\":\"X\",\"args\":");
  lap_text_repeat(&text, "[", DEPTH);
  assert_contains(refusal_of(lap_text_view(&text), NULL),
                  "at byte 10018: nesting is deeper than the limit of 10000");

  lap_text_set(&text, LAP_STR("{\"samples\":[7],\"timestamps\":[0],\"endTime\":1,\"head\":"));
  lap_text_repeat(&text, "{\"children\":[", DEPTH);
  lap_text_put(&text, "{\"id\":7,\"functionName\":\"leaf\"}");
  lap_text_repeat(&text, "]}", DEPTH);
  lap_text_put(&text, "}");
  lap_trace *trace = load_text(lap_text_view(&text), NULL);
  export_text(trace, LAP_FORMAT_FOLDED, LAP_KIND_SAMPLES, &folded);
  assert_int_equal(folded.size, DEPTH * strlen("(anonymous);") + strlen("leaf 1000000000\n"));
  lap_trace_close(trace);

  lap_text_clear(&text);
  lap_text_repeat(&text, "{\"ph\":\"B\",\"ts\":0}\n", DEPTH);
  lap_text_repeat(&text, "{\"ph\":\"E\",\"ts\":1}\n", DEPTH);
  trace = load_text(lap_text_view(&text), NULL);
  assert_totals(trace, SYNC, NAME, " 1000000 1000000000 1000");
  assert_int_equal(lap_trace_key_count(trace, LAP_BY_DEPTH), DEPTH);
  lap_trace_close(trace);
  assert_contains(
      refusal_of(lap_text_view(&text), &(lap_trace_options){.memory_limit_bytes = 2 << 20}),
      "more memory than the limit of 2 MiB");
  assert_contains(refusal_of(lap_text_view(&text), &(lap_trace_options){.on_progress = cancel}),
                  "was cancelled");
  lap_text_free(&text);
  lap_text_free(&folded);
}
int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_cases_from_bug_reports_have_their_values),
      cmocka_unit_test(dimensions_come_from_categories_and_metadata),
      cmocka_unit_test(async_events_pair_by_id_category_scope_and_name),
      cmocka_unit_test(counters_flows_instants_and_arguments_are_kept),
      cmocka_unit_test(samples_come_in_every_layout),
      cmocka_unit_test(a_capture_has_spans_and_keeps_totals_apart),
      cmocka_unit_test(a_game_log_may_use_its_own_key_names),
      cmocka_unit_test(what_is_skipped_is_counted_by_reason),
      cmocka_unit_test(a_refusal_says_what_the_file_is_or_where_it_is_damaged),
      cmocka_unit_test(limits_hold_and_depth_costs_no_stack),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
