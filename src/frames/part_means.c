// The mean time of each part, on one side.
#include "frames/summary.h"

#include <math.h>

static bool has_times(const lap_logged_frame *frame, lap_side side) {
  // A frame in which no scope ran spent no time in them. One without GPU times is unknown.
  return side == LAP_SIDE_CPU || frame->total_ns[side] != LAP_UNKNOWN_NS;
}

// A run too short for a whole frame, such as one inference, still has parts worth showing.
static bool choose_frames(lap_summary *summary, lap_side side) {
  lap_frame_selection *frames = &summary->sides[side].frames;
  const lap_frame_selection *candidates[] = {&summary->measured, &summary->chosen};
  for (size_t i = 0; i < LAP_COUNT_OF(candidates) && frames->count == 0; i++) {
    LAP_EACH (const uint32_t, index, *candidates[i]) {
      if (has_times(lap_summary_frame(summary, *index), side) && !LAP_APPEND(*frames, *index))
        return false;
    }
  }
  return true;
}

static int compare_means(const void *left, const void *right) {
  const lap_part_mean *a = left;
  const lap_part_mean *b = right;
  if (a->mean_ns != b->mean_ns) return a->mean_ns > b->mean_ns ? -1 : 1;
  return lap_str_compare(a->name, b->name);
}

bool lap_summarize_parts(lap_summary *summary, lap_side side) {
  const lap_frame_log *log = summary->log;
  lap_side_summary *result = &summary->sides[side];
  // First by name id, with a name only where the part occurs.
  const uint32_t name_count = log->names.entries.count + 1;
  if (!choose_frames(summary, side) || !LAP_RESERVE(result->parts, name_count)) return false;
  double total_ns = 0;
  uint32_t total_count = 0;
  LAP_EACH (const uint32_t, index, result->frames) {
    const lap_logged_frame *frame = lap_summary_frame(summary, *index);
    if (frame->total_ns[side] != LAP_UNKNOWN_NS)
      total_ns += (double)frame->total_ns[side], total_count++;
    for (uint32_t i = 0; i < frame->parts[side].count; i++) {
      const lap_part *part = &log->parts.items[frame->parts[side].first + i];
      lap_part_mean *sum = &result->parts.items[part->name];
      *sum = (lap_part_mean){lap_frame_log_name(log, part->name), part->name,
                             sum->mean_ns + (double)part->duration_ns, sum->calls + part->calls};
    }
  }
  result->mean_total_ns = total_count ? total_ns / total_count : NAN;
  for (uint32_t id = 0; id < name_count; id++) {
    const lap_part_mean sum = result->parts.items[id];
    if (sum.name.data)
      result->parts.items[result->parts.count++] = (lap_part_mean){
          sum.name, id, sum.mean_ns / result->frames.count, sum.calls / result->frames.count};
  }
  qsort(result->parts.items, result->parts.count, sizeof *result->parts.items, compare_means);
  return true;
}
