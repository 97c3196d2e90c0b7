#include "analysis/check/check.h"

#include "base/decimal.h"
#include "base/name_pattern.h"

#include <math.h>

typedef struct {
  lap_check *check;
  const lap_summary *summary;
  const lap_frame_table *table;
  bool *is_chosen; // by name id: the parts that the current limit is on
  lap_distribution times;
  lap_text pattern;
  bool has_memory;
} checking;

bool lap_skip_warm_up(lap_frame_table *table, int64_t frame_count) {
  int64_t *seen = calloc(table->segments.count + 1, sizeof *seen);
  if (!seen) return false;
  uint32_t gap = 0;
  for (uint32_t i = 0; i < table->frames.count; i++) {
    for (; gap < table->gaps.count && table->gaps.items[gap].next_frame <= i; gap++)
      seen[table->gaps.items[gap].segment] += (int64_t)table->gaps.items[gap].frames;
    lap_table_frame *frame = &table->frames.items[i];
    if (seen[frame->segment]++ < frame_count) frame->partial = true;
  }
  free(seen);
  return true;
}

void lap_check_put_value(lap_text *out, const lap_limit *limit, double value) {
  if (isnan(value)) {
    lap_text_put(out, "unknown");
    return;
  }
  // More digits where fewer would hide which side of the limit it is on.
  const double step = fabs(value - (double)limit->most) < 1000 || value < 10000 ? 1 : 1000;
  lap_decimal_append(out, (int64_t)fmin(round(value / step) * step, 9e18), 6);
  lap_text_put(out, limit->subject == LAP_LIMIT_OVERRUNS  ? "%"
                    : limit->subject == LAP_LIMIT_COUNTER ? ""
                                                          : " ms");
}

// Returns NULL if memory runs out.
static lap_check_result *add_result(checking *work, const lap_limit *limit, const char *what,
                                    lap_str name) {
  lap_check_result *result = LAP_PUSH(work->check->results);
  work->has_memory &= result != NULL;
  if (!result) return NULL;
  *result = (lap_check_result){.limit = *limit, .value = NAN};
  if (limit->subject != LAP_LIMIT_OVERRUNS) {
    lap_put_statistic(&result->name, limit->statistic);
    lap_text_put(&result->name, " of ");
  }
  lap_text_put(&result->name, what);
  lap_text_append(&result->name, name);
  if (!lap_measured_count(&work->summary->frames))
    lap_text_put(&result->reason,
                 work->summary->frames.total
                     ? "the capture has no timed frames: each is partial, split or warm-up"
                     : "the capture has no timed frames");
  return result;
}

static void fail(lap_check_result *result, const char *reason) {
  if (result && !result->reason.size) lap_text_put(&result->reason, reason);
}

static void judge(lap_check_result *result, double value) {
  if (!result || result->reason.size) return;
  result->value = round(value);
  if (result->value <= (double)result->limit.most) return;
  lap_check_put_value(&result->reason, &result->limit, value);
  lap_text_put(&result->reason, " is over the limit of ");
  lap_check_put_value(&result->reason, &result->limit, (double)result->limit.most);
}

static void check_frames(checking *work, const lap_limit *limit) {
  const lap_summary *summary = work->summary;
  const lap_frame_statistics *frames = &summary->frames;
  const bool is_of_overruns = limit->subject == LAP_LIMIT_OVERRUNS;
  lap_check_result *result =
      add_result(work, limit, is_of_overruns ? "frames over budget" : "frame time", LAP_STR(""));
  if (is_of_overruns)
    judge(result, lap_overrun_percent(frames) * 1e6);
  else
    judge(result, limit->statistic == LAP_MEAN ? frames->mean_ns
                  : limit->statistic == LAP_MAXIMUM
                      ? (double)frames->max_ns
                      : (double)lap_distribution_at_ns(&summary->frame_times, limit->statistic));
  if (summary->latency.keeps_growing)
    fail(result, "the GPU falls ever further behind the program (gpu_backlog)");
}

