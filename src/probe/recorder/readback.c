// Gets timestamps from query sets to their commands. Only queries that submitted work wrote are
// resolved: resolving others can stall a GPU for seconds.
#include "probe/recorder/state.h"

enum { STAMP_BYTES = 8, RESOLVE_ALIGNMENT_BYTES = 256 };

static lap_command *command_at(const lap_recorder *recorder, lap_command_place place) {
  lap_pending_frame *pending = lap_pending_frame_of(recorder, place.frame);
  return pending ? &pending->frame.commands.items[place.command] : NULL;
}

static void await_stamps(lap_recorder *recorder, lap_query_set *set, lap_command_place owner) {
  if (!set->submitted_count && !set->readings.count) set->waiting_since_ns = recorder->now_ns;
  command_at(recorder, owner)->timing = LAP_UNTIMED_LATE;
  lap_pending_frame_of(recorder, owner.frame)->awaited_stamps++;
}

// Returns the command, or NULL if its frame no longer waits.
static lap_command *settle(lap_recorder *recorder, lap_command_place owner, lap_timing timing) {
  lap_pending_frame *pending = lap_pending_frame_of(recorder, owner.frame);
  if (!pending) return NULL;
  pending->awaited_stamps--;
  pending->read_back_ns = recorder->now_ns;
  lap_command *command = &pending->frame.commands.items[owner.command];
  command->timing = timing;
  return command;
}

void lap_readback_expect(lap_recorder *recorder, lap_slot slot, lap_command_place owner) {
  lap_query_set *set = recorder->sets.items[slot / LAP_SET_SLOTS];
  await_stamps(recorder, set, owner);
  set->slots[slot % LAP_SET_SLOTS] = (lap_slot_state){LAP_SLOT_SUBMITTED, owner};
  set->encoded_count--;
  set->submitted_count++;
}

// Makes `count` queries land in the set's buffer, and returns the index of the first timestamp
// there. It lengthens the last resolve where it can. Negative without room.
static int32_t resolve(lap_recorder *recorder, lap_set_id set_id, uint32_t source,
                       uint32_t first_query, uint32_t count) {
  lap_query_set *set = recorder->sets.items[set_id];
  lap_action *last = recorder->actions.count > recorder->next_action
                         ? &recorder->actions.items[recorder->actions.count - 1]
                         : NULL;
  const bool follows = last && last->kind == LAP_ACTION_RESOLVE && last->set == set_id &&
                       last->source == source &&
                       last->first_query + last->query_count == first_query;
  const uint32_t offset_bytes = follows ? set->resolved_bytes
                                        : (set->resolved_bytes + RESOLVE_ALIGNMENT_BYTES - 1) &
                                              ~(RESOLVE_ALIGNMENT_BYTES - 1U);
  // Room is kept for the action that ends the batch.
  if (offset_bytes + count * STAMP_BYTES > LAP_SET_BUFFER_BYTES ||
      (!follows && !LAP_RESERVE(recorder->actions, recorder->actions.count + 2)))
    return -1;
  if (follows)
    last->query_count += count;
  else
    lap_actions_add(recorder, (lap_action){LAP_ACTION_RESOLVE, set->device, set_id, source,
                                           first_query, count, offset_bytes});
  set->resolved_bytes = offset_bytes + count * STAMP_BYTES;
  return (int32_t)(offset_bytes / STAMP_BYTES);
}

void lap_readback_start(lap_recorder *recorder, lap_set_id set_id) {
  lap_query_set *set = recorder->sets.items[set_id];
  if (!LAP_RESERVE(set->readings, set->readings.count + set->submitted_count) ||
      !LAP_RESERVE(recorder->actions, recorder->actions.count + 1))
    return;
  for (uint32_t index = 0; set->submitted_count; index++) {
    lap_slot_state *slot = &set->slots[index];
    if (slot->use != LAP_SLOT_SUBMITTED) continue;
    const int32_t at = resolve(recorder, set_id, 0, 2 * index, 2);
    if (at < 0) break; // the rest goes with the next readback
    set->readings.items[set->readings.count++] =
        (lap_reading){slot->owner, (uint32_t)at, (uint32_t)at + 1, index, false};
    slot->use = LAP_SLOT_FREE;
    set->submitted_count--;
  }
  if (!set->resolved_bytes) return;
  lap_actions_add(recorder, (lap_action){.kind = LAP_ACTION_READ,
                                         .device = set->device,
                                         .set = set_id,
                                         .bytes = set->resolved_bytes});
  set->phase = LAP_SET_READING;
}

// ---- The program's own queries, which are resolved before it can write or destroy them again ----

static bool shares_a_query(lap_borrowed_queries a, lap_borrowed_queries b) {
  return a.source == b.source && (a.begin_index == b.begin_index || a.begin_index == b.end_index ||
                                  a.end_index == b.begin_index || a.end_index == b.end_index);
}

static bool are_in_rising_order(const lap_recorder *recorder) {
  int32_t highest = -1;
  LAP_EACH (const lap_borrowing, borrowing, recorder->borrowings) {
    const lap_borrowed_queries queries = borrowing->queries;
    if (queries.begin_index <= highest || queries.end_index <= queries.begin_index) return false;
    highest = queries.end_index;
  }
  return true;
}

