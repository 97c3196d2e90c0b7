#include "gpulap/scopes.h"

#include "base/text.h"
#include "engine/query/planner/backend.h"

enum { USUAL_CAPACITY = 16, MOST_CHARTS = 3 };

typedef struct {
  lap_time_scope scope;
  lap_text request;      // all that the result depends on beside the scope; empty for a free place
  lap_query_copy totals; // only the outputs and statuses of its queries are valid
  uint32_t done_tiles, total_tiles;
  uint64_t done_rows, total_rows;
  bool has_run;
  uint64_t last_use;
} analysis;

struct lap_scopes {
  lap_backend *backend;
  uint64_t use_count;
  uint32_t capacity;
  analysis kept[];
};

lap_scopes *lap_scopes_create(lap_backend *backend, uint32_t capacity) {
  if (!capacity) capacity = USUAL_CAPACITY;
  lap_scopes *scopes = calloc(1, sizeof *scopes + capacity * sizeof(analysis));
  if (scopes) scopes->backend = backend, scopes->capacity = capacity;
  return scopes;
}

static void drop(analysis *kept) {
  lap_text_free(&kept->request);
  lap_query_copy_free(&kept->totals);
  *kept = (analysis){0};
}

static bool is_same_scope(const lap_time_scope *a, const lap_time_scope *b) {
  return a->kind == b->kind && a->from_ns == b->from_ns && a->to_ns == b->to_ns &&
         a->selection_generation == b->selection_generation;
}

void lap_scopes_cancel(lap_scopes *scopes, const lap_time_scope *scope) {
  for (uint32_t i = 0; i < scopes->capacity; i++)
    if (!scope || is_same_scope(&scopes->kept[i].scope, scope)) drop(&scopes->kept[i]);
}

void lap_scopes_destroy(lap_scopes *scopes) {
  if (scopes) lap_scopes_cancel(scopes, NULL);
  free(scopes);
}

static void put_keys(lap_text *out, const lap_keys *keys) {
  lap_text_printf(out, "%d %p %p %u;", (int)keys->field, (const void *)keys->columns,
                  (const void *)keys->map, keys->map_count);
}

static void describe(const lap_chart_request *request, lap_text *out) {
  const lap_selection *selection = &request->selection;
  lap_text_printf(out, "%p %u %p %u %u %u %u;", (const void *)selection->rows.chunks,
                  selection->rows.chunk_count, (const void *)selection->masks,
                  selection->filter_count, request->group_count, request->bin_count,
                  request->bucket_count);
  put_keys(out, &request->keys);
  if (request->bin_count && request->edges_ns)
    lap_text_append(out, (lap_str){(const char *)request->edges_ns,
                                   (request->bin_count + (size_t)1) * sizeof(int64_t)});
  for (uint32_t i = 0; selection->filters && i < selection->filter_count; i++) {
    const lap_filter *filter = &selection->filters[i];
    put_keys(out, &filter->keys);
    lap_text_printf(out, "%u;", filter->key_count);
    if (filter->allowed)
      lap_text_append(out, (lap_str){(const char *)filter->allowed, filter->key_count});
  }
}

// The analysis of a scope and a request, or an empty one in the place that was used least lately.
static analysis *find(lap_scopes *scopes, const lap_time_scope *scope,
                      const lap_chart_request *request) {
  lap_text text = {0};
  describe(request, &text);
  analysis *found = NULL, *oldest = scopes->kept;
  for (analysis *kept = scopes->kept; kept < scopes->kept + scopes->capacity; kept++) {
    if (is_same_scope(&kept->scope, scope) &&
        lap_str_equal(lap_text_view(&kept->request), lap_text_view(&text)))
      found = kept;
    if (kept->last_use < oldest->last_use) oldest = kept;
  }
  if (found || text.failed) {
    const bool has_failed = text.failed;
    lap_text_free(&text);
    return has_failed ? NULL : found;
  }
  drop(oldest);
  *oldest = (analysis){.scope = *scope, .request = text};
  return oldest;
}

// The rows of the first `tile_count` tiles.
static uint64_t rows_before(lap_rows rows, uint64_t tile_count) {
  uint64_t count = 0;
  for (uint32_t i = 0; i < rows.chunk_count && tile_count; i++) {
    count += LAP_MIN(rows.chunks[i].row_count, tile_count * LAP_TILE_ROWS);
    tile_count -= LAP_MIN(tile_count, lap_chunk_tiles(&rows.chunks[i]));
  }
  return count;
}

