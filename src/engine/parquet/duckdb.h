// Runs DuckDB's command on one statement, as a filter from a pipe to a file.
#ifndef LAP_ENGINE_PARQUET_DUCKDB_H
#define LAP_ENGINE_PARQUET_DUCKDB_H

#include "os/processes.h"

// `wanted` is the user's choice, or NULL for the first on the PATH, else that of a source tree.
bool lap_duckdb_find(const char *wanted, lap_text *program, lap_error *error);
bool lap_duckdb_start(lap_filter_program *duckdb, const char *program, const char *statement,
                      int output_fd, lap_error *error);
#endif
