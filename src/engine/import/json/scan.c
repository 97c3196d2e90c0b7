#include "engine/import/json/scan.h"

#include "base/array.h"
#include "base/decimal.h"
#include "base/utf8.h"

static const char ESCAPED[] = "\"\\/bfnrt", UNESCAPED[] = "\"\\/\b\f\n\r\t";

static int hex_digit(char c) {
  if (lap_is_digit(c)) return c - '0';
  return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

const char *lap_scan_escape(const char *at, lap_scan_fault *fault) {
  if (at[1] != 'u')
    return memchr(ESCAPED, at[1], sizeof ESCAPED - 1)
               ? at + 2
               : lap_scan_fail(fault, at + 1, "a string has an unknown escape");
  for (int i = 2; i < 6; i++)
    if (hex_digit(at[i]) < 0)
      return lap_scan_fail(fault, at + i, "\\u needs four hexadecimal digits");
  return at + 6;
}

const char *lap_scan_word(const char *at, lap_scan_fault *fault) {
  static const char *const WORDS[] = {"true", "false", "null", "NaN", "Infinity", "-Infinity"};
  for (size_t i = 0; i < LAP_COUNT_OF(WORDS); i++) {
    const char *word = WORDS[i];
    if (*word != *at) continue;
    for (; *word && *word == *at; word++) at++;
    if (!*word) return at;
    break;
  }
  return lap_scan_fail(fault, at, "expected a JSON value");
}

static uint32_t code_unit(const char *digits) {
  uint32_t unit = 0;
  for (int i = 0; i < 4; i++) unit = unit << 4 | (uint32_t)hex_digit(digits[i]);
  return unit;
}

lap_str lap_unescape(lap_str raw, lap_text *scratch) {
  if (!raw.size || !memchr(raw.data, '\\', raw.size)) return raw;
  lap_text_clear(scratch);
  const char *at = raw.data, *end = at + raw.size;
  for (const char *slash; (slash = memchr(at, '\\', (size_t)(end - at)));) {
    lap_text_append(scratch, (lap_str){at, (size_t)(slash - at)});
    at = slash + 2;
    if (slash[1] != 'u') {
      lap_text_put_char(
          scratch, UNESCAPED[(const char *)memchr(ESCAPED, slash[1], sizeof ESCAPED) - ESCAPED]);
      continue;
    }
    uint32_t code_point = code_unit(at);
    at += 4;
    if (lap_is_high_surrogate(code_point) && end - at >= 6 && at[0] == '\\' && at[1] == 'u' &&
        lap_is_low_surrogate(code_unit(at + 2))) {
      code_point = lap_join_surrogates(code_point, code_unit(at + 2));
      at += 6;
    }
    lap_utf8_append(scratch, code_point);
  }
  lap_text_append(scratch, (lap_str){at, (size_t)(end - at)});
  return lap_text_view(scratch);
}

// Empty unless the value is a number or a string of one.
static lap_str number_text(lap_str value) {
  const lap_str text = lap_raw_text(value);
  lap_scan_fault fault;
  const bool is_number = text.size && lap_is_digit(text.data[text.size - 1]) &&
                         lap_scan_number(text.data, &fault) == text.data + text.size;
  return is_number ? text : LAP_STR("");
}

lap_number_state lap_scaled_number(lap_str value, int scale, int64_t *number) {
  const lap_str text = number_text(value);
  if (!text.size) return LAP_NUMBER_NONE;
  if (!lap_decimal_parse(text, scale, number)) return LAP_NUMBER_TOO_LARGE;
  for (size_t i = 0; !*number && *text.data == '-' && i < text.size && (text.data[i] | 0x20) != 'e';
       i++)
    if (text.data[i] > '0') return LAP_NUMBER_JUST_BELOW_ZERO;
  return LAP_NUMBER_GOOD;
}

bool lap_real_number(lap_str value, double *number) {
  return lap_decimal_parse_real(number_text(value), number);
}
