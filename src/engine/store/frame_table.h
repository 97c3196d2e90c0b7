// The frames of a trace, one row each, with their time by part. Reports, checks, comparisons and
// the viewer all work from this table. It holds what the capture says, and no statistics.
#ifndef LAP_ENGINE_STORE_FRAME_TABLE_H
#define LAP_ENGINE_STORE_FRAME_TABLE_H

#include "base/error.h"
#include "base/warnings.h"
#include "capture/program_errors.h"
#include "capture/totals.h"

extern const char *const lap_side_names[LAP_SIDE_COUNT];

// A lap_frame, reduced to sums by name. Each lap_part_run is a range of an array in the table.
typedef struct {
  int64_t engine_frame; // this and the times may be LAP_UNKNOWN_NS, except frame_ns and budget_ns
  int64_t start_ns;
  int64_t frame_ns;
  int64_t budget_ns;
  int64_t idle_ns, latency_ns, run_ns; // as in lap_frame
  int64_t total_ns[LAP_SIDE_COUNT];    // the GPU's busy time, and the time in frame callbacks
  lap_part_run parts[LAP_SIDE_COUNT];  // each name once
  lap_part_run coarser_parts[LAP_DETAIL_DRAW]; // the GPU's, by lap_detail
  lap_part_run markers;
  lap_part_run counters;
  lap_part_run evidence, samples; // in `causes`: the probe's, and the sampler's
  uint32_t segment;               // an index into the table's segments
  uint32_t bad_stamps;
  uint32_t disjoint_passes;
  uint32_t own_query_passes; // passes that are untimed because the program times them itself
  lap_gpu_status gpu_status;
  bool has_gpu_work;
  bool has_estimates;
  bool partial;
  bool split;
  bool cut_off;
  bool is_burst;
} lap_table_frame;

// A frame in which no scope ran spent no time in scopes. One without GPU times is unknown.
static inline bool lap_frame_has_times(const lap_table_frame *frame, lap_side side) {
  return side == LAP_SIDE_CPU || frame->total_ns[side] != LAP_UNKNOWN_NS;
}

// The number of frames that a gap's parts on one side are summed over.
static inline uint64_t lap_gap_part_frames(const lap_gap_totals *gap, lap_side side) {
  return side == LAP_SIDE_GPU ? gap->total_frames[side] : gap->measured;
}

// One reading of a viewport's timers.
typedef struct {
  uint32_t frame, viewport;           // indices; the frame is the one in which it was read
  int64_t reading_ns[LAP_SIDE_COUNT]; // unusable unless it is above 0
} lap_table_observation;

// The GPU memory of a segment at one moment.
typedef struct {
  int64_t at_ns;
  double bytes;
  lap_part_run resources;
  uint32_t segment;
} lap_memory_reading;

typedef struct {
  uint32_t segment;
  lap_dear_draw draw;
} lap_table_draw;

typedef struct {
  uint32_t segment;
  lap_pass_note note;
} lap_table_pass_note;

// A scope that ran inside another on the same thread, at any depth.
typedef struct {
  lap_string_id outer, inner;
} lap_nesting;
typedef LAP_ARRAY(lap_nesting) lap_nestings;

