// The frames over budget, and the parts that were longer in them than usual.
#include "analysis/frames/usual_times.h"

// Smaller growth is noise, or no part of the story.
#define LEAST_GROWTH_NS (200 * LAP_US_NS)
enum {
  LEAST_GROWTH_PERCENT_OF_EXCESS = 5,
  // Start-up is over after this many frames in a row that do not stand out, or after the most.
  SETTLED_FRAMES = 5,
  MOST_STARTUP_FRAMES = 30
};

static void add_growth(lap_worst_frame *worst, lap_growth growth) {
  uint32_t at = worst->growth_count;
  for (; at > 0 && worst->growths[at - 1].growth_ns < growth.growth_ns; at--)
    if (at < LAP_MOST_GROWTHS) worst->growths[at] = worst->growths[at - 1];
  if (at == LAP_MOST_GROWTHS) return;
  worst->growths[at] = growth;
  worst->growth_count += worst->growth_count < LAP_MOST_GROWTHS;
}

static void find_growths(const lap_usual_times *usual, lap_worst_frame *worst, lap_side side) {
  const lap_summary *summary = usual->summary;
  const lap_table_frame *frame = lap_summary_frame(summary, worst->frame);
  // There is no median where every spike is a split frame.
  const int64_t excess_ns = frame->frame_ns - LAP_MAX(summary->frames.p50_ns, 0);
  int64_t least_ns = LAP_MAX(LEAST_GROWTH_NS, excess_ns / 100 * LEAST_GROWTH_PERCENT_OF_EXCESS);
  for (uint32_t i = 0; i < frame->parts[side].count; i++) {
    const lap_part *part = &summary->table->parts.items[frame->parts[side].first + i];
    if (worst->growth_count == LAP_MOST_GROWTHS)
      least_ns = worst->growths[LAP_MOST_GROWTHS - 1].growth_ns + 1;
    if (part->duration_ns < least_ns) continue;
    const int64_t growth_ns = part->duration_ns - lap_usual_part_ns(usual, side, part->name);
    if (growth_ns >= least_ns) add_growth(worst, (lap_growth){side, part->name, growth_ns});
  }
}

// `--spikes` also keeps split frames that stalled.
static bool is_long(const lap_summary *summary, const lap_table_frame *frame) {
  return !frame->partial && (!frame->split || summary->table->keeps_only_spikes) &&
         frame->frame_ns > lap_summary_budget_ns(summary, frame) &&
         (lap_summary_has_budget(summary) || lap_stands_out(summary, frame));
}

static bool pick_long_frames(lap_summary *summary) {
  // By segment: the number of the first frame after the start-up so far.
  int64_t *steady_from = calloc((size_t)summary->table->segments.count + 1, sizeof *steady_from);
  bool has_memory = steady_from;
  LAP_EACH (const uint32_t, index, summary->chosen) {
    const lap_table_frame *frame = lap_summary_frame(summary, *index);
    if (!has_memory || !is_long(summary, frame)) continue;
    const int64_t age = lap_summary_frame_age(summary, frame);
    const bool is_startup = age >= 0 && age < MOST_STARTUP_FRAMES &&
                            (age < SETTLED_FRAMES ||
                             frame->engine_frame - steady_from[frame->segment] < SETTLED_FRAMES) &&
                            lap_stands_out(summary, frame) &&
                            !lap_frame_table_is_of_log(summary->table);
    if (is_startup) steady_from[frame->segment] = LAP_MIN(frame->engine_frame, INT64_MAX - 1) + 1;
    has_memory = LAP_APPEND(summary->long_frames,
                            (lap_worst_frame){.frame = *index, .is_startup = is_startup});
  }
  free(steady_from);
  return has_memory;
}

static int longest_first(const void *left, const void *right) {
  const lap_ranked_frame *a = left, *b = right;
  if (a->frame_ns != b->frame_ns) return a->frame_ns > b->frame_ns ? -1 : 1;
  return a->worst < b->worst ? -1 : a->worst > b->worst;
}

bool lap_find_worst_frames(lap_summary *summary) {
  if (!pick_long_frames(summary) || !LAP_RESERVE(summary->worst, summary->long_frames.count))
    return false;
  if (!summary->long_frames.count) return true;
  lap_usual_times usual;
  const bool has_memory = lap_usual_times_init(&usual, summary);
  LAP_EACH (lap_worst_frame, worst, summary->long_frames) {
    if (!has_memory) break;
    for (lap_side side = 0; side < LAP_SIDE_COUNT; side++) find_growths(&usual, worst, side);
    lap_find_causes(&usual, worst);
    summary->worst.items[summary->worst.count++] =
        (lap_ranked_frame){lap_summary_frame(summary, worst->frame)->frame_ns, worst};
  }
  lap_usual_times_free(&usual);
  qsort(summary->worst.items, summary->worst.count, sizeof *summary->worst.items, longest_first);
  return has_memory && lap_group_hitches(summary);
}
