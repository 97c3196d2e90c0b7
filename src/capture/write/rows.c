#include "capture/write/rows.h"

#include <stdio.h>

enum { MOST_DIGITS = 20 };

lap_json_writer lap_row_open(lap_text *out, const char *type, uint32_t segment) {
  lap_json_writer json = {.out = out};
  lap_json_open_object(&json, NULL);
  lap_json_put_string(&json, "type", type);
  if (segment) lap_json_put_int(&json, "segment", segment);
  return json;
}

void lap_row_close(lap_json_writer *json) {
  lap_json_close_object(json);
  lap_json_end_line(json);
}

void lap_row_put_adapter(lap_json_writer *json, const lap_adapter_facts *adapter) {
  lap_json_open_object(json, "adapter");
  lap_json_put_string(json, "vendor", adapter->vendor);
  lap_json_put_string(json, "architecture", adapter->architecture);
  lap_json_put_string(json, "device", adapter->device);
  lap_json_put_string(json, "description", adapter->description);
  lap_json_put_bool(json, "software", adapter->software);
  lap_json_put_bool(json, "timestamp_query", adapter->timestamp_query);
  lap_json_close_object(json);
}

// Six decimals serve, but for numbers so large that only an exponent can show them.
void lap_row_put_number(lap_json_writer *json, const char *key, double number) {
  char digits[400];
  const double size = number < 0 ? -number : number;
  if (size >= 1e12 && size - size == 0)
    lap_json_put_raw(json, key,
                     (lap_str){digits, (size_t)snprintf(digits, sizeof digits, "%.0f", number)});
  else
    lap_json_put_double(json, key, number, size < 1e-3 ? 15 : size < 1e9 ? 6 : 3);
}

// The C library of the JavaScript builds cannot print 64-bit numbers.
static lap_str digits_of(uint64_t value, char digits[MOST_DIGITS]) {
  size_t size = 0;
  do digits[MOST_DIGITS - ++size] = (char)('0' + value % 10);
  while (value /= 10);
  return (lap_str){digits + MOST_DIGITS - size, size};
}

void lap_row_put_unsigned(lap_json_writer *json, const char *key, uint64_t value) {
  lap_json_put_raw(json, key, digits_of(value, (char[MOST_DIGITS]){0}));
}

void lap_row_device(lap_text *out, uint32_t segment, uint32_t device, const char *label,
                    const lap_adapter_facts *adapter) {
  lap_json_writer json = lap_row_open(out, "device", segment);
  lap_json_put_int(&json, "device", device);
  lap_json_put_string(&json, "label", label);
  lap_row_put_adapter(&json, adapter);
  lap_row_close(&json);
}

void lap_row_clock(lap_text *out, uint32_t segment, const lap_clock_facts *clock) {
  lap_json_writer json = lap_row_open(out, "clock", segment);
  lap_json_put_int(&json, "device", clock->device);
  lap_json_put_str(&json, "origin_ticks", digits_of(clock->origin_ticks, (char[MOST_DIGITS]){0}));
  lap_json_put_int(&json, "step_ns", clock->step_ns ? clock->step_ns : LAP_UNKNOWN_NS);
  lap_json_put_int(&json, "resets", clock->resets);
  lap_json_put_bool(&json, "wrong_rate", clock->wrong_rate);
  lap_row_close(&json);
}

void lap_row_clock_sync(lap_text *out, uint32_t segment, const lap_clock_sync *sync,
                        int64_t clock_offset_ns) {
  lap_json_writer json = lap_row_open(out, "clock_sync", segment);
  lap_json_put_int(&json, "device", sync->device);
  lap_json_put_int(&json, "from_ns", sync->from_ns);
  lap_json_put_int(&json, "to_ns", sync->to_ns);
  lap_json_put_int(&json, "offset_ns",
                   (int64_t)((uint64_t)sync->offset_ns + (uint64_t)clock_offset_ns));
  lap_json_put_double(&json, "drift_ppm", sync->drift * 1e6, 9);
  lap_json_put_int(&json, "uncertainty_ns", sync->uncertainty_ns);
  lap_json_put_double(&json, "drift_uncertainty_ppm", sync->drift_uncertainty * 1e6, 3);
  lap_row_close(&json);
}

void lap_row_notice(lap_text *out, uint32_t segment, const char *code, const char *text) {
  lap_json_writer json = lap_row_open(out, "notice", segment);
  lap_json_put_string(&json, "code", code);
  lap_json_put_string(&json, "text", text);
  lap_row_close(&json);
}

void lap_row_rename(lap_text *out, uint32_t segment, lap_str name, lap_str former) {
  lap_json_writer json = lap_row_open(out, "rename", segment);
  lap_json_put_str(&json, "name", name);
  lap_json_put_str(&json, "former", former);
  lap_row_close(&json);
}

void lap_row_surface(lap_text *out, uint32_t segment, int64_t width, int64_t height) {
  lap_json_writer json = lap_row_open(out, "surface", segment);
  lap_json_put_int(&json, "width", width);
  lap_json_put_int(&json, "height", height);
  lap_row_close(&json);
}

void lap_row_error(lap_text *out, const lap_program_error *error) {
  lap_json_writer json = lap_row_open(out, "error", 0);
  lap_json_put_string(&json, "kind", lap_program_error_names[error->kind]);
  lap_json_put_str(&json, "message", lap_text_view(&error->message));
  lap_json_put_int(&json, "count", (int64_t)error->count);
  lap_row_close(&json);
}

void lap_row_frame_capture(lap_text *out, uint32_t segment, lap_str json) {
  lap_json_writer row = lap_row_open(out, "frame_capture", segment);
  lap_json_put_raw(&row, "capture", json);
  lap_row_close(&row);
}

void lap_row_measurement(lap_text *out, uint32_t segment, lap_str json) {
  lap_json_writer row = lap_row_open(out, "measurement", segment);
  lap_json_put_raw(&row, "measurement", json);
  lap_row_close(&row);
}

void lap_row_side_file(lap_text *out, const char *name, const lap_side_file_facts *facts) {
  lap_json_writer json = lap_row_open(out, "side_file", facts->segment);
  lap_json_put_string(&json, "kind", facts->kind);
  lap_json_put_string(&json, "name", name);
  lap_json_put_int(&json, "offset_ns", facts->offset_ns);
  if (facts->thread) lap_json_put_string(&json, "thread", facts->thread);
  lap_row_close(&json);
}

void lap_row_capture_end(lap_text *out, const lap_end_facts *end) {
  lap_json_writer json = lap_row_open(out, "capture_end", 0);
  lap_json_put_int(&json, "frames", (int64_t)end->frame_rows);
  if (end->segment_count) lap_json_put_int(&json, "segments", end->segment_count);
  lap_json_put_string(&json, "reason", end->reason);
  if (end->is_of_command) {
    lap_json_put_int(&json, "exit_status",
                     end->exit_status < 0 || end->signal ? LAP_UNKNOWN_NS : end->exit_status);
    lap_json_put_int(&json, "signal", end->signal ? end->signal : LAP_UNKNOWN_NS);
  }
  lap_row_close(&json);
}
