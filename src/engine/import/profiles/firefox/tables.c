#include "engine/import/profiles/firefox/tables.h"

#include "base/words.h"

typedef LAP_ARRAY(lap_function) functions;

static void add_cell(lap_builder *builder, lap_json_column *column, lap_json_value cell) {
  if (column->count < column->capacity || lap_builder_charge(builder, sizeof cell * column->count))
    lap_builder_check(builder, LAP_APPEND(*column, cell));
}

void lap_firefox_column(lap_builder *builder, lap_json_value table, const char *name,
                        lap_json_column *column) {
  const lap_json_value schema = lap_json_get(table, "schema");
  const int64_t place = lap_json_scaled(lap_json_get(schema, name), 0, -1);
  column->count = 0;
  if (!schema.type) {
    LAP_JSON_EACH_ITEM (cell, lap_json_get(table, name)) add_cell(builder, column, cell);
  } else if (place >= 0) {
    LAP_JSON_EACH_ITEM (row, lap_json_get(table, "data")) {
      lap_json_value found = {0};
      int64_t at = 0;
      LAP_JSON_EACH_ITEM (cell, row)
        if (at++ == place) found = cell;
      add_cell(builder, column, found);
    }
  }
}

uint32_t lap_firefox_string(lap_firefox_tables *tables, lap_json_value value) {
  return lap_builder_string(tables->builder, value.type == LAP_JSON_NUMBER
                                                 ? value.source
                                                 : lap_json_str(value, &tables->scratch));
}

static uint32_t string_at(const lap_firefox_tables *tables, const lap_json_column *column,
                          int64_t row) {
  return lap_firefox_id(&tables->strings, lap_firefox_index(column, row));
}

// A raw frame has one text: "name (in library)", "name (url:line:column)" or only a name.
static lap_function split_location(lap_firefox_tables *tables, uint32_t location) {
  lap_builder *builder = tables->builder;
  lap_text_set(&tables->scratch, lap_texts_get(&builder->trace->strings, location));
  const lap_str text = lap_text_view(&tables->scratch);
  const size_t library_at = lap_str_find(text, " (in "),
               at = library_at < text.size ? library_at : lap_str_find(text, " (");
  lap_str place = lap_str_from(text, at);
  if (!place.size ||
      (at != library_at && !(lap_str_ends_with(place, ")") && lap_str_contains(place, ":/"))))
    return (lap_function){.name = location};
  place = lap_str_from(place, at == library_at ? strlen(" (in ") : strlen(" ("));
  place.size = at == library_at ? lap_str_find(place, ")") : place.size - 1;
  for (int numbers = 0; numbers < 2 && at != library_at; numbers++) {
    size_t size = place.size;
    while (size && lap_is_digit(place.data[size - 1])) size--;
    if (size && size < place.size && place.data[size - 1] == ':') place.size = size - 1;
  }
  const uint32_t name = lap_builder_string(builder, (lap_str){text.data, at});
  return (lap_function){.name = name, .file = lap_builder_string(builder, place)};
}

