#include "analysis/frames/log_reader.h"

#include "capture/format.h"

void lap_log_reader_free(lap_log_reader *reader) {
  lap_lines_free(&reader->lines);
  lap_text_free(&reader->scratch);
  LAP_RELEASE(reader->part_places);
  LAP_RELEASE(reader->alignments);
  LAP_RELEASE(reader->viewport_places);
}

lap_string_id lap_log_intern(lap_log_reader *reader, lap_json_value string) {
  return lap_strings_intern(&reader->table->names, lap_json_str(string, &reader->scratch));
}

uint32_t lap_log_segment_index(lap_log_reader *reader, int64_t id) {
  lap_frame_table *table = reader->table;
  for (uint32_t i = table->segments.count;
       i-- > 0 && table->segments.items[i].run == reader->run_count;)
    if (table->segments.items[i].id == id) return i;
  reader->is_out_of_memory |=
      !LAP_APPEND(table->segments, (lap_table_segment){.run = reader->run_count, .id = id});
  return table->segments.count - 1;
}

static lap_string_id name_adapter(lap_log_reader *reader, lap_json_value adapter) {
  const lap_string_id description = lap_log_intern(reader, lap_json_get(adapter, "description"));
  if (description) return description;
  lap_text name = {0};
  lap_text_append(&name, lap_json_str(lap_json_get(adapter, "vendor"), &reader->scratch));
  const lap_str architecture =
      lap_json_str(lap_json_get(adapter, "architecture"), &reader->scratch);
  if (name.size && architecture.size) lap_text_put_char(&name, ' ');
  lap_text_append(&name, architecture);
  const lap_string_id id = lap_strings_intern(&reader->table->names, lap_text_view(&name));
  lap_text_free(&name);
  return id;
}

static void read_adapter(lap_log_reader *reader, lap_json_value adapter) {
  lap_frame_table *table = reader->table;
  if (!table->adapter) table->adapter = name_adapter(reader, adapter);
  if (table->is_software || !lap_json_is_true(lap_json_get(adapter, "software"))) return;
  table->is_software = true;
  lap_warn(&table->warnings, "software_adapter", 1, LAP_SOFTWARE_ADAPTER_TEXT);
}

static bool read_run(lap_log_reader *reader, lap_json_value row, lap_error *error) {
  const int64_t version =
      lap_json_scaled(lap_json_get(row, "schema_version"), 0, LAP_SCHEMA_VERSION);
  if (version != LAP_SCHEMA_VERSION)
    return LAP_FAIL(error, "%s has schema_version %lld, and this gpulap reads version %d",
                    reader->file_name, (long long)version, LAP_SCHEMA_VERSION);
  reader->run_budget_ns = lap_json_scaled(lap_json_get(row, "budget_ms"), 6, 0);
  read_adapter(reader, lap_json_get(row, "adapter"));
  reader->table->run_count++;
  if (reader->run_count++) {
    lap_warn(&reader->table->warnings, "several_runs", 1,
             "The file holds several runs, whose frames are taken together. Their segments and "
             "viewports stay apart.");
    return true;
  }
  lap_log_read_game_run(reader, row);
  reader->table->target = lap_log_intern(reader, lap_json_get(row, "target"));
  reader->table->started_utc = lap_log_intern(reader, lap_json_get(row, "started_utc"));
  reader->table->detail = lap_log_intern(reader, lap_json_get(row, "detail"));
  reader->table->browser = lap_log_intern(reader, lap_json_get(row, "browser"));
  return true;
}

static void read_segment(lap_log_reader *reader, lap_json_value row) {
  const uint32_t index = lap_log_read_game_segment(reader, row);
  if (reader->is_out_of_memory) return;
  reader->table->segments.items[index].context =
      lap_log_intern(reader, lap_json_get(row, "context"));
  reader->table->segments.items[index].url = lap_log_intern(reader, lap_json_get(row, "url"));
}

static void read_clock(lap_frame_table *table, lap_json_value row) {
  // The step only shrinks as more stamps are seen, so the last word on it stands.
  table->clock_step_ns = lap_json_scaled(lap_json_get(row, "step_ns"), 0, table->clock_step_ns);
  if (lap_json_scaled(lap_json_get(row, "resets"), 0, 0) > 0)
    lap_warn(&table->warnings, "clock_reset", 1,
             "The GPU's clock jumped. Passes that spanned a jump are untimed.");
  if (lap_json_is_true(lap_json_get(row, "wrong_rate")))
    lap_warn(&table->warnings, "clock_rate", 1,
             "The GPU's clock disagrees with the CPU's, so its times may be in another unit. Trust "
             "only their shares.");
}

