// The recorder's lifetime, its devices, and the poll that drives its other files.
#include "probe/recorder/state.h"

enum { LEAST_POLL_INTERVAL_MS = 50, MOST_POLL_INTERVAL_MS = 200 };

lap_recorder *lap_recorder_create(void) {
  lap_recorder *recorder = lap_counted(calloc(1, sizeof *recorder));
  if (!recorder) return NULL;
  recorder->detail = LAP_DETAIL_DISPATCH;
  recorder->shares = LAP_NO_SHARES;
  lap_draw_costs_init(&recorder->draw_costs);
  recorder->callbacks.ended_ns = recorder->boundaries.last_submit_ns =
      recorder->boundaries.preparing_ns = INT64_MIN / 2;
  if (lap_names_init(&recorder->names)) return recorder;
  lap_recorder_destroy(recorder);
  return NULL;
}

void lap_recorder_destroy(lap_recorder *recorder) {
  if (!recorder) return;
  for (uint32_t index = recorder->first_pending; index != recorder->frames_opened; index++)
    lap_pending_frame_free(lap_pending_frame_of(recorder, index));
  lap_pending_frame_free(recorder->handed_out);
  LAP_EACH (lap_pending_frame *, spare, recorder->spare_frames) lap_pending_frame_free(*spare);
  LAP_EACH (lap_encoder, encoder, recorder->encoders) {
    LAP_RELEASE(encoder->commands);
    LAP_RELEASE(encoder->shares);
    LAP_RELEASE(encoder->events);
    lap_drawing_free(&encoder->drawing);
  }
  LAP_EACH (lap_query_set *, set, recorder->sets) {
    LAP_RELEASE((*set)->readings);
    free(*set);
  }
  LAP_EACH (lap_device, device, recorder->devices) {
    free(device->previous_borrowed_stamps);
    LAP_RELEASE(device->cover);
  }
  LAP_EACH (lap_live_group, group, recorder->memory.groups) lap_text_free(&group->label);
  LAP_RELEASE(recorder->memory.groups);
  LAP_RELEASE(recorder->notes.all);
  LAP_RELEASE(recorder->notes.claimed);
  LAP_RELEASE(recorder->spare_frames);
  LAP_RELEASE(recorder->encoders);
  LAP_RELEASE(recorder->free_encoders);
  LAP_RELEASE(recorder->sets);
  LAP_RELEASE(recorder->devices);
  LAP_RELEASE(recorder->actions);
  LAP_RELEASE(recorder->borrowings);
  LAP_RELEASE(recorder->share_places);
  lap_keyed_clear(&recorder->shares);
  lap_draw_costs_free(&recorder->draw_costs);
  lap_keyed_clear(&recorder->graph.known);
  lap_text_free(&recorder->graph.stages);
  lap_text_free(&recorder->graph.sources);
  LAP_RELEASE(recorder->graph.events);
  LAP_RELEASE(recorder->graph.uploads);
  lap_text_free(&recorder->graph.result);
  lap_frame_free(&recorder->callbacks.held);
  lap_frame_free(&recorder->callbacks.paused);
  lap_pass_names_free(&recorder->pass_names);
  lap_counters_free(&recorder->counters);
  lap_names_free(&recorder->names);
  free(recorder);
}

void lap_recorder_set_detail(lap_recorder *recorder, lap_detail detail) {
  if (detail == recorder->detail) return;
  recorder->detail = detail;
  recorder->splits.frames_until_turn = 0;
  recorder->splits.next_is_planned = true;
  recorder->splits.early_turns = 0;
  lap_draw_list_restart(&recorder->draw_costs);
}

void lap_recorder_set_splitting(lap_recorder *recorder, lap_splitting splitting) {
  recorder->splits.mode = splitting;
}

void lap_recorder_hurry(lap_recorder *recorder) {
  recorder->wants_stamps_now = true;
}

uint32_t lap_recorder_frames_opened(const lap_recorder *recorder) {
  return recorder->frames_opened;
}

void lap_recorder_start(lap_recorder *recorder) {
  if (recorder->is_recording) return;
  recorder->is_recording = true;
  recorder->has_given_up = false;
  lap_draw_list_restart(&recorder->draw_costs);
  recorder->splits.frames_until_turn = 0;
}

void lap_recorder_stop(lap_recorder *recorder, int64_t now_ns) {
  lap_frames_interrupted(recorder, now_ns);
  if (lap_graph_is_listening(recorder)) lap_graph_cancel(recorder);
  recorder->is_recording = false;
}

void lap_recorder_give_up(lap_recorder *recorder) {
  recorder->has_given_up = true;
}

