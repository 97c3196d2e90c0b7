// The rows of a capture file, as docs/capture-format.md specifies them. Each function appends one
// whole line to `out`. A NULL string is written as null.
#ifndef LAP_CAPTURE_ROWS_H
#define LAP_CAPTURE_ROWS_H

#include "base/json_writer.h"
#include "capture/clock_sync.h"
#include "capture/frame.h"
#include "capture/frame_times.h"

enum { LAP_SCHEMA_VERSION = 1 };

// The id, in `spans`, of the one thread of a page, worker or script.
enum { LAP_SCRIPT_THREAD = 1 };
// The address of gpulap's own code in a CPU profile.
#define LAP_AGENT_URL "gpulap-agent.js"
#define LAP_FRAME_ROW_START "{\"type\":\"frame\","
#define LAP_OVER_BUDGET_MARKER "frame_budget_exceeded"
#define LAP_FALLBACK_CODE "gpu_fallback"
#define LAP_SPIKES_CODE "spikes_only"
#define LAP_SPIKES_TEXT                                                                            \
  "Only the frames around each spike were kept in full, and gaps stand for the others. So the "    \
  "kept frames are no fair sample of the run."
#define LAP_SOFTWARE_ADAPTER_TEXT                                                                  \
  "The adapter is a software one, so these are not a real GPU's times."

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
  const char *started_utc;
  const char *browser;
  const char *user_agent;
  const char *os;
  const char *cpu;
  lap_adapter_facts adapter; // of the first device
  lap_detail detail;
  int64_t budget_ns;
} lap_run_facts;

typedef struct {
  uint32_t segment;
  const char *context; // "page", "frame", "worker" and the like
  const char *url;
} lap_segment_facts;

void lap_row_run(lap_text *out, const lap_run_facts *run);
void lap_row_segment(lap_text *out, const lap_segment_facts *segment);
void lap_row_device(lap_text *out, uint32_t segment, uint32_t device, const char *label,
                    const lap_adapter_facts *adapter);
void lap_row_clock(lap_text *out, uint32_t segment, const lap_clock_facts *clock);
void lap_row_clock_sync(lap_text *out, uint32_t segment, const lap_clock_sync *sync,
                        int64_t clock_offset_ns);
// Something that the reader of a report should know, such as a lost device. Segment 0 is the run.
void lap_row_notice(lap_text *out, uint32_t segment, const char *code, const char *text);
// `clock_offset_ns` moves the frame from its host's clock to the capture's.
void lap_row_frame(lap_text *out, uint32_t segment, const lap_frame *frame,
                   const lap_frame_times *times, const lap_strings *strings,
                   int64_t clock_offset_ns, int64_t budget_ns);
void lap_row_surface(lap_text *out, uint32_t segment, int64_t width, int64_t height);
void lap_row_capture_end(lap_text *out, uint64_t frame_count, const char *reason);

// ---- Pieces, for rows with more keys ----

typedef struct {
  uint32_t segment;
  int64_t engine_frame;
  int64_t start_ns; // on the capture's clock
  int64_t end_ns;
  int64_t budget_ns;
  bool partial;
  bool split;
  const char *source;
} lap_frame_head;

lap_frame_head lap_head_of_frame(uint32_t segment, const lap_frame *frame, int64_t clock_offset_ns,
                                 int64_t budget_ns);

// Segment 0 is left out.
lap_json_writer lap_row_open(lap_text *out, const char *type, uint32_t segment);
lap_json_writer lap_row_open_run(lap_text *out, const char *target, const char *started_utc,
                                 int64_t budget_ns);
// Leaves the array of markers open.
lap_json_writer lap_row_open_frame(lap_text *out, const lap_frame_head *head);
void lap_row_close(lap_json_writer *json);

void lap_row_put_adapter(lap_json_writer *json, const lap_adapter_facts *adapter);
// Members of a run row's `semantics`.
void lap_row_put_gpu_semantics(lap_json_writer *json);
// Null for an unknown part, or a whole of no length.
void lap_row_put_percent(lap_json_writer *json, const char *key, int64_t part_ns, int64_t whole_ns);
void lap_row_put_cpu(lap_json_writer *json, const lap_parts *parts, const lap_strings *strings,
                     int64_t frame_ns, int64_t budget_ns);
// An item of `spans`.
void lap_row_put_span(lap_json_writer *json, lap_str name, uint32_t thread, int64_t start_ns,
                      int64_t duration_ns);
// Leaves the object open.
void lap_row_open_gpu(lap_json_writer *json, const lap_frame *frame, const lap_strings *strings);

// Members of that object.
void lap_row_put_submits(lap_json_writer *json, const lap_frame_times *times,
                         int64_t clock_offset_ns);

#endif
