// Readings and flow points need no pairing or nesting, so they can be packed while a file is read.
#include "engine/store/tracks.h"

void lap_early_chunks_free(lap_early_chunks *early) {
  if (!early) return;
  LAP_EACH (void *, memory, early->memory) free(*memory);
  free(early->memory.items);
  free(early->chunks.items);
  free(early);
}

// Whether all the rows start at or after the end of the chunks, and then also whether they rise.
static bool follow(const lap_row_list *rows, const lap_chunks *chunks, bool must_rise) {
  int64_t least_ns = chunks->count ? chunks->items[chunks->count - 1].last_start_ns : INT64_MIN;
  LAP_EACH (const lap_row, row, *rows) {
    if (row->start_ns < least_ns) return false;
    if (must_rise) least_ns = row->start_ns;
  }
  return true;
}

void lap_builder_pack_early(lap_builder *builder, lap_kind kind, uint32_t thread) {
  lap_thread_rows *owner = &builder->rows.items[thread];
  if (!owner->early[kind]) owner->early[kind] = calloc(1, sizeof(lap_early_chunks));
  lap_early_chunks *early = owner->early[kind];
  if (!lap_builder_check(builder, early) || !early) return;
  lap_track track = {
      .rows = &owner->of_kind[kind], .chunks = early->chunks, .memory = early->memory};
  early->is_unordered |= !follow(track.rows, &early->chunks, true);
  // The rows are charged in full, as they may have to be unpacked.
  lap_builder_charge(builder, (uint64_t)track.rows->count * sizeof(lap_row));
  lap_builder_check(builder, lap_pack_track(&track));
  early->chunks = track.chunks;
  early->memory = track.memory;
  track.rows->count = 0;
}

// Each chunk has one allocation, which is freed as soon as its rows are back.
static bool unpack(lap_early_chunks *early, lap_row_list *all) {
  for (uint32_t i = 0; i < early->chunks.count; i++) {
    const lap_column *columns = early->chunks.items[i].columns;
    for (uint32_t row = 0; row < early->chunks.items[i].row_count; row++)
      if (!lap_row_list_add(all,
                            (lap_row){lap_column_at(&columns[LAP_FIELD_START], row),
                                      lap_column_at(&columns[LAP_FIELD_DURATION], row),
                                      lap_column_at(&columns[LAP_FIELD_VALUE], row),
                                      (uint32_t)lap_column_at(&columns[LAP_FIELD_SITE], row),
                                      (uint32_t)lap_column_at(&columns[LAP_FIELD_ARGUMENTS], row)}))
        return false;
    free(early->memory.items[i]);
    early->memory.items[i] = NULL;
  }
  return true;
}

bool lap_take_early_chunks(lap_track *track, lap_early_chunks *early) {
  if (!early) return true;
  if (!early->is_unordered && follow(track->rows, &early->chunks, false)) {
    track->chunks = early->chunks;
    track->memory = early->memory;
    *early = (lap_early_chunks){0};
    return true;
  }
  lap_row_list all = {0};
  bool has_memory = unpack(early, &all);
  LAP_EACH (const lap_row, row, *track->rows)
    has_memory = has_memory && lap_row_list_add(&all, *row);
  free(track->rows->items);
  *track->rows = all;
  return has_memory;
}
