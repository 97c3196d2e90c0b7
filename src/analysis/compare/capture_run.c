// A capture's measured frames after the warm-up, and its gaps, as batches.
#include "analysis/compare/estimate.h"
#include "analysis/report/report.h"

#include <math.h>

enum {
  LEAST_WARM_UP = 2,
  MOST_WARM_UP = 120,
  LEAST_BATCH_FRAMES = 4,
  MOST_EXAMPLES = 1000,
  MOST_DRAWN_SERIES = 2000
};
enum { FRAME_TOTAL, GPU_TOTAL, CPU_TOTAL, TOTAL_COUNT }; // the first series

typedef struct {
  lap_run *run;
  const lap_summary *summary;
  const lap_frame_table *table;
  lap_stretches stretches;
  lap_series_places totals, parts[LAP_SIDE_COUNT], viewports[LAP_SIDE_COUNT];
  uint32_t batch, next_observation;
  double part_frames[LAP_SIDE_COUNT][LAP_MOST_BATCHES];
  uint32_t example_count, example; // the second is of the current frame, or UINT32_MAX
  bool has_memory;
} reading;

static void add_gaps_before(reading *work, uint32_t frame, uint32_t *next, int64_t *warm_up_left) {
  for (; *next < work->summary->gaps.count; ++*next) {
    const uint32_t index = work->summary->gaps.items[*next];
    const lap_gap_totals *gap = lap_summary_gap(work->summary, index);
    if (gap->next_frame > frame) return;
    warm_up_left[gap->segment] -= (int64_t)gap->frames;
    if (warm_up_left[gap->segment] >= 0) {
      work->run->warm_up_count += gap->measured;
    } else if (gap->measured) {
      work->run->used_count += gap->measured;
      work->has_memory &=
          LAP_APPEND(work->stretches, (lap_stretch){index, true, gap->measured}) != 0;
    }
  }
}

static bool choose_stretches(reading *work, int64_t warm_up_frames) {
  const lap_summary *summary = work->summary;
  int64_t *warm_up_left = calloc(work->table->segments.count + 1, sizeof *warm_up_left);
  if (!warm_up_left) return false;
  LAP_EACH (const lap_segment_summary, segment, summary->segments) {
    const uint64_t count = segment->frames.total;
    warm_up_left[segment->segment] =
        warm_up_frames >= 0
            ? warm_up_frames
            : (int64_t)LAP_MIN(LAP_MIN(LAP_MAX(count / 10, LEAST_WARM_UP), MOST_WARM_UP),
                               count / 3);
  }
  uint32_t next_gap = 0;
  LAP_EACH (const uint32_t, index, summary->chosen) {
    add_gaps_before(work, *index, &next_gap, warm_up_left);
    const lap_table_frame *frame = lap_summary_frame(summary, *index);
    const bool is_warm_up = warm_up_left[frame->segment]-- > 0;
    if (frame->partial) continue;
    work->run->warm_up_count += is_warm_up && !frame->split;
    work->run->used_count += !is_warm_up && !frame->split;
    work->has_memory &=
        is_warm_up || LAP_APPEND(work->stretches, (lap_stretch){*index, false, !frame->split});
  }
  add_gaps_before(work, UINT32_MAX, &next_gap, warm_up_left);
  free(warm_up_left);
  return work->has_memory;
}

static void add(reading *work, lap_series *series, double sum_ns, double weight) {
  work->has_memory &= series != NULL;
  if (!series) return;
  series->batches.items[work->batch].sum_ns += sum_ns;
  series->batches.items[work->batch].weight += weight;
  if (work->example == UINT32_MAX || series->kind == LAP_SERIES_VIEWPORT ||
      series - work->run->series.items >= MOST_DRAWN_SERIES)
    return;
  if (!LAP_RESERVE(series->examples_ns, work->example_count)) {
    work->has_memory = false;
    return;
  }
  series->examples_ns.count = work->example_count;
  series->examples_ns.items[work->example] = (float)sum_ns;
}

static void add_parts(reading *work, lap_side side, lap_part_run parts, uint64_t frame_count) {
  work->part_frames[side][work->batch] += (double)frame_count;
  for (uint32_t i = 0; frame_count && i < parts.count; i++) {
    const lap_part *part = &work->table->parts.items[parts.first + i];
    lap_series *series =
        lap_run_series(work->run, &work->parts[side], lap_frame_table_name(work->table, part->name),
                       LAP_SERIES_PART, side);
    add(work, series, (double)part->duration_ns, 0);
    if (series) series->calls += part->calls;
  }
}

