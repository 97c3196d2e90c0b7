// Turns a builder's rows into a trace: the tracks side by side, then their tables joined.
#include "base/sort.h"
#include "engine/store/tasks.h"
#include "engine/store/tracks.h"

typedef struct {
  lap_builder *builder;
  LAP_ARRAY(lap_track) tracks;
  LAP_ARRAY(lap_track *) queue; // the largest first
  lap_row_list unclosed_async;
  lap_pairing_faults async_faults, sync_faults;
  bool async_failed;
} finishing;

static inline bool is_earlier(const lap_row *a, const lap_row *b) {
  return a->start_ns < b->start_ns;
}
LAP_DEFINE_SORT(sort_by_time, lap_row, is_earlier)

typedef lap_track *track_pointer;
static inline bool is_larger(const track_pointer *a, const track_pointer *b) {
  return (*a)->rows->count > (*b)->rows->count;
}
LAP_DEFINE_SORT(sort_by_size, track_pointer, is_larger)

static int64_t time_between(int64_t from_ns, int64_t to_ns) {
  int64_t duration_ns;
  return __builtin_sub_overflow(to_ns, from_ns, &duration_ns) ? INT64_MAX : duration_ns;
}

static bool arrange(lap_builder *builder, lap_track *track) {
  lap_row_list *rows = track->rows;
  if (!lap_take_early_chunks(track, builder->rows.items[track->thread].early[track->kind]))
    return false;
  if (track->kind == LAP_KIND_ASYNC) return lap_nest_spans(track);
  if (track->kind == LAP_KIND_SYNC &&
      !lap_pair_edges(builder->trace, rows,
                      &builder->rows.items[track->thread].of_kind[LAP_KIND_UNCLOSED],
                      &track->faults))
    return false;
  if (!rows->count) return true;
  if (track->kind == LAP_KIND_UNCLOSED)
    LAP_EACH (lap_row, row, *rows) row->duration_ns = time_between(row->start_ns, builder->last_ns);
  if (track->kind == LAP_KIND_SYNC || track->kind == LAP_KIND_UNCLOSED)
    return lap_sort_spans(rows->items, rows->count) && lap_nest_spans(track);
  if (!sort_by_time(rows->items, rows->count)) return false;
  LAP_EACH (lap_row, row, *rows)
    if (row->duration_ns == LAP_ROW_UNTIL_NEXT)
      row->duration_ns =
          row + 1 < rows->items + rows->count ? time_between(row->start_ns, row[1].start_ns) : 0;
  return LAP_APPEND(track->lanes, (lap_lane){.thread = track->thread, .kind = track->kind});
}

// Task 0 pairs async events, which the second round of tracks needs.
static void finish_track(void *context, uint32_t index, uint32_t worker) {
  (void)worker;
  finishing *work = context;
  if (index == 0) {
    work->async_failed |=
        !lap_pair_async(work->builder, &work->unclosed_async, &work->async_faults);
    return;
  }
  lap_track *track = work->queue.items[index - 1];
  track->failed = !arrange(work->builder, track) || !lap_pack_track(track);
  free(track->self_ns);
  free(track->lane_ids);
  LAP_RELEASE(*track->rows);
}

static bool adopt(finishing *work, lap_track *track) {
  lap_trace *trace = work->builder->trace;
  bool has_memory = !track->failed;
  LAP_EACH (lap_chunk, chunk, track->chunks) {
    chunk->columns[LAP_FIELD_LANE].base = trace->lanes.count;
    has_memory = has_memory && LAP_APPEND(trace->chunks[track->kind], *chunk);
  }
  LAP_EACH (const lap_lane, lane, track->lanes)
    has_memory = has_memory && LAP_APPEND(trace->lanes, *lane);
  LAP_EACH (void *, memory, track->memory) {
    has_memory = has_memory && LAP_APPEND(trace->column_memory, *memory);
    if (!has_memory) free(*memory);
  }
  if (track->kind == LAP_KIND_SYNC) {
    work->sync_faults.stray_ends += track->faults.stray_ends;
    work->sync_faults.unclosed += track->faults.unclosed;
    work->sync_faults.too_long += track->faults.too_long;
    work->sync_faults.moved_starts += track->faults.moved_starts;
    work->sync_faults.partial_overlaps += track->faults.partial_overlaps;
  }
  free(track->chunks.items);
  free(track->lanes.items);
  free(track->memory.items);
  return has_memory;
}

