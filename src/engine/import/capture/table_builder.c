#include "engine/import/capture/table_builder.h"

#include "capture/format.h"

#define KEEP(builder, array, ...)                                                                  \
  ((builder)->failed |= !LAP_APPEND((builder)->table->array, __VA_ARGS__))

static lap_part_run begin_parts(const lap_table_builder *builder) {
  return (lap_part_run){.first = builder->table->parts.count};
}

// Adds to the part of that name in `run`, which is at the end of the table's parts.
static void add_part(lap_table_builder *builder, lap_part_run *run, lap_part part) {
  lap_parts *parts = &builder->table->parts;
  if (part.duration_ns == LAP_UNKNOWN_NS) return;
  if (!LAP_RESERVE(builder->part_places, part.name + 1) || !LAP_RESERVE(*parts, parts->count + 1)) {
    builder->failed = true;
    return;
  }
  uint32_t *place = &builder->part_places.items[part.name];
  if (*place - run->first < run->count && parts->items[*place].name == part.name) {
    lap_part *known = &parts->items[*place];
    known->calls += part.calls;
    known->duration_ns = LAP_MIN(known->duration_ns + part.duration_ns, LAP_LONGEST_DURATION_NS);
  } else {
    *place = parts->count++;
    parts->items[*place] = part;
    run->count++;
  }
}

// Most frames have the same parts at every level of detail, so those are stored once.
static void share_if_equal(lap_parts *parts, lap_part_run *latest, lap_part_run earlier) {
  if (!latest->count || latest->count != earlier.count ||
      memcmp(parts->items + latest->first, parts->items + earlier.first,
             earlier.count * sizeof(lap_part)) != 0)
    return;
  parts->count = latest->first;
  *latest = earlier;
}

// Adds to the triangles of a part that has just been added.
static void add_triangles(lap_table_builder *builder, lap_part part, double triangles) {
  lap_frame_table *table = builder->table;
  if (!(triangles > 0) || part.duration_ns == LAP_UNKNOWN_NS || builder->failed) return;
  const uint32_t place = builder->part_places.items[part.name];
  builder->failed = !LAP_RESERVE(table->part_triangles, place + 1);
  if (builder->failed) return;
  table->part_triangles.count = LAP_MAX(table->part_triangles.count, place + 1);
  table->part_triangles.items[place] =
      LAP_MIN(table->part_triangles.items[place] + triangles, 1e18);
}

static bool has_draws(const lap_command *command) {
  return command->kind == LAP_COMMAND_RENDER && command->share_count;
}

static lap_part_run add_commands(lap_table_builder *builder, const lap_frame *frame,
                                 lap_detail detail) {
  lap_part_run run = begin_parts(builder);
  LAP_EACH (const lap_command, command, frame->commands) {
    if (detail < LAP_DETAIL_DISPATCH) {
      const bool is_in_group = detail == LAP_DETAIL_GROUP && command->group;
      add_part(builder, &run,
               (lap_part){is_in_group ? command->group : command->pass, 1, command->own_ns});
    } else if (detail < LAP_DETAIL_DRAW && has_draws(command)) {
      add_part(builder, &run, (lap_part){command->name, 1, command->own_ns});
    } else if (!command->share_count) {
      add_part(builder, &run, (lap_part){command->name, command->calls, command->own_ns});
    } else {
      for (uint32_t i = command->first_share; i < command->first_share + command->share_count;
           i++) {
        add_part(builder, &run, frame->shares.items[i]);
        if (has_draws(command))
          add_triangles(builder, frame->shares.items[i], lap_share_triangles(frame, i));
      }
    }
  }
  return run;
}

