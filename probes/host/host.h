// What the native GPU probes share: the recorder, its segments and frame boundaries, the channel to
// the command, and forks and exit. Each probe is a library with its own copy of this state, and
// defines the lap_api_ functions at the end of this file.
//
// One lock guards all of it. Hold the lock to call a function here, unless its comment says
// otherwise.
#ifndef LAP_HOST_HOST_H
#define LAP_HOST_HOST_H

#include "base/json_writer.h"
#include "capture/packed/packed.h"
#include "host/lock.h"
#include "probe/panel/measure.h"
#include "probe/recorder/evidence.h"
#include "probe/recorder/native_host.h"
#include "probe/recorder/timeline.h"
#include "probe/wire/probe_link.h"
#include "probe/wire/sender.h"

typedef struct {
  uint32_t first_frame;
  uint32_t segment;
} lap_segment_start;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is one, grouped by topic
typedef struct {
  lap_recorder *recorder; // from the first device on
  lap_pacing pacing;
  lap_timeline timeline;
  lap_measure measure;
  bool was_measured;
  int64_t synced_ns;

  uint32_t segment; // the open one, or 0
  LAP_ARRAY(lap_segment_start) segment_starts;
  uint32_t told_frame; // what the SDK was last told
  uint32_t told_segment;

  lap_sender sender;
  uint32_t sent_segment; // of the latest frame that was sent
  uint64_t most_surface_pixels;
  lap_spool records;
  lap_packer packer;
  bool has_left; // the command has gone, or the process is exiting
  bool is_exiting;
  pthread_t exiting_thread;
} lap_probe_state;

extern lap_probe_state lap_probe;
// The SDK's, if the program has one. Needs no lock.
extern _Atomic lap_cut_function lap_cut_sdk_frame;

static inline lap_string_id lap_probe_name(lap_str text) {
  return text.size ? lap_recorder_name(lap_probe.recorder, text) : 0;
}

// ---- sending.c ----

// Whether a command records this process. Needs no lock.
bool lap_probe_is_wanted(void);
// Sends what waits. The first call makes the ring, which tells the command of the probe.
void lap_probe_flush(void);
void lap_probe_send(lap_probe_record_kind kind, lap_str payload);
// Starts a message for recording/receive/receiver.h in `text`, which lap_probe_send_message sends
// and frees.
lap_json_writer lap_probe_open_message(lap_text *text, const char *type);
void lap_probe_send_message(lap_json_writer *json);
void lap_probe_notice(const char *code, const char *text);

typedef struct {
  lap_str label;
  lap_str vendor, architecture;
  lap_str driver, gpu_name;
  bool is_software;
  bool has_timestamps;
} lap_device_facts;
void lap_probe_send_device(lap_device_id id, const lap_device_facts *facts);
// Sends only a size that is larger than all before it, as a window that is dragged has many.
void lap_probe_send_surface(uint32_t width, uint32_t height);
// Says that a measurement cannot take the display's pacing away.
void lap_probe_notice_still_paced(void);
// Sends everything that the recorder has finished. With `is_last` it also sends the records that
// are normally sent only now and then.
void lap_probe_send_finished(int64_t now_ns, bool is_last);
// Tells the command that nothing more will come.
void lap_probe_leave(void);

// ---- segments.c ----

// The segment that `gpulap record` asks for now, or 0. Needs no lock once the probe is wanted.
uint32_t lap_probe_wanted_segment(void);
// Closes the open segment and opens `wanted`, unless they are the same.
void lap_probe_switch_segment(uint32_t wanted, int64_t now_ns);
// Closes the open segment for good, as the process exits.
void lap_probe_stop(int64_t now_ns);
// A present of `surface`, or with 0 the SDK's frame mark. Segments change here, to `wanted`.
void lap_probe_pass_boundary(uintptr_t surface, uint32_t wanted, int64_t now_ns);
// After any call that may have opened or closed a frame.
void lap_probe_follow_frames(int64_t now_ns);

// ---- costly_calls.c ----

// A compile, an allocation or an upload.
void lap_probe_note_call(lap_cause_kind kind, lap_string_id name, double bytes, int64_t start_ns,
                         int64_t end_ns);

// ---- process.c ----

// Call it when a device is created. Returns false if memory runs out, or if gpulap is no longer
// recording this process.
bool lap_probe_start(void);

// ---- What each probe defines ----

extern const lap_ring_kind lap_api_ring_kind;
// The recorder has started, and has no frame yet.
void lap_api_segment_opens(int64_t now_ns);
// The segment has changed. Query sets can be made now, outside any whole frame.
void lap_api_prepare_sets(int64_t now_ns);
// Another frame is open, or none.
void lap_api_frame_changed(int64_t now_ns);
// At exit: stops the recording with lap_probe_stop, and waits for the timestamps that are owed.
void lap_api_finish(void);
// In a forked child, which must not touch its parent's devices.
void lap_api_forget(void);

#endif
