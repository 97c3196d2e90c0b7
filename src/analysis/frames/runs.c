// The runs of a program whose frames are bursts, such as the inferences of a model.
#include "analysis/frames/summary.h"

// Further runs are cold too, up to this many, while they create pipelines or are the first with a
// result.
enum { MOST_COLD_RUNS = 3 };
// A burst that only copies, and begins this soon after a run, fetches more of that run's results.
#define FETCH_GAP_NS (5 * LAP_MS_NS)

typedef struct {
  int64_t latency_ns;
  int64_t end_ns; // of its last frame
  uint32_t segment;
  bool is_cold, is_split, has_result;
} run;

typedef LAP_ARRAY(run) run_list;

static bool has_any(const lap_frame_table *table, const lap_table_frame *frame,
                    lap_count_kind kind) {
  const lap_string_id name = lap_strings_find(&table->names, lap_str_of(lap_count_names[kind]));
  return name && lap_frame_counter(table, frame, name) > 0;
}

// `cold_counts` is by segment.
static bool add_frame(lap_summary *summary, run_list *runs, uint32_t index, uint8_t *cold_counts) {
  const lap_table_frame *frame = lap_summary_frame(summary, index);
  run *last = runs->count ? &runs->items[runs->count - 1] : NULL;
  const bool follows = last && last->segment == frame->segment &&
                       frame->start_ns != LAP_UNKNOWN_NS && last->end_ns != LAP_UNKNOWN_NS;
  const int64_t end_ns = frame->start_ns == LAP_UNKNOWN_NS
                             ? LAP_UNKNOWN_NS
                             : frame->start_ns + LAP_MIN(frame->run_ns, frame->frame_ns);
  if (!frame->has_gpu_work) {
    if (follows && frame->start_ns - last->end_ns < FETCH_GAP_NS) {
      last->latency_ns = LAP_MIN(last->latency_ns + frame->run_ns, INT64_MAX / 2);
      last->end_ns = end_ns;
      last->has_result = true;
    }
    return true;
  }
  uint8_t *cold_count = &cold_counts[frame->segment];
  // A program that polls for its result is never seen to wait.
  const bool has_result = has_any(summary->table, frame, LAP_COUNT_GPU_WAITS) ||
                          has_any(summary->table, frame, LAP_COUNT_READBACK_BYTES);
  const bool is_cold =
      !*cold_count || (*cold_count < MOST_COLD_RUNS &&
                       (has_any(summary->table, frame, LAP_COUNT_PIPELINES_CREATED) ||
                        (has_result && follows && !last->has_result)));
  *cold_count = is_cold ? *cold_count + 1 : MOST_COLD_RUNS;
  if (follows && frame->run_ns <= frame->frame_ns + FETCH_GAP_NS)
    summary->runs.pause_ns += (double)LAP_MAX(frame->start_ns - last->end_ns, 0);
  return LAP_APPEND(*runs, (run){frame->run_ns, end_ns, frame->segment, is_cold, frame->split,
                                 has_result}) &&
         (!is_cold || LAP_APPEND(summary->runs.cold_frames, index));
}

static bool add_up(lap_run_summary *summary, const run_list *runs) {
  lap_distribution times = {0};
  double sum_ns = 0;
  uint32_t result_count = 0;
  bool has_memory = true, has_whole = false;
  LAP_EACH (const run, each, *runs) has_whole |= !each->is_cold && !each->is_split;
  LAP_EACH (const run, each, *runs) {
    if (each->is_cold) summary->cold_ns = LAP_MAX(summary->cold_ns, each->latency_ns);
    if (each->is_cold || (each->is_split && has_whole)) continue;
    has_memory &= LAP_APPEND(times, (lap_frame_bin){each->latency_ns, 1}) != 0;
    sum_ns += (double)each->latency_ns;
    result_count += each->has_result;
  }
  lap_distribution_sort(&times);
  summary->count = runs->count;
  summary->warm_count = times.count;
  summary->lack_results = result_count < times.count - result_count;
  summary->mean_ns = lap_ratio(sum_ns, times.count);
  summary->p50_ns = lap_distribution_at_ns(&times, 500000);
  summary->p95_ns = lap_distribution_at_ns(&times, 950000);
  summary->max_ns = lap_distribution_at_ns(&times, 1000000);
  LAP_RELEASE(times);
  return has_memory;
}

bool lap_summarize_runs(lap_summary *summary) {
  if (!summary->by_bursts || summary->gaps.count) return true;
  uint8_t *cold_counts = calloc((size_t)summary->table->segments.count + 1, 1);
  run_list runs = {0};
  bool has_memory = cold_counts;
  LAP_EACH (const uint32_t, index, summary->chosen)
    if (has_memory && lap_summary_frame(summary, *index)->run_ns)
      has_memory = add_frame(summary, &runs, *index, cold_counts);
  has_memory = has_memory && add_up(&summary->runs, &runs);
  free(cold_counts);
  LAP_RELEASE(runs);
  return has_memory;
}

bool lap_is_cold_run(const lap_summary *summary, uint32_t frame) {
  const lap_frame_selection *cold = &summary->runs.cold_frames;
  uint32_t at;
  LAP_BISECT(at, cold->count, cold->items[at] < frame);
  return at < cold->count && cold->items[at] == frame;
}