static void add_gpu_parts(lap_table_builder *builder, lap_table_frame *sums,
                          const lap_frame *frame) {
  lap_detail coarser_count = LAP_DETAIL_DISPATCH;
  LAP_EACH (const lap_command, command, frame->commands) {
    sums->bad_stamps += command->timing == LAP_UNTIMED_BAD_STAMP;
    sums->own_query_passes += command->timing == LAP_UNTIMED_OWN_QUERIES;
    sums->disjoint_passes += command->timing == LAP_UNTIMED_DISJOINT;
    builder->table->lacks_gpu_starts |=
        command->begin_ns == LAP_UNKNOWN_NS && command->own_ns != LAP_UNKNOWN_NS;
    sums->has_estimates |= command->share_count > 1;
    if (has_draws(command)) coarser_count = LAP_DETAIL_DRAW;
  }
  lap_part_run finer = sums->parts[LAP_SIDE_GPU] = add_commands(builder, frame, LAP_DETAIL_DRAW);
  for (lap_detail detail = 0; detail < coarser_count && !builder->skips_coarser_parts; detail++) {
    lap_part_run run = add_commands(builder, frame, detail);
    share_if_equal(&builder->table->parts, &run, finer);
    sums->coarser_parts[detail] = finer = run;
  }
}

static bool contains_span(const lap_cpu_span *outer, const lap_cpu_span *inner) {
  return outer->thread == inner->thread && outer->start_ns != LAP_UNKNOWN_NS &&
         outer->duration_ns >= 0 && inner->duration_ns >= 0 && outer->start_ns <= inner->start_ns &&
         inner->start_ns + inner->duration_ns <= outer->start_ns + outer->duration_ns;
}

// The pairs are the same in most frames, and finding them is quadratic, so a sample is enough.
static void find_nestings(lap_table_builder *builder, const lap_frame *frame) {
  enum { SAMPLE_PERIOD = 61, MOST_SCOPES = 256, MOST_NESTINGS = 4096 };
  lap_frame_table *table = builder->table;
  table->has_scope_starts = true;
  if (table->frames.count >= SAMPLE_PERIOD && table->frames.count % SAMPLE_PERIOD) return;
  const lap_cpu_span *first = frame->spans.items,
                     *end = first + LAP_MIN(frame->spans.count, MOST_SCOPES);
  for (const lap_cpu_span *outer = first; outer < end; outer++)
    for (const lap_cpu_span *inner = first; inner < end; inner++)
      if (outer->name != inner->name && contains_span(outer, inner) &&
          table->nestings.count < MOST_NESTINGS &&
          !lap_is_nested(&table->nestings, outer->name, inner->name))
        KEEP(builder, nestings, (lap_nesting){outer->name, inner->name});
}

// A timer that gives 0 is unusable.
static lap_readings one_reading(int64_t reading_ns, bool was_requested) {
  return reading_ns <= 0 ? (lap_readings){0}
                         : (lap_readings){1, (double)reading_ns, reading_ns, was_requested,
                                          was_requested ? (double)reading_ns : 0};
}

static void add_observation(lap_table_builder *builder, const lap_viewport_reading *seen) {
  lap_frame_table *table = builder->table;
  lap_viewport_join(
      &table->viewports.items[seen->viewport_id],
      &(lap_viewport_totals){.width = seen->width,
                             .height = seen->height,
                             .observations = 1,
                             .draws_requested = seen->draw_requested,
                             .readings = {one_reading(seen->gpu_ns, seen->draw_requested),
                                          one_reading(seen->cpu_ns, seen->draw_requested)}});
  KEEP(builder, observations,
       (lap_table_observation){
           table->frames.count, (uint32_t)seen->viewport_id, {seen->gpu_ns, seen->cpu_ns}});
}

static lap_part_run add_causes(lap_table_builder *builder, const lap_frame *frame) {
  const uint32_t first = builder->table->causes.count;
  LAP_EACH (const lap_cause, cause, frame->causes) KEEP(builder, causes, *cause);
  return (lap_part_run){first, builder->table->causes.count - first};
}

