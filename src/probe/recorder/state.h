// The recorder's state, shared by the files of this folder and private to them.
#ifndef LAP_PROBE_RECORDER_STATE_H
#define LAP_PROBE_RECORDER_STATE_H

#include "base/json_writer.h"
#include "probe/recorder/draw_state.h"
#include "probe/recorder/evidence.h"
#include "probe/recorder/gpu_clock.h"
#include "probe/recorder/graph.h"
#include "probe/recorder/names.h"
#include "probe/recorder/numbered_names.h"
#include "probe/recorder/own_time.h"
#include "probe/recorder/pass_names.h"
#include "probe/recorder/shares.h"

enum {
  LAP_MOST_PENDING_FRAMES = 4096,
  LAP_MOST_FRAME_ITEMS = 1 << 16, // commands, and shares, in one frame or encoder
  LAP_MOST_FRAME_PIECES = 1024,   // that splitting adds to one frame
  LAP_TICK_STEPS = 5,
};

#define LAP_LEAST_PAUSE_NS (50 * LAP_MS_NS)

// ---- Query sets (query_sets.c) ----

// A command of a pending frame.
typedef struct {
  uint32_t frame;
  uint32_t command;
} lap_command_place;

typedef enum { LAP_SLOT_FREE, LAP_SLOT_ENCODED, LAP_SLOT_SUBMITTED } lap_slot_use;

typedef struct {
  lap_slot_use use;
  lap_command_place owner; // once submitted
} lap_slot_state;

// Where a command's timestamps will be in a set's buffer, in timestamps.
typedef struct {
  lap_command_place owner;
  uint32_t begin_at;
  uint32_t end_at;
  uint32_t history; // its index in the set's `previous_stamps`, or the device's if borrowed
  bool is_borrowed;
} lap_reading;

typedef enum { LAP_SET_UNUSED, LAP_SET_CREATING, LAP_SET_READY, LAP_SET_READING } lap_set_phase;

typedef struct {
  lap_set_phase phase;
  lap_device_id device;
  uint32_t next_slot;       // slots before it were given out since the last readback
  uint32_t encoded_count;   // slots held by encoders
  uint32_t submitted_count; // slots written and not yet resolved
  uint32_t resolved_bytes;  // of the resolve buffer
  int64_t waiting_since_ns; // when its oldest unread timestamp was submitted
  int64_t last_used_ns;
  bool has_strays; // an expired encoder refers to it, so it must never be destroyed
  LAP_ARRAY(lap_reading) readings;
  lap_slot_state slots[LAP_SET_SLOTS];
  uint64_t previous_stamps[LAP_SET_SLOTS];
} lap_query_set;

typedef struct {
  bool has_timestamps;
  bool gives_lengths; // and no starts (lengths.h)
  bool is_lost;
  bool ran_out;           // of slots, since the last poll
  bool skips_frame;       // the pool cannot hold all of this frame's passes, so it times none
  uint32_t wanted_slots;  // by this frame's passes so far
  lap_query_set *filling; // the set that slots come from
  lap_set_id filling_id;
  uint32_t first_sets_frame; // the first to open after the pool's first answer; UINT32_MAX before
  uint32_t failed_creations;
  int64_t next_creation_ns;
  uint64_t *previous_borrowed_stamps; // LAP_SET_QUERIES of them, once it borrows
  lap_gpu_clock clock;
  lap_cover cover;
  uint32_t finishing_frame; // one more than the index of the frame that `cover` is for
  bool has_offset;
  int64_t offset_ns;        // CPU time minus GPU time is at least this
  int64_t offset_at_ns;     // the CPU time at which that held
  int64_t earliest_done_ns; // if it gives lengths: its finished frames took at least until then
} lap_device;

// ---- The frame graph (graph.c, graph_writer.c) ----

// The first two start a node. The others belong to the node before them.
typedef enum {
  LAP_EVENT_PASS,
  LAP_EVENT_TRANSFER,
  LAP_EVENT_PIPELINE,
  LAP_EVENT_DISPATCH,
  LAP_EVENT_DRAW,
  LAP_EVENT_TARGET,
  LAP_EVENT_USE
} lap_event_type;

