#include "engine/parquet/duckdb.h"

#include "os/files.h"
#include "os/machine.h"

#include <limits.h>

bool lap_duckdb_find(const char *wanted, lap_text *program, lap_error *error) {
  // DuckDB is given the rows and the file as /dev/stdin and /dev/stdout.
  if (lap_this_system() == LAP_WINDOWS)
    return LAP_FAIL(error,
                    "Parquet cannot be written on Windows. Convert the file on Linux or macOS");
  char beside[PATH_MAX];
  if (lap_find_program(wanted ? wanted : "duckdb", program)) return true;
  if (wanted) return LAP_FAIL(error, "cannot run DuckDB: %s is not a program", wanted);
  return (lap_find_beside_program("../.deps/duckdb/bin/duckdb", beside) &&
          lap_find_program(beside, program)) ||
         LAP_FAIL(error,
                  "Parquet is written by DuckDB, and there is no duckdb on the PATH. Install "
                  "it (on conda-forge it is duckdb-cli), or name it with --duckdb PATH");
}

bool lap_duckdb_start(lap_filter_program *duckdb, const char *program, const char *statement,
                      int output_fd, lap_error *error) {
  // The user's ~/.duckdbrc could print into the output.
  const char *arguments[] = {program, "-init", "/dev/null", "-batch",
                             "-bail", "-c",    statement,   NULL};
  return lap_filter_program_start(duckdb, arguments, output_fd, error);
}