// The row comes some seconds after its frame.
static void add_samples(lap_table_builder *builder, const lap_frame *sampled) {
  enum { MOST_FRAMES_BETWEEN = 1 << 16 };
  lap_frame_table *table = builder->table;
  for (uint32_t back = 1; back <= LAP_MIN(table->frames.count, MOST_FRAMES_BETWEEN); back++) {
    lap_table_frame *frame = &table->frames.items[table->frames.count - back];
    if (frame->segment != sampled->segment || frame->engine_frame > sampled->engine_frame) continue;
    if (frame->engine_frame == sampled->engine_frame) frame->samples = add_causes(builder, sampled);
    return;
  }
}

static void add_memory(lap_table_builder *builder, const lap_frame *frame) {
  lap_frame_table *table = builder->table;
  const uint32_t first = table->resources.count;
  LAP_EACH (const lap_resource_group, group, frame->resources) KEEP(builder, resources, *group);
  KEEP(builder, memory,
       (lap_memory_reading){frame->end_ns,
                            frame->counts[LAP_COUNT_GPU_MEMORY_BYTES],
                            {first, table->resources.count - first},
                            frame->segment});
}

#define DROP_SEGMENT(array, dropped)                                                               \
  for (uint32_t i = (array).count; i-- > 0;)                                                       \
    if ((array).items[i].segment == (dropped)) (array).items[i] = (array).items[--(array).count]

static void replace_draws(lap_table_builder *builder, const lap_frame *frame) {
  DROP_SEGMENT(builder->table->dearest_draws, frame->segment);
  DROP_SEGMENT(builder->table->pass_notes, frame->segment);
  LAP_EACH (const lap_dear_draw, draw, frame->draws.dearest)
    KEEP(builder, dearest_draws, (lap_table_draw){frame->segment, *draw});
  LAP_EACH (const lap_pass_note, note, frame->draws.notes)
    KEEP(builder, pass_notes, (lap_table_pass_note){frame->segment, *note});
}

static void add_frame(lap_table_builder *builder, const lap_capture_row *row) {
  lap_frame_table *table = builder->table;
  const lap_frame *frame = &row->frame;
  lap_table_frame sums = {.engine_frame = frame->engine_frame,
                          .start_ns = frame->start_ns,
                          .frame_ns = row->frame_ns,
                          .budget_ns = frame->budget_ns,
                          .idle_ns = frame->idle_ns,
                          .latency_ns = frame->latency_ns,
                          .run_ns = frame->run_ns,
                          .total_ns = {row->total_ns[LAP_SIDE_GPU], row->total_ns[LAP_SIDE_CPU]},
                          .parts[LAP_SIDE_CPU] = begin_parts(builder),
                          .markers.first = table->markers.count,
                          .counters = {table->counters.count, frame->counters.count},
                          .evidence = add_causes(builder, frame),
                          .segment = frame->segment,
                          .gpu_status = frame->gpu_status,
                          .has_gpu_work = frame->commands.count,
                          .partial = frame->partial,
                          .split = frame->split,
                          .cut_off = frame->cut_off,
                          .is_burst = frame->source == LAP_FRAME_BURST};
  LAP_EACH (const lap_part, part, frame->cpu_parts)
    add_part(builder, &sums.parts[LAP_SIDE_CPU], *part);
  add_gpu_parts(builder, &sums, frame);
  LAP_EACH (const lap_string_id, marker, frame->markers)
    if (!lap_str_is(lap_frame_table_name(table, *marker), LAP_OVER_BUDGET_MARKER))
      KEEP(builder, markers, *marker);
  sums.markers.count = table->markers.count - sums.markers.first;
  LAP_EACH (const lap_counter, counter, frame->counters) KEEP(builder, counters, *counter);
  LAP_EACH (const lap_viewport_reading, seen, frame->observations) add_observation(builder, seen);
  if (frame->has_scopes && frame->spans.count) find_nestings(builder, frame);
  KEEP(builder, frames, sums);
}

