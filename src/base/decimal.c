#include "base/decimal.h"

// Far past any exponent that leaves a result in range, and far from overflow.
#define EXPONENT_CAP INT64_C(1000000000000)

static bool take_sign(const char **at, const char *end) {
  if (*at == end || (**at != '-' && **at != '+')) return false;
  return *(*at)++ == '-';
}

static int64_t skip_digits(const char **at, const char *end) {
  const char *start = *at;
  while (*at < end && lap_is_digit(**at)) ++*at;
  return *at - start;
}

static bool parse_exponent(const char *at, const char *end, int64_t *exponent) {
  *exponent = 0;
  if (at == end) return true;
  if (*at != 'e' && *at != 'E') return false;
  at++;
  const bool negative = take_sign(&at, end);
  if (at == end) return false;
  for (; at < end; at++) {
    if (!lap_is_digit(*at)) return false;
    if (*exponent < EXPONENT_CAP) *exponent = *exponent * 10 + (*at - '0');
  }
  if (negative) *exponent = -*exponent;
  return true;
}

static bool shift_in(int64_t *magnitude, int digit) {
  if (*magnitude > (INT64_MAX - digit) / 10) return false;
  *magnitude = *magnitude * 10 + digit;
  return true;
}

bool lap_decimal_parse(lap_str str, int scale, int64_t *value) {
  if (str.size == 0) return false;
  const char *at = str.data;
  const char *end = at + str.size;
  const bool negative = take_sign(&at, end);
  const char *digit = at;
  const int64_t whole_digits = skip_digits(&at, end);
  int64_t fraction_digits = 0;
  if (at < end && *at == '.') {
    at++;
    fraction_digits = skip_digits(&at, end);
  }
  int64_t exponent;
  if (whole_digits + fraction_digits == 0 || !parse_exponent(at, end, &exponent)) return false;

  int64_t digits_to_keep = whole_digits + exponent + scale;
  int64_t magnitude = 0;
  for (; digit < at && digits_to_keep >= 0; digit++) {
    if (*digit == '.') continue;
    if (digits_to_keep-- > 0) {
      if (!shift_in(&magnitude, *digit - '0')) return false;
    } else if (*digit >= '5') {
      if (magnitude == INT64_MAX) return false;
      magnitude++;
    }
  }
  for (; digits_to_keep > 0 && magnitude != 0; digits_to_keep--)
    if (!shift_in(&magnitude, 0)) return false;
  *value = negative ? -magnitude : magnitude;
  return true;
}

void lap_decimal_append(lap_text *text, int64_t value, int scale) {
  char digits[24];
  char *const end = digits + sizeof digits;
  char *at = end;
  uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
  for (; scale > 0; scale--, magnitude /= 10)
    if (at != end || magnitude % 10) *--at = (char)('0' + magnitude % 10);
  if (at != end) *--at = '.';
  do {
    *--at = (char)('0' + magnitude % 10);
    magnitude /= 10;
  } while (magnitude);
  if (value < 0) *--at = '-';
  lap_text_append(text, (lap_str){at, (size_t)(end - at)});
}

// Exact up to 10^22. The WebAssembly builds have no maths library.
static double power_of_ten(double power) {
  double result = 1, factor = 10;
  for (unsigned bits = power < 400 ? (unsigned)power : 400; bits; bits >>= 1, factor *= factor)
    if (bits & 1) result *= factor;
  return result;
}

bool lap_decimal_parse_real(lap_str text, double *number) {
  int64_t digits = 0, exponent = 0, written_exponent = 0;
  size_t i = text.size && *text.data == '-';
  for (bool is_fraction = false; i < text.size && (text.data[i] | 0x20) != 'e'; i++) {
    if (text.data[i] == '.') {
      is_fraction = true;
    } else if (digits < INT64_MAX / 10) {
      digits = digits * 10 + (text.data[i] - '0');
      exponent -= is_fraction;
    } else {
      exponent += !is_fraction;
    }
  }
  if (!text.size ||
      (i < text.size &&
       !lap_decimal_parse((lap_str){text.data + i + 1, text.size - i - 1}, 0, &written_exponent)))
    return false;
  const double power = (double)exponent + (double)written_exponent;
  *number = power == 0  ? (double)digits
            : power < 0 ? (double)digits / power_of_ten(-power)
                        : (double)digits * power_of_ten(power);
  if (*text.data == '-') *number = -*number;
  return __builtin_isfinite(*number);
}
