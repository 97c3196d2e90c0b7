// The zoom index against a plain scan of the rows.
#include "engine/store/lap_file_layout.h"
#include "support/random_trace.h"
#include "viewer/bundle/pack.h"

typedef LAP_ARRAY(lap_zoom_node) node_list;

static void collect(void *list, const lap_zoom_node *node) {
  assert_true(LAP_APPEND(*(node_list *)list, *node));
}

static node_list rows_plainly(const lap_zoom *zoom, const lap_zoom_lane *lane) {
  const bool is_counter = lane->kind == LAP_KIND_COUNTERS;
  node_list rows = {0};
  LAP_EACH (const lap_chunk, chunk, zoom->trace->chunks[lane->kind])
    for (uint32_t row = 0; row < chunk->row_count; row++) {
      int64_t fields[LAP_FIELD_COUNT];
      fields[LAP_FIELD_LANE] = lap_column_at(&chunk->columns[LAP_FIELD_LANE], row);
      if (is_counter ? zoom->trace->lanes.items[fields[LAP_FIELD_LANE]].thread != lane->thread
                     : fields[LAP_FIELD_LANE] != lane->code)
        continue;
      for (int field = 0; field < LAP_FIELD_COUNT; field++)
        fields[field] = lap_column_at(&chunk->columns[field], row);
      if (is_counter && fields[LAP_FIELD_SITE] != lane->code) continue;
      lap_zoom_node node = {.start_ns = fields[LAP_FIELD_START] - zoom->origin_ns,
                            .site = (uint32_t)fields[LAP_FIELD_SITE]};
      node.end_ns = node.start_ns + fields[LAP_FIELD_DURATION];
      node.most = is_counter ? (float)lap_counter_value(fields[LAP_FIELD_VALUE])
                             : (float)fields[LAP_FIELD_DURATION];
      collect(&rows, &node);
    }
  return rows;
}

// Each node must be the sum of a run of rows, and the runs must follow each other.
static void check_walk(const lap_zoom *zoom, const lap_zoom_lane *lane, node_list rows,
                       int64_t from_ns, int64_t to_ns, int cell_bits) {
  if (!rows.items) return;
  node_list nodes = {0};
  lap_zoom_walk(zoom, lane, from_ns, to_ns, cell_bits, collect, &nodes);
  const int64_t cell_ns = cell_bits < 0 ? 0 : INT64_C(1) << cell_bits;
  uint32_t first = 0, merged_count = 0;
  while (first < rows.count && rows.items[first].end_ns < from_ns) first++;
  uint32_t next = first;
  // A merged node may reach in from before the range.
  while (nodes.count && next && rows.items[next - 1].start_ns >= nodes.items[0].start_ns &&
         nodes.items[0].start_ns < rows.items[first].start_ns)
    next--;
  LAP_EACH (const lap_zoom_node, node, nodes) {
    assert_in_range(node->count, 1, rows.count - next);
    const lap_zoom_node *run = &rows.items[next], *most = run;
    float least = run->most;
    for (uint32_t i = 0; i < node->count; i++) {
      assert_true(node->count == 1 || run[i].end_ns - run[i].start_ns < cell_ns);
      if (run[i].most > most->most) most = &run[i];
      least = LAP_MIN(least, run[i].most);
    }
    assert_int_equal(node->start_ns, run->start_ns);
    assert_int_equal(node->end_ns, run[node->count - 1].end_ns);
    assert_true(node->start_ns <= to_ns && node->end_ns >= from_ns && node->most == most->most);
    if (lane->kind == LAP_KIND_COUNTERS) assert_true(node->least == least);
    assert_int_equal(node->site, most->site);
    assert_int_equal(lap_zoom_field(zoom, node->row, LAP_FIELD_SITE), most->site);
    merged_count += node->count > 1 || node->end_ns - node->start_ns < cell_ns;
    next += node->count;
  }
  assert_true(next == rows.count || rows.items[next].start_ns > to_ns);
  // A long span may part the short ones of two cells.
  if (cell_ns)
    assert_in_range(merged_count, 0,
                    (to_ns - from_ns) / cell_ns / 2 + 3 + nodes.count - merged_count);
  free(nodes.items);
}

static void check_neighbours(const lap_zoom *zoom, const lap_zoom_lane *lane, node_list rows,
                             int64_t time_ns) {
  const lap_zoom_node *before = NULL, *after = NULL;
  LAP_EACH (const lap_zoom_node, row, rows) {
    if (row->start_ns <= time_ns) before = row;
    if (row->start_ns >= time_ns && !after) after = row;
  }
  lap_zoom_node found;
  assert_int_equal(lap_zoom_before(zoom, lane, time_ns, &found), before != NULL);
  assert_true(!before || (found.start_ns == before->start_ns && found.end_ns == before->end_ns));
  assert_int_equal(lap_zoom_after(zoom, lane, time_ns, &found), after != NULL);
  assert_true(!after || (found.start_ns == after->start_ns && found.end_ns == after->end_ns));
}

