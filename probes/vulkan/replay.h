// The layer's own side: it replays posted events to the recorder, and gives the recorder the
// timestamps as they arrive. Hold the host's lock to use anything here.
#ifndef LAP_VULKAN_REPLAY_H
#define LAP_VULKAN_REPLAY_H

#include "vulkan/layer.h"

// ---- catalog.c: the program's objects, as they were at the event being replayed ----

typedef struct {
  lap_vk_object_facts facts;
  lap_text data;
  lap_text name;
  lap_text shader_name;    // of a pipeline, whose modules may be destroyed before it is used
  lap_string_id pass_name; // of a pipeline; good for `name_epoch`
  uint32_t name_epoch;
  bool was_used;
  bool is_untold; // the recorder has yet to hear how long it took to make
  uint32_t memory_group;
} lap_vk_object;

void lap_catalog_add(const lap_vk_object_facts *facts, lap_str data);
void lap_catalog_name(uint64_t key, lap_str name);
void lap_catalog_remove(uint64_t key);
// NULL if there is no such object.
lap_vk_object *lap_catalog_find(uint64_t key);
// Tells the recorder of the pipelines made since the last call. A pipeline gets its name only after
// it is made, so this waits for the next submit or frame boundary.
void lap_catalog_tell_of_compiles(void);
// Each takes NULL.
lap_string_id lap_catalog_use_pipeline(lap_vk_object *pipeline, int64_t now_ns);
// Such as "640×480 rgba8unorm" for that mip level of an image, or 0.
lap_string_id lap_catalog_shape(const lap_vk_object *image, uint32_t level);

// ---- formats.c ----

// The name that WebGPU has for the format, or for one of the same size; `is_exact` says which.
lap_str lap_vk_format_name(VkFormat format, bool *is_exact);

// ---- replay.c ----

// A piece of work whose two timestamps are among a submit's results.
typedef struct {
  lap_slot slot;
  uint32_t begin_at, end_at; // UINT32_MAX for one that is missing
} lap_vk_reading;
typedef LAP_ARRAY(lap_vk_reading) lap_vk_readings;

typedef struct {
  lap_vk_submit submit;
  uint64_t timeline_serial; // of the submit after it
  lap_vk_readings readings;
} lap_vk_unread_submit;

enum { LAP_VK_MOST_LABEL_DEPTH = 32 };

// A debug label that is open on a queue. It may have been opened by an earlier submit.
typedef struct {
  lap_text text;
  bool names_pass; // it holds just one pass, and so is that pass's label; else it is a group
} lap_vk_open_label;

// To the recorder each queue is a device, so own time is worked out for each.
typedef struct lap_vk_replayed_queue {
  lap_vk_queue *queue;
  lap_device_id id;
  LAP_ARRAY(lap_vk_unread_submit) unread; // the oldest first
  uint64_t last_ticks;
  LAP_ARRAY(lap_vk_calibration) calibrations;
  uint32_t label_depth; // it counts deeper labels too
  lap_vk_open_label labels[LAP_VK_MOST_LABEL_DEPTH];
} lap_vk_replayed_queue;

typedef struct {
  LAP_ARRAY(lap_vk_replayed_queue *) queues;
  lap_vk_events events;
  bool has_lost_events; // since the last submit
  uint32_t told_gaps;
  bool has_told_of_loss;
  bool has_seen_name;
  int64_t first_frame_ns; // about when it opened
  int64_t waited_until_ns;
  lap_index group_labels;              // hashes of labels that have held several passes
  LAP_ARRAY(struct lap_vk_set *) sets; // by id
} lap_vk_replay_state;

extern lap_vk_replay_state lap_vk_replay;

// Replays all that has been posted.
void lap_vk_catch_up(void);
void lap_vk_forget_queue(lap_vk_queue *queue);

// ---- replay_commands.c ----

void lap_vk_push_label(lap_vk_replayed_queue *queue, lap_str text, bool names_pass);
void lap_vk_pop_label(lap_vk_replayed_queue *queue);
// Gives a submit's commands to the encoder, and lists where their timestamps will be. Returns false
// if some of the work has none that it should have.
bool lap_vk_replay_commands(lap_vk_replayed_queue *queue, const lap_vk_submit *submit,
                            const lap_vk_event *events, lap_encoder_id encoder,
                            lap_vk_readings *readings);

// ---- results.c ----

// Takes ownership of the readings.
void lap_vk_await_results(lap_vk_replayed_queue *queue, const lap_vk_submit *submit,
                          lap_vk_readings readings);
// Reads the results that have arrived. With `gives_up`, the others count as untimed. Returns
// whether any submit was read.
bool lap_vk_read_results(lap_vk_replayed_queue *queue, bool gives_up);
// Gives the timeline the readings of both clocks, once it has had a frame of this queue.
void lap_vk_align_clock(lap_vk_replayed_queue *queue);
// Polls the recorder, and carries out its actions.
void lap_vk_poll(int64_t now_ns);

#endif
