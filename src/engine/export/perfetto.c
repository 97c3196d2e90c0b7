// Perfetto's protobuf, as track events on one sequence. The slices of a track must nest, so each
// further tier, and each tier of async spans, is a track below its thread's.
#include "base/hash.h"
#include "base/json_value.h"
#include "engine/export/export.h"
#include "engine/export/protobuf_writer.h"
#include "engine/export/strict_arguments.h"
#include "engine/import/perfetto/fields.h"

typedef LAP_ARRAY(int64_t) open_ends; // of the spans that are open on a track, from the outermost

typedef struct {
  lap_exported_row row;
  bool is_written;
} flow_point;

typedef struct {
  lap_exporter *exporter;
  const lap_trace *trace;
  lap_text *out;
  size_t packet_start, event_start;
  uint8_t *has_named; // by site
  lap_index tracks;   // those below threads, by what they hold
  uint64_t track_count;
  LAP_ARRAY(open_ends) tiers;
  LAP_ARRAY(flow_point) flow_points;
  lap_index flow_index; // by thread, time and name
  lap_cursor cursor;
  lap_text arguments;
} writing;

static uint64_t thread_uuid(const writing *work, uint32_t thread) {
  return UINT64_C(1) + work->trace->processes.count + thread;
}

static void open_packet(writing *work, uint64_t flags) {
  work->packet_start = lap_proto_open(work->out, PF_TRACE_PACKET);
  lap_proto_put_number(work->out, PF_PACKET_SEQUENCE, 1);
  if (flags) lap_proto_put_number(work->out, PF_PACKET_FLAGS, flags);
}

static void open_track(writing *work, uint64_t uuid) {
  open_packet(work, 0);
  work->event_start = lap_proto_open(work->out, PF_PACKET_TRACK);
  lap_proto_put_number(work->out, PF_TRACK_UUID, uuid);
}

static void close_packet(writing *work) {
  lap_proto_close(work->out, work->event_start);
  lap_proto_close(work->out, work->packet_start);
}

static void put_owner(writing *work, uint64_t uuid, const lap_owner *owner, int64_t pid,
                      int64_t tid) {
  const lap_str name =
      lap_texts_get(&work->trace->strings, lap_export_owner_name(work->trace, owner));
  open_track(work, uuid);
  const size_t start = lap_proto_open(work->out, tid ? PF_TRACK_THREAD : PF_TRACK_PROCESS);
  lap_proto_put_number(work->out, PF_PROCESS_PID, (uint64_t)pid);
  if (tid) lap_proto_put_number(work->out, PF_THREAD_TID, (uint64_t)tid);
  if (name.size) lap_proto_put_bytes(work->out, tid ? PF_THREAD_NAME : PF_PROCESS_NAME, name);
  lap_proto_close(work->out, start);
  close_packet(work);
}

// To Perfetto the id 0 is the idle task, so it is renumbered.
static void put_owners(writing *work) {
  const lap_trace *trace = work->trace;
  int64_t *pids = calloc((size_t)trace->processes.count + trace->threads.count + 1, sizeof *pids);
  work->exporter->failed |= !pids;
  if (!pids) return;
  int64_t *tids = pids + trace->processes.count;
  lap_export_number_owners(trace, 1, pids, tids);
  for (uint32_t i = 0; i < trace->processes.count; i++)
    put_owner(work, i + UINT64_C(1), &trace->processes.items[i], pids[i], 0);
  for (uint32_t i = 0; i < trace->threads.count && lap_export_flush(work->exporter); i++)
    put_owner(work, thread_uuid(work, i), &trace->threads.items[i],
              pids[trace->threads.items[i].process], tids[i]);
  free(pids);
}

