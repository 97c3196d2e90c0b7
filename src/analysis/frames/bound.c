// What limits the frame rate.
#include "analysis/frames/summary.h"

#include <math.h>

#define RATE_TOLERANCE 0.03
#define HEADROOM 0.9       // work that fills more of a refresh is what sets the pace
#define LIMITING_SHARE 0.5 // work that fills less of a frame does not explain it

#define CAPPED_SHARE 0.1 // a loop that skips ticks for more of a frame sets its own pace
#define NEAR_MEDIAN 1.25
#define MOST_LONG_SHARE 0.1 // of the frames, for those to count as exceptions

// 0 if the frame time is no display's.
static double display_rate_hz(int64_t frame_ns) {
  static const double RATES_HZ[] = {30, 50, 60, 72, 75, 90, 100, 120, 144, 165, 240, 360};
  for (size_t i = 0; i < LAP_COUNT_OF(RATES_HZ); i++)
    if (fabs((double)frame_ns * RATES_HZ[i] / 1e9 - 1) <= RATE_TOLERANCE) return RATES_HZ[i];
  return 0;
}

static void put_evidence(lap_text *text, const char *what, double work_ns, double frame_ns) {
  if (isnan(work_ns))
    lap_text_printf(text, "%s is unknown", what);
  else if (work_ns > frame_ns) // as with several devices, or means over different frames
    lap_text_printf(text, "%s is %.2f ms (all of it)", what, work_ns / 1e6);
  else
    lap_text_printf(text, "%s is %.2f ms (%.0f%%)", what, work_ns / 1e6, 100 * work_ns / frame_ns);
}

// A run has none, as the pauses between runs are left out.
static double mean_idle_ns(const lap_summary *summary) {
  if (summary->runs.count && !lap_summary_is_by_interval(summary)) return 0;
  double idle_ns = 0;
  LAP_EACH (const uint32_t, index, summary->measured)
    idle_ns += (double)lap_summary_frame(summary, *index)->idle_ns;
  return lap_ratio(idle_ns, summary->measured.count);
}

// The mean time that callbacks spent in calls which wait for the GPU, such as WebGL's readPixels.
static double mean_wait_ns(const lap_summary *summary) {
  double wait_ns = 0;
  LAP_EACH (const uint32_t, index, summary->measured) {
    const lap_part_run run = lap_summary_frame(summary, *index)->evidence;
    for (uint32_t i = run.first; i < run.first + run.count; i++) {
      const lap_cause *cause = &summary->table->causes.items[i];
      if (cause->kind == LAP_CAUSE_READBACK && cause->site == LAP_IN_CALLBACK)
        wait_ns += (double)cause->duration_ns;
    }
  }
  return lap_ratio(wait_ns, summary->measured.count);
}

static double long_frame_share(const lap_summary *summary) {
  double count = 0;
  LAP_EACH (const uint32_t, index, summary->measured)
    count += (double)lap_summary_frame(summary, *index)->frame_ns >
             NEAR_MEDIAN * (double)summary->frames.p50_ns;
  return lap_ratio(count, summary->measured.count);
}

static double display_wait_ns(const lap_wait_summary *waits) {
  return waits->mean_ns[LAP_WAIT_ACQUIRE] + waits->mean_ns[LAP_WAIT_PRESENT];
}

static double all_waits_ns(const lap_wait_summary *waits) {
  return waits->mean_ns[LAP_WAIT_GPU] + display_wait_ns(waits);
}

// A driver may spin while it waits, and a scope may hold the waits, so those are taken out of both.
static double time_outside_waits_ns(const lap_summary *summary, double largest_scope_ns) {
  const double waits_ns = all_waits_ns(&summary->waits);
  const double running_ns =
      isnan(summary->waits.running_ns)
          ? NAN
          : fmin(summary->waits.running_ns, summary->frames.mean_ns - waits_ns);
  const double work_ns = fmax(running_ns, largest_scope_ns - waits_ns);
  return work_ns < 0 ? 0 : work_ns;
}

// For a frame that neither the CPU's work nor the GPU's explains.
static void judge_by_waits(lap_summary *summary) {
  const double frame_ns = summary->frames.mean_ns;
  if (display_wait_ns(&summary->waits) >= LIMITING_SHARE * frame_ns) {
    summary->bound = LAP_BOUND_PACED;
    lap_text_printf(&summary->verdict, "Paced by the display or the window system at %.1f fps",
                    1e9 / frame_ns);
  } else if (summary->waits.mean_ns[LAP_WAIT_GPU] >= LIMITING_SHARE * frame_ns) {
    lap_text_put(&summary->verdict, "Bound by waits for the GPU that the timed passes do not fill");
  } else if (all_waits_ns(&summary->waits) >= LIMITING_SHARE * frame_ns / 2) {
    lap_text_put(&summary->verdict, "Bound by no one thing");
  } else {
    lap_text_put(&summary->verdict,
                 "Bound by the program, whose presenting thread sleeps or waits for other threads");
  }
}

