#include "viewer/answers/derived_rows.h"

#include "engine/store/zoom.h"

// The part of a cut span that is inside the range.
typedef struct {
  int64_t from_ns, to_ns;
  int64_t *self_ns; // NULL for no span
} cut_span;

// Spans of a lane never overlap, so at most one crosses each end.
typedef struct {
  cut_span at_end[2];
} lane_cuts;

// Gives a chunk its own copy of a column. NULL if memory runs out.
static int64_t *copy_column(lap_derived_rows *derived, lap_rows *rows, uint32_t index,
                            lap_field field) {
  if (!derived->chunks) {
    derived->chunks = malloc(rows->chunk_count * sizeof *derived->chunks);
    if (!derived->chunks) return NULL;
    rows->chunks = memcpy(derived->chunks, rows->chunks, rows->chunk_count * sizeof(lap_chunk));
  }
  lap_chunk *chunk = &derived->chunks[index];
  int64_t *values = calloc((size_t)chunk->row_count + 1, sizeof *values);
  if (!values || !LAP_APPEND(derived->memory, values)) {
    free(values);
    return NULL;
  }
  for (uint32_t row = 0; row < chunk->row_count; row++)
    values[row] = lap_packed_at(&chunk->columns[field], row);
  chunk->columns[field] = (lap_column){.data = values, .width_bytes = sizeof *values};
  return values;
}

// Sets `inside` to a row's part in the range, and returns its length, which is 0 if it has none.
static int64_t overlap(const lap_selection *selection, const lap_chunk *chunk, uint32_t row,
                       cut_span *inside) {
  const int64_t start_ns = lap_packed_at(&chunk->columns[LAP_FIELD_START], row),
                duration_ns = lap_packed_at(&chunk->columns[LAP_FIELD_DURATION], row);
  int64_t end_ns;
  if (duration_ns <= 0 || __builtin_add_overflow(start_ns, duration_ns, &end_ns)) return 0;
  *inside =
      (cut_span){LAP_MAX(start_ns, selection->from_ns), LAP_MIN(end_ns, selection->to_ns), NULL};
  return inside->to_ns > inside->from_ns ? inside->to_ns - inside->from_ns : 0;
}

static bool crosses(const lap_chunk *chunk, int64_t time_ns) {
  return chunk->first_start_ns < time_ns && time_ns < chunk->last_end_ns;
}

// A cut span that has children is noted in `cuts`, and its self time is left for take_children.
static bool cut_chunk(lap_derived_rows *derived, const lap_trace *trace, lap_selection *selection,
                      uint32_t index, lane_cuts *cuts) {
  const lap_chunk whole = selection->rows.chunks[index];
  int64_t *starts_ns = NULL, *durations_ns = NULL, *self_ns = NULL;
  for (uint32_t row = 0; row < whole.row_count; row++) {
    cut_span inside;
    const int64_t length_ns = overlap(selection, &whole, row, &inside);
    if (!length_ns || length_ns == lap_packed_at(&whole.columns[LAP_FIELD_DURATION], row)) continue;
    if (!starts_ns) {
      starts_ns = copy_column(derived, &selection->rows, index, LAP_FIELD_START);
      durations_ns = copy_column(derived, &selection->rows, index, LAP_FIELD_DURATION);
      self_ns = copy_column(derived, &selection->rows, index, LAP_FIELD_SELF);
      if (!starts_ns || !durations_ns || !self_ns) return false;
      derived->chunks[index].last_start_ns = LAP_MAX(whole.last_start_ns, selection->from_ns);
    }
    const uint64_t lane = (uint64_t)lap_packed_at(&whole.columns[LAP_FIELD_LANE], row);
    inside.self_ns = &self_ns[row];
    if (self_ns[row] < durations_ns[row] && lane < trace->lanes.count)
      cuts[lane].at_end[inside.from_ns > selection->from_ns] = inside;
    starts_ns[row] = inside.from_ns;
    durations_ns[row] = self_ns[row] = length_ns;
  }
  return true;
}

// A span's children are on the lane after its own.
static void take_children(const lap_trace *trace, const lap_selection *selection,
                          const lap_chunk *chunk, const lane_cuts *cuts) {
  for (uint32_t row = 0; row < chunk->row_count; row++) {
    const uint64_t lane = (uint64_t)lap_packed_at(&chunk->columns[LAP_FIELD_LANE], row);
    if (!lane || lane >= trace->lanes.count || !trace->lanes.items[lane].depth) continue;
    for (int end = 0; end < 2; end++) {
      const cut_span *parent = &cuts[lane - 1].at_end[end];
      cut_span child;
      const int64_t length_ns = parent->self_ns ? overlap(selection, chunk, row, &child) : 0;
      if (length_ns && parent->from_ns <= child.from_ns && child.to_ns <= parent->to_ns)
        *parent->self_ns = LAP_MAX(*parent->self_ns - length_ns, 0);
    }
  }
}

bool lap_clip_rows(lap_derived_rows *derived, const lap_trace *trace, lap_selection *selection) {
  lane_cuts *cuts = calloc((size_t)trace->lanes.count + 1, sizeof *cuts);
  bool has_memory = cuts;
  for (uint32_t i = 0; has_memory && i < selection->rows.chunk_count; i++)
    if (crosses(&selection->rows.chunks[i], selection->from_ns) ||
        crosses(&selection->rows.chunks[i], selection->to_ns))
      has_memory = cut_chunk(derived, trace, selection, i, cuts);
  for (uint32_t i = 0; has_memory && derived->chunks && i < selection->rows.chunk_count; i++) {
    const lap_chunk *chunk = &derived->chunks[i];
    if (chunk->first_start_ns < selection->to_ns && chunk->last_end_ns > selection->from_ns)
      take_children(trace, selection, chunk, cuts);
  }
  free(cuts);
  return has_memory;
}

bool lap_time_readings(lap_derived_rows *derived, lap_selection *selection) {
  for (uint32_t i = 0; i < selection->rows.chunk_count; i++) {
    int64_t *times_ns = copy_column(derived, &selection->rows, i, LAP_FIELD_DURATION);
    if (!times_ns) return false;
    lap_chunk *chunk = &derived->chunks[i];
    chunk->columns[LAP_FIELD_SELF] = chunk->columns[LAP_FIELD_DURATION];
    chunk->last_end_ns = INT64_MAX;
    for (uint32_t row = 0; row < chunk->row_count; row++) {
      const double ms = lap_counter_value(lap_packed_at(&chunk->columns[LAP_FIELD_VALUE], row));
      times_ns[row] = ms > 0 && ms < 1e12 ? (int64_t)(ms * 1e6 + 0.5) : 0;
    }
  }
  return true;
}

void lap_derived_rows_free(lap_derived_rows *derived) {
  LAP_EACH (void *, memory, derived->memory) free(*memory);
  free(derived->memory.items);
  free(derived->chunks);
  *derived = (lap_derived_rows){0};
}
