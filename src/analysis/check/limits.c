#include "analysis/check/limits.h"

#include "base/decimal.h"
#include "base/json_value.h"
#include "base/lines.h"

bool lap_parse_statistic(lap_str text, uint32_t *statistic) {
  int64_t rank = lap_str_is(text, "max")      ? LAP_MAXIMUM
                 : lap_str_is(text, "median") ? LAP_MAXIMUM / 2
                                              : 0;
  if (lap_str_starts_with(text, "p") &&
      !lap_decimal_parse((lap_str){text.data + 1, text.size - 1}, 4, &rank))
    return false;
  *statistic = (uint32_t)rank;
  return (rank > 0 && rank <= LAP_MAXIMUM) || lap_str_is(text, "mean");
}

void lap_put_statistic(lap_text *out, uint32_t statistic) {
  lap_text_put(out, statistic == LAP_MEAN ? "mean" : statistic == LAP_MAXIMUM ? "max" : "p");
  if (statistic % LAP_MAXIMUM) lap_decimal_append(out, statistic, 4);
}

uint32_t lap_default_statistic(lap_limit_subject subject) {
  return subject == LAP_LIMIT_FRAME ? LAP_P95 : LAP_MEAN;
}

bool lap_limits_add(lap_limits *limits, lap_limit limit) {
  LAP_EACH (lap_limit, known, limits->all) {
    if (known->subject != limit.subject || known->part != limit.part ||
        known->statistic != limit.statistic)
      continue;
    *known = limit;
    return true;
  }
  return !limits->names.failed && LAP_APPEND(limits->all, limit);
}

void lap_limits_free(lap_limits *limits) {
  lap_strings_free(&limits->names);
  LAP_RELEASE(limits->all);
}

typedef struct {
  lap_limits *limits;
  const char *file_name;
  lap_error *error;
  lap_text scratch;
} reading;

static bool refuse(const reading *work, lap_json_value key, const char *wanted) {
  return LAP_FAIL(work->error, "in %s, %.*s %s", work->file_name, LAP_STR_ARGS(key.source), wanted);
}

static bool read_number(const reading *work, lap_json_value key, lap_json_value value, int scale,
                        int64_t *number) {
  *number = lap_json_scaled(value, scale, -1);
  return *number >= 0 || refuse(work, key, "must be a number, 0 or more");
}

static bool read_limit(reading *work, lap_json_value key, lap_json_value value, lap_limit limit) {
  return read_number(work, key, value, 6, &limit.most) &&
         (lap_limits_add(work->limits, limit) || LAP_FAIL(work->error, "out of memory"));
}

// A number of milliseconds, or an object of them by statistic.
static bool read_times(reading *work, lap_json_value key, lap_json_value value, lap_limit limit) {
  limit.statistic = lap_default_statistic(limit.subject);
  if (value.type != LAP_JSON_OBJECT) return read_limit(work, key, value, limit);
  bool has_any = false;
  lap_json_iterator members = lap_json_members(value);
  for (lap_json_value name, ms; lap_json_next_member(&members, &name, &ms); has_any = true) {
    if (!lap_parse_statistic(lap_json_str(name, &work->scratch), &limit.statistic))
      return refuse(work, name, "is not mean, max, or a percentile such as p95");
    if (!read_limit(work, name, ms, limit)) return false;
  }
  return has_any || refuse(work, key, "holds no limit");
}

static bool read_parts(reading *work, lap_json_value key, lap_json_value parts,
                       lap_limit_subject subject) {
  if (parts.type != LAP_JSON_OBJECT)
    return refuse(work, key, "must be an object of limits by name");
  lap_json_iterator members = lap_json_members(parts);
  for (lap_json_value name, value; lap_json_next_member(&members, &name, &value);) {
    const lap_string_id part =
        lap_strings_intern(&work->limits->names, lap_json_str(name, &work->scratch));
    if (!read_times(work, name, value, (lap_limit){.subject = subject, .part = part})) return false;
  }
  return true;
}

static bool read_member(reading *work, lap_json_value key, lap_json_value value) {
  static const char *const TIMES[] = {"frame_ms", "gpu_ms", "cpu_ms"};
  for (lap_limit_subject subject = 0; subject < LAP_COUNT_OF(TIMES); subject++)
    if (lap_json_is(key, TIMES[subject]))
      return read_times(work, key, value, (lap_limit){.subject = subject});
  if (lap_json_is(key, "parts")) return read_parts(work, key, value, LAP_LIMIT_PART);
  if (lap_json_is(key, "counters")) return read_parts(work, key, value, LAP_LIMIT_COUNTER);
  if (lap_json_is(key, "overrun_percent"))
    return read_limit(work, key, value, (lap_limit){.subject = LAP_LIMIT_OVERRUNS});
  if (lap_json_is(key, "warm_up_frames"))
    return read_number(work, key, value, 0, &work->limits->warm_up_frames);
  if (lap_json_is(key, "budget_ms"))
    return read_number(work, key, value, 6, &work->limits->budget_ns) &&
           (work->limits->budget_ns || refuse(work, key, "must be above 0"));
  return lap_json_is(key, "comment") ||
         refuse(work, key,
                "is none of budget_ms, warm_up_frames, frame_ms, overrun_percent, gpu_ms, cpu_ms, "
                "parts, counters and comment");
}

static bool read_text(reading *work, lap_str text) {
  lap_json_value document;
  lap_json_fault fault;
  if (!lap_json_parse(text, &document, &fault))
    return LAP_FAIL(work->error, "%s is not JSON: at byte %zu, %s", work->file_name,
                    fault.offset_bytes, fault.cause);
  if (document.type != LAP_JSON_OBJECT)
    return LAP_FAIL(work->error, "%s must hold an object, such as {\"budget_ms\": 16.7}",
                    work->file_name);
  lap_json_iterator members = lap_json_members(document);
  for (lap_json_value key, value; lap_json_next_member(&members, &key, &value);)
    if (!read_member(work, key, value)) return false;
  return work->limits->all.count || work->limits->budget_ns ||
         LAP_FAIL(work->error, "%s holds no limit", work->file_name);
}

// People type this file, so it may have comments and trailing commas. Spaces take their place, and
// a fault keeps its offset.
static void blank_what_json_lacks(char *text) {
  char *comma = NULL;
  for (char *at = text; *at; at++) {
    if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
      const char *end = at[1] == '/' ? at + strcspn(at, "\n") : strstr(at + 2, "*/");
      if (!end) return;
      memset(at, ' ', (size_t)(end - at) + (at[1] == '*' ? 2 : 0));
    }
    if (strchr(" \t\r\n", *at)) continue;
    if (comma && (*at == '}' || *at == ']')) *comma = ' ';
    comma = *at == ',' ? at : NULL;
    if (*at != '"') continue;
    for (at++; *at && *at != '"'; at++) at += at[0] == '\\' && at[1];
    if (!*at) return;
  }
}

bool lap_limits_read(lap_limits *limits, lap_str bytes, const char *file_name, lap_error *error) {
  reading work = {.limits = limits, .file_name = file_name, .error = error};
  lap_lines decoder = {0};
  if (bytes.size) lap_lines_feed(&decoder, bytes);
  lap_lines_feed(&decoder, LAP_STR(""));
  lap_text text = {0};
  lap_text_set(&text, lap_lines_take_all(&decoder));
  if (text.data) blank_what_json_lacks(text.data);
  const bool went_well = read_text(&work, lap_text_view(&text));
  lap_text_free(&text);
  lap_lines_free(&decoder);
  lap_text_free(&work.scratch);
  return went_well;
}
