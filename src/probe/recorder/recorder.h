// The recorder: every decision that a probe makes, with no GPU call, system call or callback.
//
// A host tells it what the program does and carries out what it returns. After a call that
// returns true, and once a poll interval while lap_recorder_is_busy, the host services it:
//
//     lap_recorder_poll(recorder, now_ns);
//     while (lap_recorder_next_action(recorder, &action)) { ...call the GPU... }
//     while ((frame = lap_recorder_next_frame(recorder))) { ...send it on... }
//
// Nothing here waits or aborts. What cannot be recorded, for lack of slots or memory, is marked in
// its frame. Stale ids are safe. Calls must not overlap: a threaded host holds a lock. `now_ns` is
// any one monotonic clock.
#ifndef LAP_PROBE_RECORDER_RECORDER_H
#define LAP_PROBE_RECORDER_RECORDER_H

#include "capture/frame.h"

enum {
  LAP_SET_QUERIES = 4096, // in each query set: the most that WebGPU allows
  LAP_SET_SLOTS = LAP_SET_QUERIES / 2,
  LAP_SET_BUFFER_BYTES = 65536, // of each set's resolve buffer and map buffer
  LAP_AIMED_SETS = 4,           // per device
  LAP_MOST_SETS = 16,
};

typedef struct lap_recorder lap_recorder;
typedef uint32_t lap_device_id;  // from 1; 0 is none
typedef uint32_t lap_encoder_id; // below 2^30; 0 is an encoder that is not recorded
typedef uint32_t lap_set_id;     // from 0, across devices; given out again after a release

// A pass's two queries: in set `slot / LAP_SET_SLOTS`, at `2 * (slot % LAP_SET_SLOTS)` and the
// next.
typedef int32_t lap_slot;
enum { LAP_NO_SLOT = -1 };

// ---- Lifetime ----

// An idle recorder, or Returns NULL if memory runs out.
lap_recorder *lap_recorder_create(void);
void lap_recorder_destroy(lap_recorder *recorder);

// Applies from the next frame and encoder. The default is LAP_DETAIL_DISPATCH.
void lap_recorder_set_detail(lap_recorder *recorder, lap_detail detail);
// Which frames are split, where the detail calls for it. The default is about every eighth.
typedef enum { LAP_SPLIT_SOMETIMES, LAP_SPLIT_ALWAYS, LAP_SPLIT_NEVER } lap_splitting;
void lap_recorder_set_splitting(lap_recorder *recorder, lap_splitting splitting);

// Makes the next poll read back all that it can.
void lap_recorder_hurry(lap_recorder *recorder);
void lap_recorder_start(lap_recorder *recorder);
// Ends the open frame as partial. Passes begun before still resolve; query sets are then released.
void lap_recorder_stop(lap_recorder *recorder, int64_t now_ns);
// Stops waiting for readbacks, so that every frame can be taken at once, as when a page unloads.
void lap_recorder_give_up(lap_recorder *recorder);
// The program may end at any moment, as a page that has begun to navigate. For a second, frames are
// finished as soon as their callbacks return, without their GPU times.
void lap_recorder_expect_end(lap_recorder *recorder, int64_t now_ns);
// The interval is short at first, so that a brief program loses little when it ends. It then grows,
// since the fixed cost of a readback is larger than the cost of its timestamps.
int64_t lap_recorder_poll_interval_ns(const lap_recorder *recorder);
// Whether it records, or has anything left to finish or release.
bool lap_recorder_is_busy(const lap_recorder *recorder);
// The index that the next frame will have.
uint32_t lap_recorder_frames_opened(const lap_recorder *recorder);
// Frames that are open or wait for their times.
uint32_t lap_recorder_pending_frames(const lap_recorder *recorder);

// ---- Names ----

// Interns a name, and cuts it if it is long. The id is valid until lap_recorder_name_epoch changes,
// which happens only in a poll.
lap_string_id lap_recorder_name(lap_recorder *recorder, lap_str text);
// What a host knows of a pipeline. Any member may be zero.
typedef struct {
  lap_string_id label;
  lap_string_id shader_label;    // of its last stage's module
  lap_string_id entry_points[2]; // a compute pipeline has only the first
  uint32_t code_hash;            // any hash of its shaders' code
  lap_str compute_code;          // the WGSL of a compute pipeline
  // The name is for a cause. It gets no number to tell it from others, as those go by first use.
  bool is_title;
} lap_pipeline_facts;
// Unless it is a title, the result is for lap_pass_pipeline only. It is valid as long as a name is.
lap_string_id lap_recorder_pipeline_name(lap_recorder *recorder, const lap_pipeline_facts *facts);
uint32_t lap_recorder_name_epoch(const lap_recorder *recorder);
const lap_strings *lap_recorder_strings(const lap_recorder *recorder);

