// The capture of one native process: it turns what arrives in the process's rings into rows.
#ifndef LAP_SESSION_PROCESS_CAPTURE_H
#define LAP_SESSION_PROCESS_CAPTURE_H

#include "channel/receiver.h"
#include "game/reader.h"
#include "session/capture_writer.h"

typedef struct lap_process_capture lap_process_capture;

struct lap_process_capture {
  int pid;
  lap_text program;
  lap_inbox inboxes[LAP_RING_KIND_COUNT];
  int64_t clock_offset_ns; // from the monotonic clock to the capture's
  // Gives the process a file, at its first frame. `owner` is the caller's.
  lap_capture_writer *(*open_writer)(lap_process_capture *process);
  void *owner;
  lap_capture_writer *writer;

  lap_game_reader game;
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

#endif
