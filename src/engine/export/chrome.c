// Strict Chrome JSON, one event a line. Viewers want whole numbers for ids, and spans of a thread
// that nest, so other ids are renumbered and each further tier becomes a thread of its own.
#include "base/base64.h"
#include "base/decimal.h"
#include "base/hash.h"
#include "base/version.h"
#include "engine/export/export.h"
#include "engine/export/strict_arguments.h"
#include "engine/import/reader.h"
#include "engine/import/real_text.h"

typedef struct {
  lap_exporter *exporter;
  const lap_trace *trace;
  lap_json_writer *json;
  lap_cursor arguments;
  int64_t *process_ids, *thread_ids;
  int64_t next_id;
  uint64_t unclosed_count;
  lap_index further_threads; // by thread, kind and tier: the id less `first_further_id`
  int64_t first_further_id;
} writing;

static void open_event(writing *work, const char *phase, uint32_t process, int64_t thread_id) {
  lap_text_put(work->json->out, work->json->needs_comma ? ",\n" : "\n");
  work->json->needs_comma = false;
  lap_json_open_object(work->json, NULL);
  lap_json_put_string(work->json, "ph", phase);
  lap_json_put_int(work->json, "pid", work->process_ids[process]);
  lap_json_put_int(work->json, "tid", thread_id);
}

static void open_metadata(writing *work, const char *name, uint32_t process, int64_t thread_id) {
  open_event(work, "M", process, thread_id);
  lap_json_put_int(work->json, "ts", 0);
  lap_json_put_string(work->json, "cat", "__metadata");
  lap_json_put_string(work->json, "name", name);
  lap_json_open_object(work->json, "args");
}

static void close_objects(writing *work, int count) {
  while (count--) lap_json_close_object(work->json);
}

static void put_owner(writing *work, const lap_owner *owner, bool is_thread, int64_t thread_id) {
  const uint32_t name = lap_export_owner_name(work->trace, owner);
  if (name) {
    open_metadata(work, is_thread ? "thread_name" : "process_name", owner->process, thread_id);
    lap_json_put_str(work->json, "name", lap_texts_get(&work->trace->strings, name));
    close_objects(work, 2);
  }
  if (!owner->sort_index) return;
  open_metadata(work, is_thread ? "thread_sort_index" : "process_sort_index", owner->process,
                thread_id);
  lap_json_put_int(work->json, "sort_index", owner->sort_index);
  close_objects(work, 2);
}

static void put_owners(writing *work) {
  const lap_trace *trace = work->trace;
  work->next_id = lap_export_number_owners(trace, 0, work->process_ids, work->thread_ids);
  for (uint32_t i = 0; i < trace->processes.count && lap_export_flush(work->exporter); i++) {
    lap_owner process = trace->processes.items[i];
    process.process = i;
    put_owner(work, &process, false, 0);
  }
  for (uint32_t i = 0; i < trace->threads.count && lap_export_flush(work->exporter); i++)
    put_owner(work, &trace->threads.items[i], true, work->thread_ids[i]);
  if (!lap_trace_has_timeline(trace)) {
    open_metadata(work, LAP_WEIGHTS_KEY, 0, 0);
    lap_json_put_string(work->json, "unit", lap_unit_name(lap_trace_unit(trace)));
    close_objects(work, 2);
  }
  work->first_further_id = work->next_id;
}

