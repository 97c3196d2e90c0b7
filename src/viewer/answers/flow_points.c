#include "viewer/answers/flow_points.h"

#include "base/sort.h"

static int64_t time_at(const lap_zoom *zoom, const lap_chunk *chunk, uint32_t row) {
  return lap_zoom_time(zoom, lap_packed_at(&chunk->columns[LAP_FIELD_START], row));
}

static bool find_flow(const lap_flow_points *found, int64_t id, uint32_t *flow) {
  return lap_index_find(&found->flows, lap_hash_mix(0, (uint64_t)id), flow);
}

static void choose_flow(lap_flow_points *found, int64_t id) {
  found->least_id = found->seen_count ? LAP_MIN(found->least_id, id) : id;
  found->most_id = found->seen_count ? LAP_MAX(found->most_id, id) : id;
  found->seen_count++;
  uint32_t flow = found->open_ends.count;
  if (!find_flow(found, id, &flow))
    found->failed |= !LAP_APPEND(found->open_ends, 0) ||
                     !lap_index_add(&found->flows, lap_hash_mix(0, (uint64_t)id), flow);
}

void lap_flow_points_choose(lap_flow_points *found, const lap_zoom *zoom, int64_t from_ns,
                            int64_t to_ns, uint32_t most_count, bool takes_last) {
  LAP_EACH (const lap_zoom_track, track, zoom->tracks)
    for (uint32_t i = 0, left = most_count;
         track->kind == LAP_KIND_FLOWS && left && i < track->chunk_count; i++) {
      const lap_chunk *chunk =
          &zoom->chunks.items[track->first_chunk + (takes_last ? track->chunk_count - 1 - i : i)];
      if (lap_zoom_time(zoom, chunk->last_start_ns) < from_ns ||
          lap_zoom_time(zoom, chunk->first_start_ns) > to_ns)
        continue;
      uint32_t first, end;
      LAP_BISECT(first, chunk->row_count, time_at(zoom, chunk, first) < from_ns);
      LAP_BISECT(end, chunk->row_count, time_at(zoom, chunk, end) <= to_ns);
      for (; left && first < end; left--)
        choose_flow(found,
                    lap_packed_at(&chunk->columns[LAP_FIELD_VALUE], takes_last ? --end : first++));
    }
}

enum { PART_START, PART_STEP, PART_END };

static uint32_t part_of(const lap_trace *trace, uint32_t site) {
  const lap_str class = lap_site_text(trace, site, LAP_BY_CLASSIFICATION);
  return lap_str_is(class, "flow_start")  ? PART_START
         : lap_str_is(class, "flow_step") ? PART_STEP
                                          : PART_END;
}

// Ids that rise with time, as a capture's do, have a narrow column, which rules out most chunks.
static bool may_have_chosen_ids(const lap_flow_points *found, const lap_column *ids) {
  return ids->width_bytes == 8 ||
         (ids->base <= found->most_id &&
          (ids->base >= found->least_id ||
           !(((uint64_t)found->least_id - (uint64_t)ids->base) >> 8 * ids->width_bytes)));
}

// Until the points are chained, `previous` holds their part, which breaks ties in time.
static void collect_points(lap_flow_points *found, const lap_zoom *zoom, const lap_chunk *chunk,
                           uint32_t thread) {
  const lap_column *ids = &chunk->columns[LAP_FIELD_VALUE];
  if (!may_have_chosen_ids(found, ids)) return;
  for (uint32_t row = 0, flow; row < chunk->row_count; row++) {
    const int64_t id = lap_packed_at(ids, row);
    if (!find_flow(found, id, &flow)) continue;
    const uint32_t site = (uint32_t)lap_packed_at(&chunk->columns[LAP_FIELD_SITE], row);
    found->failed |=
        !LAP_APPEND(found->points, (lap_flow_point){time_at(zoom, chunk, row), (uint64_t)id, thread,
                                                    site, part_of(zoom->trace, site), 0});
  }
}

static inline bool is_earlier(const lap_flow_point *a, const lap_flow_point *b) {
  return a->time_ns != b->time_ns ? a->time_ns < b->time_ns : a->previous < b->previous;
}
LAP_DEFINE_SORT(sort_points, lap_flow_point, is_earlier)

void lap_flow_points_chain(lap_flow_points *found, const lap_zoom *zoom) {
  if (!found->open_ends.items) return;
  LAP_EACH (const lap_zoom_track, track, zoom->tracks)
    for (uint32_t i = 0; track->kind == LAP_KIND_FLOWS && i < track->chunk_count; i++)
      collect_points(found, zoom, &zoom->chunks.items[track->first_chunk + i], track->thread);
  found->failed |= !sort_points(found->points.items, found->points.count);
  for (uint32_t i = 0, flow = 0; !found->failed && i < found->points.count; i++) {
    lap_flow_point *point = &found->points.items[i];
    const uint32_t part = point->previous;
    find_flow(found, (int64_t)point->id, &flow);
    point->previous = part == PART_START ? 0 : found->open_ends.items[flow];
    if (point->previous) found->points.items[point->previous - 1].next = i + 1;
    found->open_ends.items[flow] = part == PART_END ? 0 : i + 1;
  }
}

void lap_flow_points_free(lap_flow_points *found) {
  lap_index_free(&found->flows);
  LAP_RELEASE(found->open_ends);
  LAP_RELEASE(found->points);
}
