// Replays the commands of one submit to an encoder of the recorder.
//
// The timestamps are already in the command buffers. So the recorder's slots are only numbers here,
// and each gets the places of its two timestamps among the submit's results.
#include "base/utf8.h"
#include "probe/recorder/draws.h"
#include "vulkan/replay.h"

#include <stdio.h>

enum { MOST_GROUP_LABELS = 4096 };
#define NO_RESULT UINT32_MAX

typedef struct {
  lap_vk_replayed_queue *queue;
  const lap_vk_submit *submit;
  const lap_vk_event *end;
  lap_encoder_id encoder;
  lap_vk_readings *readings;
  bool is_timed, is_whole;
  bool has_cut_draws;
  uint32_t result; // of the event being replayed, or NO_RESULT
  uint32_t next_result;
  uint32_t synced_depth; // the labels up to here are the encoder's groups, or the open pass's label
  uint32_t group_count;  // that the encoder has
  uint32_t groups_at[LAP_VK_MOST_LABEL_DEPTH + 1]; // its count of groups at each synced depth

  bool is_in_pass;
  lap_vk_pass_kind kind;
  uint32_t outer_depth; // of the labels at the open pass's begin
  bool has_reading;     // the last one is the open piece's
  bool has_work;
  bool follows_draws;
  uint64_t pipeline;
  lap_vk_object *pipeline_object;
  double copied_bytes;
} replay;

static lap_vk_object *find(const replay *self, VkObjectType type, uint64_t handle) {
  return lap_catalog_find(lap_vk_key(self->submit->queue->device, type, handle));
}

static void count(const replay *self, lap_count_kind kind, double amount) {
  lap_encoder_count(lap_probe.recorder, self->encoder, kind, amount);
}

// ---- Labels ----

void lap_vk_push_label(lap_vk_replayed_queue *queue, lap_str text, bool names_pass) {
  if (queue->label_depth++ >= LAP_VK_MOST_LABEL_DEPTH) return;
  lap_vk_open_label *label = &queue->labels[queue->label_depth - 1];
  lap_text_set(&label->text, text);
  label->names_pass = names_pass;
}

void lap_vk_pop_label(lap_vk_replayed_queue *queue) {
  queue->label_depth -= queue->label_depth > 0;
}

// A label that has once held several passes stays a group, so that its passes keep their names.
static bool holds_one_pass(const replay *self, const lap_vk_event *label, lap_str text) {
  uint32_t depth = 0, passes = 0;
  const lap_vk_event *event = lap_vk_next_event(label);
  for (; event < self->end && passes < 2; event = lap_vk_next_event(event)) {
    if (event->type == LAP_VK_LABEL_END && depth-- == 0) break;
    depth += event->type == LAP_VK_LABEL;
    passes += event->type == LAP_VK_PASS && event->detail < LAP_VK_COPY && !depth;
  }
  lap_index *groups = &lap_vk_replay.group_labels;
  if (!passes || (passes == 1 && !groups->count)) return passes;
  const uint64_t hash = lap_hash_bytes(text.data, text.size);
  if (lap_index_find(groups, hash, &(uint32_t){0})) return false;
  if (passes > 1 && groups->count < MOST_GROUP_LABELS) lap_index_add(groups, hash, 0);
  return passes == 1;
}

static uint32_t label_depth(const replay *self) {
  return LAP_MIN(self->queue->label_depth, LAP_VK_MOST_LABEL_DEPTH);
}

// 0 for a label that is only an engine's boilerplate.
static lap_string_id label_at(const replay *self, uint32_t index) {
  return lap_recorder_meaning(lap_probe.recorder, lap_text_view(&self->queue->labels[index].text));
}

// Makes the labels up to `depth` the encoder's groups. Labels with no work in them never get there.
static void sync_groups(replay *self, uint32_t depth) {
  self->synced_depth = LAP_MIN(self->synced_depth, depth);
  for (; self->group_count > self->groups_at[self->synced_depth]; self->group_count--)
    lap_group_pop(lap_probe.recorder, self->encoder);
  while (self->synced_depth < depth) {
    const lap_string_id name = label_at(self, self->synced_depth);
    if (name) lap_group_push(lap_probe.recorder, self->encoder, name);
    self->groups_at[++self->synced_depth] = self->group_count += name != 0;
  }
}

// Inside a pass, the labels from before its begin stay as they were.
static void sync_groups_in_pass(replay *self) {
  if (label_depth(self) >= self->outer_depth && self->synced_depth >= self->outer_depth)
    sync_groups(self, label_depth(self));
}

