// Finds each row's type, and decodes the rows that have only a few keys.
#include "capture/read/values.h"

static const char *const TYPE_NAMES[LAP_CAPTURE_UNKNOWN] = {
    "run",     "segment",   "frame",  "gap",       "device",     "clock",         "clock_sync",
    "surface", "side_file", "error",  "gpu_state", "notice",     "frame_capture", "measurement",
    "rename",  "samples",   "memory", "draws",     "capture_end"};

lap_capture_row_type lap_capture_type_named(lap_str name) {
  lap_capture_row_type type = 0;
  while (type < LAP_CAPTURE_UNKNOWN && !lap_str_is(name, TYPE_NAMES[type])) type++;
  return type;
}

static lap_capture_row_type type_of(lap_json_value row) {
  return lap_decode_choice(lap_json_get(row, "type"), TYPE_NAMES, LAP_CAPTURE_UNKNOWN);
}

bool lap_capture_type_of_line(lap_str line, lap_capture_row_type *type) {
  lap_json_value row;
  const bool is_row = lap_json_parse(line, &row, &(lap_json_fault){0});
  *type = type_of(row);
  return is_row;
}

static void decode_clock_sync(lap_decoder *decoder, lap_json_value row) {
  decoder->row.segment = lap_decode_segment_id(decoder, lap_json_get(row, "segment"));
  decoder->row.sync = (lap_clock_sync){
      .device = lap_decode_count(lap_json_get(row, "device"), 1),
      .from_ns = lap_decode_moment_ns(lap_json_get(row, "from_ns"), 0),
      .to_ns = lap_decode_moment_ns(lap_json_get(row, "to_ns"), 0),
      .offset_ns = lap_decode_moment_ns(lap_json_get(row, "offset_ns"), 0),
      .uncertainty_ns = lap_decode_duration_ns(lap_json_get(row, "uncertainty_ns"), 0),
      .drift = (double)lap_json_scaled(lap_json_get(row, "drift_ppm"), 9, 0) / 1e15};
}

static void decode_side_file(lap_decoder *decoder, lap_json_value row) {
  const lap_json_value segment = lap_json_get(row, "segment");
  lap_capture_row *out = &decoder->row;
  out->side_file.name = lap_decode_name_at(decoder, row, "name");
  out->side_file.thread = lap_decode_name_at(decoder, row, "thread");
  out->side_file.offset_ns = lap_decode_moment_ns(lap_json_get(row, "offset_ns"), 0);
  out->side_file.has_segment = segment.type;
  if (segment.type) out->segment = lap_decode_segment_id(decoder, segment);
}

static void decode_error(lap_decoder *decoder, lap_json_value row) {
  const uint32_t count = lap_decode_count(lap_json_get(row, "count"), 1);
  decoder->row.error.kind = // an unknown kind counts as a validation error
      lap_decode_choice(lap_json_get(row, "kind"), lap_program_error_names, LAP_ERROR_KIND_COUNT) %
      LAP_ERROR_KIND_COUNT;
  decoder->row.error.message = lap_decode_name_at(decoder, row, "message");
  decoder->row.error.count = LAP_MAX(count, 1);
}

static lap_gpu_state decode_gpu_state(lap_json_value row) {
  return (lap_gpu_state){lap_decode_moment_ns(lap_json_get(row, "at_usec"), 3),
                         lap_json_real(lap_json_get(row, "clock_mhz")),
                         lap_json_real(lap_json_get(row, "memory_clock_mhz")),
                         lap_json_real(lap_json_get(row, "power_w")),
                         lap_json_real(lap_json_get(row, "temperature_c")),
                         lap_json_real(lap_json_get(row, "busy_percent")),
                         lap_json_real(lap_json_get(row, "other_busy_percent")),
                         lap_json_is_true(lap_json_get(row, "throttled"))};
}

static void check_frames_written(lap_decoder *decoder, lap_json_value row) {
  const int64_t written = lap_decode_frames_written(row);
  if (written > decoder->frames_since_end)
    lap_warn(decoder->warnings, "missing_frames", (uint64_t)(written - decoder->frames_since_end),
             "The file has fewer frame rows than its closing rows count. The first such row is "
             "line %llu.",
             (unsigned long long)decoder->splitter.line_number);
  decoder->frames_since_end = 0;
  decoder->lacks_end = false;
}

static bool check_version(const lap_decoder *decoder, lap_json_value row, lap_error *error) {
  const int64_t version =
      lap_json_scaled(lap_json_get(row, "schema_version"), 0, LAP_SCHEMA_VERSION);
  return version == LAP_SCHEMA_VERSION ||
         LAP_FAIL(error, "%s has schema_version %lld, and this gpulap reads version %d",
                  decoder->file_name, (long long)version, LAP_SCHEMA_VERSION);
}

