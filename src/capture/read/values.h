// What the decoder's files share: checked readers of single values, and each other's entry points.
#ifndef LAP_CAPTURE_READ_VALUES_H
#define LAP_CAPTURE_READ_VALUES_H

#include "base/json_value.h"
#include "capture/format.h"
#include "capture/read/decoder.h"

#define LAP_DECODER_KEEP(decoder, array, ...) ((decoder)->failed |= !LAP_APPEND(array, __VA_ARGS__))

// Each check takes a number as lap_json_scaled gives it, with LAP_UNKNOWN_NS for none.
static inline int64_t lap_checked_duration_ns(int64_t ns) {
  return ns < 0 || ns > LAP_LONGEST_DURATION_NS ? LAP_UNKNOWN_NS : ns;
}

static inline int64_t lap_checked_moment_ns(int64_t ns) {
  return ns < -LAP_FURTHEST_MOMENT_NS || ns > LAP_FURTHEST_MOMENT_NS ? LAP_UNKNOWN_NS : ns;
}

// A count that is negative or absent is `fallback`. The upper bound keeps sums from overflowing.
static inline uint32_t lap_checked_count(int64_t count, uint32_t fallback) {
  return count < 0 ? fallback : (uint32_t)LAP_MIN(count, INT32_MAX);
}

// `scale` is the power of ten that turns the number into nanoseconds: 6 for milliseconds.
static inline int64_t lap_decode_duration_ns(lap_json_value number, int scale) {
  return lap_checked_duration_ns(lap_json_scaled(number, scale, LAP_UNKNOWN_NS));
}

static inline int64_t lap_decode_moment_ns(lap_json_value number, int scale) {
  return lap_checked_moment_ns(lap_json_scaled(number, scale, LAP_UNKNOWN_NS));
}

static inline uint32_t lap_decode_count(lap_json_value number, uint32_t fallback) {
  return lap_checked_count(lap_json_scaled(number, 0, LAP_UNKNOWN_NS), fallback);
}

// A number of triangles or bytes; 0 if it is negative or absent.
static inline double lap_decode_amount(lap_json_value number) {
  const int64_t amount = lap_json_scaled(number, 0, 0);
  return (double)LAP_MAX(amount, 0);
}

// A string's text, or a number's digits.
static inline lap_str lap_decode_scalar(lap_decoder *decoder, lap_json_value value) {
  return value.type == LAP_JSON_NUMBER ? value.source : lap_json_str(value, &decoder->scratch);
}

static inline lap_string_id lap_decode_name(lap_decoder *decoder, lap_json_value value) {
  return lap_strings_intern(decoder->names, lap_decode_scalar(decoder, value));
}

static inline lap_string_id lap_decode_name_at(lap_decoder *decoder, lap_json_value object,
                                               const char *key) {
  return lap_decode_name(decoder, lap_json_get(object, key));
}

// The row's own budget, else the run's, else the default.
static inline int64_t lap_settled_budget_ns(const lap_decoder *decoder, int64_t own_ns) {
  return own_ns > 0                   ? own_ns
         : decoder->run_budget_ns > 0 ? decoder->run_budget_ns
                                      : LAP_DEFAULT_BUDGET_NS;
}

// The index of the string among `count` names, or `count`.
static inline unsigned lap_decode_choice(lap_json_value string, const char *const *names,
                                         unsigned count) {
  unsigned index = 0;
  while (index < count && !lap_json_is(string, names[index])) index++;
  return index;
}

// frame_row.c. It uses nothing of the earlier rows, so the frame's budget is its own or unknown,
// and its segment and its readings' viewports are their ids' names. False if the row has no usable
// time.
bool lap_decode_frame(lap_decoder *decoder, lap_shape *shape);
// gap_row.c. It warns and returns false if the row is unusable.
bool lap_decode_gap(lap_decoder *decoder, lap_json_value row);

// cause_rows.c. Each fills the members of the row's frame that it has.
void lap_decode_causes(lap_decoder *decoder, lap_json_value evidence);
void lap_decode_samples(lap_decoder *decoder, lap_json_value row);
void lap_decode_memory(lap_decoder *decoder, lap_json_value row);

// draws_row.c
void lap_decode_draws(lap_decoder *decoder, lap_json_value row);

// definition_rows.c
void lap_decode_run(lap_decoder *decoder, lap_json_value row);
void lap_decode_adapter(lap_decoder *decoder, lap_json_value adapter);
void lap_decode_segment(lap_decoder *decoder, lap_json_value row);
// Adds the frame's readings of viewport timers.
void lap_decode_readings(lap_decoder *decoder, lap_json_value render_passes);
// The number of frames that a capture_end row counts.
int64_t lap_decode_frames_written(lap_json_value row);
// The name that stands for the id of a segment or a viewport.
lap_string_id lap_decode_id(lap_decoder *decoder, lap_json_value id);
// Each returns the index of an entry in the decoder's lists, and adds the entry if it is new.
uint32_t lap_segment_index(lap_decoder *decoder, lap_string_id id);
uint32_t lap_viewport_index(lap_decoder *decoder, uint32_t segment, lap_string_id id);
// A thread's id, as lap_cpu_span holds it.
int64_t lap_decode_thread_id(lap_decoder *decoder, lap_json_value id);

static inline uint32_t lap_decode_segment_id(lap_decoder *decoder, lap_json_value id) {
  return lap_segment_index(decoder, lap_decode_id(decoder, id));
}

// In the segment of the current row.
static inline uint32_t lap_decode_viewport_id(lap_decoder *decoder, lap_json_value id) {
  return lap_viewport_index(decoder, decoder->row.segment, lap_decode_id(decoder, id));
}

#endif