// ---- Passes ----

static void begin_piece(replay *self, lap_slot slot) {
  self->has_reading = slot != LAP_NO_SLOT &&
                      LAP_APPEND(*self->readings, (lap_vk_reading){slot, self->result, NO_RESULT});
  self->is_whole &= !self->is_timed || (self->has_reading && self->result != NO_RESULT);
}

static void end_piece(replay *self, uint32_t result) {
  if (self->has_reading) self->readings->items[self->readings->count - 1].end_at = result;
  self->is_whole &= !self->is_timed || result != NO_RESULT;
}

static void cut_piece(replay *self, lap_slot slot) {
  if (slot == LAP_NO_SLOT) return;
  end_piece(self, self->result);
  begin_piece(self, slot);
}

static void end_pass(replay *self, uint32_t result) {
  if (!self->is_in_pass) return;
  end_piece(self, result);
  self->is_in_pass = false;
  if (self->kind >= LAP_VK_COPY) {
    lap_transfer_bytes(lap_probe.recorder, self->encoder, self->copied_bytes);
    return;
  }
  lap_pass_end(lap_probe.recorder, self->encoder);
  // That has popped the groups inside the pass. Its own label is no group for the next.
  self->group_count = self->groups_at[self->outer_depth];
  const bool had_label =
      self->outer_depth && self->group_count == self->groups_at[self->outer_depth - 1];
  self->synced_depth = LAP_MIN(self->synced_depth, self->outer_depth - had_label);
}

static lap_string_id name_of(const lap_vk_object *object) {
  return object ? lap_recorder_meaning(lap_probe.recorder, lap_text_view(&object->name)) : 0;
}

static void note_target(const replay *self, const lap_vk_event *event) {
  const lap_vk_object *view = NULL, *framebuffer = NULL;
  if (event->count & LAP_VK_PASS_TO_FRAMEBUFFER) {
    const size_t offset = (event->count >> LAP_VK_PASS_ATTACHMENT_SHIFT) * sizeof(uint64_t);
    uint64_t key = 0;
    framebuffer = find(self, VK_OBJECT_TYPE_FRAMEBUFFER, event->object);
    if (framebuffer && offset < framebuffer->data.size)
      memcpy(&key, framebuffer->data.data + offset, sizeof key);
    view = lap_catalog_find(key);
  } else {
    view = find(self, VK_OBJECT_TYPE_IMAGE_VIEW, event->object);
  }
  const lap_vk_object *image = view ? lap_catalog_find(view->facts.parent) : NULL;
  lap_string_id label = name_of(image);
  if (!label) label = name_of(view);
  if (!label) label = name_of(framebuffer);
  lap_pass_target(lap_probe.recorder, self->encoder, label,
                  label ? 0 : lap_catalog_shape(image, view ? view->facts.level : 0),
                  (event->count & (LAP_TARGET_HAS_DEPTH | LAP_TARGET_IS_LOADED)) |
                      (image && image->facts.is_canvas ? LAP_TARGET_IS_CANVAS : 0));
}

static void begin_transfers(replay *self, const lap_vk_event *event) {
  static const char *const VERBS[] = {LAP_COPY_PREFIX, "blit to ", "resolve to ", "clear "};
  const bool is_image = event->count & LAP_VK_PASS_TO_IMAGE;
  const lap_vk_object *target =
      find(self, is_image ? VK_OBJECT_TYPE_IMAGE : VK_OBJECT_TYPE_BUFFER, event->object);
  lap_string_id name = target && target->facts.is_canvas ? lap_probe_name(LAP_STR("canvas"))
                       : name_of(target)                 ? 0
                                                         : lap_catalog_shape(target, 0);
  if (!name)
    name = lap_resource_name(lap_probe.recorder,
                             target ? lap_text_view(&target->name) : LAP_STR(""), is_image);
  char text[256];
  snprintf(text, sizeof text, "%s%.*s", VERBS[event->detail - LAP_VK_COPY],
           LAP_STR_ARGS(lap_utf8_prefix(
               lap_strings_get(lap_recorder_strings(lap_probe.recorder), name), 200)));
  sync_groups(self, label_depth(self));
  self->copied_bytes = 0;
  begin_piece(self, lap_transfer_begin(lap_probe.recorder, self->encoder,
                                       lap_probe_name(lap_str_of(text))));
}