static uint32_t begin(analysis *work, lap_queries queries) {
  if (!lap_query_copy_apart(&work->totals, queries)) return LAP_STATUS_OUT_OF_MEMORY;
  if (!lap_queries_are_sound(work->totals.queries)) return LAP_STATUS_BAD_REQUEST;
  work->total_tiles = lap_rows_tiles(lap_queries_rows(queries));
  work->total_rows = rows_before(lap_queries_rows(queries), work->total_tiles);
  return 0;
}

static uint32_t advance(lap_backend *backend, analysis *work, lap_queries queries,
                        uint64_t budget_rows, const lap_workers *workers) {
  const uint32_t left = work->total_tiles - work->done_tiles;
  const lap_tiles tiles = {
      work->done_tiles,
      budget_rows ? (uint32_t)LAP_MIN(LAP_MAX(budget_rows / LAP_TILE_ROWS, 1), left) : left};
  lap_query_copy part = {0};
  const uint32_t flags = lap_query_copy_apart(&part, queries)
                             ? lap_backend_run_tiles(backend, part.queries, tiles, workers)
                             : LAP_STATUS_OUT_OF_MEMORY;
  if (!flags) {
    lap_queries_add(work->totals.queries, part.queries);
    work->done_tiles += tiles.count;
    work->done_rows = tiles.count == left
                          ? work->total_rows
                          : rows_before(lap_queries_rows(queries), work->done_tiles);
    work->has_run = true;
  }
  lap_query_copy_free(&part);
  return flags;
}

static lap_charts charts_of(const analysis *work, bool is_from_cache) {
  lap_charts charts = {
      .done_rows = work->done_rows, .total_rows = work->total_rows, .is_from_cache = is_from_cache};
  LAP_EACH (const lap_query, query, work->totals.queries) {
    if (query->operation == LAP_GROUPS)
      charts.groups = query->groups, charts.groups_status = query->status;
    if (query->operation == LAP_HISTOGRAM)
      charts.bin_counts = query->counts, charts.histogram_status = query->status;
    if (query->operation != LAP_BUCKETS) continue;
    charts.bucket_counts = query->counts;
    charts.bucket_durations_ns = query->durations_ns;
    charts.buckets_status = query->status;
  }
  return charts;
}

lap_charts lap_scopes_step(lap_scopes *scopes, const lap_time_scope *scope,
                           const lap_chart_request *request, uint64_t budget_rows,
                           const lap_workers *workers) {
  if (!scope || !request || (unsigned)scope->kind > LAP_SCOPE_INTERVAL ||
      scope->from_ns > scope->to_ns || request->bin_count > LAP_MOST_BUCKETS ||
      request->bucket_count > LAP_MOST_BUCKETS ||
      !(request->group_count | request->bin_count | request->bucket_count))
    return (lap_charts){.failure = LAP_STATUS_BAD_REQUEST};
  analysis *work = find(scopes, scope, request);
  if (!work) return (lap_charts){.failure = LAP_STATUS_OUT_OF_MEMORY};
  work->last_use = ++scopes->use_count;
  if (work->has_run && work->done_tiles == work->total_tiles) return charts_of(work, true);

  lap_selection overlapping = request->selection, starting = request->selection;
  overlapping.has_range = false;
  starting.has_range = scope->kind != LAP_SCOPE_TRACE;
  starting.from_ns = scope->from_ns;
  starting.to_ns = scope->to_ns;
  const uint64_t generation = scope->selection_generation + 1; // 0 would upload masks at each step
  const lap_query all[MOST_CHARTS] = {{LAP_GROUPS, &starting, request->group_count,
                                       .keys = &request->keys, .generation = generation},
                                      {LAP_HISTOGRAM, &starting, request->bin_count,
                                       .edges_ns = request->edges_ns, .generation = generation},
                                      {LAP_BUCKETS, &overlapping, request->bucket_count,
                                       .from_ns = scope->from_ns, .to_ns = scope->to_ns,
                                       .generation = generation}};
  lap_query wanted[MOST_CHARTS];
  lap_queries queries = {wanted, 0};
  for (int i = 0; i < MOST_CHARTS; i++)
    if (all[i].count) wanted[queries.count++] = all[i];

  uint32_t flags = work->has_run ? 0 : begin(work, queries);
  if (!flags) flags = advance(scopes->backend, work, queries, budget_rows, workers);
  if (flags && !work->has_run) drop(work);
  return flags ? (lap_charts){.failure = flags} : charts_of(work, false);
}
