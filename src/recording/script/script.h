// Records a Node or Deno process over its inspector: a CPU profile of each thread, and the frames
// of any WebGPU device.
#ifndef LAP_RECORDING_SCRIPT_SCRIPT_H
#define LAP_RECORDING_SCRIPT_SCRIPT_H

#include "recording/cdp/peer.h"
#include "recording/receive/agents.h"

typedef struct {
  lap_peer_kind kind;
  lap_str agent_script;
  int64_t interval_ns; // between samples; 0 for no profiles
  int64_t patience_ns; // for the profiles at the end; 0 for the default
  bool is_guest;
  const char *agent_options; // JavaScript members, or NULL
  // If set, it gives the writer when one is first needed, in place of the one at the start.
  lap_capture_writer *(*claim_writer)(void *owner);
  // Called once a tick, for the owner's own work. Returns how many times the user has asked to
  // stop.
  int (*on_tick)(void *owner);
  void *owner;
} lap_script_options;

typedef struct {
  lap_text session;      // empty for the main thread
  uint32_t number;       // 0 for the main thread
  uint32_t stop_id;      // of the Profiler.stop that is under way
  uint32_t piece_id;     // of the piece of the agent that is under way
  uint32_t enable_id;    // of NodeRuntime.enable, until the thread waits for the debugger
  uint32_t bootstrap_id; // of the question whether it has its globals, until it has
  int64_t added_ns;
  size_t sent_bytes; // of the agent
  uint32_t file_count;
  bool is_profiled;
  bool is_detaching;
  bool goes_on; // after the profile that was asked for
} lap_script_thread;

// Zeroed is not connected.
typedef struct {
  lap_script_options options;
  lap_cdp cdp;
  lap_realms realms;
  lap_agents agents;
  LAP_ARRAY(lap_script_thread) threads;
  uint32_t thread_count;
  uint32_t facts_id;
  int64_t profile_offset_ns; // from V8's clock to the capture's
  int64_t started_ns;        // of the time that counts
  bool has_writer, has_frames;
  bool has_started; // its main thread has taken the agent
  bool is_exiting;  // the process only waits for the debugger to let go
  lap_text script, session, product;
} lap_script;

// Starts profiling, and lets a process that waits run.
bool lap_script_connect(lap_script *script, const lap_script_options *options,
                        const lap_endpoint *endpoint, const char *path, lap_capture_writer *writer,
                        lap_error *error);
// Waits one tick at most, and takes in what came.
void lap_script_pump(lap_script *script);
// "seconds" or "frames" once that limit is reached, else NULL. Time counts from the first frame, or
// in a script without WebGPU from the start.
const char *lap_script_limit(lap_script *script, int64_t duration_ns);
// Saves the last frames and the profiles, and disconnects. The writer then lacks only its closing
// row.
void lap_script_finish(lap_script *script, lap_error *error);
void lap_script_free(lap_script *script);

#endif