static void describe_counter(writing *work, uint32_t site) {
  lap_text *text = &work->exporter->scratch;
  const lap_str series = lap_site_text(work->trace, site, LAP_BY_GROUP);
  const bool has_series = !lap_str_is(series, "value");
  lap_text_set(text, lap_site_text(work->trace, site, LAP_BY_NAME));
  if (has_series) lap_text_printf(text, " %.*s", LAP_STR_ARGS(series));
  lap_proto_put_bytes(work->out, PF_TRACK_NAME, lap_text_view(text));
  lap_text_set(text, LAP_STR(PF_ABOUT_SERIES));
  lap_text_append(text, series);
  if (has_series) lap_proto_put_bytes(work->out, PF_TRACK_DESCRIPTION, lap_text_view(text));
  const size_t start = lap_proto_open(work->out, PF_TRACK_COUNTER);
  lap_proto_put_bytes(work->out, PF_COUNTER_CATEGORY,
                      lap_site_text(work->trace, site, LAP_BY_CATEGORY));
  lap_proto_close(work->out, start);
}

// `part` is a counter's site, and otherwise the tier. A new track is described here.
static uint64_t track_of(writing *work, lap_kind kind, uint32_t thread, uint32_t part) {
  if (kind == LAP_KIND_INSTANTS || (kind == LAP_KIND_SYNC && !part))
    return thread_uuid(work, thread);
  const uint64_t key = lap_hash_mix(lap_hash_mix(0, kind), (uint64_t)thread << 32 | part);
  const uint64_t first_uuid = thread_uuid(work, work->trace->threads.count);
  uint32_t index = (uint32_t)work->track_count;
  if (lap_index_find(&work->tracks, key, &index)) return first_uuid + index;
  work->exporter->failed |= !lap_index_add(&work->tracks, key, index);
  open_track(work, first_uuid + work->track_count++);
  lap_proto_put_number(work->out, PF_TRACK_PARENT, thread_uuid(work, thread));
  if (kind == LAP_KIND_COUNTERS)
    describe_counter(work, part);
  else
    lap_proto_put_bytes(work->out, PF_TRACK_NAME,
                        lap_str_of(kind == LAP_KIND_SYNC ? "overlapping" : lap_kind_name(kind)));
  if (kind != LAP_KIND_COUNTERS && kind != LAP_KIND_ASYNC)
    lap_proto_put_bytes(work->out, PF_TRACK_DESCRIPTION,
                        lap_str_of(kind == LAP_KIND_FLOWS ? PF_ABOUT_FLOWS : PF_ABOUT_SYNC));
  close_packet(work);
  return first_uuid + index;
}

static void put_entry(writing *work, uint32_t table, uint32_t site, lap_dimension by) {
  const size_t start = lap_proto_open(work->out, table);
  lap_proto_put_number(work->out, PF_ENTRY_ID, site + UINT64_C(1));
  lap_proto_put_bytes(work->out, PF_ENTRY_TEXT, lap_site_text(work->trace, site, by));
  lap_proto_close(work->out, start);
}

// With a row, the event has its name and category, which are interned under its site.
static void open_event(writing *work, uint64_t type, uint64_t track, int64_t time_ns,
                       const lap_exported_row *row) {
  open_packet(work, row ? PF_FLAG_NEEDS_STATE : 0);
  lap_proto_put_number(work->out, PF_PACKET_TIMESTAMP, (uint64_t)time_ns);
  if (row && !work->has_named[row->site]) {
    work->has_named[row->site] = 1;
    const size_t start = lap_proto_open(work->out, PF_PACKET_INTERNED);
    put_entry(work, PF_INTERNED_CATEGORY, row->site, LAP_BY_CATEGORY);
    put_entry(work, PF_INTERNED_NAME, row->site, LAP_BY_NAME);
    lap_proto_close(work->out, start);
  }
  work->event_start = lap_proto_open(work->out, PF_PACKET_TRACK_EVENT);
  if (type) lap_proto_put_number(work->out, PF_EVENT_TYPE, type);
  lap_proto_put_number(work->out, PF_EVENT_TRACK, track);
  if (row) lap_proto_put_number(work->out, PF_EVENT_CATEGORY_ID, row->site + UINT64_C(1));
  if (row) lap_proto_put_number(work->out, PF_EVENT_NAME_ID, row->site + UINT64_C(1));
}

