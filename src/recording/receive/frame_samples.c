#include "recording/receive/frame_samples.h"

#include "base/decimal.h"
#include "base/words.h"
#include "capture/format.h"
#include "capture/write/rows.h"

#define TITLE_PREFIX "gpulap "
#define LEAST_CAUSE_NS (3 * LAP_MS_NS)
enum { MOST_WAITING_FRAMES = 4096 };

void lap_frame_samples_free(lap_frame_samples *samples) {
  LAP_EACH (lap_long_frame, frame, samples->waiting) LAP_RELEASE(frame->stretches);
  LAP_RELEASE(samples->waiting);
  lap_text_free(&samples->profile_json);
  lap_sampled_profile_free(&samples->profile);
}

void lap_frame_samples_add_frame(lap_frame_samples *samples, const lap_frame *frame) {
  const int64_t frame_ns = frame->end_ns - frame->start_ns;
  if (frame->partial || frame_ns - frame->idle_ns <= frame->budget_ns ||
      samples->waiting.count == MOST_WAITING_FRAMES)
    return;
  lap_long_frame kept = {
      .engine_frame = frame->engine_frame, .start_ns = frame->start_ns, .end_ns = frame->end_ns};
  LAP_EACH (const lap_cause, cause, frame->causes)
    if (cause->site < LAP_IN_QUEUE && cause->kind != LAP_CAUSE_SCRIPT) {
      const int64_t from_ns = LAP_MAX(cause->start_ns, frame->start_ns);
      (void)LAP_APPEND(kept.stretches,
                       (lap_frame_stretch){from_ns, from_ns + cause->duration_ns, true});
    }
  LAP_EACH (const lap_cpu_span, span, frame->spans)
    LAP_EACH (const lap_part, callback, frame->cpu_parts)
      if (callback->name == span->name)
        (void)LAP_APPEND(
            kept.stretches,
            (lap_frame_stretch){span->start_ns, span->start_ns + span->duration_ns, false});
  // While a frame waits for the GPU, the callbacks of later frames run. They are not its tasks.
  const int64_t done_ns =
      frame->submit_times.count && frame->latency_ns
          ? frame->submit_times.items[frame->submit_times.count - 1].began_ns + frame->latency_ns
          : frame->start_ns;
  kept.is_burst = frame->source == LAP_FRAME_BURST;
  kept.has_tasks = done_ns < frame->end_ns - LEAST_CAUSE_NS ||
                   (kept.is_burst && frame->latency_ns < frame_ns / 2);
  if (!LAP_APPEND(samples->waiting, kept)) LAP_RELEASE(kept.stretches);
}

void lap_frame_samples_add_profile(lap_frame_samples *samples, lap_json_value params) {
  lap_text scratch = {0};
  const lap_str title = lap_json_str(lap_json_get(params, "title"), &scratch);
  const lap_json_value profile = lap_json_get(params, "profile");
  int64_t from_ns;
  if (lap_str_starts_with(title, TITLE_PREFIX) &&
      lap_decimal_parse(lap_str_from(title, sizeof TITLE_PREFIX - 1), 6, &from_ns) &&
      from_ns >= 0 && from_ns < LAP_FURTHEST_MOMENT_NS) {
    const double length_us = lap_json_real(lap_json_get(profile, "endTime")) -
                             lap_json_real(lap_json_get(profile, "startTime"));
    samples->from_ns = from_ns;
    samples->to_ns =
        from_ns + (length_us > 0 && length_us < 1e12 ? (int64_t)length_us * LAP_US_NS : 0);
    lap_text_set(&samples->profile_json, profile.source);
  }
  lap_text_free(&scratch);
}

