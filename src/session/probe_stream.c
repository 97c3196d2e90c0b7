// Reads what the WebGPU probe sends, and joins its frames with the SDK's.
#include "base/json_value.h"
#include "game/gpu_records.h"
#include "session/process_capture.h"

enum { GRAPHS_A_SEGMENT = 2 };

static lap_text *rows_of(lap_process_capture *process) {
  return process->writer ? &process->writer->rows : &process->early_rows;
}

static void notice(lap_process_capture *process, const char *code, const char *text) {
  lap_row_notice(rows_of(process), 0, code, text);
  process->tell(process, code, text);
}

static void read_notice(lap_process_capture *process, lap_str payload) {
  lap_text texts = {0};
  lap_text_set(&texts, payload);
  const char *code = lap_text_c_string(&texts);
  if (strlen(code) < texts.size) notice(process, code, code + strlen(code) + 1);
  lap_text_free(&texts);
}

// ---- Devices ----

typedef struct {
  uint32_t id;
  const char *label;
  lap_adapter_facts adapter;
} device_facts;

// It borrows from the payload.
static device_facts facts_of(const lap_text *payload) {
  lap_spooled record = {.payload = lap_text_view(payload)};
  lap_probe_device head;
  lap_spooled_take_fixed(&record, &head, sizeof head);
  const char *texts[5];
  for (size_t i = 0; i < LAP_COUNT_OF(texts); i++)
    texts[i] = lap_spooled_take_text(&record, strlen(record.payload.data) + 1).data;
  return (device_facts){
      head.device,
      texts[0],
      {texts[1], texts[2], texts[3], texts[4], head.software, head.timestamp_query}};
}

bool lap_process_first_adapter(const lap_process_capture *process, lap_adapter_facts *adapter) {
  if (process->devices.count) *adapter = facts_of(process->devices.items).adapter;
  return process->devices.count;
}

static void write_device(lap_process_capture *process, const lap_text *payload) {
  const device_facts device = facts_of(payload);
  lap_capture_writer_device(process->writer, process->written_segment, device.id, device.label,
                            &device.adapter);
}

void lap_process_write_devices(lap_process_capture *process) {
  LAP_EACH (const lap_text, payload, process->devices) write_device(process, payload);
}

static void read_device(lap_process_capture *process, lap_str payload) {
  lap_text *kept = LAP_PUSH(process->devices);
  if (!kept) return;
  lap_text_set(kept, payload);
  if (process->written_segment) write_device(process, kept);
}

// ---- Frames ----

static void write_frame(lap_process_capture *process, uint32_t segment) {
  const lap_frame *frame = &process->unpacker.frame;
  lap_interval interval = {
      .frame = {.start_ns = frame->start_ns / LAP_US_NS * LAP_US_NS,
                .end_ns = frame->end_ns / LAP_US_NS * LAP_US_NS,
                .budget_ns = process->budget_ns ? process->budget_ns : LAP_DEFAULT_BUDGET_NS,
                .recorder_ns = LAP_UNKNOWN_NS}};
  const bool is_joined = lap_process_read_sdk(process, frame->index + 1);
  if (is_joined) interval = process->game.interval;
  if (!is_joined || !process->numbers_frames) interval.frame.engine_frame = frame->index;
  interval.frame.partial = frame->partial;
  interval.frame.recorder_ns = LAP_UNKNOWN_NS; // the probe's own time is spread over every call
  lap_process_write_frame(process,
                          &(lap_game_row){segment, &interval, &process->game.strings, frame,
                                          &process->unpacker.strings, &process->unpacker.times,
                                          process->clock_offset_ns});
}

static bool read_packed(lap_process_capture *process, lap_spooled *record) {
  lap_probe_frame head = {0};
  if (record->kind == LAP_PROBE_FRAME) lap_spooled_take_fixed(record, &head, sizeof head);

  for (lap_packed_record packed;
       (packed = lap_unpack(&process->unpacker, &record->payload)) != LAP_PACKED_END;) {
    if (packed == LAP_PACKED_DAMAGED) return false;
    if (packed == LAP_PACKED_FRAME) write_frame(process, head.segment);
    if (packed == LAP_PACKED_CLOCK)
      lap_row_clock(rows_of(process), process->written_segment, &process->unpacker.clock);
  }
  return true;
}

