// A capture (docs/capture-format.md) as a trace. Each segment is a process. Frames, GPU commands
// and CPU scopes with start times are spans; totals and observations have no start, and are
// counters.
#include "base/json_value.h"
#include "base/lines.h"
#include "base/units.h"
#include "capture/rows.h"
#include "formats/gpu_placement.h"
#include "formats/reader.h"

typedef struct {
  lap_builder *builder;
  lap_text scratch;
  uint32_t run_count;
  bool lacks_end;
  int64_t run_budget_ns;
  lap_gpu_placement gpu;
  lap_named_files *files;
  lap_index viewport_names; // by process and viewport id

  uint32_t process_id; // of the row in hand
  int64_t frame_start_ns;
  uint32_t frame_thread;
} reading;

static uint32_t string(reading *work, const char *text) {
  return lap_builder_string(work->builder, lap_str_of(text));
}

static uint32_t text_of(reading *work, lap_json_value value) {
  return lap_builder_string(work->builder, value.type == LAP_JSON_NUMBER
                                               ? value.source
                                               : lap_json_str(value, &work->scratch));
}

static uint32_t text_at(reading *work, lap_json_value object, const char *key) {
  return text_of(work, lap_json_get(object, key));
}

// The first of a NULL-terminated list of keys that has a text.
static uint32_t first_text(reading *work, lap_json_value object, const char *const *keys) {
  uint32_t text = 0;
  while (!text && *keys) text = text_at(work, object, *keys++);
  return text;
}

// Other writers choose their own names: the first text under a key that contains `part`, or with
// `at_end` ends in it.
static uint32_t text_by_part(reading *work, lap_json_value object, const char *part, bool at_end) {
  const size_t size = strlen(part);
  uint32_t text = 0;
  lap_json_value key, value;
  for (lap_json_iterator members = lap_json_members(object);
       !text && lap_json_next_member(&members, &key, &value);) {
    const lap_str name = lap_raw_text(key.source);
    for (size_t at = at_end && name.size > size ? name.size - size : 0;
         !text && at + size <= name.size; at++)
      if (memcmp(name.data + at, part, size) == 0) text = text_of(work, value);
  }
  return text;
}

static uint32_t id_of(reading *work, lap_json_value object, const char *const *keys) {
  const uint32_t id = first_text(work, object, keys);
  return id ? id : text_by_part(work, object, "id", true);
}

// Times are bounded so that no sum of three overflows.
static int64_t time_of(lap_json_value number, int scale) {
  const int64_t time_ns = lap_json_scaled(number, scale, LAP_UNKNOWN_NS);
  return time_ns > INT64_MAX / 4 || time_ns < INT64_MIN / 4 ? LAP_UNKNOWN_NS : time_ns;
}

static int64_t time_at(lap_json_value object, const char *key, int scale) {
  return time_of(lap_json_get(object, key), scale);
}

static uint32_t joined(reading *work, uint32_t first, const char *between, uint32_t second) {
  const lap_texts *strings = &work->builder->trace->strings;
  lap_text_set(&work->scratch, lap_texts_get(strings, first));
  if (first && second) lap_text_put(&work->scratch, between);
  lap_text_append(&work->scratch, lap_texts_get(strings, second));
  return lap_builder_string(work->builder, lap_text_view(&work->scratch));
}

static uint32_t run_prefix(reading *work) {
  lap_text_clear(&work->scratch);
  if (work->run_count > 1) lap_text_printf(&work->scratch, "run %u", work->run_count);
  return lap_builder_string(work->builder, lap_text_view(&work->scratch));
}

static void choose_segment(reading *work, lap_json_value row) {
  const uint32_t id = id_of(work, row, (const char *[]){"segment", "segment_id", "id", NULL});
  work->process_id = joined(work, run_prefix(work), " segment ", id);
}

static uint32_t thread(reading *work, uint32_t id) {
  return lap_builder_thread(work->builder, work->process_id, id);
}

static uint32_t site(reading *work, uint32_t name, const char *category, uint32_t group,
                     uint32_t classification) {
  return lap_builder_site(work->builder,
                          (lap_site){{name, string(work, category), group, classification}});
}