static bool is_overwritten(const lap_recorder *recorder, uint32_t index) {
  for (uint32_t later = index + 1; later < recorder->borrowings.count; later++)
    if (shares_a_query(recorder->borrowings.items[index].queries,
                       recorder->borrowings.items[later].queries))
      return true;
  return false;
}

static bool is_query_index(int32_t index) {
  return index >= 0 && index < LAP_SET_QUERIES;
}

static void borrow(lap_recorder *recorder, lap_device *device, const lap_borrowing *borrowing) {
  const lap_borrowed_queries queries = borrowing->queries;
  command_at(recorder, borrowing->owner)->timing = LAP_UNTIMED_NO_SLOT;
  lap_query_set *set = lap_sets_filling(recorder, recorder->submit_device);
  if (!set || !LAP_RESERVE(set->readings, set->readings.count + 1)) return;
  const int32_t begin_at =
      resolve(recorder, device->filling_id, queries.source, (uint32_t)queries.begin_index, 1);
  const int32_t end_at =
      resolve(recorder, device->filling_id, queries.source, (uint32_t)queries.end_index, 1);
  if (begin_at < 0 || end_at < 0) return;
  await_stamps(recorder, set, borrowing->owner);
  set->readings.items[set->readings.count++] = (lap_reading){
      borrowing->owner, (uint32_t)begin_at, (uint32_t)end_at, (uint32_t)queries.begin_index, true};
}

void lap_readback_borrow(lap_recorder *recorder) {
  lap_device *device = lap_device_of(recorder, recorder->submit_device);
  if (!device->previous_borrowed_stamps)
    device->previous_borrowed_stamps = lap_counted(calloc(LAP_SET_QUERIES, sizeof(uint64_t)));
  if (!device->previous_borrowed_stamps) return;

  const uint32_t actions_before = recorder->actions.count;
  const bool are_distinct = are_in_rising_order(recorder);
  for (uint32_t i = 0; i < recorder->borrowings.count; i++) {
    const lap_borrowing *borrowing = &recorder->borrowings.items[i];
    if (!is_query_index(borrowing->queries.begin_index) ||
        !is_query_index(borrowing->queries.end_index))
      continue;
    if (are_distinct || !is_overwritten(recorder, i)) borrow(recorder, device, borrowing);
  }
  if (recorder->actions.count == actions_before) return;
  // A submit of their own: if the program's set is invalid, it voids nothing else.
  lap_actions_add(recorder,
                  (lap_action){.kind = LAP_ACTION_SUBMIT, .device = recorder->submit_device});
  recorder->needs_service = true;
}

// ---- Answers ----

void lap_readback_abandon_slots(lap_recorder *recorder, lap_query_set *set) {
  for (lap_slot_state *slot = set->slots; set->submitted_count; slot++) {
    if (slot->use != LAP_SLOT_SUBMITTED) continue;
    settle(recorder, slot->owner, LAP_UNTIMED_LOST);
    slot->use = LAP_SLOT_FREE;
    set->submitted_count--;
  }
}

void lap_readback_abandon_readings(lap_recorder *recorder, lap_query_set *set) {
  LAP_EACH (const lap_reading, reading, set->readings)
    settle(recorder, reading->owner, LAP_UNTIMED_LOST);
  set->readings.count = 0;
}

static void deliver(lap_recorder *recorder, lap_query_set *set, const uint64_t *stamps) {
  const lap_device *device = lap_device_of(recorder, set->device);
  uint64_t *previous_borrowed = device->previous_borrowed_stamps;
  LAP_EACH (const lap_reading, reading, set->readings) {
    const uint64_t begin = stamps[reading->begin_at];
    const uint64_t end = stamps[reading->end_at];
    // If the program's submit was invalid, its queries still hold what they held before.
    uint64_t *previous =
        &(reading->is_borrowed ? previous_borrowed : set->previous_stamps)[reading->history];
    const bool is_stale = *previous == begin + end && !device->gives_lengths;
    *previous = begin + end;
    lap_command *command =
        settle(recorder, reading->owner, is_stale ? LAP_UNTIMED_BAD_STAMP : LAP_TIMED);
    if (!command) continue;
    command->begin_ns = (int64_t)begin;
    command->end_ns = (int64_t)end;
  }
  set->readings.count = 0;
}

void lap_readback_done(lap_recorder *recorder, lap_set_id set_id, const uint64_t *stamps,
                       int64_t now_ns) {
  if (set_id >= recorder->sets.count || recorder->sets.items[set_id]->phase != LAP_SET_READING)
    return;
  lap_query_set *set = recorder->sets.items[set_id];
  recorder->now_ns = set->last_used_ns = now_ns;
  recorder->history.unanswered_ns = 0;
  if (stamps)
    deliver(recorder, set, stamps);
  else
    lap_readback_abandon_readings(recorder, set);
  set->phase = LAP_SET_READY;
  set->next_slot = set->resolved_bytes = 0;
}
