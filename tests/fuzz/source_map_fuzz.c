// A source map, as a page's server hands it out. A place that it gives is one of its own.
#include "fuzz/fuzzing.h"
#include "recording/cdp/source_map.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  lap_source_map map = {0};
  const bool is_map = lap_source_map_parse(&map, (lap_str){(const char *)data, size});
  for (uint32_t i = 0; is_map && i < map.mappings.count; i++) {
    const lap_mapping *mapping = &map.mappings.items[i];
    lap_source_place place;
    if (lap_source_map_find_function(&map, mapping->line, mapping->column, i % 4, &place) &&
        (place.source.type != LAP_JSON_STRING || place.line < 0 || place.column < 0))
      abort();
  }
  lap_source_map_free(&map);
  return 0;
}
