#include "analysis/check/check.h"
#include "base/decimal.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/reporting.h"
#include "cli/terminal.h"
#include "os/files.h"

#include <errno.h>

typedef struct {
  lap_report_settings report;
  lap_words times[LAP_LIMIT_COUNTER + 1];     // by subject
  int64_t overrun_millionths, warm_up_frames; // negative unless given
  const char *budget_file, *junit;
  bool is_forced;
} settings;

static const char *const TIME_OPTIONS[] = {"--frame", "--gpu", "--cpu", "--part", "--counter"};

// [STATISTIC:]MS, after NAME= for a part or a counter.
static bool parse_limit(const char *text, lap_limits *limits, lap_limit *limit) {
  if (limit->subject >= LAP_LIMIT_PART) {
    const char *sign = strrchr(text, '=');
    if (!sign || sign == text) return false;
    limit->part = lap_strings_intern(&limits->names, (lap_str){text, (size_t)(sign - text)});
    text = sign + 1;
  }
  const lap_str statistic = {text, strcspn(text, ":=")};
  limit->statistic = lap_default_statistic(limit->subject);
  if (text[statistic.size]) {
    if (!lap_parse_statistic(statistic, &limit->statistic)) return false;
    text += statistic.size + 1;
  }
  if (limit->subject == LAP_LIMIT_COUNTER)
    return lap_decimal_parse(lap_str_of(text), 6, &limit->most) && limit->most >= 0;
  return lap_parse_time_ns(text, 6, &limit->most) && limit->most >= 0;
}

static bool read_budget_file(const char *path, lap_limits *limits, lap_error *error) {
  lap_text text = {0};
  const bool went_well = lap_read_file(path, &text)
                             ? lap_limits_read(limits, lap_text_view(&text), path, error)
                             : LAP_FAIL(error, "cannot read %s: %s", path, strerror(errno));
  lap_text_free(&text);
  return went_well;
}

// The flags come last, so that they replace the file's limits.
static bool gather_limits(const settings *wanted, lap_limits *limits, lap_error *error) {
  if (wanted->budget_file && !read_budget_file(wanted->budget_file, limits, error)) return false;
  if (wanted->report.budget_ns) limits->budget_ns = wanted->report.budget_ns;
  if (wanted->warm_up_frames >= 0) limits->warm_up_frames = wanted->warm_up_frames;
  bool has_memory = wanted->overrun_millionths < 0 ||
                    lap_limits_add(limits, (lap_limit){.subject = LAP_LIMIT_OVERRUNS,
                                                       .most = wanted->overrun_millionths});
  for (lap_limit_subject subject = 0; subject <= LAP_LIMIT_COUNTER; subject++)
    LAP_EACH (const char *, text, wanted->times[subject]) {
      lap_limit limit = {.subject = subject};
      const char *name = subject == LAP_LIMIT_PART ? "NAME=" : "";
      const bool is_valid = parse_limit(*text, limits, &limit);
      if (!is_valid && subject == LAP_LIMIT_COUNTER)
        return LAP_FAIL(
            error,
            "--counter takes a limit such as draws=500 or upload_bytes=max:1000000, not '%s'",
            *text);
      if (!is_valid)
        return LAP_FAIL(
            error, "%s takes a limit such as %s4, %smean:4, %sp99:8.5 or %smax:500us, not '%s'",
            TIME_OPTIONS[subject], name, name, name, name, *text);
      has_memory &= lap_limits_add(limits, limit);
    }
  return has_memory || LAP_FAIL(error, "out of memory");
}

static int print_check(const lap_check *check, const char *path, const settings *wanted) {
  lap_text out = {0};
  lap_error error = {0};
  if (wanted->junit) {
    lap_check_junit(&out, check, path);
    lap_save_result(wanted->junit, &out, &error);
    lap_text_clear(&out);
  }
  if (wanted->report.json)
    lap_check_json(&out, check);
  else if (!wanted->junit || strcmp(wanted->junit, "-") != 0)
    lap_check_text(&out, check, lap_output_columns(), lap_output_has_colour());
  const int status = lap_print_result(&out);
  if (!wanted->report.json) lap_print_warnings(&check->summary->warnings);
  if (lap_error_is_set(&error)) return lap_print_error("%s", error.message);
  return status == LAP_EXIT_OK && check->failure_count ? LAP_EXIT_CHECK_FAILED : status;
}

