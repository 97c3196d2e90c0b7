// Finds the frames of one run in which a total or a part took far longer than usual.
#include "analysis/compare/run.h"

#include <math.h>

// A frame that misses one refresh takes twice as long, so the line is a little below that.
#define STALL_RATIO 1.75
// Of the usual frame. A smaller excess is the jitter of a small part.
#define LEAST_EXCESS 0.05

enum { TOTAL_COUNT = 1 + LAP_SIDE_COUNT };

static int64_t total_of(const lap_table_frame *frame, int total) {
  return total ? frame->total_ns[total - 1] : frame->frame_ns;
}

static double median_of(lap_distribution *times) {
  lap_distribution_sort(times);
  return times->count ? (double)lap_distribution_at_ns(times, 500000) : NAN;
}

static bool gather_frame_times(lap_run *run, const lap_summary *summary,
                               const lap_stretches *stretches) {
  LAP_EACH (const lap_stretch, each, *stretches) {
    if (each->is_gap) {
      const lap_gap_totals *gap = lap_summary_gap(summary, each->index);
      run->over_budget_count += lap_summary_gap_overruns(summary, gap);
      for (uint32_t i = 0; i < gap->bins.count; i++)
        if (!LAP_APPEND(run->frame_times, summary->table->bins.items[gap->bins.first + i]))
          return false;
    } else if (each->frame_count) {
      const lap_table_frame *frame = lap_summary_frame(summary, each->index);
      run->over_budget_count += lap_summary_is_over_budget(summary, frame);
      if (!LAP_APPEND(run->frame_times, (lap_frame_bin){frame->frame_ns, 1})) return false;
    }
  }
  run->usual_frame_ns = median_of(&run->frame_times);
  return true;
}

// The median of the example frames, or the mean of a series without any.
static bool find_usual(const lap_series *series, lap_distribution *scratch, double *usual_ns) {
  scratch->count = 0;
  LAP_EACH (const float, time_ns, series->examples_ns)
    if (!isnan(*time_ns) && !LAP_APPEND(*scratch, (lap_frame_bin){(int64_t)*time_ns, 1}))
      return false;
  *usual_ns = scratch->count ? median_of(scratch) : lap_batches_value(&series->batches);
  return true;
}

// Splitting makes a frame slower, so split frames are held against each other.
static bool find_usual_of_split(const lap_summary *summary, const lap_stretches *stretches,
                                int total, lap_distribution *scratch, double *usual_ns) {
  scratch->count = 0;
  LAP_EACH (const lap_stretch, each, *stretches) {
    if (each->frame_count) continue;
    const int64_t time_ns = total_of(lap_summary_frame(summary, each->index), total);
    if (time_ns != LAP_UNKNOWN_NS && !LAP_APPEND(*scratch, (lap_frame_bin){time_ns, 1}))
      return false;
  }
  *usual_ns = median_of(scratch);
  return true;
}

static bool note_frame(const lap_run *run, lap_series *series, uint64_t position, double time_ns,
                       double usual_ns) {
  if (!(time_ns > STALL_RATIO * usual_ns) ||
      time_ns - usual_ns < LEAST_EXCESS * run->usual_frame_ns)
    return true;
  lap_stall *last = series->stalls.count ? &series->stalls.items[series->stalls.count - 1] : NULL;
  if (!last || last->position + last->frame_count < position)
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an array with room has items
    return LAP_APPEND(series->stalls, (lap_stall){position, 1, time_ns, usual_ns}) != 0;
  last->frame_count++;
  if (time_ns - usual_ns > last->time_ns - last->usual_ns)
    last->time_ns = time_ns, last->usual_ns = usual_ns;
  return true;
}

static bool note_parts(lap_run *run, const lap_frame_table *table, lap_part_run parts,
                       const lap_series_places *places, uint64_t position, const double *usual_ns) {
  for (const lap_part *part = table->parts.items + parts.first; parts.count--; part++) {
    const lap_string_id name =
        lap_strings_intern(&run->names, lap_frame_table_name(table, part->name));
    const uint32_t place = name < places->capacity ? places->items[name] : 0;
    if (place && !note_frame(run, &run->series.items[place - 1], position,
                             (double)part->duration_ns, usual_ns[place - 1]))
      return false;
  }
  return true;
}

bool lap_find_stalls(lap_run *run, const lap_summary *summary, const lap_stretches *stretches,
                     const lap_series_places parts[LAP_SIDE_COUNT]) {
  lap_distribution scratch = {0};
  double *usual_ns = calloc(run->series.count, sizeof *usual_ns), split_ns[TOTAL_COUNT] = {0};
  bool has_memory = usual_ns && gather_frame_times(run, summary, stretches);
  for (uint32_t i = 0; has_memory && i < run->series.count; i++)
    has_memory = find_usual(&run->series.items[i], &scratch, &usual_ns[i]) &&
                 (i >= TOTAL_COUNT ||
                  find_usual_of_split(summary, stretches, (int)i, &scratch, &split_ns[i]));
  uint64_t position = 0;
  for (uint32_t i = 0; has_memory && i < stretches->count; i++) {
    const lap_stretch *each = &stretches->items[i];
    if (each->is_gap) {
      position += lap_summary_gap(summary, each->index)->frames;
      continue;
    }
    const lap_table_frame *frame = lap_summary_frame(summary, each->index);
    for (int total = 0; total < TOTAL_COUNT; total++)
      if (total_of(frame, total) != LAP_UNKNOWN_NS)
        has_memory &=
            note_frame(run, &run->series.items[total], position, (double)total_of(frame, total),
                       frame->split ? fmax(split_ns[total], usual_ns[total]) : usual_ns[total]);
    for (lap_side side = 0; !frame->split && side < LAP_SIDE_COUNT; side++)
      if (frame->parts[side].count && lap_frame_has_times(frame, side))
        has_memory &=
            note_parts(run, summary->table, frame->parts[side], &parts[side], position, usual_ns);
    position++;
  }
  free(usual_ns);
  free(scratch.items);
  return has_memory;
}
