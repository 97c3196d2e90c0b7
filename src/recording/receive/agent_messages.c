#include "recording/receive/agent_messages.h"

#include "base/base64.h"
#include "base/decimal.h"
#include "os/clock.h"
#include "recording/receive/cpu_only.h"

#include <inttypes.h>
#include <stdio.h>

void lap_realms_free(lap_realms *realms) {
  LAP_EACH (lap_realm, realm, realms->realms) {
    lap_text_free(&realm->session);
    lap_receiver_free(&realm->receiver);
    lap_frame_samples_free(&realm->samples);
  }
  LAP_RELEASE(realms->realms);
  LAP_EACH (lap_guest, guest, realms->guests) lap_text_free(&guest->session);
  LAP_RELEASE(realms->guests);
  lap_candidates_forget(realms, NULL, -1);
  LAP_RELEASE(realms->candidates);
  lap_text_free(&realms->measurement);
  lap_text_free(&realms->measuring_fault);
  lap_built_scripts_free(&realms->scripts);
  lap_text_free(&realms->payload);
  lap_text_free(&realms->chunk);
}

static bool is_in(const lap_realm *realm, const char *session, int64_t context_id) {
  return lap_str_is(lap_text_view(&realm->session), session) &&
         (context_id < 0 || realm->context_id == context_id);
}

static void finish_realms(lap_realms *realms, const char *session, int64_t context_id) {
  LAP_EACH (lap_realm, realm, realms->realms)
    realm->is_finished |= is_in(realm, session, context_id);
}

// The newest, since a page's next process counts its contexts from 1 again.
static lap_realm *find_realm(const lap_realms *realms, const char *session, int64_t context_id) {
  for (uint32_t i = realms->realms.count; i-- > 0;)
    if (is_in(&realms->realms.items[i], session, context_id)) return &realms->realms.items[i];
  return NULL;
}

static const char *string_of(lap_json_value object, const char *key, lap_text *text) {
  lap_json_copy_str(lap_json_get(object, key), text);
  return lap_text_c_string(text);
}

// The mark tells a reader of the trace which thread ran the segment, and how the clocks relate.
static void ask_for_mark(lap_cdp *cdp, const lap_realm *realm) {
  lap_text argument = {0};
  lap_text_printf(&argument, "%u ", realm->receiver.segment);
  lap_decimal_append(&argument, realm->receiver.clock_offset_ns, 6);
  lap_agent_call(cdp, lap_text_c_string(&realm->session), realm->context_id, "mark",
                 lap_text_view(&argument));
  lap_text_free(&argument);
}

int64_t lap_realms_time_ns(const lap_realms *realms, lap_json_value wall_ms) {
  const int64_t origin_ns = realms->writer->started_wall_ns;
  return LAP_MAX(lap_json_scaled(wall_ms, 6, origin_ns), 0) - origin_ns;
}

lap_realm *lap_realms_add(lap_realms *realms, const char *session, int64_t context_id,
                          lap_json_value message) {
  finish_realms(realms, session, context_id);
  // It knows string tables by their address, and the realms' tables may now move.
  if (realms->live) realms->live->names.source = NULL;
  lap_realm *realm = LAP_PUSH(realms->realms);
  if (!realm) return NULL;
  lap_text context = {0};
  lap_text url = {0};
  *realm = (lap_realm){.context_id = context_id,
                       .receiver = {.writer = realms->writer,
                                    .clock_offset_ns = lap_realms_time_ns(
                                        realms, lap_json_get(message, "time_origin_ms"))}};
  lap_receiver_begin_segment(&realm->receiver,
                             lap_capture_writer_segment(realms->writer,
                                                        string_of(message, "context", &context),
                                                        string_of(message, "url", &url)));
  lap_text_put(&realm->session, session);
  if (realms->range.has_start)
    lap_agent_call(realms->cdp, session, context_id, "start", LAP_STR(""));
  if (realms->traced) ask_for_mark(realms->traced, realm);
  lap_text_free(&context);
  lap_text_free(&url);
  return realm;
}