static void read_clock_sync(lap_log_reader *reader, lap_json_value row) {
  const lap_alignment sync = {
      lap_log_segment_index(reader, lap_log_segment_id(reader, lap_json_get(row, "segment"))),
      lap_json_scaled(lap_json_get(row, "device"), 0, 1),
      lap_json_scaled(lap_json_get(row, "from_ns"), 0, 0),
      lap_log_duration_ns(lap_json_get(row, "uncertainty_ns"), 0)};
  for (uint32_t i = reader->alignments.count; i-- > 0;) {
    lap_alignment *known = &reader->alignments.items[i];
    if (known->segment != sync.segment || known->device != sync.device) continue;
    if (known->from_ns != sync.from_ns) break;
    *known = sync;
    return;
  }
  reader->is_out_of_memory |= !LAP_APPEND(reader->alignments, sync);
}

static void read_surface(lap_frame_table *table, lap_json_value row) {
  const int64_t width = lap_json_scaled(lap_json_get(row, "width"), 0, 0),
                height = lap_json_scaled(lap_json_get(row, "height"), 0, 0);
  if ((double)width * (double)height <=
      (double)table->surface_width * (double)table->surface_height)
    return;
  table->surface_width = width;
  table->surface_height = height;
}

static void read_notice(lap_log_reader *reader, lap_json_value row) {
  lap_text code = {0};
  lap_json_copy_str(lap_json_get(row, "code"), &code);
  const lap_str text = lap_json_str(lap_json_get(row, "text"), &reader->scratch);
  reader->table->keeps_only_spikes |= lap_str_is(lap_text_view(&code), LAP_SPIKES_CODE);
  if (code.size) lap_warn(&reader->table->warnings, code.data, 1, "%.*s", LAP_STR_ARGS(text));
  lap_text_free(&code);
}

static void read_program_error(lap_log_reader *reader, lap_json_value row) {
  lap_program_error_kind kind = LAP_ERROR_KIND_COUNT - 1;
  while (kind && !lap_json_is(lap_json_get(row, "kind"), lap_program_error_names[kind])) kind--;
  const int64_t count = lap_json_scaled(lap_json_get(row, "count"), 0, 1);
  reader->is_out_of_memory |= !lap_program_errors_add(
      &reader->table->errors, kind, lap_json_str(lap_json_get(row, "message"), &reader->scratch),
      (uint64_t)LAP_MIN(LAP_MAX(count, 1), INT32_MAX));
}

static double real_at(lap_json_value row, const char *key) {
  double real;
  return lap_log_real(lap_json_get(row, key), &real) ? real : __builtin_nan("");
}

static void read_gpu_state(lap_log_reader *reader, lap_json_value row) {
  const lap_gpu_state state = {lap_log_moment_ns(lap_json_get(row, "at_usec")),
                               real_at(row, "clock_mhz"),
                               real_at(row, "memory_clock_mhz"),
                               real_at(row, "power_w"),
                               real_at(row, "temperature_c"),
                               real_at(row, "busy_percent"),
                               real_at(row, "other_busy_percent"),
                               lap_json_is_true(lap_json_get(row, "throttled"))};
  reader->is_out_of_memory |= !LAP_APPEND(reader->table->gpu_states, state);
}

static bool read_row(lap_log_reader *reader, lap_json_value row, lap_error *error) {
  const lap_json_value type = lap_json_get(row, "type");
  if (lap_json_is(type, "frame")) {
    reader->lacks_end = true;
    reader->batch_frame_rows++;
    lap_log_read_frame(reader, row);
  } else if (lap_json_is(type, "gap")) {
    reader->lacks_end = true;
    lap_log_read_gap(reader, row);
  } else if (lap_json_is(type, "run")) {
    reader->lacks_end = true;
    return read_run(reader, row, error);
  } else if (lap_json_is(type, "segment")) {
    read_segment(reader, row);
  } else if (lap_json_is(type, "device")) {
    read_adapter(reader, lap_json_get(row, "adapter"));
  } else if (lap_json_is(type, "clock")) {
    read_clock(reader->table, row);
  } else if (lap_json_is(type, "clock_sync")) {
    read_clock_sync(reader, row);
  } else if (lap_json_is(type, "surface")) {
    read_surface(reader->table, row);
  } else if (lap_json_is(type, "side_file")) {
    reader->table->side_file_count++;
  } else if (lap_json_is(type, "error")) {
    read_program_error(reader, row);
  } else if (lap_json_is(type, "gpu_state")) {
    read_gpu_state(reader, row);
  } else if (lap_json_is(type, "notice")) {
    read_notice(reader, row);
  } else if (lap_json_is(type, "capture_end")) {
    reader->lacks_end = false;
    lap_log_check_batch(reader, row);
  }
  return true;
}

