#include "engine/import/reader.h"

static void read_capture(const lap_reading *reading) {
  lap_read_capture(reading->builder, reading->cursor, reading->name, reading->options,
                   reading->error);
}

const lap_format lap_capture_format = {"a capture", .read = read_capture};

// The end of memory or of patience can look like a damaged file, so those causes come first.
static void explain(const lap_reading *reading) {
  const lap_builder *builder = reading->builder;
  const lap_cursor *cursor = reading->cursor;
  const lap_input *input = cursor->input;
  lap_error cause = {0};
  if (input->is_cancelled)
    lap_error_set(&cause, "the reading of %s was cancelled", reading->name);
  else if (builder->is_over_limit || input->is_over_limit)
    lap_error_set_over_limit(&cause, reading->name, reading->options->memory_limit_bytes);
  else if (builder->failed || input->window.failed || cursor->stop == LAP_STOP_ABORTED ||
           lap_cursor_lost_text(cursor))
    lap_error_set_no_memory(&cause, reading->name);
  if (lap_error_is_set(&cause)) *reading->error = cause;
  if (cursor->stop == LAP_STOP_DAMAGED)
    lap_error_set_damaged(reading->error, reading->name, cursor->fault_offset, cursor->cause);
}

void lap_read_side_file(lap_builder *builder, const lap_source *source, const char *name,
                        const lap_trace_options *options, lap_side_reading *side,
                        lap_error *fault) {
  lap_input input = {.source = *source, .memory_limit_bytes = options->memory_limit_bytes};
  lap_cursor cursor = {.input = &input};
  const lap_reading reading = {builder, &cursor, name, options, fault, side};
  const lap_format *format = lap_tell_format(&cursor, name, fault);
  if (format == &lap_capture_format)
    lap_error_set(fault, "%s is itself a capture", name);
  else if (format == &lap_chrome_format || format == &lap_event_lines_format ||
           format == &lap_cpu_profile_format)
    format->read(&reading);
  else if (format)
    lap_error_set(fault, "%s is %s, which cannot be joined to a capture", name, format->title);
  if (cursor.stop == LAP_STOP_CUT) lap_error_set(fault, "%s is cut short", name);
  explain(&reading);
  lap_builder_check(builder, !input.is_cancelled);
  lap_cursor_free(&cursor);
  lap_input_free(&input);
}

lap_trace *lap_read_trace(const lap_source *source, const char *name,
                          const lap_trace_options *options, lap_savings savings, lap_error *error) {
  lap_input input = {.source = *source, .memory_limit_bytes = options->memory_limit_bytes};
  lap_cursor cursor = {.input = &input};
  lap_builder builder;
  const lap_reading reading = {&builder, &cursor, name, options, error, NULL};
  if (lap_builder_init(&builder, options->memory_limit_bytes, options->keep_arguments)) {
    builder.savings = savings;
    const lap_format *format = lap_tell_format(&cursor, name, error);
    if (format)
      format->read(&reading);
    else if (cursor.stop == LAP_STOP_CUT)
      lap_error_set(error, "%s is cut at byte %llu, before its first event", name,
                    (unsigned long long)cursor.fault_offset);
    if (cursor.stop == LAP_STOP_CUT)
      lap_warn(&builder.trace->warnings, "truncated", 1,
               "The file is cut at byte %llu. Every whole event before that was read.",
               (unsigned long long)cursor.fault_offset);
  }
  explain(&reading);
  lap_cursor_free(&cursor);
  lap_input_free(&input);
  lap_trace *trace =
      lap_error_is_set(error) ? NULL : lap_builder_finish(&builder, options->workers);
  if (!trace) lap_error_set_no_memory(error, name);
  lap_builder_free(&builder);
  return trace;
}
