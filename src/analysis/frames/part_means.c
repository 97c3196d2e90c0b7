// The mean time of each part, on one side.
#include "analysis/frames/summary.h"

// A run too short for a whole frame, such as one inference, still has parts worth showing.
static bool choose_frames(lap_summary *summary, lap_side side) {
  lap_frame_selection *frames = &summary->sides[side].frames;
  uint64_t *count = &summary->sides[side].frame_count;
  LAP_EACH (const uint32_t, index, summary->gaps)
    *count += lap_gap_part_frames(lap_summary_gap(summary, *index), side);
  // Cold runs, and then split and partial frames, count only if there is nothing better.
  enum { WARM, MEASURED, ANY };
  for (int kind = WARM; kind <= ANY && (kind == WARM || *count == 0); kind++) {
    const lap_frame_selection *candidates = kind == ANY ? &summary->chosen : &summary->measured;
    LAP_EACH (const uint32_t, index, *candidates) {
      if (lap_frame_has_times(lap_summary_frame(summary, *index), side) &&
          (kind != WARM || !lap_is_cold_run(summary, *index)) && !LAP_APPEND(*frames, *index))
        return false;
    }
    *count += frames->count;
  }
  return true;
}

static int compare_means(const void *left, const void *right) {
  const lap_part_mean *a = left;
  const lap_part_mean *b = right;
  if (a->mean_ns != b->mean_ns) return a->mean_ns > b->mean_ns ? -1 : 1;
  return lap_str_compare(a->name, b->name);
}

static void add_parts(const lap_frame_table *table, lap_part_run run, lap_part_mean *sums) {
  for (uint32_t i = 0; i < run.count; i++) {
    const lap_part *part = &table->parts.items[run.first + i];
    lap_part_mean *sum = &sums[part->name];
    *sum = (lap_part_mean){lap_frame_table_name(table, part->name), part->name,
                           sum->mean_ns + (double)part->duration_ns, sum->calls + part->calls,
                           sum->triangles};
    if (run.first + i < table->part_triangles.count)
      sum->triangles += table->part_triangles.items[run.first + i];
  }
}

bool lap_summarize_parts(lap_summary *summary, lap_side side) {
  const lap_frame_table *table = summary->table;
  lap_side_summary *result = &summary->sides[side];
  // First by name id, with a name only where the part occurs.
  const uint32_t name_count = table->names.entries.count + 1;
  if (!choose_frames(summary, side) || !LAP_RESERVE(result->parts, name_count)) return false;
  double total_ns = 0;
  uint64_t total_count = 0;
  LAP_EACH (const uint32_t, index, result->frames) {
    const lap_table_frame *frame = lap_summary_frame(summary, *index);
    if (frame->total_ns[side] != LAP_UNKNOWN_NS)
      total_ns += (double)frame->total_ns[side], total_count++;
    add_parts(table, frame->parts[side], result->parts.items);
  }
  // Gaps do not count triangles, so those go by the call.
  for (lap_part_mean *sum = result->parts.items; sum < result->parts.items + name_count; sum++)
    if (sum->calls > 0) sum->triangles /= sum->calls;
  LAP_EACH (const uint32_t, index, summary->gaps) {
    const lap_gap_totals *gap = lap_summary_gap(summary, *index);
    total_ns += gap->total_ns[side];
    total_count += gap->total_frames[side];
    if (lap_gap_part_frames(gap, side)) add_parts(table, gap->parts[side], result->parts.items);
  }
  result->mean_total_ns = lap_ratio(total_ns, total_count);
  for (uint32_t id = 0; id < name_count; id++) {
    const lap_part_mean sum = result->parts.items[id];
    if (sum.name.data)
      result->parts.items[result->parts.count++] =
          (lap_part_mean){sum.name, id, lap_ratio(sum.mean_ns, result->frame_count),
                          lap_ratio(sum.calls, result->frame_count),
                          lap_ratio(sum.triangles * sum.calls, result->frame_count)};
  }
  qsort(result->parts.items, result->parts.count, sizeof *result->parts.items, compare_means);
  return true;
}
