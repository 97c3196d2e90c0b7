#include "capture/write/rows.h"

static const char *string_of(lap_json_value object, const char *key, lap_text *text) {
  lap_json_copy_str(lap_json_get(object, key), text);
  return lap_text_c_string(text);
}

static bool has_part(lap_str text, const char *part) {
  for (; text.size; text = (lap_str){text.data + 1, text.size - 1})
    if (lap_str_starts_with(text, part)) return true;
  return false;
}

lap_adapter_facts lap_adapter_from_json(lap_json_value adapter, lap_text *texts) {
  lap_adapter_facts facts = {
      .vendor = string_of(adapter, "vendor", &texts[0]),
      .architecture = string_of(adapter, "architecture", &texts[1]),
      .device = string_of(adapter, "device", &texts[2]),
      .description = string_of(adapter, "description", &texts[3]),
      .timestamp_query = lap_json_is_true(lap_json_get(adapter, "timestamp_query")),
  };
  facts.software = lap_json_is_true(lap_json_get(adapter, "fallback")) ||
                   lap_str_is(lap_str_of(facts.architecture), "swiftshader") ||
                   lap_str_is(lap_str_of(facts.architecture), "software") ||
                   has_part(lap_str_of(facts.description), "llvmpipe") ||
                   has_part(lap_str_of(facts.description), "SwiftShader") ||
                   has_part(lap_str_of(facts.description), "Basic Render Driver");
  return facts;
}