void lap_recorder_expect_end(lap_recorder *recorder, int64_t now_ns) {
  recorder->may_end_until_ns = now_ns + LAP_SECOND_NS;
  lap_frames_interrupted(recorder, now_ns);
}

uint32_t lap_recorder_pending_frames(const lap_recorder *recorder) {
  return recorder->frames_opened - recorder->first_pending;
}

int64_t lap_recorder_poll_interval_ns(const lap_recorder *recorder) {
  const uint32_t interval_ms = recorder->is_recording ? recorder->frames_opened / 2 : 0;
  return LAP_MIN(LAP_MAX(interval_ms, LEAST_POLL_INTERVAL_MS), MOST_POLL_INTERVAL_MS) * LAP_MS_NS;
}

bool lap_recorder_is_busy(const lap_recorder *recorder) {
  bool is_busy = recorder->is_recording || lap_recorder_pending_frames(recorder) ||
                 recorder->free_encoders.count < recorder->encoders.count;
  LAP_EACH (lap_query_set *const, set, recorder->sets) is_busy |= (*set)->phase != LAP_SET_UNUSED;
  return is_busy;
}

lap_string_id lap_recorder_name(lap_recorder *recorder, lap_str text) {
  return lap_names_intern(&recorder->names, text);
}

lap_string_id lap_recorder_pipeline_name(lap_recorder *recorder, const lap_pipeline_facts *facts) {
  return lap_name_pipeline(&recorder->pass_names, &recorder->names, facts);
}

uint32_t lap_recorder_name_epoch(const lap_recorder *recorder) {
  return recorder->names.epoch;
}

const lap_strings *lap_recorder_strings(const lap_recorder *recorder) {
  return &recorder->names.strings;
}

lap_device_id lap_device_add(lap_recorder *recorder, bool has_timestamps, double period_ns) {
  lap_device *device = LAP_PUSH(recorder->devices);
  if (!device) return 0;
  device->has_timestamps = has_timestamps && period_ns > 0;
  device->next_creation_ns = INT64_MIN;
  device->clock.period_ns = period_ns;
  device->clock.facts.device = recorder->devices.count;
  return recorder->devices.count;
}

void lap_device_lost(lap_recorder *recorder, lap_device_id device_id) {
  lap_device *device = lap_device_of(recorder, device_id);
  if (!device) return;
  device->is_lost = true;
  LAP_EACH (lap_query_set *, set, recorder->sets) {
    if ((*set)->phase == LAP_SET_UNUSED || (*set)->device != device_id) continue;
    lap_readback_abandon_slots(recorder, *set);
    // A readback under way may have finished before the loss, so it gets to answer.
    if ((*set)->phase != LAP_SET_READING) lap_readback_abandon_readings(recorder, *set);
  }
}

const lap_clock_facts *lap_recorder_next_clock(lap_recorder *recorder) {
  LAP_EACH (lap_device, device, recorder->devices) {
    if (!device->clock.facts_changed) continue;
    device->clock.facts_changed = false;
    return &device->clock.facts;
  }
  return NULL;
}

void lap_recorder_poll(lap_recorder *recorder, int64_t now_ns) {
  const int64_t elapsed_ns = now_ns - recorder->polled_ns;
  recorder->now_ns = recorder->polled_ns = now_ns;
  lap_boundaries_poll(recorder, elapsed_ns);
  const lap_pending_frame *oldest = lap_pending_frame_of(recorder, recorder->first_pending);
  if (oldest && oldest->awaited_stamps)
    recorder->history.unanswered_ns += LAP_MIN(elapsed_ns, lap_recorder_poll_interval_ns(recorder));
  lap_encoders_expire(recorder);
  for (lap_device_id device = 1; device <= recorder->devices.count; device++)
    lap_sets_poll(recorder, device);
  recorder->wants_stamps_now = recorder->needs_service = false;

  // A graph's events hold names too, and it is short-lived.
  if (recorder->graph.phase == LAP_GRAPH_OFF && lap_names_begin_sweep(&recorder->names)) {
    lap_encoders_keep_names(recorder);
    lap_frames_keep_names(recorder);
    lap_causes_keep_names(recorder);
    lap_draw_list_keep_names(recorder);
    lap_names_end_sweep(&recorder->names);
  }
}

bool lap_actions_add(lap_recorder *recorder, lap_action action) {
  return LAP_APPEND(recorder->actions, action);
}

bool lap_recorder_next_action(lap_recorder *recorder, lap_action *action) {
  if (recorder->next_action == recorder->actions.count) {
    recorder->next_action = recorder->actions.count = 0;
    return false;
  }
  *action = recorder->actions.items[recorder->next_action++];
  return true;
}
