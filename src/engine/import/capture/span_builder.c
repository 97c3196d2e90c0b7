#include "engine/import/capture/span_builder.h"

#include "base/decimal.h"
#include "base/words.h"
#include "engine/store/frames_from_spans.h"

static const lap_frame_table *table_of(const lap_span_builder *spans) {
  return spans->builder->trace->frames;
}

static uint32_t word(lap_span_builder *spans, const char *text) {
  return lap_builder_string(spans->builder, lap_str_of(text));
}

// NULL if memory runs out.
static inline lap_name_ids *ids_of(lap_span_builder *spans, lap_string_id name) {
  return lap_builder_check(spans->builder, LAP_RESERVE(spans->names, name + 1))
             ? &spans->names.items[name]
             : NULL;
}

static uint32_t named(lap_span_builder *spans, lap_string_id name) {
  lap_name_ids *ids = ids_of(spans, name);
  if (ids && !ids->string)
    ids->string = lap_builder_string(spans->builder, lap_frame_table_name(table_of(spans), name));
  return ids ? ids->string : 0;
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

static uint32_t site_for_use(lap_span_builder *spans, uint32_t name, lap_name_use use) {
  switch (use) {
  case LAP_USE_MARKER: return site(spans, name, "frame", 0, "marker");
  case LAP_USE_COUNTER: return site(spans, name, "counter", word(spans, "value"), "counter");
  case LAP_USE_SCOPE: return site(spans, name, "cpu", 0, "scope");
  default: return site(spans, name, lap_side_names[use], word(spans, "ms"), "total");
  }
}

static inline uint32_t site_of(lap_span_builder *spans, lap_string_id name, lap_name_use use) {
  lap_name_ids *ids = ids_of(spans, name);
  if (!ids) return 0;
  if (!ids->sites_plus_1[use])
    ids->sites_plus_1[use] = 1 + site_for_use(spans, named(spans, name), use);
  return ids->sites_plus_1[use] - 1;
}

static void enter_segment(lap_span_builder *spans, uint32_t index) {
  const lap_segment_info *segment = &table_of(spans)->segments.items[index];
  lap_put_process_id(&spans->scratch, segment->run,
                     lap_frame_table_name(table_of(spans), segment->label));
  spans->process_id = take_scratch(spans);
  spans->frame_segment_plus_1 = 0;
}

static void enter_frames(lap_span_builder *spans, uint32_t segment) {
  if (spans->frame_segment_plus_1 == segment + 1) return;
  enter_segment(spans, segment);
  spans->frame_thread =
      lap_builder_thread(spans->builder, spans->process_id, word(spans, "frames"));
  spans->frame_segment_plus_1 = segment + 1;
}

static uint32_t find_thread(lap_span_builder *spans, lap_side side, int64_t number) {
  if (side == LAP_SIDE_CPU && number <= 0)
    return lap_builder_thread(spans->builder, spans->process_id,
                              named(spans, (lap_string_id)-number));
  lap_text_put(&spans->scratch, side == LAP_SIDE_GPU ? "gpu " : "");
  lap_decimal_append(&spans->scratch, number, 0);
  return lap_builder_thread(spans->builder, spans->process_id, take_scratch(spans));
}

// `number` is a device's, or a thread as lap_cpu_span holds it.
static inline uint32_t thread_of(lap_span_builder *spans, lap_side side, int64_t number) {
  lap_recent_thread *recent = &spans->recent_threads[side][(uint64_t)number % LAP_RECENT_THREADS];
  if (!recent->thread_plus_1 || recent->number != number || recent->process_id != spans->process_id)
    *recent = (lap_recent_thread){number, spans->process_id, 1 + find_thread(spans, side, number)};
  return recent->thread_plus_1 - 1;
}

static void warn(const lap_span_builder *spans, const char *code, const char *text) {
  lap_warn(&spans->builder->trace->warnings, code, 1, "%s", text);
}

static void warn_of_no_start(const lap_span_builder *spans) {
  warn(spans, "no_timestamp", "A frame or scope has no usable start time, so it has no span.");
}

static inline void add_reading(lap_span_builder *spans, uint32_t site, int64_t time_ns,
                               double value) {
  if (!spans->builder->savings.needs_only_frames)
    lap_builder_add_final(spans->builder, LAP_KIND_COUNTERS, spans->frame_thread,
                          lap_reading_row(site, time_ns, value));
}

static void add_total(lap_span_builder *spans, int64_t time_ns, lap_side side, lap_part total) {
  if (total.duration_ns != LAP_UNKNOWN_NS)
    add_reading(spans, site_of(spans, total.name, (lap_name_use)side), time_ns,
                lap_ns_to_ms(total.duration_ns));
}

// The members of the object `json`, and the frame's number. A command often runs after its frame
// has ended, so it needs that too.
static uint32_t numbered_arguments(lap_span_builder *spans, lap_str json, int64_t engine_frame,
                                   uint32_t *memo) {
  if (!spans->builder->keeps_arguments) return 0;
  if (engine_frame == LAP_UNKNOWN_NS)
    return json.size > strlen("{}") ? lap_builder_similar_arguments(spans->builder, json, memo) : 0;
  lap_text_append(&spans->scratch, (lap_str){json.data, json.size - 1});
  lap_text_append(&spans->scratch,
                  lap_str_from(LAP_STR(",\"engine_frame\":"), json.size <= strlen("{}")));
  lap_decimal_append(&spans->scratch, engine_frame, 0);
  lap_text_put_char(&spans->scratch, '}');
  const uint32_t arguments =
      lap_builder_similar_arguments(spans->builder, lap_text_view(&spans->scratch), memo);
  lap_text_truncate(&spans->scratch, 0);
  return arguments;
}

// On the device's clock.
static lap_row command_span(lap_span_builder *spans, const lap_capture_row *row, uint32_t index) {
  const lap_command *command = &row->frame.commands.items[index];
  // A pass, or a piece of one, that holds a single part is that part.
  const lap_string_id part = command->share_count == 1
                                 ? row->frame.shares.items[command->first_share].name
                                 : command->name;
  lap_name_ids *ids = ids_of(spans, LAP_MAX(part, command->group)) ? ids_of(spans, part) : NULL;
  if (!ids) return (lap_row){0};
  if (!ids->command.site_plus_1 || ids->command.group != command->group ||
      ids->command.kind != command->kind) {
    const uint32_t name = named(spans, part);
    ids->command.site_plus_1 =
        1 +
        site(spans, name, "gpu", named(spans, command->group),
             command->kind < LAP_COMMAND_KIND_COUNT ? lap_command_kind_names[command->kind] : "");
    ids->command.group = command->group;
    ids->command.kind = command->kind;
  }
  return (lap_row){command->begin_ns, command->end_ns - command->begin_ns, 0,
                   ids->command.site_plus_1 - 1,
                   numbered_arguments(spans, row->command_sources.items[index],
                                      row->frame.engine_frame, &ids->command.arguments_memo)};
}

// A pass that has only a length cannot be placed in its frame, so it is a total of the frame.
static void add_lengths(lap_span_builder *spans, const lap_frame *frame) {
  LAP_EACH (const lap_part, length, spans->lengths)
    add_total(spans, frame->start_ns, LAP_SIDE_GPU, *length);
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
    const uint32_t thread = thread_of(spans, LAP_SIDE_GPU, command->device);
    const lap_row span = command_span(spans, row, i);
    lap_gpu_placement_add(
        &spans->gpu, (lap_gpu_span){span, submit_ns, frame->start_ns, thread, spans->frame_thread});
  }
}

