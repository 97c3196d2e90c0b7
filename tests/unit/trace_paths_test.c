// Holds the vector, portable, threaded and streaming paths to a plain reference and to each other.
#include "base/utf8.h"
#include "support/random_trace.h"

static lap_workers *workers;

// A .lap image holds all of a trace, so equal images are equal traces. A refusal is its message.
static void outcome_of(lap_str text, const lap_trace_options *options, lap_text *out) {
  lap_trace_error error;
  lap_trace *trace = lap_trace_read(text.data, text.size, "t.json", options, &error);
  if (trace)
    export_text(trace, LAP_FORMAT_LAP, LAP_KIND_SYNC, out);
  else
    lap_text_set(out, lap_str_of(error.message));
  lap_trace_close(trace);
}

static void check_same_outcome(lap_str text, uint32_t first_block_bytes,
                               uint32_t last_block_bytes) {
  lap_text plain = {0}, other = {0};
  outcome_of(
      text,
      &(lap_trace_options){.avoid_vectors = true, .keep_arguments = true, .block_bytes = 1 << 15},
      &plain);
  for (uint32_t size = first_block_bytes; size <= last_block_bytes; size++) {
    outcome_of(text,
               &(lap_trace_options){.workers = size % 8 == 3 ? workers : NULL,
                                    .avoid_vectors = size % 4 == 1,
                                    .keep_arguments = true,
                                    .block_bytes = size},
               &other);
    if (!lap_str_equal(lap_text_view(&plain), lap_text_view(&other)))
      fail_msg("blocks of %u: '%s', not '%s'", size, other.data, plain.data);
  }
  lap_text_free(&plain);
  lap_text_free(&other);
}

static void check_lanes_never_overlap(const lap_trace *trace, lap_kind kind) {
  int64_t *free_from_ns = calloc(trace->lanes.count + 1, sizeof *free_from_ns);
  LAP_EACH (const lap_chunk, chunk, trace->chunks[kind])
    for (uint32_t row = 0; row < chunk->row_count; row++) {
      int64_t *lane = &free_from_ns[lap_column_at(&chunk->columns[LAP_FIELD_LANE], row)];
      const int64_t start_ns = lap_column_at(&chunk->columns[LAP_FIELD_START], row);
      assert_true(start_ns >= *lane);
      *lane = start_ns + lap_column_at(&chunk->columns[LAP_FIELD_DURATION], row);
    }
  free(free_from_ns);
}

TEST(totals_are_those_of_the_plain_reference) {
  for (uint64_t seed = 0; seed < 200; seed++) {
    random_trace made = make_random_trace(seed, 1 + (uint32_t)seed * 3);
    lap_trace *trace =
        load_text(lap_text_view(&made.text), &(lap_trace_options){.workers = workers,
                                                                  .avoid_vectors = seed % 3 == 0,
                                                                  .block_bytes = 1000});
    assert_totals(trace, SYNC, NAME, lap_text_c_string(&made.totals));
    for (int kind = LAP_KIND_SYNC; kind <= LAP_KIND_UNCLOSED; kind++)
      check_lanes_never_overlap(trace, (lap_kind)kind);
    lap_trace_close(trace);
    free_random_trace(&made);
  }
}

TEST(a_block_boundary_may_fall_anywhere) {
  for (uint64_t seed = 0; seed < 4; seed++) {
    random_trace made = make_random_trace(seed, 12);
    check_same_outcome(lap_text_view(&made.text), 1, (uint32_t)made.text.size);
    free_random_trace(&made);
  }
}

TEST(a_cut_anywhere_keeps_every_whole_event) {
  for (uint64_t seed = 4; seed < 8; seed++) {
    random_trace made = make_random_trace(seed, 10);
    assert_true(made.complete_ends.count > 0);
    for (size_t size = made.complete_ends.items[0], whole = 0; size <= made.text.size; size++) {
      whole += whole < made.complete_ends.count && made.complete_ends.items[whole] == size;
      lap_trace *trace = load_text((lap_str){made.text.data, size},
                                   &(lap_trace_options){.block_bytes = 1 + (uint32_t)size % 300});
      lap_text wanted = {0};
      lap_text_printf(&wanted, "complete %zu ", whole);
      assert_contains(totals_of(trace, LAP_KIND_SYNC, LAP_BY_CLASSIFICATION).data, wanted.data);
      if (made.text.data[size - 1] == ':' || (seed == 4 && size < made.text.size))
        assert_int_equal(warning_count(trace, "truncated"), 1);
      lap_text_free(&wanted);
      lap_trace_close(trace);
    }
    free_random_trace(&made);
  }
}

TEST(damage_anywhere_is_told_alike_by_every_path) {
  for (uint64_t seed = 8, dice = 1; seed < 12; seed++) {
    random_trace made = make_random_trace(seed, 8);
    for (size_t at = 0; at < made.text.size; at++) {
      const char was = made.text.data[at];
      made.text.data[at] = "\"\\{}[],:0.e-x \xFF"[random_below(&dice, 16)];
      const uint32_t block_bytes = 20 + random_below(&dice, 400);
      check_same_outcome(lap_text_view(&made.text), block_bytes, block_bytes);
      made.text.data[at] = was;
    }
    free_random_trace(&made);
  }
}

