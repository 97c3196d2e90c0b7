// Measures a program's frames while they run back to back. The host does what lap_measure_step
// returns, and passes every finished frame to lap_measure_take.
//
// There are three phases: split frames, which give the shares of dispatches; a warm-up; and the
// measured frames. Splitting comes first because it leaves the GPU idle at times, which lowers its
// clock.
#ifndef LAP_PROBE_PANEL_MEASURE_H
#define LAP_PROBE_PANEL_MEASURE_H

#include "probe/panel/part_sums.h"
#include "probe/recorder/recorder.h"

typedef enum {
  LAP_MEASURE_RUN_FRAME, // at scene time + dt; tell lap_measure_frame_done when the GPU has done it
  LAP_MEASURE_WAIT,
  LAP_MEASURE_FINISHED,
  LAP_MEASURE_NO_FRAME, // none was there to run for two seconds
} lap_measure_action;

typedef enum {
  LAP_PHASE_OFF,
  LAP_PHASE_SHARES,
  LAP_PHASE_WARM_UP,
  LAP_PHASE_MEASURING,
  LAP_PHASE_DRAINING
} lap_measure_phase;

typedef struct {
  double duration_ns; // 0 for a second
  double dt_ns;       // 0 for the live frame interval
  lap_detail detail;
  bool is_passive; // the program paces its frames itself, and none is run for it
} lap_measure_options;

// Zeroed is off.
typedef struct {
  lap_recorder *recorder;
  lap_measure_options options; // with the defaults filled in
  lap_measure_phase phase;
  double phase_began_ns;
  double last_run_ns;
  uint32_t phase_first_run;
  uint32_t run_count, done_count;
  uint32_t first_measured_run;
  double first_done_ns, last_done_ns; // of the last warm-up frame, and the last of all
  // The recorder's frame indices.
  uint32_t first_frame, first_measured_frame, end_frame, next_frame;
  lap_kept_names names;
  lap_tally sides[LAP_LIVE_SIDES];
  LAP_ARRAY(int64_t) busy_times_ns;
} lap_measure;

void lap_measure_begin(lap_measure *measure, lap_recorder *recorder,
                       const lap_measure_options *options, double now_ns);
// `has_frame` is whether the program has asked for one.
lap_measure_action lap_measure_step(lap_measure *measure, bool has_frame, double now_ns);
void lap_measure_frame_done(lap_measure *measure, double now_ns);
// Returns true if the frame belongs to the measurement, even after the measurement has ended. The
// host must not show such a frame as a live one.
bool lap_measure_take(lap_measure *measure, const lap_frame *frame, const lap_strings *strings);
// After LAP_MEASURE_FINISHED: a Measurement as in docs/panel.md.
void lap_measure_json(lap_measure *measure, lap_text *json);
// Ends it, finished or not, and frees its memory. The host then sets the live detail again.
void lap_measure_end(lap_measure *measure, double now_ns);

// In milliseconds; NAN is unknown.
typedef struct {
  double frames, dt_ms, median_ms, p10_ms, p90_ms, wall_ms, cpu_ms;
} lap_measured_totals;

// The head of a measurement's text. Its parts follow through lap_put_part_line.
void lap_measure_put_totals(lap_text *text, const lap_measured_totals *totals);

// measure_text.c: the whole text, for what lap_measure_json wrote. Nothing for other text.
void lap_measure_put_text(lap_text *text, lap_str json);

#endif