// ---- Devices ----

//  `period_ns` is one tick. 0 if memory runs out.
lap_device_id lap_device_add(lap_recorder *recorder, bool has_timestamps, double period_ns);
// Marks the device's pending passes as lost, and releases its query sets.
void lap_device_lost(lap_recorder *recorder, lap_device_id device);

// ---- Frame boundaries ----

// Says whether a frame callback has been requested and has not yet run. The recorder needs this to
// tell a slow frame from idle time.
void lap_callbacks_waiting(lap_recorder *recorder, bool waiting);
// Callbacks belong to one tick if they follow each other and have the same `tick`, or were all
// requested before the first of them ran. A tick starts a frame only if it submits work. `name` may
// be 0. Callbacks do not nest: a host reports only the outermost.
void lap_callback_begin(lap_recorder *recorder, int64_t now_ns, int64_t requested_ns, double tick,
                        lap_string_id name);
// Code runs that had waited for the GPU. Its time is charged as a callback's is.
void lap_continuation_begin(lap_recorder *recorder, int64_t now_ns, lap_string_id name);
// Other code has called the GPU, as from a timer. It is not timed. All that it submits is one
// burst, which begins here.
void lap_task_begin(lap_recorder *recorder, int64_t now_ns);
// The same call, for a host that knows of no tasks. It only shows when the next run began.
void lap_program_prepares(lap_recorder *recorder, int64_t now_ns);
// A pipeline that was compiled in the background is ready. A run that follows at once waited for
// it.
void lap_pipeline_ready(lap_recorder *recorder, int64_t requested_ns, int64_t now_ns);
// Ends any of the three, once the promise reactions that it set off have run. Returns whether the
// recorder needs service.
bool lap_callback_end(lap_recorder *recorder, int64_t now_ns);
// The program's own marker, and a scope of its own that has just ended.
void lap_program_marks(lap_recorder *recorder, lap_string_id name);
void lap_program_measures(lap_recorder *recorder, lap_string_id name, int64_t start_ns,
                          int64_t end_ns);
// The usual step of `tick` in the latest frames; 0 before there are two.
double lap_recorder_tick_interval(const lap_recorder *recorder);
// The program is about to wait for the GPU, which ends a burst of submits. Returns whether one
// ended.
bool lap_burst_end(lap_recorder *recorder);
// The same for a host that cannot collect timestamps as a device is destroyed. It reads them at
// once.
bool lap_program_waits(lap_recorder *recorder);
// How many of the program's waits for the GPU have had no answer yet, if the host knows.
void lap_program_open_waits(lap_recorder *recorder, uint32_t count);
// Frames stop for a reason that is not the program's, such as a hidden page.
void lap_frames_interrupted(lap_recorder *recorder, int64_t now_ns);

// ---- Encoding ----

lap_encoder_id lap_encoder_begin(lap_recorder *recorder, lap_device_id device);
// For an encoder that will never be submitted. Encoders that are simply forgotten release their
// query slots after a while.
void lap_encoder_discard(lap_recorder *recorder, lap_encoder_id encoder);
// The encoder copies or clears something, so it is work even if it has no pass. A host without
// frame callbacks need not say so.
void lap_encoder_copies(lap_recorder *recorder, lap_encoder_id encoder);
// On the encoder, or on its open pass.
void lap_group_push(lap_recorder *recorder, lap_encoder_id encoder, lap_string_id name);
void lap_group_pop(lap_recorder *recorder, lap_encoder_id encoder);

// Returns the slot that the pass must write its timestamps to, if any.
lap_slot lap_pass_begin(lap_recorder *recorder, lap_encoder_id encoder, lap_command_kind kind,
                        lap_string_id label);