static void use_pipeline(replay *self, uint64_t handle) {
  if (handle == self->pipeline) return;
  self->pipeline = handle;
  self->pipeline_object = find(self, VK_OBJECT_TYPE_PIPELINE, handle);
  count(self, LAP_COUNT_PIPELINE_SWITCHES, 1);
  lap_pass_pipeline(lap_probe.recorder, self->encoder,
                    lap_catalog_use_pipeline(self->pipeline_object, self->submit->began_ns));
}

// What to call a pass that the program has not labelled; 0 leaves that to the recorder.
static lap_string_id default_label(const replay *self, const lap_vk_event *event) {
  switch (event->detail) {
  case LAP_VK_TRACE_RAYS: {
    const lap_string_id name = name_of(find(self, VK_OBJECT_TYPE_PIPELINE, event->object));
    return name ? name : lap_probe_name(LAP_STR("trace rays"));
  }
  case LAP_VK_BUILD_STRUCTURES: return lap_probe_name(LAP_STR("build acceleration structures"));
  case LAP_VK_COPY_STRUCTURE: return lap_probe_name(LAP_STR("copy acceleration structures"));
  case LAP_VK_SECONDARY: return lap_probe_name(LAP_STR("secondary command buffer"));
  default: return 0;
  }
}

static void begin_pass(replay *self, const lap_vk_event *event) {
  lap_recorder *recorder = lap_probe.recorder;
  end_pass(self, NO_RESULT);
  self->is_in_pass = true;
  self->kind = event->detail;
  self->has_work = self->follows_draws = false;
  self->pipeline = 0;
  self->pipeline_object = NULL;
  if (self->kind >= LAP_VK_COPY) {
    begin_transfers(self, event);
    return;
  }
  const uint32_t depth = self->outer_depth = label_depth(self);
  const bool has_label =
      depth && self->queue->labels[depth - 1].names_pass && self->kind != LAP_VK_SECONDARY;
  sync_groups(self, depth - has_label);
  if (has_label) self->groups_at[++self->synced_depth] = self->group_count;
  // The costs of draws are learned by holding split frames against whole ones. So a buffer that
  // always has timestamps between its draws is split only in the recorder's own turns.
  lap_encoder_set_splits(recorder, self->encoder,
                         event->count & LAP_VK_PASS_HAS_PIECES &&
                             (self->kind != LAP_VK_RENDER || self->submit->is_split ||
                              lap_recorder_splits_now(recorder)));
  begin_piece(self,
              lap_pass_begin(recorder, self->encoder,
                             self->kind == LAP_VK_RENDER ? LAP_COMMAND_RENDER : LAP_COMMAND_COMPUTE,
                             has_label ? label_at(self, depth - 1) : default_label(self, event)));
  if (self->kind == LAP_VK_RENDER && lap_pass_needs_target(recorder, self->encoder))
    note_target(self, event);
  self->follows_draws =
      self->kind == LAP_VK_RENDER && lap_pass_follows_draws(recorder, self->encoder);
  if (self->kind == LAP_VK_TRACE_RAYS) use_pipeline(self, event->object);
}

// ---- Work ----

static void replay_dispatch(replay *self, const lap_vk_event *event) {
  count(self, LAP_COUNT_INDIRECT_DISPATCHES, event->detail == LAP_VK_INDIRECT);
  use_pipeline(self, event->object);
  if (!self->is_in_pass || self->kind != LAP_VK_COMPUTE) {
    count(self, LAP_COUNT_DISPATCHES, 1);
    return;
  }
  if (self->has_work && self->result == NO_RESULT)
    lap_pass_keep_whole(lap_probe.recorder, self->encoder);
  self->has_work = true;
  lap_pass_workgroups(lap_probe.recorder, self->encoder, event->count, 0, 0);
  cut_piece(self, lap_pass_dispatch(lap_probe.recorder, self->encoder));
}

static double triangles_of(const replay *self, const lap_vk_event *event) {
  const lap_vk_object_facts *pipeline =
      self->pipeline_object ? &self->pipeline_object->facts : NULL;
  const bool is_set =
      event->detail < LAP_VK_NO_TOPOLOGY && (!pipeline || pipeline->has_dynamic_topology);
  switch (is_set     ? event->detail
          : pipeline ? pipeline->topology
                     : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST) {
  case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST: return event[1].list_triangles;
  case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP:
  case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN: return event[1].strip_triangles;
  default: return 0;
  }
}

