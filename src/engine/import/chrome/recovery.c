#include "engine/import/chrome/recovery.h"

#include "base/array.h"

// Whether the object at `at` has a "ph" before any fault. `reached` is how far it had to look.
static bool has_phase(const char *at, const char **reached) {
  lap_scan_fault fault = {at, NULL};
  do {
    const char *key = lap_scan_spaces(at + 1);
    *reached = key;
    if (*key != '"') return false;
    at = lap_scan_string(key, &fault);
    const bool is_phase = at && lap_str_is((lap_str){key, (size_t)(at - key)}, "\"ph\"");
    if (at) at = lap_scan_colon(at, &fault);
    if (at && is_phase) return true;
    if (at) at = lap_scan_value(at, &fault);
    if (at) at = lap_scan_spaces(at);
    *reached = at ? at : fault.at;
  } while (at && *at == ',');
  return false;
}

static bool ends_value(char c) {
  return c == ',' || c == ':' || c == '}' || c == ']';
}

// Two signs are watched at once. Brackets are counted, and a quote ends a string only before
// punctuation. That fails for an event that is cut short, so another event's start ends it too.
const char *lap_skip_damaged_event(const char *start, const char *end, bool is_last) {
  const char *tried_until = start;
  size_t depth = 0;
  bool is_in_string = false;
  for (const char *at = start; at < end; at++) {
    if (*at == '{' && at > tried_until) {
      if (has_phase(at, &tried_until)) return at;
      if (tried_until >= end && !is_last) return NULL;
    }
    if (is_in_string) {
      if (*at == '\\' &&
          (at[1] == '\\' || (at[1] == '"' && !(at[2] == ',' && *lap_scan_spaces(at + 3) == '"'))))
        at++;
      else if (*at == '\n' || (*at == '"' && ends_value(*lap_scan_spaces(at + 1))))
        is_in_string = false;
    } else if (*at == '"') {
      is_in_string = true;
    } else if ((*at | 0x20) == '{') {
      depth++;
    } else if (*at == ']' && !depth && at > start) {
      return at;
    } else if ((*at | 0x20) == '}' && depth && !--depth) {
      const char *next = lap_scan_spaces(at + 1);
      if (*next == ',') next = lap_scan_spaces(next + 1);
      if (next >= end) return is_last ? end : NULL;
      if (*next == '{' || *next == ']') return next;
    }
  }
  return NULL;
}

bool lap_repair_backslashes(lap_str event, lap_text *out) {
  const char *at = event.data, *end = at + event.size;
  bool has_repaired = false;
  lap_text_truncate(out, 0);
  for (const char *quote; at < end && (quote = memchr(at, '"', (size_t)(end - at)));) {
    lap_scan_fault fault;
    const char *after = lap_scan_string(quote, &fault);
    const bool is_sound = after && after <= end && ends_value(*lap_scan_spaces(after));
    if (!is_sound) {
      after = memchr(quote + 1, '"', (size_t)(end - quote - 1));
      if (!after || after[-1] == '"' || !memchr(quote, '\\', (size_t)(after++ - quote)))
        return false;
    }
    for (; at < after; at++) {
      if (!is_sound && *at == '\\') lap_text_put_char(out, '\\');
      lap_text_put_char(out, *at);
    }
    has_repaired |= !is_sound;
  }
  lap_text_append(out, (lap_str){at, (size_t)(end - at)});
  char *room = lap_text_reserve(out, LAP_SCAN_PADDING_BYTES);
  if (room) lap_scan_terminate(room);
  return has_repaired && room;
}

const char *lap_likely_cause(const char *start, lap_scan_fault fault) {
  const char *at = fault.at;
  if (at - start > 2 && lap_is_digit(*at) && at[-1] == ',' && lap_is_digit(at[-2]))
    return "a number has a decimal comma, so the program that wrote it should run with "
           "LC_NUMERIC=C";
  while (at > start && lap_is_space(at[-1])) at--;
  if (at > start && at[-1] == '"' && *fault.at != '"' &&
      strcmp(fault.cause, LAP_EXPECTED_MEMBER_END) == 0)
    return "a string probably has a quote that is not escaped";
  return fault.cause;
}
