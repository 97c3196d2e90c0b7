// Reads what a game's log has: facts, viewport definitions and observations. The schema leaves
// their key names open, so keys are found by what they look like.
#include "analysis/frames/log_reader.h"
#include "base/decimal.h"
#include "capture/format.h"

static int lower(char c) {
  return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

// `word` is in lower case. The source of a key has its quotes, so `id"` finds an ending.
static bool contains(lap_str text, const char *word) {
  const size_t size = strlen(word);
  for (size_t start = 0; start + size <= text.size; start++) {
    size_t same = 0;
    while (same < size && lower(text.data[start + same]) == word[same]) same++;
    if (same == size) return true;
  }
  return false;
}

static bool is_scalar(lap_json_value value) {
  return value.type == LAP_JSON_NUMBER || value.type == LAP_JSON_STRING;
}

static bool is_text(lap_json_value value) {
  return value.type == LAP_JSON_STRING && value.source.size > 2;
}

static bool is_pair(lap_json_value value) {
  return value.type == LAP_JSON_ARRAY || value.type == LAP_JSON_OBJECT ||
         value.type == LAP_JSON_STRING;
}

// The member that fits, and whose key contains the earliest of the NULL-terminated `words`.
static lap_json_value find_member(lap_json_value object, const char *const *words,
                                  bool (*fits)(lap_json_value)) {
  lap_json_value found = {0};
  size_t best = SIZE_MAX;
  lap_json_iterator members = lap_json_members(object);
  for (lap_json_value key, value; best && lap_json_next_member(&members, &key, &value);) {
    for (size_t rank = 0; rank < best && words[rank] && fits(value); rank++) {
      if (!contains(key.source, words[rank])) continue;
      best = rank;
      found = value;
    }
  }
  return found;
}

#define FIND(object, fits, ...) find_member(object, (const char *const[]){__VA_ARGS__, NULL}, fits)

void lap_log_read_game_run(lap_log_reader *reader, lap_json_value row) {
  lap_frame_table *table = reader->table;
  table->renderer = lap_log_intern(reader, FIND(row, is_text, "\"renderer\"", "rendering_method"));
  if (table->adapter) return;
  table->adapter = lap_log_intern(
      reader, FIND(row, is_text, "\"gpu\"", "gpu_name", "adapter_name", "adapter\"", "gpu"));
  const lap_str name = lap_frame_table_name(table, table->adapter);
  if (table->is_software || !(contains(name, "llvmpipe") || contains(name, "swiftshader"))) return;
  table->is_software = true;
  lap_warn(&table->warnings, "software_adapter", 1, LAP_SOFTWARE_ADAPTER_TEXT);
}

static lap_str text_of_scalar(lap_log_reader *reader, lap_json_value value) {
  return value.type == LAP_JSON_NUMBER ? value.source : lap_json_str(value, &reader->scratch);
}

int64_t lap_log_segment_id(lap_log_reader *reader, lap_json_value id) {
  int64_t number;
  return lap_decimal_parse(text_of_scalar(reader, id), 0, &number) ? number : 0;
}

static lap_json_value viewport_id_in(lap_json_value object) {
  return FIND(object, is_scalar, "\"viewport_id\"", "\"instance_id\"", "\"id\"", "\"viewport\"",
              "id\"");
}

// Ids go by their text, which holds any 64-bit number exactly.
lap_table_viewport *lap_log_viewport(lap_log_reader *reader, uint32_t segment,
                                     lap_json_value id_value) {
  lap_frame_table *table = reader->table;
  lap_str text = text_of_scalar(reader, id_value);
  if (text.size > 2 && memcmp(text.data + text.size - 2, ".0", 2) == 0) text.size -= 2;
  const lap_string_id id = lap_strings_intern(&table->names, text);
  if (!LAP_RESERVE(reader->viewport_places, id + 1) ||
      !LAP_RESERVE(table->viewports, table->viewports.count + 1)) {
    reader->is_out_of_memory = true;
    return NULL;
  }
  uint32_t *latest = &reader->viewport_places.items[id];
  for (uint32_t place = *latest; place; place = table->viewports.items[place - 1].earlier)
    if (table->viewports.items[place - 1].segment == segment)
      return &table->viewports.items[place - 1];
  table->viewports.items[table->viewports.count] =
      (lap_table_viewport){.segment = segment, .id = id, .earlier = *latest};
  *latest = ++table->viewports.count;
  return &table->viewports.items[*latest - 1];
}

static void define_viewport(lap_log_reader *reader, uint32_t segment, lap_json_value id,
                            lap_json_value definition) {
  const lap_json_value name =
      definition.type == LAP_JSON_STRING ? definition : FIND(definition, is_text, "path", "name");
  lap_table_viewport *viewport =
      id.type && name.type ? lap_log_viewport(reader, segment, id) : NULL;
  if (viewport) viewport->name = lap_log_intern(reader, name);
}

static void read_definitions(lap_log_reader *reader, uint32_t segment, lap_json_value list) {
  lap_json_iterator items = lap_json_items(list);
  for (lap_json_value item; lap_json_next_item(&items, &item);)
    define_viewport(reader, segment, viewport_id_in(item), item);
  lap_json_iterator members = lap_json_members(list);
  for (lap_json_value key, value; lap_json_next_member(&members, &key, &value);) {
    const lap_json_value id = viewport_id_in(value);
    define_viewport(reader, segment, id.type ? id : key, value);
  }
}

uint32_t lap_log_read_game_segment(lap_log_reader *reader, lap_json_value row) {
  const lap_json_value id = FIND(row, is_scalar, "\"segment\"", "\"segment_id\"", "\"id\"", "id\"");
  const uint32_t segment = lap_log_segment_index(reader, lap_log_segment_id(reader, id));
  if (reader->is_out_of_memory) return segment;
  reader->table->segments.items[segment].scene =
      lap_log_intern(reader, FIND(row, is_text, "scene"));
  lap_json_iterator members = lap_json_members(row);
  for (lap_json_value key, value; lap_json_next_member(&members, &key, &value);)
    read_definitions(reader, segment, value);
  return segment;
}

// The first two runs of digits, which covers [640, 480], {"x": 640, "y": 480} and "(640, 480)".
static void read_pair(lap_str text, lap_table_viewport *viewport) {
  int64_t *const sides[] = {&viewport->width, &viewport->height};
  const char *at = text.data;
  const char *const end = at + text.size;
  for (size_t i = 0; i < LAP_COUNT_OF(sides); i++) {
    while (at < end && !lap_is_digit(*at)) at++;
    const char *start = at;
    while (at < end && (lap_is_digit(*at) || *at == '.')) at++;
    if (!lap_decimal_parse((lap_str){start, (size_t)(at - start)}, 0, sides[i])) *sides[i] = 0;
  }
}

static void add_reading(lap_readings *readings, int64_t reading_ns, bool was_requested) {
  if (reading_ns <= 0) return; // a timer that gives 0 is unusable
  readings->count++;
  readings->sum_ns += (double)reading_ns;
  readings->max_ns = LAP_MAX(readings->max_ns, reading_ns);
  readings->requested_count += was_requested;
  readings->requested_sum_ns += was_requested ? (double)reading_ns : 0;
}

static void read_observation(lap_log_reader *reader, uint32_t segment, lap_json_value id,
                             lap_json_value pass) {
  lap_table_viewport *viewport =
      pass.type == LAP_JSON_OBJECT ? lap_log_viewport(reader, segment, id) : NULL;
  if (!viewport) return;
  lap_json_value timings[LAP_SIDE_COUNT] = {0};
  bool was_requested = false;
  bool has_width = false;
  lap_json_iterator members = lap_json_members(pass);
  for (lap_json_value key, value; lap_json_next_member(&members, &key, &value);) {
    if (lap_json_is(key, "cpu"))
      timings[LAP_SIDE_CPU] = value;
    else if (lap_json_is(key, "gpu"))
      timings[LAP_SIDE_GPU] = value;
    else if (lap_json_is(key, "draw_requested"))
      was_requested = lap_json_is_true(value);
    else if (lap_json_is(key, "width"))
      viewport->width = lap_json_scaled(value, 0, 0), has_width = true;
    else if (lap_json_is(key, "height"))
      viewport->height = lap_json_scaled(value, 0, 0);
  }
  const lap_json_value pair =
      has_width ? (lap_json_value){0} : FIND(pass, is_pair, "size", "dimension", "resolution");
  if (pair.type) read_pair(pair.source, viewport);
  viewport->observations++;
  viewport->draws_requested += was_requested;
  lap_frame_table *table = reader->table;
  lap_table_observation seen = {.frame = table->frames.count - 1,
                                .viewport = (uint32_t)(viewport - table->viewports.items)};
  for (lap_side side = 0; side < LAP_SIDE_COUNT; side++) {
    seen.reading_ns[side] = lap_log_duration_ns(lap_json_get(timings[side], "ms"), 6);
    add_reading(&viewport->readings[side], seen.reading_ns[side], was_requested);
  }
  reader->is_out_of_memory |= !LAP_APPEND(table->observations, seen);
}

void lap_log_check_batch(lap_log_reader *reader, lap_json_value row) {
  const int64_t promised =
      lap_json_scaled(FIND(row, is_scalar, "\"frames\"", "frame_count", "frames"), 0, 0);
  if (promised > reader->batch_frame_rows)
    lap_warn(&reader->table->warnings, "missing_frames",
             (uint64_t)(promised - reader->batch_frame_rows),
             "The file has fewer frame rows than its closing rows count. The first such row is "
             "line %llu.",
             (unsigned long long)reader->lines.line_number);
  reader->batch_frame_rows = 0;
}

void lap_log_read_observations(lap_log_reader *reader, uint32_t segment, lap_json_value passes) {
  lap_json_iterator items = lap_json_items(passes);
  for (lap_json_value pass; lap_json_next_item(&items, &pass);)
    read_observation(reader, segment, viewport_id_in(pass), pass);
  lap_json_iterator members = lap_json_members(passes);
  for (lap_json_value key, pass; lap_json_next_member(&members, &key, &pass);)
    read_observation(reader, segment, key, pass);
}
