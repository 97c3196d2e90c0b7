// The rows of tracks. They wait there until the end, when every track's owner is known. Slices of a
// thread's own track then become sync spans, and those of any other track async spans.
#include "engine/store/tracks.h"
#include "engine/import/perfetto/state.h"

// Turns the slices that were paired back into begins and ends, for the builder to sort.
static void unpair(lap_builder *builder, pf_track *track) {
  lap_row_list paired = track->lists[PF_SLICES], ends = {0}, *edges = &track->lists[PF_SLICES];
  *edges = (lap_row_list){0};
  for (uint32_t i = 0; i <= paired.count && !builder->failed; i++) {
    while (ends.count &&
           (i == paired.count || ends.items[ends.count - 1].start_ns <= paired.items[i].start_ns))
      lap_builder_add_to(builder, edges, ends.items[--ends.count]);
    if (i == paired.count) break;
    const lap_row row = paired.items[i];
    lap_builder_add_to(builder, edges,
                       (lap_row){row.start_ns, LAP_ROW_BEGIN, 0, row.site, row.arguments});
    if (row.duration_ns >= 0)
      lap_builder_add_to(builder, &ends,
                         (lap_row){row.start_ns + row.duration_ns, LAP_ROW_END, 0, row.site,
                                   builder->trace->arguments.entries.items[row.arguments].next});
  }
  free(paired.items);
  free(ends.items);
  track->is_unordered = true;
  track->open_plus_1 = 0;
}

void pf_add_edge(pf_parser *parser, pf_track *track, lap_row edge) {
  lap_builder *builder = parser->builder;
  lap_row_list *slices = &track->lists[PF_SLICES];
  if (LAP_RARELY(edge.start_ns < track->latest_ns) && !track->is_unordered) unpair(builder, track);
  track->latest_ns = edge.start_ns;
  if (edge.duration_ns == LAP_ROW_END && track->open_plus_1) {
    lap_row *begin = &slices->items[track->open_plus_1 - 1];
    track->open_plus_1 = (uint32_t)begin->value;
    begin->value = 0;
    begin->duration_ns = edge.start_ns - begin->start_ns;
    if (edge.arguments)
      begin->arguments = lap_join_arguments(builder->trace, begin->arguments, edge.arguments);
    lap_builder_see_time(builder, edge.start_ns, edge.start_ns);
    return;
  }
  edge.value = track->open_plus_1;
  lap_builder_add_to(builder, slices, edge);
  if (edge.duration_ns == LAP_ROW_BEGIN && !track->is_unordered) track->open_plus_1 = slices->count;
}

void pf_add_reading(pf_parser *parser, pf_track *track, int64_t time_ns, double value) {
  if (track->is_thread_time) {
    parser->skipped[PF_SKIP_THREAD_TIME]++;
    return;
  }
  value *= track->multiplier;
  if (track->is_incremental && track->generation == parser->sequence->generation)
    value += track->total;
  track->generation = parser->sequence->generation;
  track->total = value;
  lap_row row = {.start_ns = time_ns};
  memcpy(&row.value, &value, sizeof value);
  lap_builder_add_to(parser->builder, &track->lists[PF_READINGS], row);
}

// Remembers, for each site, the one that differs from it only in its classification.
typedef struct {
  uint32_t classification;
  LAP_ARRAY(uint32_t) sites_plus_1;
} site_changes;

static uint32_t changed_site(lap_builder *builder, site_changes *changes, uint32_t site) {
  if (!lap_builder_check(builder, LAP_RESERVE(changes->sites_plus_1, site + 1)) ||
      !changes->sites_plus_1.items)
    return 0;
  uint32_t *known = &changes->sites_plus_1.items[site];
  if (!*known) {
    lap_site changed = builder->trace->sites.items[site];
    changed.strings[LAP_BY_CLASSIFICATION] = changes->classification;
    *known = lap_builder_site(builder, changed) + 1;
  }
  return *known - 1;
}

// A flow in the new style has only steps and an end. Its earliest step is its start.
static void find_flow_starts(pf_parser *parser) {
  lap_builder *builder = parser->builder;
  site_changes to_start = {.classification = parser->classes[LAP_CLASS_FLOW_START]};
  LAP_ARRAY(lap_row *) earliest = {0};
  lap_index index = {0};
  LAP_EACH (pf_track, track, parser->tracks)
    LAP_EACH (lap_row, point, track->lists[PF_FLOWS]) {
      uint32_t at = earliest.count;
      if (!lap_builder_check(builder, LAP_RESERVE(earliest, at + 1)) || !earliest.items) break;
      if (lap_index_find(&index, (uint64_t)point->value, &at)) {
        if (point->start_ns < earliest.items[at]->start_ns) earliest.items[at] = point;
      } else if (lap_builder_charge(builder, 4 * sizeof(lap_index_slot))) {
        earliest.items[earliest.count++] = point;
        lap_builder_check(builder, lap_index_add(&index, (uint64_t)point->value, at));
      }
    }
  LAP_EACH (lap_row *, point, earliest)
    if (!builder->failed &&
        builder->trace->sites.items[(*point)->site].strings[LAP_BY_CLASSIFICATION] ==
            parser->classes[LAP_CLASS_FLOW_STEP])
      (*point)->site = changed_site(builder, &to_start, (*point)->site);
  LAP_RELEASE(earliest);
  LAP_RELEASE(to_start.sites_plus_1);
  lap_index_free(&index);
}