static void read_frames(lap_firefox_tables *tables, lap_json_value owner, functions *frames) {
  enum { FRAMES, FUNCTIONS, RESOURCES, SOURCES, TABLE_COUNT };
  enum {
    LOCATION,
    FUNCTION,
    CATEGORY,
    NAME,
    FILE_NAME,
    SOURCE,
    RESOURCE,
    RESOURCE_NAME,
    SOURCE_NAME,
    COLUMN_COUNT
  };
  static const char *const TABLES[] = {"frameTable", "funcTable", "resourceTable", "sources"};
  static const struct {
    int table;
    const char *name;
  } COLUMNS[] = {{FRAMES, "location"},    {FRAMES, "func"},        {FRAMES, "category"},
                 {FUNCTIONS, "name"},     {FUNCTIONS, "fileName"}, {FUNCTIONS, "source"},
                 {FUNCTIONS, "resource"}, {RESOURCES, "name"},     {SOURCES, "filename"}};
  lap_json_value objects[TABLE_COUNT];
  lap_json_column columns[COLUMN_COUNT] = {0};
  lap_json_get_many(owner, TABLES, TABLE_COUNT, objects);
  for (int i = 0; i < COLUMN_COUNT; i++)
    lap_firefox_column(tables->builder, objects[COLUMNS[i].table], COLUMNS[i].name, &columns[i]);
  for (uint32_t row = 0; row < LAP_MAX(columns[LOCATION].count, columns[FUNCTION].count); row++) {
    const int64_t function = lap_firefox_index(&columns[FUNCTION], row);
    lap_function frame = {.name = string_at(tables, &columns[NAME], function),
                          .file = string_at(tables, &columns[FILE_NAME], function)};
    if (!frame.file)
      frame.file =
          string_at(tables, &columns[SOURCE_NAME], lap_firefox_index(&columns[SOURCE], function));
    if (!frame.file)
      frame.file = string_at(tables, &columns[RESOURCE_NAME],
                             lap_firefox_index(&columns[RESOURCE], function));
    if (function < 0) frame = split_location(tables, string_at(tables, &columns[LOCATION], row));
    frame.category =
        lap_firefox_id(&tables->categories, lap_firefox_index(&columns[CATEGORY], row));
    (void)LAP_BUILDER_KEEP(tables->builder, *frames, frame);
  }
  for (int i = 0; i < COLUMN_COUNT; i++) LAP_RELEASE(columns[i]);
}

// A stack's caller comes before it. Newer profiles give the distance to it, which is 0 for none. A
// frame with no category has its caller's.
static void read_stacks(lap_firefox_tables *tables, lap_json_value table, const functions *frames) {
  lap_builder *builder = tables->builder;
  lap_json_column prefixes = {0}, offsets = {0}, frame_indices = {0};
  lap_firefox_column(builder, table, "prefix", &prefixes);
  lap_firefox_column(builder, table, "prefixOffset", &offsets);
  lap_firefox_column(builder, table, "frame", &frame_indices);
  tables->stacks.count = 0;
  for (uint32_t row = 0; row < frame_indices.count && !builder->failed; row++) {
    const int64_t offset = lap_firefox_index(&offsets, row),
                  index = lap_firefox_index(&frame_indices, row);
    const uint32_t parent = lap_firefox_id(
        &tables->stacks, offset > 0 ? row - offset : lap_firefox_index(&prefixes, row));
    lap_function frame =
        index >= 0 && index < frames->count ? frames->items[index] : (lap_function){0};
    if (!frame.category && parent)
      frame.category = builder->trace->sites.items[builder->trace->stacks.items[parent].site]
                           .strings[LAP_BY_CATEGORY];
    const uint32_t stack = lap_call_stack(builder, parent, frame);
    (void)LAP_BUILDER_KEEP(builder, tables->stacks, stack);
  }
  LAP_RELEASE(prefixes);
  LAP_RELEASE(offsets);
  LAP_RELEASE(frame_indices);
}

void lap_firefox_read_tables(lap_firefox_tables *tables, lap_json_value owner) {
  static const char *const KEYS[] = {"stringArray", "stringTable", "stackTable"};
  lap_json_value members[LAP_COUNT_OF(KEYS)];
  lap_json_get_many(owner, KEYS, LAP_COUNT_OF(KEYS), members);
  const lap_json_value strings = members[0].type ? members[0] : members[1];
  if (strings.type) tables->strings.count = 0;
  LAP_JSON_EACH_ITEM (text, strings) {
    const uint32_t string = lap_firefox_string(tables, text);
    (void)LAP_BUILDER_KEEP(tables->builder, tables->strings, string);
  }
  if (!members[2].type) return;
  functions frames = {0};
  read_frames(tables, owner, &frames);
  read_stacks(tables, members[2], &frames);
  LAP_RELEASE(frames);
}

void lap_firefox_tables_free(lap_firefox_tables *tables) {
  lap_builder_check(tables->builder, !tables->scratch.has_ever_failed);
  LAP_RELEASE(tables->categories);
  LAP_RELEASE(tables->strings);
  LAP_RELEASE(tables->stacks);
  lap_text_free(&tables->scratch);
}
