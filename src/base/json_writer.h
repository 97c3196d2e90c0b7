// Writes strict, compact JSON. Every string is escaped and made valid UTF-8.
// `key` is the member's name inside an object, and NULL elsewhere.
#ifndef LAP_BASE_JSON_WRITER_H
#define LAP_BASE_JSON_WRITER_H

#include "base/text.h"

// Start with `{.out = &text}`. A lack of memory shows in the text's `failed`.
typedef struct {
  lap_text *out;
  bool needs_comma;
} lap_json_writer;

// Writes a name that comes from the user; the value follows with a NULL key.
void lap_json_put_key(lap_json_writer *json, lap_str key);

void lap_json_open_object(lap_json_writer *json, const char *key);
void lap_json_close_object(lap_json_writer *json);
void lap_json_open_array(lap_json_writer *json, const char *key);
void lap_json_close_array(lap_json_writer *json);
// Ends a top-level value with a newline, so that another can follow.
void lap_json_end_line(lap_json_writer *json);

void lap_json_put_str(lap_json_writer *json, const char *key, lap_str value);
// NULL is written as null.
void lap_json_put_string(lap_json_writer *json, const char *key, const char *value);
void lap_json_put_bool(lap_json_writer *json, const char *key, bool value);
void lap_json_put_null(lap_json_writer *json, const char *key);
// Here and in the next two, LAP_UNKNOWN_NS is written as null.
void lap_json_put_int(lap_json_writer *json, const char *key, int64_t value);
// `value` / 10^`scale`, exactly.
void lap_json_put_scaled(lap_json_writer *json, const char *key, int64_t value, int scale);
void lap_json_put_ms(lap_json_writer *json, const char *key, int64_t value_ns);
// Rounded to at most `decimals` places, whatever the locale. NaN and infinities are null.
void lap_json_put_double(lap_json_writer *json, const char *key, double value, int decimals);
// `value` must be valid JSON.
void lap_json_put_raw(lap_json_writer *json, const char *key, lap_str value);

#endif