static void add_gap(lap_table_builder *builder, const lap_capture_row *row) {
  lap_frame_table *table = builder->table;
  lap_gap_totals gap = row->gap.totals;
  gap.next_frame = table->frames.count;
  gap.bins = (lap_part_run){table->bins.count, row->gap.bins.count};
  LAP_EACH (const lap_frame_bin, bin, row->gap.bins) KEEP(builder, bins, *bin);
  for (lap_side side = 0; side < LAP_SIDE_COUNT; side++) {
    gap.parts[side] = begin_parts(builder);
    LAP_EACH (const lap_gap_part, part, row->gap.parts[side])
      add_part(builder, &gap.parts[side], part->sum);
  }
  for (lap_detail detail = 0; detail < LAP_DETAIL_DISPATCH; detail++) {
    gap.coarser_parts[detail] = begin_parts(builder);
    LAP_EACH (const lap_gap_part, part, row->gap.parts[LAP_SIDE_GPU])
      add_part(builder, &gap.coarser_parts[detail],
               (lap_part){detail == LAP_DETAIL_GROUP && part->group ? part->group : part->pass,
                          part->passes, part->sum.duration_ns});
  }
  gap.coarser_parts[LAP_DETAIL_DISPATCH] = begin_parts(builder);
  LAP_EACH (const lap_gap_part, part, row->gap.parts[LAP_SIDE_GPU])
    add_part(builder, &gap.coarser_parts[LAP_DETAIL_DISPATCH],
             part->whole ? (lap_part){part->whole, part->passes, part->sum.duration_ns}
                         : part->sum);
  LAP_EACH (const lap_gap_marker, marker, row->gap.markers) KEEP(builder, gap_markers, *marker);
  LAP_EACH (const lap_gap_counter, counter, row->gap.counters)
    KEEP(builder, gap_counters, *counter);
  LAP_EACH (const lap_viewport_totals, sums, row->gap.viewports)
    lap_viewport_join(&table->viewports.items[sums->id], sums);
  KEEP(builder, gaps, gap);
  table->keeps_only_spikes = true;
}

static void add_adapter(lap_frame_table *table, const lap_capture_row *row) {
  if (!table->adapter) table->adapter = row->adapter.name;
  lap_warn(&table->warnings, "software_adapter", row->adapter.is_software && !table->is_software,
           LAP_SOFTWARE_ADAPTER_TEXT);
  table->is_software |= row->adapter.is_software;
}

static void add_run(lap_frame_table *table, const lap_capture_row *row) {
  add_adapter(table, row);
  if (table->run_count++) {
    lap_warn(&table->warnings, "several_runs", 1,
             "The file holds several runs, whose frames are taken together. Their segments and "
             "viewports stay apart.");
    return;
  }
  table->target = row->run.target;
  table->started_utc = row->run.started_utc;
  table->detail = row->run.detail;
  table->browser = row->run.browser;
  table->renderer = row->run.renderer;
}

static void add_clock(lap_frame_table *table, const lap_clock_facts *clock) {
  // The step can only shrink as more timestamps are seen, so the last row is the best.
  if (clock->step_ns) table->clock_step_ns = clock->step_ns;
  lap_warn(&table->warnings, "clock_reset", clock->resets > 0,
           "The GPU's clock jumped. Passes that spanned a jump are untimed.");
  lap_warn(&table->warnings, "clock_rate", clock->wrong_rate,
           "The GPU's clock disagrees with the CPU's, so its times may be in another unit. Trust "
           "only their shares.");
}

static void add_clock_sync(lap_table_builder *builder, const lap_capture_row *row) {
  const uint64_t key =
      lap_hash_mix(lap_hash_mix(0, (uint64_t)row->segment << 32 | row->sync.device),
                   (uint64_t)row->sync.from_ns);
  uint32_t index = builder->uncertainties_ns.count;
  if (!lap_index_find(&builder->stretch_index, key, &index))
    builder->failed |= !LAP_APPEND(builder->uncertainties_ns, 0) ||
                       !lap_index_add(&builder->stretch_index, key, index);
  if (index < builder->uncertainties_ns.count)
    builder->uncertainties_ns.items[index] = row->sync.uncertainty_ns;
}

