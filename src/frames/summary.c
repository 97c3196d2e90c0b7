#include "frames/summary.h"

#include "base/statistics.h"

#include <math.h>

void lap_summary_free(lap_summary *summary) {
  LAP_RELEASE(summary->chosen);
  LAP_RELEASE(summary->measured);
  for (lap_side side = 0; side < LAP_SIDE_COUNT; side++) {
    LAP_RELEASE(summary->sides[side].frames);
    LAP_RELEASE(summary->sides[side].parts);
  }
  LAP_RELEASE(summary->segments);
  LAP_RELEASE(summary->markers);
  LAP_RELEASE(summary->counters);
  LAP_RELEASE(summary->viewports);
  lap_strings_free(&summary->activity.names);
  LAP_RELEASE(summary->activity.functions);
  lap_text_free(&summary->verdict);
  lap_warnings_free(&summary->warnings);
}

// `scratch_ns` has room for `count` times.
static lap_frame_statistics count_frames(const lap_summary *summary, const uint32_t *indices,
                                         uint32_t count, int64_t *scratch_ns) {
  lap_frame_statistics counted = {.total = count,
                                  .budget_ns = LAP_UNKNOWN_NS,
                                  .max_ns = LAP_UNKNOWN_NS,
                                  .worst_engine_frame = LAP_UNKNOWN_NS};
  size_t measured_count = 0;
  double measured_ns = 0;
  for (uint32_t i = 0; i < count; i++) {
    const lap_logged_frame *frame = lap_summary_frame(summary, indices[i]);
    const int64_t budget_ns = lap_summary_budget_ns(summary, frame);
    counted.budget_ns = i == 0 || budget_ns == counted.budget_ns ? budget_ns : LAP_UNKNOWN_NS;
    counted.duration_ns += (double)frame->frame_ns;
    counted.complete += !frame->partial;
    counted.split += !frame->partial && frame->split;
    counted.over_budget +=
        lap_is_over_budget(frame->frame_ns, frame->partial, frame->split, budget_ns);
    if (frame->partial || frame->split) continue;
    if (frame->frame_ns > counted.max_ns) {
      counted.max_ns = frame->frame_ns;
      counted.worst_engine_frame = frame->engine_frame;
    }
    scratch_ns[measured_count++] = frame->frame_ns;
    measured_ns += (double)frame->frame_ns;
  }
  lap_sort_ns(scratch_ns, measured_count);
  counted.mean_ns = measured_count ? measured_ns / (double)measured_count : NAN;
  counted.fps = measured_ns > 0 ? 1e9 / counted.mean_ns : NAN;
  counted.p50_ns = lap_percentile_ns(scratch_ns, measured_count, 50);
  counted.p95_ns = lap_percentile_ns(scratch_ns, measured_count, 95);
  counted.p99_ns = lap_percentile_ns(scratch_ns, measured_count, 99);
  return counted;
}

static bool choose_frames(lap_summary *summary) {
  const lap_frame_log *log = summary->log;
  uint32_t burst_count = 0;
  for (uint32_t index = 0; index < log->frames.count; index++) {
    const lap_logged_frame *frame = &log->frames.items[index];
    if (!lap_summary_has_segment(summary, frame->segment)) continue;
    burst_count += frame->is_burst;
    if (!LAP_APPEND(summary->chosen, index)) return false;
    if (!frame->partial && !frame->split && !LAP_APPEND(summary->measured, index)) return false;
  }
  summary->by_bursts = burst_count > summary->chosen.count / 2;
  return true;
}

static bool count_segments(lap_summary *summary, int64_t *scratch_ns) {
  const uint32_t segment_count = summary->log->segments.count;
  uint32_t *ends = calloc(segment_count + 1, sizeof *ends);
  uint32_t *by_segment = calloc(summary->chosen.count + 1, sizeof *by_segment);
  const bool has_memory = ends && by_segment && LAP_RESERVE(summary->segments, segment_count);
  if (has_memory) {
    LAP_EACH (const uint32_t, index, summary->chosen)
      ends[lap_summary_frame(summary, *index)->segment + 1]++;
    for (uint32_t segment = 1; segment < segment_count; segment++)
      ends[segment] += ends[segment - 1];
    LAP_EACH (const uint32_t, index, summary->chosen)
      by_segment[ends[lap_summary_frame(summary, *index)->segment]++] = *index;
    for (uint32_t segment = 0, first = 0; segment < segment_count; first = ends[segment++])
      if (ends[segment] > first)
        summary->segments.items[summary->segments.count++] = (lap_segment_summary){
            segment, count_frames(summary, by_segment + first, ends[segment] - first, scratch_ns)};
  }
  free(ends);
  free(by_segment);
  return has_memory;
}

bool lap_summarize(lap_summary *summary, const lap_frame_log *log,
                   const lap_summary_options *options) {
  *summary = (lap_summary){.log = log, .options = *options};
  int64_t *scratch_ns = calloc(log->frames.count + 1, sizeof *scratch_ns);
  const bool is_counted =
      scratch_ns && choose_frames(summary) && count_segments(summary, scratch_ns);
  if (is_counted)
    summary->frames =
        count_frames(summary, summary->chosen.items, summary->chosen.count, scratch_ns);
  free(scratch_ns);
  if (!is_counted || !lap_summarize_parts(summary, LAP_SIDE_GPU) ||
      !lap_summarize_parts(summary, LAP_SIDE_CPU) || !lap_find_worst_frames(summary) ||
      !lap_summarize_markers(summary) || !lap_summarize_counters(summary) ||
      !lap_summarize_viewports(summary))
    return false;
  lap_judge_bound(summary);
  lap_collect_caveats(summary);
  return !summary->verdict.failed;
}
