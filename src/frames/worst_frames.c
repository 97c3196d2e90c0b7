// The longest frames, and the parts that were longer in them than usual.
#include "base/statistics.h"
#include "frames/summary.h"

// Smaller growth is noise, or no part of the story.
#define LEAST_GROWTH_NS (200 * LAP_US_NS)
enum { LEAST_GROWTH_PERCENT_OF_EXCESS = 5 };

static void pick_longest(lap_summary *summary) {
  LAP_EACH (const uint32_t, index, summary->measured) {
    const int64_t frame_ns = lap_summary_frame(summary, *index)->frame_ns;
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
      if (summary->log->parts.items[i].name == name)
        scratch_ns[count] = summary->log->parts.items[i].duration_ns;
    count++;
  }
  lap_sort_ns(scratch_ns, count);
  return count ? lap_percentile_ns(scratch_ns, count, 50) : 0;
}

static void find_growths(const lap_summary *summary, lap_worst_frame *worst, lap_side side,
                         int64_t *scratch_ns) {
  const lap_logged_frame *frame = lap_summary_frame(summary, worst->frame);
  int64_t least_ns = LAP_MAX(LEAST_GROWTH_NS, (frame->frame_ns - summary->frames.p50_ns) / 100 *
                                                  LEAST_GROWTH_PERCENT_OF_EXCESS);
  for (uint32_t i = 0; i < frame->parts[side].count; i++) {
    const lap_part *part = &summary->log->parts.items[frame->parts[side].first + i];
    if (worst->growth_count == LAP_MOST_GROWTHS)
      least_ns = worst->growths[LAP_MOST_GROWTHS - 1].growth_ns + 1;
    if (part->duration_ns < least_ns) continue;
    const int64_t growth_ns =
        part->duration_ns - median_ns_of(summary, side, part->name, scratch_ns);
    if (growth_ns >= least_ns) add_growth(worst, (lap_growth){side, part->name, growth_ns});
  }
}

bool lap_find_worst_frames(lap_summary *summary) {
  int64_t *scratch_ns = calloc(summary->chosen.count + 1, sizeof *scratch_ns);
  if (!scratch_ns) return false;
  pick_longest(summary);
  for (uint32_t i = 0; i < summary->worst_count; i++)
    for (lap_side side = 0; side < LAP_SIDE_COUNT; side++)
      find_growths(summary, &summary->worst[i], side, scratch_ns);
  free(scratch_ns);
  return true;
}