static int check_file(const char *path, const settings *wanted) {
  if (wanted->junit && wanted->report.json && strcmp(wanted->junit, "-") == 0)
    return lap_print_error("--json and --junit - both need standard output");
  if (wanted->junit &&
      (lap_is_same_file(path, wanted->junit) ||
       (wanted->budget_file && lap_is_same_file(wanted->budget_file, wanted->junit))))
    return lap_print_error("%s is an input, and --junit would replace it. Choose another name",
                           wanted->junit);
  int status = lap_guard_output(wanted->junit, LAP_FILE_OTHER, wanted->is_forced);
  if (status != LAP_GO_ON) return status;
  lap_limits limits = {0};
  lap_analysis analysis = {0};
  lap_summary summary = {0};
  lap_check check = {0};
  lap_error error = {0};
  const int64_t segment_id = wanted->report.segment_id;
  status = gather_limits(wanted, &limits, &error)
               ? lap_load_frames(&analysis, path, (lap_detail)wanted->report.detail)
               : lap_print_error("%s", error.message);
  if (status == LAP_GO_ON && analysis.trace) {
    lap_frame_table *table = analysis.trace->frames;
    status = lap_skip_warm_up(table, limits.warm_up_frames) &&
                     lap_summarize(&summary, table,
                                   &(lap_summary_options){limits.budget_ns, segment_id >= 0,
                                                          segment_id, 0}) &&
                     lap_check_run(&check, &summary, &limits)
                 ? print_check(&check, path, wanted)
                 : lap_print_error("out of memory");
  }
  lap_check_free(&check);
  lap_summary_free(&summary);
  lap_analysis_close(&analysis);
  lap_limits_free(&limits);
  return status;
}

int lap_check_command(char **words) {
  settings wanted = {
      .report = LAP_DEFAULT_REPORT_SETTINGS, .overrun_millionths = -1, .warm_up_frames = -1};
  const lap_option options[] = {
      {"--budget", "MS", LAP_OPTION_MILLISECONDS, &wanted.report.budget_ns,
       "A frame's budget. Alone, 95% of frames must be within it"},
      {"--overruns", "PERCENT", LAP_OPTION_PERCENT, &wanted.overrun_millionths,
       "How many frames may be over budget"},
      {"--frame", "[STAT:]MS", LAP_OPTION_LIST, &wanted.times[LAP_LIMIT_FRAME],
       "Limit frame time. STAT is mean, max or a percentile (p95)"},
      {"--gpu", "[STAT:]MS", LAP_OPTION_LIST, &wanted.times[LAP_LIMIT_GPU],
       "Limit the GPU's busy time (mean)"},
      {"--cpu", "[STAT:]MS", LAP_OPTION_LIST, &wanted.times[LAP_LIMIT_CPU],
       "Limit the time in frame callbacks (mean)"},
      {"--part", "NAME=[STAT:]MS", LAP_OPTION_LIST, &wanted.times[LAP_LIMIT_PART],
       "Limit a pass, scope or viewport (mean); # in NAME is any id"},
      {"--counter", "NAME=[STAT:]N", LAP_OPTION_LIST, &wanted.times[LAP_LIMIT_COUNTER],
       "Limit a counter, such as draws, in a frame (mean)"},
      {"--limits", "FILE", LAP_OPTION_TEXT, &wanted.budget_file, "Take limits from a budget file"},
      {"--warm-up", "N", LAP_OPTION_INTEGER, &wanted.warm_up_frames,
       "Leave out the first N frames of each segment (0)"},
      {"--segment", "N", LAP_OPTION_INTEGER, &wanted.report.segment_id, "Check one segment"},
      {"--detail", LAP_DETAIL_WORDS, LAP_OPTION_CHOICE, &wanted.report.detail,
       "Divide GPU time more coarsely than it was recorded"},
      {"--junit", "FILE", LAP_OPTION_TEXT, &wanted.junit, "Also write the result as JUnit XML"},
      {"--force", NULL, LAP_OPTION_FLAG, &wanted.is_forced,
       "Let --junit replace a capture or trace"},
      {"--json", NULL, LAP_OPTION_FLAG, &wanted.report.json, "Print the result as JSON"},
  };
  const lap_syntax syntax = {"check",
                             "FILE",
                             "Checks a capture against limits, and ends with status 1 if one is "
                             "exceeded or cannot be checked.",
                             options,
                             LAP_COUNT_OF(options),
                             1,
                             1};
  lap_arguments arguments;
  int status = lap_parse_arguments(&syntax, words, &arguments);
  if (status == LAP_GO_ON) status = check_file(arguments.operands.items[0], &wanted);
  for (size_t i = 0; i < LAP_COUNT_OF(wanted.times); i++) LAP_RELEASE(wanted.times[i]);
  LAP_RELEASE(arguments.operands);
  return status;
}
