#include "engine/arguments/arguments.h"

#include "base/words.h"
#include "engine/import/json/scan.h"

enum { MOST_DEPTH = 8 };

lap_str lap_argument_key_of(lap_str dimension) {
  return lap_str_starts_with(dimension, LAP_ARGUMENT_PREFIX)
             ? lap_str_from(dimension, strlen(LAP_ARGUMENT_PREFIX))
             : LAP_STR("");
}

void lap_argument_reader_free(lap_argument_reader *reader) {
  lap_text_free(&reader->json);
  lap_text_free(&reader->path);
  lap_text_free(&reader->name);
  lap_text_free(&reader->value);
}

// A .lap file can hold any text as arguments, so every step is checked against the end.
static bool visit_members(lap_argument_reader *reader, const char *at, int depth,
                          lap_argument_visitor *visit, void *context) {
  const char *end = reader->json.data + reader->json.size;
  const size_t path_size = reader->path.size;
  lap_scan_fault fault;
  for (char lead = '{'; *at == lead; lead = ',') {
    const char *key = lap_scan_spaces(at + 1);
    const char *key_end = *key == '"' ? lap_scan_string(key, &fault) : NULL;
    const char *value = key_end && key_end < end ? lap_scan_colon(key_end, &fault) : NULL;
    at = value ? lap_scan_value(value, &fault) : NULL;
    if (!at || at > end) break;
    lap_text_truncate(&reader->path, path_size);
    if (depth) lap_text_put_char(&reader->path, '.');
    lap_text_append(
        &reader->path,
        lap_unescape(lap_raw_text((lap_str){key, (size_t)(key_end - key)}), &reader->name));
    lap_str text = {value, (size_t)(at - value)};
    if (*value == '"') text = lap_unescape(lap_raw_text(text), &reader->value);
    if (visit(context, lap_text_view(&reader->path), text, *value == '{') ||
        (depth < MOST_DEPTH && visit_members(reader, value, depth + 1, visit, context)))
      return true;
    at = lap_scan_spaces(at);
  }
  return false;
}

bool lap_visit_arguments(lap_argument_reader *reader, const lap_trace *trace, uint32_t arguments,
                         lap_argument_visitor *visit, void *context) {
  for (int end = 0; end < 2; end++) {
    const lap_str text = lap_arguments_text(trace, &arguments, &reader->json);
    if (!text.size) break;
    if (text.data != reader->json.data) lap_text_set(&reader->json, text);
    char *room = lap_text_reserve(&reader->json, LAP_SCAN_PADDING_BYTES);
    if (!room) break;
    lap_scan_terminate(room);
    lap_text_truncate(&reader->path, 0);
    if (visit_members(reader, reader->json.data, 0, visit, context)) return true;
  }
  return false;
}

typedef struct {
  lap_str key;
  lap_strings *strings;
  uint32_t found, most_keys;
} finding;

static bool take_value(void *context, lap_str path, lap_str value, bool is_object) {
  (void)is_object;
  finding *work = context;
  if (!lap_str_equal(path, work->key)) return false;
  work->found = lap_strings_intern(work->strings, value);
  return true;
}

bool lap_argument_values_find(lap_argument_values *values, const lap_trace *trace, lap_str key) {
  const uint32_t count = lap_arguments_count(trace);
  *values = (lap_argument_values){.map = calloc((size_t)count + 1, sizeof *values->map)};
  if (!values->map) return false;
  lap_argument_reader reader = {0};
  finding work = {.key = key, .strings = &values->labels};
  for (uint32_t id = 1; id < count; id++)
    if (lap_visit_arguments(&reader, trace, id, take_value, &work)) values->map[id] = work.found;
  values->keys =
      (lap_keys){.field = LAP_FIELD_ARGUMENTS, .map = values->map, .map_count = LAP_MAX(count, 1)};
  values->key_count = LAP_MAX(values->labels.entries.count, 1);
  const bool has_memory = !values->labels.failed && !reader.json.has_ever_failed &&
                          !reader.path.has_ever_failed && !reader.name.has_ever_failed &&
                          !reader.value.has_ever_failed;
  lap_argument_reader_free(&reader);
  return has_memory;
}

void lap_argument_values_free(lap_argument_values *values) {
  lap_strings_free(&values->labels);
  free(values->map);
  *values = (lap_argument_values){0};
}

static bool take_key(void *context, lap_str path, lap_str value, bool is_object) {
  (void)value;
  const finding *work = context;
  if (!is_object && work->strings->live_count < work->most_keys)
    lap_strings_intern(work->strings, path);
  return false;
}

void lap_list_argument_keys(const lap_trace *trace, uint32_t most_keys, lap_strings *keys) {
  enum { SAMPLE_ROWS = 20011, LONGEST_SAMPLED_BYTES = 4096 };
  lap_argument_reader reader = {0};
  finding work = {.strings = keys, .most_keys = most_keys};
  const uint64_t count = lap_arguments_count(trace), taken = LAP_MIN(count, SAMPLE_ROWS);
  for (uint64_t i = 0; i < taken; i++) {
    const uint32_t id = (uint32_t)(i * count / taken);
    if (trace->arguments.entries.items[lap_arguments_entry(trace, id)].size <=
        LONGEST_SAMPLED_BYTES)
      lap_visit_arguments(&reader, trace, id, take_key, &work);
  }
  lap_argument_reader_free(&reader);
}
