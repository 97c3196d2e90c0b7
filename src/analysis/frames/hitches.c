// Groups the causes of the long frames.
#include "analysis/frames/summary.h"
#include "base/hash.h"

static int dearest_first(const void *left, const void *right) {
  const lap_cause *a = &((const lap_hitch *)left)->sum, *b = &((const lap_hitch *)right)->sum;
  if (a->duration_ns != b->duration_ns) return a->duration_ns > b->duration_ns ? -1 : 1;
  return a->start_ns < b->start_ns ? -1 : a->start_ns > b->start_ns;
}

static bool add_cause(lap_summary *summary, lap_index *places, const lap_cause *cause,
                      bool is_startup) {
  const uint64_t key = (uint64_t)cause->name * LAP_CAUSE_KIND_COUNT + cause->kind;
  uint32_t place = summary->hitches.count;
  if (!lap_index_find(places, key, &place) &&
      (!LAP_APPEND(summary->hitches,
                   (lap_hitch){.sum = {cause->kind, cause->site, cause->name, cause->place,
                                       .start_ns = place}}) || // which breaks ties
       !lap_index_add(places, key, place)))
    return false;
  lap_hitch *hitch = &summary->hitches.items[place];
  hitch->sum.duration_ns = LAP_MIN(hitch->sum.duration_ns + cause->duration_ns, INT64_MAX / 2);
  hitch->sum.bytes += cause->bytes;
  if (cause->kind == LAP_CAUSE_UNEXPLAINED && cause->site != hitch->sum.site)
    hitch->sum.site = LAP_IN_TASK;
  hitch->frames++;
  hitch->startup_frames += is_startup;
  if (is_startup) hitch->startup_ns += cause->duration_ns;
  return true;
}

bool lap_group_hitches(lap_summary *summary) {
  lap_index places = {0};
  bool has_memory = true;
  summary->hitches.count = 0;
  LAP_EACH (const lap_worst_frame, worst, summary->long_frames)
    for (uint32_t i = 0; has_memory && i < worst->cause_count; i++)
      has_memory = add_cause(summary, &places, &worst->causes[i], worst->is_startup);
  lap_index_free(&places);
  if (summary->hitches.count)
    qsort(summary->hitches.items, summary->hitches.count, sizeof(lap_hitch), dearest_first);
  return has_memory;
}
