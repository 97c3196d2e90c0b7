#include "engine/export/strict_arguments.h"

static void put_number(lap_json_writer *json, lap_str text) {
  const bool is_negative = *text.data == '-';
  size_t first = is_negative;
  while (first + 1 < text.size && text.data[first] == '0' && lap_is_digit(text.data[first + 1]))
    first++;
  lap_json_put_raw(json, NULL, is_negative ? LAP_STR("-") : LAP_STR(""));
  lap_text_append(json->out, (lap_str){text.data + first, text.size - first});
}

static void put_members(lap_json_writer *json, lap_cursor *cursor);

// The tokenizer's limit on nesting bounds the recursion.
static void put_value(lap_json_writer *json, lap_cursor *cursor) {
  const int first = lap_cursor_peek(cursor);
  if (first == '{') {
    lap_json_open_object(json, NULL);
    put_members(json, cursor);
    lap_json_close_object(json);
  } else if (first == '[') {
    lap_json_open_array(json, NULL);
    LAP_EACH_ITEM (cursor) put_value(json, cursor);
    lap_json_close_array(json);
  } else if (first == '"') {
    lap_json_put_str(json, NULL, lap_cursor_text(cursor));
  } else {
    const lap_str text = lap_cursor_value(cursor);
    if (text.size && lap_is_digit(text.data[text.size - 1]))
      put_number(json, text);
    else
      lap_json_put_raw(json, NULL, first == 't' || first == 'f' ? text : LAP_STR("null"));
  }
}

static void put_members(lap_json_writer *json, lap_cursor *cursor) {
  LAP_EACH_MEMBER (cursor) {
    lap_json_put_key(json, lap_text_view(&cursor->key));
    put_value(json, cursor);
  }
}

void lap_put_strict_arguments(lap_json_writer *json, const char *key, const lap_trace *trace,
                              uint32_t arguments, lap_cursor *cursor) {
  lap_json_open_object(json, key);
  for (int end = 0; end < 2 && arguments; end++) {
    lap_str text;
    text.data = lap_trace_arguments(trace, arguments, &text.size, &arguments);
    if (!text.data) break;
    lap_cursor_set_text(cursor, text);
    lap_scan_fault fault;
    if (cursor->stop ||
        lap_scan_value(cursor->buffer.data, &fault) != cursor->buffer.data + text.size)
      break;
    if (*text.data == '{') {
      put_members(json, cursor);
    } else {
      lap_json_put_key(json, LAP_STR("value"));
      put_value(json, cursor);
    }
  }
  lap_json_close_object(json);
}
