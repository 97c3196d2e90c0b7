// Writes one capture as its frames arrive, whatever kind of program they come from. Rows are held
// in memory until the first frame. So a recording with no frames leaves no file, unless it has side
// files to name.
#ifndef LAP_RECORDING_RECEIVE_CAPTURE_WRITER_H
#define LAP_RECORDING_RECEIVE_CAPTURE_WRITER_H

#include "base/warnings.h"
#include "capture/program_errors.h"
#include "capture/spikes/filter.h"
#include "capture/write/rows.h"
#include "os/row_file.h"
#include "recording/receive/gpu_monitor.h"

typedef struct {
  const char *path;
  bool replace;
  const char *target; // as the user named it
  lap_detail detail;
  bool keeps_shaders; // their source, in the captured frame
  int64_t budget_ns;
  uint64_t most_complete_frames; // 0 for no limit
  uint32_t spike_context_frames; // keep only so many frames around each spike; 0 keeps all
  bool requires_hardware;        // a software adapter fails the recording
  bool is_remote;                // the program may run on another machine
  // Called once for each kind of notice, when it happens. May be NULL.
  void (*on_notice)(const char *text);
} lap_capture_options;

typedef struct {
  lap_capture_options options;
  lap_row_file file;
  lap_text browser; // for the run row; set them before the first device
  lap_text user_agent;
  int64_t started_wall_ns;      // time 0 of the capture
  int64_t started_monotonic_ns; // the same moment
  uint32_t segment_count;
  uint32_t side_file_count;
  uint64_t frame_count; // with those in gaps
  uint64_t complete_count;
  int64_t first_frame_ns; // on the capture's clock
  int64_t last_frame_ns;
  bool has_gpu_work;
  lap_spike_filter spikes;
  lap_gpu_monitor gpu_monitor;
  lap_program_errors program_errors; // each count is of those that are not written yet
  int64_t program_errors_due_ns;     // 0 while none waits
  lap_warnings notices;
  lap_error error; // once set, nothing more is written

  lap_text rows;
  uint32_t failed_allocation_count; // that it has told of
  bool has_run_row;
  bool is_closing;
} lap_capture_writer;

// Fails early if the file cannot be made. Free the writer whatever the result.
bool lap_capture_writer_open(lap_capture_writer *writer, const lap_capture_options *options,
                             lap_error *error);
void lap_capture_writer_free(lap_capture_writer *writer);

// Puts the run row before the pending rows, and fills in the facts that the writer knows. For a
// page or a script the writer does this itself.
void lap_capture_writer_run(lap_capture_writer *writer, lap_run_facts run);
// Returns the new segment's id.
uint32_t lap_capture_writer_segment(lap_capture_writer *writer, const char *context,
                                    const char *url);
void lap_capture_writer_device(lap_capture_writer *writer, uint32_t segment, uint32_t device,
                               const char *label, const lap_adapter_facts *adapter);
void lap_capture_writer_notice(lap_capture_writer *writer, uint32_t segment, const char *code,
                               const char *format, ...) LAP_PRINTF(4, 5);
// Counts an error of the program. It is written a moment later, with its repeats. Returns its
// entry.
lap_program_error *lap_capture_writer_program_error(lap_capture_writer *writer,
                                                    lap_program_error_kind kind, lap_str message);
// Does nothing once the writer takes no more frames. A frame without a budget gets the writer's.
void lap_capture_writer_frame(lap_capture_writer *writer, lap_frame *frame);
void lap_capture_writer_clock_sync(lap_capture_writer *writer, uint32_t segment,
                                   const lap_clock_sync *sync, int64_t clock_offset_ns);
bool lap_capture_writer_is_full(const lap_capture_writer *writer);

static inline bool lap_capture_writer_has_content(const lap_capture_writer *writer) {
  return (writer->frame_count || writer->side_file_count) && !writer->file.is_lost;
}
static inline bool lap_capture_writer_keeps_all(const lap_capture_writer *writer) {
  return !writer->options.spike_context_frames;
}
// From the first frame to the last.
static inline double lap_capture_writer_seconds(const lap_capture_writer *writer) {
  return (double)(writer->last_frame_ns - writer->first_frame_ns) / 1e9;
}

// Each returns false once a write has failed.
bool lap_capture_writer_flush(lap_capture_writer *writer);
// An earlier file is replaced only if the run went well.
bool lap_capture_writer_finish(lap_capture_writer *writer, const char *reason, bool went_well);
// The same for a command's process. A negative `exit_status` is unknown, and `signal` may be 0.
bool lap_capture_writer_finish_process(lap_capture_writer *writer, const char *reason,
                                       int exit_status, int signal);
// The same, for a caller that has appended its own closing row.
bool lap_capture_writer_close(lap_capture_writer *writer, bool went_well);

static inline bool lap_capture_writer_takes_frames(const lap_capture_writer *writer) {
  return !lap_capture_writer_is_full(writer) && !lap_error_is_set(&writer->error);
}

#endif
