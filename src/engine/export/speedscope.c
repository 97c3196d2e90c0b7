// speedscope wants strict nesting, so each tier of each thread is a profile. Its frames are sites.
#include "base/sort.h"
#include "base/version.h"
#include "engine/export/export.h"

typedef struct {
  int64_t start_ns, end_ns;
  uint32_t tier, frame; // a site, or for a sample its stack
} entry;

typedef LAP_ARRAY(entry) entries;

static inline bool is_on_lower_tier(const entry *a, const entry *b) {
  return a->tier < b->tier;
}
LAP_DEFINE_SORT(sort_by_tier, entry, is_on_lower_tier)

static void put_event(lap_json_writer *json, const char *type, uint32_t site, int64_t time_ns) {
  lap_json_open_object(json, NULL);
  lap_json_put_string(json, "type", type);
  lap_json_put_int(json, "frame", site);
  lap_json_put_int(json, "at", time_ns);
  lap_json_close_object(json);
}

// The front of `spans` serves as the stack of open ones.
static void put_events(lap_exporter *exporter, entry *spans, size_t count) {
  lap_json_writer *json = &exporter->json;
  lap_json_open_array(json, "events");
  for (size_t i = 0, open = 0; i <= count && lap_export_flush(exporter); i++) {
    for (; open && (i == count || spans[open - 1].end_ns <= spans[i].start_ns); open--)
      put_event(json, "C", spans[open - 1].frame, spans[open - 1].end_ns);
    if (i == count) break;
    put_event(json, "O", spans[i].frame, spans[i].start_ns);
    spans[open++] = spans[i];
  }
  lap_json_close_array(json);
}

// Samples follow each other, so an empty stack fills the time in which there was none.
static int64_t hole_before(const entry *samples, size_t index) {
  int64_t hole_ns;
  return index && !__builtin_sub_overflow(samples[index].start_ns, samples[index - 1].end_ns,
                                          &hole_ns)
             ? LAP_MAX(hole_ns, 0)
             : 0;
}

static void put_samples(lap_exporter *exporter, const entry *samples, size_t count) {
  lap_json_writer *json = &exporter->json;
  LAP_ARRAY(uint32_t) path = {0};
  lap_json_open_array(json, "samples");
  for (size_t i = 0; i < count && lap_export_flush(exporter); i++) {
    if (hole_before(samples, i)) lap_json_put_raw(json, NULL, LAP_STR("[]"));
    for (const lap_stack_frame *frame = lap_trace_frame(exporter->trace, samples[i].frame); frame;
         frame = lap_trace_frame(exporter->trace, frame->parent))
      exporter->failed |= !LAP_APPEND(path, frame->site);
    lap_json_open_array(json, NULL);
    while (path.count) lap_json_put_int(json, NULL, path.items[--path.count]);
    lap_json_close_array(json);
  }
  lap_json_close_array(json);
  lap_json_open_array(json, "weights");
  for (size_t i = 0; i < count && lap_export_flush(exporter); i++) {
    if (hole_before(samples, i)) lap_json_put_int(json, NULL, hole_before(samples, i));
    lap_json_put_int(json, NULL, samples[i].end_ns - samples[i].start_ns);
  }
  lap_json_close_array(json);
  free(path.items);
}

static void put_thread(lap_exporter *exporter, lap_kind kind, uint32_t thread, entries *rows) {
  lap_json_writer *json = &exporter->json;
  static const char *const UNITS[LAP_UNIT_KINDS] = {"nanoseconds", "none", "bytes"};
  exporter->failed |= !sort_by_tier(rows->items, rows->count);
  for (uint32_t first = 0, end = 0; first < rows->count; first = end) {
    const entry head = rows->items[first];
    int64_t end_ns = head.end_ns;
    for (; end < rows->count && rows->items[end].tier == head.tier; end++)
      end_ns = LAP_MAX(end_ns, rows->items[end].end_ns);
    lap_export_label(exporter, LAP_BY_THREAD, thread);
    if (kind != LAP_KIND_SYNC) lap_text_printf(&exporter->scratch, " %s", lap_kind_name(kind));
    if (head.tier) lap_text_printf(&exporter->scratch, " tier %u", head.tier);
    lap_json_open_object(json, NULL);
    lap_json_put_string(json, "type", kind == LAP_KIND_SAMPLES ? "sampled" : "evented");
    lap_json_put_str(json, "name", lap_text_view(&exporter->scratch));
    lap_json_put_str(json, "gpulap_thread", lap_export_label(exporter, LAP_BY_THREAD, thread));
    lap_json_put_string(json, "gpulap_kind", lap_kind_name(kind));
    lap_json_put_string(json, "unit", UNITS[lap_trace_unit(exporter->trace)]);
    lap_json_put_int(json, "startValue", head.start_ns);
    lap_json_put_int(json, "endValue", end_ns);
    if (kind == LAP_KIND_SAMPLES)
      put_samples(exporter, rows->items + first, end - first);
    else
      put_events(exporter, rows->items + first, end - first);
    lap_json_close_object(json);
  }
  rows->count = 0;
}

static void put_profiles(lap_exporter *exporter, lap_kind kind) {
  entries rows = {0};
  uint32_t thread = 0;
  lap_exported_row row;
  for (lap_row_walk walk = {.kind = kind}; lap_export_next(exporter, &walk, &row);
       thread = row.lane->thread) {
    if (rows.count && row.lane->thread != thread) put_thread(exporter, kind, thread, &rows);
    exporter->failed |=
        !LAP_APPEND(rows, (entry){row.start_ns, row.end_ns, row.lane->tier,
                                  kind == LAP_KIND_SAMPLES ? (uint32_t)row.value : row.site});
  }
  if (rows.count) put_thread(exporter, kind, thread, &rows);
  free(rows.items);
}

void lap_export_speedscope(lap_exporter *exporter) {
  lap_json_writer *json = &exporter->json;
  lap_json_open_object(json, NULL);
  lap_json_put_string(json, "$schema", "https://www.speedscope.app/file-format-schema.json");
  lap_json_put_string(json, "exporter", "gpulap " LAP_VERSION);
  if (!lap_trace_has_timeline(exporter->trace))
    lap_json_put_string(json, LAP_WEIGHTS_KEY, lap_unit_name(lap_trace_unit(exporter->trace)));
  lap_json_open_array(json, "profiles");
  put_profiles(exporter, LAP_KIND_SYNC);
  put_profiles(exporter, LAP_KIND_SAMPLES);
  put_profiles(exporter, LAP_KIND_ASYNC);
  lap_json_close_array(json);
  lap_json_open_object(json, "shared");
  lap_json_open_array(json, "frames");
  for (uint32_t site = 0; site < exporter->trace->sites.count && lap_export_flush(exporter);
       site++) {
    const lap_str url = lap_site_text(exporter->trace, site, LAP_BY_GROUP);
    lap_json_open_object(json, NULL);
    lap_json_put_str(json, "name", lap_site_text(exporter->trace, site, LAP_BY_NAME));
    if (url.size &&
        lap_str_is(lap_site_text(exporter->trace, site, LAP_BY_CLASSIFICATION), "function"))
      lap_json_put_str(json, "file", url);
    lap_json_close_object(json);
  }
  lap_json_close_array(json);
  lap_json_close_object(json);
  lap_json_close_object(json);
  lap_json_end_line(json);
}
