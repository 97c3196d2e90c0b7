// A smaller trace with the same tables. Short rows that start in one cell of time on one lane
// become one row, with the site of the longest, and minus their number as its self time.
#include "engine/store/lap_file.h"
#include "engine/store/zoom.h"
#include "viewer/bundle/pack.h"

// A lane's latest merged row.
typedef struct {
  uint32_t row_plus_1, ranges_passed;
  uint64_t cell;
  int64_t longest_ns;
} open_row;

typedef struct {
  const lap_trace *trace;
  const lap_view_range *whole;
  uint32_t whole_count;
  int cell_bits;
  uint64_t room_rows, room_argument_bytes;
  lap_trace coarse;
  open_row *open;                              // by lane, or for counters by site
  LAP_ARRAY(int64_t) columns[LAP_FIELD_COUNT]; // of the current track
  bool failed;
} shortening;

static uint32_t copy_arguments(shortening *work, uint32_t id, bool is_of_end) {
  lap_texts *texts = &work->coarse.arguments;
  lap_str text;
  text.data = lap_trace_arguments(work->trace, id, &text.size, &id);
  if (!text.data || text.size + sizeof(lap_text_entry) >= work->room_argument_bytes) return 0;
  work->room_argument_bytes -= text.size + sizeof(lap_text_entry) + 1;
  const uint32_t next = is_of_end ? 0 : copy_arguments(work, id, true);
  work->failed |=
      !LAP_APPEND(texts->entries, (lap_text_entry){texts->bytes.size, (uint32_t)text.size, next});
  lap_text_append(&texts->bytes, text);
  lap_text_put_char(&texts->bytes, '\0');
  return texts->entries.count - 1;
}

static void merge_row(shortening *work, lap_kind kind, open_row *open, const int64_t *fields) {
  const uint32_t row = open->row_plus_1 - 1;
  int64_t *self_ns = &work->columns[LAP_FIELD_SELF].items[row],
          *value = &work->columns[LAP_FIELD_VALUE].items[row];
  if (kind == LAP_KIND_COUNTERS) { // a peak is what must not vanish
    if (lap_counter_value(fields[LAP_FIELD_VALUE]) > lap_counter_value(*value))
      *value = fields[LAP_FIELD_VALUE];
    return;
  }
  *self_ns = *self_ns < 0 && *self_ns > INT64_MIN ? *self_ns - 1 : -2;
  work->columns[LAP_FIELD_ARGUMENTS].items[row] = 0;
  work->columns[LAP_FIELD_DURATION].items[row] =
      (int64_t)((uint64_t)fields[LAP_FIELD_START] + (uint64_t)fields[LAP_FIELD_DURATION] -
                (uint64_t)work->columns[LAP_FIELD_START].items[row]);
  if (fields[LAP_FIELD_DURATION] <= open->longest_ns) return;
  open->longest_ns = fields[LAP_FIELD_DURATION];
  work->columns[LAP_FIELD_SITE].items[row] = fields[LAP_FIELD_SITE];
  if (kind == LAP_KIND_SAMPLES) *value = fields[LAP_FIELD_VALUE];
}

static void take_row(shortening *work, lap_kind kind, const lap_chunk *chunk, uint32_t row) {
  int64_t fields[LAP_FIELD_COUNT];
  for (int field = 0; field < LAP_FIELD_COUNT; field++)
    fields[field] = lap_packed_at(&chunk->columns[field], row);
  const int64_t start_ns = fields[LAP_FIELD_START],
                end_ns = (int64_t)((uint64_t)start_ns + (uint64_t)fields[LAP_FIELD_DURATION]);
  const uint64_t lane =
      (uint64_t)fields[kind == LAP_KIND_COUNTERS ? LAP_FIELD_SITE : LAP_FIELD_LANE];
  if (lane >= (kind == LAP_KIND_COUNTERS ? work->trace->sites.count : work->trace->lanes.count))
    return;
  uint32_t ranges_passed = 0;
  bool is_whole = false;
  for (uint32_t i = 0; i < work->whole_count; i++) {
    ranges_passed += work->whole[i].to_ns < start_ns;
    is_whole |= work->whole[i].from_ns <= end_ns && start_ns <= work->whole[i].to_ns;
  }
  if (kind == LAP_KIND_FLOWS && !is_whole) return;
  const bool is_kept = is_whole || fields[LAP_FIELD_DURATION] >> work->cell_bits;
  const uint64_t cell = ((uint64_t)start_ns - (uint64_t)work->trace->origin_ns) >> work->cell_bits;
  open_row *open = &work->open[lane];
  if (!is_kept && open->row_plus_1 && open->cell == cell && open->ranges_passed == ranges_passed) {
    merge_row(work, kind, open, fields);
    return;
  }
  fields[LAP_FIELD_ARGUMENTS] =
      is_whole ? copy_arguments(work, (uint32_t)fields[LAP_FIELD_ARGUMENTS], false) : 0;
  for (int field = 0; field < LAP_FIELD_COUNT; field++)
    work->failed |= !LAP_APPEND(work->columns[field], fields[field]);
  *open = (open_row){is_kept ? 0 : work->columns[0].count, ranges_passed, cell,
                     fields[LAP_FIELD_DURATION]};
  work->room_rows -= work->room_rows > 0;
}

