#include "probe/recorder/wgsl_constants.h"

#include "probe/recorder/wgsl_tokens.h"

// Values stay below this, so that no product overflows. Binding numbers are far smaller.
enum { MOST_VALUE = INT32_MAX, MOST_DEPTH = 100 };

typedef struct {
  lap_str rest;
  lap_wgsl_lookup *lookup;
  void *context;
  bool is_unknown;
} parser;

static int32_t checked(parser *work, int64_t value) {
  work->is_unknown |= value < -MOST_VALUE || value > MOST_VALUE;
  return work->is_unknown ? 0 : (int32_t)value;
}

static bool take(parser *work, const char *mark) {
  lap_str rest = work->rest;
  const bool is_next = lap_str_is(lap_wgsl_next_token(&rest), mark);
  if (is_next) work->rest = rest;
  return is_next;
}

static int32_t parse_literal(parser *work, lap_str token) {
  const bool is_hex = token.size > 2 && (token.data[1] | 0x20) == 'x';
  const char last = token.data[token.size - 1];
  int32_t value = 0;
  for (size_t i = is_hex ? 2 : 0; i < token.size - (last == 'u' || last == 'i'); i++) {
    const int digit =
        lap_is_digit(token.data[i]) ? token.data[i] - '0' : (token.data[i] | 0x20) - 'a' + 10;
    work->is_unknown |= digit < 0 || digit >= (is_hex ? 16 : 10);
    value = checked(work, (int64_t)value * (is_hex ? 16 : 10) + digit);
  }
  return value;
}

static int32_t parse_expression(parser *work, int least_precedence, unsigned depth);

static int32_t parse_operand(parser *work, unsigned depth) {
  const lap_str token = lap_wgsl_next_token(&work->rest);
  work->is_unknown |= !token.size || ++depth > MOST_DEPTH;
  if (work->is_unknown) return 0;
  if (*token.data == '-') return -parse_operand(work, depth);
  if (lap_is_digit(*token.data)) return parse_literal(work, token);
  if (*token.data != '(' && !take(work, "("))
    return checked(work, work->lookup(work->context, token, depth));

  int32_t value = parse_expression(work, 1, depth);
  const bool is_min = lap_str_is(token, "min");
  if ((is_min || lap_str_is(token, "max")) && take(work, ",")) {
    const int32_t other = parse_expression(work, 1, depth);
    if ((other < value) == is_min) value = other;
  } else {
    work->is_unknown |=
        *token.data != '(' && !lap_str_is(token, "u32") && !lap_str_is(token, "i32");
  }
  take(work, ",");
  work->is_unknown |= !take(work, ")");
  return value;
}

static int64_t apply(char mark, int32_t left, int32_t right) {
  switch (mark) {
  case '+': return (int64_t)left + right;
  case '-': return (int64_t)left - right;
  case '*': return (int64_t)left * right;
  case '/': return right ? left / right : LAP_WGSL_UNKNOWN;
  case '%': return right ? left % right : LAP_WGSL_UNKNOWN;
  case '&': return left & right;
  case '|': return left | right;
  case '^': return left ^ right;
  case '<': return (uint32_t)right < 32 ? left * (INT64_C(1) << right) : LAP_WGSL_UNKNOWN;
  default: return (uint32_t)right < 32 ? left >> right : LAP_WGSL_UNKNOWN;
  }
}

// 0 for what is no binary operator.
static int precedence_of(char mark) {
  if (mark == '*' || mark == '/' || mark == '%') return 2;
  return mark == '+' || mark == '-' || mark == '&' || mark == '|' || mark == '^' || mark == '<' ||
         mark == '>';
}

// WGSL needs parentheses to mix bitwise operators or shifts with others, so two levels are enough.
static int32_t parse_expression(parser *work, int least_precedence, unsigned depth) {
  int32_t value = parse_operand(work, depth);
  while (!work->is_unknown) {
    lap_str rest = work->rest;
    const lap_str token = lap_wgsl_next_token(&rest);
    const int precedence = token.size ? precedence_of(*token.data) : 0;
    if (precedence < least_precedence) break;
    work->rest = rest;
    const char mark = *token.data;
    if (mark == '<' || mark == '>') work->is_unknown |= !take(work, mark == '<' ? "<" : ">");
    value = checked(work, apply(mark, value, parse_expression(work, precedence + 1, depth)));
  }
  return value;
}

int64_t lap_wgsl_evaluate(lap_str code, lap_wgsl_lookup *lookup, void *context, unsigned depth) {
  parser work = {code, lookup, context, false};
  const int32_t value = parse_expression(&work, 1, depth);
  return !work.is_unknown && (take(&work, ")") || take(&work, ",") || take(&work, ";"))
             ? value
             : LAP_WGSL_UNKNOWN;
}
