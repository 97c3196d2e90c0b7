// The warnings of a summary: all that was dropped, skipped or estimated in its frames.
#include "analysis/frames/summary.h"

static void warn_of_frames(lap_summary *summary) {
  uint64_t by_status[LAP_GPU_STATUS_COUNT] = {0};
  uint64_t bad_stamps = 0;
  uint64_t own_query_passes = 0;
  uint64_t estimated = 0;
  uint64_t bursts = 0;
  LAP_EACH (const uint32_t, index, summary->chosen) {
    const lap_table_frame *frame = lap_summary_frame(summary, *index);
    by_status[frame->gpu_status]++;
    bad_stamps += frame->bad_stamps;
    own_query_passes += frame->own_query_passes;
    estimated += frame->has_estimates;
    bursts += frame->is_burst;
  }
  uint64_t estimated_overruns = 0;
  LAP_EACH (const uint32_t, index, summary->gaps) {
    const lap_table_gap *gap = lap_summary_gap(summary, *index);
    for (lap_gpu_status status = 0; status < LAP_GPU_STATUS_COUNT; status++)
      by_status[status] += gap->by_gpu_status[status];
    bad_stamps += gap->bad_stamps;
    own_query_passes += gap->own_query_passes;
    estimated += gap->estimated_frames;
    bursts += gap->bursts;
    estimated_overruns += lap_summary_gap_overruns(summary, gap);
  }
  lap_warnings *warnings = &summary->warnings;
  lap_warn(warnings, "spikes_in_gaps", estimated_overruns,
           "Frames over the budget lie in gaps, so they have no detail. For a budget other than "
           "the recording's, their count is from a histogram of three digits.");
  lap_warn(
      warnings, "burst_frames", summary->by_bursts ? bursts : 0,
      "The program has no frame callbacks, so a frame is a burst of submits, and has no CPU time.");
  lap_warn(warnings, "dropped_frames", by_status[LAP_GPU_DROPPED],
           "Frames with no free query slot for some pass have no GPU total.");
  lap_warn(warnings, "late_frames", by_status[LAP_GPU_LATE],
           "Frames whose times had not come back from the GPU have no GPU total.");
  lap_warn(warnings, "lost_frames", by_status[LAP_GPU_LOST],
           "Frames whose times could not be read back have no GPU total.");
  lap_warn(warnings, "bad_stamps", bad_stamps,
           "Passes with a zero, reversed or stale timestamp are untimed.");
  lap_warn(warnings, "own_queries", own_query_passes,
           "Passes whose own timestampWrites could not be read are untimed.");
  lap_warn(warnings, "estimated_shares", estimated,
           "The times of dispatches that share a pass are estimates, from split frames.");
}

static bool segments_overlap(const lap_summary *summary) {
  // Frames of one segment come together, unless another runs at the same time.
  uint32_t changes = 0;
  for (uint32_t i = 1; i < summary->chosen.count; i++)
    changes += lap_summary_frame(summary, summary->chosen.items[i])->segment !=
               lap_summary_frame(summary, summary->chosen.items[i - 1])->segment;
  return changes > 2 * summary->segments.count;
}

static void warn_of_errors(lap_warnings *warnings, const lap_program_errors *errors) {
  const char *consequence = lap_program_errors_count(errors, LAP_ERROR_INVALID_SUBMIT)
                                ? ", and the GPU skipped its invalid submits"
                                : "";
  LAP_EACH (const lap_program_error, error, *errors)
    lap_warn(warnings, "gpu_errors", error->count, "The program has errors%s. First %s: %s",
             consequence, lap_program_error_words[error->kind], lap_text_c_string(&error->message));
}

void lap_collect_warnings(lap_summary *summary) {
  lap_warnings *warnings = &summary->warnings;
  const lap_frame_table *table = summary->table;
  LAP_EACH (const lap_warning, warning, table->warnings)
    lap_warn(warnings, lap_text_c_string(&warning->code), warning->count, "%s",
             lap_text_c_string(&warning->text));
  warn_of_errors(warnings, &table->errors);
  warn_of_frames(summary);
  if (table->clock_step_ns >= LAP_COARSE_STEP_NS)
    lap_warn(warnings, "coarse_clock", 1,
             "The GPU's clock steps by %lld ns. One short pass often measures 0; means over many "
             "frames hold.",
             (long long)table->clock_step_ns);
  if (segments_overlap(summary))
    lap_warn(warnings, "concurrent_segments", summary->segments.count,
             "Several pages, frames or workers ran at once, and their frames are taken together. "
             "Pick one with --segment.");
  if (summary->frames.total && !lap_measured_count(&summary->frames))
    lap_warn(warnings, "no_whole_frames", 1,
             "No frame is whole, so parts are means over partial or split frames.");
}
