// The SDK's global state, and the functions that its files share. One lock guards all of it, except
// for scopes, which take no lock. Hold the lock to call a function here, unless its comment says
// otherwise.
#ifndef LAP_SDK_STATE_H
#define LAP_SDK_STATE_H

#include "base/string_table.h"
#include "gpulap/sdk.h"
#include "os/guest_threads.h"
#include "probe/wire/probe_link.h"
#include "probe/wire/sdk_records.h"
#include "probe/wire/sender.h"
#include "sdk/log_file.h"
#include "sdk/ticks.h"

typedef struct {
  uint64_t defined_in; // the opening in whose records it was defined
  uint64_t marked_in;  // the last frame that had it as a marker, and as a counter
  uint64_t counted_in;
  double counter;
} lap_name_state;

// A record that is repeated at the start of every segment: a fact or a viewport.
typedef struct {
  lap_game_record_kind kind;
  uint64_t viewport_id;
  lap_text first; // a fact's key, or a viewport's path
  lap_text second;
  lap_game_fact fact;
} lap_standing_record;

typedef struct {
  int64_t budget_ns; // 0 for the default
  lap_text folder;
  bool is_quiet;
  lap_clock_function own_clock;
  uint32_t spike_context_frames; // 0 keeps every frame

  lap_strings names;
  LAP_ARRAY(lap_name_state) name_states; // by name
  LAP_ARRAY(lap_name) counters;          // of this frame
  LAP_ARRAY(lap_standing_record) standing;

  lap_spool records;     // of the open segment, or what the command has yet to take
  uint64_t record_bytes; // since they were last streamed
  uint64_t lost_records;
  uint32_t segment;           // the open one, or 0
  uint32_t own_segment_count; // that the program opened
  uint64_t opening_count;
  lap_moment opened;

  uint64_t frame_count; // of frames begun in any segment
  lap_moment frame_start;
  int64_t frame_number; // of the frame being recorded
  int64_t recorder_ns;
  bool frame_is_partial;
  uint32_t gpu_frame; // as in lap_game_frame

  lap_sender sender;
  bool has_exited;
} lap_sdk_state;

extern lap_sdk_state lap_sdk;
extern pthread_mutex_t lap_sdk_mutex;
// These need no lock.
extern atomic_bool lap_sdk_keeps_starts;
extern _Atomic int64_t lap_sdk_engine_frame;

// ---- lifetime.c ----

// Each leaves errno as the program had it.
void lap_sdk_lock(void);
void lap_sdk_unlock(void);

// ---- definitions.c ----

// Each adds a record to the open segment, or counts it as lost.
bool lap_sdk_record(lap_game_record_kind kind, const void *fixed, size_t fixed_bytes);
bool lap_sdk_record_list(lap_game_record_kind kind, const void *fixed, size_t fixed_bytes,
                         lap_str items);
bool lap_sdk_define_name(lap_name name);
void lap_sdk_record_standing(void);

// ---- events.c ----

void lap_sdk_record_counters(void);

// ---- scopes.c ----

// Records the scopes of all threads from the frame's start to `end`. `frame_ns` is the length that
// the frame's row will have. If no segment is open, the scopes are discarded.
void lap_scopes_collect(lap_moment end, int64_t frame_ns);
// In a forked child, where only the calling thread lives on.
void lap_scopes_forget_other_threads(void);

// ---- segments.c ----

// Whether `gpulap record` is recording this process. Needs no lock.
extern atomic_bool lap_sdk_has_command;

// Lets the WebGPU probe decide frame boundaries, if it is in the process. Needs no lock.
void lap_sdk_find_probe(void);
void lap_sdk_close_segment(void);
// Opens or closes a segment if `gpulap record` has asked for that, and sends it the finished
// records.
void lap_sdk_follow_command(void);

// ---- saving.c ----

// Takes ownership of a closed segment's records, if there are any, and starts saving all pending
// segments. It may let go of the lock for a moment.
void lap_saving_start(lap_spool *records);
// Lets go of the lock while it waits.
void lap_saving_wait(void);
void lap_saving_forget(void);
// Only a running save may use the log file, or the streaming thread if no save is running. Needs no
// lock.
lap_log_file *lap_saving_file(void);
// Writes the configured folder to `folder`, of PATH_MAX bytes.
void lap_saving_copy_folder(char *folder);
// After the system has ended the other threads. A save that was running counts as failed.
void lap_saving_take_over(void);
int64_t lap_sdk_opened_wall_ns(void);

// ---- streaming.c ----

// Starts streaming a segment that has just opened and keeps only spikes.
void lap_streaming_start(void);
// Call it after each frame. It may release the lock for a moment.
void lap_streaming_keep_pace(void);
// If the segment that has just closed was streamed, takes its last records.
void lap_streaming_close(lap_spool *records);
// Whether a save has something to finish.
bool lap_streaming_is_unsaved(void);
// For a running save, without the lock. Adds the frames that were saved to `frame_count`.
bool lap_streaming_save(const char *folder, uint64_t *frame_count, lap_error *error);
// After the system has ended the other threads.
void lap_streaming_take_over(void);
// In a forked child. Returns whether the file was in use.
bool lap_streaming_forget(void);

#endif