static void replay_draws(replay *self, const lap_vk_event *event) {
  if (self->is_in_pass && self->kind == LAP_VK_RENDER) sync_groups_in_pass(self);
  use_pipeline(self, event->object);
  count(self, LAP_COUNT_DRAWS, event->count);
  count(self, LAP_COUNT_INDIRECT_DRAWS, event->detail == LAP_VK_INDIRECT ? event->count : 0);
  count(self, LAP_COUNT_TRIANGLES, triangles_of(self, event));
  if (!self->is_in_pass || !self->follows_draws || event->extra < 2) return;
  if (event[2].stays_whole && !self->has_work)
    lap_pass_leave_whole(lap_probe.recorder, self->encoder, LAP_NOTE_SIMULTANEOUS);
  if (!self->has_work && self->result == NO_RESULT)
    lap_pass_keep_whole(lap_probe.recorder, self->encoder);
  self->has_work = true;
  const lap_slot slot = lap_pass_draw(lap_probe.recorder, self->encoder,
                                      &(lap_draw){.identity = event[2].place,
                                                  .calls = event->count,
                                                  .vertices = event[2].vertices,
                                                  .instances = event[2].instances,
                                                  .triangles = triangles_of(self, event),
                                                  .stays_in_piece = self->result == NO_RESULT});
  self->has_cut_draws |= slot != LAP_NO_SLOT;
  cut_piece(self, slot);
}

// Memory that the CPU writes or reads is in a buffer that only transfers use.
static void replay_transfer(replay *self, const lap_vk_event *event) {
  const bool from_image = event->detail & LAP_VK_FROM_IMAGE,
             to_image = event->detail & LAP_VK_TO_IMAGE;
  const lap_vk_object *source =
      find(self, from_image ? VK_OBJECT_TYPE_IMAGE : VK_OBJECT_TYPE_BUFFER, event[1].source);
  const lap_vk_object *target =
      find(self, to_image ? VK_OBJECT_TYPE_IMAGE : VK_OBJECT_TYPE_BUFFER, event->object);
  const lap_vk_object *image = to_image ? target : from_image ? source : NULL;
  const double bytes =
      event[1].amount *
      (event->detail
           ? lap_texel_bytes(lap_vk_format_name(
                 image && image->facts.format ? image->facts.format : VK_FORMAT_R8G8B8A8_UNORM,
                 &(bool){0}))
           : 1);
  self->copied_bytes += bytes;
  if (!event[1].source || (source && source->facts.usage & VK_BUFFER_USAGE_TRANSFER_SRC_BIT))
    count(self, LAP_COUNT_UPLOAD_BYTES, bytes);
  else if (target && target->facts.usage & VK_BUFFER_USAGE_TRANSFER_DST_BIT)
    count(self, LAP_COUNT_READBACK_BYTES, bytes);
}

static void replay_event(replay *self, const lap_vk_event *event) {
  switch (event->type) {
  case LAP_VK_PASS: begin_pass(self, event); break;
  case LAP_VK_PASS_END: end_pass(self, self->result); break;
  case LAP_VK_DRAWS: replay_draws(self, event); break;
  case LAP_VK_DISPATCH: replay_dispatch(self, event); break;
  case LAP_VK_TRANSFER: replay_transfer(self, event); break;
  case LAP_VK_LABEL: {
    const lap_str text = {(const char *)(event + 1), event->count};
    lap_vk_push_label(self->queue, text, !self->is_in_pass && holds_one_pass(self, event, text));
    break;
  }
  default:
    lap_vk_pop_label(self->queue);
    self->synced_depth = LAP_MIN(self->synced_depth, label_depth(self));
  }
}

bool lap_vk_replay_commands(lap_vk_replayed_queue *queue, const lap_vk_submit *submit,
                            const lap_vk_event *events, lap_encoder_id encoder,
                            lap_vk_readings *readings) {
  replay self = {queue,
                 submit,
                 events + submit->event_count,
                 encoder,
                 readings,
                 .is_timed = submit->queue->device->families.items[submit->queue->family].is_timed,
                 .is_whole = true};
  // Results are matched to events by their order, so with any missing none can be trusted.
  uint32_t result_count = 0;
  for (const lap_vk_event *event = events; event < self.end; event = lap_vk_next_event(event))
    result_count += event->has_timestamp;
  const bool has_results =
      result_count == submit->result_count && !(submit->gaps & 1U << LAP_VK_ON_TWO_QUEUES);
  for (const lap_vk_event *event = events; event < self.end; event = lap_vk_next_event(event)) {
    self.result = event->has_timestamp && has_results ? self.next_result : NO_RESULT;
    self.next_result += event->has_timestamp;
    replay_event(&self, event);
  }
  end_pass(&self, NO_RESULT);
  if (!submit->is_split && !self.has_cut_draws) lap_encoder_is_usual(lap_probe.recorder, encoder);
  return self.is_whole;
}
