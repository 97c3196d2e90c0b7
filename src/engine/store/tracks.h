// The steps of lap_builder_finish. A track is the rows of one kind on one thread; tracks are
// finished side by side. Each function returns false if memory runs out.
#ifndef LAP_ENGINE_STORE_TRACKS_H
#define LAP_ENGINE_STORE_TRACKS_H

#include "engine/store/builder.h"

typedef struct {
  uint64_t stray_ends, unclosed, too_long, partial_overlaps, moved_starts;
} lap_pairing_faults;

typedef struct {
  uint32_t thread;
  lap_kind kind;
  lap_row_list *rows;
  int64_t *self_ns;   // by row; NULL if that is the duration
  uint32_t *lane_ids; // by row, into `lanes`; NULL if there is one lane
  LAP_ARRAY(lap_lane) lanes;
  lap_chunks chunks;
  lap_allocations memory;
  lap_pairing_faults faults;
  bool failed;
} lap_track;

// pairing.c
// By start, then the longer first, then as they were.
bool lap_sort_spans(lap_row *rows, size_t count);
// Turns begins and ends into spans. Begins with no end move to `unclosed`.
bool lap_pair_edges(lap_trace *trace, lap_row_list *rows, lap_row_list *unclosed,
                    lap_pairing_faults *faults);
// Joins the arguments of a span's two ends.
uint32_t lap_join_arguments(lap_trace *trace, uint32_t begin, uint32_t end);

// async.c: fills each thread's async rows, tree by tree, and adds begins with no end to `unclosed`,
// with the thread as their value.
bool lap_pair_async(lap_builder *builder, lap_row_list *unclosed, lap_pairing_faults *faults);

// nesting.c: gives sorted spans their self time and lanes. Only spans of equal value nest.
bool lap_nest_spans(lap_track *track);

// early_chunks.c: makes the early chunks the track's first, or if they are not in order of time
// with its rows, turns them into rows again.
bool lap_take_early_chunks(lap_track *track, lap_early_chunks *early);

// packing.c: moves the rows into further chunks of narrow columns.
bool lap_pack_track(lap_track *track);

#endif