void lap_judge_bound(lap_summary *summary) {
  lap_text *text = &summary->verdict;
  lap_text_truncate(text, 0);
  summary->bound = LAP_BOUND_UNKNOWN;
  const double frame_ns = lap_summary_usual_ns(summary);
  if (!(frame_ns > 0)) {
    lap_text_put(text, "What limits the frame rate is unknown: there is no whole frame.");
    return;
  }
  const lap_side_summary *cpu = &summary->sides[LAP_SIDE_CPU];
  // Scopes are inclusive, so with no total the largest one is all that is certain.
  const bool by_waits = summary->waits.is_known;
  const bool by_largest_scope = isnan(cpu->mean_total_ns) && cpu->parts.count && !by_waits;
  const double largest_ns = cpu->parts.count ? cpu->parts.items[0].mean_ns : NAN;
  const double timed_ns = by_waits           ? time_outside_waits_ns(summary, largest_ns)
                          : by_largest_scope ? largest_ns
                                             : cpu->mean_total_ns;
  const double gpu_ns = summary->sides[LAP_SIDE_GPU].mean_total_ns;
  // Samples also cover timers and handlers. But a call that waits for the GPU is sampled as busy,
  // so they do not outweigh a GPU that explains the frame.
  const double sampled_ns = summary->activity.frame_busy_ns;
  const bool by_samples = sampled_ns >= LIMITING_SHARE * frame_ns &&
                          !(timed_ns >= LIMITING_SHARE * frame_ns) &&
                          !(gpu_ns >= LIMITING_SHARE * frame_ns);
  // A callback that waits for the GPU would always outlast it.
  const double wait_ns = summary->table->lacks_gpu_starts && gpu_ns >= LIMITING_SHARE * frame_ns
                             ? mean_wait_ns(summary)
                             : 0;
  const double cpu_ns = by_samples ? sampled_ns : timed_ns - wait_ns;
  const double work_ns = fmax(fmax(cpu_ns, gpu_ns), 0);
  const double rate_hz = summary->by_bursts ? 0 : display_rate_hz(summary->frames.p50_ns);
  // 30 fps is more often a 60 Hz display whose every second refresh is missed.
  const double refresh_ns = 1e9 / fmax(rate_hz, 60);
  const bool is_steady = frame_ns < NEAR_MEDIAN * (double)summary->frames.p50_ns;
  const bool knows_gpu = !isnan(gpu_ns);
  const bool hardly_waits = by_waits && all_waits_ns(&summary->waits) < (frame_ns - work_ns) / 2;
  const bool is_rate_by_chance = hardly_waits && cpu_ns + gpu_ns >= HEADROOM * frame_ns;

  if (summary->latency.keeps_growing) {
    summary->bound = LAP_BOUND_GPU;
    lap_text_put(text, "GPU-bound, and falling behind");
  } else if (mean_idle_ns(summary) >= CAPPED_SHARE * frame_ns && work_ns < HEADROOM * frame_ns &&
             !by_samples) {
    summary->bound = LAP_BOUND_PACED;
    lap_text_printf(text, "Paced by the program at %.1f %s", 1e9 / frame_ns,
                    summary->runs.count ? "runs a second" : "fps");
  } else if (rate_hz > 0 && is_steady && work_ns < HEADROOM * refresh_ns &&
             (knows_gpu || rate_hz >= 60) && !is_rate_by_chance) {
    summary->bound = LAP_BOUND_PACED;
    if (hardly_waits)
      lap_text_printf(text, "Paced by the program at %.1f fps", 1e9 / frame_ns);
    else
      lap_text_printf(text, "Paced by the display at %.0f Hz", rate_hz);
  } else if (by_largest_scope && gpu_ns >= LIMITING_SHARE * frame_ns && cpu_ns > gpu_ns) {
    // A scope is wall time, so it may be the wait for that very GPU work.
    summary->bound = gpu_ns >= HEADROOM * frame_ns ? LAP_BOUND_GPU : LAP_BOUND_UNKNOWN;
    lap_text_put(text, summary->bound
                           ? "GPU-bound"
                           : "GPU-bound if the largest scope waits for the GPU, else CPU-bound");
  } else if (work_ns >= LIMITING_SHARE * frame_ns) {
    summary->bound = work_ns == gpu_ns ? LAP_BOUND_GPU : LAP_BOUND_CPU;
    lap_text_put(text, summary->bound == LAP_BOUND_GPU ? "GPU-bound" : "CPU-bound");
  } else if (rate_hz >= 60 && !is_steady && long_frame_share(summary) <= MOST_LONG_SHARE) {
    summary->bound = LAP_BOUND_PACED;
    lap_text_printf(text, "Paced by the %s at %.0f Hz, between long frames that raise the mean",
                    by_waits && all_waits_ns(&summary->waits) < (refresh_ns - work_ns) / 2
                        ? "program"
                        : "display",
                    rate_hz);
  } else if (by_waits) {
    judge_by_waits(summary);
  } else {
    lap_text_put(
        text,
        summary->by_bursts
            ? "Bound by the program's own timers or waits, or by CPU work that is not measured"
            : "Bound by something that is not measured, such as compositing, other tasks or "
              "waiting");
  }
  lap_text_printf(text, ": of a %.2f ms %s, ", frame_ns / 1e6, lap_summary_usual_name(summary));
  put_evidence(text, summary->viewports.count ? "GPU time per frame" : "GPU time", gpu_ns,
               frame_ns);
  lap_text_put(text, " and ");
  put_evidence(text,
               by_samples         ? "CPU time by samples"
               : by_waits         ? "CPU time outside waits"
               : by_largest_scope ? "the largest CPU scope"
               : wait_ns > 0      ? "CPU time without waits for the GPU"
                                  : "CPU time",
               cpu_ns, frame_ns);
  lap_text_put_char(text, '.');
  if (by_waits)
    lap_text_printf(text,
                    " The program waits %.2f ms for the GPU, %.2f ms to acquire an image and %.2f "
                    "ms to present it.",
                    summary->waits.mean_ns[LAP_WAIT_GPU] / 1e6,
                    summary->waits.mean_ns[LAP_WAIT_ACQUIRE] / 1e6,
                    summary->waits.mean_ns[LAP_WAIT_PRESENT] / 1e6);
}