// Zeroed is empty. To store a new member in files, add a line to frame_table_codec.c.
typedef struct {
  lap_strings names;
  LAP_ARRAY(lap_table_frame) frames;
  lap_segment_list segments;
  lap_parts parts;
  LAP_ARRAY(double) part_triangles; // by part; it ends with the last part that has any
  LAP_ARRAY(lap_string_id) markers; // without the marker for a frame over budget
  LAP_ARRAY(lap_counter) counters;
  lap_causes causes;
  LAP_ARRAY(lap_memory_reading) memory;
  lap_resource_groups resources;
  LAP_ARRAY(lap_table_draw) dearest_draws;   // from the last list of each segment
  LAP_ARRAY(lap_table_pass_note) pass_notes; // likewise
  lap_viewport_list viewports;
  LAP_ARRAY(lap_table_observation) observations; // those of the frames; gaps keep only sums

  // If this is set, `frames` is not a fair sample: the whole run is the frames and the gaps.
  bool keeps_only_spikes;
  LAP_ARRAY(lap_gap_totals) gaps;
  LAP_ARRAY(lap_frame_bin) bins;
  LAP_ARRAY(lap_gap_marker) gap_markers;
  LAP_ARRAY(lap_gap_counter) gap_counters;

  LAP_ARRAY(lap_gpu_state) gpu_states;
  lap_renames renames;
  lap_program_errors errors;
  lap_nestings nestings; // found in a sample of the frames
  bool lacks_gpu_starts; // some passes have only a length, so latencies are lower bounds
  bool has_scope_starts; // without start times, `nestings` is empty whatever the program did
  lap_text frame_graphs; // the `frame_capture` rows as a JSON array, or empty

  uint32_t run_count;
  uint32_t side_file_count;
  lap_warnings warnings; // about the file as a whole, and the notices in it
  int64_t origin_ns;     // the trace's first event; times that a user sees count from here
  bool is_from_spans;    // the trace had no table, so these frames have only a start and a length

  // Of the first run.
  lap_string_id target;
  lap_string_id started_utc;
  lap_string_id detail; // that it was recorded at
  lap_string_id adapter;
  lap_string_id browser;
  lap_string_id renderer;
  bool is_software;
  int64_t surface_width, surface_height; // the largest, in pixels; 0 if unknown
  int64_t clock_step_ns;                 // 0 if unknown
  int64_t alignment_ns; // how far off a GPU time can be on the CPU's clock; 0 if unknown
} lap_frame_table;

// Frees what the table owns, and not the table itself.
void lap_frame_table_free(lap_frame_table *table);

static inline lap_str lap_frame_table_name(const lap_frame_table *table, lap_string_id id) {
  return lap_strings_get(&table->names, id);
}

// The context of a segment that came from another program's frame log, such as PresentMon's.
#define LAP_SWAP_CHAIN_CONTEXT "swap chain"

static inline bool lap_frame_table_is_of_log(const lap_frame_table *table) {
  return table->segments.count &&
         lap_str_is(lap_frame_table_name(table, table->segments.items->context),
                    LAP_SWAP_CHAIN_CONTEXT);
}

// A moment as users see it, and as --from and --to take it.
static inline int64_t lap_frame_table_time_ns(const lap_frame_table *table, int64_t moment_ns) {
  int64_t time_ns;
  return moment_ns == LAP_UNKNOWN_NS ||
                 __builtin_sub_overflow(moment_ns, table->origin_ns, &time_ns)
             ? LAP_UNKNOWN_NS
             : time_ns;
}

// Divides every frame's GPU time at that detail, or more coarsely. The finer parts are then gone.
void lap_frame_table_coarsen(lap_frame_table *table, lap_detail detail);

// Adds the table's warnings, and those about GPU times that are missing. `segment_id` limits the
// latter to one segment, or is NULL.
void lap_frame_table_warn(const lap_frame_table *table, const int64_t *segment_id,
                          lap_warnings *warnings);

// Appends the id of the process that holds a segment's spans in the trace, such as "run 2 segment
// 1".
void lap_put_process_id(lap_text *out, uint32_t run, lap_str segment_label);

bool lap_is_nested(const lap_nestings *nestings, lap_string_id outer, lap_string_id inner);
void lap_viewport_join(lap_viewport_totals *into, const lap_viewport_totals *later);

// The stored form, which docs/lap-format.md specifies. `shift_ns` is subtracted from each moment.
void lap_frame_table_encode(const lap_frame_table *table, int64_t shift_ns, lap_text *out);
// Fills an empty table, and checks every value. Free the table whatever the result.
lap_failure lap_frame_table_decode(lap_frame_table *table, lap_str bytes);

#endif
