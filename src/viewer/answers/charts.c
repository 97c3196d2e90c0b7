// The histogram and the time buckets. Their numbers are those of stats and buckets.
#include "viewer/answers/queries.h"

enum { MOST_BUCKETS = 2000 };

static void put_numbers(lap_asking *ask, const char *key, const int64_t *numbers, uint32_t count) {
  lap_json_open_array(&ask->json, key);
  for (uint32_t i = 0; i < count; i++) lap_json_put_int(&ask->json, NULL, lap_view_sum(numbers[i]));
  lap_json_close_array(&ask->json);
}

static void copy_kept(const lap_view *view, lap_note note, lap_kind kind, void *to,
                      size_t size_bytes) {
  const lap_str kept = lap_notes_find(view->options.notes, note, kind);
  if (kept.size == size_bytes) memcpy(to, kept.data, size_bytes);
}

void lap_answer_histogram(lap_asking *ask) {
  const lap_view *view = ask->view;
  int64_t edges_ns[LAP_DECADE_BINS + 1];
  uint64_t counts[LAP_DECADE_BINS] = {0};
  lap_decade_edges(edges_ns);
  lap_time_scope scope;
  if (lap_scope_open_masked(&scope, ask)) {
    if (scope.uses_kept_totals)
      copy_kept(view, LAP_NOTE_HISTOGRAM, scope.kind, counts, sizeof counts);
    lap_put_outcome(
        ask, scope.uses_kept_totals
                 ? LAP_STORED_OUTCOME
                 : lap_run_asked_query(ask, &scope,
                                       (lap_query){LAP_HISTOGRAM, &scope.selection, LAP_DECADE_BINS,
                                                   .edges_ns = edges_ns, .counts = counts}));
    put_numbers(ask, "edges_ns", edges_ns, LAP_DECADE_BINS + 1);
    put_numbers(ask, "count", (const int64_t *)counts, LAP_DECADE_BINS);
  }
  lap_scope_close(&scope);
}

// A trace's chunks have exact bounds, so no row is read.
static void take_extent(lap_rows rows, lap_bucket_range *range) {
  range->from_ns = rows.chunk_count ? INT64_MAX : 0;
  range->to_ns = rows.chunk_count ? INT64_MIN : 0;
  for (uint32_t i = 0; i < rows.chunk_count; i++) {
    range->from_ns = LAP_MIN(range->from_ns, rows.chunks[i].first_start_ns);
    range->to_ns = LAP_MAX(range->to_ns, rows.chunks[i].last_end_ns);
  }
}

// Buckets take every span that overlaps the range, wherever it starts. With no range they cover
// all rows of the kind, as those of the command do.
void lap_answer_buckets(lap_asking *ask) {
  const lap_view *view = ask->view;
  int64_t numbers[2 * MOST_BUCKETS] = {0}; // the counts, then the durations
  lap_time_scope scope;
  if (lap_scope_open_masked(&scope, ask)) {
    lap_bucket_range range = {
        scope.selection.from_ns, scope.selection.to_ns,
        (uint32_t)lap_asked_int(ask, "count", 1, MOST_BUCKETS, LAP_KEPT_BUCKETS)};
    if (scope.uses_kept_totals) {
      lap_kept_buckets kept = {0};
      copy_kept(view, LAP_NOTE_BUCKETS, scope.kind, &kept, sizeof kept);
      range = (lap_bucket_range){kept.range.from_ns, kept.range.to_ns, LAP_KEPT_BUCKETS};
      memcpy(numbers, kept.numbers, sizeof kept.numbers);
    } else if (!scope.selection.has_range && !scope.is_of_totals) {
      take_extent(scope.selection.rows, &range);
    }
    scope.selection.has_range = false;
    lap_put_outcome(
        ask, scope.uses_kept_totals
                 ? LAP_STORED_OUTCOME
                 : lap_run_asked_query(ask, &scope,
                                       (lap_query){LAP_BUCKETS, &scope.selection, range.count,
                                                   .from_ns = range.from_ns, .to_ns = range.to_ns,
                                                   .counts = (uint64_t *)numbers,
                                                   .durations_ns = numbers + range.count}));
    put_numbers(ask, "count", numbers, range.count);
    put_numbers(ask, "duration_ns", numbers + range.count, range.count);
    range.from_ns = lap_zoom_time(&view->zoom, range.from_ns);
    range.to_ns = LAP_MAX(lap_zoom_time(&view->zoom, range.to_ns), range.from_ns);
    for (uint32_t i = 0; i <= range.count; i++) numbers[i] = lap_bucket_edge_ns(&range, i);
    put_numbers(ask, "edges_ns", numbers, range.count + 1);
  }
  lap_scope_close(&scope);
}
