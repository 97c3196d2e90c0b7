#include "recording/receive/receiver.h"

enum { GRAPHS_A_SEGMENT = 2 };

void lap_receiver_free(lap_receiver *receiver) {
  lap_unpacker_free(&receiver->unpacker);
  LAP_EACH (lap_text, device, receiver->devices) lap_text_free(device);
  LAP_RELEASE(receiver->devices);
  lap_text_free(&receiver->measurement);
  lap_strings_free(&receiver->source_names);
  LAP_RELEASE(receiver->callback_renames);
  lap_text_free(&receiver->early_rows);
  lap_program_errors_free(&receiver->early_errors);
  lap_text_free(&receiver->graph);
}

static lap_text *rows_of(lap_receiver *receiver) {
  return receiver->writer ? &receiver->writer->rows : &receiver->early_rows;
}

void lap_receiver_attach(lap_receiver *receiver, lap_capture_writer *writer) {
  receiver->writer = writer;
  lap_text_append(&writer->rows, lap_text_view(&receiver->early_rows));
  LAP_EACH (const lap_program_error, early, receiver->early_errors) {
    lap_program_error *error =
        lap_capture_writer_program_error(writer, early->kind, lap_text_view(&early->message));
    if (error) error->count += early->count - 1;
  }
}

void lap_receiver_rename_callback(lap_receiver *receiver, lap_str built_name, lap_str name) {
  const lap_string_id former = lap_strings_intern(&receiver->source_names, built_name);
  (void)LAP_APPEND(receiver->callback_renames,
                   (lap_rename){lap_strings_intern(&receiver->source_names, name), former});
}

static void rename_callbacks(lap_receiver *receiver) {
  lap_unpacker *unpacker = &receiver->unpacker;
  LAP_EACH (const lap_rename, rename, receiver->callback_renames) {
    const lap_str former = lap_strings_get(&receiver->source_names, rename->former);
    const lap_str name = lap_strings_get(&receiver->source_names, rename->name);
    LAP_EACH (const lap_part, part, unpacker->frame.cpu_parts)
      if (lap_str_equal(lap_strings_get(&unpacker->strings, part->name), former) &&
          lap_unpacker_set_string(unpacker, part->name, name))
        lap_row_rename(rows_of(receiver), receiver->segment, name, former);
  }
}

lap_frame *lap_receiver_next_frame(lap_receiver *receiver, lap_str *chunk) {
  lap_unpacker *unpacker = &receiver->unpacker;
  for (lap_packed_record record;
       !receiver->is_damaged && (record = lap_unpack(unpacker, chunk)) != LAP_PACKED_END;) {
    receiver->is_damaged = record == LAP_PACKED_DAMAGED;
    if (record == LAP_PACKED_CLOCK)
      lap_row_clock(rows_of(receiver), receiver->segment, &unpacker->clock);
    if (record == LAP_PACKED_CLOCK_SYNC && receiver->writer)
      lap_capture_writer_clock_sync(receiver->writer, receiver->segment, &unpacker->sync,
                                    receiver->clock_offset_ns);
    if (record != LAP_PACKED_FRAME) continue;
    LAP_EACH (const lap_rename, rename, unpacker->frame.renames)
      lap_row_rename(rows_of(receiver), receiver->segment,
                     lap_strings_get(&unpacker->strings, rename->name),
                     lap_strings_get(&unpacker->strings, rename->former));
    rename_callbacks(receiver);
    unpacker->frame.segment = receiver->segment;
    unpacker->frame.clock_offset_ns = receiver->clock_offset_ns;
    return &unpacker->frame;
  }
  return NULL;
}

static const char *string_of(lap_json_value object, const char *key, lap_text *text) {
  lap_json_copy_str(lap_json_get(object, key), text);
  return lap_text_c_string(text);
}

static lap_json_value parsed(const lap_text *message) {
  return (lap_json_value){message->failed ? LAP_JSON_ABSENT : LAP_JSON_OBJECT,
                          lap_text_view(message)};
}

bool lap_receiver_first_adapter(const lap_receiver *receiver, lap_adapter_facts *adapter,
                                lap_text *texts) {
  if (receiver->devices.count)
    *adapter =
        lap_adapter_from_json(lap_json_get(parsed(receiver->devices.items), "adapter"), texts);
  return receiver->devices.count;
}

static void write_device(const lap_receiver *receiver, lap_json_value message) {
  lap_text texts[5] = {0};
  const lap_adapter_facts adapter = lap_adapter_from_json(lap_json_get(message, "adapter"), texts);
  lap_capture_writer_device(receiver->writer, receiver->segment,
                            (uint32_t)lap_json_scaled(lap_json_get(message, "id"), 0, 0),
                            string_of(message, "label", &texts[4]), &adapter);
  for (size_t i = 0; i < LAP_COUNT_OF(texts); i++) lap_text_free(&texts[i]);
}

