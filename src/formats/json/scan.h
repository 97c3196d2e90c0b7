// The tokenizer's primitives. They check what they pass over, and build nothing.
//
// Text is followed by the mark that lap_scan_terminate writes, so no loop tests for its end: a
// fault at or past the end means that the text was cut. A file compiled for AVX2 gets the vector
// forms, and any other the portable ones, which give the same results.
//
// Beyond strict JSON they take what common writers let slip: control characters in strings, leading
// zeros, NaN and Infinity.
#ifndef LAP_FORMATS_JSON_SCAN_H
#define LAP_FORMATS_JSON_SCAN_H

#include "base/text.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

#define LAP_INLINE __attribute__((always_inline)) static inline
#define LAP_RARELY(condition) __builtin_expect(!!(condition), 0)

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

LAP_INLINE uint64_t lap_load_word(const char *at) {
  uint64_t word;
  memcpy(&word, at, sizeof word);
  return word;
}

LAP_INLINE bool lap_is_space(char c) {
  return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

LAP_INLINE const char *lap_scan_spaces(const char *at) {
  if (__builtin_expect((unsigned char)*at > ' ', 1)) return at;
  while (lap_is_space(*at)) at++;
  return at;
}

LAP_INLINE const char *lap_find_quote_or_backslash(const char *at) {
#ifdef __AVX2__
  for (;; at += 32) {
    const __m256i bytes = _mm256_loadu_si256((const __m256i *)at);
    const uint32_t found = (uint32_t)_mm256_movemask_epi8(
        _mm256_or_si256(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('"')),
                        _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('\\'))));
    if (__builtin_expect(found != 0, 1)) return at + __builtin_ctz(found);
  }
#else
  const uint64_t ones = UINT64_C(0x0101010101010101);
  for (;; at += 8) {
    const uint64_t quotes = lap_load_word(at) ^ ones * '"',
                   slashes = lap_load_word(at) ^ ones * '\\';
    const uint64_t found = (((quotes - ones) & ~quotes) | ((slashes - ones) & ~slashes)) & ones
                                                                                               << 7;
    if (found) return at + __builtin_ctzll(found) / 8;
  }
#endif
}

LAP_INLINE const char *lap_scan_digits(const char *at) {
  for (;; at += 8) {
    const uint64_t word = lap_load_word(at) ^ UINT64_C(0x3030303030303030);
    const uint64_t others =
        ((word + UINT64_C(0x7676767676767676)) | word) & UINT64_C(0x8080808080808080);
    if (others) return at + __builtin_ctzll(others) / 8;
  }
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
      if (LAP_RARELY(depth == LAP_MOST_NESTING))
        return lap_scan_fail(fault, at, "nesting is deeper than the limit of 10000 levels");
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
