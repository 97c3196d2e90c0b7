// How long the GPU takes to finish a frame, and whether it falls ever further behind.
#include "analysis/frames/summary.h"
#include "base/statistics.h"

// A pipeline that is a few frames deep is no backlog.
#define LEAST_GROWTH_NS (100 * LAP_MS_NS)
enum { LEAST_GROWTH_FRAMES = 3, LEAST_FRAMES = 9 };

static int64_t median_ns(int64_t *times_ns, size_t count) {
  return lap_select_ns(times_ns, count, 50);
}

// A single stall fills the queue too, but it then drains. A backlog is longer in each third.
static void look_for_growth(lap_latency_summary *latency, int64_t *times_ns, size_t count,
                            int64_t frame_ns) {
  if (count < LEAST_FRAMES) return;
  const size_t third = count / 3;
  const int64_t early_ns = median_ns(times_ns, third);
  const int64_t middle_ns = median_ns(times_ns + third, count - 2 * third);
  const int64_t late_ns = median_ns(times_ns + count - third, third);
  const int64_t least_ns = LAP_MAX(LEAST_GROWTH_NS, LEAST_GROWTH_FRAMES * frame_ns);
  if (late_ns - early_ns < least_ns || late_ns - middle_ns < least_ns / 4) return;
  latency->keeps_growing = true;
  latency->early_ns = early_ns;
  latency->late_ns = late_ns;
}

bool lap_summarize_latency(lap_summary *summary) {
  int64_t *times_ns = calloc((size_t)summary->chosen.count + 1, sizeof *times_ns);
  if (!times_ns) return false;
  size_t count = 0;
  LAP_EACH (const lap_segment_summary, segment, summary->segments) {
    const size_t first = count;
    LAP_EACH (const uint32_t, index, summary->chosen) {
      const lap_table_frame *frame = lap_summary_frame(summary, *index);
      if (frame->segment == segment->segment && frame->latency_ns)
        times_ns[count++] = frame->latency_ns;
    }
    look_for_growth(&summary->latency, times_ns + first, count - first,
                    LAP_MAX(segment->frames.p50_ns, 0));
  }
  // The frames around spikes are no fair sample, and a lower bound shows only growth.
  if (summary->gaps.count || summary->table->lacks_gpu_starts) count = 0;
  summary->latency.p50_ns = median_ns(times_ns, count);
  summary->latency.p95_ns = lap_select_ns(times_ns, count, 95);
  free(times_ns);
  return true;
}
