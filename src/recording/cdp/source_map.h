// One source map of version 3, which leads from places in a built script to places in its sources.
// Lines and columns count from 0, and columns are in UTF-16 units.
#ifndef LAP_RECORDING_CDP_SOURCE_MAP_H
#define LAP_RECORDING_CDP_SOURCE_MAP_H

#include "base/array.h"
#include "base/json_value.h"

typedef struct {
  int32_t line, column; // in the script
  int32_t source, source_line, source_column;
  int32_t name; // negative if it has none
} lap_mapping;

// Zeroed is empty. It borrows the map's text.
typedef struct {
  LAP_ARRAY(lap_mapping) mappings; // in order
  LAP_ARRAY(lap_json_value) sources, names;
} lap_source_map;

typedef struct {
  lap_json_value source; // a string
  lap_json_value name;   // absent if the map does not have it
  int32_t line, column;
} lap_source_place;

// Returns false for text that is no source map, or if memory runs out. Free the map either way.
bool lap_source_map_parse(lap_source_map *map, lap_str text);
void lap_source_map_free(lap_source_map *map);
// For a function whose parameters begin at this place, and whose name in the script has
// `name_size` characters. Returns false if the map does not cover the place.
bool lap_source_map_find_function(const lap_source_map *map, int32_t line, int32_t column,
                                  size_t name_size, lap_source_place *place);

#endif