static void warn(const reading *work, const char *code, const char *text) {
  lap_warn(&work->builder->trace->warnings, code, 1, "%s", text);
}

static uint64_t viewport_key(const reading *work, uint32_t id) {
  return lap_hash_mix(0, (uint64_t)work->process_id << 32 | id);
}

static uint32_t viewport_id(reading *work, lap_json_value object) {
  return id_of(work, object,
               (const char *[]){"viewport_id", "instance_id", "id", "viewport", NULL});
}

static void read_viewport(reading *work, lap_json_value viewport, uint32_t id) {
  uint32_t name = text_by_part(work, viewport, "path", false);
  if (!name) name = text_by_part(work, viewport, "name", false);
  if (name && id && lap_builder_charge(work->builder, 4 * sizeof(lap_index_slot)))
    lap_builder_check(work->builder,
                      lap_index_add(&work->viewport_names, viewport_key(work, id), name));
}

static void read_segment(reading *work, lap_json_value row) {
  lap_trace *trace = work->builder->trace;
  choose_segment(work, row);
  const uint32_t process = lap_builder_process(work->builder, work->process_id);
  uint32_t name = text_by_part(work, row, "scene", false);
  if (!name) name = first_text(work, row, (const char *[]){"url", "context", NULL});
  if (!work->builder->failed) trace->processes.items[process].name = name;
  lap_json_value key, list, item;
  for (lap_json_iterator members = lap_json_members(row);
       lap_json_next_member(&members, &key, &list);) {
    const bool has_threads = lap_json_is(key, "threads");
    for (lap_json_iterator items = lap_json_items(list); lap_json_next_item(&items, &item);) {
      if (!has_threads) {
        read_viewport(work, item, viewport_id(work, item));
        continue;
      }
      const uint32_t index = thread(work, text_at(work, item, "thread")),
                     thread_name = text_at(work, item, "name");
      if (!work->builder->failed) trace->threads.items[index].name = thread_name;
    }
    for (lap_json_iterator items = lap_json_members(list);
         lap_json_next_member(&items, &key, &item);)
      read_viewport(work, item, text_of(work, key));
  }
}

static uint32_t gpu_thread(reading *work, lap_json_value owner) {
  const uint32_t device = text_at(work, owner, "device");
  return thread(work, joined(work, string(work, "gpu"), " ", device ? device : string(work, "1")));
}

static void read_command(reading *work, lap_json_value command, int64_t submit_ns) {
  const int64_t begin_ns = time_at(command, "begin_ns", 0), end_ns = time_at(command, "end_ns", 0);
  if (begin_ns == LAP_UNKNOWN_NS || end_ns < begin_ns) {
    warn(work, "untimed", "A GPU command has no usable timestamps, and was skipped.");
    return;
  }
  const uint32_t index = gpu_thread(work, command);
  const uint32_t name = text_at(work, command, "name"), group = text_at(work, command, "group"),
                 kind = text_at(work, command, "kind");
  const lap_row row = {begin_ns, end_ns - begin_ns, 0, site(work, name, "gpu", group, kind),
                       lap_builder_arguments(work->builder, command.source)};
  lap_gpu_placement_add(
      &work->gpu, (lap_gpu_span){row, submit_ns, work->frame_start_ns, index, work->frame_thread});
}

// Without counts, all that is known is that each command follows the first submit.
static void read_commands(reading *work, lap_json_value gpu) {
  lap_json_iterator commands = {0}, times = {0}, counts = {0}, members = lap_json_members(gpu);
  for (lap_json_value key, value; lap_json_next_member(&members, &key, &value);) {
    if (lap_json_is(key, "commands")) commands = lap_json_items(value);
    if (lap_json_is(key, "submit_ns")) times = lap_json_items(value);
    if (lap_json_is(key, "submit_commands")) counts = lap_json_items(value);
  }
  int64_t submit_ns = LAP_UNKNOWN_NS, left = 0;
  for (lap_json_value command, item; lap_json_next_item(&commands, &command); left -= left > 0) {
    while (left <= 0 && lap_json_next_item(&times, &item)) {
      submit_ns = time_of(item, 0);
      left = lap_json_next_item(&counts, &item) ? lap_json_scaled(item, 0, 0) : INT64_MAX;
    }
    read_command(work, command, submit_ns);
  }
}

