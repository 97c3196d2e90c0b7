// Takes timestamps from mapped memory to the recorder. Its query sets are plain arrays here, which
// fill as the GPU finishes submits. A set is answered once all of its timestamps have come.
#include "os/clock.h"
#include "vulkan/replay.h"

typedef struct lap_vk_set {
  uint32_t awaited; // slots
  bool is_reading;
  LAP_ARRAY(lap_action) resolves;
  uint64_t ticks[LAP_SET_QUERIES];
} query_set;

static query_set *set_of(lap_slot slot) {
  return lap_vk_replay.sets.items[slot / LAP_SET_SLOTS];
}

void lap_vk_await_results(lap_vk_replayed_queue *queue, const lap_vk_submit *submit,
                          lap_vk_readings readings) {
  const lap_vk_unread_submit unread = {*submit, lap_timeline_serial(&lap_probe.timeline), readings};
  const bool is_awaited = submit->serial && LAP_APPEND(queue->unread, unread);
  LAP_EACH (const lap_vk_reading, reading, readings) {
    set_of(reading->slot)->ticks[2 * (reading->slot % LAP_SET_SLOTS)] = 0;
    set_of(reading->slot)->awaited += is_awaited;
  }
  if (!is_awaited) LAP_RELEASE(readings);
}

static bool have_arrived(const lap_vk_submit *submit) {
  for (uint32_t i = submit->result_count; i-- > 0;)
    if (!atomic_load_explicit(&submit->results[i].is_available, memory_order_acquire)) return false;
  return true;
}

static uint64_t unwrap(lap_vk_replayed_queue *queue, uint64_t ticks) {
  return lap_unwrap_ticks(&queue->last_ticks, ticks,
                          queue->queue->device->families.items[queue->queue->family].valid_bits);
}

static void take_results(lap_vk_replayed_queue *queue, lap_vk_unread_submit *unread,
                         bool are_good) {
  const lap_vk_submit *submit = &unread->submit;
  LAP_EACH (const lap_vk_reading, reading, unread->readings) {
    query_set *set = set_of(reading->slot);
    set->awaited--;
    if (!are_good || LAP_MAX(reading->begin_at, reading->end_at) >= submit->result_count) continue;
    uint64_t *pair = &set->ticks[2 * (reading->slot % LAP_SET_SLOTS)];
    pair[0] = unwrap(queue, submit->results[reading->begin_at].ticks);
    pair[1] = unwrap(queue, submit->results[reading->end_at].ticks);
  }
  LAP_RELEASE(unread->readings);
  submit->queue->read_serial = submit->serial;
  for (uint32_t i = 0; i < submit->result_count; i++)
    atomic_store_explicit(&submit->results[i].is_available, 0, memory_order_release);
  submit->page->unread_submits--;
}

bool lap_vk_read_results(lap_vk_replayed_queue *queue, bool gives_up) {
  uint32_t count = 0;
  for (; count < queue->unread.count; count++) {
    lap_vk_unread_submit *unread = &queue->unread.items[count];
    const bool is_there = have_arrived(&unread->submit);
    if (!is_there && !gives_up) break;
    take_results(queue, unread, is_there && unread->submit.serial > queue->queue->spoiled_serial);
    if (is_there)
      lap_timeline_done(&lap_probe.timeline, queue->id, unread->timeline_serial,
                        lap_monotonic_ns());
  }
  queue->unread.count -= count;
  if (count)
    memmove(queue->unread.items, queue->unread.items + count,
            queue->unread.count * sizeof *queue->unread.items);
  return count;
}

void lap_vk_align_clock(lap_vk_replayed_queue *queue) {
  LAP_EACH (const lap_vk_calibration, reading, queue->calibrations)
    if (!lap_timeline_calibrate(&lap_probe.timeline, lap_probe.recorder, queue->id,
                                unwrap(queue, reading->ticks), reading->earliest_ns,
                                reading->latest_ns))
      return;
  queue->calibrations.count = 0;
}

// ---- The recorder's actions ----

// A set's array is kept when the recorder releases it, and serves the next set of that id.
static bool create_set(lap_set_id id) {
  if (!LAP_RESERVE(lap_vk_replay.sets, id + 1)) return false;
  lap_vk_replay.sets.count = LAP_MAX(lap_vk_replay.sets.count, id + 1);
  query_set **set = &lap_vk_replay.sets.items[id];
  if (!*set) *set = lap_counted(calloc(1, sizeof **set));
  return *set;
}

static void answer(lap_set_id id, query_set *set) {
  static uint64_t resolved[LAP_SET_BUFFER_BYTES / sizeof(uint64_t)];
  memset(resolved, 0, sizeof resolved);
  LAP_EACH (const lap_action, resolve, set->resolves)
    memcpy(resolved + resolve->bytes / sizeof(uint64_t), set->ticks + resolve->first_query,
           resolve->query_count * sizeof(uint64_t));
  set->resolves.count = 0;
  set->is_reading = false;
  lap_readback_done(lap_probe.recorder, id, resolved, lap_monotonic_ns());
}

void lap_vk_poll(int64_t now_ns) {
  lap_recorder *recorder = lap_probe.recorder;
  lap_recorder_poll(recorder, now_ns);
  for (lap_action action; lap_recorder_next_action(recorder, &action);) {
    if (action.kind == LAP_ACTION_CREATE_SET)
      lap_set_created(recorder, action.set, create_set(action.set));
    else if (action.kind == LAP_ACTION_RESOLVE)
      (void)LAP_APPEND(lap_vk_replay.sets.items[action.set]->resolves, action);
    else if (action.kind == LAP_ACTION_READ)
      lap_vk_replay.sets.items[action.set]->is_reading = true;
  }
  LAP_EACH (lap_vk_replayed_queue *, queue, lap_vk_replay.queues)
    lap_vk_read_results(*queue, false);
  for (lap_set_id id = 0; id < lap_vk_replay.sets.count; id++) {
    query_set *set = lap_vk_replay.sets.items[id];
    if (set && set->is_reading && !set->awaited) answer(id, set);
  }
}