static int64_t time_in(const checking *work, const lap_table_frame *frame, lap_side side,
                       bool is_total) {
  if (is_total || !lap_frame_has_times(frame, side)) return frame->total_ns[side];
  int64_t sum_ns = 0;
  for (uint32_t i = 0; i < frame->parts[side].count; i++) {
    const lap_part *part = &work->table->parts.items[frame->parts[side].first + i];
    if (work->is_chosen[part->name] && __builtin_add_overflow(sum_ns, part->duration_ns, &sum_ns))
      return INT64_MAX;
  }
  return sum_ns;
}

static void judge_side(checking *work, lap_check_result *result, lap_side side, double mean_ns) {
  if (!result) return;
  work->times.count = 0;
  LAP_EACH (const uint32_t, index, work->summary->measured) {
    const int64_t time_ns = time_in(work, lap_summary_frame(work->summary, *index), side,
                                    result->limit.subject != LAP_LIMIT_PART);
    if (time_ns != LAP_UNKNOWN_NS)
      work->has_memory &= LAP_APPEND(work->times, (lap_frame_bin){time_ns, 1}) != 0;
  }
  if (isnan(mean_ns) || (!work->times.count && !work->summary->gaps.count))
    fail(result, side == LAP_SIDE_GPU
                     ? "no measured frame has GPU times"
                     : "the capture has no total of CPU time; limit its scopes by name");
  if (result->limit.statistic != LAP_MEAN && work->summary->gaps.count)
    fail(result, "the capture keeps only spikes, so only the mean of this figure is known");
  lap_distribution_sort(&work->times);
  judge(result, result->limit.statistic == LAP_MEAN
                    ? mean_ns
                    : (double)lap_distribution_at_ns(&work->times, result->limit.statistic));
}

static bool fits(checking *work, lap_str wanted, lap_str name) {
  if (lap_str_equal(wanted, name)) return true;
  if (!wanted.size || !memchr(wanted.data, '#', wanted.size)) return false;
  lap_name_pattern(&work->pattern, name);
  return lap_str_equal(wanted, lap_text_view(&work->pattern));
}

static bool fitted_formerly(checking *work, lap_str wanted, lap_string_id part) {
  LAP_EACH (const lap_rename, rename, work->table->renames)
    if (rename->name == part &&
        fits(work, wanted, lap_frame_table_name(work->table, rename->former)))
      return true;
  return false;
}

// Returns whether the side has such a part.
static bool check_part(checking *work, const lap_limit *limit, lap_side side, lap_str wanted) {
  bool is_found = false;
  double mean_ns = 0;
  memset(work->is_chosen, 0, work->table->names.entries.count + 1);
  LAP_EACH (const lap_part_mean, part, work->summary->sides[side].parts) {
    if (!fits(work, wanted, part->name) && !fitted_formerly(work, wanted, part->id)) continue;
    is_found = work->is_chosen[part->id] = true;
    mean_ns += part->mean_ns;
  }
  if (is_found)
    judge_side(work, add_result(work, limit, side == LAP_SIDE_GPU ? "GPU " : "CPU ", wanted), side,
               mean_ns);
  return is_found;
}

static bool check_viewports(checking *work, const lap_limit *limit, lap_side side, lap_str wanted) {
  lap_readings all = {0};
  LAP_EACH (const lap_viewport_totals, viewport, work->summary->viewports) {
    if (!viewport->name || !fits(work, wanted, lap_frame_table_name(work->table, viewport->name)))
      continue;
    all.count += viewport->readings[side].count;
    all.sum_ns += viewport->readings[side].sum_ns;
    all.max_ns = LAP_MAX(all.max_ns, viewport->readings[side].max_ns);
  }
  if (!all.count) return false;
  lap_check_result *result =
      add_result(work, limit, side == LAP_SIDE_GPU ? "GPU viewport " : "CPU viewport ", wanted);
  if (limit->statistic % LAP_MAXIMUM)
    fail(result, "a viewport's readings have a mean and a max, and no percentiles");
  judge(result,
        limit->statistic == LAP_MEAN ? lap_ratio(all.sum_ns, all.count) : (double)all.max_ns);
  return true;
}

