// Each device's pool of query sets: who gets which slot, when a set is read, and how many exist.
//
// Slots come in order from one set at a time, so that a batch of frames resolves as one run. A set
// is read about once a poll interval, not once a frame, since a readback costs more than the
// timestamps in it. While it is read, the next set fills.
#include "probe/recorder/state.h"

#define SURPLUS_IDLE_NS (2 * LAP_SECOND_NS)
#define LONE_SET_WAIT_NS (500 * LAP_MS_NS)
#define FIRST_RETRY_NS (250 * LAP_MS_NS)
enum { LEAST_SETS = 2, MOST_RETRY_DOUBLINGS = 6 };

// Borrowed timestamps get half of the buffer; the set's own fit in the rest.
static bool has_room(const lap_query_set *set) {
  return set->phase == LAP_SET_READY && set->next_slot < LAP_SET_SLOTS &&
         set->resolved_bytes < LAP_SET_BUFFER_BYTES / 2;
}

static bool has_unread_stamps(const lap_query_set *set) {
  return set->submitted_count || set->readings.count;
}

lap_query_set *lap_sets_filling(lap_recorder *recorder, lap_device_id device_id) {
  lap_device *device = lap_device_of(recorder, device_id);
  if (device->filling && has_room(device->filling)) return device->filling;
  recorder->needs_service = true;
  device->filling = NULL;
  for (lap_set_id id = 0; id < recorder->sets.count; id++) {
    lap_query_set *set = recorder->sets.items[id];
    if (set->device != device_id || !has_room(set)) continue;
    device->filling_id = id;
    return device->filling = set;
  }
  device->ran_out = true;
  return NULL;
}

lap_slot lap_slots_take(lap_recorder *recorder, lap_device_id device_id) {
  lap_query_set *set;
  while ((set = lap_sets_filling(recorder, device_id))) {
    const uint32_t index = set->next_slot++;
    if (set->slots[index].use != LAP_SLOT_FREE) continue;
    set->slots[index].use = LAP_SLOT_ENCODED;
    set->encoded_count++;
    return (lap_slot)(lap_device_of(recorder, device_id)->filling_id * LAP_SET_SLOTS + index);
  }
  return LAP_NO_SLOT;
}

void lap_slots_give_back(lap_recorder *recorder, lap_slot slot, bool may_be_written) {
  if (slot == LAP_NO_SLOT) return;
  lap_query_set *set = recorder->sets.items[slot / LAP_SET_SLOTS];
  set->slots[slot % LAP_SET_SLOTS].use = LAP_SLOT_FREE;
  set->encoded_count--;
  set->has_strays |= may_be_written;
}

static void create_set(lap_recorder *recorder, lap_device_id device) {
  lap_set_id id = 0;
  while (id < recorder->sets.count && recorder->sets.items[id]->phase != LAP_SET_UNUSED) id++;
  if (id == recorder->sets.count) {
    lap_query_set *added = lap_counted(calloc(1, sizeof *added));
    if (!added || !LAP_APPEND(recorder->sets, added)) {
      free(added);
      return;
    }
  }
  if (!lap_actions_add(recorder,
                       (lap_action){.kind = LAP_ACTION_CREATE_SET, .device = device, .set = id}))
    return;
  lap_query_set *set = recorder->sets.items[id];
  LAP_RELEASE(set->readings);
  memset(set, 0, sizeof *set);
  set->phase = LAP_SET_CREATING;
  set->device = device;
}

static void release_set(lap_recorder *recorder, lap_set_id id) {
  lap_query_set *set = recorder->sets.items[id];
  const lap_action_kind kind = set->has_strays ? LAP_ACTION_FORGET_SET : LAP_ACTION_DESTROY_SET;
  if (!lap_actions_add(recorder, (lap_action){.kind = kind, .device = set->device, .set = id}))
    return;
  set->phase = LAP_SET_UNUSED;
  lap_device *device = lap_device_of(recorder, set->device);
  if (device->filling == set) device->filling = NULL;
}

void lap_set_created(lap_recorder *recorder, lap_set_id id, bool is_valid) {
  if (id >= recorder->sets.count || recorder->sets.items[id]->phase != LAP_SET_CREATING) return;
  lap_query_set *set = recorder->sets.items[id];
  lap_device *device = lap_device_of(recorder, set->device);
  set->last_used_ns = recorder->now_ns;
  device->first_sets_frame = LAP_MIN(device->first_sets_frame, recorder->frames_opened);
  if (is_valid) {
    set->phase = LAP_SET_READY;
    return;
  }
  // Query sets can be scarce across all tabs, so asking again waits longer each time.
  device->next_creation_ns = recorder->now_ns + (FIRST_RETRY_NS << LAP_MIN(device->failed_creations,
                                                                           MOST_RETRY_DOUBLINGS));
  device->failed_creations++;
  release_set(recorder, id);
}

