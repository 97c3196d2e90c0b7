// The statistics of a frame table: rates, percentiles, the largest parts and the worst frames.
// docs/numbers.md defines each figure. An unknown figure is NAN for a double, and LAP_UNKNOWN_NS
// for an integer.
#ifndef LAP_ANALYSIS_FRAMES_SUMMARY_H
#define LAP_ANALYSIS_FRAMES_SUMMARY_H

#include "analysis/frames/stutter.h"

// Zeroed means all segments, and the budgets that the frames were recorded with.
typedef struct {
  int64_t budget_ns;
  bool has_segment;
  int64_t segment_id;
  uint32_t most_worst; // frames for a report to list; 0 for its default
} lap_summary_options;

// Indices into the table's frames, in its order.
typedef LAP_ARRAY(uint32_t) lap_frame_selection;

// Times with their counts.
typedef LAP_ARRAY(lap_frame_bin) lap_distribution;

void lap_distribution_sort(lap_distribution *times);
// The nearest-rank percentile; LAP_UNKNOWN_NS of no times.
int64_t lap_distribution_at_ns(const lap_distribution *sorted, uint32_t parts_per_million);

double lap_low_1_percent_fps(const lap_distribution *sorted);

// Of the whole run, gaps included.
typedef struct {
  uint64_t total;
  uint64_t omitted;  // in gaps
  uint64_t complete; // not partial
  uint64_t split;    // complete, yet left out of all that follows
  uint64_t over_budget;
  int64_t budget_ns;  // unknown if the frames have different ones
  double duration_ns; // of all frames
  double fps;
  double low_1_percent_fps;
  double mean_ns;
  int64_t p50_ns, p95_ns, p99_ns, max_ns;
  int64_t worst_engine_frame; // of the frame that took max_ns
} lap_frame_statistics;

// Means per frame.
typedef struct {
  lap_str name;
  lap_string_id id;
  double mean_ns;
  double calls;
  double triangles; // of a part that is draws; else 0
} lap_part_mean;

typedef struct {
  lap_frame_selection frames; // that the means are over, with the gaps
  uint64_t frame_count;       // of both
  double mean_total_ns;
  LAP_ARRAY(lap_part_mean) parts; // from the largest
} lap_side_summary;

typedef struct {
  int64_t frame_ns;
  lap_worst_frame *worst;
} lap_ranked_frame;

typedef enum { LAP_BOUND_UNKNOWN, LAP_BOUND_CPU, LAP_BOUND_GPU, LAP_BOUND_PACED } lap_bound;

typedef struct {
  uint32_t segment;
  lap_frame_statistics frames;
  lap_frame_selection gaps;
} lap_segment_summary;

// How often frames with a marker missed the budget.
typedef struct {
  lap_str name;
  uint64_t frames; // partial ones too
  uint64_t measured;
  uint64_t over_budget;
  uint64_t next_over_budget; // frames right after one with the marker
  double measured_ns;
  uint32_t last_frame; // one more than its index; a marker counts once a frame
} lap_marker_summary;

typedef struct {
  lap_str name;
  lap_string_id id;
  uint64_t frames; // that have it, partial ones too
  double total, max;
  double first, last;     // NAN if that frame may be in a gap
  uint64_t steady_frames; // without partial frames, and a segment's first few
  uint64_t active_frames; // those of them in which it is not 0
  double steady_total;
} lap_counter_summary;

// A figure of the GPU's sensors over the readings that have it; NAN if none has.
typedef struct {
  double mean, min, max;
  uint32_t count;
} lap_sensor_summary;

// Of the readings that were taken while the chosen frames ran.
typedef struct {
  lap_sensor_summary clock_mhz, memory_clock_mhz, power_w, temperature_c, busy_percent,
      other_busy_percent;
  uint32_t throttled_count;
} lap_gpu_state_summary;

// From a frame's last submit until the GPU had finished it.
typedef struct {
  int64_t p50_ns, p95_ns;
  bool keeps_growing;        // in some segment, so the GPU is not keeping up
  int64_t early_ns, late_ns; // the medians of that segment's first and last third
} lap_latency_summary;

