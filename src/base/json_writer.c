#include "base/json_writer.h"

#include "base/decimal.h"
#include "base/units.h"
#include "base/utf8.h"

static bool is_plain(char c) {
  return (unsigned char)c >= 0x20 && (unsigned char)c < 0x80 && c != '"' && c != '\\';
}

static void append_quoted(lap_text *out, lap_str rest) {
  lap_text_put_char(out, '"');
  while (rest.size) {
    size_t plain = 0;
    while (plain < rest.size && is_plain(rest.data[plain])) plain++;
    lap_text_append(out, (lap_str){rest.data, plain});
    rest = (lap_str){rest.data + plain, rest.size - plain};
    if (rest.size == 0) break;

    const uint32_t code_point = lap_utf8_next(&rest);
    if (code_point == '"' || code_point == '\\') {
      lap_text_put_char(out, '\\');
      lap_text_put_char(out, (char)code_point);
    } else if (code_point == '\n') {
      lap_text_put(out, "\\n");
    } else if (code_point < 0x20 || code_point == 0x85 || code_point == 0x2028 ||
               code_point == 0x2029) {
      // The last three are legal unescaped, but some readers of JSON Lines split lines on them.
      lap_text_put(out, "\\u");
      for (int shift = 12; shift >= 0; shift -= 4)
        lap_text_put_char(out, "0123456789abcdef"[code_point >> shift & 15]);
    } else {
      lap_utf8_append(out, code_point);
    }
  }
  lap_text_put_char(out, '"');
}

void lap_json_put_key(lap_json_writer *json, lap_str key) {
  if (json->needs_comma) lap_text_put_char(json->out, ',');
  append_quoted(json->out, key);
  lap_text_put_char(json->out, ':');
  json->needs_comma = false;
}

static void begin_value(lap_json_writer *json, const char *key) {
  if (key) lap_json_put_key(json, lap_str_of(key));
  if (json->needs_comma) lap_text_put_char(json->out, ',');
  json->needs_comma = true;
}

static void put_mark(lap_json_writer *json, char mark, bool needs_comma) {
  lap_text_put_char(json->out, mark);
  json->needs_comma = needs_comma;
}

void lap_json_open_object(lap_json_writer *json, const char *key) {
  begin_value(json, key);
  put_mark(json, '{', false);
}

void lap_json_close_object(lap_json_writer *json) {
  put_mark(json, '}', true);
}

void lap_json_open_array(lap_json_writer *json, const char *key) {
  begin_value(json, key);
  put_mark(json, '[', false);
}

void lap_json_close_array(lap_json_writer *json) {
  put_mark(json, ']', true);
}

void lap_json_end_line(lap_json_writer *json) {
  put_mark(json, '\n', false);
}

void lap_json_put_raw(lap_json_writer *json, const char *key, lap_str value) {
  begin_value(json, key);
  lap_text_append(json->out, value);
}

void lap_json_put_str(lap_json_writer *json, const char *key, lap_str value) {
  begin_value(json, key);
  append_quoted(json->out, value);
}

void lap_json_put_string(lap_json_writer *json, const char *key, const char *value) {
  if (value)
    lap_json_put_str(json, key, lap_str_of(value));
  else
    lap_json_put_null(json, key);
}

void lap_json_put_bool(lap_json_writer *json, const char *key, bool value) {
  lap_json_put_raw(json, key, lap_str_of(value ? "true" : "false"));
}

void lap_json_put_null(lap_json_writer *json, const char *key) {
  lap_json_put_raw(json, key, LAP_STR("null"));
}

void lap_json_put_scaled(lap_json_writer *json, const char *key, int64_t value, int scale) {
  if (value == LAP_UNKNOWN_NS) {
    lap_json_put_null(json, key);
    return;
  }
  begin_value(json, key);
  lap_decimal_append(json->out, value, scale);
}

void lap_json_put_int(lap_json_writer *json, const char *key, int64_t value) {
  lap_json_put_scaled(json, key, value, 0);
}

void lap_json_put_ms(lap_json_writer *json, const char *key, int64_t value_ns) {
  lap_json_put_scaled(json, key, value_ns, 6);
}

void lap_json_put_double(lap_json_writer *json, const char *key, double value, int decimals) {
  double magnitude = value < 0 ? -value : value;
  int scale = 0;
  for (; scale < decimals && magnitude < 1e17; scale++) magnitude *= 10;
  if (!(magnitude < 9e18)) {
    lap_json_put_null(json, key);
    return;
  }
  const int64_t scaled = (int64_t)(magnitude + 0.5);
  lap_json_put_scaled(json, key, value < 0 ? -scaled : scaled, scale);
}
