// The longest frames, and the parts that were longer in them than usual.
#include "analysis/frames/summary.h"
#include "base/statistics.h"

// Smaller growth is noise, or no part of the story.
#define LEAST_GROWTH_NS (200 * LAP_US_NS)
enum { LEAST_GROWTH_PERCENT_OF_EXCESS = 5 };

static void pick_longest(lap_summary *summary) {
  LAP_EACH (const uint32_t, index, summary->measured) {
    const int64_t frame_ns = lap_summary_frame(summary, *index)->frame_ns;
    // Of the frames around a spike, none need be among the longest of the run.
    if (summary->gaps.count &&
        !lap_summary_is_over_budget(summary, lap_summary_frame(summary, *index)))
      continue;
    uint32_t at = summary->worst_count;
    for (; at > 0 && lap_summary_frame(summary, summary->worst[at - 1].frame)->frame_ns < frame_ns;
         at--)
      if (at < LAP_WORST_FRAME_COUNT) summary->worst[at] = summary->worst[at - 1];
    if (at == LAP_WORST_FRAME_COUNT) continue;
    summary->worst[at] = (lap_worst_frame){.frame = *index};
    summary->worst_count += summary->worst_count < LAP_WORST_FRAME_COUNT;
  }
}

static void add_growth(lap_worst_frame *worst, lap_growth growth) {
  uint32_t at = worst->growth_count;
  for (; at > 0 && worst->growths[at - 1].growth_ns < growth.growth_ns; at--)
    if (at < LAP_MOST_GROWTHS) worst->growths[at] = worst->growths[at - 1];
  if (at == LAP_MOST_GROWTHS) return;
  worst->growths[at] = growth;
  worst->growth_count += worst->growth_count < LAP_MOST_GROWTHS;
}

// Over the side's frames; a frame without the part counts as 0.
static int64_t median_ns_of(const lap_summary *summary, lap_side side, lap_string_id name,
                            int64_t *scratch_ns) {
  size_t count = 0;
  LAP_EACH (const uint32_t, index, summary->sides[side].frames) {
    const lap_part_run run = lap_summary_frame(summary, *index)->parts[side];
    scratch_ns[count] = 0;
    for (uint32_t i = run.first; i < run.first + run.count; i++)
      if (summary->table->parts.items[i].name == name)
        scratch_ns[count] = summary->table->parts.items[i].duration_ns;
    count++;
  }
  lap_sort_ns(scratch_ns, count);
  return count ? lap_percentile_ns(scratch_ns, count, 50) : 0;
}

// What each part of a side usually takes, worked out when it is first asked for.
typedef struct {
  int64_t *by_name_ns;
  int64_t *scratch_ns;
} usual_times;

// Kept frames would give a median that spikes have drawn up, so where there are gaps their mean
// stands in.
static void take_means_of_gaps(const lap_summary *summary, lap_side side, int64_t *by_name_ns) {
  const lap_frame_table *table = summary->table;
  uint64_t frame_count = 0;
  LAP_EACH (const uint32_t, index, summary->gaps) {
    const lap_gap_totals *gap = lap_summary_gap(summary, *index);
    frame_count += lap_gap_part_frames(gap, side);
    for (uint32_t i = 0; i < gap->parts[side].count; i++) {
      const lap_part *part = &table->parts.items[gap->parts[side].first + i];
      by_name_ns[part->name] = LAP_MIN(by_name_ns[part->name] + part->duration_ns, INT64_MAX / 2);
    }
  }
  for (uint32_t name = 0; name <= table->names.entries.count; name++)
    by_name_ns[name] = frame_count ? by_name_ns[name] / (int64_t)frame_count : LAP_UNKNOWN_NS;
}

static void find_growths(const lap_summary *summary, lap_worst_frame *worst, lap_side side,
                         const usual_times *usual) {
  const lap_table_frame *frame = lap_summary_frame(summary, worst->frame);
  // There is no median where every spike is a split frame.
  const int64_t excess_ns = frame->frame_ns - LAP_MAX(summary->frames.p50_ns, 0);
  int64_t least_ns = LAP_MAX(LEAST_GROWTH_NS, excess_ns / 100 * LEAST_GROWTH_PERCENT_OF_EXCESS);
  for (uint32_t i = 0; i < frame->parts[side].count; i++) {
    const lap_part *part = &summary->table->parts.items[frame->parts[side].first + i];
    if (worst->growth_count == LAP_MOST_GROWTHS)
      least_ns = worst->growths[LAP_MOST_GROWTHS - 1].growth_ns + 1;
    if (part->duration_ns < least_ns) continue;
    int64_t *usual_ns = &usual->by_name_ns[part->name];
    if (*usual_ns == LAP_UNKNOWN_NS)
      *usual_ns = median_ns_of(summary, side, part->name, usual->scratch_ns);
    const int64_t growth_ns = part->duration_ns - *usual_ns;
    if (growth_ns >= least_ns) add_growth(worst, (lap_growth){side, part->name, growth_ns});
  }
}

static bool pick_spikes(lap_summary *summary) {
  LAP_EACH (const uint32_t, index, summary->chosen) {
    const lap_table_frame *frame = lap_summary_frame(summary, *index);
    if (summary->table->keeps_only_spikes && !frame->partial &&
        frame->frame_ns > lap_summary_budget_ns(summary, frame) &&
        !LAP_APPEND(summary->spikes, (lap_worst_frame){.frame = *index}))
      return false;
  }
  return true;
}

bool lap_find_worst_frames(lap_summary *summary) {
  const size_t name_count = (size_t)summary->table->names.entries.count + 1;
  int64_t *times_ns =
      calloc(LAP_SIDE_COUNT * name_count + summary->chosen.count + 1, sizeof *times_ns);
  const bool has_memory = times_ns && pick_spikes(summary);
  pick_longest(summary);
  for (lap_side side = 0; has_memory && side < LAP_SIDE_COUNT; side++) {
    const usual_times usual = {times_ns + side * name_count,
                               times_ns + LAP_SIDE_COUNT * name_count};
    take_means_of_gaps(summary, side, usual.by_name_ns);
    for (uint32_t i = 0; i < summary->worst_count; i++)
      find_growths(summary, &summary->worst[i], side, &usual);
    LAP_EACH (lap_worst_frame, spike, summary->spikes) find_growths(summary, spike, side, &usual);
  }
  free(times_ns);
  return has_memory;
}
