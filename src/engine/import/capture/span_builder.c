#include "engine/import/capture/span_builder.h"

#include "base/decimal.h"
#include "engine/store/frames_from_spans.h"

static const lap_frame_table *table_of(const lap_span_builder *spans) {
  return spans->builder->trace->frames;
}

static uint32_t word(lap_span_builder *spans, const char *text) {
  return lap_builder_string(spans->builder, lap_str_of(text));
}

static uint32_t named(lap_span_builder *spans, lap_string_id name) {
  if (!lap_builder_check(spans->builder, LAP_RESERVE(spans->strings, name + 1))) return 0;
  uint32_t *string = &spans->strings.items[name];
  if (!*string)
    *string = lap_builder_string(spans->builder, lap_frame_table_name(table_of(spans), name));
  return *string;
}

// Interns the scratch text, and empties it.
static uint32_t take_scratch(lap_span_builder *spans) {
  const uint32_t string = lap_builder_string(spans->builder, lap_text_view(&spans->scratch));
  lap_text_truncate(&spans->scratch, 0);
  return string;
}

static uint32_t site(lap_span_builder *spans, uint32_t name, const char *category, uint32_t group,
                     const char *classification) {
  return lap_builder_site(spans->builder, (lap_site){{name, word(spans, category), group,
                                                      word(spans, classification)}});
}

static void enter_segment(lap_span_builder *spans, uint32_t index) {
  const lap_segment_info *segment = &table_of(spans)->segments.items[index];
  lap_put_process_id(&spans->scratch, segment->run,
                     lap_frame_table_name(table_of(spans), segment->label));
  spans->process_id = take_scratch(spans);
}

static void enter_frames(lap_span_builder *spans, uint32_t segment) {
  enter_segment(spans, segment);
  spans->frame_thread =
      lap_builder_thread(spans->builder, spans->process_id, word(spans, "frames"));
}

static uint32_t numbered_thread(lap_span_builder *spans, const char *prefix, int64_t number) {
  lap_text_put(&spans->scratch, prefix);
  lap_decimal_append(&spans->scratch, number, 0);
  return lap_builder_thread(spans->builder, spans->process_id, take_scratch(spans));
}

static uint32_t cpu_thread(lap_span_builder *spans, int64_t thread) {
  return thread > 0 ? numbered_thread(spans, "", thread)
                    : lap_builder_thread(spans->builder, spans->process_id,
                                         named(spans, (lap_string_id)-thread));
}

static void warn(const lap_span_builder *spans, const char *code, const char *text) {
  lap_warn(&spans->builder->trace->warnings, code, 1, "%s", text);
}

static void warn_of_no_start(const lap_span_builder *spans) {
  warn(spans, "no_timestamp", "A frame or scope has no usable start time, so it has no span.");
}

static void add_total(lap_span_builder *spans, int64_t time_ns, uint32_t name, lap_side side,
                      int64_t total_ns) {
  if (total_ns != LAP_UNKNOWN_NS)
    lap_builder_add_reading(spans->builder, spans->frame_thread,
                            site(spans, name, lap_side_names[side], word(spans, "ms"), "total"),
                            time_ns, lap_ns_to_ms(total_ns));
}

// A command often runs after its frame has ended, so its arguments get the frame's number.
static uint32_t command_arguments(lap_span_builder *spans, lap_str source, int64_t engine_frame) {
  if (!spans->builder->keeps_arguments || engine_frame == LAP_UNKNOWN_NS ||
      source.size <= strlen("{}"))
    return lap_builder_arguments(spans->builder, source);
  lap_text_append(&spans->scratch, (lap_str){source.data, source.size - 1});
  lap_text_put(&spans->scratch, ",\"engine_frame\":");
  lap_decimal_append(&spans->scratch, engine_frame, 0);
  lap_text_put_char(&spans->scratch, '}');
  const uint32_t arguments = lap_builder_arguments(spans->builder, lap_text_view(&spans->scratch));
  lap_text_truncate(&spans->scratch, 0);
  return arguments;
}