static bool check_on_side(checking *work, const lap_limit *limit, lap_side side, lap_str name) {
  return check_part(work, limit, side, name) || check_viewports(work, limit, side, name);
}

static void explain_absence(const checking *work, lap_check_result *result) {
  enum { MOST_LISTED = 4 };
  if (!result || result->reason.size) return;
  fail(result, "the capture has no part of that name");
  const char *separator = ". It has ";
  for (lap_side side = 0; side < LAP_SIDE_COUNT; side++)
    for (uint32_t i = 0; i < LAP_MIN(work->summary->sides[side].parts.count, MOST_LISTED);
         i++, separator = ", ")
      lap_text_printf(&result->reason, "%s'%.*s'", separator,
                      LAP_STR_ARGS(work->summary->sides[side].parts.items[i].name));
  if (*separator == ',') lap_text_put(&result->reason, "; gpulap report lists all");
}

static void check_named(checking *work, const lap_limit *limit, lap_str name) {
  bool is_found = false;
  for (lap_side side = 0; side < LAP_SIDE_COUNT; side++)
    is_found |= check_on_side(work, limit, side, name);
  for (lap_side side = 0; side < LAP_SIDE_COUNT && !is_found; side++) {
    const size_t size = strlen(lap_side_names[side]) + 1;
    is_found = lap_str_starts_with(name, lap_side_names[side]) && name.size > size &&
               name.data[size - 1] == ':' &&
               check_on_side(work, limit, side, (lap_str){name.data + size, name.size - size});
  }
  if (!is_found) explain_absence(work, add_result(work, limit, "", name));
}

// Splitting changes no count, so split frames count too.
static void check_counter(checking *work, const lap_limit *limit, lap_str name) {
  const lap_summary *summary = work->summary;
  const lap_counter_summary *counter = lap_summary_counter(summary, name);
  lap_check_result *result = add_result(work, limit, "", name);
  if (!result) return;
  if (!counter) {
    fail(result, "the capture has no counter of that name; gpulap report --json lists them");
    return;
  }
  double sum = 0;
  work->times.count = 0;
  LAP_EACH (const uint32_t, index, summary->chosen) {
    const lap_table_frame *frame = lap_summary_frame(summary, *index);
    const double value = lap_frame_counter(work->table, frame, counter->id);
    if (frame->partial || isnan(value)) continue;
    sum += value;
    work->has_memory &=
        LAP_APPEND(work->times,
                   (lap_frame_bin){(int64_t)fmax(fmin(round(value * 1e6), 9e18), -9e18), 1}) != 0;
  }
  lap_distribution_sort(&work->times);
  if (summary->gaps.count && limit->statistic % LAP_MAXIMUM)
    fail(result,
         "the capture keeps only spikes, so only the mean and the max of a counter are known");
  else if (summary->gaps.count)
    judge(result,
          1e6 * (limit->statistic ? counter->max : lap_ratio(counter->total, counter->frames)));
  else if (!work->times.count)
    fail(result, "no whole frame has that counter");
  else
    judge(result, limit->statistic ? (double)lap_distribution_at_ns(&work->times, limit->statistic)
                                   : 1e6 * sum / work->times.count);
}