// For a pass with the program's own timestamp writes. `source` is the host's id for that query set,
// or 0 if it cannot be read. An index that the pass does not write is -1.
void lap_pass_begin_borrowing(lap_recorder *recorder, lap_encoder_id encoder, lap_command_kind kind,
                              lap_string_id label, uint32_t source, int32_t begin_index,
                              int32_t end_index);
// Whether the open render pass has no label of a person's, so that the host should say what it
// draws into: its first colour attachment after any resolve, else its depth attachment.
bool lap_pass_needs_target(lap_recorder *recorder, lap_encoder_id encoder);
enum { LAP_TARGET_IS_CANVAS = 1, LAP_TARGET_HAS_DEPTH = 2, LAP_TARGET_IS_LOADED = 4 };
// `shape` is a text such as "640×480 rgba8unorm", or 0. `facts` are LAP_TARGET_ bits.
void lap_pass_target(lap_recorder *recorder, lap_encoder_id encoder, lap_string_id label,
                     lap_string_id shape, unsigned facts);
// The pass just begun did not come to exist, so its slot will not be written.
void lap_pass_cancel(lap_recorder *recorder, lap_encoder_id encoder);
// Whether lap_pass_dispatch or lap_pass_draw (draws.h) may ask to split the open pass, so that the
// host must keep its state.
bool lap_pass_may_split(lap_recorder *recorder, lap_encoder_id encoder);
void lap_pass_keep_whole(lap_recorder *recorder, lap_encoder_id encoder);
void lap_pass_pipeline(lap_recorder *recorder, lap_encoder_id encoder, lap_string_id name);
// Before lap_pass_dispatch, unless the dispatch is indirect.
void lap_pass_workgroups(lap_recorder *recorder, lap_encoder_id encoder, uint32_t x, uint32_t y,
                         uint32_t z);
// Before each dispatch. With a slot, the host ends the real pass and begins one that writes to it.
lap_slot lap_pass_dispatch(lap_recorder *recorder, lap_encoder_id encoder);
void lap_pass_end(lap_recorder *recorder, lap_encoder_id encoder);

// After the program's submit: once for each of its encoders in order, between these two.
void lap_submit_begin(lap_recorder *recorder, lap_device_id device, int64_t now_ns);
void lap_submit_encoder(lap_recorder *recorder, lap_encoder_id encoder);
// If true, the host must service the recorder before the program runs again.
bool lap_submit_end(lap_recorder *recorder);

// ---- Service ----

typedef enum {
  // Make a query set and its two buffers. Answer with lap_set_created once validity is known.
  LAP_ACTION_CREATE_SET = 1,
  LAP_ACTION_DESTROY_SET,
  // Let go of the set without destroying it: an encoder of the program may still refer to it.
  LAP_ACTION_FORGET_SET,
  // Encode a resolve of queries of `source` (0: the set itself) into the set's resolve buffer.
  LAP_ACTION_RESOLVE,
  // Submit the resolves so far, in a submit of the host's own.
  LAP_ACTION_SUBMIT,
  // Copy `bytes` of the resolve buffer to the map buffer, zero them, submit, and map. Answer with
  // lap_readback_done.
  LAP_ACTION_READ,
} lap_action_kind;

// All 32-bit words, so that a JavaScript host reads it in place.
typedef struct {
  uint32_t kind; // a lap_action_kind
  lap_device_id device;
  lap_set_id set;
  uint32_t source;
  uint32_t first_query;
  uint32_t query_count;
  uint32_t bytes; // RESOLVE: the offset, a multiple of 256. READ: the size.
} lap_action;

void lap_recorder_poll(lap_recorder *recorder, int64_t now_ns);
bool lap_recorder_next_action(lap_recorder *recorder, lap_action *action);
void lap_set_created(lap_recorder *recorder, lap_set_id set, bool is_valid);
// `timestamps` holds the bytes that READ asked for, or is NULL if the readback failed.
void lap_readback_done(lap_recorder *recorder, lap_set_id set, const uint64_t *stamps,
                       int64_t now_ns);

// The next finished frame in order, or NULL. It is valid until the next call on the recorder.
const lap_frame *lap_recorder_next_frame(lap_recorder *recorder);
// The facts of a clock that changed since they were last taken, or NULL.
const lap_clock_facts *lap_recorder_next_clock(lap_recorder *recorder);

#endif
