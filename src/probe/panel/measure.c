#include "probe/panel/measure.h"

#include "base/statistics.h"

#define PREPARING_NS 25e7
#define NO_FRAME_NS 2e9
// Enough to keep the GPU fed while word of a finished frame travels back.
enum { MOST_FRAMES_IN_FLIGHT = 4, LEAST_FRAMES_IN_PHASE = 2 };

static bool is_known(double value) {
  return value == value;
} // NOLINT(misc-redundant-expression): false for NAN

static uint32_t runs_of(const lap_measure *measure) {
  return measure->options.is_passive ? lap_recorder_frames_opened(measure->recorder)
                                     : measure->run_count;
}

static void enter_phase(lap_measure *measure, lap_measure_phase phase, double now_ns) {
  const uint32_t next_frame = lap_recorder_frames_opened(measure->recorder);
  measure->phase = phase;
  measure->phase_began_ns = now_ns;
  measure->phase_first_run = runs_of(measure);
  lap_recorder_set_splitting(measure->recorder, phase == LAP_PHASE_SHARES ? LAP_SPLIT_ALWAYS
                                                : phase == LAP_PHASE_OFF  ? LAP_SPLIT_SOMETIMES
                                                                          : LAP_SPLIT_NEVER);
  if (phase == LAP_PHASE_MEASURING) {
    measure->first_measured_frame = next_frame;
    measure->first_measured_run = measure->run_count;
  }
  if ((phase == LAP_PHASE_DRAINING || phase == LAP_PHASE_OFF) && measure->end_frame == UINT32_MAX) {
    measure->end_frame = next_frame;
    lap_frames_interrupted(measure->recorder, (int64_t)now_ns);
  }
}

void lap_measure_begin(lap_measure *measure, lap_recorder *recorder,
                       const lap_measure_options *options, double now_ns) {
  // Frames of an abandoned measurement may still be on their way.
  const uint32_t first_frame = measure->next_frame < measure->end_frame
                                   ? measure->first_frame
                                   : lap_recorder_frames_opened(recorder);
  *measure = (lap_measure){.recorder = recorder,
                           .options = *options,
                           .last_run_ns = now_ns,
                           .first_frame = first_frame,
                           .first_measured_frame = UINT32_MAX,
                           .end_frame = UINT32_MAX};
  if (options->duration_ns <= 0) measure->options.duration_ns = 1e9;
  if (options->dt_ns <= 0) measure->options.dt_ns = lap_recorder_tick_interval(recorder) * 1e6;
  if (measure->options.dt_ns <= 0) measure->options.dt_ns = 1e9 / 60;
  lap_frames_interrupted(recorder, (int64_t)now_ns);
  lap_recorder_set_detail(recorder, options->detail);
  enter_phase(measure, options->detail == LAP_DETAIL_PASS ? LAP_PHASE_WARM_UP : LAP_PHASE_SHARES,
              now_ns);
}

lap_measure_action lap_measure_step(lap_measure *measure, bool has_frame, double now_ns) {
  const double phase_ns =
      measure->phase == LAP_PHASE_MEASURING ? measure->options.duration_ns : PREPARING_NS;
  if (measure->phase != LAP_PHASE_DRAINING && now_ns - measure->phase_began_ns >= phase_ns &&
      runs_of(measure) - measure->phase_first_run >= LEAST_FRAMES_IN_PHASE)
    enter_phase(measure, measure->phase + 1, now_ns);
  if (measure->phase == LAP_PHASE_DRAINING) {
    lap_recorder_hurry(measure->recorder);
    return measure->done_count == measure->run_count && measure->next_frame >= measure->end_frame
               ? LAP_MEASURE_FINISHED
               : LAP_MEASURE_WAIT;
  }
  if (measure->run_count - measure->done_count >= MOST_FRAMES_IN_FLIGHT) return LAP_MEASURE_WAIT;
  if (measure->options.is_passive && measure->run_count != runs_of(measure)) {
    measure->run_count = runs_of(measure);
    measure->done_count = measure->run_count - 1;
    lap_measure_frame_done(measure, now_ns);
  } else if (has_frame && !measure->options.is_passive) {
    if (measure->run_count++ == 0) measure->phase_began_ns = now_ns;
    measure->last_run_ns = now_ns;
    return LAP_MEASURE_RUN_FRAME;
  }
  return now_ns - measure->last_run_ns > NO_FRAME_NS ? LAP_MEASURE_NO_FRAME : LAP_MEASURE_WAIT;
}

