// Holds the fast and the lean ways to read a capture to the plain ones.
#include "capture/read/row_shapes.h"
#include "engine/import/reader.h"
#include "support/random_capture.h"

#include <math.h>

// Returns the node after the value.
static lap_node_id check_node(const lap_shape *shape, lap_node_id id, lap_json_value plain) {
  const lap_json_value value = lap_shape_value(shape, id);
  assert_true(value.type == plain.type && value.source.data == plain.source.data &&
              value.source.size == plain.source.size);
  for (int scale = 0; scale <= 6; scale += 3)
    assert_int_equal(lap_shape_scaled(shape, id, scale, -7), lap_json_scaled(plain, scale, -7));
  const double real = lap_shape_real(shape, id), plain_real = lap_json_real(plain);
  assert_true(real == plain_real || (isnan(real) && isnan(plain_real)));
  lap_node_id next = id + 1;
  LAP_JSON_EACH_ITEM (item, plain) next = check_node(shape, next, item);
  LAP_JSON_EACH_MEMBER (key, member, plain)
    next = check_node(shape, check_node(shape, next, key), member);
  assert_int_equal(next, shape->nodes.items[id].next);
  return next;
}

// The copy has no byte to spare, so the sanitizer sees any read past the row.
static bool check_if_it_fits(lap_row_shapes *shapes, lap_str text) {
  char *copy = malloc(text.size);
  const lap_str row = {memcpy(copy, text.data, text.size), text.size};
  const lap_shape *shape = lap_shapes_match(shapes, row);
  if (shape) check_node(shape, LAP_SHAPE_ROOT, parse_json(row));
  free(copy);
  return shape;
}

TEST(a_row_that_fits_a_shape_reads_as_plain_json_does) {
  lap_row_shapes shapes = {0};
  int refit_count = 0;
  lap_text row = {0};
  for (uint64_t kind = 0, seed = 1; kind < 20; kind++)
    for (int turn = 0; turn < 8; turn++) {
      lap_text_clear(&row);
      put_random_frame(&row, &seed, (uint32_t)kind);
      if (!turn) assert_non_null(lap_shapes_add(&shapes, parse_json(lap_text_view(&row))));
      assert_true(check_if_it_fits(&shapes, lap_text_view(&row)));
      for (size_t at = 1; turn == 1 && at < row.size; at++) {
        assert_false(check_if_it_fits(&shapes, (lap_str){lap_text_c_string(&row), at}));
        const char was = row.data[at];
        row.data[at] = "07.e-+,}\"\xFF"[random_below(&seed, 10)];
        check_if_it_fits(&shapes, lap_text_view(&row));
        row.data[at] = was;
      }
    }
  for (uint64_t kind = 0, seed = 2; kind < 20; kind++) { // some of the earlier ones fit again
    lap_text_clear(&row);
    put_random_frame(&row, &seed, (uint32_t)kind);
    refit_count += check_if_it_fits(&shapes, lap_text_view(&row));
  }
  assert_true(refit_count > 10);
  lap_text_free(&row);
  lap_shapes_free(&shapes);
}

// A .lap image holds all of a trace, with its frame table and its warnings.
static void put_image(lap_str text, lap_trace_options options, lap_text *out) {
  options.keep_arguments = true;
  lap_trace *trace = load_text(text, &options);
  export_text(trace, LAP_FORMAT_LAP, LAP_KIND_SYNC, out);
  lap_trace_close(trace);
}

// No line is whole in a block of 8 bytes, so then the file's own decoder reads every row.
TEST(blocks_and_threads_change_nothing) {
  lap_workers *workers = lap_workers_create(3);
  lap_text text = {0}, plain = {0}, other = {0};
  for (uint64_t seed = 0; seed < 24; seed++) {
    lap_text_clear(&text);
    put_random_capture(&text, seed, 60);
    put_image(lap_text_view(&text), (lap_trace_options){.block_bytes = 8}, &plain);
    for (uint32_t size = 100 + (uint32_t)seed; size < 100000; size *= 3) {
      put_image(lap_text_view(&text),
                (lap_trace_options){.workers = seed % 2 ? workers : NULL, .block_bytes = size},
                &other);
      assert_true(lap_str_equal(lap_text_view(&plain), lap_text_view(&other)));
    }
  }
  lap_text_free(&text);
  lap_text_free(&plain);
  lap_text_free(&other);
  lap_workers_destroy(workers);
}