static void put_argument(writing *work, lap_str name, lap_json_value value) {
  const size_t start = lap_proto_open(work->out, PF_EVENT_ARGUMENT);
  const int64_t whole = lap_json_scaled(value, 0, INT64_MIN);
  lap_proto_put_bytes(work->out, PF_ARGUMENT_NAME, name.size ? name : LAP_STR("value"));
  if (value.type == LAP_JSON_STRING)
    lap_proto_put_bytes(work->out, PF_ARGUMENT_TEXT, lap_json_str(value, &work->exporter->scratch));
  else if (whole != INT64_MIN && strspn(value.source.data, "-0123456789") == value.source.size)
    lap_proto_put_number(work->out, PF_ARGUMENT_INT, (uint64_t)whole);
  else
    lap_proto_put_bytes(work->out, PF_ARGUMENT_JSON, value.source);
  lap_proto_close(work->out, start);
}

static void put_arguments(writing *work, uint32_t arguments) {
  lap_json_value object;
  if (!arguments) return;
  lap_text_truncate(&work->arguments, 0);
  lap_put_strict_arguments(&(lap_json_writer){.out = &work->arguments}, NULL, work->trace,
                           arguments, &work->cursor);
  if (!lap_json_parse(lap_text_view(&work->arguments), &object, &(lap_json_fault){0})) return;
  LAP_JSON_EACH_MEMBER (key, value, object)
    put_argument(work, lap_json_str(key, &work->exporter->scratch), value);
}

static uint64_t flow_key(const writing *work, const lap_exported_row *row) {
  const uint64_t name = work->trace->sites.items[row->site].strings[LAP_BY_NAME];
  return lap_hash_mix(lap_hash_mix(0, name << 32 | row->lane->thread), (uint64_t)row->start_ns);
}

static void put_flow_id(writing *work, flow_point *point) {
  const bool ends = lap_str_starts_with(
      lap_site_text(work->trace, point->row.site, LAP_BY_CLASSIFICATION), "flow_end");
  lap_proto_put_fixed(work->out, ends ? PF_EVENT_ENDING_FLOWS : PF_EVENT_FLOWS,
                      (uint64_t)point->row.value);
  point->is_written = true;
}

// Perfetto's flows join slices. A point goes on the slice that has its name and time, if there is
// one.
static void put_row(writing *work, uint64_t type, uint64_t track, const lap_exported_row *row) {
  open_event(work, type, track, row->start_ns, row);
  put_arguments(work, row->arguments);
  uint32_t index;
  for (size_t probe = 0; work->flow_points.count &&
                         lap_index_next(&work->flow_index, flow_key(work, row), &probe, &index);)
    if (!work->flow_points.items[index].is_written)
      put_flow_id(work, &work->flow_points.items[index]);
  close_packet(work);
}

static void close_spans(writing *work, open_ends *ends, uint64_t track, uint32_t depth) {
  while (ends->count > depth) {
    open_event(work, PF_TYPE_END, track, ends->items[--ends->count], NULL);
    close_packet(work);
  }
}

static void put_spans(writing *work, lap_kind kind) {
  lap_exported_row row;
  lap_row_walk walk = {.kind = kind};
  for (uint32_t thread = 0;; thread = row.lane->thread) {
    const bool has_row = lap_export_next(work->exporter, &walk, &row);
    for (; work->tiers.count && (!has_row || row.lane->thread != thread); work->tiers.count--)
      if (work->tiers.items[work->tiers.count - 1].count)
        close_spans(work, &work->tiers.items[work->tiers.count - 1],
                    track_of(work, kind, thread, work->tiers.count - 1), 0);
    if (!has_row) return;
    const uint32_t tier = LAP_MIN(row.lane->tier, work->trace->lanes.count);
    work->exporter->failed |= !LAP_RESERVE(work->tiers, tier + 1);
    if (work->exporter->failed) return;
    work->tiers.count = LAP_MAX(work->tiers.count, tier + 1);
    const uint64_t track = track_of(work, kind, row.lane->thread, tier);
    close_spans(work, &work->tiers.items[tier], track, row.lane->depth);
    put_row(work, PF_TYPE_BEGIN, track, &row);
    work->exporter->failed |= !LAP_APPEND(work->tiers.items[tier], row.end_ns);
  }
}