static void add_device(lap_realms *realms, lap_realm *realm, lap_json_value message) {
  realm->live_devices++;
  realm->lacks_device = false;
  realms->had_device = true;
  lap_candidates_dismiss(realms);
  if (!lap_json_is_true(lap_json_get(message, "is_early"))) return;
  realms->has_early_device = true;
  const bool has_timestamps =
      lap_json_is_true(lap_json_get(lap_json_get(message, "adapter"), "timestamp_query"));
  lap_capture_writer_notice(realms->writer, realm->receiver.segment, "device_predates_probe",
                            "The program made its device before gpulap came, so %s. %s",
                            has_timestamps ? "passes may lack their pipelines' names"
                                           : "its passes cannot be timed",
                            realms->early_device_advice ? realms->early_device_advice : "");
}

// Deno passes on wgpu's raw timestamps, and has no way to ask for their period.
static void warn_of_ticks(lap_realms *realms, const lap_realm *realm, lap_json_value message) {
  lap_text texts[4] = {0};
  const lap_adapter_facts adapter = lap_adapter_from_json(lap_json_get(message, "adapter"), texts);
  if (lap_json_is(lap_json_get(message, "context"), "deno") && adapter.timestamp_query &&
      !adapter.software)
    lap_capture_writer_notice(
        realms->writer, realm->receiver.segment, "unscaled_times",
        "Deno gives GPU times in the GPU's own ticks, and gpulap shows a tick as a nanosecond. "
        "Where a tick is longer, as on many AMD and Intel GPUs, all GPU times are too small by "
        "one factor. Their shares are right.");
  for (size_t i = 0; i < LAP_COUNT_OF(texts); i++) lap_text_free(&texts[i]);
}

static void lose_device(lap_realms *realms, lap_realm *realm, lap_json_value message) {
  lap_text cause = {0};
  realm->live_devices -= realm->live_devices > 0;
  if (!lap_range_is_open(&realms->range)) return;
  realms->has_lost_device = true;
  if (lap_json_is(lap_json_get(message, "reason"), "destroyed"))
    lap_capture_writer_notice(realms->writer, realm->receiver.segment, "device_lost",
                              "A GPU device was lost: the program destroyed it.");
  else
    lap_capture_writer_notice(realms->writer, realm->receiver.segment, "device_lost",
                              "A GPU device was lost: %s", string_of(message, "message", &cause));
  lap_text_free(&cause);
}

void lap_realms_write_graphs(lap_realms *realms) {
  LAP_EACH (lap_realm, realm, realms->realms) lap_receiver_end_segment(&realm->receiver);
}

void lap_realms_write_freezes(lap_realms *realms) {
  const int64_t now_ns = lap_monotonic_ns() - realms->writer->started_monotonic_ns;
  LAP_EACH (const lap_realm, realm, realms->realms) {
    const int64_t offset_ns = realm->receiver.clock_offset_ns;
    if (realm->is_finished || realm->is_stopping || !realm->next_frame_ns ||
        realm->next_frame_ns + offset_ns >= now_ns)
      continue;
    lap_frame frame = {.index = realm->next_frame,
                       .engine_frame = realm->next_frame,
                       .start_ns = realm->next_frame_ns,
                       .end_ns = now_ns - offset_ns,
                       .cut_off = true,
                       .segment = realm->receiver.segment,
                       .clock_offset_ns = offset_ns,
                       .recorder_ns = LAP_UNKNOWN_NS};
    if (lap_range_has_frame(&realms->range, &frame))
      lap_capture_writer_frame(realms->writer, &frame);
  }
}

static void write_samples(lap_realms *realms, lap_realm *realm) {
  lap_frame_samples_write(&realm->samples, &realms->scripts, realm->receiver.segment,
                          &realms->writer->rows);
}

void lap_realms_take_profile(lap_realms *realms, const char *session,
                             const lap_cdp_message *event) {
  if (!lap_json_is(event->method, "Profiler.consoleProfileFinished")) return;
  // The agent announces each profile, since the frames of one process share a session.
  lap_realm *realm = find_realm(realms, session, realms->profiled_context_id);
  if (!realm) return;
  lap_frame_samples_add_profile(&realm->samples, event->params);
  write_samples(realms, realm);
}

