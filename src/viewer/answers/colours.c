// Gives each site its colour.
#include "base/hash.h"
#include "viewer/answers/by_weight.h"
#include "viewer/answers/state.h"

// A large trace is only sampled, so that it opens at once. No other name shares the first colours.
enum { SAMPLED_CHUNKS = 256, SAMPLED_ROWS = 1024, UNSHARED_COLOURS = 6 };

// 0 for a site that takes its name's colour.
static uint8_t fixed_colour(const lap_trace *trace, uint32_t site) {
  const lap_str class = lap_site_text(trace, site, LAP_BY_CLASSIFICATION);
  if (lap_site_is_gap(trace, site)) return LAP_COLOUR_GAP;
  if (lap_str_is(class, "within_budget")) return LAP_COLOUR_WITHIN_BUDGET;
  if (lap_str_is(class, "over_budget")) return LAP_COLOUR_OVER_BUDGET;
  if (lap_str_is(class, "partial") || lap_str_is(class, "split") || lap_str_is(class, "program") ||
      lap_str_is(class, "idle"))
    return LAP_COLOUR_MUTED;
  return 0;
}

static void weigh_names(const lap_view *view, lap_kind kind, lap_weighed *names) {
  const lap_trace *trace = view->trace;
  const lap_rows rows = lap_trace_rows(trace, kind);
  for (uint32_t i = 0; i < rows.chunk_count; i += rows.chunk_count / SAMPLED_CHUNKS + 1) {
    const lap_chunk *chunk = &rows.chunks[i];
    const uint32_t stride = chunk->row_count / SAMPLED_ROWS + 1;
    // The steps are uneven, so that work which repeats cannot hide between them.
    for (uint32_t first = 0; first < chunk->row_count; first += stride) {
      const uint32_t row =
          LAP_MIN(first + (uint32_t)(lap_hash_mix(0, first) % stride), chunk->row_count - 1);
      const uint64_t site = (uint64_t)lap_packed_at(&chunk->columns[LAP_FIELD_SITE], row);
      const int64_t self_ns = lap_packed_at(&chunk->columns[LAP_FIELD_SELF], row);
      if (site >= trace->sites.count || view->colours[site] || self_ns <= 0) continue;
      int64_t *weight_ns = &names[trace->dimensions[LAP_BY_NAME].map[site]].weight_ns;
      *weight_ns = lap_zoom_bounded(*weight_ns + LAP_MIN(self_ns, INT64_C(1) << 50) * stride);
    }
  }
}

// The names with the most time take the colours in turn, and the first colours differ most.
static bool rank_names(const lap_view *view, uint8_t *by_name) {
  const uint32_t count = lap_trace_key_count(view->trace, LAP_BY_NAME);
  lap_weighed *names = calloc((size_t)count + 1, sizeof *names);
  if (!names) return false;
  weigh_names(view, lap_trace_default_kind(view->trace), names);
  uint32_t weighed_count = 0;
  for (uint32_t key = 0; key < count; key++) {
    by_name[key] = (uint8_t)(UNSHARED_COLOURS + key % (LAP_NAME_COLOURS - UNSHARED_COLOURS));
    if (names[key].weight_ns) names[weighed_count++] = (lap_weighed){names[key].weight_ns, key};
  }
  const bool has_memory = lap_sort_weighed(names, weighed_count);
  for (uint32_t rank = 0; rank < LAP_MIN(weighed_count, LAP_NAME_COLOURS); rank++)
    by_name[names[rank].index] = (uint8_t)rank;
  free(names);
  return has_memory;
}

// As a run goes the ranks change, so there a hash of the name decides.
bool lap_choose_colours(lap_view *view) {
  const lap_trace *trace = view->trace;
  const uint32_t *name_of = trace->dimensions[LAP_BY_NAME].map;
  for (uint32_t site = 0; site < trace->sites.count; site++)
    view->colours[site] = fixed_colour(trace, site);
  uint8_t *by_name = calloc((size_t)lap_trace_key_count(trace, LAP_BY_NAME) + 1, 1);
  const bool has_memory = by_name && (view->options.is_live || rank_names(view, by_name));
  for (uint32_t site = 0; has_memory && site < trace->sites.count; site++) {
    if (!view->colours[site])
      view->colours[site] =
          view->options.is_live
              ? (uint8_t)(lap_label_id(lap_site_text(trace, site, LAP_BY_NAME)) % LAP_NAME_COLOURS)
              : by_name[name_of[site]];
    uint32_t *chosen = &view->name_sites[name_of[site]];
    if (name_of[*chosen] != name_of[site] || view->colours[site] < view->colours[*chosen])
      *chosen = site;
  }
  free(by_name);
  return has_memory;
}
