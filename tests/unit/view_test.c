// The viewer's replies about small traces, whose answers are worked out by hand.
#include "support/views.h"

// Lanes 0 to 3 are those of the first thread. `a` calls itself through `b`.
static const char NESTED[] =
    "[{'ph':'X','name':'a','tid':1,'ts':0,'dur':100,'args':{'n':9007199254740993,'o':{'s':'<'}}},"
    "{'ph':'X','name':'b','tid':1,'ts':10,'dur':50},{'ph':'X','name':'a','tid':1,'ts':20,'dur':30},"
    "{'ph':'X','name':'c','tid':1,'ts':25,'dur':5},{'ph':'X','name':'c','tid':1,'ts':70,'dur':20},"
    "{'ph':'X','name':'b','tid':2,'ts':150,'dur':40},"
    "{'ph':'s','id':1,'tid':1,'ts':75},{'ph':'f','id':1,'tid':2,'ts':140}]";

// main > draw > (shade, shade), main > draw, idle, main > shade; a millisecond each.
static const char PROFILE[] =
    "{'nodes':[{'id':1,'callFrame':{'functionName':'(root)'},'children':[2,6]},"
    "{'id':2,'callFrame':{'functionName':'main'},'children':[3,5]},"
    "{'id':3,'callFrame':{'functionName':'draw','url':'d.js','lineNumber':6},'children':[4]},"
    "{'id':4,'callFrame':{'functionName':'shade'}},{'id':5,'callFrame':{'functionName':'shade'}},"
    "{'id':6,'callFrame':{'functionName':'(idle)'}}],'startTime':0,'endTime':5000,"
    "'samples':[4,4,3,6,5],'timeDeltas':[0,1000,1000,1000,1000]}";

#define assert_listed(reply, path, keys, expected)                                                 \
  assert_text_equal(listed(reply, path, keys), expected)

TEST(the_table_takes_a_range_filters_and_a_brush) {
  lap_viewed_trace viewed = view_quoted(NESTED);
  lap_view *view = viewed.view;
  assert_listed(ask_view(view, "{'ask':'table'}"), "groups", "key count sum_ns self_ns",
                "a 2 130000 55000; b 2 90000 60000; c 2 25000 25000");
  assert_listed(ask_view(view, "{'ask':'table','sort':'self_ns','reverse':true,'limit':2}"),
                "groups", "key", "c; a");
  assert_listed(ask_view(view, "{'ask':'table','from':10000,'to':70000}"), "groups", "key sum_ns",
                "b 50000; a 30000; c 5000");
  assert_listed(ask_view(view, "{'ask':'table','by':'depth','where':{'name':[%lld,%lld]}}",
                         id_of("b"), id_of("c")),
                "groups", "key sum_ns", "1 70000; 0 40000; 3 5000");
  const lap_json_value histogram = ask_view(view, "{'ask':'histogram'}");
  lap_json_iterator edges = lap_json_items(json_at(histogram, "edges_ns"));
  int bin = 0;
  for (lap_json_value edge;
       lap_json_next_item(&edges, &edge) && lap_json_scaled(edge, 0, 0) < 20000;)
    bin++;
  assert_listed(ask_view(view, "{'ask':'table','first_bin':%d,'last_bin':%d}", bin, bin), "groups",
                "key sum_ns", "b 40000; a 30000; c 20000");
  assert_json(ask_view(view, "{'ask':'buckets','count':2,'to':100000,'first_bin':%d}", bin + 1),
              "duration_ns", "[90000,60000]");
  lap_viewed_trace_close(&viewed);
}