void lap_measure_frame_done(lap_measure *measure, double now_ns) {
  measure->last_run_ns = measure->last_done_ns = now_ns;
  if (++measure->done_count <= measure->first_measured_run || measure->phase < LAP_PHASE_MEASURING)
    measure->first_done_ns = now_ns;
}

bool lap_measure_take(lap_measure *measure, const lap_frame *frame, const lap_strings *strings) {
  if (frame->index < measure->first_frame || frame->index >= measure->end_frame) return false;
  measure->next_frame = frame->index + 1;
  if (measure->phase == LAP_PHASE_OFF || frame->index < measure->first_measured_frame ||
      frame->split)
    return true;
  lap_tally_frame(measure->sides, &measure->names, frame, strings);
  if (frame->gpu_status == LAP_GPU_COMPLETE)
    (void)LAP_APPEND(measure->busy_times_ns, lap_frame_busy_ns(frame));
  return true;
}

void lap_measure_json(lap_measure *measure, lap_text *out) {
  lap_tally *gpu = &measure->sides[LAP_LIVE_GPU];
  const lap_tally *cpu = &measure->sides[LAP_LIVE_CPU];
  const uint32_t frame_count = measure->run_count - measure->first_measured_run;
  int64_t *times_ns = measure->busy_times_ns.items;
  const uint32_t timed_count = measure->busy_times_ns.count;
  lap_sort_ns(times_ns, timed_count);
  const int64_t median_ns = lap_percentile_ns(times_ns, timed_count, 50);

  lap_json_writer json = {.out = out};
  lap_json_open_object(&json, NULL);
  lap_json_put_int(&json, "frames", frame_count);
  lap_json_put_int(&json, "timedFrames", timed_count);
  lap_json_put_string(&json, "detail", lap_detail_names[measure->options.detail]);
  if (!measure->options.is_passive)
    lap_json_put_double(&json, "dt", measure->options.dt_ns / 1e9, 18);
  lap_json_put_double(&json, "wall",
                      (measure->last_done_ns - measure->first_done_ns) / 1e6 / frame_count, 6);
  if (cpu->frame_count) lap_json_put_double(&json, "cpu", cpu->own_ns / 1e6 / cpu->frame_count, 6);
  if (timed_count) {
    lap_json_open_object(&json, "gpu");
    lap_json_put_ms(&json, "median", median_ns);
    lap_json_put_ms(&json, "p10", lap_percentile_ns(times_ns, timed_count, 10));
    lap_json_put_ms(&json, "p90", lap_percentile_ns(times_ns, timed_count, 90));
    lap_json_close_object(&json);
  }
  lap_json_open_array(&json, "parts");
  lap_tally_rank(gpu, UINT32_MAX, false);
  LAP_EACH (const lap_tally_part, part, gpu->parts) {
    lap_json_open_object(&json, NULL);
    lap_json_put_str(&json, "name", lap_strings_get(&measure->names.strings, part->name));
    lap_json_put_double(
        &json, "ms", gpu->own_ns > 0 ? lap_ns_to_ms(median_ns) * part->own_ns / gpu->own_ns : 0, 6);
    lap_json_put_double(&json, "calls", (double)part->calls / gpu->frame_count, 3);
    lap_json_close_object(&json);
  }
  lap_json_close_array(&json);
  lap_json_close_object(&json);
}

void lap_measure_end(lap_measure *measure, double now_ns) {
  if (measure->phase == LAP_PHASE_OFF) return;
  enter_phase(measure, LAP_PHASE_OFF, now_ns);
  lap_kept_names_free(&measure->names);
  LAP_RELEASE(measure->sides[LAP_LIVE_GPU].parts);
  LAP_RELEASE(measure->sides[LAP_LIVE_CPU].parts);
  LAP_RELEASE(measure->busy_times_ns);
}

void lap_measure_put_totals(lap_text *text, const lap_measured_totals *totals) {
  lap_text_printf(text, "measured %.0f frames ", totals->frames);
  if (is_known(totals->dt_ms))
    lap_text_printf(text, "back to back, %.2fms of scene time apart\n", totals->dt_ms);
  else
    lap_text_put(text, "as the program paced them\n");
  if (is_known(totals->median_ms))
    lap_text_printf(text, "gpu %.2fms (%.2f to %.2f)", totals->median_ms, totals->p10_ms,
                    totals->p90_ms);
  else
    lap_text_put(text, "gpu not timed");
  lap_text_printf(text, " · a frame every %.2fms", totals->wall_ms);
  if (is_known(totals->cpu_ms)) lap_text_printf(text, " · cpu %.2fms", totals->cpu_ms);
}