static void receive_chunk(lap_realms *realms, lap_realm *realm, lap_str base64) {
  lap_receiver *receiver = &realm->receiver;
  if (receiver->is_damaged) return;
  lap_text_clear(&realms->chunk);
  receiver->is_damaged = !lap_base64_decode(&realms->chunk, base64);
  lap_str chunk = lap_text_view(&realms->chunk);
  for (lap_frame *frame; (frame = lap_receiver_next_frame(receiver, &chunk));) {
    const bool is_surplus =
        !realms->had_device && realms->most_cpu_only_ns &&
        lap_capture_writer_seconds(realms->writer) * 1e9 >= (double)realms->most_cpu_only_ns;
    if (!is_surplus && lap_range_has_frame(&realms->range, frame) &&
        lap_capture_writer_takes_frames(realms->writer)) {
      lap_capture_writer_frame(realms->writer, frame);
      lap_frame_samples_add_frame(&realm->samples, frame);
    }
    if (realms->live)
      lap_live_add(realms->live, frame, frame->gpu_names, (double)frame->clock_offset_ns);
    realm->next_frame_ns =
        frame->source == LAP_FRAME_CALLBACK && !frame->partial ? frame->end_ns : 0;
    realm->next_frame = frame->index + 1;
    if (frame->commands.count) realms->busiest = (uint32_t)(realm - realms->realms.items);
  }
  write_samples(realms, realm);
  realms->read_chunk_count += !receiver->is_damaged;
  if (receiver->is_damaged)
    lap_capture_writer_notice(
        realms->writer, receiver->segment, "damaged_stream",
        "The page sent data that could not be read. Its later frames are missing.");
}

// Of what comes before the start, only shader errors count. Shaders are made while a page loads,
// and an engine then skips the draws that would use a broken one.
static bool is_recorded(const lap_realms *realms, lap_json_value message) {
  const lap_json_value type = lap_json_get(message, "type");
  if (lap_json_is(type, "measured")) return realms->is_measuring;
  if (lap_range_is_open(&realms->range)) return true;
  return lap_json_is(type, "gpu_error")
             ? realms->range.awaits_start && lap_gpu_error_kind(message) == LAP_ERROR_SHADER
             : !lap_json_is(type, "graph");
}

static void end_measuring(lap_realms *realms, const lap_realm *realm, lap_json_value message) {
  realms->is_measuring = false;
  lap_json_copy_str(lap_json_get(message, "error"), &realms->measuring_fault);
  lap_text_set(&realms->measurement, lap_text_view(&realm->receiver.measurement));
}

void lap_describe_exception(lap_json_value details, lap_text *text) {
  const lap_json_value thrown = lap_json_get(details, "exception");
  const lap_json_value description = lap_json_get(thrown, "description");
  const lap_json_value value = lap_json_get(thrown, "value");
  lap_json_copy_str(description.type                ? description
                    : value.type == LAP_JSON_STRING ? value
                                                    : lap_json_get(details, "text"),
                    text);
  lap_text_truncate(text, strcspn(lap_text_c_string(text), "\n"));
  // Deno sends only the place.
  lap_json_iterator calls =
      lap_json_items(lap_json_get(lap_json_get(details, "stackTrace"), "callFrames"));
  lap_json_value call;
  if (thrown.type || !lap_json_next_item(&calls, &call)) return;
  lap_text url = {0};
  const char *path = string_of(call, "url", &url);
  lap_text_printf(text, " in %s, line %lld", strrchr(path, '/') ? strrchr(path, '/') + 1 : path,
                  (long long)lap_json_scaled(lap_json_get(call, "lineNumber"), 0, 0) + 1);
  lap_text_free(&url);
}