static void put_points(writing *work) {
  lap_exported_row row;
  for (lap_row_walk walk = {.kind = LAP_KIND_UNCLOSED};
       lap_export_next(work->exporter, &walk, &row);)
    put_row(work, PF_TYPE_BEGIN, track_of(work, walk.kind, row.lane->thread, 0), &row);
  for (lap_row_walk walk = {.kind = LAP_KIND_INSTANTS};
       lap_export_next(work->exporter, &walk, &row);)
    put_row(work, PF_TYPE_INSTANT, track_of(work, walk.kind, row.lane->thread, 0), &row);
  for (lap_row_walk walk = {.kind = LAP_KIND_COUNTERS};
       lap_export_next(work->exporter, &walk, &row);) {
    open_event(work, PF_TYPE_COUNTER, track_of(work, walk.kind, row.lane->thread, row.site),
               row.start_ns, NULL);
    lap_proto_put_fixed(work->out, PF_EVENT_DOUBLE, (uint64_t)row.value);
    close_packet(work);
  }
  LAP_EACH (flow_point, point, work->flow_points) {
    if (point->is_written || !lap_export_flush(work->exporter)) continue;
    open_event(work, PF_TYPE_INSTANT, track_of(work, LAP_KIND_FLOWS, point->row.lane->thread, 0),
               point->row.start_ns, &point->row);
    put_flow_id(work, point);
    close_packet(work);
  }
}

static void put_profile_event(void *context, const char *name, uint32_t thread, int64_t time_ns,
                              lap_str data) {
  writing *work = context;
  open_event(work, 0, thread_uuid(work, thread), time_ns, NULL);
  lap_proto_put_bytes(work->out, PF_EVENT_CATEGORY, LAP_STR(LAP_V8_PROFILE_CATEGORY));
  lap_proto_put_bytes(work->out, PF_EVENT_NAME, lap_str_of(name));
  put_argument(work, LAP_STR("data"), (lap_json_value){LAP_JSON_OBJECT, data});
  const size_t start = lap_proto_open(work->out, PF_EVENT_LEGACY);
  lap_proto_put_number(work->out, PF_LEGACY_PHASE, 'P');
  lap_proto_put_number(work->out, PF_LEGACY_ID, thread + UINT64_C(1));
  lap_proto_close(work->out, start);
  close_packet(work);
}

static void put_trace(writing *work) {
  lap_exporter *exporter = work->exporter;
  open_packet(work, PF_FLAG_STATE_CLEARED);
  lap_proto_close(work->out, work->packet_start);
  put_owners(work);
  if (!lap_trace_has_timeline(work->trace)) {
    lap_text_set(&exporter->scratch, LAP_STR(PF_ABOUT_WEIGHTS));
    lap_text_put(&exporter->scratch, lap_unit_name(lap_trace_unit(work->trace)));
    open_track(work, thread_uuid(work, work->trace->threads.count) + work->track_count++);
    lap_proto_put_bytes(work->out, PF_TRACK_DESCRIPTION, lap_text_view(&exporter->scratch));
    close_packet(work);
  }
  lap_exported_row row;
  for (lap_row_walk walk = {.kind = LAP_KIND_FLOWS}; lap_export_next(exporter, &walk, &row);)
    exporter->failed |=
        !LAP_APPEND(work->flow_points, (flow_point){row, false}) ||
        !lap_index_add(&work->flow_index, flow_key(work, &row), work->flow_points.count - 1);
  put_spans(work, LAP_KIND_SYNC);
  put_spans(work, LAP_KIND_ASYNC);
  put_points(work);
  lap_export_v8_profiles(exporter, put_profile_event, work);
}

void lap_export_perfetto(lap_exporter *exporter) {
  writing work = {.exporter = exporter,
                  .trace = exporter->trace,
                  .out = &exporter->out,
                  .has_named = calloc((size_t)exporter->trace->sites.count + 1, 1)};
  if (work.has_named) put_trace(&work);
  exporter->failed |=
      !work.has_named || work.arguments.failed || lap_cursor_lost_text(&work.cursor);
  for (uint32_t i = 0; i < work.tiers.capacity; i++) LAP_RELEASE(work.tiers.items[i]);
  LAP_RELEASE(work.tiers);
  LAP_RELEASE(work.flow_points);
  lap_index_free(&work.tracks);
  lap_index_free(&work.flow_index);
  lap_cursor_free(&work.cursor);
  lap_text_free(&work.arguments);
  free(work.has_named);
}
