// Runs DuckDB's command on one statement, as a filter from a pipe to a file.
#ifndef LAP_ENGINE_PARQUET_DUCKDB_H
#define LAP_ENGINE_PARQUET_DUCKDB_H

#include "base/error.h"

#include <sys/types.h>

typedef struct {
  pid_t pid;
  int input_fd;    // its standard input
  int messages_fd; // a file that takes its standard error
} lap_duckdb;

// `wanted` is the user's choice, or NULL for the first on the PATH, else that of a source tree.
bool lap_duckdb_find(const char *wanted, lap_text *program, lap_error *error);
bool lap_duckdb_start(lap_duckdb *duckdb, const char *program, const char *statement, int output_fd,
                      lap_error *error);
// Ends its input and waits. On failure the error has DuckDB's own message.
bool lap_duckdb_finish(lap_duckdb *duckdb, lap_error *error);

#endif
