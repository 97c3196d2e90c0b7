#include "support/testing.h"

#include "os/files.h"

#include <stdio.h>

lap_json_value parse_json(lap_str text) {
  lap_json_value value = {0};
  lap_json_fault fault;
  if (!lap_json_parse(text, &value, &fault))
    fail_msg("not JSON at byte %zu (%s): %.*s", fault.offset_bytes, fault.cause,
             LAP_STR_ARGS(text));
  return value;
}

lap_json_value json_at(lap_json_value value, const char *path) {
  while (*path) {
    char key[128];
    const size_t size = strcspn(path, ".");
    snprintf(key, sizeof key, "%.*s", (int)size, path);
    path += size + (path[size] == '.');
    if (value.type != LAP_JSON_ARRAY) {
      value = lap_json_get(value, key);
      continue;
    }
    lap_json_iterator items = lap_json_items(value);
    for (long index = strtol(key, NULL, 10); index >= 0; index--)
      if (!lap_json_next_item(&items, &value)) return (lap_json_value){0};
  }
  return value;
}

int64_t json_scaled_at(lap_json_value value, const char *path, int scale) {
  const lap_json_value found = json_at(value, path);
  if (found.type != LAP_JSON_NUMBER && found.type != LAP_JSON_NULL)
    fail_msg("no number at %s in %.*s", path, LAP_STR_ARGS(value.source));
  return lap_json_scaled(found, scale, LAP_UNKNOWN_NS);
}

size_t json_length_at(lap_json_value value, const char *path) {
  size_t length = 0;
  lap_json_iterator items = lap_json_items(json_at(value, path));
  for (lap_json_value item; lap_json_next_item(&items, &item);) length++;
  return length;
}

void check_text(lap_str actual, const char *expected, const char *file, int line) {
  if (!lap_str_is(actual, expected))
    fail_msg("%s:%d: got '%.*s', expected '%s'", file, line, LAP_STR_ARGS(actual), expected);
}

void check_contains(const char *text, const char *part, const char *file, int line) {
  if (!strstr(text, part)) fail_msg("%s:%d: '%s' is not in:\n%s", file, line, part, text);
}

void read_case(const char *name, lap_text *text) {
  char path[4096];
  snprintf(path, sizeof path, "%s/cases/%s", LAP_TESTS_DIR, name);
  assert_true(lap_read_file(path, text));
}

uint32_t random_below(uint64_t *seed, uint32_t bound) {
  *seed = *seed * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)((*seed >> 32) * bound >> 32);
}
