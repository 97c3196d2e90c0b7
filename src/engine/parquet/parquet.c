// No name or path is ever part of the statement's text: rows come through a pipe, the file is a
// descriptor, and what is the same in every row is spelt in hexadecimal.
#include "engine/parquet/parquet.h"

#include "base/utf8.h"
#include "engine/parquet/duckdb.h"
#include "os/output.h"

#include <errno.h>

enum { MOST_FACT_BYTES = 4096 };

static void put_literal(lap_text *out, lap_str text) {
  lap_text valid = {0};
  for (text = lap_utf8_prefix(text, MOST_FACT_BYTES); text.size;)
    lap_utf8_append(&valid, lap_utf8_next(&text));
  lap_text_put(out, "decode(unhex('");
  for (size_t i = 0; i < valid.size; i++) lap_text_printf(out, "%02x", (uint8_t)valid.data[i]);
  lap_text_put(out, "'))");
  out->failed |= valid.failed;
  lap_text_free(&valid);
}

static void put_fact(lap_text *out, const lap_frame_table *log, lap_string_id id, const char *type,
                     const char *column) {
  lap_text_put(out, "try_cast(");
  if (id)
    put_literal(out, lap_frame_table_name(log, id));
  else
    lap_text_put(out, "NULL");
  lap_text_printf(out, " AS %s) AS %s, ", type, column);
}

static void put_tags(lap_text *out, const lap_parquet_table *table) {
  lap_text_put(out, "MAP {");
  for (uint32_t i = 0; i < table->tag_count; i++) {
    const lap_str key = {table->tags[i], strcspn(table->tags[i], "=")};
    if (i) lap_text_put(out, ", ");
    put_literal(out, key);
    lap_text_put(out, ": ");
    put_literal(out, lap_str_of(key.data + key.size + 1));
  }
  lap_text_put(out, "}::MAP(VARCHAR, VARCHAR) AS tags, ");
}

static void put_statement(lap_text *out, const lap_parquet_table *table) {
  const lap_frame_table *log = table->frames ? table->frames : &(lap_frame_table){0};
  lap_text_put(out, "SET autoinstall_known_extensions = false; COPY (SELECT ");
  put_literal(out, lap_str_of(table->run));
  lap_text_put(out, " AS run, ");
  put_tags(out, table);
  put_fact(out, log, log->started_utc, "TIMESTAMP", "started_utc");
  put_fact(out, log, log->target, "VARCHAR", "target");
  put_fact(out, log, log->adapter, "VARCHAR", "adapter");
  lap_text_put(out,
               "* FROM read_csv('/dev/stdin', auto_detect = false, header = true, delim = ',', "
               "quote = '\"', escape = '\"', new_line = '\\n', allow_quoted_nulls = false, "
               "columns = {");
  lap_parquet_put_columns(out);
  lap_text_put(out, "})) TO '/dev/stdout' (FORMAT parquet, COMPRESSION zstd, USE_TMP_FILE false)");
}

static bool run_duckdb(const lap_parquet_table *table, const char *program, int output_fd,
                       lap_error *error) {
  lap_text statement = {0};
  lap_filter_program duckdb;
  put_statement(&statement, table);
  const bool is_running =
      statement.failed ? LAP_FAIL(error, "out of memory")
                       : lap_duckdb_start(&duckdb, program, statement.data, output_fd, error);
  lap_text_free(&statement);
  if (!is_running) return false;
  const int cause = lap_parquet_write_rows(table, duckdb.input_fd) ? 0 : errno;
  return lap_filter_program_finish(&duckdb, "DuckDB", error) &&
         (!cause || LAP_FAIL(error, "cannot hand the rows to DuckDB: %s", strerror(cause)));
}

bool lap_parquet_save(const lap_parquet_table *table, const char *duckdb, const char *path,
                      lap_error *error) {
  lap_output file;
  const bool went_well = lap_output_open(&file, path) &&
                         run_duckdb(table, duckdb, file.fd, error) && lap_output_publish(&file);
  if (!went_well) lap_output_explain(path, error);
  lap_output_close(&file);
  return went_well;
}
