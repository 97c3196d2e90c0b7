// The capture of one native process: it joins what the SDK and the GPU probe send through its
// rings.
#ifndef LAP_RECORDING_PROCESS_PROCESS_CAPTURE_H
#define LAP_RECORDING_PROCESS_PROCESS_CAPTURE_H

#include "probe/wire/sdk_reader.h"
#include "recording/process/channel.h"
#include "recording/receive/receiver.h"

typedef struct lap_process_capture lap_process_capture;

struct lap_process_capture {
  int pid;
  lap_text program;
  lap_inbox inboxes[LAP_RING_KIND_COUNT];
  lap_receiver receiver; // of the GPU probe. The caller sets its clock offset
  // Gives the process a file, at its first frame. `owner` is the caller's.
  lap_capture_writer *(*open_writer)(lap_process_capture *process);
  // Shows a notice to the user. It is also called for a process that never gets a file.
  void (*tell)(lap_process_capture *process, const char *code, const char *text);
  void *owner;
  int64_t budget_ns; // 0 leaves it to the program

  lap_game_reader game;
  bool holds_frame;       // the SDK's latest frame waits for the probe's half of it
  bool numbers_frames;    // the SDK has a number for them
  uint32_t probe_segment; // of the frames that the probe sends next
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

#endif
