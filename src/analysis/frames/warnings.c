// The warnings of a summary: all that was dropped, skipped or estimated in its frames.
#include "analysis/frames/summary.h"

static void warn_of_estimates(lap_summary *summary) {
  uint64_t estimated = 0, bursts = 0, estimated_overruns = 0;
  LAP_EACH (const uint32_t, index, summary->chosen) {
    const lap_table_frame *frame = lap_summary_frame(summary, *index);
    estimated += frame->has_estimates;
    bursts += frame->is_burst;
  }
  LAP_EACH (const uint32_t, index, summary->gaps) {
    const lap_gap_totals *gap = lap_summary_gap(summary, *index);
    estimated += gap->estimated_frames;
    bursts += gap->bursts;
    estimated_overruns += lap_summary_gap_overruns(summary, gap);
  }
  lap_warnings *warnings = &summary->warnings;
  lap_warn(
      warnings, "spikes_in_gaps", estimated_overruns,
      "Some frames over this budget were not kept by --spikes, so they have no detail. They were "
      "counted from a histogram that rounds times to three digits.");
  lap_warn(warnings, "burst_frames", summary->by_bursts ? bursts : 0,
           "The program has no frame callback, present or frame mark around its GPU work, so a "
           "frame is a burst of submits. "
           "CPU time elsewhere, as in timers and event handlers, is not measured.");
  lap_warn(warnings, "estimated_shares", estimated, "%s",
           summary->table->part_triangles.count
               ? "The times of the parts of a pass are estimates. They come from occasional frames "
                 "in which gpulap divided the pass. A tile-based GPU, as in phones and Macs, "
                 "distorts the shares of draws."
               : "The times of dispatches that share a pass are estimates. They come from "
                 "occasional frames in which gpulap timed each dispatch separately.");
}

static bool segments_overlap(const lap_summary *summary) {
  // Frames of one segment come together, unless another runs at the same time.
  uint32_t changes = 0;
  for (uint32_t i = 1; i < summary->chosen.count; i++)
    changes += lap_summary_frame(summary, summary->chosen.items[i])->segment !=
               lap_summary_frame(summary, summary->chosen.items[i - 1])->segment;
  return changes > 2 * summary->segments.count;
}

void lap_collect_warnings(lap_summary *summary) {
  lap_warnings *warnings = &summary->warnings;
  lap_frame_table_warn(
      summary->table, summary->options.has_segment ? &summary->options.segment_id : NULL, warnings);
  warn_of_estimates(summary);
  lap_warn(
      warnings, "gpu_backlog", summary->latency.keeps_growing,
      "The program submits frames faster than the GPU finishes them. The wait for a frame grew "
      "from %.0f to %.0f ms. The frame rate is that of finished frames.",
      lap_ns_to_ms(summary->latency.early_ns), lap_ns_to_ms(summary->latency.late_ns));
  LAP_EACH (const lap_finding, finding, summary->findings)
    lap_warn(warnings, "memory_grows", strcmp(finding->code, "memory_grows") == 0, "%s",
             lap_text_c_string(&finding->text));
  if (segments_overlap(summary))
    lap_warn(
        warnings, "concurrent_segments", summary->segments.count,
        "Several pages, workers or swap chains ran at once, and their frames are taken together. "
        "Pick one with --segment.");
  if (summary->frames.total && !lap_measured_count(&summary->frames))
    lap_warn(warnings, "no_whole_frames", 1,
             "No frame is whole, so parts are means over partial or split frames.");
}
