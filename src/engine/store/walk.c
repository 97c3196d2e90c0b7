#include "engine/store/walk.h"

static bool take_row(lap_walk *walk, const lap_column *columns, uint32_t row) {
  const int64_t duration_ns = lap_column_at(&columns[LAP_FIELD_DURATION], row);
  walk->start_ns = lap_column_at(&columns[LAP_FIELD_START], row);
  if (duration_ns < 0 || __builtin_add_overflow(walk->start_ns, duration_ns, &walk->end_ns) ||
      walk->start_ns > walk->to_ns || walk->end_ns < walk->from_ns)
    return false;
  const uint64_t site = (uint64_t)lap_column_at(&columns[LAP_FIELD_SITE], row),
                 lane = (uint64_t)lap_column_at(&columns[LAP_FIELD_LANE], row);
  if (site >= walk->trace->sites.count || lane >= walk->trace->lanes.count) return false;
  walk->site = (uint32_t)site;
  walk->lane_id = (uint32_t)lane;
  walk->lane = &walk->trace->lanes.items[lane];
  walk->self_ns = lap_column_at(&columns[LAP_FIELD_SELF], row);
  walk->value = lap_column_at(&columns[LAP_FIELD_VALUE], row);
  walk->arguments = (uint32_t)lap_column_at(&columns[LAP_FIELD_ARGUMENTS], row);
  return true;
}

bool lap_walk_next(lap_walk *walk) {
  for (const lap_chunks *chunks = &walk->trace->chunks[walk->kind]; walk->chunk < chunks->count;
       walk->chunk++, walk->next_row = 0) {
    const lap_chunk *chunk = &chunks->items[walk->chunk];
    if (chunk->has_bounds &&
        (chunk->first_start_ns > walk->to_ns || chunk->last_end_ns < walk->from_ns))
      continue;
    while (walk->next_row < chunk->row_count)
      if (take_row(walk, chunk->columns, walk->next_row++)) return true;
  }
  return false;
}
