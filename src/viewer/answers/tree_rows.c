#include "viewer/answers/tree_rows.h"

#include "engine/store/zoom.h"

static const lap_field BATCH_FIELDS[] = {LAP_FIELD_START, LAP_FIELD_DURATION, LAP_FIELD_SELF,
                                         LAP_FIELD_SITE, LAP_FIELD_VALUE};

bool lap_tree_choice_init(lap_tree_choice *choice, const lap_tree_building *building) {
  const lap_tree_source *source = building->source;
  const uint32_t site_count = building->trace->sites.count;
  *choice = (lap_tree_choice){building, .is_site_chosen = calloc((size_t)site_count + 1, 1)};
  for (uint32_t i = 0; i < source->selection->filter_count; i++)
    choice->has_filter[source->selection->filters[i].keys.field] = true;
  choice->chooses_some = choice->has_filter[LAP_FIELD_ARGUMENTS] || source->durations.from_ns > 0 ||
                         source->durations.to_ns < INT64_MAX;
  for (uint32_t site = 0; choice->is_site_chosen && site < site_count; site++) {
    choice->is_site_chosen[site] = lap_tree_allows(building, LAP_FIELD_SITE, site);
    choice->chooses_some |= !choice->is_site_chosen[site];
  }
  return choice->is_site_chosen;
}

void lap_tree_choice_free(lap_tree_choice *choice) {
  free(choice->is_site_chosen);
}

static const lap_chunk *chunk_at(const lap_tree_rows *rows, lap_row_place place) {
  return &rows->choice->building->source->selection->rows.chunks[place.chunk];
}

static inline int64_t field_at(const lap_chunk *chunk, uint32_t row, lap_field field) {
  return lap_packed_at(&chunk->columns[field], row);
}

static inline int64_t end_at(const lap_chunk *chunk, uint32_t row) {
  return (int64_t)((uint64_t)field_at(chunk, row, LAP_FIELD_START) +
                   (uint64_t)field_at(chunk, row, LAP_FIELD_DURATION));
}

static inline int64_t held_until_at(const lap_chunk *chunk, uint32_t row) {
  return lap_held_until_ns(field_at(chunk, row, LAP_FIELD_START), end_at(chunk, row));
}

static inline bool passes_filter(const lap_tree_choice *choice, const lap_chunk *chunk,
                                 uint32_t row, lap_field field) {
  return !choice->has_filter[field] ||
         lap_tree_allows(choice->building, field, (uint64_t)field_at(chunk, row, field));
}

// False for a row that the tree treats as absent.
static inline bool is_present(const lap_tree_choice *choice, const lap_chunk *chunk, uint32_t row) {
  return lap_tree_has_start(choice->building->source->selection,
                            field_at(chunk, row, LAP_FIELD_START)) &&
         passes_filter(choice, chunk, row, LAP_FIELD_LANE) &&
         (uint64_t)field_at(chunk, row, LAP_FIELD_SITE) < choice->building->trace->sites.count &&
         field_at(chunk, row, LAP_FIELD_SELF) >= 0;
}

// Moves `next` past chunks that have nothing left to read. Returns where to stop in its chunk, or 0
// at the end.
static uint32_t find_chunk(lap_tree_rows *rows) {
  for (lap_row_place *at = &rows->next; at->chunk < rows->end.chunk + (rows->end.row > 0);
       *at = (lap_row_place){at->chunk + 1, 0}) {
    const lap_chunk *chunk = chunk_at(rows, *at);
    const uint32_t end = at->chunk == rows->end.chunk ? rows->end.row : chunk->row_count;
    if (at->row < end && !lap_range_misses(rows->choice->building->source->selection, chunk))
      return end;
  }
  return 0;
}

static void read_all(lap_tree_rows *rows, lap_tree_batch *batch) {
  const uint32_t end = find_chunk(rows), first = rows->next.row;
  if (!end) return;
  const lap_tree_choice *choice = rows->choice;
  const lap_chunk *chunk = chunk_at(rows, rows->next);
  batch->count = LAP_MIN(end - first, LAP_TREE_BATCH_ROWS);
  rows->next.row += batch->count;
  for (size_t i = 0; i < LAP_COUNT_OF(BATCH_FIELDS); i++)
    lap_column_decode(&chunk->columns[BATCH_FIELDS[i]], first, batch->count,
                      batch->fields[BATCH_FIELDS[i]]);
  memset(batch->is_only_caller, 0, batch->count);
  if (choice->has_filter[LAP_FIELD_LANE] ||
      !lap_range_covers(choice->building->source->selection, chunk))
    for (uint32_t i = 0; i < batch->count; i++)
      if (!is_present(choice, chunk, first + i)) batch->fields[LAP_FIELD_SELF][i] = -1;
}