void lap_realms_take_exception(lap_realms *realms, const lap_cdp_message *event) {
  lap_program_errors *errors = &realms->writer->program_errors;
  if (lap_json_is(event->method, "Runtime.exceptionRevoked") &&
      lap_json_scaled(lap_json_get(event->params, "exceptionId"), 0, -1) == realms->exception_id &&
      realms->exception_entry < errors->count && errors->items[realms->exception_entry].count)
    errors->items[realms->exception_entry].count--;
  if (!lap_json_is(event->method, "Runtime.exceptionThrown") || !lap_range_is_open(&realms->range))
    return;
  const lap_json_value details = lap_json_get(event->params, "exceptionDetails");
  lap_text text = {0};
  lap_describe_exception(details, &text);
  const lap_program_error *entry =
      lap_capture_writer_program_error(realms->writer, LAP_ERROR_EXCEPTION, lap_text_view(&text));
  realms->exception_id = entry ? lap_json_scaled(lap_json_get(details, "exceptionId"), 0, 0) : 0;
  realms->exception_entry = entry ? (uint32_t)(entry - errors->items) : 0;
  lap_text_free(&text);
}

void lap_realms_take_log_entry(lap_realms *realms, const char *session,
                               const lap_cdp_message *event) {
  if (!lap_json_is(event->method, "Log.entryAdded") || !lap_range_is_open(&realms->range)) return;
  const lap_json_value entry = lap_json_get(event->params, "entry");
  lap_text scratch = {0};
  lap_str text = lap_json_str(lap_json_get(entry, "text"), &scratch);
  lap_program_error_kind kind;
  if (lap_json_is(lap_json_get(entry, "source"), "rendering") &&
      lap_parse_webgl_error(&text, &kind)) {
    lap_capture_writer_program_error(realms->writer, kind, text);
    const lap_realm *realm = find_realm(realms, session, -1);
    if (realm && !realm->is_finished)
      lap_agent_call(realms->cdp, session, realm->context_id, "countError", LAP_STR(""));
  }
  lap_text_free(&scratch);
}

void lap_realms_start(lap_realms *realms, int64_t at_ns) {
  if (lap_range_start(&realms->range, at_ns)) lap_realms_command(realms, realms->cdp, "start", "");
}

static void receive_mark(lap_realms *realms, lap_json_value message) {
  lap_text name = {0};
  if (lap_range_take_mark(&realms->range, lap_json_str(lap_json_get(message, "name"), &name),
                          lap_realms_time_ns(realms, lap_json_get(message, "wall_ms"))))
    lap_realms_command(realms, realms->cdp, "start", "");
  lap_text_free(&name);
}

static void look_up_callback(lap_realms *realms, lap_realm *realm, lap_json_value message) {
  lap_text name = {0}, code = {0}, url = {0}, source_name = {0};
  lap_json_copy_str(lap_json_get(message, "name"), &name);
  lap_json_copy_str(lap_json_get(message, "code"), &code);
  LAP_JSON_EACH_ITEM (script, lap_json_get(message, "scripts"))
    if (lap_find_source_name(&realms->scripts, lap_json_str(script, &url), lap_text_view(&name),
                             lap_text_view(&code), &source_name))
      break;
  if (source_name.size && !lap_str_equal(lap_text_view(&source_name), lap_text_view(&name)))
    lap_receiver_rename_callback(&realm->receiver, lap_text_view(&name),
                                 lap_text_view(&source_name));
  lap_text_free(&name);
  lap_text_free(&code);
  lap_text_free(&url);
  lap_text_free(&source_name);
}

static void add_guest(lap_realms *realms, const char *session, int64_t context_id) {
  lap_guest guest = {.context_id = context_id};
  lap_text_put(&guest.session, session);
  if (!LAP_APPEND(realms->guests, guest)) lap_text_free(&guest.session);
}