static void add_readings(reading *work, const lap_viewport_totals *viewport, lap_side side,
                         double sum_ns, uint64_t count) {
  if (!count) return;
  const lap_str name =
      lap_frame_table_name(work->table, viewport->name ? viewport->name : viewport->id);
  add(work, lap_run_series(work->run, &work->viewports[side], name, LAP_SERIES_VIEWPORT, side),
      sum_ns, (double)count);
}

static void add_frame(reading *work, uint32_t index) {
  const lap_frame_table *table = work->table;
  const lap_table_frame *frame = &table->frames.items[index];
  add(work, &work->run->series.items[FRAME_TOTAL], (double)frame->frame_ns, 1);
  for (lap_side side = 0; side < LAP_SIDE_COUNT; side++) {
    const bool has_total = frame->total_ns[side] != LAP_UNKNOWN_NS;
    lap_series *total = &work->run->series.items[GPU_TOTAL + side];
    add(work, total, has_total ? (double)frame->total_ns[side] : 0, has_total);
    if (!has_total && work->example < total->examples_ns.count)
      total->examples_ns.items[work->example] = NAN;
    add_parts(work, side, frame->parts[side], lap_frame_has_times(frame, side));
  }
  for (; !table->gaps.count && work->next_observation < table->observations.count;
       work->next_observation++) {
    const lap_table_observation *seen = &table->observations.items[work->next_observation];
    if (seen->frame > index) break;
    for (lap_side side = 0; seen->frame == index && side < LAP_SIDE_COUNT; side++)
      add_readings(work, &table->viewports.items[seen->viewport], side,
                   (double)seen->reading_ns[side], seen->reading_ns[side] > 0);
  }
}

static void add_gap(reading *work, const lap_gap_totals *gap) {
  add(work, &work->run->series.items[FRAME_TOTAL], gap->measured_ns, (double)gap->measured);
  for (lap_side side = 0; side < LAP_SIDE_COUNT; side++) {
    add(work, &work->run->series.items[GPU_TOTAL + side], gap->total_ns[side],
        (double)gap->total_frames[side]);
    add_parts(work, side, gap->parts[side], lap_gap_part_frames(gap, side));
  }
}

// A gap cannot be divided, so a capture with gaps may have fewer batches than it could fill.
static void fill_batches(reading *work) {
  const uint64_t count = work->run->used_count;
  const uint64_t batch_count =
      count < LAP_LEAST_FRAMES ? 1 : LAP_MIN(count / LEAST_BATCH_FRAMES, LAP_MOST_BATCHES);
  work->example_count = work->table->gaps.count ? 0 : (uint32_t)LAP_MIN(count, MOST_EXAMPLES);
  uint64_t done = 0, batch_start = 0, examples_done = 0;
  LAP_EACH (const lap_stretch, each, work->stretches) {
    if (!each->frame_count) continue;
    if (done * batch_count / count > batch_start * batch_count / count &&
        LAP_MIN(done - batch_start, count - done) * batch_count * 2 >= count) {
      work->batch++;
      batch_start = done;
    }
    // The golden ratio keeps the examples from falling into step with a pass that comes and goes.
    const double place =
        ((double)examples_done + fmod((double)examples_done * 0.618034, 1)) * (double)count;
    const bool is_example =
        examples_done < work->example_count && (double)(done + 1) * work->example_count > place;
    work->example = is_example ? (uint32_t)examples_done++ : UINT32_MAX;
    if (each->is_gap)
      add_gap(work, lap_summary_gap(work->summary, each->index));
    else
      add_frame(work, each->index);
    done += each->frame_count;
  }
}

static void finish_series(reading *work, lap_series *series) {
  series->batches.count = work->batch + 1;
  if (series->kind != LAP_SERIES_PART) return;
  double frame_count = 0;
  for (uint32_t i = 0; i < series->batches.count; i++)
    frame_count += series->batches.items[i].weight = work->part_frames[series->side][i];
  series->calls /= frame_count;
  const lap_series *busy = &work->run->series.items[GPU_TOTAL];
  for (uint32_t i = 0; series->side == LAP_SIDE_GPU && i < series->examples_ns.count; i++)
    if (isnan(busy->examples_ns.items[i])) series->examples_ns.items[i] = NAN;
}

