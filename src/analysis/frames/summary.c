#include "analysis/frames/summary.h"

void lap_summary_free(lap_summary *summary) {
  LAP_RELEASE(summary->chosen);
  LAP_RELEASE(summary->measured);
  LAP_RELEASE(summary->gaps);
  LAP_RELEASE(summary->loading_ends);
  LAP_RELEASE(summary->frame_times);
  LAP_RELEASE(summary->long_frames);
  LAP_RELEASE(summary->worst);
  LAP_RELEASE(summary->hitches);
  LAP_RELEASE(summary->runs.cold_frames);
  LAP_RELEASE(summary->memory.resources);
  LAP_EACH (lap_finding, finding, summary->findings) lap_text_free(&finding->text);
  LAP_RELEASE(summary->findings);
  for (lap_side side = 0; side < LAP_SIDE_COUNT; side++) {
    LAP_RELEASE(summary->sides[side].frames);
    LAP_RELEASE(summary->sides[side].parts);
  }
  LAP_EACH (lap_segment_summary, segment, summary->segments) LAP_RELEASE(segment->gaps);
  LAP_RELEASE(summary->segments);
  LAP_RELEASE(summary->markers);
  LAP_RELEASE(summary->counters);
  LAP_RELEASE(summary->viewports);
  lap_strings_free(&summary->activity.names);
  LAP_RELEASE(summary->activity.functions);
  lap_text_free(&summary->verdict);
  lap_warnings_free(&summary->warnings);
}

// A frame that does not show how the program works, such as a spinner's while the page loads.
static bool is_filler(const lap_table_frame *frame) {
  return frame->partial && !frame->is_burst && !frame->has_gpu_work;
}

static bool find_loading_ends(lap_summary *summary) {
  const uint32_t segment_count = summary->table->segments.count;
  struct {
    bool has_worked, is_loading;
  } *states = calloc(segment_count + 1, sizeof *states);
  const bool has_memory = states && LAP_RESERVE(summary->loading_ends, segment_count + 1);
  LAP_EACH (const uint32_t, index, summary->chosen) {
    const lap_table_frame *frame = lap_summary_frame(summary, *index);
    if (!has_memory || states[frame->segment].has_worked) continue;
    states[frame->segment].has_worked = frame->is_burst || frame->has_gpu_work;
    if (states[frame->segment].has_worked && states[frame->segment].is_loading)
      summary->loading_ends.items[frame->segment] = LAP_MAX(frame->engine_frame, 0);
    states[frame->segment].is_loading = is_filler(frame);
  }
  free(states);
  return has_memory;
}

static bool choose_frames(lap_summary *summary) {
  const lap_frame_table *table = summary->table;
  uint64_t burst_count = 0, frame_count = 0;
  for (uint32_t index = 0; index < table->frames.count; index++) {
    const lap_table_frame *frame = &table->frames.items[index];
    if (!lap_summary_has_segment(summary, frame->segment)) continue;
    burst_count += frame->is_burst;
    frame_count += !is_filler(frame);
    if (!LAP_APPEND(summary->chosen, index)) return false;
    if (LAP_IS_MEASURED(frame) && !LAP_APPEND(summary->measured, index)) return false;
  }
  for (uint32_t index = 0; index < table->gaps.count; index++) {
    const lap_gap_totals *gap = &table->gaps.items[index];
    if (!lap_summary_has_segment(summary, gap->segment)) continue;
    burst_count += gap->bursts;
    frame_count += gap->frames;
    if (!LAP_APPEND(summary->gaps, index)) return false;
  }
  summary->by_bursts = burst_count > frame_count / 2;
  return true;
}

static lap_index_run run_of(const lap_frame_selection *selection) {
  return (lap_index_run){selection->items, selection->count};
}

static bool count_segments(lap_summary *summary) {
  const uint32_t segment_count = summary->table->segments.count;
  struct {
    lap_frame_selection frames, gaps;
  } *own = calloc(segment_count + 1, sizeof *own);
  if (!own) return false;
  lap_distribution times = {0};
  bool has_memory = true;
  LAP_EACH (const uint32_t, index, summary->chosen) {
    const uint32_t segment = lap_summary_frame(summary, *index)->segment;
    has_memory = has_memory && LAP_APPEND(own[segment].frames, *index);
  }
  LAP_EACH (const uint32_t, index, summary->gaps) {
    const uint32_t segment = lap_summary_gap(summary, *index)->segment;
    has_memory = has_memory && LAP_APPEND(own[segment].gaps, *index);
  }
  for (uint32_t segment = 0; segment < segment_count; segment++) {
    lap_segment_summary counted = {.segment = segment, .gaps = own[segment].gaps};
    has_memory = has_memory &&
                 lap_count_frames(summary, run_of(&own[segment].frames), run_of(&own[segment].gaps),
                                  &times, &counted.frames) &&
                 (!counted.frames.total || LAP_APPEND(summary->segments, counted));
    LAP_RELEASE(own[segment].frames);
    if (!has_memory || !counted.frames.total) LAP_RELEASE(own[segment].gaps);
  }
  LAP_RELEASE(times);
  free(own);
  return has_memory;
}

bool lap_summarize(lap_summary *summary, const lap_frame_table *table,
                   const lap_summary_options *options) {
  *summary = (lap_summary){.table = table, .options = *options};
  if (!choose_frames(summary) || !find_loading_ends(summary) || !count_segments(summary) ||
      !lap_count_frames(summary, run_of(&summary->chosen), run_of(&summary->gaps),
                        &summary->frame_times, &summary->frames) ||
      !lap_summarize_runs(summary) || !lap_summarize_parts(summary, LAP_SIDE_GPU) ||
      !lap_summarize_parts(summary, LAP_SIDE_CPU) || !lap_summarize_latency(summary) ||
      !lap_find_worst_frames(summary) || !lap_summarize_markers(summary) ||
      !lap_summarize_counters(summary) || !lap_summarize_viewports(summary) ||
      !lap_summarize_memory(summary) || !lap_collect_findings(summary))
    return false;
  lap_summarize_waits(summary);
  lap_judge_bound(summary);
  lap_collect_warnings(summary);
  lap_summarize_gpu_state(summary);
  return !summary->verdict.failed && !summary->warnings.failed;
}
