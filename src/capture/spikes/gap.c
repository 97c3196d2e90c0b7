// Adds frames to a gap, by the rules that a report applies to frame rows.
#include "capture/spikes/gap.h"

// These keep a row small, and its counts within what readers hold.
enum { MOST_KEYS = 4096, MOST_CALLS = 1 << 30 };

void lap_gap_free(lap_gap *gap) {
  LAP_RELEASE(gap->histogram);
  lap_strings_free(&gap->keys);
  LAP_RELEASE(gap->sums);
  lap_text_free(&gap->key);
}

static bool add_to_histogram(lap_gap *gap, int64_t frame_ns) {
  const int64_t rounded_ns = lap_to_three_digits(frame_ns);
  uint32_t at;
  LAP_BISECT(at, gap->histogram.count, gap->histogram.items[at].frame_ns < rounded_ns);
  if (at == gap->histogram.count || gap->histogram.items[at].frame_ns != rounded_ns) {
    if (!LAP_APPEND(gap->histogram, (lap_gap_bin){0})) return false;
    lap_gap_bin *bin = &gap->histogram.items[at];
    memmove(bin + 1, bin, (gap->histogram.count - 1 - at) * sizeof *bin);
    *bin = (lap_gap_bin){rounded_ns, 0};
  }
  gap->histogram.items[at].count++;
  return true;
}

// Returns NULL if memory runs out.
static lap_gap_sum *sum_of(lap_gap *gap, lap_str key) {
  const lap_string_id id = lap_strings_intern(&gap->keys, key);
  if (!id || !LAP_RESERVE(gap->sums, id + 1)) return NULL;
  gap->sums.count = LAP_MAX(gap->sums.count, id + 1);
  gap->totals.is_full |= id >= MOST_KEYS;
  return &gap->sums.items[id];
}

static lap_gap_sum *sum_named(lap_gap *gap, char kind, lap_str name) {
  lap_text_clear(&gap->key);
  lap_text_put_char(&gap->key, kind);
  lap_text_append(&gap->key, name);
  return gap->key.failed ? NULL : sum_of(gap, lap_text_view(&gap->key));
}

static bool add_part(lap_gap *gap, lap_gap_sum *sum, lap_digest_part part) {
  if (!sum) return false;
  sum->part.calls += part.calls;
  sum->part.passes += part.passes;
  sum->part.duration_ns += (uint64_t)part.duration_ns;
  gap->totals.is_full |= sum->part.calls >= MOST_CALLS;
  return true;
}

static bool add_measured(lap_gap *gap, const lap_frame_digest *digest, int64_t frame_ns) {
  lap_gap_frame_sums *totals = &gap->totals;
  totals->measured_ns += (uint64_t)frame_ns;
  totals->over_budget += frame_ns > digest->frame.budget_ns;
  if (!gap->histogram.count || frame_ns > totals->max_ns) {
    totals->max_ns = frame_ns;
    totals->max_engine_frame = digest->frame.engine_frame;
  }
  const int64_t callbacks_ns = lap_frame_callbacks_ns(&digest->frame);
  if (callbacks_ns != LAP_UNKNOWN_NS)
    totals->callback_frames++, totals->callbacks_ns += (uint64_t)callbacks_ns;
  if (digest->busy_ns != LAP_UNKNOWN_NS)
    totals->timed_frames++, totals->busy_ns += (uint64_t)digest->busy_ns;
  uint32_t key_start = 0;
  LAP_EACH (const lap_digest_part, part, digest->parts) {
    const lap_str key = {digest->keys.data + key_start, part->key_end - key_start};
    if (!add_part(gap, sum_of(gap, key), *part)) return false;
    key_start = part->key_end;
  }
  return add_to_histogram(gap, frame_ns);
}

static bool add_marker(lap_gap *gap, const lap_frame *frame, lap_str name) {
  lap_gap_sum *sum = sum_named(gap, LAP_KEY_MARKER, name);
  if (!sum) return false;
  sum->marker.frames++;
  if (!LAP_IS_MEASURED(frame)) return true;
  sum->marker.measured++;
  sum->marker.measured_ns += (uint64_t)(frame->end_ns - frame->start_ns);
  sum->marker.over_budget += frame->end_ns - frame->start_ns > frame->budget_ns;
  return true;
}