// The kept frames are no fair sample. What is known of the whole run is a histogram and sums.
static void describe_spiky_run(reading *work) {
  lap_series *frames = &work->run->series.items[FRAME_TOTAL];
  for (uint32_t i = 0; i < MOST_EXAMPLES; i++)
    work->has_memory &=
        LAP_APPEND(frames->examples_ns,
                   (float)lap_distribution_at_ns(&work->summary->frame_times,
                                                 (2 * i + 1) * (500000 / MOST_EXAMPLES))) != 0;
  LAP_EACH (const lap_viewport_totals, viewport, work->summary->viewports)
    for (lap_side side = 0; side < LAP_SIDE_COUNT; side++)
      add_readings(work, viewport, side, viewport->readings[side].sum_ns,
                   viewport->readings[side].count);
}

// How much more the batches differ than the jitter from frame to frame explains.
static double unsteadiness_of(const reading *work, int total) {
  const lap_batches *batches = &work->run->series.items[total].batches;
  const double mean_ns = lap_batches_value(batches);
  if (!(mean_ns > 0) || batches->count < LAP_LEAST_BATCHES) return NAN;
  double jitter = 0, step_count = 0, spread = 0;
  int64_t before_ns = LAP_UNKNOWN_NS;
  LAP_EACH (const lap_stretch, each, work->stretches) {
    if (work->table->gaps.count) break;
    const lap_table_frame *frame = &work->table->frames.items[each->index];
    const int64_t time_ns =
        total == FRAME_TOTAL ? frame->frame_ns : frame->total_ns[total - GPU_TOTAL];
    if (time_ns == LAP_UNKNOWN_NS || frame->split) continue;
    if (before_ns != LAP_UNKNOWN_NS)
      jitter += pow((double)(time_ns - before_ns) / mean_ns, 2) / 2, step_count++;
    before_ns = time_ns;
  }
  lap_batches usual = *batches;
  lap_drop_bursts(&usual);
  const double usual_ns = lap_batches_value(&usual);
  double count = 0;
  for (uint32_t i = 0; i < usual.count; i++) {
    const lap_batch *batch = &usual.items[i];
    if (!(batch->weight > 0)) continue;
    spread += pow(batch->sum_ns / batch->weight / usual_ns - 1, 2) -
              jitter / fmax(step_count, 1) / batch->weight;
    count++;
  }
  return sqrt(fmax(spread / count, 0));
}

static void copy_facts(lap_run *run, const lap_summary *summary) {
  const lap_frame_table *table = summary->table;
  lap_text size = {0};
  int64_t width = table->surface_width, height = table->surface_height;
  LAP_EACH (const lap_viewport_totals, viewport, summary->viewports)
    if ((double)viewport->width * (double)viewport->height > (double)width * (double)height)
      width = viewport->width, height = viewport->height;
  if (width > 0) lap_text_printf(&size, "%lld×%lld", (long long)width, (long long)height);
  const lap_str facts[LAP_FACT_COUNT] = {
      lap_frame_table_name(table, table->adapter), lap_text_view(&size),
      lap_frame_table_name(table, table->detail), lap_frame_table_name(table, table->browser),
      lap_frame_table_name(table, table->renderer)};
  for (lap_fact fact = 0; fact < LAP_FACT_COUNT; fact++)
    run->facts[fact] = lap_strings_intern(&run->names, facts[fact]);
  lap_text_free(&size);
  lap_warnings_copy(&run->warnings, &summary->warnings);
}

// A game's viewports have GPU readings in place of timed passes.
static double timed_share_of(const reading *work) {
  LAP_EACH (const lap_series, series, work->run->series)
    if (series->kind == LAP_SERIES_VIEWPORT && series->side == LAP_SIDE_GPU) return 1;
  uint64_t timed = 0, untimed = 0;
  LAP_EACH (const lap_stretch, each, work->stretches) {
    if (each->is_gap) {
      const lap_gap_totals *gap = lap_summary_gap(work->summary, each->index);
      timed += gap->total_frames[LAP_SIDE_GPU];
      for (int status = LAP_GPU_DROPPED; status < LAP_GPU_STATUS_COUNT; status++)
        untimed += gap->by_gpu_status[status];
      continue;
    }
    const lap_table_frame *frame = lap_summary_frame(work->summary, each->index);
    const bool is_timed = lap_frame_has_times(frame, LAP_SIDE_GPU) && !frame->bad_stamps;
    timed += is_timed;
    untimed += !is_timed && (frame->has_gpu_work || frame->gpu_status != LAP_GPU_NONE);
  }
  return timed ? (double)timed / (double)(timed + untimed) : 0;
}

