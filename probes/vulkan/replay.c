// Replays the program's calls to the recorder, in the order in which they were posted.
#include "vulkan/replay.h"

#include <stdio.h>

lap_vk_replay_state lap_vk_replay;

// ---- Queues ----

static const char *vendor_name(uint32_t id) {
  switch (id) {
  case 0x1002: return "amd";
  case 0x10DE: return "nvidia";
  case 0x8086: return "intel";
  default: return "";
  }
}

static void send_queue(const lap_vk_replayed_queue *replayed) {
  const lap_vk_queue *queue = replayed->queue;
  const lap_vk_device *device = queue->device;
  const lap_vk_family *family = &device->families.items[queue->family];
  char label[64];
  snprintf(label, sizeof label, "%s queue %u of family %u",
           family->flags & VK_QUEUE_GRAPHICS_BIT  ? "graphics"
           : family->flags & VK_QUEUE_COMPUTE_BIT ? "compute"
                                                  : "transfer",
           queue->index, queue->family);
  // The first device stands for the GPU in a report, and its queue may be one for uploads.
  bool has_timestamps = false;
  LAP_EACH (const lap_vk_family, any, device->families)
    has_timestamps |= any->is_timed && any->queue_count;
  lap_probe_send_device(
      replayed->id, &(lap_device_facts){
                        .label = lap_str_of(label),
                        .vendor = lap_str_of(vendor_name(device->properties.vendorID)),
                        .driver = lap_str_of(device->driver),
                        .gpu_name = lap_str_of(device->properties.deviceName),
                        .is_software = device->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
                        .has_timestamps = has_timestamps});
}

// Returns NULL if memory runs out.
static lap_vk_replayed_queue *replayed_of(lap_vk_queue *queue) {
  if (queue->replayed) return queue->replayed;
  lap_vk_replayed_queue *replayed = lap_counted(calloc(1, sizeof *replayed));
  if (!replayed || !LAP_APPEND(lap_vk_replay.queues, replayed)) {
    free(replayed);
    return NULL;
  }
  replayed->queue = queue;
  return queue->replayed = replayed;
}

// A queue becomes a device at its first submit, since most of a program's queues are never used.
static void add_device(lap_vk_replayed_queue *replayed, int64_t now_ns) {
  const lap_vk_device *device = replayed->queue->device;
  replayed->id =
      lap_device_add(lap_probe.recorder, device->families.items[replayed->queue->family].is_timed,
                     device->properties.limits.timestampPeriod);
  if (!replayed->id) return;
  send_queue(replayed);
  if (device->instance->label_advice && replayed->id == 1 && !lap_vk_replay.has_seen_name)
    lap_probe_notice("unlabelled_passes", device->instance->label_advice);
  lap_api_prepare_sets(now_ns);
}

void lap_vk_forget_queue(lap_vk_queue *queue) {
  lap_vk_replayed_queue *replayed = queue->replayed;
  if (!replayed) return;
  lap_device_lost(lap_probe.recorder, replayed->id);
  LAP_EACH (lap_vk_replayed_queue *, entry, lap_vk_replay.queues) {
    if (*entry != replayed) continue;
    *entry = lap_vk_replay.queues.items[--lap_vk_replay.queues.count];
    break;
  }
  for (size_t i = 0; i < LAP_VK_MOST_LABEL_DEPTH; i++) lap_text_free(&replayed->labels[i].text);
  LAP_RELEASE(replayed->unread);
  LAP_RELEASE(replayed->calibrations);
  free(replayed);
  queue->replayed = NULL;
}

// ---- Submits ----