static void add_surface(lap_frame_table *table, int64_t width, int64_t height) {
  if (width * height <= table->surface_width * table->surface_height) return;
  table->surface_width = width;
  table->surface_height = height;
}

static void add_notice(lap_frame_table *table, lap_str code, lap_str text) {
  table->keeps_only_spikes |= lap_str_is(code, LAP_SPIKES_CODE);
  lap_warn(&table->warnings, code.data, code.size > 0, "%s", text.data);
}

static void add_frame_graph(lap_text *graphs, lap_str row) {
  enum { MOST_BYTES = 8 << 20 };
  if (graphs->size + row.size > MOST_BYTES) return;
  lap_text_put_char(graphs, graphs->size ? ',' : '[');
  lap_text_append(graphs, row);
}

void lap_table_builder_add(lap_table_builder *builder, const lap_capture_row *row) {
  lap_frame_table *table = builder->table;
  switch (row->type) {
  case LAP_CAPTURE_FRAME: add_frame(builder, row); break;
  case LAP_CAPTURE_GAP: add_gap(builder, row); break;
  case LAP_CAPTURE_SAMPLES: add_samples(builder, &row->frame); break;
  case LAP_CAPTURE_MEMORY: add_memory(builder, &row->frame); break;
  case LAP_CAPTURE_DRAWS: replace_draws(builder, &row->frame); break;
  case LAP_CAPTURE_RUN: add_run(table, row); break;
  case LAP_CAPTURE_DEVICE: add_adapter(table, row); break;
  case LAP_CAPTURE_CLOCK: add_clock(table, &row->clock); break;
  case LAP_CAPTURE_CLOCK_SYNC: add_clock_sync(builder, row); break;
  case LAP_CAPTURE_SURFACE: add_surface(table, row->surface.width, row->surface.height); break;
  case LAP_CAPTURE_SIDE_FILE: table->side_file_count++; break;
  case LAP_CAPTURE_RENAME: KEEP(builder, renames, row->rename); break;
  case LAP_CAPTURE_GPU_STATE: KEEP(builder, gpu_states, row->gpu_state); break;
  case LAP_CAPTURE_FRAME_GRAPH: add_frame_graph(&table->frame_graphs, row->source); break;
  case LAP_CAPTURE_NOTICE:
    add_notice(table, lap_frame_table_name(table, row->notice.code),
               lap_frame_table_name(table, row->notice.text));
    break;
  case LAP_CAPTURE_ERROR:
    builder->failed |=
        !lap_program_errors_add(&table->errors, row->error.kind,
                                lap_frame_table_name(table, row->error.message), row->error.count);
    break;
  default: break;
  }
}

// The first frame of a recording is split. If that is the program's only run, it has to count.
static void count_lone_runs(lap_frame_table *table) {
  LAP_EACH (const lap_table_frame, frame, table->frames)
    if (LAP_IS_MEASURED(frame) && frame->has_gpu_work) return;
  LAP_EACH (lap_table_frame, frame, table->frames)
    frame->split &= !frame->run_ns || table->gaps.count;
}

bool lap_table_builder_finish(lap_table_builder *builder) {
  lap_frame_table *table = builder->table;
  count_lone_runs(table);
  LAP_EACH (const int64_t, uncertainty_ns, builder->uncertainties_ns)
    table->alignment_ns = LAP_MAX(table->alignment_ns, *uncertainty_ns);
  if (table->frame_graphs.size) lap_text_put_char(&table->frame_graphs, ']');
  LAP_RELEASE(builder->part_places);
  LAP_RELEASE(builder->uncertainties_ns);
  lap_index_free(&builder->stretch_index);
  return !builder->failed && !table->frame_graphs.failed && !table->warnings.failed;
}