static int64_t thread_id_of(writing *work, lap_kind kind, const lap_lane *lane) {
  if (kind != LAP_KIND_UNCLOSED && (kind != LAP_KIND_SYNC || !lane->tier))
    return work->thread_ids[lane->thread];
  const uint64_t key =
      lap_hash_mix(0, (uint64_t)lane->thread << 32 | (kind == LAP_KIND_SYNC ? lane->tier : 0));
  uint32_t further = (uint32_t)(work->next_id - work->first_further_id);
  if (lap_index_find(&work->further_threads, key, &further))
    return work->first_further_id + further;
  work->exporter->failed |= !lap_index_add(&work->further_threads, key, further);
  lap_export_label(work->exporter, LAP_BY_THREAD, lane->thread);
  if (kind == LAP_KIND_SYNC)
    lap_text_printf(&work->exporter->scratch, " tier %u", lane->tier);
  else
    lap_text_put(&work->exporter->scratch, " unclosed");
  open_metadata(work, "thread_name", work->trace->threads.items[lane->thread].process,
                work->next_id);
  lap_json_put_str(work->json, "name", lap_text_view(&work->exporter->scratch));
  close_objects(work, 2);
  return work->next_id++;
}

static void open_row(writing *work, const char *phase, lap_kind kind, const lap_exported_row *row,
                     int64_t time_ns) {
  open_event(work, phase, work->trace->threads.items[row->lane->thread].process,
             thread_id_of(work, kind, row->lane));
  lap_json_put_scaled(work->json, "ts", time_ns, 3);
  lap_json_put_str(work->json, "cat", lap_site_text(work->trace, row->site, LAP_BY_CATEGORY));
  lap_json_put_str(work->json, "name", lap_site_text(work->trace, row->site, LAP_BY_NAME));
}

static void put_id(writing *work, uint64_t id) {
  lap_text_truncate(&work->exporter->scratch, 0);
  lap_text_printf(&work->exporter->scratch, "0x%llx", (unsigned long long)id);
  lap_json_put_str(work->json, "id", lap_text_view(&work->exporter->scratch));
}

static const char *phase_of(lap_kind kind, lap_str classification) {
  static const struct {
    lap_kind kind;
    const char *classification, *phase;
  } SPECIAL[] = {{LAP_KIND_UNCLOSED, "async", "b"},      {LAP_KIND_UNCLOSED, "legacy_async", "b"},
                 {LAP_KIND_INSTANTS, "async_step", "n"}, {LAP_KIND_INSTANTS, "mark", "R"},
                 {LAP_KIND_FLOWS, "flow_start", "s"},    {LAP_KIND_FLOWS, "flow_step", "t"}};
  static const char *const USUAL[LAP_KIND_COUNT] = {"X", "b", "P", "B", "I", "C", "f"};
  for (size_t i = 0; i < LAP_COUNT_OF(SPECIAL); i++)
    if (kind == SPECIAL[i].kind && lap_str_is(classification, SPECIAL[i].classification))
      return SPECIAL[i].phase;
  return USUAL[kind];
}

static void put_row(writing *work, lap_kind kind, const lap_exported_row *row) {
  lap_json_writer *json = work->json;
  const lap_str classification = lap_site_text(work->trace, row->site, LAP_BY_CLASSIFICATION);
  const char *phase = phase_of(kind, classification);
  // An async span with no end gets an id of its own, so that no end closes it.
  const uint64_t async_id = kind == LAP_KIND_UNCLOSED
                                ? ++work->unclosed_count
                                : lap_hash_mix((uint64_t)row->value, row->lane->thread);
  open_row(work, phase, *phase == 'b' ? LAP_KIND_ASYNC : kind, row, row->start_ns);
  if (*phase == 'X') lap_json_put_scaled(json, "dur", row->end_ns - row->start_ns, 3);
  if (*phase == 'b' || *phase == 'n') put_id(work, async_id);
  if (kind == LAP_KIND_FLOWS) put_id(work, (uint64_t)row->value);
  if (*phase == 'f' && lap_str_is(classification, "flow_end")) lap_json_put_string(json, "bp", "e");
  if (*phase == 'I')
    lap_json_put_string(json, "s",
                        lap_str_is(classification, "global")    ? "g"
                        : lap_str_is(classification, "process") ? "p"
                                                                : "t");
  if (kind == LAP_KIND_COUNTERS) {
    lap_json_open_object(json, "args");
    lap_json_put_key(json, lap_site_text(work->trace, row->site, LAP_BY_GROUP));
    lap_put_real(json->out, row->value);
    lap_json_close_object(json);
  } else {
    lap_put_strict_arguments(json, "args", work->trace, row->arguments, &work->arguments);
  }
  lap_json_close_object(json);
  if (kind != LAP_KIND_ASYNC) return;
  open_row(work, "e", kind, row, row->end_ns);
  put_id(work, async_id);
  lap_put_strict_arguments(json, "args", work->trace, 0, &work->arguments);
  lap_json_close_object(json);
}