typedef struct {
  uint32_t total;
  uint32_t with_room;
  uint32_t creating;
  uint32_t free_slots;
} pool_census;

static pool_census count_sets(const lap_recorder *recorder, lap_device_id device) {
  pool_census census = {0};
  LAP_EACH (lap_query_set *const, entry, recorder->sets) {
    const lap_query_set *set = *entry;
    if (set->phase == LAP_SET_UNUSED || set->device != device) continue;
    census.total++;
    census.creating += set->phase == LAP_SET_CREATING;
    if (!has_room(set)) continue;
    census.with_room++;
    census.free_slots += LAP_SET_SLOTS - LAP_MAX(set->next_slot, set->encoded_count);
  }
  return census;
}

// A frame has a total only if all its passes are timed. So with thousands of passes a frame, it is
// better to time some frames fully than every frame in part.
void lap_sets_plan_frame(lap_recorder *recorder) {
  for (lap_device_id id = 1; id <= recorder->devices.count; id++) {
    lap_device *device = lap_device_of(recorder, id);
    device->skips_frame = device->wanted_slots > LAP_SET_SLOTS / 4 &&
                          device->wanted_slots <= LAP_MOST_SETS * LAP_SET_SLOTS &&
                          count_sets(recorder, id).free_slots < device->wanted_slots;
    device->wanted_slots = 0;
    if (device->skips_frame) device->ran_out = recorder->needs_service = true;
  }
}

static bool is_due(const lap_recorder *recorder, const lap_query_set *set) {
  if (!recorder->is_recording || !has_room(set) ||
      lap_device_of(recorder, set->device)->skips_frame)
    return true;
  const int64_t waited_ns = recorder->now_ns - set->waiting_since_ns;
  if (!recorder->wants_stamps_now && waited_ns < lap_recorder_poll_interval_ns(recorder) / 2)
    return false;
  // Reading the last set with room would drop the frames that come meanwhile, so it fills on.
  // Only a set that is alone, with no other to wait for, is read all the same.
  const pool_census census = count_sets(recorder, set->device);
  return census.with_room > 1 || (census.total == 1 && waited_ns > LONE_SET_WAIT_NS);
}

static bool is_surplus(const lap_recorder *recorder, const lap_device *device,
                       const lap_query_set *set) {
  if (set->encoded_count) return false;
  if (!recorder->is_recording || device->is_lost) return true;
  return !set->has_strays && set != device->filling &&
         recorder->now_ns - set->last_used_ns > SURPLUS_IDLE_NS &&
         count_sets(recorder, set->device).total > LAP_AIMED_SETS;
}

static void grow_pool(lap_recorder *recorder, lap_device_id device_id) {
  lap_device *device = lap_device_of(recorder, device_id);
  if (!recorder->is_recording || !device->has_timestamps || device->is_lost ||
      recorder->now_ns < device->next_creation_ns)
    return;
  const pool_census census = count_sets(recorder, device_id);
  if (census.creating || census.total == LAP_MOST_SETS) return;
  if (census.total == 0 && device->failed_creations == 0) device->first_sets_frame = UINT32_MAX;
  const bool wants_spare = census.total < LAP_AIMED_SETS && census.with_room < 2;
  const bool runs_short = device->ran_out || census.free_slots < LAP_SET_SLOTS / 2;
  if (wants_spare || runs_short) create_set(recorder, device_id);
  for (uint32_t total = census.total + 1; total < LEAST_SETS; total++)
    create_set(recorder, device_id);
}

void lap_sets_poll(lap_recorder *recorder, lap_device_id device_id) {
  lap_device *device = lap_device_of(recorder, device_id);
  for (lap_set_id id = 0; id < recorder->sets.count; id++) {
    lap_query_set *set = recorder->sets.items[id];
    if (set->device != device_id || set->phase != LAP_SET_READY) continue;
    if (has_unread_stamps(set)) {
      if (is_due(recorder, set)) lap_readback_start(recorder, id);
    } else if (is_surplus(recorder, device, set)) {
      release_set(recorder, id);
    } else if (set->next_slot == LAP_SET_SLOTS && set->encoded_count < LAP_SET_SLOTS) {
      set->next_slot = 0; // filled by encoders that were never submitted
    }
  }
  grow_pool(recorder, device_id);
  device->ran_out = false;
}