typedef struct {
  lap_event_type type;
  uint32_t kind; // of the transfer, the resource or the target; the calls of a draw
  uint32_t access;
  // A resource's id, a pass's command, a target's format, a draw's label or a dispatch's pipeline.
  uint32_t id;
  lap_string_id name; // a draw's pipeline; for a dispatch, 0 unless it is split off
  // A target's width, height and samples; a draw's vertices and instances; or workgroups.
  uint32_t sizes[3];
  float triangles;
} lap_graph_event;

typedef LAP_ARRAY(lap_graph_event) lap_graph_events;

typedef enum {
  LAP_GRAPH_OFF,
  LAP_GRAPH_LISTENING,
  LAP_GRAPH_WAITING,
  LAP_GRAPH_READY
} lap_graph_phase;

typedef struct {
  lap_graph_phase phase;
  uint32_t serial; // of the request
  uint32_t frame;  // the first that may be picked; then the one that was
  uint32_t frames_passed_over;
  int64_t requested_ns;
  bool may_be_empty;
  bool missed_encoder; // the open frame has one that was begun before the request
  lap_graph_events events;
  lap_graph_events uploads; // since the last submit
  bool keeps_sources;
  lap_keyed known; // the stages and the sources that are written
  uint32_t source_count;
  lap_text stages, sources; // the items of JSON arrays
  lap_text result;
} lap_graph;

// ---- Encoders (encoders.c, passes.c) ----

// Queries of the program's own.
typedef struct {
  uint32_t source;
  int32_t begin_index;
  int32_t end_index;
} lap_borrowed_queries;

typedef struct {
  lap_command command;
  lap_slot slot;
  lap_borrowed_queries borrowed;
  double copied_bytes;
} lap_encoded_command;

typedef struct {
  bool is_open;
  bool may_split;
  uint32_t first_command; // a split pass has several
  uint32_t outer_depth;   // of the encoder's groups at its begin
  uint32_t least_depth;   // of groups since its first work
  uint32_t work_count;    // dispatches, or for a render pass changes of pipeline
  lap_string_id shared_group;
  lap_string_id pipeline;
  uint32_t workgroups[3]; // of the next dispatch; 0 if unknown
  lap_pass_clues clues;
} lap_open_pass;

typedef struct {
  lap_encoder_id id; // 0 while free
  uint32_t generation;
  lap_device_id device;
  lap_detail detail;
  bool splits; // begun for a split frame
  bool was_split;
  bool has_copies;
  bool lost_track; // of a pass, for lack of memory
  uint32_t begun_frame;
  int64_t begun_ns;
  uint32_t group_depth;
  lap_string_id group_paths[LAP_MOST_GROUP_DEPTH + 1]; // by depth; the first is 0
  uint32_t graph_serial;                               // of the request that listens to it, or 0
  lap_graph_events events;
  lap_open_pass pass;
  lap_open_draws draws;
  lap_drawing drawing;
  LAP_ARRAY(lap_encoded_command) commands;
  lap_parts shares; // runs of dispatches, with no durations yet
  double counts[LAP_COUNT_KINDS];
  double untimed_copy_bytes;
} lap_encoder;

// ---- Frames (frame_boundaries.c, callbacks.c, splitting.c, finish_frame.c, frame_length.c) ----

// Why a frame was closed.
typedef enum {
  LAP_END_NEXT_FRAME,
  LAP_END_IDLE,        // no next frame came, and the program was not trying to make one
  LAP_END_INTERRUPTED, // by a stop, a navigation or a hidden page
  LAP_END_NO_FRAME,    // it was set-up work, or a piece of something else
} lap_frame_end;

typedef struct {
  lap_frame frame;
  lap_drawing drawing;
  uint32_t awaited_stamps; // commands that wait for a readback; until then they count as late
  int64_t read_back_ns;
  int64_t closed_ns;
  int64_t first_submit_ns; // of those that had passes
  int64_t last_submit_ns;
  uint32_t last_submit_command; // the first of that submit
  int64_t done_ns;              // when the GPU had finished it; set with the frame's latency
  int64_t gpu_span_ns;          // from its first pass's begin until then
  int64_t run_began_ns;         // of a burst: when the program began to prepare it
  int64_t answered_ns;          // when its last wait was over; 0 if it had none
  lap_frame_end end;
  bool lost_track;     // of a command, so its totals would be short
  bool names_in_doubt; // it waits for later frames to show its counters
} lap_pending_frame;