static inline void put_row(lap_tree_batch *batch, const lap_chunk *chunk, uint32_t row,
                           bool is_only_caller) {
#pragma GCC unroll 5
  for (size_t i = 0; i < LAP_COUNT_OF(BATCH_FIELDS); i++)
    batch->fields[BATCH_FIELDS[i]][batch->count] = field_at(chunk, row, BATCH_FIELDS[i]);
  batch->is_only_caller[batch->count++] = is_only_caller;
}

// Moves `next` to a chosen span. False if there is none.
static bool find_chosen(lap_tree_rows *rows) {
  const lap_tree_choice *choice = rows->choice;
  const lap_view_range durations = choice->building->source->durations;
  const uint32_t site_count = choice->building->trace->sites.count;
  for (uint32_t end; (end = find_chunk(rows)); rows->next.row = end) {
    const lap_chunk *chunk = chunk_at(rows, rows->next);
    const lap_column sites = chunk->columns[LAP_FIELD_SITE];
    for (uint32_t row = rows->next.row; row < end; row++) {
      const uint64_t site = (uint64_t)lap_packed_at(&sites, row);
      if (site < site_count && choice->is_site_chosen[site] &&
          lap_tree_has_duration(durations, field_at(chunk, row, LAP_FIELD_DURATION)) &&
          passes_filter(choice, chunk, row, LAP_FIELD_ARGUMENTS) &&
          is_present(choice, chunk, row)) {
        rows->next.row = row;
        return true;
      }
    }
  }
  return false;
}

// Adds the callers of the span at `at`, back to `first`. Those before that have been read already,
// since they also hold the chosen span before this one. No span holds one in the top lane.
static void find_callers(lap_tree_rows *rows, lap_row_place at, lap_row_place first) {
  const lap_chunk *chunk = chunk_at(rows, at);
  int64_t held_until_ns = held_until_at(chunk, at.row);
  while ((at.chunk != first.chunk || at.row > first.row) &&
         field_at(chunk, at.row, LAP_FIELD_LANE) != chunk->columns[LAP_FIELD_LANE].base) {
    while (!at.row && at.chunk > first.chunk)
      at = (lap_row_place){at.chunk - 1, (--chunk)->row_count};
    if (at.chunk == first.chunk && at.row <= first.row) return;
    if (end_at(chunk, --at.row) < held_until_ns || !is_present(rows->choice, chunk, at.row))
      continue;
    if (field_at(chunk, at.row, LAP_FIELD_VALUE) != rows->chosen.id) return;
    held_until_ns = held_until_at(chunk, at.row);
    rows->failed |= !LAP_APPEND(rows->waiting, at);
  }
}

static bool open_chosen(lap_tree_rows *rows) {
  const lap_row_place first = rows->next;
  if (!find_chosen(rows)) return false;
  const lap_chunk *chunk = chunk_at(rows, rows->next);
  rows->chosen.end_ns = end_at(chunk, rows->next.row);
  rows->chosen.id = field_at(chunk, rows->next.row, LAP_FIELD_VALUE);
  rows->chosen.is_open = true;
  rows->failed |= !LAP_APPEND(rows->waiting, rows->next);
  find_callers(rows, rows->next, first);
  rows->next.row++;
  return !rows->failed;
}

static void read_callees(lap_tree_rows *rows, lap_tree_batch *batch) {
  const uint32_t end = find_chunk(rows);
  rows->chosen.is_open = end;
  for (; rows->next.row < end && batch->count < LAP_TREE_BATCH_ROWS; rows->next.row++) {
    const lap_chunk *chunk = chunk_at(rows, rows->next);
    const uint32_t row = rows->next.row;
    if (!is_present(rows->choice, chunk, row)) continue;
    rows->chosen.is_open = held_until_at(chunk, row) <= rows->chosen.end_ns &&
                           field_at(chunk, row, LAP_FIELD_VALUE) == rows->chosen.id;
    if (!rows->chosen.is_open) return;
    put_row(batch, chunk, row, false);
  }
}

static void read_some(lap_tree_rows *rows, lap_tree_batch *batch) {
  while (batch->count < LAP_TREE_BATCH_ROWS) {
    if (rows->waiting.count) {
      const lap_row_place at = rows->waiting.items[--rows->waiting.count];
      put_row(batch, chunk_at(rows, at), at.row, rows->waiting.count);
    } else if (rows->chosen.is_open) {
      read_callees(rows, batch);
    } else if (!open_chosen(rows)) {
      return;
    }
  }
}

bool lap_tree_rows_read(lap_tree_rows *rows, lap_tree_batch *batch) {
  batch->count = 0;
  (rows->choice->chooses_some ? read_some : read_all)(rows, batch);
  return batch->count && !rows->failed;
}