static void put_profile_event(void *context, const char *name, uint32_t thread, int64_t time_ns,
                              lap_str data) {
  writing *work = context;
  open_event(work, "P", work->trace->threads.items[thread].process, work->thread_ids[thread]);
  lap_json_put_scaled(work->json, "ts", time_ns, 3);
  lap_json_put_string(work->json, "cat", LAP_V8_PROFILE_CATEGORY);
  lap_json_put_string(work->json, "name", name);
  put_id(work, thread + UINT64_C(1));
  lap_json_open_object(work->json, "args");
  lap_json_put_raw(work->json, "data", data);
  close_objects(work, 2);
}

// Other programs skip this member. With it gpulap gives the same report as for the capture.
static void put_frame_table(lap_exporter *exporter) {
  enum { LINE_BYTES = 3 << 10 };
  lap_text bytes = {0};
  lap_frame_table_encode(exporter->trace->frames, exporter->trace->origin_ns, &bytes);
  exporter->failed |= bytes.failed;
  lap_text_put(&exporter->out, ",\"" LAP_FRAME_TABLE_KEY "\":[");
  for (size_t at = 0; at < bytes.size && lap_export_flush(exporter); at += LINE_BYTES) {
    lap_text_put(&exporter->out, at ? ",\n\"" : "\n\"");
    lap_base64_encode(&exporter->out,
                      (lap_str){bytes.data + at, LAP_MIN(bytes.size - at, LINE_BYTES)});
    lap_text_put_char(&exporter->out, '"');
  }
  lap_text_put_char(&exporter->out, ']');
  lap_text_free(&bytes);
}

void lap_export_chrome(lap_exporter *exporter) {
  const lap_trace *trace = exporter->trace;
  writing work = {.exporter = exporter,
                  .trace = trace,
                  .json = &exporter->json,
                  .process_ids = calloc((size_t)trace->processes.count + 1, sizeof(int64_t)),
                  .thread_ids = calloc((size_t)trace->threads.count + 1, sizeof(int64_t))};
  if (work.process_ids && work.thread_ids) {
    lap_json_open_object(work.json, NULL);
    lap_json_open_array(work.json, "traceEvents");
    put_owners(&work);
    lap_exported_row row;
    for (int kind = 0; kind < LAP_KIND_COUNT; kind++)
      for (lap_row_walk walk = {.kind = (lap_kind)kind};
           kind != LAP_KIND_SAMPLES && lap_export_next(exporter, &walk, &row);)
        put_row(&work, walk.kind, &row);
    lap_export_v8_profiles(exporter, put_profile_event, &work);
    lap_text_put(&exporter->out,
                 "\n],\"displayTimeUnit\":\"ns\",\"otherData\":{\"version\":\"gpulap " LAP_VERSION
                 "\",\"origin_ns\":\"");
    lap_decimal_append(&exporter->out, trace->origin_ns, 0);
    lap_text_put(&exporter->out, "\"}");
    if (trace->frames && !trace->frames->is_from_spans) put_frame_table(exporter);
    lap_text_put(&exporter->out, "}\n");
  } else {
    exporter->failed = true;
  }
  free(work.process_ids);
  free(work.thread_ids);
  lap_index_free(&work.further_threads);
  exporter->failed |= lap_cursor_lost_text(&work.arguments);
  lap_cursor_free(&work.arguments);
}