static void read_profile(lap_frame_samples *samples, lap_built_scripts *scripts) {
  if (!samples->profile_json.size) return;
  lap_text named = {0};
  lap_put_with_source_names(&named, scripts, lap_text_view(&samples->profile_json));
  const lap_json_type type = named.failed ? LAP_JSON_ABSENT : LAP_JSON_OBJECT;
  lap_sampled_profile_free(&samples->profile);
  lap_sampled_profile_read(&samples->profile, (lap_json_value){type, lap_text_view(&named)},
                           samples->from_ns);
  lap_text_free(&named);
  lap_text_free(&samples->profile_json);
}

// The time of a sample that was spent at `site`, and that the probe has not explained.
static int64_t time_at_ns(const lap_long_frame *frame, const lap_profile_sample *sample,
                          lap_cause_site site) {
  const int64_t from_ns = LAP_MAX(sample->from_ns, frame->start_ns);
  const int64_t to_ns = LAP_MIN(sample->to_ns, frame->end_ns);
  // It must have been taken where its time is charged, as a late sample says nothing of the past.
  int64_t free_ns = from_ns;
  LAP_EACH (const lap_frame_stretch, stretch, frame->stretches) {
    if (stretch->to_ns < sample->to_ns) free_ns = LAP_MAX(free_ns, stretch->to_ns);
    if (sample->to_ns <= stretch->from_ns || sample->to_ns > stretch->to_ns) continue;
    if (stretch->is_explained || site != LAP_IN_CALLBACK) return 0;
    return LAP_MAX(to_ns - LAP_MAX(free_ns, stretch->from_ns), 0);
  }
  return site == LAP_IN_TASK ? LAP_MAX(to_ns - free_ns, 0) : 0;
}

static void add_cause(lap_causes *causes, lap_cause cause) {
  if (cause.duration_ns >= LEAST_CAUSE_NS) (void)LAP_APPEND(*causes, cause);
}

static void find_causes(lap_sampled_profile *profile, const lap_long_frame *frame,
                        lap_cause_site site, lap_causes *causes) {
  int64_t sums_ns[LAP_CAUSE_KIND_COUNT] = {0};
  const lap_profile_sample *all = profile->samples.items;
  uint32_t at;
  LAP_BISECT(at, profile->samples.count, all[at].to_ns <= frame->start_ns);
  for (; at < profile->samples.count && all[at].from_ns < frame->end_ns; at++) {
    const int64_t own_ns = time_at_ns(frame, &all[at], site);
    const lap_cause_kind kind = profile->nodes.items[all[at].node].kind;
    sums_ns[kind] += own_ns;
    if (own_ns && kind == LAP_CAUSE_SCRIPT) lap_profile_add_time(profile, all[at].node, own_ns);
  }
  add_cause(causes,
            lap_profile_take_script(profile, site, site == LAP_IN_CALLBACK || frame->is_burst));
  for (lap_cause_kind kind = LAP_CAUSE_GC; kind <= LAP_CAUSE_LAYOUT; kind++)
    add_cause(causes, (lap_cause){.kind = kind, .site = site, .duration_ns = sums_ns[kind]});
}

void lap_frame_samples_write(lap_frame_samples *samples, lap_built_scripts *scripts,
                             uint32_t segment, lap_text *rows) {
  uint32_t kept = 0;
  lap_causes causes = {0};
  LAP_EACH (lap_long_frame, frame, samples->waiting) {
    const int64_t middle_ns = frame->start_ns + (frame->end_ns - frame->start_ns) / 2;
    if (middle_ns > samples->to_ns) {
      samples->waiting.items[kept++] = *frame;
      continue;
    }
    causes.count = 0;
    if (middle_ns >= samples->from_ns) {
      read_profile(samples, scripts);
      find_causes(&samples->profile, frame, LAP_IN_CALLBACK, &causes);
      if (frame->has_tasks) find_causes(&samples->profile, frame, LAP_IN_TASK, &causes);
    }
    if (causes.count)
      lap_row_samples(rows, segment, frame->engine_frame, &causes, &samples->profile.names);
    LAP_RELEASE(frame->stretches);
  }
  samples->waiting.count = kept;
  free(causes.items);
}