static void count_frame(lap_decoder *decoder) {
  decoder->lacks_end = decoder->has_frames = true;
  decoder->frames_since_end++;
}

// Gives a frame what depends on the rows before it.
static void place_frame(lap_decoder *decoder, lap_capture_row *row) {
  lap_frame *frame = &row->frame;
  frame->segment = row->segment = lap_segment_index(decoder, frame->segment);
  frame->budget_ns = lap_settled_budget_ns(decoder, frame->budget_ns);
  LAP_EACH (lap_viewport_reading, seen, frame->observations)
    seen->viewport_id = lap_viewport_index(decoder, row->segment, (lap_string_id)seen->viewport_id);
}

static bool decode_frame(lap_decoder *decoder, lap_shape *shape) {
  count_frame(decoder);
  const bool is_usable = lap_decode_frame(decoder, shape);
  if (is_usable)
    place_frame(decoder, &decoder->row);
  else
    lap_warn(decoder->warnings, "frames_without_time", 1,
             "Frame rows with no usable frame_ms were skipped. The first is line %llu.",
             (unsigned long long)decoder->splitter.line_number);
  return is_usable;
}

// Sets the row's type and source, and for a frame `*shape`. False, with `fault` set, if the text is
// not a row.
static bool parse_row(lap_decoder *decoder, lap_str text, lap_shape **shape,
                      lap_json_fault *fault) {
  lap_json_value row = {LAP_JSON_OBJECT, text};
  *fault = (lap_json_fault){.cause = "it is not an object"};
  *shape = lap_shapes_match(&decoder->shapes, text);
  if (!*shape && (!lap_json_parse(text, &row, fault) || row.type != LAP_JSON_OBJECT)) return false;
  decoder->row.type = *shape ? LAP_CAPTURE_FRAME : type_of(row);
  decoder->row.source = row.source;
  if (!*shape && decoder->row.type == LAP_CAPTURE_FRAME) {
    *shape = lap_shapes_add(&decoder->shapes, row);
    decoder->failed |= !*shape;
  }
  return true;
}

// False if the row is skipped.
static bool decode_row(lap_decoder *decoder, lap_shape *shape, lap_error *error) {
  lap_capture_row *out = &decoder->row;
  const lap_json_value row = {LAP_JSON_OBJECT, out->source};
  switch (out->type) {
  case LAP_CAPTURE_RUN:
    decoder->lacks_end = true;
    lap_decode_run(decoder, row);
    return check_version(decoder, row, error);
  case LAP_CAPTURE_FRAME: return shape && decode_frame(decoder, shape);
  case LAP_CAPTURE_GAP:
    decoder->lacks_end = decoder->has_frames = true;
    return lap_decode_gap(decoder, row);
  case LAP_CAPTURE_SEGMENT: lap_decode_segment(decoder, row); break;
  case LAP_CAPTURE_DEVICE: lap_decode_adapter(decoder, lap_json_get(row, "adapter")); break;
  case LAP_CAPTURE_CLOCK:
    out->clock = (lap_clock_facts){.resets = lap_decode_count(lap_json_get(row, "resets"), 0),
                                   .step_ns = lap_decode_count(lap_json_get(row, "step_ns"), 0),
                                   .wrong_rate = lap_json_is_true(lap_json_get(row, "wrong_rate"))};
    break;
  case LAP_CAPTURE_CLOCK_SYNC: decode_clock_sync(decoder, row); break;
  case LAP_CAPTURE_SURFACE:
    out->surface.width = lap_decode_count(lap_json_get(row, "width"), 0);
    out->surface.height = lap_decode_count(lap_json_get(row, "height"), 0);
    break;
  case LAP_CAPTURE_SIDE_FILE: decode_side_file(decoder, row); break;
  case LAP_CAPTURE_ERROR: decode_error(decoder, row); break;
  case LAP_CAPTURE_GPU_STATE: out->gpu_state = decode_gpu_state(row); break;
  case LAP_CAPTURE_NOTICE:
    out->notice.code = lap_decode_name_at(decoder, row, "code");
    out->notice.text = lap_decode_name_at(decoder, row, "text");
    break;
  case LAP_CAPTURE_RENAME:
    out->rename.name = lap_decode_name_at(decoder, row, "name");
    out->rename.former = lap_decode_name_at(decoder, row, "former");
    break;
  case LAP_CAPTURE_SAMPLES: lap_decode_samples(decoder, row); break;
  case LAP_CAPTURE_MEMORY: lap_decode_memory(decoder, row); break;
  case LAP_CAPTURE_DRAWS: lap_decode_draws(decoder, row); break;
  case LAP_CAPTURE_END: check_frames_written(decoder, row); break;
  default: break;
  }
  return true;
}

