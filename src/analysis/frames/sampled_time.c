// How much of a measured frame the CPU profile shows the frame's own thread to be busy.
#include "analysis/frames/explain.h"
#include "engine/store/walk.h"

// `frames` are one segment's, so they are in order.
static double busy_ns_in(const lap_explaining *work, const lap_frame_selection *frames,
                         const bool *threads) {
  const lap_table_frame *all = work->summary->table->frames.items;
  double busy_ns = 0;
  for (lap_walk sample = lap_walk_all(work->trace, LAP_KIND_SAMPLES); lap_walk_next(&sample);) {
    if (!threads[sample.lane->thread] || (uint64_t)sample.value >= work->trace->stacks.count ||
        !work->owners[sample.value])
      continue;
    uint32_t at;
    LAP_BISECT(at, frames->count,
               all[frames->items[at]].start_ns + all[frames->items[at]].frame_ns <=
                   sample.start_ns);
    for (; at < frames->count && all[frames->items[at]].start_ns < sample.end_ns; at++) {
      const lap_table_frame *frame = &all[frames->items[at]];
      busy_ns += (double)LAP_MIN(sample.end_ns, frame->start_ns + frame->frame_ns) -
                 (double)LAP_MAX(sample.start_ns, frame->start_ns);
    }
  }
  return busy_ns;
}

bool lap_find_sampled_frame_time(lap_explaining *work) {
  lap_summary *summary = work->summary;
  const size_t thread_count = (size_t)work->trace->threads.count + 1;
  bool *threads = calloc(thread_count, sizeof *threads);
  lap_frame_selection frames = {0};
  const bool has_memory = threads && LAP_RESERVE(frames, summary->measured.count);
  double busy_ns = 0;
  for (uint32_t i = 0; has_memory && !summary->gaps.count && i < summary->segments.count; i++) {
    const uint32_t segment = summary->segments.items[i].segment;
    frames.count = 0;
    LAP_EACH (const uint32_t, index, summary->measured) {
      const lap_table_frame *frame = lap_summary_frame(summary, *index);
      if (frame->segment == segment && frame->start_ns != LAP_UNKNOWN_NS)
        frames.items[frames.count++] = *index;
    }
    memset(threads, 0, thread_count);
    lap_flag_threads(work, &summary->table->segments.items[segment], threads);
    busy_ns += busy_ns_in(work, &frames, threads);
  }
  summary->activity.frame_busy_ns = busy_ns / LAP_MAX(summary->measured.count, 1);
  free(threads);
  free(frames.items);
  return has_memory;
}