// ---- Results that come as JSON ----

static void write_json_row(lap_process_capture *process, const char *type, const char *key,
                           lap_str value) {
  lap_json_writer json = lap_row_open(rows_of(process), type, process->written_segment);
  lap_json_put_raw(&json, key, value);
  lap_row_close(&json);
}

void lap_process_write_graph(lap_process_capture *process) {
  if (process->graph.size && !process->graph.failed)
    write_json_row(process, "frame_capture", "capture", lap_text_view(&process->graph));
  lap_text_clear(&process->graph);
}

// A burst may be a lone copy, which is no better than the capture before it.
static bool has_pass(lap_json_value capture) {
  lap_json_iterator commands = lap_json_items(lap_json_get(capture, "commands"));
  for (lap_json_value command; lap_json_next_item(&commands, &command);) {
    const lap_json_value kind = lap_json_get(command, "kind");
    if (lap_json_is(kind, "render") || lap_json_is(kind, "compute")) return true;
  }
  return false;
}

static bool read_result(lap_process_capture *process, const lap_spooled *record) {
  lap_json_value result;
  lap_json_fault fault;
  if (!lap_json_parse(record->payload, &result, &fault) ||
      memchr(record->payload.data, '\n', record->payload.size))
    return false;
  if (record->kind == LAP_PROBE_MEASUREMENT) {
    lap_text_set(&process->measurement, result.source);
    write_json_row(process, "measurement", "measurement", result.source);
  } else if (++process->graph_count <= GRAPHS_A_SEGMENT) {
    const lap_json_value capture = lap_json_get(result, "capture");
    if (!process->graph.size || has_pass(capture)) lap_text_set(&process->graph, capture.source);
    if (process->graph_count == GRAPHS_A_SEGMENT) lap_process_write_graph(process);
  }
  return true;
}

static bool read_error(lap_process_capture *process, lap_spooled *record) {
  uint32_t kind;
  lap_spooled_take_fixed(record, &kind, sizeof kind);
  if (kind >= LAP_ERROR_KIND_COUNT) return false;
  if (kind == LAP_ERROR_VALIDATION) kind = lap_classify_validation_error(record->payload);
  if (process->writer)
    lap_capture_writer_program_error(process->writer, (lap_program_error_kind)kind,
                                     record->payload);
  else
    lap_program_errors_add(&process->early_errors, (lap_program_error_kind)kind, record->payload,
                           1);
  return true;
}

static bool read_record(lap_process_capture *process, lap_spooled *record) {
  lap_clock_sync sync;
  lap_probe_surface size;
  switch (record->kind) {
  case LAP_PROBE_NOTICE: read_notice(process, record->payload); return true;
  case LAP_PROBE_DEVICE: read_device(process, record->payload); return true;
  case LAP_PROBE_FRAME:
  case LAP_PROBE_CLOCKS: return read_packed(process, record);
  case LAP_PROBE_GRAPH:
  case LAP_PROBE_MEASUREMENT: return read_result(process, record);
  case LAP_PROBE_ERROR: return read_error(process, record);
  case LAP_PROBE_SURFACE:
    lap_spooled_take_fixed(record, &size, sizeof size);
    lap_row_surface(rows_of(process), process->written_segment, size.width, size.height);
    return true;
  case LAP_PROBE_CLOCK_SYNC:
    lap_spooled_take_fixed(record, &sync, sizeof sync);
    if (process->writer)
      lap_capture_writer_clock_sync(process->writer, process->written_segment, &sync,
                                    process->clock_offset_ns);
    else
      lap_row_clock_sync(&process->early_rows, process->written_segment, &sync,
                         process->clock_offset_ns);
    return true;
  default: return false;
  }
}

void lap_process_read_probe(lap_process_capture *process) {
  lap_inbox *inbox = &process->inboxes[LAP_RING_WEBGPU];
  lap_str bytes = lap_inbox_unread(inbox);
  for (lap_spooled record; !inbox->is_damaged && lap_spooled_next(&bytes, &record);)
    inbox->is_damaged = !read_record(process, &record);
  lap_inbox_keep(inbox, bytes);
}