void lap_receiver_begin_segment(lap_receiver *receiver, uint32_t segment) {
  if (receiver->segment) receiver->graph_count = 0;
  receiver->segment = segment;
  LAP_EACH (const lap_text, message, receiver->devices) write_device(receiver, parsed(message));
}

void lap_receiver_end_segment(lap_receiver *receiver) {
  if (receiver->graph.size && !receiver->graph.failed)
    lap_row_frame_capture(rows_of(receiver), receiver->segment, lap_text_view(&receiver->graph));
  lap_text_free(&receiver->graph);
}

static void take_device(lap_receiver *receiver, lap_json_value message) {
  lap_text *kept = LAP_PUSH(receiver->devices);
  if (kept) lap_text_set(kept, message.source);
  if (receiver->segment) write_device(receiver, message);
}

static void take_notice(lap_receiver *receiver, lap_json_value message) {
  lap_text code = {0}, text = {0};
  lap_row_notice(rows_of(receiver), 0, string_of(message, "code", &code),
                 string_of(message, "text", &text));
  lap_text_free(&code);
  lap_text_free(&text);
}

lap_program_error_kind lap_gpu_error_kind(lap_json_value message) {
  const lap_json_value name = lap_json_get(message, "name");
  if (lap_json_is(name, "GPUOutOfMemoryError")) return LAP_ERROR_OUT_OF_MEMORY;
  if (lap_json_is(name, "GPUInternalError")) return LAP_ERROR_INTERNAL;
  if (lap_json_is(name, "GPUPipelineError")) return LAP_ERROR_SHADER;
  lap_text scratch = {0};
  const lap_program_error_kind kind =
      lap_classify_validation_error(lap_json_str(lap_json_get(message, "message"), &scratch));
  lap_text_free(&scratch);
  return kind;
}

static void take_error(lap_receiver *receiver, lap_json_value message) {
  lap_text scratch = {0};
  const lap_str text = lap_json_str(lap_json_get(message, "message"), &scratch);
  if (receiver->writer)
    lap_capture_writer_program_error(receiver->writer, lap_gpu_error_kind(message), text);
  else
    lap_program_errors_add(&receiver->early_errors, lap_gpu_error_kind(message), text, 1);
  lap_text_free(&scratch);
}

// A value that goes into a row as it is must be on one line.
static lap_json_value answer_in(lap_json_value message, const char *key) {
  const lap_json_value value = lap_json_get(lap_json_get(message, "answer"), key);
  return value.type && !memchr(value.source.data, '\n', value.source.size) &&
                 !memchr(value.source.data, '\r', value.source.size)
             ? value
             : (lap_json_value){0};
}

static bool has_pass(lap_json_value capture) {
  lap_json_iterator commands = lap_json_items(lap_json_get(capture, "commands"));
  for (lap_json_value command; lap_json_next_item(&commands, &command);) {
    const lap_json_value kind = lap_json_get(command, "kind");
    if (lap_json_is(kind, "render") || lap_json_is(kind, "compute")) return true;
  }
  return false;
}

// A segment keeps one captured frame. The first is often set-up work, so the second replaces it,
// unless that is only a copy or an upload.
static void take_graph(lap_receiver *receiver, lap_json_value capture) {
  if (++receiver->graph_count > GRAPHS_A_SEGMENT) return;
  if (!receiver->graph.size || has_pass(capture)) lap_text_set(&receiver->graph, capture.source);
  if (receiver->graph_count == GRAPHS_A_SEGMENT) lap_receiver_end_segment(receiver);
}

static void take_measurement(lap_receiver *receiver, lap_json_value measurement) {
  if (!measurement.type) return;
  lap_text_set(&receiver->measurement, measurement.source);
  lap_row_measurement(rows_of(receiver), receiver->segment, measurement.source);
}

void lap_receiver_take_message(lap_receiver *receiver, lap_json_value message) {
  const lap_json_value type = lap_json_get(message, "type");
  if (lap_json_is(type, "device")) take_device(receiver, message);
  if (lap_json_is(type, "notice")) take_notice(receiver, message);
  if (lap_json_is(type, "gpu_error")) take_error(receiver, message);
  if (lap_json_is(type, "graph")) take_graph(receiver, answer_in(message, "capture"));
  if (lap_json_is(type, "measured")) take_measurement(receiver, answer_in(message, "measurement"));
  if (lap_json_is(type, "surface"))
    lap_row_surface(rows_of(receiver), receiver->segment,
                    lap_json_scaled(lap_json_get(message, "width"), 0, 0),
                    lap_json_scaled(lap_json_get(message, "height"), 0, 0));
}
