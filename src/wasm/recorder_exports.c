// probe/recorder/recorder.h for a JavaScript host. Each instance of the module holds one recorder.
#include "probe/recorder/wgsl.h"
#include "wasm/instance.h"

lap_recorder *lap_js_recorder;

LAP_EXPORT(bool, create)(void) {
  return (lap_js_recorder = lap_recorder_create()) != NULL;
}
LAP_EXPORT(double, pollIntervalMs)(void) {
  return lap_ns_to_ms(lap_recorder_poll_interval_ns(lap_js_recorder));
}
LAP_EXPORT(uint32_t, setQueries)(void) {
  return LAP_SET_QUERIES;
}
LAP_EXPORT(uint32_t, setBufferBytes)(void) {
  return LAP_SET_BUFFER_BYTES;
}

LAP_EXPORT(void, setDetail)(lap_detail detail) {
  lap_recorder_set_detail(lap_js_recorder, detail);
}
LAP_EXPORT(void, start)(void) {
  lap_recorder_start(lap_js_recorder);
}
LAP_EXPORT(void, stop)(double now_ms) {
  lap_recorder_stop(lap_js_recorder, lap_js_ms_to_ns(now_ms));
}
LAP_EXPORT(void, giveUp)(void) {
  lap_recorder_give_up(lap_js_recorder);
}
LAP_EXPORT(bool, isBusy)(void) {
  return lap_recorder_is_busy(lap_js_recorder);
}
LAP_EXPORT(uint32_t, pendingFrames)(void) {
  return lap_recorder_pending_frames(lap_js_recorder);
}

LAP_EXPORT(lap_string_id, name)(uint32_t unit_count) {
  return lap_recorder_name(lap_js_recorder, lap_js_input_text(unit_count));
}
LAP_EXPORT(lap_string_id, entryPoint)(uint32_t unit_count, lap_shader_stage stage) {
  return lap_recorder_name(lap_js_recorder,
                           lap_wgsl_entry_point(lap_js_input_text(unit_count), stage));
}
// A compute pipeline's code is in the input.
LAP_EXPORT(lap_string_id, pipelineName)
(lap_string_id label, lap_string_id shader_label, lap_string_id first, lap_string_id second,
 uint32_t code_hash, uint32_t unit_count, bool is_title) {
  return lap_recorder_pipeline_name(lap_js_recorder,
                                    &(lap_pipeline_facts){label,
                                                          shader_label,
                                                          {first, second},
                                                          code_hash,
                                                          lap_js_input_text(unit_count),
                                                          is_title});
}
LAP_EXPORT(uint32_t, nameEpoch)(void) {
  return lap_recorder_name_epoch(lap_js_recorder);
}

LAP_EXPORT(lap_device_id, deviceAdd)(bool has_timestamps) {
  return lap_device_add(lap_js_recorder, has_timestamps, 1);
}
LAP_EXPORT(void, deviceLost)(lap_device_id device) {
  lap_device_lost(lap_js_recorder, device);
}

LAP_EXPORT(void, callbacksWaiting)(bool waiting) {
  lap_callbacks_waiting(lap_js_recorder, waiting);
}
LAP_EXPORT(void, callbackBegin)
(double now_ms, double requested_ms, double tick, lap_string_id name) {
  lap_callback_begin(lap_js_recorder, lap_js_ms_to_ns(now_ms), lap_js_ms_to_ns(requested_ms), tick,
                     name);
}
LAP_EXPORT(void, continuationBegin)(double now_ms, lap_string_id name) {
  lap_continuation_begin(lap_js_recorder, lap_js_ms_to_ns(now_ms), name);
}
LAP_EXPORT(void, taskBegin)(double now_ms) {
  lap_task_begin(lap_js_recorder, lap_js_ms_to_ns(now_ms));
}

LAP_EXPORT(void, pipelineReady)(double requested_ms, double now_ms) {
  lap_pipeline_ready(lap_js_recorder, lap_js_ms_to_ns(requested_ms), lap_js_ms_to_ns(now_ms));
}

LAP_EXPORT(bool, callbackEnd)(double now_ms) {
  return lap_callback_end(lap_js_recorder, lap_js_ms_to_ns(now_ms));
}
LAP_EXPORT(void, openWaits)(uint32_t count) {
  lap_program_open_waits(lap_js_recorder, count);
}
LAP_EXPORT(bool, programWaits)(void) {
  return lap_program_waits(lap_js_recorder);
}
LAP_EXPORT(void, framesInterrupted)(double now_ms) {
  lap_frames_interrupted(lap_js_recorder, lap_js_ms_to_ns(now_ms));
}