TEST(a_stream_reads_as_a_file_does) {
  for (uint64_t seed = 0; seed < 4; seed++) {
    random_trace made = make_random_trace(seed, 900);
    lap_text utf16 = {0}, from_file = {0}, from_stream = {0};
    lap_text_put(&utf16, seed % 2 ? "\xFE\xFF" : "\xFF\xFE");
    for (lap_str rest = lap_text_view(&made.text); rest.size;) {
      const uint32_t point = lap_utf8_next(&rest),
                     units[] = {point > 0xFFFF ? 0xD7C0 + (point >> 10) : point,
                                0xDC00 + (point & 0x3FF)};
      for (int i = 0; i < (point > 0xFFFF ? 4 : 2); i++)
        lap_text_put_char(&utf16, (char)(units[i / 2] >> 8 * (((uint64_t)i + seed) % 2)));
    }
    const lap_trace_options options = {.workers = workers,
                                       .block_bytes = 50 + 700 * (uint32_t)seed};
    outcome_of(lap_text_view(&made.text), &options, &from_file);
    outcome_of(lap_text_view(&utf16), &options, &from_stream);
    assert_true(from_file.size > 10000 &&
                lap_str_equal(lap_text_view(&from_file), lap_text_view(&from_stream)));
    lap_text_free(&utf16);
    lap_text_free(&from_file);
    lap_text_free(&from_stream);
    free_random_trace(&made);
  }
}

// A first key that no writer has makes the parser search for every key.
TEST(the_usual_orders_of_keys_read_as_any_order_does) {
  static const char *const ORDERS[][13] = {
      {"pid", "tid", "ts", "ph", "cat", "name", "dur", "args", "tts"},
      {"args", "bp", "cat", "dur", "id", "name", "ph", "pid", "s", "tdur", "tid", "ts", "tts"}};
  static const char *const VALUES[] = {
      "7",     "12345678901", "10.125",    "3.5", "1e2",       "-4",   "\"X\"",   "\"e\"",
      "\"I\"", "\"a\\\"b\"",  "\"9.001\"", "{}",  "{\"a\":1}", "null", " 2.0005 "};
  lap_text texts[2] = {0}, outcomes[2] = {0};
  uint64_t seed = 1;
  for (int event = 0; event < 3000; event++) {
    lap_text_put(&texts[0], event ? ",{" : "[{");
    lap_text_put(&texts[1], event ? ",{\"z\":0," : "[{\"z\":0,");
    for (int i = 0; i < 13 && ORDERS[event % 2][i]; i++) {
      const char *key = ORDERS[event % 2][i];
      const char *value = VALUES[strcmp(key, "ph") == 0 && random_below(&seed, 4)
                                     ? 6 + random_below(&seed, 3)
                                     : random_below(&seed, LAP_COUNT_OF(VALUES))];
      if (i && !random_below(&seed, 8)) continue;
      const char *lead = !i ? "" : random_below(&seed, 30) ? "," : " ,\n";
      for (int side = 0; side < 2; side++)
        lap_text_printf(&texts[side], "%s\"%s\":%s", lead, key, value);
    }
    for (int side = 0; side < 2; side++) lap_text_put_char(&texts[side], '}');
  }
  for (int side = 0; side < 2; side++) {
    lap_text_put_char(&texts[side], ']');
    outcome_of(lap_text_view(&texts[side]),
               &(lap_trace_options){.keep_arguments = true, .avoid_vectors = side},
               &outcomes[side]);
  }
  assert_true(outcomes[0].size > 10000 &&
              lap_str_equal(lap_text_view(&outcomes[0]), lap_text_view(&outcomes[1])));
  for (int side = 0; side < 2; side++) lap_text_free(&texts[side]), lap_text_free(&outcomes[side]);
}

// Past a few thousand names, they are looked up in groups.
TEST(many_names_keep_their_own_totals) {
  enum { NAME_COUNT = 6000 };
  lap_text text = {0}, wanted = {0};
  for (int i = 0; i < 2 * NAME_COUNT; i++)
    lap_text_printf(&text, "%c{\"ph\":\"X\",\"name\":\"%04d\",\"ts\":%d,\"dur\":0.%03d}",
                    i ? ',' : '[', i % NAME_COUNT, i, i % 100);
  for (int i = 0; i < NAME_COUNT; i++)
    lap_text_printf(&wanted, "%s%04d 2 %d %d", i ? "; " : "", i, i % 100 * 2, i % 100 * 2);
  lap_trace *trace = load_text(lap_text_view(&text), NULL);
  assert_totals(trace, SYNC, NAME, wanted.data);
  lap_trace_close(trace);
  lap_text_free(&text);
  lap_text_free(&wanted);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(totals_are_those_of_the_plain_reference),
      cmocka_unit_test(a_block_boundary_may_fall_anywhere),
      cmocka_unit_test(a_cut_anywhere_keeps_every_whole_event),
      cmocka_unit_test(damage_anywhere_is_told_alike_by_every_path),
      cmocka_unit_test(a_stream_reads_as_a_file_does),
      cmocka_unit_test(the_usual_orders_of_keys_read_as_any_order_does),
      cmocka_unit_test(many_names_keep_their_own_totals),
  };
  workers = lap_workers_create(3);
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  lap_workers_destroy(workers);
  return failures;
}
