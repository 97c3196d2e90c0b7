// The tables of a Firefox profile. A processed profile stores each as an object of columns, and a
// raw (Gecko) one as rows with a schema. Both are read as columns.
#ifndef LAP_ENGINE_IMPORT_PROFILES_FIREFOX_TABLES_H
#define LAP_ENGINE_IMPORT_PROFILES_FIREFOX_TABLES_H

#include "base/json_value.h"
#include "engine/import/profiles/samples.h"

typedef LAP_ARRAY(lap_json_value) lap_json_column;

// Replaces `column` with the table's column of that name, which is empty if there is none.
void lap_firefox_column(lap_builder *builder, lap_json_value table, const char *name,
                        lap_json_column *column);

// Absent for a row that the column does not have.
static inline lap_json_value lap_firefox_cell(const lap_json_column *column, int64_t row) {
  return row >= 0 && row < column->count ? column->items[row] : (lap_json_value){0};
}
// A cell that refers to a row of another table; -1 for null.
static inline int64_t lap_firefox_index(const lap_json_column *column, int64_t row) {
  return lap_json_scaled(lap_firefox_cell(column, row), 0, -1);
}

typedef LAP_ARRAY(uint32_t) lap_firefox_ids;

static inline uint32_t lap_firefox_id(const lap_firefox_ids *ids, int64_t index) {
  return index >= 0 && index < ids->count ? ids->items[index] : 0;
}

// The builder's ids for the file's indices. Zero it and set `builder`.
typedef struct {
  lap_builder *builder;
  lap_firefox_ids categories, strings, stacks;
  lap_text scratch;
} lap_firefox_tables;

uint32_t lap_firefox_string(lap_firefox_tables *tables, lap_json_value value);
// Takes the strings and the stacks that `owner` has, and keeps the earlier ones if it has none. The
// owner is a thread, or in newer profiles the object "shared".
void lap_firefox_read_tables(lap_firefox_tables *tables, lap_json_value owner);
void lap_firefox_tables_free(lap_firefox_tables *tables);

#endif
