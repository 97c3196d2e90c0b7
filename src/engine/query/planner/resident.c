// Which columns queries read, and which of them are on the GPU.
#include "engine/query/planner/resident.h"

#include "engine/query/gpu/rows.h"
#include "engine/query/scan.h"

lap_column_source lap_source_of_keys(const lap_query *query, const lap_keys *keys) {
  return keys->columns ? (lap_column_source){LAP_FIELD_SITE, keys->columns, query->generation}
                       : (lap_column_source){.field = keys->field};
}

bool lap_query_reads_starts(const lap_query *query) {
  return query->operation == LAP_BUCKETS || query->selection->has_range;
}

bool lap_query_reads_self(const lap_query *query) {
  const lap_rows rows = query->selection->rows;
  for (uint32_t i = 0; query->operation == LAP_GROUPS && i < rows.chunk_count; i++)
    if (rows.chunks[i].columns[LAP_FIELD_SELF].width_bytes ||
        rows.chunks[i].columns[LAP_FIELD_SELF].base)
      return true;
  return false;
}

static bool is_same_source(lap_column_source a, lap_column_source b) {
  return a.field == b.field && a.own == b.own && a.generation == b.generation;
}

static lap_resident_rows *find_rows(const lap_resident *resident, lap_rows host) {
  LAP_EACH (lap_resident_rows, set, resident->sets)
    if (set->host.chunks == host.chunks && set->host.chunk_count == host.chunk_count) return set;
  return NULL;
}

static lap_resident_column *find_column(lap_resident_rows *set, lap_column_source source) {
  for (int i = 0; set && i < LAP_GPU_MOST_COLUMNS; i++)
    if (set->columns[i].column && is_same_source(set->columns[i].source, source))
      return &set->columns[i];
  return NULL;
}

typedef struct {
  lap_rows host;
  lap_resident_rows *set;
  lap_column_source seen[LAP_GPU_MOST_COLUMNS];
  uint32_t seen_count;
  lap_column_needs needs;
} census;

static void count_source(census *work, lap_column_source source) {
  for (uint32_t i = 0; i < work->seen_count; i++)
    if (is_same_source(work->seen[i], source)) return;
  if (work->seen_count < LAP_GPU_MOST_COLUMNS) work->seen[work->seen_count++] = source;
  const lap_resident_column *found = find_column(work->set, source);
  if (found) {
    work->needs.all_bytes += found->column->size_bytes;
    return;
  }
  const uint32_t least_width = source.field <= LAP_FIELD_SELF ? 4 : 1;
  uint64_t bytes = 0;
  for (uint32_t i = 0; i < work->host.chunk_count; i++) {
    const lap_column *column =
        lap_key_column(&(lap_keys){.field = source.field, .columns = source.own}, work->host, i);
    bytes += (uint64_t)work->host.chunks[i].row_count * LAP_MAX(column->width_bytes, least_width);
  }
  work->needs.all_bytes += bytes;
  work->needs.missing_bytes += bytes;
}

lap_column_needs lap_resident_needs(const lap_resident *resident, lap_queries queries) {
  census work = {.host = lap_queries_rows(queries)};
  work.set = find_rows(resident, work.host);
  LAP_EACH (const lap_query, query, queries) {
    const lap_selection *selection = query->selection;
    count_source(&work, (lap_column_source){.field = LAP_FIELD_DURATION});
    if (lap_query_reads_starts(query))
      count_source(&work, (lap_column_source){.field = LAP_FIELD_START});
    if (lap_query_reads_self(query))
      count_source(&work, (lap_column_source){.field = LAP_FIELD_SELF});
    if (query->operation == LAP_GROUPS) count_source(&work, lap_source_of_keys(query, query->keys));
    if (selection->masks)
      count_source(&work, lap_source_of_keys(query, &(lap_keys){.columns = selection->masks}));
    for (uint32_t i = 0; i < selection->filter_count; i++)
      count_source(&work, lap_source_of_keys(query, &selection->filters[i].keys));
  }
  uint64_t held_bytes = 0;
  LAP_EACH (const lap_resident_rows, set, resident->sets)
    for (int i = 0; i < LAP_GPU_MOST_COLUMNS; i++)
      held_bytes += set->columns[i].column ? set->columns[i].column->size_bytes : 0;
  work.needs.other_bytes =
      held_bytes - LAP_MIN(held_bytes, work.needs.all_bytes - work.needs.missing_bytes);
  return work.needs;
}

lap_resident_rows *lap_resident_rows_for(lap_resident *resident, lap_rows host) {
  lap_resident_rows *set = find_rows(resident, host);
  if (set) return set;
  lap_gpu_rows *rows = lap_gpu_rows_create(resident->gpu, host);
  if (rows && LAP_APPEND(resident->sets, (lap_resident_rows){.host = host, .rows = rows}))
    return &resident->sets.items[resident->sets.count - 1];
  lap_gpu_rows_destroy(rows);
  lap_gpu_fail_for_host_memory(resident->gpu);
  return NULL;
}

static void drop(lap_resident_column *place) {
  lap_gpu_column_destroy(place->column);
  *place = (lap_resident_column){0};
}

const lap_gpu_column *lap_resident_column_for(lap_resident *resident, lap_resident_rows *set,
                                              lap_column_source source,
                                              const lap_workers *workers) {
  if (!set || resident->gpu->failure_flags) return NULL;
  lap_resident_column *place = find_column(set, source);
  if (!place) {
    place = set->columns;
    for (lap_resident_column *each = set->columns; each < set->columns + LAP_GPU_MOST_COLUMNS;
         each++) {
      if (source.own && each->source.own == source.own && each->last_run != resident->run_count)
        drop(each); // an older generation
      if (each->last_run < place->last_run) place = each;
    }
    if (place->last_run == resident->run_count) {
      resident->needs_too_much = true;
      lap_gpu_fail(resident->gpu, LAP_STATUS_OUT_OF_MEMORY,
                   "a run on the GPU reads at most %d columns", LAP_GPU_MOST_COLUMNS);
      return NULL;
    }
    drop(place);
    place->column = lap_gpu_column_upload(set->rows, set->host, source.field, source.own, workers);
    if (!place->column) return NULL;
    place->source = source;
  }
  place->last_run = resident->run_count;
  return place->column;
}

void lap_resident_end_run(lap_resident_rows *set) {
  for (int i = 0; i < LAP_GPU_MOST_COLUMNS; i++)
    if (set->columns[i].source.own && !set->columns[i].source.generation) drop(&set->columns[i]);
}

void lap_resident_forget(lap_resident *resident) {
  if (resident->graph) lap_gpu_graph_reset(resident->graph);
  LAP_EACH (lap_resident_rows, set, resident->sets) lap_gpu_rows_destroy(set->rows);
  if (resident->sets.count) lap_gpu_wait(resident->gpu);
  resident->sets.count = 0;
}

void lap_resident_free(lap_resident *resident) {
  lap_resident_forget(resident);
  LAP_RELEASE(resident->sets);
  lap_gpu_graph_destroy(resident->graph);
  resident->graph = NULL;
  LAP_GPU_RELEASE(resident->gpu, Buffer, resident->output.buffer);
}