// Finishes every track whose kind has its bit in `kinds`.
static bool run_round(finishing *work, unsigned kinds, const lap_workers *workers) {
  work->tracks.count = work->queue.count = 0;
  for (uint32_t thread = 0; thread < work->builder->rows.count; thread++)
    for (int kind = 0; kind < LAP_KIND_COUNT; kind++) {
      lap_row_list *rows = &work->builder->rows.items[thread].of_kind[kind];
      if (rows->count && kinds >> kind & 1 &&
          !LAP_APPEND(work->tracks,
                      (lap_track){.thread = thread, .kind = (lap_kind)kind, .rows = rows}))
        return false;
    }
  LAP_EACH (lap_track, track, work->tracks)
    if (!LAP_APPEND(work->queue, track)) return false;
  if (!sort_by_size(work->queue.items, work->queue.count)) return false;
  lap_run_tasks(workers, finish_track, work, work->queue.count + 1);
  bool has_memory = !work->async_failed;
  LAP_EACH (lap_track, track, work->tracks) has_memory &= adopt(work, track);
  return has_memory;
}

static void warn(const finishing *work) {
  lap_warnings *warnings = &work->builder->trace->warnings;
  lap_warn(warnings, "unmatched_end", work->sync_faults.stray_ends,
           "An end event had no begin, and was skipped.");
  lap_warn(warnings, "unclosed_span", work->sync_faults.unclosed,
           "A span has no end, and is left out of the totals.");
  lap_warn(warnings, "unmatched_async_end", work->async_faults.stray_ends,
           "An async end event had no begin, and was skipped.");
  lap_warn(warnings, "unclosed_async", work->async_faults.unclosed,
           "An async span has no end, and is left out of the totals.");
  lap_warn(warnings, "span_too_long", work->sync_faults.too_long + work->async_faults.too_long,
           "A span of more than 292 years was skipped.");
  lap_warn(warnings, "rounded_times", work->sync_faults.moved_starts,
           "A span ended after its parent by no more than the rounding of such large times, and "
           "was moved back into it.");
  lap_warn(warnings, "partial_overlap", work->sync_faults.partial_overlaps,
           "A span overlaps another of its thread in part. Both are kept, on separate lanes.");
}

lap_trace *lap_builder_finish(lap_builder *builder, const lap_workers *workers) {
  if (builder->failed) return NULL;
  if (builder->first_ns > builder->last_ns) builder->first_ns = builder->last_ns = 0;
  lap_trace *trace = builder->trace;
  trace->origin_ns = builder->first_ns;
  trace->end_ns = builder->last_ns;
  if (trace->frames) {
    lap_warnings of_spans = trace->warnings;
    trace->warnings = (lap_warnings){0};
    lap_frame_table_warn(trace->frames, NULL, &trace->warnings);
    lap_warnings_copy(&trace->warnings, &of_spans);
    lap_warnings_free(&of_spans);
    trace->frames->origin_ns = trace->origin_ns;
  }

  finishing work = {.builder = builder};
  const unsigned later_kinds = 1U << LAP_KIND_ASYNC | 1U << LAP_KIND_UNCLOSED;
  bool has_memory = run_round(&work, ~later_kinds, workers);
  LAP_EACH (lap_row, row, work.unclosed_async) {
    lap_row_list *rows = &builder->rows.items[row->value].of_kind[LAP_KIND_UNCLOSED];
    row->value = 0;
    has_memory = has_memory && lap_row_list_add(rows, *row);
  }
  has_memory =
      has_memory && run_round(&work, later_kinds, workers) && lap_trace_index_dimensions(trace);
  warn(&work);
  free(work.tracks.items);
  free(work.queue.items);
  free(work.unclosed_async.items);
  if (!lap_builder_check(builder, has_memory && !trace->warnings.failed)) return NULL;
  builder->trace = NULL;
  return trace;
}
