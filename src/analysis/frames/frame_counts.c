// Counts, rates and percentiles of frame time, over frames and gaps together.
#include "analysis/frames/summary.h"

#include <math.h>

static int compare_bins(const void *left, const void *right) {
  const int64_t a_ns = ((const lap_frame_bin *)left)->frame_ns;
  const int64_t b_ns = ((const lap_frame_bin *)right)->frame_ns;
  return (a_ns > b_ns) - (a_ns < b_ns);
}

int64_t lap_distribution_at_ns(const lap_distribution *sorted, uint32_t parts_per_million) {
  uint64_t count = 0;
  LAP_EACH (const lap_frame_bin, bin, *sorted) count += bin->count;
  // In two steps, so that no product overflows.
  const uint64_t rank = count / 1000000 * parts_per_million +
                        (count % 1000000 * parts_per_million + 999999) / 1000000;
  count = 0;
  LAP_EACH (const lap_frame_bin, bin, *sorted)
    if ((count += bin->count) >= rank) return bin->frame_ns;
  return LAP_UNKNOWN_NS;
}

// Sorts by the digits of the times, the lowest first. False if memory runs out.
static bool sort_by_digits(lap_distribution *times) {
  enum { DIGIT_BITS = 11, DIGIT_VALUES = 1 << DIGIT_BITS };
  lap_frame_bin *from = times->items, *to = malloc(times->count * sizeof *to);
  if (!to) return false;
  int64_t least_ns = INT64_MAX, most_ns = INT64_MIN;
  LAP_EACH (const lap_frame_bin, bin, *times) {
    least_ns = LAP_MIN(least_ns, bin->frame_ns);
    most_ns = LAP_MAX(most_ns, bin->frame_ns);
  }
  const uint64_t base = (uint64_t)least_ns;
  for (unsigned shift = 0; shift < 64 && ((uint64_t)most_ns - base) >> shift; shift += DIGIT_BITS) {
    uint32_t places[DIGIT_VALUES + 1] = {0};
    for (uint32_t i = 0; i < times->count; i++)
      places[(((uint64_t)from[i].frame_ns - base) >> shift) % DIGIT_VALUES + 1]++;
    for (uint32_t digit = 1; digit < DIGIT_VALUES; digit++) places[digit] += places[digit - 1];
    for (uint32_t i = 0; i < times->count; i++)
      to[places[(((uint64_t)from[i].frame_ns - base) >> shift) % DIGIT_VALUES]++] = from[i];
    lap_frame_bin *const sorted = to;
    to = from;
    from = sorted;
  }
  if (from != times->items) times->capacity = times->count;
  times->items = from;
  free(to);
  return true;
}

void lap_distribution_sort(lap_distribution *times) {
  enum { LEAST_FOR_DIGITS = 256 };
  if (times->count && (times->count < LEAST_FOR_DIGITS || !sort_by_digits(times)))
    qsort(times->items, times->count, sizeof *times->items, compare_bins);
}

uint64_t lap_summary_gap_overruns(const lap_summary *summary, const lap_gap_totals *gap) {
  const int64_t budget_ns = summary->options.budget_ns;
  if (!budget_ns || budget_ns == gap->budget_ns) return gap->over_budget;
  uint64_t count = 0;
  for (uint32_t i = gap->bins.first; i < gap->bins.first + gap->bins.count; i++)
    if (summary->table->bins.items[i].frame_ns > budget_ns)
      count += summary->table->bins.items[i].count;
  return count ? count : gap->max_ns > budget_ns;
}

typedef struct {
  lap_frame_statistics counted;
  double measured_ns;
} tally;

static void add_stretch(tally *sum, uint64_t frame_count, int64_t budget_ns, int64_t max_ns,
                        int64_t engine_frame) {
  lap_frame_statistics *counted = &sum->counted;
  counted->budget_ns =
      !counted->total || budget_ns == counted->budget_ns ? budget_ns : LAP_UNKNOWN_NS;
  counted->total += frame_count;
  if (max_ns <= counted->max_ns) return;
  counted->max_ns = max_ns;
  counted->worst_engine_frame = engine_frame;
}

static bool add_frame(const lap_summary *summary, tally *sum, const lap_table_frame *frame,
                      lap_distribution *times) {
  const bool is_measured = LAP_IS_MEASURED(frame);
  add_stretch(sum, 1, lap_summary_budget_ns(summary, frame),
              is_measured ? frame->frame_ns : LAP_UNKNOWN_NS, frame->engine_frame);
  sum->counted.duration_ns += (double)frame->frame_ns;
  sum->counted.complete += !frame->partial;
  sum->counted.split += !frame->partial && frame->split;
  sum->counted.over_budget += lap_summary_is_over_budget(summary, frame);
  if (!is_measured) return true;
  sum->measured_ns += (double)frame->frame_ns;
  return LAP_APPEND(*times, (lap_frame_bin){frame->frame_ns, 1});
}

static bool add_gap(const lap_summary *summary, tally *sum, const lap_gap_totals *gap,
                    lap_distribution *times) {
  add_stretch(sum, gap->frames,
              summary->options.budget_ns ? summary->options.budget_ns : gap->budget_ns, gap->max_ns,
              gap->max_engine_frame);
  sum->counted.omitted += gap->frames;
  sum->counted.duration_ns += gap->duration_ns;
  sum->counted.complete += gap->frames - gap->partial;
  sum->counted.split += gap->split;
  sum->counted.over_budget += lap_summary_gap_overruns(summary, gap);
  sum->measured_ns += gap->measured_ns;
  for (uint32_t i = 0; i < gap->bins.count; i++)
    if (!LAP_APPEND(*times, summary->table->bins.items[gap->bins.first + i])) return false;
  return true;
}

bool lap_count_frames(const lap_summary *summary, lap_index_run frames, lap_index_run gaps,
                      lap_distribution *times, lap_frame_statistics *counted) {
  tally sum = {.counted = {.budget_ns = LAP_UNKNOWN_NS,
                           .max_ns = LAP_UNKNOWN_NS,
                           .worst_engine_frame = LAP_UNKNOWN_NS}};
  times->count = 0;
  for (uint32_t i = 0; i < frames.count; i++)
    if (!add_frame(summary, &sum, lap_summary_frame(summary, frames.items[i]), times)) return false;
  for (uint32_t i = 0; i < gaps.count; i++)
    if (!add_gap(summary, &sum, lap_summary_gap(summary, gaps.items[i]), times)) return false;
  lap_distribution_sort(times);
  *counted = sum.counted;
  counted->mean_ns = lap_ratio(sum.measured_ns, lap_measured_count(counted));
  counted->fps = sum.measured_ns > 0 ? 1e9 / counted->mean_ns : NAN;
  counted->low_1_percent_fps = lap_low_1_percent_fps(times);
  counted->p50_ns = lap_distribution_at_ns(times, 500000);
  counted->p95_ns = lap_distribution_at_ns(times, 950000);
  counted->p99_ns = lap_distribution_at_ns(times, 990000);
  return true;
}