static lap_str skip_spaces(lap_str text) {
  while (text.size && (*text.data == ' ' || *text.data == '\t'))
    text = (lap_str){text.data + 1, text.size - 1};
  return text;
}

static bool refuse(const lap_log_reader *reader, lap_str line, lap_error *error) {
  const lap_str head = {line.data, LAP_MIN(line.size, 200)};
  const char *name = reader->file_name;
  if (lap_str_starts_with(head, "\x1F\x8B") || lap_str_starts_with(head, "\x28\xB5\x2F\xFD"))
    return LAP_FAIL(error, "%s is compressed twice. Unpack it once first", name);
  if (lap_str_starts_with(head, "<"))
    return LAP_FAIL(
        error,
        "%s is an HTML or XML page, not a capture. To make a capture of a page: gpulap record PAGE",
        name);
  if (lap_str_starts_with(head, "{\"type\""))
    return LAP_FAIL(error, "%s is cut or damaged in its first row, before any frame", name);
  if (lap_str_starts_with(head, "{") || lap_str_starts_with(head, "["))
    return LAP_FAIL(error,
                    "%s is JSON of another kind, not a capture: a capture has one object a line, "
                    "each with a \"type\"",
                    name);
  return LAP_FAIL(error, "%s is not a capture: its first line is not a JSON object", name);
}

static bool read_line(lap_log_reader *reader, lap_str line, lap_error *error) {
  line = skip_spaces(line);
  if (line.size == 0) return true;
  lap_json_value row = {0};
  lap_json_fault fault = {.cause = "it is not an object"};
  const bool is_row = lap_json_parse(line, &row, &fault) && row.type == LAP_JSON_OBJECT;
  if (!reader->has_rows && (!is_row || lap_json_get(row, "type").type != LAP_JSON_STRING))
    return refuse(reader, line, error);
  reader->has_rows = true;
  if (is_row) return read_row(reader, row, error);
  if (fault.is_cut && reader->lines.has_ended)
    reader->is_cut = true;
  else
    lap_warn(&reader->table->warnings, "damaged_rows", 1,
             "Lines that are not rows were skipped. The first is line %llu, at byte %zu: %s.",
             (unsigned long long)reader->lines.line_number, fault.offset_bytes, fault.cause);
  return true;
}

static bool finish(lap_log_reader *reader, lap_error *error) {
  lap_frame_table *table = reader->table;
  if (!reader->has_rows) return LAP_FAIL(error, "%s is empty", reader->file_name);
  if (!reader->run_count && !table->frames.count && !table->gaps.count)
    return LAP_FAIL(error, "%s is not a capture: it has no run row and no frames",
                    reader->file_name);
  LAP_EACH (const lap_alignment, alignment, reader->alignments)
    table->alignment_ns = LAP_MAX(table->alignment_ns, alignment->uncertainty_ns);
  if (reader->is_cut)
    lap_warn(&table->warnings, "truncated", 1,
             "The file is cut in its last line. Every whole row was read.");
  else if (reader->lacks_end)
    lap_warn(&table->warnings, "unfinished", 1,
             "The file has no closing row: the recording is still running, or was cut short.");
  return true;
}

bool lap_log_reader_feed(lap_log_reader *reader, lap_str bytes, lap_error *error) {
  lap_lines_feed(&reader->lines, bytes);
  for (lap_str line; !reader->is_out_of_memory && lap_lines_next(&reader->lines, &line);)
    if (!read_line(reader, line, error)) return false;
  if (reader->is_out_of_memory || reader->lines.text.failed || reader->table->names.failed)
    return LAP_FAIL(error, "out of memory while reading %s", reader->file_name);
  if (lap_lines_waiting_bytes(&reader->lines) > LAP_LONGEST_ROW_BYTES)
    return LAP_FAIL(error, "%s is not a capture: line %llu is longer than %d MiB",
                    reader->file_name, (unsigned long long)reader->lines.line_number + 1,
                    LAP_LONGEST_ROW_BYTES >> 20);
  return bytes.size || finish(reader, error);
}
