// What the files that read a capture's rows share. Texts are ids of the builder's strings.
#ifndef LAP_ENGINE_IMPORT_CAPTURE_READING_H
#define LAP_ENGINE_IMPORT_CAPTURE_READING_H

#include "base/json_value.h"
#include "base/units.h"
#include "engine/import/gpu_placement.h"
#include "engine/import/reader.h"

typedef struct {
  lap_builder *builder;
  lap_text scratch;
  uint32_t run_count;
  bool lacks_end;
  int64_t run_budget_ns;
  lap_gpu_placement gpu;
  lap_named_files *files;
  lap_index viewport_names; // by process and viewport id

  uint32_t process_id; // of the row in hand
  int64_t frame_start_ns;
  uint32_t frame_thread;
} lap_capture_reading;

static inline uint32_t string(lap_capture_reading *work, const char *text) {
  return lap_builder_string(work->builder, lap_str_of(text));
}

static inline uint32_t text_of(lap_capture_reading *work, lap_json_value value) {
  return lap_builder_string(work->builder, value.type == LAP_JSON_NUMBER
                                               ? value.source
                                               : lap_json_str(value, &work->scratch));
}

static inline uint32_t text_at(lap_capture_reading *work, lap_json_value object, const char *key) {
  return text_of(work, lap_json_get(object, key));
}

// Times are bounded so that no sum of three overflows.
static inline int64_t time_of(lap_json_value number, int scale) {
  const int64_t time_ns = lap_json_scaled(number, scale, LAP_UNKNOWN_NS);
  return time_ns > INT64_MAX / 4 || time_ns < INT64_MIN / 4 ? LAP_UNKNOWN_NS : time_ns;
}

static inline int64_t time_at(lap_json_value object, const char *key, int scale) {
  return time_of(lap_json_get(object, key), scale);
}

static inline uint32_t joined(lap_capture_reading *work, uint32_t first, const char *between,
                              uint32_t second) {
  const lap_texts *strings = &work->builder->trace->strings;
  lap_text_set(&work->scratch, lap_texts_get(strings, first));
  if (first && second) lap_text_put(&work->scratch, between);
  lap_text_append(&work->scratch, lap_texts_get(strings, second));
  return lap_builder_string(work->builder, lap_text_view(&work->scratch));
}

static inline uint32_t thread(lap_capture_reading *work, uint32_t id) {
  return lap_builder_thread(work->builder, work->process_id, id);
}

static inline uint32_t gpu_thread(lap_capture_reading *work, lap_json_value owner) {
  const uint32_t device = text_at(work, owner, "device");
  return thread(work, joined(work, string(work, "gpu"), " ", device ? device : string(work, "1")));
}

static inline uint32_t site(lap_capture_reading *work, uint32_t name, const char *category,
                            uint32_t group, uint32_t classification) {
  return lap_builder_site(work->builder,
                          (lap_site){{name, string(work, category), group, classification}});
}

static inline void warn(const lap_capture_reading *work, const char *code, const char *text) {
  lap_warn(&work->builder->trace->warnings, code, 1, "%s", text);
}

// segments.c
uint32_t lap_run_prefix(lap_capture_reading *work);
void lap_choose_segment(lap_capture_reading *work, lap_json_value row);
void lap_read_segment_row(lap_capture_reading *work, lap_json_value row);
uint32_t lap_viewport_name(lap_capture_reading *work, lap_json_value pass);

// frames.c
void lap_read_frame_row(lap_capture_reading *work, lap_json_value row);
void lap_read_gap_row(lap_capture_reading *work, lap_json_value row);

#endif