static void check_budget(checking *work, const lap_limits *limits) {
  LAP_EACH (const lap_limit, limit, limits->all)
    if (!limits->budget_ns || limit->subject == LAP_LIMIT_FRAME ||
        limit->subject == LAP_LIMIT_OVERRUNS)
      return;
  const lap_frame_statistics *frames = &work->summary->frames;
  if (frames->budget_ns == LAP_UNKNOWN_NS && frames->total) // each frame has its own
    check_frames(work, &(lap_limit){.subject = LAP_LIMIT_OVERRUNS,
                                    .most = (LAP_MAXIMUM - LAP_P95) * INT64_C(100)});
  else
    check_frames(work, &(lap_limit){.subject = LAP_LIMIT_FRAME,
                                    .statistic = LAP_P95,
                                    .most = frames->total       ? frames->budget_ns
                                            : limits->budget_ns ? limits->budget_ns
                                                                : LAP_DEFAULT_BUDGET_NS});
}

// The GPU skips an invalid submit, so the times are those of a program that does less than it
// should.
static void check_submits(checking *work, const lap_limit *limit) {
  const lap_program_errors *errors = &work->table->errors;
  const uint64_t count = lap_program_errors_count(errors, LAP_ERROR_INVALID_SUBMIT);
  lap_check_result *result = count ? LAP_PUSH(work->check->results) : NULL;
  work->has_memory &= result || !count;
  if (!result) return;
  *result = (lap_check_result){.limit = *limit, .value = (double)count * 1e6};
  const lap_program_error *cause = errors->items;
  while (cause->kind == LAP_ERROR_EXCEPTION) cause++;
  lap_text_put(&result->name, "invalid submits");
  lap_text_printf(&result->reason, "the GPU skipped %llu, so the times mean nothing. First %s: %s",
                  (unsigned long long)count, lap_program_error_words[cause->kind],
                  lap_text_c_string(&cause->message));
}

static void check_limit(checking *work, const lap_limits *limits, const lap_limit *limit) {
  const lap_side side = limit->subject == LAP_LIMIT_GPU ? LAP_SIDE_GPU : LAP_SIDE_CPU;
  switch (limit->subject) {
  case LAP_LIMIT_FRAME:
  case LAP_LIMIT_OVERRUNS: check_frames(work, limit); break;
  case LAP_LIMIT_PART:
    check_named(work, limit, lap_strings_get(&limits->names, limit->part));
    break;
  case LAP_LIMIT_COUNTER:
    check_counter(work, limit, lap_strings_get(&limits->names, limit->part));
    break;
  case LAP_LIMIT_INVALID_SUBMITS: check_submits(work, limit); break;
  case LAP_LIMIT_GPU:
  case LAP_LIMIT_CPU:
    judge_side(work,
               add_result(work, limit, side == LAP_SIDE_GPU ? "GPU busy time" : "time in callbacks",
                          LAP_STR("")),
               side, work->summary->sides[side].mean_total_ns);
  }
}

bool lap_check_run(lap_check *check, const lap_summary *summary, const lap_limits *limits) {
  *check = (lap_check){.summary = summary};
  checking work = {.check = check,
                   .summary = summary,
                   .table = summary->table,
                   .has_memory = true,
                   .is_chosen = calloc(summary->table->names.entries.count + 1, sizeof(bool))};
  if (!work.is_chosen) return false;
  check_limit(&work, limits, &(lap_limit){.subject = LAP_LIMIT_INVALID_SUBMITS});
  check_budget(&work, limits);
  LAP_EACH (const lap_limit, limit, limits->all) check_limit(&work, limits, limit);
  LAP_EACH (const lap_check_result, result, check->results) {
    check->failure_count += result->reason.size > 0;
    work.has_memory &= !result->name.failed && !result->reason.failed;
  }
  work.has_memory &= !work.pattern.failed;
  free(work.is_chosen);
  free(work.times.items);
  lap_text_free(&work.pattern);
  return work.has_memory;
}

void lap_check_free(lap_check *check) {
  LAP_EACH (lap_check_result, result, check->results) {
    lap_text_free(&result->name);
    lap_text_free(&result->reason);
  }
  LAP_RELEASE(check->results);
}