// Means of the measured frames. Only the Vulkan layer sees all of a program's waits.
typedef struct {
  bool is_known;
  double mean_ns[LAP_WAIT_KIND_COUNT];
  double running_ns; // the CPU time of the thread that presents; NAN if unknown
} lap_wait_summary;

// Of a program whose frames are bursts. `count` is 0 for any other.
typedef struct {
  uint32_t count;
  lap_frame_selection cold_frames; // those that end a cold run
  int64_t cold_ns;                 // the longest of those runs
  uint32_t warm_count;             // without split runs; the next figures are of these
  double mean_ns;
  int64_t p50_ns, p95_ns, max_ns;
  double pause_ns;   // between all runs
  bool lack_results; // most warm runs are neither waited for nor read back, as in a timer loop
} lap_run_summary;

// It borrows from the table.
typedef struct {
  const lap_frame_table *table;
  lap_summary_options options;
  lap_frame_selection chosen;
  lap_frame_selection measured; // those that are complete and not split
  lap_frame_selection gaps;     // indices into the table's gaps
  // By segment: the number of the first frame with GPU work if the page loaded until then, else 0.
  LAP_ARRAY(int64_t) loading_ends;
  lap_frame_statistics frames;
  lap_distribution frame_times; // of all measured frames, sorted
  // In the table's order. If the table keeps only spikes, split frames are among them.
  LAP_ARRAY(lap_worst_frame) long_frames;
  LAP_ARRAY(lap_ranked_frame) worst; // the same, from the longest
  LAP_ARRAY(lap_hitch) hitches;      // from the largest sum
  bool by_bursts;                    // most frames are bursts of submits
  lap_run_summary runs;
  lap_side_summary sides[LAP_SIDE_COUNT];
  LAP_ARRAY(lap_segment_summary) segments; // that have frames
  LAP_ARRAY(lap_marker_summary) markers;   // from the most overruns
  LAP_ARRAY(lap_counter_summary) counters; // by name
  // The largest mean reading comes first. A viewport is merged across segments only if its run, id
  // and name are the same.
  LAP_ARRAY(lap_viewport_totals) viewports;
  lap_memory_summary memory;
  LAP_ARRAY(lap_finding) findings;
  lap_activity activity;
  lap_gpu_state_summary gpu_state;
  lap_latency_summary latency;
  lap_wait_summary waits;
  lap_bound bound;
  lap_text verdict; // a sentence with the evidence, and one on the waits if those are known
  lap_warnings warnings;
} lap_summary;

// Returns false if memory runs out. Free the summary whatever the result.
bool lap_summarize(lap_summary *summary, const lap_frame_table *table,
                   const lap_summary_options *options);
void lap_summary_free(lap_summary *summary);

static inline const lap_table_frame *lap_summary_frame(const lap_summary *summary, uint32_t index) {
  return &summary->table->frames.items[index];
}

// The frame's number, counted anew from the end of the page's loading. Negative if it is unknown.
static inline int64_t lap_summary_frame_age(const lap_summary *summary,
                                            const lap_table_frame *frame) {
  const int64_t loaded = summary->loading_ends.items[frame->segment];
  return frame->engine_frame >= loaded ? frame->engine_frame - loaded : frame->engine_frame;
}

static inline const lap_gap_totals *lap_summary_gap(const lap_summary *summary, uint32_t index) {
  return &summary->table->gaps.items[index];
}

// The frames of a gap that are over budget. For another budget than the recorded one, they are
// counted from the gap's histogram.
uint64_t lap_summary_gap_overruns(const lap_summary *summary, const lap_gap_totals *gap);

static inline uint64_t lap_measured_count(const lap_frame_statistics *frames) {
  return frames->complete - frames->split;
}

static inline int64_t lap_summary_budget_ns(const lap_summary *summary,
                                            const lap_table_frame *frame) {
  return summary->options.budget_ns ? summary->options.budget_ns : frame->budget_ns;
}

static inline bool lap_summary_is_over_budget(const lap_summary *summary,
                                              const lap_table_frame *frame) {
  return LAP_IS_OVER_BUDGET(frame, frame->frame_ns, lap_summary_budget_ns(summary, frame));
}

static inline bool lap_summary_has_segment(const lap_summary *summary, uint32_t segment) {
  return !summary->options.has_segment ||
         summary->table->segments.items[segment].id == summary->options.segment_id;
}