static void hand_over(lap_builder *builder, lap_row_list *rows, uint32_t thread, lap_kind kind) {
  if (builder->failed) return;
  lap_row_list *list = &builder->rows.items[thread].of_kind[kind];
  if (!list->capacity) {
    *list = *rows;
    *rows = (lap_row_list){0};
  }
  LAP_EACH (const lap_row, row, *rows) lap_builder_check(builder, lap_row_list_add(list, *row));
}

static void add_async_slices(pf_parser *parser, pf_track *track, uint32_t thread,
                             site_changes *to_async, lap_pairing_faults *faults) {
  lap_builder *builder = parser->builder;
  lap_row_list unclosed = {0};
  lap_builder_check(builder,
                    lap_pair_edges(builder->trace, &track->lists[PF_SLICES], &unclosed, faults));
  for (int list = PF_SLICES; list <= PF_COMPLETE; list++)
    LAP_EACH (lap_row, span, track->lists[list]) {
      span->site = changed_site(builder, to_async, span->site);
      span->value = (int64_t)lap_hash_mix(1, track->uuid);
      if (!builder->failed) lap_builder_add_async_span(builder, thread, *span);
    }
  LAP_EACH (const lap_row, begin, unclosed)
    lap_builder_add_async(builder, (lap_async_edge){lap_hash_mix(2, track->uuid), begin->start_ns,
                                                    changed_site(builder, to_async, begin->site),
                                                    begin->arguments, thread, false});
  free(unclosed.items);
}

static void finish_track(pf_parser *parser, pf_track *track, site_changes *to_async,
                         lap_pairing_faults *faults) {
  lap_builder *builder = parser->builder;
  uint64_t row_count = 0;
  for (int list = 0; list < PF_LIST_COUNT; list++) row_count += track->lists[list].count;
  if (!row_count) return;
  const uint32_t thread = pf_thread_of_track(parser, track);
  while (track->open_plus_1 && !builder->failed) {
    lap_row *begin = &track->lists[PF_SLICES].items[track->open_plus_1 - 1];
    track->open_plus_1 = (uint32_t)begin->value;
    begin->value = 0;
  }
  if (track->role == PF_THREAD_TRACK || track->role == PF_SYNC_TRACK) {
    hand_over(builder, &track->lists[PF_SLICES], thread, LAP_KIND_SYNC);
    hand_over(builder, &track->lists[PF_COMPLETE], thread, LAP_KIND_SYNC);
  } else {
    add_async_slices(parser, track, thread, to_async, faults);
  }
  if (track->lists[PF_READINGS].count) {
    const uint32_t series = track->series ? track->series : lap_builder_word(builder, "value");
    const uint32_t site = lap_builder_site(
        builder,
        (lap_site){{track->name, track->category, series, lap_builder_word(builder, "counter")}});
    LAP_EACH (lap_row, reading, track->lists[PF_READINGS]) reading->site = site;
  }
  hand_over(builder, &track->lists[PF_READINGS], thread, LAP_KIND_COUNTERS);
  hand_over(builder, &track->lists[PF_FLOWS], thread, LAP_KIND_FLOWS);
  if (track->role != PF_FLOW_TRACK)
    hand_over(builder, &track->lists[PF_INSTANTS], thread, LAP_KIND_INSTANTS);
}

void pf_finish_tracks(pf_parser *parser) {
  site_changes to_async = {.classification = parser->classes[LAP_CLASS_ASYNC]};
  lap_pairing_faults faults = {0};
  find_flow_starts(parser);
  LAP_EACH (pf_track, track, parser->tracks) {
    if (!parser->builder->failed) finish_track(parser, track, &to_async, &faults);
    for (int list = 0; list < PF_LIST_COUNT; list++) LAP_RELEASE(track->lists[list]);
  }
  lap_warn(&parser->builder->trace->warnings, "unmatched_async_end", faults.stray_ends,
           "An async end event had no begin, and was skipped.");
  LAP_RELEASE(to_async.sites_plus_1);
  LAP_RELEASE(parser->tracks);
  lap_index_free(&parser->track_index);
}
