// The frame times of a whole run, of which the table keeps only the spikes.
#include "analysis/report/report.h"

#include <math.h>

enum { MOST_ROWS = 12, BAR_COLUMNS = 24 };

// The first of ..., 1, 1.5, 2, 3, 5, 7, 10, ... after `edge_ns`, of which `stride` are taken at a
// time. The budget is an edge too.
static int64_t next_edge_ns(int64_t edge_ns, int stride, int64_t budget_ns) {
  static const int64_t STEPS[] = {10, 15, 20, 30, 50, 70};
  int64_t unit_ns = 100, next_ns = 0;
  for (size_t i = 0; next_ns <= edge_ns; i += (size_t)stride) {
    for (; i >= LAP_COUNT_OF(STEPS); i -= LAP_COUNT_OF(STEPS)) unit_ns *= 10;
    next_ns = STEPS[i] * unit_ns;
  }
  return edge_ns < budget_ns && budget_ns < next_ns ? budget_ns : next_ns;
}

typedef struct {
  int64_t above_ns, up_to_ns;
  uint64_t count;
} row;

// Returns how many rows have frames, of which `rows` gets the first MOST_ROWS.
static size_t fill_rows(const lap_summary *summary, int stride, row *rows) {
  size_t count = 0;
  row last = {0};
  LAP_EACH (const lap_frame_bin, bin, summary->frame_times) {
    if (!count || bin->frame_ns > last.up_to_ns) {
      do
        last =
            (row){last.up_to_ns, next_edge_ns(last.up_to_ns, stride, summary->frames.budget_ns), 0};
      while (bin->frame_ns > last.up_to_ns);
      count++;
    }
    last.count += bin->count;
    if (count <= MOST_ROWS) rows[count - 1] = last;
  }
  return count;
}

void lap_report_histogram(lap_text *out, const lap_summary *summary,
                          const lap_report_style *style) {
  if (!summary->table->keeps_only_spikes || !summary->frame_times.count) return;
  row rows[MOST_ROWS];
  size_t count;
  for (int stride = 1; (count = fill_rows(summary, stride, rows)) > MOST_ROWS;) stride *= 2;
  const double all = (double)lap_measured_count(&summary->frames);
  lap_text_printf(out, "%sFrame times%s%s                   frames           logarithmic%s\n",
                  LAP_BOLD(style), LAP_PLAIN(style), LAP_DIM(style), LAP_PLAIN(style));
  for (const row *own = rows; own < rows + count; own++) {
    const int64_t budget_ns = summary->frames.budget_ns;
    lap_text_printf(out, "  %7g to %7g ms %12llu %7.3f%%  %s", lap_ns_to_ms(own->above_ns),
                    lap_ns_to_ms(own->up_to_ns), (unsigned long long)own->count,
                    100 * (double)own->count / all,
                    budget_ns != LAP_UNKNOWN_NS && own->above_ns >= budget_ns ? LAP_RED(style)
                                                                              : LAP_CYAN(style));
    lap_text_repeat(out, "█", (size_t)ceil(BAR_COLUMNS * log1p((double)own->count) / log1p(all)));
    lap_text_printf(out, "%s\n", LAP_PLAIN(style));
  }
  lap_text_put_char(out, '\n');
}

void lap_report_histogram_json(lap_json_writer *json, const lap_summary *summary) {
  const lap_distribution *times = &summary->frame_times;
  lap_json_open_array(json, "histogram");
  for (uint32_t i = 0; i < times->count;) {
    lap_frame_bin bin = {lap_to_three_digits(times->items[i].frame_ns), 0};
    for (; i < times->count && lap_to_three_digits(times->items[i].frame_ns) == bin.frame_ns; i++)
      bin.count += times->items[i].count;
    lap_json_open_object(json, NULL);
    lap_json_put_ms(json, "ms", bin.frame_ns);
    lap_json_put_int(json, "count", (int64_t)bin.count);
    lap_json_close_object(json);
  }
  lap_json_close_array(json);
}
