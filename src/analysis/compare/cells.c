// The words and numbers that the text, the Markdown and the page share.
#include "analysis/compare/output.h"

#include <math.h>

const char *const lap_cell_headings[] = {"", "base", "new", "change", "net", "interval", "verdict"};
const char *const lap_verdict_names[] = {"unchanged", "regressed", "improved",
                                         "new",       "vanished",  "unknown"};
const char *const lap_per_names[] = {"call", "run", "second", "frame"};

void lap_put_duration(lap_text *out, double time_ns) {
  const bool is_short = time_ns > 0 && time_ns < 1e4, is_long = time_ns >= 1e10;
  const double number = time_ns / (is_short ? 1e3 : is_long ? 1e9 : 1e6);
  lap_text_printf(out, "%.*f %s",
                  number >= 100 ? 1
                  : number >= 1 ? 2
                                : 3,
                  number,
                  is_short  ? "µs"
                  : is_long ? "s"
                            : "ms");
}

static void put_change(lap_text *out, double ratio, int decimals) {
  const double percent = (ratio - 1) * 100;
  if (ratio > 1e4)
    lap_text_put(out, "+∞");
  else if (fabs(percent) < (decimals ? 0.05 : 0.5))
    lap_text_printf(out, "%.*f%%", decimals, 0.0);
  else if (!isnan(ratio))
    lap_text_printf(out, "%+.*f%%", percent >= 100 ? 0 : decimals, percent);
}

void lap_put_cell(lap_text *out, const lap_comparison_row *row, lap_cell cell) {
  static const char *const PLACES[][2] = {{"GPU", "GPU view"}, {"CPU", "CPU view"}, {"", ""}};
  static const char *const REASONS[LAP_REASON_COUNT] = {
      NULL,      "within noise", "too small", "as the rest",    "only bursts",
      "too few", "one side",     "stalls",    "through a child"};
  switch (cell) {
  case LAP_CELL_PLACE:
    if (row->kind != LAP_SERIES_TOTAL)
      lap_text_put(out, PLACES[row->side][row->kind == LAP_SERIES_VIEWPORT]);
    break;
  case LAP_CELL_BASE:
  case LAP_CELL_NEW:
    if (!isnan(row->values_ns[cell - LAP_CELL_BASE]))
      lap_put_duration(out, row->values_ns[cell - LAP_CELL_BASE]);
    break;
  case LAP_CELL_CHANGE: put_change(out, row->change.ratio, 1); break;
  case LAP_CELL_OWN:
    if (!isnan(row->own.low)) put_change(out, row->own.ratio, 1);
    break;
  case LAP_CELL_INTERVAL:
    if (isnan(row->own.low)) break;
    put_change(out, row->own.low, 0);
    lap_text_put(out, " … ");
    put_change(out, row->own.high, 0);
    break;
  default:
    if (row->reason == LAP_REASON_STALLS)
      lap_text_printf(out, "%s: ", lap_verdict_names[row->verdict]);
    lap_text_put(out, row->reason ? REASONS[row->reason] : lap_verdict_names[row->verdict]);
  }
}

void lap_put_side_counts(lap_text *out, const lap_comparison *comparison, int side) {
  unsigned long long used = 0, warm_up = 0, others = 0;
  for (uint32_t run = 0; run < comparison->run_count; run++) {
    if (!lap_is_run_of(comparison, run, side)) continue;
    used += comparison->runs[run].used_count;
    warm_up += comparison->runs[run].warm_up_count;
    others += comparison->runs[run].partial_or_split_count;
  }
  if (comparison->runs->per == LAP_PER_FRAME)
    lap_text_printf(out, "%llu frames, without %llu of warm-up and %llu partial or split", used,
                    warm_up, others);
  else
    lap_text_printf(out, "%llu %s", used,
                    comparison->runs->series.items->kind == LAP_SERIES_FUNCTION ? "samples"
                                                                                : "spans");
}

void lap_put_tail(lap_text *out, const lap_tail *tail) {
  if (isnan(tail->p99_ns)) return;
  lap_text_put(out, "p99 ");
  lap_put_duration(out, tail->p99_ns);
  lap_text_put(out, ", max ");
  lap_put_duration(out, tail->max_ns);
  lap_text_printf(out, ", %.1f%% over budget", tail->overrun_percent);
}

void lap_put_legend(lap_text *out, const lap_comparison *comparison) {
  const lap_run *run = comparison->runs;
  const lap_compare_options *options = &comparison->options;
  lap_text_printf(
      out,
      "%s per %s. The net change leaves out bursts, and the change that the other parts share. "
      "It counts past %g%%, if it is %g%% of %s, and its interval (%g%% for all rows together) "
      "excludes 0.",
      run->per == LAP_PER_FRAME ? "Means"
      : run->is_inclusive       ? "Inclusive time"
                                : "Self time",
      lap_per_names[run->per], options->threshold * 100, options->least_share * 100,
      run->per == LAP_PER_FRAME ? "the GPU's or the CPU's work" : "the whole",
      100 - options->risk * 100);
}

uint32_t lap_listed_row_count(const lap_comparison *comparison, size_t most_parts) {
  uint32_t count = comparison->total_count;
  while (count < comparison->rows.count &&
         (count - comparison->total_count < most_parts ||
          comparison->rows.items[count].verdict == LAP_VERDICT_REGRESSED))
    count++;
  return count;
}

void lap_put_unlisted(lap_text *out, const lap_comparison *comparison, uint32_t listed_count) {
  uint32_t counts[LAP_VERDICT_COUNT] = {0};
  for (uint32_t i = listed_count; i < comparison->rows.count; i++)
    counts[comparison->rows.items[i].verdict]++;
  const char *separator = "Not listed: ";
  for (lap_verdict verdict = 0; verdict < LAP_VERDICT_COUNT; verdict++) {
    if (!counts[verdict]) continue;
    lap_text_printf(out, "%s%u %s", separator, counts[verdict], lap_verdict_names[verdict]);
    separator = ", ";
  }
  if (listed_count < comparison->rows.count) lap_text_put(out, "; --top shows them.");
}