static uint32_t frame_site(lap_span_builder *spans, const lap_capture_row *row) {
  static const char *const CLASSES[LAP_FRAME_CLASS_COUNT] = {"within_budget", "over_budget",
                                                             "split", "partial"};
  const lap_frame *frame = &row->frame;
  const int class = frame->partial ? 3
                    : frame->split ? 2
                                   : LAP_IS_OVER_BUDGET(frame, row->frame_ns, frame->budget_ns);
  uint32_t *known = &spans->frame_sites_plus_1[class];
  if (!*known) *known = 1 + site(spans, word(spans, "Frame"), "frame", 0, CLASSES[class]);
  return *known - 1;
}

static void add_busy_time(lap_span_builder *spans, int64_t time_ns, int64_t busy_ns) {
  if (busy_ns == LAP_UNKNOWN_NS) return;
  if (!spans->busy_site_plus_1)
    spans->busy_site_plus_1 = 1 + site_for_use(spans, word(spans, "GPU busy"), LAP_USE_GPU_TOTAL);
  add_reading(spans, spans->busy_site_plus_1 - 1, time_ns, lap_ns_to_ms(busy_ns));
}

static void add_frame(lap_span_builder *spans, const lap_capture_row *row) {
  lap_builder *builder = spans->builder;
  const lap_frame *frame = &row->frame;
  const int64_t start_ns = frame->start_ns;
  enter_frames(spans, frame->segment);
  const uint32_t arguments =
      numbered_arguments(spans, LAP_STR("{}"), frame->engine_frame, &spans->frame_arguments_memo);
  lap_builder_add(
      builder, LAP_KIND_SYNC, spans->frame_thread,
      (lap_row){start_ns, frame->end_ns - start_ns, 0, frame_site(spans, row), arguments});

  LAP_EACH (const lap_string_id, marker, frame->markers)
    lap_builder_add(
        builder, LAP_KIND_INSTANTS, spans->frame_thread,
        (lap_row){.start_ns = start_ns, .site = site_of(spans, *marker, LAP_USE_MARKER)});
  if (!builder->savings.needs_only_frames)
    LAP_EACH (const lap_counter, counter, frame->counters)
      add_reading(spans, site_of(spans, counter->name, LAP_USE_COUNTER), start_ns, counter->value);
  LAP_EACH (const lap_part, part, frame->cpu_parts) add_total(spans, start_ns, LAP_SIDE_CPU, *part);
  LAP_EACH (const lap_cpu_span, span, frame->spans) {
    if (span->start_ns == LAP_UNKNOWN_NS || span->duration_ns < 0) {
      warn_of_no_start(spans);
      continue;
    }
    const uint32_t scope = site_of(spans, span->name, LAP_USE_SCOPE);
    lap_builder_add(builder, LAP_KIND_SYNC, thread_of(spans, LAP_SIDE_CPU, span->thread),
                    (lap_row){span->start_ns, span->duration_ns, 0, scope, 0});
  }
  add_commands(spans, row);
  add_lengths(spans, frame);
  add_busy_time(spans, start_ns, row->total_ns[LAP_SIDE_GPU]);
}