typedef struct {
  lap_borrowed_queries queries;
  lap_command_place owner;
} lap_borrowing;

typedef struct {
  bool has_worked;        // the program has submitted something
  bool is_paced_natively; // by presents or marks
  bool burst_ended;
  bool submit_is_placed; // the submit in progress has been given to a frame
  uint32_t open_waits;
  bool is_in_task;
  int64_t prepared_ns;               // of the last lap_program_prepares
  int64_t preparing_ns;              // when the program began on what it submits next
  int64_t compiling_ns, compiled_ns; // the latest stretch of compiles in the background
  int64_t last_submit_ns;
  int64_t last_activity_ns;
  int64_t quiet_ns; // that polls have seen since then
} lap_boundaries;

// Frame callbacks. A tick is the callbacks of one refresh.
typedef struct {
  bool are_waiting;
  bool is_running;   // a callback or a continuation
  bool runs_in_tick; // it is a callback
  bool is_counted;   // as a call of its part
  lap_string_id name;
  int64_t uncharged_ns; // the start of its time that no frame has yet
  int64_t ended_ns;     // of the last callback

  double tick, last_timestamp; // what the tick's first callback was given, and its latest
  uint32_t tick_count;
  double tick_steps[LAP_TICK_STEPS]; // a ring
  int64_t tick_began_ns;
  bool tick_is_undecided; // it has started no frame so far
  bool tick_saw_wait;     // the program was waiting for the GPU when it began
  lap_frame held;         // the CPU time and the markers of an undecided tick
  lap_frame paused;       // the CPU time of the ticks since the open burst had its result
} lap_callbacks;

typedef struct {
  lap_splitting mode;
  bool next_is_planned;
  bool missed_turn;    // the frame whose turn it was had no query set yet
  uint32_t plan_count; // it rises before the first pass of each frame
  uint32_t frames_until_turn;
  uint32_t phase;      // a fraction of 2^32, which makes the interval irregular
  uint32_t rare_turns; // that are still to come at a long interval
  uint32_t pieces;     // of this frame so far
  uint32_t dispatch_runs,
      dispatch_kind;    // this frame's runs of equal dispatches, and the last one's kind
  uint32_t early_turns; // that have been taken, and not yet made up for
} lap_split_plan;

// What the finished frames say about the next one's length. A length of 0 is unknown.
typedef struct {
  int64_t delivered_ns;    // the end of the last frame
  bool is_behind;          // the GPU finished that frame after the next had begun
  bool is_estimated;       // that frame had no GPU times
  bool has_lost_sight;     // frames since the last timed one are not known to have been finished
  int64_t gpu_span_ns;     // of the last frame that had them
  int64_t unanswered_ns;   // that polls have seen pass with timestamps owed, and none read
  int64_t intervals_ns[2]; // between the last frames, with any pause
  int64_t whole_ns[2];     // the last frames that were not split
  int64_t split_ns[2];
  uint32_t whole_commands; // of the last frame that was not split
} lap_frame_history;

// ---- Evidence (causes.c, counts.c, memory.c) ----

typedef struct {
  lap_cause cause;
  int64_t end_ns; // later than its duration says, if it stands for a run of calls
  double weight;  // of the largest piece that it stands for
} lap_cause_note;

typedef struct {
  LAP_ARRAY(lap_cause_note) all; // that no finished frame has used up
  lap_cover claimed;
  int64_t submitted_ns; // the last submit of the finished frames
  bool come_late;
} lap_cause_notes;

typedef struct {
  uint32_t key, count;
  lap_memory_kind kind;
  double bytes;
  lap_text label;
} lap_live_group;

typedef struct {
  LAP_ARRAY(lap_live_group) groups;
  double bytes;
  bool has_changed; // since `listed_ns`
  int64_t listed_ns;
} lap_memory;