static void tell_of_gaps(uint32_t gaps) {
  static const char *const TEXTS[LAP_VK_GAP_COUNT][2] = {
      [LAP_VK_NO_TIMESTAMPS] = {"queue_not_timed",
                                "The program submits work to a queue that has no "
                                "timestamps. That work is listed, and is not in the GPU time."},
      [LAP_VK_TRANSFER_QUEUE] =
          {"queue_not_timed",
           "The program submits work to a queue that has "
           "neither graphics nor compute commands, so its queries cannot be reset. That "
           "work is listed, and is not in the GPU time."},
      [LAP_VK_RECORDED_EARLIER] =
          {"commands_not_timed",
           "A command buffer was recorded between "
           "segments for what looked like one use, and is submitted again. Frames "
           "with it have no GPU total. Record without --paused."},
      [LAP_VK_NO_QUERIES] = {"commands_not_timed",
                             "The layer ran out of queries, or of memory for "
                             "their results. Those frames have no GPU total."},
      [LAP_VK_ON_TWO_QUEUES] =
          {"commands_not_timed",
           "A command buffer ran on two queues at once, "
           "and both wrote the same timestamps. Those frames have no GPU total."},
      [LAP_VK_DEVICE_GROUP] = {"commands_not_timed", "The program uses a device group, whose work "
                                                     "the layer does not time."},
      [LAP_VK_PROTECTED] = {"commands_not_timed",
                            "The program uses protected command buffers, whose "
                            "timestamps cannot be read. Frames with them have no GPU total."},
      [LAP_VK_UNWRAPPED] = {
          "commands_not_timed",
          "A command buffer for simultaneous use suspends or "
          "resumes a render pass, where no timestamp is allowed. Frames with it have no "
          "GPU total."}};
  for (lap_vk_gap gap = 0; gap < LAP_VK_GAP_COUNT; gap++)
    if ((gaps & ~lap_vk_replay.told_gaps) >> gap & 1)
      lap_probe_notice(TEXTS[gap][0], TEXTS[gap][1]);
  lap_vk_replay.told_gaps |= gaps;
}

static bool has_pass(const lap_vk_event *events, uint32_t count) {
  for (const lap_vk_event *event = events; event < events + count; event = lap_vk_next_event(event))
    if (event->type == LAP_VK_PASS) return true;
  return false;
}

static void replay_submit(const lap_vk_submit *submit, const lap_vk_event *events) {
  lap_recorder *recorder = lap_probe.recorder;
  lap_vk_replayed_queue *queue = replayed_of(submit->queue);
  if (!queue) {
    lap_vk_replay.has_lost_events = true;
    return;
  }
  if (!queue->id) add_device(queue, submit->began_ns);
  const lap_vk_family *family = &submit->queue->device->families.items[submit->queue->family];
  if (!family->is_timed && has_pass(events, submit->event_count))
    tell_of_gaps(1U << (family->valid_bits ? LAP_VK_TRANSFER_QUEUE : LAP_VK_NO_TIMESTAMPS));
  tell_of_gaps(submit->gaps);

  lap_catalog_tell_of_compiles();
  lap_count(recorder, LAP_COUNT_BIND_GROUPS_CREATED, submit->descriptor_sets);
  lap_submit_begin(recorder, queue->id, submit->began_ns);
  lap_probe_follow_frames(submit->began_ns);
  lap_vk_readings readings = {0};
  const lap_encoder_id encoder = lap_encoder_begin(recorder, queue->id);
  const bool is_whole = lap_vk_replay_commands(queue, submit, events, encoder, &readings);
  lap_submit_encoder(recorder, encoder);
  if (!is_whole || submit->is_incomplete || submit->gaps || lap_vk_replay.has_lost_events)
    lap_submit_encoder(recorder, 0);
  lap_vk_replay.has_lost_events = false;
  lap_timeline_submit(&lap_probe.timeline, recorder, queue->id, submit->began_ns);
  lap_vk_await_results(queue, submit, readings);
  if (lap_submit_end(recorder)) lap_vk_poll(submit->began_ns);
}

static void keep_calibration(const lap_vk_calibration *reading) {
  enum { MOST_WAITING = 16 };
  lap_vk_replayed_queue *queue = reading->queue->replayed;
  if (queue && queue->calibrations.count < MOST_WAITING)
    (void)LAP_APPEND(queue->calibrations, *reading);
}

