// The tokenizer's primitives. They check what they pass over, and build nothing.
//
// Text is followed by the mark that lap_scan_terminate writes, so no loop tests for its end: a
// fault at or past the end means that the text was cut.
//
// Beyond strict JSON they take what common writers let slip: control characters in strings, leading
// zeros, NaN and Infinity.
#ifndef LAP_ENGINE_IMPORT_JSON_SCAN_H
#define LAP_ENGINE_IMPORT_JSON_SCAN_H

#include "base/text.h"
#include "engine/import/json/vectors.h"

enum { LAP_SCAN_PADDING_BYTES = 128, LAP_MOST_NESTING = 10000 };

typedef struct {
  const char *at;
  const char *cause; // static text
} lap_scan_fault;

// `end` has room for LAP_SCAN_PADDING_BYTES.
static inline void lap_scan_terminate(char *end) {
  memset(end, 0, LAP_SCAN_PADDING_BYTES);
  end[1] = '"';
}

// Each function below returns the place after what it took, or NULL with `fault` set.
static inline const char *lap_scan_fail(lap_scan_fault *fault, const char *at, const char *cause) {
  *fault = (lap_scan_fault){at, cause};
  return NULL;
}

LAP_INLINE bool lap_is_space(char c) {
  return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

LAP_INLINE const char *lap_scan_spaces(const char *at) {
  if (__builtin_expect((unsigned char)*at > ' ', 1)) return at;
  while (lap_is_space(*at)) at++;
  return at;
}

// `at` is a backslash.
const char *lap_scan_escape(const char *at, lap_scan_fault *fault);
// true, false, null, NaN, Infinity or -Infinity.
const char *lap_scan_word(const char *at, lap_scan_fault *fault);

// `at` is the opening quote.
LAP_INLINE const char *lap_scan_string(const char *at, lap_scan_fault *fault) {
  for (at++;;) {
    at = lap_find_quote_or_backslash(at);
    if (__builtin_expect(*at == '"', 1)) return at + 1;
    at = lap_scan_escape(at, fault);
    if (!at) return NULL;
  }
}

LAP_INLINE const char *lap_scan_number(const char *at, lap_scan_fault *fault) {
  const char *digits = at + (*at == '-');
  if (!lap_is_digit(*digits)) return lap_scan_word(at, fault);
  at = lap_scan_digits(digits);
  if (*at == '.') at = lap_scan_digits(digits = at + 1);
  if (LAP_RARELY((*at | 0x20) == 'e' && at > digits))
    at = lap_scan_digits(digits = at + 1 + (at[1] == '-' || at[1] == '+'));
  return LAP_RARELY(at == digits) ? lap_scan_fail(fault, at, "a number lacks a digit") : at;
}

LAP_INLINE const char *lap_scan_colon(const char *at, lap_scan_fault *fault) {
  if (LAP_RARELY(*at != ':')) {
    at = lap_scan_spaces(at);
    if (*at != ':') return lap_scan_fail(fault, at, "expected ':' after a key");
  }
  return lap_scan_spaces(at + 1);
}

#define LAP_TOO_DEEP "nesting is deeper than the limit of 10000 levels"
#define LAP_EXPECTED_KEY "expected a key in double quotes"
#define LAP_EXPECTED_MEMBER_END "expected ',' or '}' after a value"
#define LAP_EXPECTED_ITEM_END "expected ',' or ']' after an item"

// Any value, without recursion.
static inline const char *lap_scan_value(const char *at, lap_scan_fault *fault) {
  char closers[LAP_MOST_NESTING];
  size_t depth = 0;
  for (char closer = 0;;) {
    if (closer == '}') {
      if (LAP_RARELY(*at != '"')) return lap_scan_fail(fault, at, LAP_EXPECTED_KEY);
      at = lap_scan_string(at, fault);
      if (at) at = lap_scan_colon(at, fault);
      if (!at) return NULL;
    }
    if (*at == '"') {
      at = lap_scan_string(at, fault);
    } else if ((*at | 0x20) == '{') {
      if (LAP_RARELY(depth == LAP_MOST_NESTING)) return lap_scan_fail(fault, at, LAP_TOO_DEEP);
      const char inner = (char)(*at + 2);
      at = lap_scan_spaces(at + 1);
      if (*at != inner) {
        closers[depth++] = closer;
        closer = inner;
        continue;
      }
      at++;
    } else {
      at = lap_scan_number(at, fault);
    }
    if (!at) return NULL;
    for (;; at++, closer = closers[--depth]) {
      if (!depth) return at;
      at = lap_scan_spaces(at);
      if (*at != closer) break;
    }
    if (LAP_RARELY(*at != ','))
      return lap_scan_fail(fault, at,
                           closer == '}' ? LAP_EXPECTED_MEMBER_END : LAP_EXPECTED_ITEM_END);
    at = lap_scan_spaces(at + 1);
  }
}

// What a scanned value stands for as a name or an id: a string's content with its escapes still in
// it, a number's or a truth value's spelling, and otherwise nothing.
LAP_INLINE lap_str lap_raw_text(lap_str value) {
  if (value.size && *value.data == '"') return (lap_str){value.data + 1, value.size - 2};
  return (lap_str){value.data, !value.size || *value.data == 'n' || (*value.data | 0x20) == '{'
                                   ? 0
                                   : value.size};
}

// Resolves the escapes of raw text, into `scratch` if there are any.
lap_str lap_unescape(lap_str raw, lap_text *scratch);

typedef enum {
  LAP_NUMBER_NONE,
  LAP_NUMBER_GOOD,
  LAP_NUMBER_TOO_LARGE,
  LAP_NUMBER_JUST_BELOW_ZERO
} lap_number_state;

// A scanned number or numeric string times 10^`scale`, exactly rounded.
lap_number_state lap_scaled_number(lap_str value, int scale, int64_t *number);
// The same as a double, whatever the locale. It is exact up to 15 digits.
bool lap_real_number(lap_str value, double *number);

#endif