struct lap_recorder {
  bool is_recording;
  bool has_given_up;
  int64_t may_end_until_ns;

  bool wants_stamps_now;
  bool needs_service;
  lap_detail detail;
  int64_t now_ns; // the latest time that the host gave
  int64_t polled_ns;

  lap_counters counters;
  uint32_t names_hash; // of the last frame
  uint32_t name_repeats;
  lap_shares shares;
  lap_draw_costs draw_costs;
  lap_graph graph;
  lap_split_plan splits;
  lap_pass_names pass_names;
  LAP_ARRAY(uint32_t) share_places; // by name id: scratch for merging a pass's dispatches

  LAP_ARRAY(lap_device) devices;   // by id, less one
  LAP_ARRAY(lap_query_set *) sets; // by id
  LAP_ARRAY(lap_action) actions;
  uint32_t next_action;

  LAP_ARRAY(lap_encoder) encoders;
  LAP_ARRAY(uint32_t) free_encoders;
  lap_device_id submit_device;
  LAP_ARRAY(lap_borrowing) borrowings; // of the submit in progress

  lap_boundaries boundaries;
  lap_callbacks callbacks;
  lap_frame_history history;
  lap_pending_frame *open_frame;

  lap_cause_notes notes;
  lap_memory memory;
  double loose_counts[LAP_COUNT_KINDS]; // that no frame has yet
  bool sees_errors;

  uint32_t first_pending;
  uint32_t frames_opened;
  lap_pending_frame *handed_out;
  LAP_ARRAY(lap_pending_frame *) spare_frames;

  // The large members come last, which keeps offsets short in the JavaScript build.
  lap_names names;
  lap_pending_frame *pending[LAP_MOST_PENDING_FRAMES]; // a ring, by frame index
};

// NULL for an id that names no device.
static inline lap_device *lap_device_of(const lap_recorder *recorder, lap_device_id device) {
  return device - 1 < recorder->devices.count ? &recorder->devices.items[device - 1] : NULL;
}

// An encoder's id holds its index in the low bits, and above them a generation that is never 0.
enum { LAP_ENCODER_INDEX_BITS = 16, LAP_MOST_ENCODERS = 1 << LAP_ENCODER_INDEX_BITS };

// NULL for an id that is 0 or stale.
static inline lap_encoder *lap_encoder_of(const lap_recorder *recorder, lap_encoder_id id) {
  const uint32_t index = id % LAP_MOST_ENCODERS;
  return id && index < recorder->encoders.count && recorder->encoders.items[index].id == id
             ? &recorder->encoders.items[index]
             : NULL;
}

// NULL once the frame has been finished.
static inline lap_pending_frame *lap_pending_frame_of(const lap_recorder *recorder,
                                                      uint32_t index) {
  return index - recorder->first_pending < recorder->frames_opened - recorder->first_pending
             ? recorder->pending[index % LAP_MOST_PENDING_FRAMES]
             : NULL;
}

// NULL unless the encoder has an open pass.
static inline lap_encoder *lap_encoder_in_pass(const lap_recorder *recorder, lap_encoder_id id) {
  lap_encoder *encoder = lap_encoder_of(recorder, id);
  return encoder && encoder->pass.is_open ? encoder : NULL;
}

// The end of the draws that share a piece with `first`.
static inline const lap_drawn *lap_end_of_piece(const lap_drawn *first, const lap_drawn *end) {
  do first++;
  while (first < end && !first->starts_piece);
  return first;
}

// The program has no frame callbacks that work, and neither presents nor marks its frames.
static inline bool lap_frames_are_bursts(const lap_recorder *recorder) {
  if (recorder->boundaries.is_paced_natively ||
      (recorder->callbacks.is_running && recorder->callbacks.runs_in_tick))
    return false;
  return !recorder->open_frame || !recorder->open_frame->frame.submits ||
         recorder->open_frame->frame.source == LAP_FRAME_BURST;
}

