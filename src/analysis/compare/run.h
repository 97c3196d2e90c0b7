// One capture or trace, reduced for a comparison. Each figure is kept as a few batches of
// neighbouring frames, because single frames are strongly correlated and batch means are not.
#ifndef LAP_ANALYSIS_COMPARE_RUN_H
#define LAP_ANALYSIS_COMPARE_RUN_H

#include "analysis/frames/summary.h"
#include "engine/store/store.h"

enum { LAP_MOST_BATCHES = 20, LAP_LEAST_BATCHES = 4, LAP_LEAST_FRAMES = 16 };

// Its value is sum_ns / weight, where the weight counts frames, readings or calls, and may be 0.
typedef struct {
  double sum_ns, weight;
} lap_batch;

// The figure's value is `scale` times the value of all its batches together. Zeroed means that the
// figure is absent.
typedef struct {
  lap_batch items[LAP_MOST_BATCHES]; // in order of time
  uint32_t count;
  double scale;
  double sampling_variance; // of its value, in ns², that the batches do not show
} lap_batches;

// Loops over the batches that have weight.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments form a declaration
#define LAP_EACH_BATCH(type, batch, batches)                                                       \
  for (type *batch = (batches)->items; batch != (batches)->items + (batches)->count; batch++)      \
    if (batch->weight > 0)
// NOLINTEND(bugprone-macro-parentheses)

typedef enum {
  LAP_SERIES_TOTAL,
  LAP_SERIES_PART,
  LAP_SERIES_VIEWPORT,
  LAP_SERIES_SPAN,
  LAP_SERIES_FUNCTION
} lap_series_kind;

// One or more frames in a row in which a figure was far above its usual value.
typedef struct {
  uint64_t position; // of its first frame, among the run's frames after the warm-up
  uint32_t frame_count;
  double time_ns, usual_ns; // of its longest frame
} lap_stall;

typedef struct {
  lap_string_id name;
  lap_series_kind kind;
  lap_side side;
  double calls; // in a frame, or in the whole of a trace
  lap_batches batches;
  LAP_ARRAY(float)
  examples_ns; // some single frames or calls, to draw; NAN for a frame without times
  LAP_ARRAY(lap_stall) stalls; // in order of time
} lap_series;

// What a time is given for.
typedef enum { LAP_PER_CALL, LAP_PER_RUN, LAP_PER_SECOND, LAP_PER_FRAME } lap_per;

typedef enum {
  LAP_FACT_ADAPTER,
  LAP_FACT_SIZE,
  LAP_FACT_DETAIL,
  LAP_FACT_BROWSER,
  LAP_FACT_RENDERER,
  LAP_FACT_COUNT
} lap_fact;

// A counter's mean in a frame, and the lowest and highest of its means over quarters of the run.
typedef struct {
  lap_string_id name;
  lap_count_kind kind; // LAP_COUNT_KINDS for one of the program's own
  double mean, low, high;
} lap_run_counter;

// A cause of the long frames after the start-up.
typedef struct {
  lap_string_id words;
  uint32_t frames;
  int64_t duration_ns;
} lap_run_hitch;

// Zero it and set `file_name` before it is filled.
typedef struct {
  const char *file_name;
  lap_strings names;
  LAP_ARRAY(lap_series) series; // in order of first appearance
  lap_series total;             // of a trace; the comparison fills it
  lap_per per;
  bool is_inclusive;
  bool has_scope_starts; // of a capture
  bool is_software;      // its GPU is the CPU
  double whole_ns;       // what a change is small against: the mean frame, or all of a trace's time
  double unsteadiness;   // how the machine's speed wandered, as a relative standard deviation
  uint64_t used_count;   // of frames, spans or samples
  uint64_t warm_up_count, partial_or_split_count;
  lap_string_id facts[LAP_FACT_COUNT]; // 0 if unknown
  lap_warnings warnings;

  // Of a capture.
  lap_distribution frame_times; // of the frames that are used
  uint64_t over_budget_count;   // of those
  double usual_frame_ns;        // their median
  double timed_share;           // of the frames with GPU work, those that have all their times
  double gpu_clock_mhz, gpu_memory_clock_mhz; // means; NAN if unknown
  lap_program_errors errors;
  lap_nestings nestings; // of ids in `names`
  lap_renames renames;   // the same
  LAP_ARRAY(lap_run_counter) counters;
  LAP_ARRAY(lap_run_hitch) hitches; // from the largest
} lap_run;

// Each returns false if memory runs out. The run does not borrow from its source. A negative
// `warm_up_frames` takes a tenth of each segment.
bool lap_run_of_capture(lap_run *run, const lap_summary *summary, int64_t warm_up_frames);

typedef struct {
  lap_kind kind; // sync, async or samples
  lap_per per;
  bool is_inclusive; // of children, in place of self time
} lap_trace_measure;

bool lap_run_of_trace(lap_run *run, const lap_trace *trace, const lap_trace_measure *measure);
void lap_run_free(lap_run *run);

// The rest is private to this folder. A frame or a gap of a capture.
typedef struct {
  uint32_t index;
  bool is_gap;
  uint64_t frame_count; // 0 for a split frame, which counts only when it stalls
} lap_stretch;

typedef LAP_ARRAY(lap_stretch) lap_stretches;

// Finds a series, or adds it. `places` is by name id. Returns NULL if memory runs out.
typedef LAP_ARRAY(uint32_t) lap_series_places;
lap_series *lap_run_series(lap_run *run, lap_series_places *places, lap_str name,
                           lap_series_kind kind, lap_side side);
// Fills in the frame times and the stalls, once the series have their batches. The first series are
// the totals of the frame, the GPU and the CPU. Returns false if memory runs out.
bool lap_find_stalls(lap_run *run, const lap_summary *summary, const lap_stretches *stretches,
                     const lap_series_places parts[LAP_SIDE_COUNT]);
// Returns false if memory runs out.
bool lap_run_add_counters(lap_run *run, const lap_summary *summary, const lap_stretches *stretches);
// Adds a series of the same capture to `sum`, frame by frame.
void lap_series_add_frames(lap_series *sum, const lap_series *more);
// Where some runs were recorded under the former naming rules, gives the GPU parts of all the same
// names. Returns false if memory runs out.
bool lap_reconcile_names(lap_run *runs, uint32_t run_count);
// NAN if it has no weight.
double lap_batches_value(const lap_batches *batches);

#endif