lap_json_value lap_realms_receive(lap_realms *realms, const char *session, lap_json_value params) {
  const int64_t context_id = lap_json_scaled(lap_json_get(params, "executionContextId"), 0, 0);
  const lap_str payload = lap_json_str(lap_json_get(params, "payload"), &realms->payload);
  lap_realm *realm = find_realm(realms, session, context_id);
  lap_json_value message;
  lap_json_fault fault;
  if (!lap_str_starts_with(payload, "{") || !lap_json_parse(payload, &message, &fault)) {
    if (realm) receive_chunk(realms, realm, payload);
    return (lap_json_value){0};
  }
  const lap_json_value type = lap_json_get(message, "type");
  const uint32_t device = (uint32_t)lap_json_scaled(lap_json_get(message, "id"), 0, 0);
  realms->is_insecure |= lap_json_is(type, "insecure");
  realms->got_adapter |= lap_json_is(type, "adapter");
  realms->got_no_adapter |= lap_json_is(type, "no_adapter");
  const bool has_segment = realm && realm->lacks_device && !realm->is_finished;
  if (lap_json_is(type, "device") && device == 1 && !has_segment)
    realm = lap_realms_add(realms, session, context_id, message);
  if (lap_json_is(type, "animates")) lap_candidates_add(realms, session, context_id, message);
  if (lap_json_is(type, "asks_for_adapter")) realms->awaits_device = true;
  if (lap_json_is(type, "no_adapter") || lap_json_is(type, "device")) realms->awaits_device = false;
  if (lap_json_is(type, "user_mark")) receive_mark(realms, message);
  if (lap_json_is(type, "profile")) realms->profiled_context_id = context_id;
  if (lap_json_is(type, "left")) lap_realms_mark_gone(realms, session, context_id);
  if (lap_json_is(type, "guest")) add_guest(realms, session, context_id);
  if (!realm) return message;
  if (is_recorded(realms, message)) lap_receiver_take_message(&realm->receiver, message);
  if (lap_json_is(type, "measured") && realms->is_measuring) end_measuring(realms, realm, message);
  if (lap_json_is(type, "device")) add_device(realms, realm, message);
  if (lap_json_is(type, "device")) warn_of_ticks(realms, realm, message);
  if (lap_json_is(type, "lost") && !realm->is_finished) lose_device(realms, realm, message);
  if (lap_json_is(type, "callback")) look_up_callback(realms, realm, message);
  if (lap_json_is(type, "stopping")) realm->is_stopping = true;
  if (lap_json_is(type, "drained")) realm->is_finished = true;
  return message;
}

void lap_realms_mark_gone(lap_realms *realms, const char *session, int64_t context_id) {
  finish_realms(realms, session, context_id);
  lap_candidates_forget(realms, session, context_id);
  for (uint32_t i = realms->guests.count; i-- > 0;) {
    lap_guest *guest = &realms->guests.items[i];
    if (!lap_str_is(lap_text_view(&guest->session), session) ||
        (context_id >= 0 && guest->context_id != context_id))
      continue;
    lap_text_free(&guest->session);
    *guest = realms->guests.items[--realms->guests.count];
  }
}

uint32_t lap_realms_segment_of(const lap_realms *realms, const char *session) {
  const lap_realm *realm = find_realm(realms, session, -1);
  return realm ? realm->receiver.segment : 0;
}

void lap_agent_call(lap_cdp *cdp, const char *session, int64_t context_id, const char *method,
                    lap_str argument) {
  char context[48];
  snprintf(context, sizeof context, "\"contextId\":%" PRId64, context_id);
  lap_text call = {0};
  lap_text_printf(&call, LAP_AGENT_CONTROL ".%s(", method);
  lap_json_put_str(&(lap_json_writer){.out = &call}, NULL, argument);
  lap_text_put_char(&call, ')');
  lap_cdp_send_string(cdp, session, "Runtime.evaluate", "expression", lap_text_view(&call),
                      context);
  lap_text_free(&call);
}

void lap_realms_command(const lap_realms *realms, lap_cdp *cdp, const char *method,
                        const char *argument) {
  LAP_EACH (const lap_realm, realm, realms->realms) {
    if (!realm->is_finished)
      lap_agent_call(cdp, lap_text_c_string(&realm->session), realm->context_id, method,
                     lap_str_of(argument));
  }
}

const lap_realm *lap_realms_busiest(const lap_realms *realms) {
  for (uint32_t i = 0; i < realms->realms.count; i++) {
    const lap_realm *realm = &realms->realms.items[(realms->busiest + i) % realms->realms.count];
    if (!realm->is_finished) return realm;
  }
  return NULL;
}

bool lap_realms_are_finished(const lap_realms *realms) {
  LAP_EACH (const lap_realm, realm, realms->realms) {
    if (!realm->is_finished) return false;
  }
  return true;
}

bool lap_realms_have_device(const lap_realms *realms) {
  LAP_EACH (const lap_realm, realm, realms->realms) {
    if (!realm->is_finished && realm->live_devices) return true;
  }
  return false;
}