// Runs have no deadline, unless the user has given them one.
static inline bool lap_summary_has_budget(const lap_summary *summary) {
  return !summary->runs.count || summary->options.budget_ns ||
         summary->frames.budget_ns != LAP_DEFAULT_BUDGET_NS;
}

// A run that nothing waits for holds nothing up, so its work is held against the time until the
// next run.
static inline bool lap_summary_is_by_interval(const lap_summary *summary) {
  return summary->runs.lack_results && summary->frames.mean_ns > 0;
}

// The mean time that the work of one frame or run has to fit into.
static inline double lap_summary_usual_ns(const lap_summary *summary) {
  if (!summary->runs.count || lap_summary_is_by_interval(summary)) return summary->frames.mean_ns;
  return summary->runs.warm_count ? summary->runs.mean_ns : (double)summary->runs.cold_ns;
}

// "frame", or "run".
static inline const char *lap_summary_unit(const lap_summary *summary) {
  return summary->runs.count ? "run" : "frame";
}

// The word for lap_summary_usual_ns.
static inline const char *lap_summary_usual_name(const lap_summary *summary) {
  return lap_summary_is_by_interval(summary) ? "interval" : lap_summary_unit(summary);
}

// NAN for a whole of nothing.
static inline double lap_ratio(double part, uint64_t whole) {
  return whole ? part / (double)whole : (double)__builtin_nanf("");
}

static inline double lap_overrun_percent(const lap_frame_statistics *frames) {
  return lap_ratio(100.0 * (double)frames->over_budget, lap_measured_count(frames));
}

// Among the measured frames that lack the marker.
static inline double lap_overrun_percent_without(const lap_summary *summary,
                                                 const lap_marker_summary *marker) {
  return lap_ratio(100.0 * (double)(summary->frames.over_budget - marker->over_budget),
                   lap_measured_count(&summary->frames) - marker->measured);
}

// Each returns NULL if the summary has no such counter. The second finds only a probe's.
const lap_counter_summary *lap_summary_counter(const lap_summary *summary, lap_str name);
const lap_counter_summary *lap_summary_count(const lap_summary *summary, lap_count_kind kind);
// LAP_COUNT_KINDS for a counter of the program's own.
lap_count_kind lap_count_kind_of(const lap_summary *summary, const lap_counter_summary *counter);
// NAN if the frame has no such counter.
double lap_frame_counter(const lap_frame_table *table, const lap_table_frame *frame,
                         lap_string_id name);
// The frame's note of that kind and name, which claims no time; or NULL.
const lap_cause *lap_frame_note(const lap_frame_table *table, const lap_table_frame *frame,
                                lap_cause_kind kind, const char *name);
// How long the frame was blocked in acquire and present.
int64_t lap_frame_display_wait_ns(const lap_frame_table *table, const lap_table_frame *frame);
// Such as: 240 buffers "particles".
void lap_put_resource_group(lap_text *out, const lap_frame_table *table,
                            const lap_resource_group *group);

typedef struct {
  const uint32_t *items;
  uint32_t count;
} lap_index_run;

// Steps of lap_summarize, each in its own file.
bool lap_count_frames(const lap_summary *summary, lap_index_run frames, lap_index_run gaps,
                      lap_distribution *times, lap_frame_statistics *counted);
bool lap_summarize_runs(lap_summary *summary);
bool lap_is_cold_run(const lap_summary *summary, uint32_t frame);
bool lap_summarize_parts(lap_summary *summary, lap_side side);
bool lap_summarize_markers(lap_summary *summary);
bool lap_summarize_counters(lap_summary *summary);
bool lap_summarize_viewports(lap_summary *summary);
bool lap_summarize_latency(lap_summary *summary);
bool lap_find_worst_frames(lap_summary *summary);
void lap_worst_frame_add_cause(lap_worst_frame *worst, lap_cause cause);
bool lap_group_hitches(lap_summary *summary);
bool lap_summarize_memory(lap_summary *summary);
bool lap_collect_findings(lap_summary *summary);
void lap_summarize_gpu_state(lap_summary *summary);
void lap_summarize_waits(lap_summary *summary);
void lap_judge_bound(lap_summary *summary);
void lap_collect_warnings(lap_summary *summary);

#endif