TEST(recursion_counts_once_in_a_total) {
  lap_viewed_trace viewed = view_quoted(NESTED);
  lap_view *view = viewed.view;
  assert_listed(ask_view(view, "{'ask':'flame'}"), "boxes", "depth name offset_ns total_ns",
                "0  0 140000; 1 a 0 100000; 2 b 0 50000; 3 a 0 30000; 4 c 0 5000; "
                "2 c 50000 20000; 1 b 100000 40000");
  assert_listed(ask_view(view, "{'ask':'flame','path':[%lld,%lld]}", id_of("a"), id_of("c")),
                "boxes", "name total_ns", " 140000; a 100000; c 20000");
  assert_listed(ask_view(view, "{'ask':'calls'}"), "rows", "name self_ns total_ns count",
                "b 60000 90000 2; a 55000 100000 2; c 25000 25000 2");
  assert_listed(ask_view(view, "{'ask':'calls','path':[%lld]}", id_of("c")), "rows",
                "name self_ns opens", "a 25000 true");
  assert_listed(ask_view(view, "{'ask':'calls','path':[%lld,%lld]}", id_of("c"), id_of("a")),
                "rows", "name self_ns", "b 5000");
  assert_listed(ask_view(view, "{'ask':'flame','where':{'name':[%lld]}}", id_of("b")), "boxes",
                "name total_ns", " 90000; a 50000; b 50000; a 30000; c 5000; b 40000");
  lap_viewed_trace_close(&viewed);
}

TEST(samples_become_calls_over_time_and_a_tree) {
  lap_viewed_trace viewed = view_quoted(PROFILE);
  lap_view *view = viewed.view;
  const lap_json_value outline = ask_view(view, "{'ask':'outline'}");
  assert_listed(outline, "tracks", "kind lanes rows", "stacks 3 5");
  const int lane = (int)json_scaled_at(outline, "tracks.0.lane", 0);
  const lap_json_value call = ask_view(view, "{'ask':'pick','lane':%d,'time':5}", lane + 1);
  assert_json(call, "row.name", "\"draw\"");
  assert_json(call, "row.duration", "3000000");
  assert_json(call, "row.self", "1000000");
  assert_json(call, "row.line", "7");
  assert_false(
      json_at(ask_view(view, "{'ask':'pick','lane':%d,'time':3500000}", lane), "row").type);
  assert_listed(ask_view(view, "{'ask':'flame'}"), "boxes", "name total_ns",
                " 5000000; main 4000000; draw 3000000; shade 2000000; shade 1000000; "
                "(idle) 1000000");
  assert_listed(ask_view(view, "{'ask':'calls','path':[%lld]}", id_of("shade")), "rows",
                "name self_ns count", "draw 2000000 2; main 1000000 1");
  lap_viewed_trace_close(&viewed);
}

TEST(a_pick_has_its_arguments_and_callers) {
  lap_viewed_trace viewed = view_quoted(NESTED);
  lap_view *view = viewed.view;
  assert_listed(ask_view(view, "{'ask':'pick','lane':0,'time':99999,'full':true}"), "row.arguments",
                "0 1", "n 9007199254740993; o.s <");
  assert_listed(ask_view(view, "{'ask':'pick','lane':3,'time':25000,'full':true}"), "row.callers",
                "name start", "a 20000; b 10000; a 0");
  assert_false(json_at(ask_view(view, "{'ask':'pick','lane':3,'time':30000}"), "row").type);
  assert_json(ask_view(view, "{'ask':'pick','lane':3,'time':31000,'slack':2000}"), "row.start",
              "25000");
  assert_json(ask_view(view, "{'ask':'pick','lane':1,'time':10000,'step':1}"), "row.start",
              "70000");
  lap_viewed_trace_close(&viewed);
}

TEST(a_search_goes_round_in_order_of_time) {
  lap_viewed_trace viewed = view_quoted(NESTED);
  const char *const steps[][3] = {{"'time':0", "1", "10000"},
                                  {"'time':10001", "2", "150000"},
                                  {"'time':150001", "1", "10000"},
                                  {"'time':0,'back':true", "2", "150000"}};
  for (size_t i = 0; i < LAP_COUNT_OF(steps); i++) {
    const lap_json_value reply =
        ask_view(viewed.view, "{'ask':'search','text':'B',%s}", steps[i][0]);
    assert_json(reply, "count", "2");
    assert_json(reply, "found.number", steps[i][1]);
    assert_json(reply, "found.start", steps[i][2]);
  }
  assert_json(ask_view(viewed.view, "{'ask':'search','text':'ab'}"), "count", "0");
  lap_viewed_trace_close(&viewed);
}

