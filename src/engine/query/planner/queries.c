#include "engine/query/planner/queries.h"

#include "engine/query/histogram.h"
#include "engine/query/scan.h"

uint32_t lap_rows_tiles(lap_rows rows) {
  uint64_t count = 0;
  for (uint32_t i = 0; i < rows.chunk_count; i++) count += lap_chunk_tiles(&rows.chunks[i]);
  return (uint32_t)LAP_MIN(count, UINT32_MAX);
}

static bool has_its_arguments(const lap_query *query) {
  switch (query->operation) {
  case LAP_GROUPS: return query->keys && (query->groups || !query->count);
  case LAP_HISTOGRAM: return query->counts && lap_edges_are_sound(query->edges_ns, query->count);
  case LAP_BUCKETS:
    return query->counts && query->durations_ns && query->count &&
           query->count <= LAP_MOST_BUCKETS && query->from_ns <= query->to_ns;
  default: return false;
  }
}

bool lap_queries_are_sound(lap_queries queries) {
  if (!queries.items[0].selection || !lap_rows_are_sound(lap_queries_rows(queries))) return false;
  const lap_rows rows = lap_queries_rows(queries);
  LAP_EACH (const lap_query, query, queries) {
    const lap_selection *selection = query->selection;
    if (!selection || selection->rows.chunks != rows.chunks ||
        selection->rows.chunk_count != rows.chunk_count || !has_its_arguments(query) ||
        !lap_tests_are_sound(selection, query->operation == LAP_GROUPS ? query->keys : NULL))
      return false;
  }
  return true;
}

uint32_t lap_queries_clear(lap_queries queries, uint32_t flags) {
  LAP_EACH (lap_query, query, queries) {
    query->status = (lap_query_status){.flags = flags};
    if (query->operation == LAP_BUCKETS && query->count > LAP_MOST_BUCKETS) continue;
    if (query->operation == LAP_GROUPS && query->groups)
      memset(query->groups, 0, query->count * sizeof *query->groups);
    if (query->operation != LAP_GROUPS && query->counts)
      memset(query->counts, 0, query->count * sizeof *query->counts);
    if (query->operation == LAP_BUCKETS && query->durations_ns)
      memset(query->durations_ns, 0, query->count * sizeof *query->durations_ns);
  }
  return flags;
}

uint32_t lap_queries_run_on_cpu(lap_queries queries, const lap_workers *workers) {
  uint32_t flags = 0;
  LAP_EACH (lap_query, query, queries) {
    if (query->operation == LAP_GROUPS)
      query->status =
          lap_query_groups(query->selection, query->keys, query->groups, query->count, workers);
    else if (query->operation == LAP_HISTOGRAM)
      query->status = lap_query_histogram(query->selection, query->edges_ns, query->counts,
                                          query->count, workers);
    else
      query->status = lap_query_buckets(
          query->selection, &(lap_bucket_range){query->from_ns, query->to_ns, query->count},
          query->counts, query->durations_ns, workers);
    flags |= query->status.flags & LAP_STATUS_FAILED;
  }
  return flags;
}

static void add_query(lap_query *total, const lap_query *part) {
  lap_query_status *status = &total->status;
  *status = (lap_query_status){status->flags | part->status.flags, status->rows + part->status.rows,
                               status->ignored_rows + part->status.ignored_rows,
                               status->bad_rows + part->status.bad_rows};
  if (total->operation == LAP_GROUPS) {
    for (uint32_t i = 0; i < total->count; i++)
      lap_group_merge(&total->groups[i], &part->groups[i]);
    status->rows = 0;
    if (total->count) lap_groups_settle(total->groups, total->count, status);
    return;
  }
  for (uint32_t i = 0; i < total->count; i++) total->counts[i] += part->counts[i];
  for (uint32_t i = 0; total->operation == LAP_BUCKETS && i < total->count; i++) {
    total->durations_ns[i] = lap_add_saturating(total->durations_ns[i], part->durations_ns[i]);
    if (total->durations_ns[i] == INT64_MAX) status->flags |= LAP_STATUS_OVERFLOW;
  }
}

void lap_queries_add(lap_queries totals, lap_queries parts) {
  for (uint32_t i = 0; i < totals.count; i++) add_query(&totals.items[i], &parts.items[i]);
}
