#include "base/hash.h"
#include "base/utf8.h"
#include "viewer/answers/state.h"

int64_t lap_asked_int(const lap_asking *ask, const char *key, int64_t least, int64_t most,
                      int64_t fallback) {
  const int64_t value = lap_json_scaled(lap_json_get(ask->request, key), 0, fallback);
  return LAP_MAX(least, LAP_MIN(value, most));
}

lap_view_range lap_asked_range(const lap_asking *ask) {
  const int64_t from_ns =
      lap_asked_int(ask, "from", -LAP_ZOOM_MOST_NS, LAP_ZOOM_MOST_NS - 1,
                    lap_zoom_time(&ask->view->zoom, ask->view->trace->origin_ns));
  return (lap_view_range){
      from_ns, lap_asked_int(ask, "to", from_ns + 1, LAP_ZOOM_MOST_NS, ask->view->end_ns)};
}

const lap_zoom_lane *lap_asked_lane(lap_asking *ask) {
  const int64_t lane = lap_asked_int(ask, "lane", -1, UINT32_MAX, -1);
  if (lane >= 0 && lane < ask->view->zoom.lanes.count) return &ask->view->zoom.lanes.items[lane];
  ask->error = "There is no such lane.";
  return NULL;
}

void lap_put_words(lap_asking *ask, const void *words, size_t size_bytes) {
  lap_text_append(&ask->words, (lap_str){words, size_bytes});
}

void lap_put_csv(lap_asking *ask, lap_text *csv) {
  if (csv->failed) ask->error = LAP_VIEW_NO_MEMORY;
  lap_json_put_str(&ask->json, "csv", lap_text_view(csv));
  lap_text_free(csv);
}

void lap_put_label(lap_asking *ask, const char *key, lap_str label) {
  char cut[LAP_VIEW_LABEL_BYTES + 3];
  if (label.size > LAP_VIEW_LABEL_BYTES) {
    const size_t size = lap_utf8_prefix(label, LAP_VIEW_LABEL_BYTES).size;
    memcpy(cut, label.data, size);
    for (size_t i = 0; i < 3; i++) cut[size + i] = "…"[i];
    label = (lap_str){cut, size + 3};
  }
  lap_json_put_str(&ask->json, key, label);
}

bool lap_asked_flag(const lap_asking *ask, const char *key) {
  return lap_json_is_true(lap_json_get(ask->request, key));
}

lap_str lap_key_label(lap_asking *ask, uint32_t by, uint32_t key) {
  lap_text_clear(&ask->scratch);
  if (by == LAP_BY_FUNCTION)
    lap_put_function_label(&ask->view->functions, key, &ask->scratch);
  else
    lap_trace_put_label(ask->view->trace, (lap_dimension)by, key, &ask->scratch);
  return lap_text_view(&ask->scratch);
}

lap_keys lap_view_keys(const lap_functions *functions, lap_kind kind, uint32_t by) {
  return by == LAP_BY_FUNCTION ? lap_function_keys(functions, kind)
                               : lap_trace_keys(functions->trace, (lap_dimension)by);
}

uint32_t lap_view_key_count(const lap_functions *functions, uint32_t by) {
  return by == LAP_BY_FUNCTION ? functions->key_count
                               : lap_trace_key_count(functions->trace, (lap_dimension)by);
}

const char *lap_view_dimension_name(uint32_t by) {
  return by == LAP_BY_FUNCTION ? LAP_FUNCTION_WORD : lap_dimension_name((lap_dimension)by);
}

int64_t lap_span_argument(const lap_view *view, const lap_zoom_node *span, const char *category,
                          const char *key) {
  if (!lap_str_is(lap_site_text(view->trace, span->site, LAP_BY_CATEGORY), category)) return -1;
  uint32_t id = (uint32_t)lap_zoom_field(&view->zoom, span->row, LAP_FIELD_ARGUMENTS);
  lap_text scratch = {0};
  lap_json_value arguments;
  lap_json_parse(lap_arguments_text(view->trace, &id, &scratch), &arguments, &(lap_json_fault){0});
  const int64_t number = lap_json_scaled(lap_json_get(arguments, key), 0, -1);
  lap_text_free(&scratch);
  return number;
}

int64_t lap_label_id(lap_str label) {
  return (int64_t)(lap_hash_bytes(label.data, label.size) >> 11); // a double holds it
}

static int folded(char c) {
  return c >= 'A' && c <= 'Z' ? c | 0x20 : c;
}

bool lap_text_contains(lap_str text, lap_str part) {
  for (size_t at = 0; at + part.size <= text.size; at++) {
    size_t same = 0;
    while (same < part.size && folded(text.data[at + same]) == folded(part.data[same])) same++;
    if (same == part.size) return true;
  }
  return false;
}

int64_t lap_view_clock_ns(const lap_view *view, int64_t time_ns) {
  int64_t sum_ns;
  if (!__builtin_add_overflow(view->zoom.origin_ns, time_ns, &sum_ns)) return sum_ns;
  return time_ns < 0 ? INT64_MIN : INT64_MAX;
}
