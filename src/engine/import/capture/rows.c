// A capture (docs/capture-format.md) as a trace, line by line. Each segment is a process.
#include "base/lines.h"
#include "capture/format.h"
#include "capture/frame.h"
#include "engine/import/capture/reading.h"

static void read_clock_sync(lap_capture_reading *work, lap_json_value row) {
  lap_choose_segment(work, row);
  const lap_clock_sync sync = {
      .device = gpu_thread(work, row),
      .from_ns = time_at(row, "from_ns", 0),
      .to_ns = time_at(row, "to_ns", 0),
      .offset_ns = time_at(row, "offset_ns", 0),
      .drift = (double)lap_json_scaled(lap_json_get(row, "drift_ppm"), 9, 0) / 1e15};
  if (sync.from_ns != LAP_UNKNOWN_NS && sync.to_ns != LAP_UNKNOWN_NS &&
      sync.offset_ns != LAP_UNKNOWN_NS && sync.drift > -0.1 && sync.drift < 0.1)
    lap_gpu_placement_add_sync(&work->gpu, sync);
}

static void read_side_file(lap_capture_reading *work, lap_json_value row) {
  enum { MOST_FILES = 1 << 14 };
  lap_named_file file = {.name = text_at(work, row, "name"),
                         .offset_ns = time_at(row, "offset_ns", 0),
                         .run = lap_run_prefix(work),
                         .is_of_segment = lap_json_get(row, "segment").type};
  if (file.is_of_segment) {
    lap_choose_segment(work, row);
    file.process_id = work->process_id;
    lap_text_clear(&work->scratch);
    lap_text_printf(&work->scratch, "%d", LAP_SCRIPT_THREAD);
    file.thread_id = lap_builder_string(work->builder, lap_text_view(&work->scratch));
  } else {
    file.process_id = joined(work, file.run, " ", string(work, "script"));
    file.thread_id = text_at(work, row, "thread");
  }
  if (work->files->count < MOST_FILES)
    lap_builder_check(work->builder, LAP_APPEND(*work->files, file));
}

static void read_other_row(const lap_capture_reading *work, lap_json_value row,
                           lap_json_value type) {
  static const char *const WITHOUT_TIMES[] = {"device",        "clock",       "capture_end",
                                              "frame_capture", "measurement", "surface"};
  if (lap_json_scaled(lap_json_get(row, "resets"), 0, 0) > 0 ||
      lap_json_is_true(lap_json_get(row, "wrong_rate")))
    warn(work, "gpu_clock",
         "The GPU's clock jumped, or disagrees with the CPU's, so its spans may be misplaced.");
  for (size_t i = 0; i < LAP_COUNT_OF(WITHOUT_TIMES); i++)
    if (lap_json_is(type, WITHOUT_TIMES[i])) return;
  warn(work, "unknown_rows", "A row of an unknown type was skipped.");
}

static void read_row(lap_capture_reading *work, lap_json_value row, const char *name,
                     lap_error *error) {
  const lap_json_value type = lap_json_get(row, "type");
  if (lap_json_is(type, "capture_end")) work->lacks_end = false;
  if (lap_json_is(type, "frame")) {
    work->lacks_end = true;
    lap_read_frame_row(work, row);
  } else if (lap_json_is(type, "gap")) {
    work->lacks_end = true;
    lap_read_gap_row(work, row);
  } else if (lap_json_is(type, "segment")) {
    lap_read_segment_row(work, row);
  } else if (lap_json_is(type, "clock_sync")) {
    read_clock_sync(work, row);
  } else if (lap_json_is(type, "side_file")) {
    read_side_file(work, row);
  } else if (lap_json_is(type, "run")) {
    const int64_t version =
        lap_json_scaled(lap_json_get(row, "schema_version"), 0, LAP_SCHEMA_VERSION);
    if (version != LAP_SCHEMA_VERSION)
      lap_error_set(error, "%s has schema_version %lld, and this gpulap reads version %d", name,
                    (long long)version, LAP_SCHEMA_VERSION);
    if (lap_json_is_true(lap_json_get(lap_json_get(row, "adapter"), "software")))
      warn(work, "software_adapter", LAP_SOFTWARE_ADAPTER_TEXT);
    work->run_count++;
    work->run_budget_ns = time_at(row, "budget_ms", 6);
  } else if (lap_json_is(type, "notice")) {
    const uint32_t code = text_at(work, row, "code"), text = text_at(work, row, "text");
    const lap_texts *strings = &work->builder->trace->strings;
    if (code && !work->builder->failed)
      warn(work, lap_texts_get(strings, code).data, lap_texts_get(strings, text).data);
  } else {
    read_other_row(work, row, type);
  }
}

void lap_read_capture(lap_builder *builder, lap_cursor *cursor, const char *name,
                      lap_named_files *files, lap_error *error) {
  lap_capture_reading work = {.builder = builder, .gpu.builder = builder, .files = files};
  lap_lines lines = {.encoding = LAP_ENCODING_UTF8};
  char bytes[1 << 16];
  for (uint64_t offset = lap_cursor_offset(cursor);
       !lines.has_ended && !cursor->stop && !lap_error_is_set(error);) {
    lap_input_fetch(cursor->input, offset + sizeof bytes);
    const size_t size = lap_input_copy(cursor->input, offset, bytes, sizeof bytes);
    lap_lines_feed(&lines, (lap_str){bytes, size});
    offset += size;
    for (lap_str line; !builder->failed && lap_lines_next(&lines, &line);) {
      const uint64_t line_offset =
          offset - lines.text.size + (uint64_t)(line.data - lines.text.data);
      lap_json_value row;
      lap_json_fault fault;
      if (lap_json_parse(line, &row, &fault))
        read_row(&work, row, name, error);
      else if (fault.is_cut && lines.has_ended && strspn(line.data, " \t") < line.size)
        lap_cursor_fail(cursor, offset, fault.cause);
      else if (strspn(line.data, " \t") < line.size)
        lap_warn(&builder->trace->warnings, "damaged_rows", 1,
                 "Lines that are not rows were skipped. The first is damaged at byte %llu: %s.",
                 (unsigned long long)line_offset + fault.offset_bytes, fault.cause);
    }
    if (lap_lines_waiting_bytes(&lines) > LAP_LONGEST_VALUE_BYTES)
      lap_error_set(error, "%s is not a capture: " LAP_VALUE_TOO_LONG, name);
    if (!lap_builder_check(builder, !lines.text.failed) ||
        !lap_input_release(cursor->input, offset))
      cursor->stop = LAP_STOP_ABORTED;
  }
  if (work.lacks_end && !cursor->stop)
    warn(&work, "unfinished",
         "The file has no closing row: the recording is still running, or was cut short.");
  lap_lines_free(&lines);
  lap_text_free(&work.scratch);
  lap_index_free(&work.viewport_names);
  lap_gpu_placement_finish(&work.gpu);
}