// A pass that has only a length cannot be placed in its frame, so it is a total of the frame.
static void add_lengths(lap_span_builder *spans, const lap_frame *frame) {
  LAP_EACH (const lap_part, length, spans->lengths)
    add_total(spans, frame->start_ns, named(spans, length->name), LAP_SIDE_GPU,
              length->duration_ns);
  if (spans->lengths.count)
    warn(spans, "no_gpu_starts",
         "WebGL's timers give a pass's length and no start, so its passes are totals per frame, "
         "not spans. gpulap report lists them.");
  spans->lengths.count = 0;
}

static void add_commands(lap_span_builder *spans, const lap_capture_row *row) {
  const lap_frame *frame = &row->frame;
  int64_t submit_ns = LAP_UNKNOWN_NS;
  for (uint32_t i = 0, next_submit = 0, left = 0; i<frame->commands.count; i++, left -= left> 0) {
    for (; !left && next_submit < frame->submit_times.count; next_submit++) {
      submit_ns = frame->submit_times.items[next_submit].began_ns;
      left = frame->submit_times.items[next_submit].command_count;
    }
    const lap_command *command = &frame->commands.items[i];
    if (command->begin_ns == LAP_UNKNOWN_NS && command->own_ns != LAP_UNKNOWN_NS) {
      lap_builder_check(
          spans->builder,
          lap_parts_add(&spans->lengths, (lap_part){command->pass, 1, command->own_ns}));
      continue;
    }
    if (command->begin_ns == LAP_UNKNOWN_NS || command->end_ns < command->begin_ns) {
      warn(spans, "untimed", "A GPU command has no usable timestamps, so it has no span.");
      continue;
    }
    // A pass, or a piece of one, that holds a single part is that part.
    const lap_string_id part =
        command->share_count == 1 ? frame->shares.items[command->first_share].name : command->name;
    const uint32_t thread = numbered_thread(spans, "gpu ", command->device),
                   name = named(spans, part);
    const lap_row span = {
        command->begin_ns, command->end_ns - command->begin_ns, 0,
        site(spans, name, "gpu", named(spans, command->group),
             command->kind < LAP_COMMAND_KIND_COUNT ? lap_command_kind_names[command->kind] : ""),
        command_arguments(spans, row->command_sources.items[i], frame->engine_frame)};
    lap_gpu_placement_add(
        &spans->gpu, (lap_gpu_span){span, submit_ns, frame->start_ns, thread, spans->frame_thread});
  }
}

static lap_json_writer open_arguments(lap_span_builder *spans) {
  lap_json_writer json = {.out = &spans->scratch};
  lap_json_open_object(&json, NULL);
  return json;
}

static uint32_t close_arguments(lap_span_builder *spans, lap_json_writer *json) {
  const bool has_any = json->needs_comma;
  lap_json_close_object(json);
  const uint32_t arguments =
      has_any ? lap_builder_arguments(spans->builder, lap_text_view(json->out)) : 0;
  lap_text_truncate(json->out, 0);
  return arguments;
}