// query_sets.c
lap_slot lap_slots_take(lap_recorder *recorder, lap_device_id device);
// `may_be_written` is for the slot of an encoder that the program might still submit.
void lap_slots_give_back(lap_recorder *recorder, lap_slot slot, bool may_be_written);
// A set that can take more timestamps, or NULL.
lap_query_set *lap_sets_filling(lap_recorder *recorder, lap_device_id device);
// Between two frames: decides for each device whether its pool can time the next one.
void lap_sets_plan_frame(lap_recorder *recorder);
void lap_sets_poll(lap_recorder *recorder, lap_device_id device);
bool lap_actions_add(lap_recorder *recorder, lap_action action);

// readback.c
void lap_readback_expect(lap_recorder *recorder, lap_slot slot, lap_command_place owner);
void lap_readback_borrow(lap_recorder *recorder);
void lap_readback_start(lap_recorder *recorder, lap_set_id set);
// Gives up the timestamps of a set that were submitted and not yet resolved.
void lap_readback_abandon_slots(lap_recorder *recorder, lap_query_set *set);
void lap_readback_abandon_readings(lap_recorder *recorder, lap_query_set *set);

// passes.c: each adds a command for a further piece of the open pass, if there is a slot for it.
// The second also keeps to the frame's limit, and ends the splitting if it fails.
lap_slot lap_pass_add_piece(lap_recorder *recorder, lap_encoder *encoder);
lap_slot lap_pass_split(lap_recorder *recorder, lap_encoder *encoder);

// draws.c
void lap_draws_push_group(lap_recorder *recorder, lap_encoder *encoder, lap_string_id name);
void lap_draws_end_pass(lap_recorder *recorder, lap_encoder *encoder, lap_string_id name);
uint32_t lap_draws_key_of_part(const lap_recorder *recorder, uint32_t pass_key, lap_string_id part);
// `first_command` is where the commands of `from` go in the frame.
void lap_drawing_move(lap_drawing *to, const lap_drawing *from, uint32_t first_command);
void lap_drawing_keep_names(lap_names *names, const lap_drawing *drawing);
void lap_drawing_free(lap_drawing *drawing);

// draw_costs.c
void lap_draw_costs_init(lap_draw_costs *costs);
void lap_draw_costs_free(lap_draw_costs *costs);
void lap_draw_costs_learn(lap_recorder *recorder, const lap_pending_frame *pending,
                          const lap_drawn_pass *drawn);
// Negative if no draw of its part has been timed.
float lap_draw_cost_ns(const lap_recorder *recorder, const lap_drawn_pass *pass,
                       const lap_drawn *drawn);

// draw_shares.c: once the frame's other names are final.
void lap_divide_render_passes(lap_recorder *recorder, lap_pending_frame *pending);
// Such as "scene › water".
lap_string_id lap_name_draws(lap_recorder *recorder, const lap_frame *frame,
                             const lap_drawn_pass *pass, lap_string_id part);

// draw_list.c
// Enters the dear draws of a divided pass.
void lap_draw_list_nominate(lap_recorder *recorder, const lap_pending_frame *pending,
                            const lap_drawn_pass *pass);
void lap_draw_list_note_pass(lap_recorder *recorder, lap_string_id name, const lap_pass_cost *pass);
// Adds a whole frame to the means, and gives it the list if that is due.
void lap_draw_list_update(lap_recorder *recorder, lap_pending_frame *pending, int64_t busy_ns);
void lap_draw_list_restart(lap_draw_costs *costs);
void lap_draw_list_keep_names(lap_recorder *recorder);

// encoders.c
void lap_encoders_expire(lap_recorder *recorder);
void lap_encoders_keep_names(lap_recorder *recorder);

// graph.c
// An event of the encoder's last command.
void lap_graph_note(lap_recorder *recorder, const lap_encoder *encoder, lap_event_type type,
                    lap_string_id name);
void lap_graph_draw(lap_recorder *recorder, const lap_encoder *encoder, lap_string_id pipeline,
                    const lap_draw *draw);
void lap_graph_dispatch(lap_recorder *recorder, const lap_encoder *encoder, lap_string_id own_name);
// Before the encoder's commands join the frame. NULL is an encoder that was not recorded.
void lap_graph_submit(lap_recorder *recorder, const lap_encoder *encoder, const lap_frame *frame);
// The tick that started the open frame is over.
void lap_graph_tick_ended(lap_recorder *recorder);
// Whether a capture is wanted even of a frame that draws nothing.
bool lap_graph_takes_empty_frame(const lap_recorder *recorder);
void lap_graph_frame_closed(lap_recorder *recorder, const lap_frame *frame);