static size_t read_at(void *context, uint64_t offset, char *bytes, size_t size) {
  const lap_text *text = context;
  size = offset < text->size ? LAP_MIN(size, text->size - offset) : 0;
  if (size) memcpy(bytes, text->data + offset, size);
  return size;
}

static lap_trace *load_lean(lap_text *text, lap_savings savings) {
  lap_trace *trace =
      lap_read_trace(&(lap_source){.context = text, .read_at = read_at}, "t.jsonl",
                     &(lap_trace_options){.keep_arguments = true, .memory_limit_bytes = 1 << 30},
                     savings, &(lap_error){0});
  assert_non_null(trace);
  return trace;
}

TEST(a_lean_load_keeps_the_arguments_and_the_frames) {
  lap_text text = {0}, scratch = {0}, whole_table = {0}, lean_table = {0};
  for (uint64_t seed = 0; seed < 24; seed++) {
    lap_text_clear(&text);
    put_random_capture(&text, seed, 60);
    lap_trace *whole = load_lean(&text, (lap_savings){0}),
              *compact = load_lean(&text, (lap_savings){.compacts_arguments = true}),
              *frames = load_lean(&text, (lap_savings){.needs_only_frames = true});
    assert_int_equal(compact->compact_arguments.offsets.count + 1, lap_arguments_count(whole));
    for (uint32_t id = 1; id < lap_arguments_count(whole); id++)
      assert_text_equal(lap_arguments_text(compact, &(uint32_t){id}, &scratch),
                        lap_trace_arguments(whole, id, NULL, NULL));
    assert_true(frames->origin_ns == whole->origin_ns && frames->end_ns == whole->end_ns);
    lap_frame_table_encode(whole->frames, 0, &whole_table);
    lap_frame_table_encode(frames->frames, 0, &lean_table);
    assert_true(lap_str_equal(lap_text_view(&whole_table), lap_text_view(&lean_table)));
    lap_trace_close(whole);
    lap_trace_close(compact);
    lap_trace_close(frames);
  }
  lap_text_free(&text);
  lap_text_free(&scratch);
  lap_text_free(&whole_table);
  lap_text_free(&lean_table);
}

// Readings 2 ms apart, of which the one at `late` belongs near the start.
static lap_trace *build_readings(uint32_t count, uint32_t late, bool packs_early) {
  lap_builder builder;
  assert_true(lap_builder_init(&builder, 1 << 30, false));
  const uint32_t thread = lap_builder_thread(&builder, 0, 0),
                 site = lap_builder_site(&builder, (lap_site){0});
  for (uint32_t i = 0; i < count; i++)
    (packs_early ? lap_builder_add_final
                 : lap_builder_add)(&builder, LAP_KIND_COUNTERS, thread,
                                    lap_reading_row(site, (i == late ? 5 : i) * 2 * LAP_MS_NS, i));
  lap_trace *trace = lap_builder_finish(&builder, NULL);
  lap_builder_free(&builder);
  return trace;
}

TEST(rows_that_are_packed_early_come_out_in_the_same_order) {
  enum { COUNT = 7000 };
  const uint32_t lates[] = {COUNT, 100, 3000, COUNT - 1};
  for (size_t i = 0; i < LAP_COUNT_OF(lates); i++) {
    lap_trace *plain = build_readings(COUNT, lates[i], false),
              *early = build_readings(COUNT, lates[i], true);
    assert_int_equal(early->chunks[LAP_KIND_COUNTERS].count, i ? 1 : 4);
    uint32_t plain_row = 0;
    LAP_EACH (const lap_chunk, chunk, early->chunks[LAP_KIND_COUNTERS])
      for (uint32_t row = 0; row < chunk->row_count; row++, plain_row++)
        for (int field = 0; field < LAP_FIELD_COUNT; field++)
          assert_int_equal(
              lap_column_at(&chunk->columns[field], row),
              lap_column_at(&plain->chunks[LAP_KIND_COUNTERS].items->columns[field], plain_row));
    assert_int_equal(plain_row, COUNT);
    lap_trace_close(plain);
    lap_trace_close(early);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_row_that_fits_a_shape_reads_as_plain_json_does),
      cmocka_unit_test(blocks_and_threads_change_nothing),
      cmocka_unit_test(a_lean_load_keeps_the_arguments_and_the_frames),
      cmocka_unit_test(rows_that_are_packed_early_come_out_in_the_same_order),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
