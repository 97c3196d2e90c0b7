#include "base/json_value.h"

#include "base/decimal.h"
#include "base/utf8.h"

static bool is_space(char c) {
  return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static int hex_value(char c) {
  if (lap_is_digit(c)) return c - '0';
  return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

// ---- Checking ----

typedef struct {
  const char *at;
  const char *end;
  const char *cause;
} checker;

static bool reject(checker *check, const char *cause) {
  check->cause = cause;
  return false;
}

static bool take(checker *check, char c) {
  if (check->at == check->end || *check->at != c) return false;
  check->at++;
  return true;
}

static void skip_space(checker *check) {
  while (check->at < check->end && is_space(*check->at)) check->at++;
}

static bool take_token(checker *check, char c) {
  skip_space(check);
  return take(check, c);
}

static bool check_digits(checker *check) {
  const char *start = check->at;
  while (check->at < check->end && lap_is_digit(*check->at)) check->at++;
  return check->at > start || reject(check, "expected a value");
}

static bool check_number(checker *check) {
  take(check, '-');
  if (!take(check, '0') && !check_digits(check)) return false;
  if (take(check, '.') && !check_digits(check)) return false;
  if (!take(check, 'e') && !take(check, 'E')) return true;
  if (!take(check, '+')) take(check, '-');
  return check_digits(check);
}

static bool check_word(checker *check, const char *word) {
  for (; *word; word++)
    if (!take(check, *word)) return reject(check, "expected a value");
  return true;
}

static bool check_escape(checker *check) {
  if (take(check, 'u')) {
    for (int i = 0; i < 4; i++, check->at++)
      if (check->at == check->end || hex_value(*check->at) < 0)
        return reject(check, "bad \\u escape");
    return true;
  }
  for (const char *letter = "\"\\/bfnrt"; *letter; letter++)
    if (take(check, *letter)) return true;
  return reject(check, "bad escape");
}

static bool check_string(checker *check) {
  if (!take_token(check, '"')) return reject(check, "expected a string");
  while (check->at < check->end) {
    if ((unsigned char)*check->at < 0x20) return reject(check, "control character in a string");
    const char c = *check->at++;
    if (c == '"') return true;
    if (c == '\\' && !check_escape(check)) return false;
  }
  return reject(check, "unclosed string");
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by LAP_JSON_MOST_DEPTH
static bool check_value(checker *check, int depth) {
  skip_space(check);
  if (check->at == check->end) return reject(check, "expected a value");
  const lap_json_type type = lap_json_type_starting_with(*check->at);
  if (type == LAP_JSON_STRING) return check_string(check);
  if (type == LAP_JSON_NUMBER) return check_number(check);
  if (type == LAP_JSON_NULL) return check_word(check, "null");
  if (type == LAP_JSON_BOOL) return check_word(check, *check->at == 't' ? "true" : "false");

  if (depth == LAP_JSON_MOST_DEPTH) return reject(check, "nested too deeply");
  const bool is_object = type == LAP_JSON_OBJECT;
  const char closer = is_object ? '}' : ']';
  check->at++;
  if (take_token(check, closer)) return true;
  do {
    if (is_object && !check_string(check)) return false;
    if (is_object && !take_token(check, ':')) return reject(check, "expected ':'");
    if (!check_value(check, depth + 1)) return false;
  } while (take_token(check, ','));
  return take(check, closer) ||
         reject(check, is_object ? "expected ',' or '}'" : "expected ',' or ']'");
}

bool lap_json_parse(lap_str text, lap_json_value *value, lap_json_fault *fault) {
  if (text.size == 0) text = LAP_STR("");
  checker check = {.at = text.data, .end = text.data + text.size};
  skip_space(&check);
  const char *start = check.at;
  if (check_value(&check, 0)) {
    *value =
        (lap_json_value){lap_json_type_starting_with(*start), {start, (size_t)(check.at - start)}};
    skip_space(&check);
    if (check.at == check.end) return true;
    check.cause = "more text after the value";
  }
  *value = (lap_json_value){0};
  *fault = (lap_json_fault){check.cause, (size_t)(check.at - text.data), check.at == check.end};
  return false;
}

// ---- Walking checked text, where every string and bracket is known to close ----

static const char *past_string(const char *at) {
  for (at++; *at != '"'; at++)
    if (*at == '\\') at++;
  return at + 1;
}

static const char *past_container(const char *at) {
  int depth = 0;
  do {
    if (*at == '"') {
      at = past_string(at);
      continue;
    }
    depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
    at++;
  } while (depth);
  return at;
}

static lap_json_iterator iterate(lap_json_value value, lap_json_type type) {
  if (value.type != type) return (lap_json_iterator){0};
  return (lap_json_iterator){value.source.data + 1, value.source.data + value.source.size - 1};
}

lap_json_iterator lap_json_items(lap_json_value array) {
  return iterate(array, LAP_JSON_ARRAY);
}

lap_json_iterator lap_json_members(lap_json_value object) {
  return iterate(object, LAP_JSON_OBJECT);
}

bool lap_json_next_item(lap_json_iterator *items, lap_json_value *item) {
  const char *at = items->at;
  while (at != items->end && (is_space(*at) || *at == ',' || *at == ':')) at++;
  if (at == items->end) return false;
  const char *start = at;
  const lap_json_type type = lap_json_type_starting_with(*at);
  if (type == LAP_JSON_STRING) {
    at = past_string(at);
  } else if (type == LAP_JSON_ARRAY || type == LAP_JSON_OBJECT) {
    at = past_container(at);
  } else {
    while (at != items->end && *at != ',' && !is_space(*at)) at++;
  }
  items->at = at;
  *item = (lap_json_value){type, {start, (size_t)(at - start)}};
  return true;
}

bool lap_json_next_member(lap_json_iterator *members, lap_json_value *key, lap_json_value *value) {
  return lap_json_next_item(members, key) && lap_json_next_item(members, value);
}

lap_json_value lap_json_get(lap_json_value object, const char *key) {
  lap_json_value name;
  lap_json_value value;
  for (lap_json_iterator members = lap_json_members(object);
       lap_json_next_member(&members, &name, &value);)
    if (lap_json_is(name, key)) return value;
  return (lap_json_value){0};
}

void lap_json_get_many(lap_json_value object, const char *const *keys, size_t count,
                       lap_json_value *values) {
  memset(values, 0, count * sizeof *values);
  size_t next_key = 0;
  LAP_JSON_EACH_MEMBER (key, value, object) {
    const size_t index = lap_json_find_key(key, keys, count, &next_key);
    if (index < count) values[index] = value;
  }
}

// ---- Scalars ----

static uint32_t read_hex4(const char *at) {
  uint32_t unit = 0;
  for (int i = 0; i < 4; i++) unit = unit << 4 | (uint32_t)hex_value(at[i]);
  return unit;
}

// `*at` is just past a backslash, and is moved past the escape.
static uint32_t read_escape(const char **at) {
  const char letter = *(*at)++;
  switch (letter) {
  case 'b': return '\b';
  case 'f': return '\f';
  case 'n': return '\n';
  case 'r': return '\r';
  case 't': return '\t';
  case 'u': break;
  default: return (unsigned char)letter;
  }
  const uint32_t unit = read_hex4(*at);
  *at += 4;
  if (!lap_is_high_surrogate(unit) || (*at)[0] != '\\' || (*at)[1] != 'u') return unit;
  const uint32_t low = read_hex4(*at + 2);
  if (!lap_is_low_surrogate(low)) return unit;
  *at += 6;
  return lap_join_surrogates(unit, low);
}

bool lap_json_is(lap_json_value value, const char *ascii) {
  if (value.type != LAP_JSON_STRING) return false;
  const char *at = value.source.data + 1;
  for (; *at != '"' && *ascii; ascii++) {
    uint32_t c = (unsigned char)*at++;
    if (c == '\\') c = read_escape(&at);
    if (c != (unsigned char)*ascii) return false;
  }
  return *at == '"' && *ascii == '\0';
}

bool lap_json_is_true(lap_json_value value) {
  return value.type == LAP_JSON_BOOL && value.source.data[0] == 't';
}

void lap_json_copy_str(lap_json_value value, lap_text *text) {
  lap_text_clear(text);
  if (value.type != LAP_JSON_STRING) return;
  const char *at = value.source.data + 1;
  for (;;) {
    const char *start = at;
    while (*at != '"' && *at != '\\') at++;
    lap_text_append(text, (lap_str){start, (size_t)(at - start)});
    if (*at++ == '"') return;
    lap_utf8_append(text, read_escape(&at));
  }
}

lap_str lap_json_str(lap_json_value value, lap_text *scratch) {
  if (value.type != LAP_JSON_STRING) return LAP_STR("");
  const lap_str inner = {value.source.data + 1, value.source.size - 2};
  if (!memchr(inner.data, '\\', inner.size)) return inner;
  lap_json_copy_str(value, scratch);
  return lap_text_view(scratch);
}

int64_t lap_json_scaled(lap_json_value value, int scale, int64_t fallback) {
  int64_t scaled;
  return value.type == LAP_JSON_NUMBER && lap_decimal_parse(value.source, scale, &scaled)
             ? scaled
             : fallback;
}

double lap_json_real(lap_json_value value) {
  double number;
  return value.type == LAP_JSON_NUMBER && lap_decimal_parse_real(value.source, &number)
             ? number
             : __builtin_nan("");
}