static void add_gap(lap_span_builder *spans, const lap_gap_totals *gap) {
  enter_frames(spans, gap->segment);
  lap_json_writer json = {.out = &spans->scratch};
  lap_json_open_object(&json, NULL);
  lap_json_put_int(&json, "frames", (int64_t)gap->frames);
  lap_json_put_ms(&json, "max_ms", gap->max_ns);
  lap_json_close_object(&json);
  const uint32_t arguments =
      lap_builder_similar_arguments(spans->builder, lap_text_view(json.out), &(uint32_t){0});
  lap_text_truncate(json.out, 0);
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
    const uint32_t thread = thread_of(spans, LAP_SIDE_CPU, definition->thread),
                   thread_name = named(spans, definition->name);
    if (!builder->failed) builder->trace->threads.items[thread].name = thread_name;
  }
}

static void add_clock_sync(lap_span_builder *spans, const lap_capture_row *row) {
  lap_clock_sync sync = row->sync;
  enter_segment(spans, row->segment);
  sync.device = thread_of(spans, LAP_SIDE_GPU, sync.device);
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
  const bool needs_only_frames = spans->builder->savings.needs_only_frames;
  LAP_EACH (const lap_table_observation, seen, table_of(spans)->observations)
    if (!spans->builder->failed && !needs_only_frames) add_observation(spans, seen);
  lap_gpu_placement_finish(&spans->gpu, !needs_only_frames || spans->files.count);
  lap_builder_check(spans->builder, !spans->scratch.failed);
  LAP_RELEASE(spans->names);
  LAP_RELEASE(spans->lengths);
  lap_text_free(&spans->scratch);
}