static void add_chunk(shortening *work, lap_kind kind, int64_t first_lane, uint32_t first,
                      uint32_t count) {
  char *memory = malloc((size_t)count * LAP_COARSE_ROW_BYTES + 3 * sizeof(uint32_t));
  if (!memory || !LAP_APPEND(work->coarse.column_memory, memory)) {
    free(memory);
    work->failed = true;
    return;
  }
  lap_chunk chunk = {.row_count = count,
                     .first_start_ns = INT64_MAX,
                     .last_start_ns = INT64_MIN,
                     .last_end_ns = INT64_MIN};
  for (int field = 0; field < LAP_FIELD_COUNT; field++) {
    const bool is_code =
        field == LAP_FIELD_SITE || field == LAP_FIELD_LANE || field == LAP_FIELD_ARGUMENTS;
    const lap_column column = {memory, field == LAP_FIELD_LANE ? first_lane : 0, is_code ? 4 : 8,
                               0};
    for (uint32_t row = 0; row < count; row++, memory += column.width_bytes)
      memcpy(memory,
             &(uint64_t){(uint64_t)work->columns[field].items[first + row] - (uint64_t)column.base},
             column.width_bytes);
    chunk.columns[field] = column;
  }
  for (uint32_t row = first; row < first + count; row++) {
    const int64_t start_ns = work->columns[LAP_FIELD_START].items[row];
    chunk.first_start_ns = LAP_MIN(chunk.first_start_ns, start_ns);
    chunk.last_start_ns = LAP_MAX(chunk.last_start_ns, start_ns);
    chunk.last_end_ns = LAP_MAX(
        chunk.last_end_ns,
        (int64_t)((uint64_t)start_ns + (uint64_t)work->columns[LAP_FIELD_DURATION].items[row]));
  }
  work->failed |= !LAP_APPEND(work->coarse.chunks[kind], chunk);
}

static void close_track(shortening *work, lap_kind kind, int64_t first_lane) {
  const uint32_t count = work->failed ? 0 : work->columns[0].count;
  for (uint32_t first = 0; first < count; first += LAP_CHUNK_ROWS)
    add_chunk(work, kind, first_lane, first, LAP_MIN(count - first, LAP_CHUNK_ROWS));
  for (uint32_t row = 0; row < count; row++)
    work->open[work->columns[kind == LAP_KIND_COUNTERS ? LAP_FIELD_SITE : LAP_FIELD_LANE]
                   .items[row]]
        .row_plus_1 = 0;
  for (int field = 0; field < LAP_FIELD_COUNT; field++) work->columns[field].count = 0;
}

// Stops early once the rows do not fit, unless `must_finish`.
static void shorten(shortening *work, bool must_finish) {
  work->failed |= !LAP_APPEND(work->coarse.arguments.entries, (lap_text_entry){0});
  lap_text_put_char(&work->coarse.arguments.bytes, '\0');
  for (lap_kind kind = 0; kind < LAP_KIND_COUNT; kind++) {
    const lap_chunks chunks = work->trace->chunks[kind];
    for (uint32_t i = 0; i < chunks.count && (work->room_rows || must_finish); i++) {
      const int64_t first_lane = chunks.items[i].columns[LAP_FIELD_LANE].base;
      for (uint32_t row = 0; row < chunks.items[i].row_count && !work->failed; row++)
        take_row(work, kind, &chunks.items[i], row);
      if (i + 1 == chunks.count || chunks.items[i + 1].columns[LAP_FIELD_LANE].base != first_lane)
        close_track(work, kind, first_lane);
    }
  }
}

static void release(shortening *work) {
  for (int field = 0; field < LAP_FIELD_COUNT; field++) free(work->columns[field].items);
  for (int kind = 0; kind < LAP_KIND_COUNT; kind++) free(work->coarse.chunks[kind].items);
  LAP_EACH (void *, memory, work->coarse.column_memory) free(*memory);
  free(work->coarse.column_memory.items);
  free(work->coarse.arguments.entries.items);
  lap_text_free(&work->coarse.arguments.bytes);
  free(work->open);
}

bool lap_put_coarse_image(lap_text *image, const lap_trace *trace, const lap_view_range *whole,
                          uint32_t whole_count, uint64_t most_bytes, int64_t *cell_ns) {
  const int64_t extent_ns =
      lap_zoom_bounded((int64_t)((uint64_t)trace->end_ns - (uint64_t)trace->origin_ns));
  const uint64_t most_rows = most_bytes / LAP_COARSE_ROW_BYTES + 1;
  for (int cell_bits =
           lap_zoom_cell_bits(extent_ns, (int64_t)(2 * most_rows / (trace->lanes.count + 1)));
       ; cell_bits++) {
    shortening work = {.trace = trace,
                       .whole = whole,
                       .whole_count = whole_count,
                       .cell_bits = cell_bits,
                       .room_rows = most_rows,
                       .room_argument_bytes = most_bytes / 2,
                       .coarse = {.strings = trace->strings,
                                  .sites = trace->sites,
                                  .lanes = trace->lanes,
                                  .threads = trace->threads,
                                  .processes = trace->processes,
                                  .stacks = trace->stacks,
                                  .origin_ns = trace->origin_ns,
                                  .end_ns = trace->end_ns,
                                  .warnings = trace->warnings},
                       .open = calloc((size_t)LAP_MAX(trace->lanes.count, trace->sites.count) + 1,
                                      sizeof(open_row))};
    const bool is_coarsest = !(extent_ns >> cell_bits);
    work.failed = !work.open;
    shorten(&work, is_coarsest);
    const bool is_done = work.failed || work.room_rows || is_coarsest;
    const bool went_well = is_done && !work.failed && !work.coarse.arguments.bytes.failed &&
                           lap_image_write(&work.coarse, &(lap_sink){lap_collect_bytes, image});
    release(&work);
    *cell_ns = INT64_C(1) << cell_bits;
    if (is_done) return went_well;
  }
}