static void read_clock_sync(reading *work, lap_json_value row) {
  choose_segment(work, row);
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

static void read_side_file(reading *work, lap_json_value row) {
  enum { MOST_FILES = 1 << 14 };
  lap_named_file file = {.name = text_at(work, row, "name"),
                         .offset_ns = time_at(row, "offset_ns", 0),
                         .run = run_prefix(work),
                         .is_of_segment = lap_json_get(row, "segment").type};
  if (file.is_of_segment) {
    choose_segment(work, row);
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

static void read_scope(reading *work, lap_json_value scope) {
  const int64_t start_ns = time_at(scope, "start_ns", 0),
                duration_ns = time_at(scope, "duration_ns", 0);
  if (start_ns == LAP_UNKNOWN_NS || duration_ns < 0) {
    warn(work, "no_timestamp", "A frame or scope with no usable times was skipped.");
    return;
  }
  const uint32_t name = text_at(work, scope, "name"),
                 index = thread(work, text_at(work, scope, "thread"));
  lap_builder_add(
      work->builder, LAP_KIND_SYNC, index,
      (lap_row){start_ns, duration_ns, 0, site(work, name, "cpu", 0, string(work, "scope")), 0});
}

static void add_counter(reading *work, uint32_t name, const char *category, const char *series,
                        const char *classification, lap_json_value value) {
  double number;
  if (value.type != LAP_JSON_NUMBER) return;
  lap_text_set(&work->scratch, value.source);
  if (!lap_builder_check(work->builder, lap_text_reserve(&work->scratch, LAP_SCAN_PADDING_BYTES)) ||
      !lap_real_number(lap_text_view(&work->scratch), &number))
    return;
  lap_row row = {
      .start_ns = work->frame_start_ns,
      .site = site(work, name, category, string(work, series), string(work, classification))};
  memcpy(&row.value, &number, sizeof number);
  lap_builder_add(work->builder, LAP_KIND_COUNTERS, work->frame_thread, row);
}

static void read_observation(reading *work, lap_json_value pass) {
  uint32_t name = viewport_id(work, pass);
  if (!lap_index_find(&work->viewport_names, viewport_key(work, name), &name))
    name = joined(work, string(work, "viewport"), " ", name);
  add_counter(work, name, "cpu", "cpu_ms", "observation",
              lap_json_get(lap_json_get(pass, "cpu"), "ms"));
  const lap_json_value gpu_ms = lap_json_get(lap_json_get(pass, "gpu"), "ms");
  if (lap_json_scaled(gpu_ms, 9, 0) > 0)
    add_counter(work, name, "gpu", "gpu_ms", "observation", gpu_ms);
}

static void read_frame_member(reading *work, lap_json_value key, lap_json_value value) {
  lap_json_value name, item;
  lap_json_iterator items = lap_json_items(value), members = lap_json_members(value);
  if (lap_json_is(key, "gpu")) {
    if (lap_json_is(lap_json_get(value, "status"), "dropped"))
      warn(work, "dropped_frames", "A frame's GPU timing was dropped while it was recorded.");
    read_commands(work, value);
    add_counter(work, string(work, "GPU busy"), "gpu", "ms", "total",
                lap_json_get(value, "busy_ms"));
  } else if (lap_json_is(key, "spans")) {
    while (lap_json_next_item(&items, &item)) read_scope(work, item);
  } else if (lap_json_is(key, "render_passes")) {
    while (lap_json_next_item(&items, &item)) read_observation(work, item);
  } else if (lap_json_is(key, "cpu")) {
    while (lap_json_next_member(&members, &name, &item))
      add_counter(work, text_of(work, name), "cpu", "ms", "total", lap_json_get(item, "ms"));
  } else if (lap_json_is(key, "counters")) {
    while (lap_json_next_member(&members, &name, &item))
      add_counter(work, text_of(work, name), "counter", "value", "counter", item);
  } else if (lap_json_is(key, "markers")) {
    while (lap_json_next_item(&items, &item))
      lap_builder_add(
          work->builder, LAP_KIND_INSTANTS, work->frame_thread,
          (lap_row){.start_ns = work->frame_start_ns,
                    .site = site(work, text_of(work, item), "frame", 0, string(work, "marker"))});
  }
}

static void read_frame(reading *work, lap_json_value row) {
  const int64_t start_ns = work->frame_start_ns = time_at(row, "start_usec", 3),
                end_ns = time_at(row, "end_usec", 3);
  int64_t duration_ns = time_at(row, "frame_ms", 6), budget_ns = time_at(row, "budget_ms", 6);
  if (start_ns != LAP_UNKNOWN_NS && end_ns >= start_ns) duration_ns = end_ns - start_ns;
  if (start_ns == LAP_UNKNOWN_NS || duration_ns < 0) {
    warn(work, "no_timestamp", "A frame or scope with no usable times was skipped.");
    return;
  }
  if (budget_ns <= 0) budget_ns = work->run_budget_ns > 0 ? work->run_budget_ns : 25 * LAP_MS_NS;
  choose_segment(work, row);
  work->frame_thread = thread(work, string(work, "frames"));
  const char *classification = lap_json_is_true(lap_json_get(row, "partial")) ? "partial"
                               : duration_ns > budget_ns                      ? "over_budget"
                                                                              : "within_budget";
  const lap_json_value number = lap_json_get(row, "engine_frame");
  lap_text_clear(&work->scratch);
  if (number.type == LAP_JSON_NUMBER)
    lap_text_printf(&work->scratch, "{\"engine_frame\":%.*s}", LAP_STR_ARGS(number.source));
  const uint32_t arguments = lap_builder_arguments(work->builder, lap_text_view(&work->scratch));
  lap_builder_add(
      work->builder, LAP_KIND_SYNC, work->frame_thread,
      (lap_row){start_ns, duration_ns, 0,
                site(work, string(work, "Frame"), "frame", 0, string(work, classification)),
                arguments});
  lap_json_value key, value;
  for (lap_json_iterator members = lap_json_members(row);
       lap_json_next_member(&members, &key, &value);)
    read_frame_member(work, key, value);
}

static void read_gap(reading *work, lap_json_value row) {
  const int64_t start_ns = time_at(row, "start_usec", 3), end_ns = time_at(row, "end_usec", 3);
  if (start_ns == LAP_UNKNOWN_NS || end_ns < start_ns) {
    warn(work, "no_timestamp", "A frame or scope with no usable times was skipped.");
    return;
  }
  choose_segment(work, row);
  const uint32_t frames = thread(work, string(work, "frames"));
  lap_json_writer json = {.out = &work->scratch};
  lap_text_clear(json.out);
  lap_json_open_object(&json, NULL);
  lap_json_put_int(&json, "frames", time_at(row, "frames", 0));
  lap_json_put_ms(&json, "max_ms", time_at(row, "max_ms", 6));
  lap_json_close_object(&json);
  const uint32_t arguments = lap_builder_arguments(work->builder, lap_text_view(json.out));
  lap_builder_add(
      work->builder, LAP_KIND_SYNC, frames,
      (lap_row){start_ns, end_ns - start_ns, 0,
                site(work, string(work, "Frames not kept"), "gap", 0, string(work, "gap")),
                arguments});
}

static void read_other_row(const reading *work, lap_json_value row, lap_json_value type) {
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

static void read_row(reading *work, lap_json_value row, const char *name, lap_error *error) {
  const lap_json_value type = lap_json_get(row, "type");
  if (lap_json_is(type, "capture_end")) work->lacks_end = false;
  if (lap_json_is(type, "frame")) {
    work->lacks_end = true;
    read_frame(work, row);
  } else if (lap_json_is(type, "gap")) {
    work->lacks_end = true;
    read_gap(work, row);
  } else if (lap_json_is(type, "segment")) {
    read_segment(work, row);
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
  reading work = {.builder = builder, .gpu.builder = builder, .files = files};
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