LAP_EXPORT(lap_encoder_id, encoderBegin)(lap_device_id device) {
  return lap_encoder_begin(lap_js_recorder, device);
}
LAP_EXPORT(void, encoderCopies)(lap_encoder_id encoder) {
  lap_encoder_copies(lap_js_recorder, encoder);
}
LAP_EXPORT(void, groupPush)(lap_encoder_id encoder, lap_string_id name) {
  lap_group_push(lap_js_recorder, encoder, name);
}
LAP_EXPORT(void, groupPop)(lap_encoder_id encoder) {
  lap_group_pop(lap_js_recorder, encoder);
}
LAP_EXPORT(lap_slot, passBegin)
(lap_encoder_id encoder, lap_command_kind kind, lap_string_id label) {
  return lap_pass_begin(lap_js_recorder, encoder, kind, label);
}
LAP_EXPORT(void, passBeginBorrowing)
(lap_encoder_id encoder, lap_command_kind kind, lap_string_id label, uint32_t source,
 int32_t begin_index, int32_t end_index) {
  lap_pass_begin_borrowing(lap_js_recorder, encoder, kind, label, source, begin_index, end_index);
}
LAP_EXPORT(bool, passNeedsTarget)(lap_encoder_id encoder) {
  return lap_pass_needs_target(lap_js_recorder, encoder);
}
LAP_EXPORT(void, passTarget)
(lap_encoder_id encoder, lap_string_id label, lap_string_id shape, unsigned facts) {
  lap_pass_target(lap_js_recorder, encoder, label, shape, facts);
}
LAP_EXPORT(void, passCancel)(lap_encoder_id encoder) {
  lap_pass_cancel(lap_js_recorder, encoder);
}
LAP_EXPORT(bool, passMaySplit)(lap_encoder_id encoder) {
  return lap_pass_may_split(lap_js_recorder, encoder);
}
LAP_EXPORT(void, passKeepWhole)(lap_encoder_id encoder) {
  lap_pass_keep_whole(lap_js_recorder, encoder);
}
LAP_EXPORT(void, passPipeline)(lap_encoder_id encoder, lap_string_id name) {
  lap_pass_pipeline(lap_js_recorder, encoder, name);
}
LAP_EXPORT(lap_slot, passDispatch)(lap_encoder_id encoder, uint32_t x, uint32_t y, uint32_t z) {
  lap_pass_workgroups(lap_js_recorder, encoder, x, y, z);
  return lap_pass_dispatch(lap_js_recorder, encoder);
}
LAP_EXPORT(void, passEnd)(lap_encoder_id encoder) {
  lap_pass_end(lap_js_recorder, encoder);
}

LAP_EXPORT(void, submitBegin)(lap_device_id device, double now_ms) {
  lap_submit_begin(lap_js_recorder, device, lap_js_ms_to_ns(now_ms));
}
LAP_EXPORT(void, submitEncoder)(lap_encoder_id encoder) {
  lap_submit_encoder(lap_js_recorder, encoder);
}
LAP_EXPORT(bool, submitEnd)(void) {
  lap_js_saw_submit();
  return lap_submit_end(lap_js_recorder);
}

LAP_EXPORT(void, poll)(double now_ms) {
  lap_recorder_poll(lap_js_recorder, lap_js_ms_to_ns(now_ms));
}
LAP_EXPORT(void, setCreated)(lap_set_id set, bool is_valid) {
  lap_set_created(lap_js_recorder, set, is_valid);
}

LAP_EXPORT(const lap_action *, nextAction)(void) {
  static lap_action action;
  if (!lap_recorder_next_action(lap_js_recorder, &action)) return NULL;
  lap_js_saw_action(&action);
  return &action;
}

// The timestamps are in the input.
LAP_EXPORT(void, readbackDone)(lap_set_id set, bool worked, double now_ms) {
  if (worked) lap_js_saw_readback(set, now_ms);
  lap_readback_done(lap_js_recorder, set,
                    worked ? (const uint64_t *)lap_js_input_bytes(0).data : NULL,
                    lap_js_ms_to_ns(now_ms));
}
