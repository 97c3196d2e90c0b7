// The one writer of a capture's rows. Each function appends one whole line to `out`. A NULL string
// is written as null. Segment 0 means that a row is about the whole run.
#ifndef LAP_CAPTURE_WRITE_ROWS_H
#define LAP_CAPTURE_WRITE_ROWS_H

#include "base/json_value.h"
#include "base/json_writer.h"
#include "capture/clock_sync.h"
#include "capture/format.h"
#include "capture/frame.h"
#include "capture/program_errors.h"
#include "capture/segment.h"

#define LAP_NO_TIMESTAMPS_TEXT                                                                     \
  "The device has no GPU timers (timestamp-query in WebGPU, EXT_disjoint_timer_query in WebGL), "  \
  "so there are CPU times only."

typedef struct {
  const char *vendor;
  const char *architecture;
  const char *device;
  const char *description;
  bool software; // a CPU stands in for the GPU
  bool timestamp_query;
} lap_adapter_facts;

typedef struct {
  const char *target; // what was recorded, as the user named it
  int64_t started_wall_ns;
  int64_t budget_ns;
  const lap_adapter_facts *adapter; // of the first device; NULL if no GPU was recorded
  lap_detail detail;
  // Of a page or a script.
  const char *browser, *user_agent;
  // Of a native program.
  int pid; // 0 for a page or a script
  lap_program_facts facts;
  const lap_strings *fact_names;
} lap_run_facts;

typedef struct {
  const char *kind;
  int64_t offset_ns;  // from the file's clock to the capture's, or LAP_UNKNOWN_NS
  uint32_t segment;   // that it belongs to, or 0
  const char *thread; // or NULL
} lap_side_file_facts;

typedef struct {
  uint64_t frame_rows;    // since the closing row before this one
  uint32_t segment_count; // left out if 0
  const char *reason;
  bool is_of_command; // the next two are written only then
  int exit_status;    // negative if unknown
  int signal;         // or 0
} lap_end_facts;

// Any text may be NULL.
typedef struct {
  const char *started_utc, *os, *cpu;
  int cpu_count;
} lap_machine_facts;

// Reads the adapter that a probe describes. The result points into `texts`, which has room for
// four.
lap_adapter_facts lap_adapter_from_json(lap_json_value adapter, lap_text *texts);

void lap_row_run_on(lap_text *out, const lap_run_facts *run, const lap_machine_facts *machine);
// `context` is "page", "frame", "worker" or the like.
void lap_row_script_segment(lap_text *out, uint32_t segment, const char *context, const char *url);
void lap_row_process_segment(lap_text *out, const lap_segment *segment, const lap_strings *names);
void lap_row_device(lap_text *out, uint32_t segment, uint32_t device, const char *label,
                    const lap_adapter_facts *adapter);
void lap_row_frame(lap_text *out, const lap_frame *frame);
// Each writes nothing unless the frame has such a list. These rows stand apart, so that `--spikes`
// keeps them.
void lap_row_memory(lap_text *out, const lap_frame *frame);
void lap_row_draws(lap_text *out, const lap_frame *frame);
void lap_row_samples(lap_text *out, uint32_t segment, int64_t engine_frame,
                     const lap_causes *causes, const lap_strings *names);
void lap_row_clock(lap_text *out, uint32_t segment, const lap_clock_facts *clock);
void lap_row_clock_sync(lap_text *out, uint32_t segment, const lap_clock_sync *sync,
                        int64_t clock_offset_ns);
// Something that the reader of a report should know, such as that a device was lost.
void lap_row_notice(lap_text *out, uint32_t segment, const char *code, const char *text);
void lap_row_error(lap_text *out, const lap_program_error *error);
void lap_row_rename(lap_text *out, uint32_t segment, lap_str name, lap_str former);
void lap_row_surface(lap_text *out, uint32_t segment, int64_t width, int64_t height);
// `json` is one JSON value on one line.
void lap_row_frame_capture(lap_text *out, uint32_t segment, lap_str json);
void lap_row_measurement(lap_text *out, uint32_t segment, lap_str json);
void lap_row_side_file(lap_text *out, const char *name, const lap_side_file_facts *facts);
void lap_row_capture_end(lap_text *out, const lap_end_facts *end);

// ---- For the writer's own files, and for gap rows ----

lap_json_writer lap_row_open(lap_text *out, const char *type, uint32_t segment);
void lap_row_close(lap_json_writer *json);
void lap_row_put_adapter(lap_json_writer *json, const lap_adapter_facts *adapter);
void lap_row_put_number(lap_json_writer *json, const char *key, double number);
void lap_row_put_unsigned(lap_json_writer *json, const char *key, uint64_t value);
void lap_row_put_causes(lap_json_writer *json, const char *key, const lap_causes *causes,
                        const lap_strings *names);
// Whether the probe's count is written. The program's own counter of the same name comes first.
bool lap_frame_gives_count(const lap_frame *frame, uint32_t kind);
// How many still images the frame asked for, by its counter or its marker.
double lap_frame_still_count(const lap_frame *frame);

static inline bool lap_is_derived_marker(lap_str name) {
  return lap_str_is(name, LAP_STILL_MARKER) || lap_str_is(name, LAP_OVER_BUDGET_MARKER);
}

#endif