static void check_index(const lap_trace *trace, uint64_t seed, uint32_t walk_count) {
  lap_workers *workers = lap_workers_create(1 + seed % 2);
  lap_zoom zoom;
  assert_true(lap_zoom_build(&zoom, trace, trace->origin_ns, workers));
  const int64_t end_ns = trace->end_ns - trace->origin_ns;
  uint64_t row_counts[LAP_KIND_COUNT] = {0};
  LAP_EACH (const lap_zoom_lane, lane, zoom.lanes) {
    const node_list rows = rows_plainly(&zoom, lane);
    row_counts[lane->kind] += rows.count;
    assert_int_equal(lane->is_stored, trace->image != NULL);
    assert_int_equal(lap_zoom_root(lane).count, rows.count);
    check_walk(&zoom, lane, rows, 0, end_ns, -1);
    for (uint32_t i = 0; rows.items && i < walk_count; i++) {
      const int64_t range_ns = end_ns >> random_below(&seed, 14);
      const int64_t time_ns = rows.items[random_below(&seed, rows.count)].start_ns + i % 3 - 1;
      const int64_t from_ns = i % 2 ? time_ns : time_ns - range_ns;
      check_walk(&zoom, lane, rows, from_ns, from_ns + range_ns,
                 lap_zoom_cell_bits(range_ns, 1 + random_below(&seed, 2000)));
      check_neighbours(&zoom, lane, rows, time_ns);
    }
    free(rows.items);
  }
  for (lap_kind kind = 0; kind < LAP_KIND_COUNT; kind++)
    assert_int_equal(row_counts[kind], lap_trace_row_count(trace, kind));
  lap_zoom_free(&zoom);
  lap_workers_destroy(workers);
}

static lap_text indexed_image(lap_str text) {
  lap_trace *trace = load_text(text, NULL);
  lap_text image = {0};
  assert_true(lap_image_write_indexed(trace, 0, &(lap_sink){lap_collect_bytes, &image}));
  lap_trace_close(trace);
  return image;
}

// As it is built, and as a .lap file stores it.
static void check_trace(lap_str text, uint64_t seed, uint32_t walk_count) {
  lap_text image = indexed_image(text);
  for (uint32_t is_stored = 0; is_stored < 2; is_stored++) {
    lap_trace *trace = load_text(is_stored ? lap_text_view(&image) : text, NULL);
    check_index(trace, seed + is_stored, walk_count / 2);
    lap_trace_close(trace);
  }
  lap_text_free(&image);
}

static void put_span(lap_text *text, uint32_t name, int64_t start_ns, int64_t duration_ns) {
  lap_text_printf(text, "{\"ph\":\"X\",\"name\":\"n%u\",\"ts\":%llde-3,\"dur\":%llde-3}\n", name,
                  (long long)start_ns, (long long)duration_ns);
}

// Most are tiny, and one in a few hundred is up to a thousand times as long.
static int64_t random_length_ns(uint64_t *seed) {
  return 1 + random_below(seed, random_below(seed, 300) ? 1000 : 1000000);
}

TEST(lanes_that_run_through_several_chunks) {
  lap_text text = {0};
  uint64_t seed = 1;
  int64_t time_ns = 0;
  for (uint32_t i = 0; i < LAP_CHUNK_ROWS + 9000; i++) {
    const int64_t duration_ns = random_length_ns(&seed);
    for (int64_t depth = 0; depth < 4 && duration_ns >> 3 * depth > 8; depth++)
      put_span(&text, random_below(&seed, 9), time_ns + depth, duration_ns >> 3 * depth);
    lap_text_printf(&text, "{\"ph\":\"C\",\"name\":\"c%u\",\"ts\":%llde-3,\"args\":{\"v\":%d}}\n",
                    random_below(&seed, 40) == 0, (long long)time_ns,
                    (int)random_below(&seed, 1 << 20) - 1000);
    time_ns += duration_ns + random_length_ns(&seed);
  }
  check_trace(lap_text_view(&text), seed, 60);
  lap_text_free(&text);
}

TEST(more_lanes_than_a_byte_counts) {
  lap_text text = {0};
  for (int64_t tower = 0; tower < 40; tower++)
    for (uint32_t depth = 0; depth < 300; depth++)
      put_span(&text, depth % 7, tower * tower * 1000 + depth, 700 - 2 * depth);
  check_trace(lap_text_view(&text), 2, 4);
  lap_text_free(&text);
}

TEST(awkward_traces_of_every_kind_of_row) {
  for (uint64_t seed = 0; seed < 12; seed++) {
    random_trace made = make_random_trace(seed, 600);
    check_trace(lap_text_view(&made.text), seed, 6);
    free_random_trace(&made);
  }
}

TEST(damage_to_a_stored_index_is_found) {
  lap_text image = indexed_image(unquote("[{'ph':'X','ts':0,'dur':1}]"));
  const char *const causes[] = {"zoom index is malformed", "wrong checksum"};
  for (size_t i = 0; i < 2; i++) { // the list of lanes, and before it the one node
    char *byte = &image.data[image.size - (2 + i) * LAP_IMAGE_ALIGNMENT];
    *byte ^= 1;
    assert_contains(refusal_of(lap_text_view(&image), NULL), causes[i]);
    *byte ^= 1;
  }
  lap_text_free(&image);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(lanes_that_run_through_several_chunks),
      cmocka_unit_test(more_lanes_than_a_byte_counts),
      cmocka_unit_test(awkward_traces_of_every_kind_of_row),
      cmocka_unit_test(damage_to_a_stored_index_is_found),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