static void add_frame(lap_span_builder *spans, const lap_capture_row *row) {
  lap_builder *builder = spans->builder;
  const lap_frame *frame = &row->frame;
  const int64_t start_ns = frame->start_ns;
  enter_frames(spans, frame->segment);
  const char *classification = frame->partial ? "partial"
                               : frame->split ? "split"
                               : LAP_IS_OVER_BUDGET(frame, row->frame_ns, frame->budget_ns)
                                   ? "over_budget"
                                   : "within_budget";
  lap_json_writer json = open_arguments(spans);
  if (frame->engine_frame != LAP_UNKNOWN_NS)
    lap_json_put_int(&json, "engine_frame", frame->engine_frame);
  const uint32_t arguments = close_arguments(spans, &json);
  lap_builder_add(builder, LAP_KIND_SYNC, spans->frame_thread,
                  (lap_row){start_ns, frame->end_ns - start_ns, 0,
                            site(spans, word(spans, "Frame"), "frame", 0, classification),
                            arguments});

  LAP_EACH (const lap_string_id, marker, frame->markers)
    lap_builder_add(builder, LAP_KIND_INSTANTS, spans->frame_thread,
                    (lap_row){.start_ns = start_ns,
                              .site = site(spans, named(spans, *marker), "frame", 0, "marker")});
  LAP_EACH (const lap_counter, counter, frame->counters) {
    const uint32_t name = named(spans, counter->name);
    lap_builder_add_reading(builder, spans->frame_thread,
                            site(spans, name, "counter", word(spans, "value"), "counter"), start_ns,
                            counter->value);
  }
  LAP_EACH (const lap_part, part, frame->cpu_parts)
    add_total(spans, start_ns, named(spans, part->name), LAP_SIDE_CPU, part->duration_ns);
  LAP_EACH (const lap_cpu_span, span, frame->spans) {
    if (span->start_ns == LAP_UNKNOWN_NS || span->duration_ns < 0) {
      warn_of_no_start(spans);
      continue;
    }
    const uint32_t scope = site(spans, named(spans, span->name), "cpu", 0, "scope");
    lap_builder_add(builder, LAP_KIND_SYNC, cpu_thread(spans, span->thread),
                    (lap_row){span->start_ns, span->duration_ns, 0, scope, 0});
  }
  add_commands(spans, row);
  add_lengths(spans, frame);
  add_total(spans, start_ns, word(spans, "GPU busy"), LAP_SIDE_GPU, row->total_ns[LAP_SIDE_GPU]);
}

static void add_gap(lap_span_builder *spans, const lap_gap_totals *gap) {
  enter_frames(spans, gap->segment);
  lap_json_writer json = open_arguments(spans);
  lap_json_put_int(&json, "frames", (int64_t)gap->frames);
  lap_json_put_ms(&json, "max_ms", gap->max_ns);
  const uint32_t arguments = close_arguments(spans, &json);
  lap_builder_add(spans->builder, LAP_KIND_SYNC, spans->frame_thread,
                  (lap_row){gap->start_ns, gap->end_ns - gap->start_ns, 0,
                            site(spans, word(spans, LAP_GAP_SPAN_NAME), "gap", 0, "gap"),
                            arguments});
}

static void name_segment(lap_span_builder *spans, const lap_capture_row *row) {
  lap_builder *builder = spans->builder;
  const lap_segment_info *segment = &table_of(spans)->segments.items[row->segment];
  enter_segment(spans, row->segment);
  const uint32_t process = lap_builder_process(builder, spans->process_id);
  const uint32_t name = named(spans, segment->scene ? segment->scene
                                     : segment->url ? segment->url
                                                    : segment->context);
  if (!builder->failed) builder->trace->processes.items[process].name = name;
  LAP_EACH (const lap_thread_definition, definition, row->threads) {
    const uint32_t thread = cpu_thread(spans, definition->thread),
                   thread_name = named(spans, definition->name);
    if (!builder->failed) builder->trace->threads.items[thread].name = thread_name;
  }
}

static void add_clock_sync(lap_span_builder *spans, const lap_capture_row *row) {
  lap_clock_sync sync = row->sync;
  enter_segment(spans, row->segment);
  sync.device = numbered_thread(spans, "gpu ", sync.device);
  if (sync.from_ns != LAP_UNKNOWN_NS && sync.to_ns != LAP_UNKNOWN_NS &&
      sync.offset_ns != LAP_UNKNOWN_NS && sync.drift > -0.1 && sync.drift < 0.1)
    lap_gpu_placement_add_sync(&spans->gpu, sync);
}