TEST(a_flow_joins_the_span_around_its_start_to_the_one_after_its_end) {
  lap_viewed_trace viewed = view_quoted(NESTED);
  const char *const finding[] = {"'from':0", "'from':130000", "'lane':1,'from':70000,'to':90000",
                                 "'lane':4,'from':150000,'to':190000"};
  for (size_t i = 0; i < LAP_COUNT_OF(finding); i++)
    assert_listed(ask_view(viewed.view, "{'ask':'flows',%s}", finding[i]), "arrows",
                  "tail.name tail.time head.name head.time", "c 75000 b 150000");
  assert_json(ask_view(viewed.view, "{'ask':'flows','lane':0,'from':0,'to':100000}"), "arrows",
              "[]");
  lap_viewed_trace_close(&viewed);
}

TEST(a_frame_is_compared_with_the_median_of_its_kind) {
  lap_text rows = {0};
  lap_text_put(&rows, "{'type':'run','schema_version':1}\n{'type':'segment','segment':1}\n");
  for (int frame = 0, start_ms = 0; frame < 9; start_ms += frame++ == 4 ? 60 : 10)
    lap_text_printf(
        &rows,
        "{'type':'frame','segment':1,'engine_frame':%d,'start_usec':%d000,'frame_ms':%d,"
        "'budget_ms':25,'partial':%s,'markers':[%s],'cpu':{'ai':{'ms':%d}%s}}\n",
        frame, start_ms + 1,
        frame == 4   ? 60
        : frame == 8 ? 500
                     : 10,
        frame == 8 ? "true" : "false", frame == 5 ? "'saved'" : "", frame == 4 ? 7 : 2,
        frame == 4 ? ",'load':{'ms':40}" : "");
  lap_viewed_trace viewed = view_quoted(rows.data);
  const lap_json_value worst = ask_view(viewed.view, "{'ask':'frame','worst':true}");
  assert_json(worst, "frame.number", "4");
  assert_json(worst, "frame.typical", "10000000");
  assert_listed(worst, "frame.parts", "name duration typical",
                "load 40000000 0; ai 7000000 2000000");
  assert_json(ask_view(viewed.view, "{'ask':'frame','time':40000000,'step':1}"), "frame.markers",
              "[\"saved\"]");
  // The spike and the marker both outlast a strip of three columns.
  const lap_json_value strip = ask_view(viewed.view, "{'ask':'frames','width':3,'to':360000000}");
  assert_listed(strip, "bars", "number count markers", "4 7 [\"saved\"]; 8 2 ");
  lap_viewed_trace_close(&viewed);
  lap_text_free(&rows);
}

TEST(a_timeline_reply_follows_the_pixels) {
  lap_text text = {0};
  for (int i = 0; i < 50000; i++)
    lap_text_printf(&text, "{\"ph\":\"X\",\"name\":\"%s\",\"ts\":%d,\"dur\":%d}\n",
                    i == 30000 ? "long" : "short", 2 * i + (i > 30000) * 25000,
                    i == 30000 ? 25000 : 1);
  lap_viewed_trace viewed = view_text(lap_text_view(&text), (lap_view_options){0});
  assert_json(ask_view(viewed.view, "{'ask':'timeline','lanes':[0],'width':100}"), "labels",
              "[\"long\"]");
  assert_in_range(reply_words().size / 16, 3, 100);
  lap_viewed_trace_close(&viewed);
  lap_text_free(&text);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_table_takes_a_range_filters_and_a_brush),
      cmocka_unit_test(recursion_counts_once_in_a_total),
      cmocka_unit_test(samples_become_calls_over_time_and_a_tree),
      cmocka_unit_test(a_pick_has_its_arguments_and_callers),
      cmocka_unit_test(a_search_goes_round_in_order_of_time),
      cmocka_unit_test(a_flow_joins_the_span_around_its_start_to_the_one_after_its_end),
      cmocka_unit_test(a_frame_is_compared_with_the_median_of_its_kind),
      cmocka_unit_test(a_timeline_reply_follows_the_pixels),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