static bool copy_health(lap_run *run, const lap_summary *summary) {
  const lap_frame_table *table = summary->table;
  bool has_memory = true;
  run->gpu_clock_mhz = summary->gpu_state.clock_mhz.mean;
  run->gpu_memory_clock_mhz = summary->gpu_state.memory_clock_mhz.mean;
  LAP_EACH (const lap_program_error, error, table->errors)
    has_memory &= lap_program_errors_add(&run->errors, error->kind, lap_text_view(&error->message),
                                         error->count) != NULL;
  run->has_scope_starts = table->has_scope_starts;
  LAP_EACH (const lap_nesting, nesting, table->nestings) {
    const lap_string_id outer =
        lap_strings_intern(&run->names, lap_frame_table_name(table, nesting->outer));
    const lap_string_id inner =
        lap_strings_intern(&run->names, lap_frame_table_name(table, nesting->inner));
    has_memory &= LAP_APPEND(run->nestings, (lap_nesting){outer, inner}) != 0;
  }
  LAP_EACH (const lap_rename, rename, table->renames) {
    const lap_string_id name =
        lap_strings_intern(&run->names, lap_frame_table_name(table, rename->name));
    const lap_string_id former =
        lap_strings_intern(&run->names, lap_frame_table_name(table, rename->former));
    has_memory &= LAP_APPEND(run->renames, (lap_rename){name, former}) != 0;
  }
  return has_memory;
}

static bool copy_hitches(lap_run *run, const lap_summary *summary) {
  lap_text words = {0};
  bool has_memory = true;
  LAP_EACH (const lap_hitch, hitch, summary->hitches) {
    if (hitch->frames == hitch->startup_frames) continue;
    lap_cause mean = hitch->sum;
    mean.bytes /= hitch->frames;
    lap_text_clear(&words);
    lap_report_cause(&words, summary->table, &mean);
    has_memory &= !words.failed &&
                  LAP_APPEND(run->hitches,
                             (lap_run_hitch){lap_strings_intern(&run->names, lap_text_view(&words)),
                                             hitch->frames - hitch->startup_frames,
                                             hitch->sum.duration_ns - hitch->startup_ns});
  }
  lap_text_free(&words);
  return has_memory;
}

bool lap_run_of_capture(lap_run *run, const lap_summary *summary, int64_t warm_up_frames) {
  static const char *const TOTAL_NAMES[] = {"frame time", "GPU busy", "CPU callbacks"};
  reading work = {.run = run, .summary = summary, .table = summary->table, .has_memory = true};
  run->per = LAP_PER_FRAME;
  run->is_software = summary->table->is_software;
  run->partial_or_split_count = summary->frames.total - lap_measured_count(&summary->frames);
  copy_facts(run, summary);
  work.has_memory = copy_health(run, summary) && copy_hitches(run, summary);
  for (int total = 0; total < TOTAL_COUNT; total++)
    work.has_memory &=
        lap_run_series(run, &work.totals, lap_str_of(TOTAL_NAMES[total]), LAP_SERIES_TOTAL,
                       total == FRAME_TOTAL ? LAP_SIDE_COUNT : (lap_side)(total - GPU_TOTAL)) !=
        NULL;
  work.has_memory = work.has_memory && choose_stretches(&work, warm_up_frames);
  if (work.has_memory && run->used_count) {
    fill_batches(&work);
    if (work.table->gaps.count) describe_spiky_run(&work);
    LAP_EACH (lap_series, series, run->series)
      if (work.has_memory) finish_series(&work, series);
    work.has_memory = work.has_memory &&
                      lap_find_stalls(run, summary, &work.stretches, work.parts) &&
                      lap_run_add_counters(run, summary, &work.stretches);
    run->timed_share = timed_share_of(&work);
    run->whole_ns = lap_batches_value(&run->series.items[FRAME_TOTAL].batches);
    const double of_gpu = unsteadiness_of(&work, GPU_TOTAL);
    run->unsteadiness = fmax(isnan(of_gpu) ? unsteadiness_of(&work, FRAME_TOTAL) : of_gpu, 0);
  }
  free(work.stretches.items);
  free(work.totals.items);
  for (lap_side side = 0; side < LAP_SIDE_COUNT; side++) {
    free(work.parts[side].items);
    free(work.viewports[side].items);
  }
  return work.has_memory;
}