static bool add_counter(lap_gap *gap, lap_str name, double value) {
  if (value - value != 0) return true; // a frame's row gives it as null
  lap_gap_sum *sum = sum_named(gap, LAP_KEY_COUNTER, name);
  if (!sum) return false;
  sum->counter.max = sum->counter.frames++ ? LAP_MAX(sum->counter.max, value) : value;
  sum->counter.total += value;
  return true;
}

static void add_reading(lap_gap_readings *readings, int64_t reading_ns, bool was_requested) {
  if (reading_ns <= 0) return;
  readings->count++;
  readings->sum_ns += (uint64_t)reading_ns;
  readings->max_ns = LAP_MAX(readings->max_ns, reading_ns);
  readings->requested_count += was_requested;
  readings->requested_sum_ns += was_requested ? (uint64_t)reading_ns : 0;
}

static bool add_observation(lap_gap *gap, const lap_viewport_reading *seen) {
  lap_gap_sum *sum = sum_named(
      gap, LAP_KEY_VIEWPORT, (lap_str){(const char *)&seen->viewport_id, sizeof seen->viewport_id});
  if (!sum) return false;
  sum->viewport.observations++;
  sum->viewport.draws_requested += seen->draw_requested != 0;
  sum->viewport.width = seen->width;
  sum->viewport.height = seen->height;
  add_reading(&sum->viewport.cpu, seen->cpu_ns, seen->draw_requested);
  add_reading(&sum->viewport.gpu, seen->gpu_ns, seen->draw_requested);
  return true;
}

static bool add_events(lap_gap *gap, const lap_frame *frame) {
  const lap_strings *strings = frame->cpu_names;
  const double still_count = lap_frame_still_count(frame);
  bool has_memory =
      !(still_count > 0) || (add_marker(gap, frame, LAP_STR(LAP_STILL_MARKER)) &&
                             add_counter(gap, LAP_STR(LAP_STILL_COUNTER), still_count));
  LAP_EACH (const lap_string_id, marker, frame->markers) {
    const lap_str name = lap_strings_get(strings, *marker);
    if (!lap_is_derived_marker(name)) has_memory &= add_marker(gap, frame, name);
  }
  LAP_EACH (const lap_counter, counter, frame->counters) {
    const lap_str name = lap_strings_get(strings, counter->name);
    if (!lap_str_is(name, LAP_STILL_COUNTER)) has_memory &= add_counter(gap, name, counter->value);
  }
  for (uint32_t kind = 0; kind < frame->count_kinds; kind++)
    if (lap_frame_gives_count(frame, kind))
      has_memory &= add_counter(gap, lap_str_of(lap_count_names[kind]), frame->counts[kind]);
  LAP_EACH (const lap_viewport_reading, seen, frame->observations)
    has_memory &= add_observation(gap, seen);
  return has_memory;
}

bool lap_gap_add(lap_gap *gap, const lap_frame_digest *digest) {
  lap_gap_frame_sums *totals = &gap->totals;
  const lap_frame *frame = &digest->frame;
  const int64_t frame_ns = frame->end_ns - frame->start_ns;
  if (totals->frames++ == 0) {
    totals->segment = frame->segment;
    totals->engine_frame = frame->engine_frame;
    totals->start_ns = frame->start_ns + frame->clock_offset_ns;
    totals->budget_ns = frame->budget_ns;
  }
  totals->end_ns = frame->end_ns + frame->clock_offset_ns;
  totals->duration_ns += (uint64_t)frame_ns;
  totals->partial += frame->partial;
  totals->split += !frame->partial && frame->split;
  totals->bursts += frame->source == LAP_FRAME_BURST;
  totals->by_gpu_status[frame->gpu_status]++;
  totals->bad_stamps += digest->bad_stamps;
  totals->own_query_passes += digest->own_query_passes;
  totals->estimated_frames += digest->has_estimates;
  return (!LAP_IS_MEASURED(frame) || add_measured(gap, digest, frame_ns)) && add_events(gap, frame);
}
