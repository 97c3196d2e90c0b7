#include "recording/cdp/source_map.h"

void lap_source_map_free(lap_source_map *map) {
  LAP_RELEASE(map->mappings);
  LAP_RELEASE(map->sources);
  LAP_RELEASE(map->names);
}

// Adds a number to `sum`. Each base64 digit has five bits of it and a sixth for "more follow", and
// its lowest bit is its sign.
static bool add_number(const char **at, int32_t *sum) {
  static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  uint64_t bits = 0;
  for (int shift = 0; shift <= 30; shift += 5) {
    const char *digit = **at ? strchr(DIGITS, **at) : NULL;
    if (!digit) return false;
    ++*at;
    bits |= (uint64_t)((digit - DIGITS) & 31) << shift;
    if (digit - DIGITS >= 32) continue;
    const int64_t result = *sum + (bits & 1 ? -(int64_t)(bits >> 1) : (int64_t)(bits >> 1));
    *sum = (int32_t)result;
    return result >= 0 && result <= INT32_MAX;
  }
  return false;
}

static bool ends_mapping(char c) {
  return !c || c == ',' || c == ';';
}

// Each number is a difference from that of the mapping before.
static bool read_mappings(lap_source_map *map, const char *at) {
  lap_mapping last = {0};
  while (*at) {
    if (ends_mapping(*at)) {
      if (*at++ == ';') last.line++, last.column = 0;
      continue;
    }
    if (!add_number(&at, &last.column)) return false;
    if (ends_mapping(*at)) continue;
    if (!add_number(&at, &last.source) || !add_number(&at, &last.source_line) ||
        !add_number(&at, &last.source_column) || (uint32_t)last.source >= map->sources.count)
      return false;
    const bool has_name = !ends_mapping(*at);
    if (has_name && (!add_number(&at, &last.name) || (uint32_t)last.name >= map->names.count))
      return false;
    lap_mapping mapping = last;
    if (!has_name) mapping.name = -1;
    if (!LAP_APPEND(map->mappings, mapping)) return false;
  }
  return true;
}

bool lap_source_map_parse(lap_source_map *map, lap_str text) {
  lap_json_value json;
  lap_json_fault fault;
  if (!lap_json_parse(text, &json, &fault)) return false;
  bool is_sound = true;
  LAP_JSON_EACH_ITEM (source, lap_json_get(json, "sources"))
    is_sound &= LAP_APPEND(map->sources, source) != 0;
  LAP_JSON_EACH_ITEM (name, lap_json_get(json, "names"))
    is_sound &= LAP_APPEND(map->names, name) != 0;
  lap_text mappings = {0};
  lap_json_copy_str(lap_json_get(json, "mappings"), &mappings);
  is_sound = is_sound && mappings.size && read_mappings(map, lap_text_c_string(&mappings));
  lap_text_free(&mappings);
  return is_sound;
}

// The last mapping of the line that is not after the column, or NULL.
static const lap_mapping *mapping_at(const lap_source_map *map, int32_t line, int64_t column) {
  const lap_mapping *all = map->mappings.items;
  uint32_t past;
  LAP_BISECT(past, map->mappings.count,
             all[past].line < line || (all[past].line == line && all[past].column <= column));
  return past && all[past - 1].line == line ? &all[past - 1] : NULL;
}

bool lap_source_map_find_function(const lap_source_map *map, int32_t line, int32_t column,
                                  size_t name_size, lap_source_place *place) {
  // What can stand between a function's name and its parameters.
  static const char *const GAPS[] = {"", "=", " = ", "=function", "=async function"};
  const lap_mapping *found = NULL;
  for (size_t i = 0; name_size && !found && i < LAP_COUNT_OF(GAPS); i++) {
    const int64_t name_column = column - (int64_t)(name_size + strlen(GAPS[i]));
    const lap_mapping *mapping = mapping_at(map, line, name_column);
    if (mapping && mapping->column == name_column && mapping->name >= 0) found = mapping;
  }
  const lap_json_value name = found ? map->names.items[found->name] : (lap_json_value){0};
  if (!found) found = mapping_at(map, line, column);
  if (!found || map->sources.items[found->source].type != LAP_JSON_STRING) return false;
  *place = (lap_source_place){map->sources.items[found->source], name, found->source_line,
                              found->source_column};
  return true;
}
