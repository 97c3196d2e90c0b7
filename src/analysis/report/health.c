// The parts of a report that say whether its times can be trusted: the GPU's state, and the errors.
#include "analysis/report/report.h"
#include "base/utf8.h"

enum { MOST_ERRORS_SHOWN = 4, MOST_LINES_OF_A_MESSAGE = 3, MESSAGE_INDENT = 4 };

void lap_report_gpu_state(lap_text *out, const lap_summary *summary) {
  const lap_gpu_state_summary *state = &summary->gpu_state;
  if (!state->clock_mhz.count) return;
  lap_text_printf(out, "GPU clock %.0f", state->clock_mhz.min);
  if (state->clock_mhz.max > state->clock_mhz.min)
    lap_text_printf(out, " to %.0f", state->clock_mhz.max);
  lap_text_put(out, " MHz");
  if (state->power_w.count) lap_text_printf(out, ", %.0f W", state->power_w.mean);
  if (state->temperature_c.count) lap_text_printf(out, ", %.0f °C", state->temperature_c.max);
  if (state->other_busy_percent.count)
    lap_text_printf(out, ", %.0f%% used by other programs", state->other_busy_percent.mean);
  lap_text_put_char(out, '\n');
}

static void put_message(lap_text *out, lap_str message, size_t columns) {
  for (int line = 1; message.size && line <= MOST_LINES_OF_A_MESSAGE; line++) {
    lap_str shown = line == MOST_LINES_OF_A_MESSAGE ? message : lap_utf8_prefix(message, columns);
    for (size_t end = shown.size; shown.size < message.size && end > columns / 2; end--)
      if (message.data[end - 1] == ' ') {
        shown.size = end;
        break;
      }
    lap_text_repeat(out, " ", MESSAGE_INDENT);
    lap_utf8_append_shown(out, shown, columns);
    lap_text_put_char(out, '\n');
    message = (lap_str){message.data + shown.size, message.size - shown.size};
  }
}

void lap_report_errors(lap_text *out, const lap_summary *summary, const lap_report_style *style) {
  const lap_program_errors *errors = &summary->table->errors;
  if (!errors->count) return;
  lap_text_printf(out, "%s%sErrors%s: these may not be the times of a working program\n",
                  LAP_BOLD(style), LAP_RED(style), LAP_PLAIN(style));
  for (uint32_t i = 0; i < LAP_MIN(errors->count, MOST_ERRORS_SHOWN); i++) {
    const lap_program_error *error = &errors->items[i];
    lap_text_printf(out, "  %llu %s%s\n", (unsigned long long)error->count,
                    lap_program_error_words[error->kind], error->count == 1 ? "" : "s");
    put_message(out, lap_text_view(&error->message), style->columns - MESSAGE_INDENT);
  }
  if (errors->count > MOST_ERRORS_SHOWN)
    lap_text_printf(out, "  and %u more messages (--json lists them)\n",
                    errors->count - MOST_ERRORS_SHOWN);
  lap_text_put_char(out, '\n');
}

static void put_sensor(lap_json_writer *json, const char *key, const lap_sensor_summary *sensor) {
  lap_json_open_object(json, key);
  lap_json_put_double(json, "mean", sensor->mean, 1);
  lap_json_put_double(json, "min", sensor->min, 1);
  lap_json_put_double(json, "max", sensor->max, 1);
  lap_json_close_object(json);
}

void lap_report_health_json(lap_json_writer *json, const lap_summary *summary) {
  lap_json_open_array(json, "gpu_errors");
  LAP_EACH (const lap_program_error, error, summary->table->errors) {
    lap_json_open_object(json, NULL);
    lap_json_put_string(json, "kind", lap_program_error_names[error->kind]);
    lap_json_put_str(json, "message", lap_text_view(&error->message));
    lap_json_put_int(json, "count", (int64_t)error->count);
    lap_json_close_object(json);
  }
  lap_json_close_array(json);
  const lap_gpu_state_summary *state = &summary->gpu_state;
  if (!state->clock_mhz.count) {
    lap_json_put_null(json, "gpu_state");
    return;
  }
  lap_json_open_object(json, "gpu_state");
  lap_json_put_int(json, "readings", state->clock_mhz.count);
  lap_json_put_int(json, "throttled_readings", state->throttled_count);
  put_sensor(json, "clock_mhz", &state->clock_mhz);
  put_sensor(json, "memory_clock_mhz", &state->memory_clock_mhz);
  put_sensor(json, "power_w", &state->power_w);
  put_sensor(json, "temperature_c", &state->temperature_c);
  put_sensor(json, "busy_percent", &state->busy_percent);
  put_sensor(json, "other_busy_percent", &state->other_busy_percent);
  lap_json_close_object(json);
}