// graph_writer.c
void lap_graph_write(lap_recorder *recorder, const lap_pending_frame *pending, bool is_finished);

// graph_calls.c: the members "targets" and "calls" of the pass whose events run from `node` to
// `end`. `draws` are the same draws with their times, as far as those are known.
void lap_graph_put_calls(lap_json_writer *json, const lap_names *names, const lap_graph_event *node,
                         const lap_graph_event *end, const lap_drawn *draws, uint32_t draw_count);

// frame_boundaries.c: opens a frame for a submit if none is open. No frame is open afterwards only
// if memory has run out.
void lap_boundaries_submit(lap_recorder *recorder);
void lap_boundaries_open(lap_recorder *recorder, lap_frame_source source, bool partial);
void lap_boundaries_close(lap_recorder *recorder, int64_t end_ns, lap_frame_end end);
void lap_boundaries_poll(lap_recorder *recorder, int64_t elapsed_ns);
// Makes the latest tick the start of a frame.
void lap_boundaries_open_at_tick(lap_recorder *recorder);
void lap_boundaries_note_activity(lap_recorder *recorder);

// A wait for the GPU is over. Returns whether it gave the open burst its result.
bool lap_boundaries_note_answer(lap_recorder *recorder, int64_t asked_ns, int64_t answered_ns);

// callbacks.c
// Charges the running code's time so far to its frame or tick.
void lap_callbacks_charge(lap_recorder *recorder);
// Gives what an undecided tick holds so far to the open frame, if there is one.
void lap_callbacks_release_held(lap_recorder *recorder);
// Does the same, and the tick then starts no frame.
void lap_callbacks_settle_tick(lap_recorder *recorder);
// The open frame is closing. The callbacks that came after a run's result are no part of the run.
void lap_callbacks_end_pause(lap_recorder *recorder, bool ends_run);

// counts.c
// Adds the counts to the open frame, if there is one, and then zeroes them.
void lap_counts_move(lap_recorder *recorder, double *counts);
void lap_counts_close_frame(lap_recorder *recorder, lap_frame *frame);

// memory.c: lists the largest resources in a frame that has just closed, if that is due.
void lap_memory_list(lap_recorder *recorder, lap_frame *frame, bool is_last);

// causes.c
bool lap_causes_may_come(const lap_recorder *recorder, const lap_pending_frame *pending);
// Once the frame's length is settled.
void lap_causes_find(lap_recorder *recorder, lap_pending_frame *pending);
void lap_causes_keep_names(lap_recorder *recorder);

// splitting.c
// Decides, once between two frames, how the encoders begun from now on are timed.
void lap_plan_next_frame(lap_recorder *recorder);
bool lap_splits_now(const lap_recorder *recorder);
void lap_split_rarely(lap_recorder *recorder);
// The shares are still rough. This brings the next turn forward, a few times in a row at most.
void lap_split_soon(lap_recorder *recorder);
// How much of the earlier split frames stays in a share.
double lap_share_memory(const lap_recorder *recorder, lap_device_id device);

// frame_length.c
// For each timed command of a frame that is being finished.
void lap_frame_learn_offset(lap_device *device, const lap_pending_frame *pending,
                            const lap_command *command);
// Sets the frame's latency and its final start and end, and says whether it is measured.
void lap_frame_settle_length(lap_recorder *recorder, lap_pending_frame *pending);

// lengths.c: turns what the host read back for a command into its time, or into a reason for none.
void lap_length_settle(lap_device *device, const lap_pending_frame *pending, lap_command *command);

// finish_frame.c
void lap_frames_observe_names(lap_recorder *recorder, lap_pending_frame *pending);
void lap_command_keep_names(lap_names *names, const lap_command *command);
void lap_frames_keep_names(lap_recorder *recorder);
void lap_pending_frame_free(lap_pending_frame *pending);

#endif