static void note_damage(lap_decoder *decoder, lap_json_fault fault, lap_error *error) {
  if (!decoder->has_rows)
    lap_error_set(error, "%s is cut or damaged in its first row, before any frame",
                  decoder->file_name);
  else if (fault.is_cut && decoder->splitter.lines.has_ended)
    decoder->is_cut = true;
  else
    lap_warn(decoder->warnings, "damaged_rows", 1,
             "Lines that are not rows were skipped. The first is line %llu, at byte %zu: %s.",
             (unsigned long long)decoder->splitter.line_number, fault.offset_bytes, fault.cause);
}

static bool has_memory(const lap_decoder *decoder, lap_error *error) {
  if (decoder->failed || decoder->names->failed || decoder->warnings->failed ||
      decoder->scratch.has_ever_failed || decoder->splitter.lines.text.failed ||
      decoder->splitter.joined.failed)
    lap_error_set_no_memory(error, decoder->file_name);
  return !lap_error_is_set(error);
}

void lap_decoder_feed(lap_decoder *decoder, lap_str bytes) {
  lap_lines_feed(&decoder->splitter.lines, bytes);
}

bool lap_decoder_next(lap_decoder *decoder, lap_error *error) {
  lap_row_splitter *splitter = &decoder->splitter;
  for (lap_str text; !lap_error_is_set(error) && lap_row_splitter_next(splitter, &text) &&
                     has_memory(decoder, error);) {
    lap_shape *shape;
    lap_json_fault fault;
    if (!parse_row(decoder, text, &shape, &fault)) {
      note_damage(decoder, fault, error);
      continue;
    }
    decoder->has_rows = true;
    if (decode_row(decoder, shape, error)) return has_memory(decoder, error);
  }
  if (has_memory(decoder, error) &&
      lap_lines_waiting_bytes(&splitter->lines) + splitter->joined.size >
          (size_t)LAP_LONGEST_VALUE_MIB << 20)
    lap_error_set(error, "%s is not a capture: line %llu is longer than %d MiB", decoder->file_name,
                  (unsigned long long)splitter->lines.line_number + 1, LAP_LONGEST_VALUE_MIB);
  return false;
}

bool lap_decoder_read_frame(lap_decoder *decoder, lap_str line) {
  lap_shape *shape;
  return parse_row(decoder, line, &shape, &(lap_json_fault){0}) && shape &&
         lap_decode_frame(decoder, shape);
}

bool lap_decoder_is_between_lines(const lap_decoder *decoder) {
  const lap_lines *lines = &decoder->splitter.lines;
  return decoder->splitter.layout == LAP_ROWS_BY_LINE && lines->encoding == LAP_ENCODING_UTF8 &&
         !lap_lines_waiting_bytes(lines);
}

bool lap_decoder_take_frame(lap_decoder *decoder, lap_capture_row *row, lap_error *error) {
  decoder->splitter.line_number = ++decoder->splitter.lines.line_number;
  count_frame(decoder);
  place_frame(decoder, row);
  return has_memory(decoder, error);
}

bool lap_decoder_finish(lap_decoder *decoder, lap_error *error) {
  if (!decoder->run_count && !decoder->has_frames)
    return LAP_FAIL(error,
                    "%s is JSON of another kind, not a capture: it has no run row and no frames",
                    decoder->file_name);
  if (decoder->is_cut)
    lap_warn(decoder->warnings, "truncated", 1,
             "The file is cut in its last row. Every whole row was read.");
  else if (decoder->lacks_end)
    lap_warn(decoder->warnings, "unfinished", 1,
             "The file has no closing row: the recording is still running, or was cut short.");
  return true;
}

void lap_decoder_free(lap_decoder *decoder) {
  lap_capture_row *row = &decoder->row;
  lap_frame_free(&row->frame);
  LAP_RELEASE(row->threads);
  LAP_RELEASE(row->command_sources);
  LAP_RELEASE(row->gap.bins);
  LAP_RELEASE(row->gap.parts[LAP_SIDE_GPU]);
  LAP_RELEASE(row->gap.parts[LAP_SIDE_CPU]);
  LAP_RELEASE(row->gap.markers);
  LAP_RELEASE(row->gap.counters);
  LAP_RELEASE(row->gap.viewports);
  lap_shapes_free(&decoder->shapes);
  lap_row_splitter_free(&decoder->splitter);
  lap_index_free(&decoder->segment_index);
  lap_index_free(&decoder->viewport_index);
  lap_text_free(&decoder->scratch);
}
