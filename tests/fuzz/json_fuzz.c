// Any JSON text. What the strict parser takes, the tokenizer takes too, and writing it out again
// gives JSON with the same strings.
#include "base/json_value.h"
#include "base/json_writer.h"
#include "engine/import/json/scan.h"
#include "fuzz/fuzzing.h"

static void rewrite(lap_json_writer *json, lap_json_value value, lap_text *scratch) {
  lap_json_iterator items = lap_json_items(value), members = lap_json_members(value);
  lap_json_value key, inner;
  switch (value.type) {
  case LAP_JSON_ARRAY:
    lap_json_open_array(json, NULL);
    while (lap_json_next_item(&items, &inner)) rewrite(json, inner, scratch);
    lap_json_close_array(json);
    break;
  case LAP_JSON_OBJECT:
    lap_json_open_object(json, NULL);
    while (lap_json_next_member(&members, &key, &inner)) {
      lap_json_put_key(json, lap_json_str(key, scratch));
      rewrite(json, inner, scratch);
    }
    lap_json_close_object(json);
    break;
  case LAP_JSON_STRING: lap_json_put_str(json, NULL, lap_json_str(value, scratch)); break;
  case LAP_JSON_NUMBER: lap_json_put_scaled(json, NULL, lap_json_scaled(value, 3, 0), 3); break;
  default: lap_json_put_raw(json, NULL, value.source);
  }
}

// False unless `text` is JSON.
static bool rewrite_text(lap_str text, lap_text *out) {
  lap_json_value value;
  lap_json_fault fault;
  lap_text scratch = {0};
  if (!lap_json_parse(text, &value, &fault)) return false;
  rewrite(&(lap_json_writer){.out = out}, value, &scratch);
  lap_text_free(&scratch);
  return true;
}

static bool tokenizer_takes(lap_str text) {
  char *padded = malloc(text.size + LAP_SCAN_PADDING_BYTES);
  if (!padded) abort();
  memcpy(padded, text.data, text.size);
  lap_scan_terminate(padded + text.size);
  lap_scan_fault fault;
  const char *after = lap_scan_value(lap_scan_spaces(padded), &fault);
  const bool is_taken = after && lap_scan_spaces(after) == padded + text.size;
  free(padded);
  return is_taken;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const lap_str text = {(const char *)data, size};
  lap_text once = {0}, twice = {0};
  const bool is_taken = tokenizer_takes(text);
  if (rewrite_text(text, &once) && (!is_taken || !rewrite_text(lap_text_view(&once), &twice) ||
                                    !lap_str_equal(lap_text_view(&once), lap_text_view(&twice))))
    abort();
  lap_text_free(&once);
  lap_text_free(&twice);
  return 0;
}
