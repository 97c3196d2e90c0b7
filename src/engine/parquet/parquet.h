// Writes frames, parts and spans as one Parquet table: see docs/parquet.md.
#ifndef LAP_ENGINE_PARQUET_PARQUET_H
#define LAP_ENGINE_PARQUET_PARQUET_H

#include "base/error.h"
#include "engine/store/frame_table.h"
#include "engine/store/store.h"

typedef struct {
  const lap_frame_table *frames; // NULL unless the input is a capture
  const lap_trace *trace;        // NULL for no spans
  bool has_frames, has_parts;
  int64_t from_ns, to_ns; // of the frames' starts, on the capture's clock
  int64_t origin_ns;      // of the spans' times
  const char *run;
  const char *const *tags; // each is KEY=VALUE, and no key comes twice
  uint32_t tag_count;
} lap_parquet_table;

// The file appears whole or not at all. `duckdb` is the program's path.
bool lap_parquet_save(const lap_parquet_table *table, const char *duckdb, const char *path,
                      lap_error *error);

// The rest is private to this folder. rows.c: The columns of the CSV as the members of a DuckDB
// struct.
void lap_parquet_put_columns(lap_text *out);
// Writes the rows as CSV. On failure errno says why.
bool lap_parquet_write_rows(const lap_parquet_table *table, int fd);

#endif