static void add_side_file(lap_span_builder *spans, const lap_capture_row *row) {
  enum { MOST_FILES = 1 << 14 };
  lap_named_file file = {.name = named(spans, row->side_file.name),
                         .offset_ns = row->side_file.offset_ns,
                         .run = table_of(spans)->run_count,
                         .is_of_segment = row->side_file.has_segment};
  if (file.is_of_segment) {
    enter_segment(spans, row->segment);
    file.process_id = spans->process_id;
    lap_decimal_append(&spans->scratch, LAP_SCRIPT_THREAD, 0);
    file.thread_id = take_scratch(spans);
  } else {
    lap_put_process_id(&spans->scratch, file.run, LAP_STR(""));
    lap_text_put(&spans->scratch, spans->scratch.size ? " script" : "script");
    file.process_id = take_scratch(spans);
    file.thread_id = named(spans, row->side_file.thread);
  }
  if (spans->files.count < MOST_FILES)
    lap_builder_check(spans->builder, LAP_APPEND(spans->files, file));
}

void lap_span_builder_add(lap_span_builder *spans, const lap_capture_row *row) {
  const lap_gap_totals *gap = &row->gap.totals;
  switch (row->type) {
  case LAP_CAPTURE_FRAME:
    if (row->frame.start_ns == LAP_UNKNOWN_NS)
      warn_of_no_start(spans);
    else
      add_frame(spans, row);
    break;
  case LAP_CAPTURE_GAP:
    if (gap->start_ns == LAP_UNKNOWN_NS || gap->end_ns < gap->start_ns)
      warn_of_no_start(spans);
    else
      add_gap(spans, gap);
    break;
  case LAP_CAPTURE_SEGMENT: name_segment(spans, row); break;
  case LAP_CAPTURE_CLOCK_SYNC: add_clock_sync(spans, row); break;
  case LAP_CAPTURE_SIDE_FILE: add_side_file(spans, row); break;
  case LAP_CAPTURE_UNKNOWN:
    warn(spans, "unknown_rows", "A row of an unknown type was skipped.");
    break;
  case LAP_CAPTURE_CLOCK:
    if (row->clock.resets || row->clock.wrong_rate)
      warn(spans, "gpu_clock",
           "The GPU's clock jumped, or disagrees with the CPU's, so its spans may be misplaced.");
    break;
  default: break;
  }
}

// This waits for the end of the file, since a viewport's name can come after its readings.
static void add_observation(lap_span_builder *spans, const lap_table_observation *seen) {
  const lap_frame_table *table = table_of(spans);
  const lap_viewport_totals *viewport = &table->viewports.items[seen->viewport];
  const int64_t time_ns = table->frames.items[seen->frame].start_ns;
  if (time_ns == LAP_UNKNOWN_NS) return;
  enter_frames(spans, viewport->segment);
  if (!viewport->name)
    lap_text_printf(&spans->scratch, "viewport%s%s", viewport->id ? " " : "",
                    lap_frame_table_name(table, viewport->id).data);
  const uint32_t name = viewport->name ? named(spans, viewport->name) : take_scratch(spans);
  const int64_t cpu_ns = seen->reading_ns[LAP_SIDE_CPU], gpu_ns = seen->reading_ns[LAP_SIDE_GPU];
  if (cpu_ns >= 0)
    lap_builder_add_reading(spans->builder, spans->frame_thread,
                            site(spans, name, "cpu", word(spans, "cpu_ms"), "observation"), time_ns,
                            lap_ns_to_ms(cpu_ns));
  if (gpu_ns > 0)
    lap_builder_add_reading(spans->builder, spans->frame_thread,
                            site(spans, name, "gpu", word(spans, "gpu_ms"), "observation"), time_ns,
                            lap_ns_to_ms(gpu_ns));
}

void lap_span_builder_finish(lap_span_builder *spans) {
  LAP_EACH (const lap_table_observation, seen, table_of(spans)->observations)
    if (!spans->builder->failed) add_observation(spans, seen);
  lap_gpu_placement_finish(&spans->gpu);
  lap_builder_check(spans->builder, !spans->scratch.failed);
  LAP_RELEASE(spans->strings);
  LAP_RELEASE(spans->lengths);
  lap_text_free(&spans->scratch);
}
