// Runs queries on the GPU, and keeps their columns there.
#ifndef LAP_ENGINE_QUERY_PLANNER_RESIDENT_H
#define LAP_ENGINE_QUERY_PLANNER_RESIDENT_H

#include "engine/query/gpu/device.h"
#include "engine/query/planner/queries.h"

// Where a column comes from: a field of the chunks, or the caller's own columns.
typedef struct {
  lap_field field;
  const lap_column *own;
  uint64_t generation; // of `own`
} lap_column_source;

typedef struct {
  lap_column_source source;
  lap_gpu_column *column; // NULL for a free place
  uint64_t last_run;
} lap_resident_column;

typedef struct {
  lap_rows host;
  lap_gpu_rows *rows;
  lap_resident_column columns[LAP_GPU_MOST_COLUMNS];
} lap_resident_rows;

// Zeroed, with `gpu` set before the first run, is ready.
typedef struct {
  lap_gpu *gpu;
  lap_gpu_graph *graph;
  lap_gpu_store output;
  LAP_ARRAY(lap_resident_rows) sets;
  uint64_t run_count;
  bool
      needs_too_much; // the last run lacked memory for its outputs, which fewer rows would not mend
} lap_resident;

typedef struct {
  uint64_t all_bytes, missing_bytes; // about; of the columns that are read, and those to upload
  uint64_t other_bytes;              // on the GPU, and not read
} lap_column_needs;

lap_column_needs lap_resident_needs(const lap_resident *resident, lap_queries queries);
// Uploads what is missing for all tiles, and runs over these. Returns the failure's flags.
uint32_t lap_resident_run(lap_resident *resident, lap_queries queries, lap_tiles tiles,
                          const lap_workers *workers);
// Frees the columns, and waits until the GPU has given their memory back.
void lap_resident_forget(lap_resident *resident);
// Leaves `gpu` open.
void lap_resident_free(lap_resident *resident);

// For engine/query/planner/gpu_run.c. `column` uploads one that is missing, and is NULL after a
// failure.
lap_resident_rows *lap_resident_rows_for(lap_resident *resident, lap_rows host);
const lap_gpu_column *lap_resident_column_for(lap_resident *resident, lap_resident_rows *set,
                                              lap_column_source source, const lap_workers *workers);
// Frees the caller's own columns that have no generation.
void lap_resident_end_run(lap_resident_rows *set);
lap_column_source lap_source_of_keys(const lap_query *query, const lap_keys *keys);
bool lap_query_reads_starts(const lap_query *query);
bool lap_query_reads_self(const lap_query *query);

#endif
