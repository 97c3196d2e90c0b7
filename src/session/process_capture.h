// The capture of one native process: it turns what arrives in the process's rings into rows.
#ifndef LAP_SESSION_PROCESS_CAPTURE_H
#define LAP_SESSION_PROCESS_CAPTURE_H

#include "capture/packed.h"
#include "channel/receiver.h"
#include "game/log_rows.h"
#include "session/capture_writer.h"

typedef struct lap_process_capture lap_process_capture;

struct lap_process_capture {
  int pid;
  lap_text program;
  lap_inbox inboxes[LAP_RING_KIND_COUNT];
  int64_t clock_offset_ns; // from the monotonic clock to the capture's
  // Gives the process a file, at its first frame. `owner` is the caller's.
  lap_capture_writer *(*open_writer)(lap_process_capture *process);
  // Tells the user, also of a process that never gets a file.
  void (*tell)(lap_process_capture *process, const char *code, const char *text);
  void *owner;
  int64_t budget_ns; // 0 leaves it to the program
  lap_capture_writer *writer;

  lap_game_reader game;
  bool holds_interval; // the reader's waits for the probe's half of its frame
  bool numbers_frames; // the SDK has a number for them
  lap_unpacker unpacker;
  LAP_ARRAY(lap_text) devices; // the payloads of their records
  lap_text early_rows;         // from before the file
  lap_program_errors early_errors;
  lap_text graph; // the segment's frame capture so far
  uint32_t graph_count;
  lap_text measurement;     // as JSON, once it has come
  uint32_t written_segment; // whose frames are being written
  bool told_of_damage;
};

// How a capture ends.
typedef struct {
  const char *reason;
  int exit_status; // of the command; negative if unknown
  int signal;      // or 0
} lap_process_end;

// Writes what has arrived, and returns how many bytes that was.
size_t lap_process_capture_pump(lap_process_capture *process);
bool lap_process_has_gone(const lap_process_capture *process);
// Whether each recorder in it said that the process was exiting.
bool lap_process_exited_normally(const lap_process_capture *process);
// Writes all that is left and closes the file, if there is one. False if a write has failed.
bool lap_process_capture_finish(lap_process_capture *process, const lap_process_end *end);
void lap_process_capture_free(lap_process_capture *process);

// For this part's own files. process_capture.c:
void lap_process_write_frame(lap_process_capture *process, const lap_game_row *row);
// Writes the SDK's frames from before the probe's frame `gpu_frame`, which counts as in
// lap_game_frame. True if the reader then has the SDK's half of that frame.
bool lap_process_read_sdk(lap_process_capture *process, uint32_t gpu_frame);
// probe_stream.c:
void lap_process_read_probe(lap_process_capture *process);
// False without a device.
bool lap_process_first_adapter(const lap_process_capture *process, lap_adapter_facts *adapter);
// Each segment has the rows of its devices, and one frame capture.
void lap_process_write_devices(lap_process_capture *process);
void lap_process_write_graph(lap_process_capture *process);

#endif
