#include "analysis/report/report.h"

#include <math.h>

enum { ROWS = 3, STEPS_PER_ROW = 8, AXIS_COLUMNS = 11, MOST_BARS = 120 };

// The longest frame of its stretch, so that no spike is averaged away.
typedef struct {
  int64_t frame_ns;
  bool is_over_budget;
} bar;

// Each measured frame of the run has the same width, so a gap reaches over many bars.
static void fill_bars(const lap_summary *summary, bar *bars, size_t bar_count) {
  const double bars_a_frame = (double)bar_count / (double)lap_measured_count(&summary->frames);
  uint64_t place = 0;
  for (uint32_t frames = 0, gaps = 0;
       frames < summary->measured.count || gaps < summary->gaps.count;) {
    const lap_gap_totals *gap =
        gaps < summary->gaps.count ? lap_summary_gap(summary, summary->gaps.items[gaps]) : NULL;
    bar own;
    const size_t first = (size_t)((double)place * bars_a_frame + 1e-9);
    if (gap &&
        (frames == summary->measured.count || gap->next_frame <= summary->measured.items[frames])) {
      gaps++;
      if (!gap->measured) continue;
      own = (bar){gap->max_ns, lap_summary_gap_overruns(summary, gap) > 0};
      place += gap->measured;
    } else {
      const lap_table_frame *frame = lap_summary_frame(summary, summary->measured.items[frames++]);
      own = (bar){frame->frame_ns, lap_summary_is_over_budget(summary, frame)};
      place++;
    }
    for (size_t i = first; i < bar_count && (double)i <= (double)(place - 1) * bars_a_frame + 1e-9;
         i++)
      bars[i] = (bar){LAP_MAX(bars[i].frame_ns, own.frame_ns),
                      bars[i].is_over_budget || own.is_over_budget};
  }
}

void lap_report_plot(lap_text *out, const lap_summary *summary, const lap_report_style *style) {
  static const char *const BLOCKS[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  bar bars[MOST_BARS] = {0};
  const size_t bar_count = (size_t)LAP_MIN(LAP_MIN(style->columns - AXIS_COLUMNS, MOST_BARS),
                                           lap_measured_count(&summary->frames));
  // One huge frame would flatten all others, so it runs off the top.
  const lap_frame_statistics *frames = &summary->frames;
  const double top_ns =
      fmax(fmin((double)frames->max_ns, 3.0 * (double)frames->p95_ns), (double)frames->budget_ns);
  if (bar_count < 2 || top_ns <= 0) return;
  fill_bars(summary, bars, bar_count);
  for (int row = ROWS - 1; row >= 0; row--) {
    if (row == ROWS - 1 || row == 0)
      lap_text_printf(out, "%s%6.*f ms %s%s", LAP_DIM(style), row && top_ns < 1e9,
                      row ? top_ns / 1e6 : 0,
                      !row                              ? "┘"
                      : top_ns < (double)frames->max_ns ? "↑"
                                                        : "┐",
                      LAP_PLAIN(style));
    else
      lap_text_printf(out, "%s%9s │%s", LAP_DIM(style), "", LAP_PLAIN(style));
    for (size_t i = 0; i < bar_count; i++) {
      const int steps =
          (int)fmax(round((double)bars[i].frame_ns / top_ns * ROWS * STEPS_PER_ROW), 1) -
          row * STEPS_PER_ROW;
      if (i == 0 || bars[i].is_over_budget != bars[i - 1].is_over_budget)
        lap_text_put(out, bars[i].is_over_budget ? LAP_RED(style) : LAP_CYAN(style));
      lap_text_put(out, BLOCKS[LAP_MIN(LAP_MAX(steps, 0), STEPS_PER_ROW)]);
    }
    while (out->size && out->data[out->size - 1] == ' ') lap_text_truncate(out, out->size - 1);
    lap_text_printf(out, "%s\n", LAP_PLAIN(style));
  }
}