// ---- Frames ----

static void replay_boundary(const lap_vk_boundary *boundary) {
  const lap_vk_object *swapchain = lap_catalog_find(boundary->swapchain);
  // A window keeps its surface when it is resized, and gets a new swapchain.
  const uint64_t surface =
      swapchain && swapchain->facts.parent ? swapchain->facts.parent : boundary->swapchain;
  lap_catalog_tell_of_compiles();
  if (boundary->running_ns) lap_note_running(lap_probe.recorder, boundary->running_ns);
  const uint32_t opened_before = lap_recorder_frames_opened(lap_probe.recorder);
  lap_probe_pass_boundary((uintptr_t)surface, boundary->segment, boundary->now_ns);
  if (lap_recorder_frames_opened(lap_probe.recorder) != opened_before)
    lap_vk_recording.lead_swapchain = boundary->swapchain;
}

// Threads may wait at the same time, and a moment counts once.
static void replay_wait(const lap_vk_wait *wait) {
  lap_recorder *recorder = lap_probe.recorder;
  const int64_t start_ns =
      LAP_MIN(LAP_MAX(wait->start_ns, lap_vk_replay.waited_until_ns), wait->end_ns);
  lap_vk_replay.waited_until_ns = LAP_MAX(lap_vk_replay.waited_until_ns, wait->end_ns);
  // A wait for an earlier frame is how a loop keeps its pace, and keeps the GPU busy meanwhile.
  if (wait->drained_gpu)
    lap_note_wait(recorder, 0, 0, start_ns, wait->end_ns);
  else
    lap_note_blocked(recorder, wait->kind, start_ns, wait->end_ns);
  if (wait->kind == LAP_WAIT_GPU) lap_burst_end(recorder);
}

typedef union {
  lap_vk_submit submit;
  lap_vk_queue_label label;
  lap_vk_boundary boundary;
  lap_vk_wait wait;
  lap_vk_calibration calibration;
  lap_vk_object_facts object;
} any_payload;

// Returns the event after it.
static const lap_vk_event *replay_call(const lap_vk_event *event) {
  const lap_vk_event *next = lap_vk_next_event(event),
                     *data = next - lap_vk_units_for(event->count);
  const lap_str text = {(const char *)data, event->count};
  any_payload payload;
  memcpy(&payload, event + 1, LAP_MIN(sizeof payload, (size_t)(data - event - 1) * sizeof *event));
  switch (event->type) {
  case LAP_VK_SUBMIT:
    replay_submit(&payload.submit, next);
    return next + payload.submit.event_count;
  case LAP_VK_QUEUE_LABEL:
    if (!replayed_of(payload.label.queue)) break;
    if (payload.label.is_end)
      lap_vk_pop_label(payload.label.queue->replayed);
    else
      lap_vk_push_label(payload.label.queue->replayed, text, false);
    break;
  case LAP_VK_CALIBRATION: keep_calibration(&payload.calibration); break;
  case LAP_VK_BOUNDARY: replay_boundary(&payload.boundary); break;
  case LAP_VK_SEGMENT:
    lap_probe_switch_segment(payload.boundary.segment, payload.boundary.now_ns);
    break;
  case LAP_VK_WAIT: replay_wait(&payload.wait); break;
  case LAP_VK_CREATE: lap_catalog_add(&payload.object, text); break;
  case LAP_VK_NAME:
    lap_vk_replay.has_seen_name = true;
    lap_catalog_name(payload.object.key, text);
    break;
  default: lap_catalog_remove(payload.object.key); break;
  }
  return next;
}

void lap_vk_catch_up(void) {
  lap_vk_events *events = &lap_vk_replay.events;
  lap_vk_replay.has_lost_events |= !lap_vk_take_posted(events);
  for (uint32_t at = 0; at < events->count;)
    at = (uint32_t)(replay_call(&events->items[at]) - events->items);
}
