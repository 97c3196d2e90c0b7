// What a trace has: its extent, processes, threads, tracks, warnings and report.
#include "engine/store/scale.h"
#include "viewer/answers/state.h"

enum { MOST_TRACKS = 50000 };

static void put_json_note(lap_asking *ask, const lap_view *view, const char *key, lap_note note) {
  lap_json_value value;
  lap_json_fault fault;
  const lap_str text = lap_notes_find(view->options.notes, note, 0);
  if (text.size && lap_json_parse(text, &value, &fault))
    lap_json_put_raw(&ask->json, key, value.source);
}

static void put_owners(lap_asking *ask, const char *key, lap_dimension dimension,
                       const lap_owner *owners) {
  const lap_trace *trace = ask->view->trace;
  lap_json_open_array(&ask->json, key);
  for (uint32_t i = 0; i < LAP_MIN(lap_trace_key_count(trace, dimension), MOST_TRACKS); i++) {
    lap_json_open_object(&ask->json, NULL);
    lap_put_label(ask, "id", lap_texts_get(&trace->strings, owners[i].id));
    lap_put_label(ask, "name", lap_texts_get(&trace->strings, owners[i].name));
    lap_json_put_int(&ask->json, "key", lap_label_id(lap_key_label(ask, dimension, i)));
    lap_json_put_int(&ask->json, "process", owners[i].process);
    lap_json_put_int(&ask->json, "order", owners[i].sort_index);
    lap_json_close_object(&ask->json);
  }
  lap_json_close_array(&ask->json);
}

// Leaves the object open.
static void open_track(lap_asking *ask, const lap_zoom_lane *lanes, uint32_t lane_count) {
  const lap_view *view = ask->view;
  int64_t row_count = 0;
  lap_view_range extent = {INT64_MAX, 0};
  for (uint32_t i = 0; i < lane_count; i++) {
    const lap_zoom_node root = lap_zoom_root(&lanes[i]);
    row_count += root.count;
    extent = (lap_view_range){LAP_MIN(extent.from_ns, root.start_ns),
                              LAP_MAX(extent.to_ns, root.end_ns)};
  }
  lap_json_open_object(&ask->json, NULL);
  lap_json_put_string(&ask->json, "kind",
                      lanes->kind == LAP_KIND_STACKS ? "stacks"
                                                     : lap_kind_name((lap_kind)lanes->kind));
  lap_json_put_int(&ask->json, "thread", lanes->thread);
  lap_json_put_int(&ask->json, "lane", lanes - view->zoom.lanes.items);
  lap_json_put_int(&ask->json, "lanes", lane_count);
  lap_json_put_int(&ask->json, "rows", row_count);
  lap_json_put_int(&ask->json, "from", extent.from_ns);
  lap_json_put_int(&ask->json, "to", extent.to_ns);
  lap_json_open_array(&ask->json, "tops");
  for (uint32_t i = 0; i < lane_count; i++)
    if (!lanes[i].depth) lap_json_put_int(&ask->json, NULL, i);
  lap_json_close_array(&ask->json);
  lap_put_label(ask, "category",
                lap_site_text(view->trace, lap_zoom_root(lanes).site, LAP_BY_CATEGORY));
}

static void put_counter(lap_asking *ask, const lap_zoom_lane *lane) {
  const lap_trace *trace = ask->view->trace;
  open_track(ask, lane, 1);
  lap_put_label(ask, "name", lap_site_text(trace, lane->code, LAP_BY_NAME));
  lap_put_label(ask, "series", lap_site_text(trace, lane->code, LAP_BY_GROUP));
  lap_put_label(ask, "class", lap_site_text(trace, lane->code, LAP_BY_CLASSIFICATION));
  lap_json_put_int(&ask->json, "colour", lap_view_colour(ask->view, lane->code));
  lap_json_close_object(&ask->json);
}

// Returns whether all of them fitted.
static bool put_tracks(lap_asking *ask) {
  const lap_zoom *zoom = &ask->view->zoom;
  uint64_t count = 0;
  bool has_all = true;
  lap_json_open_array(&ask->json, "tracks");
  LAP_EACH (const lap_zoom_track, track, zoom->tracks) {
    if (!track->lane_count || track->kind == LAP_KIND_SAMPLES || track->kind == LAP_KIND_FLOWS)
      continue;
    const lap_zoom_lane *lanes = &zoom->lanes.items[track->first_lane];
    const bool is_listed = track->thread < MOST_TRACKS &&
                           zoom->trace->threads.items[track->thread].process < MOST_TRACKS;
    for (uint32_t i = 0; i < (track->kind == LAP_KIND_COUNTERS ? track->lane_count : 1); i++) {
      if (!is_listed || count++ >= MOST_TRACKS) {
        has_all = false;
      } else if (track->kind == LAP_KIND_COUNTERS) {
        put_counter(ask, &lanes[i]);
      } else {
        open_track(ask, lanes, track->lane_count);
        lap_json_close_object(&ask->json);
      }
    }
  }
  lap_json_close_array(&ask->json);
  return has_all;
}

static void put_argument_keys(lap_asking *ask) {
  enum { MOST_KEYS = 200 };
  lap_strings keys = {0};
  lap_list_argument_keys(ask->view->trace, MOST_KEYS, &keys);
  lap_json_open_array(&ask->json, "arguments");
  for (lap_string_id id = 1; id < keys.entries.count; id++)
    lap_put_label(ask, NULL, lap_strings_get(&keys, id));
  lap_json_close_array(&ask->json);
  lap_strings_free(&keys);
}

void lap_answer_outline(lap_asking *ask) {
  const lap_view *view = ask->view;
  const lap_trace *trace = view->trace;
  const lap_str notes = view->options.notes;
  lap_json_writer *json = &ask->json;
  struct {
    const uint64_t *items;
    uint32_t count;
  } row_counts;
  LAP_NOTES_BORROW(row_counts, notes, LAP_NOTE_ROW_COUNTS, 0);
  lap_put_label(ask, "name", lap_notes_find(notes, LAP_NOTE_NAME, 0));
  lap_json_put_int(json, "from", lap_zoom_time(&view->zoom, trace->origin_ns));
  lap_json_put_int(json, "to", view->end_ns);
  lap_json_put_int(json, "origin", view->zoom.origin_ns);
  if (ask->newer->options.base) {
    lap_put_label(ask, "new_name", lap_notes_find(ask->newer->options.notes, LAP_NOTE_NAME, 0));
    lap_put_label(ask, "base_name",
                  lap_notes_find(ask->newer->options.base->options.notes, LAP_NOTE_NAME, 0));
  }
  lap_json_put_bool(json, "live", view->options.is_live);
  lap_json_put_string(json, "kind", lap_kind_name(lap_trace_default_kind(trace)));
  lap_json_put_string(json, "unit", lap_unit_name(lap_trace_unit(trace)));
  lap_json_put_bool(json, "has_timeline", lap_trace_has_timeline(trace));
  put_argument_keys(ask);
  lap_json_open_object(json, "rows");
  for (lap_kind kind = 0; kind < LAP_KIND_COUNT; kind++)
    lap_json_put_int(json, lap_kind_name(kind),
                     (int64_t)(kind < row_counts.count ? row_counts.items[kind]
                                                       : lap_trace_row_count(trace, kind)));
  lap_json_close_object(json);
  put_owners(ask, "processes", LAP_BY_PROCESS, trace->processes.items);
  put_owners(ask, "threads", LAP_BY_THREAD, trace->threads.items);
  const bool has_all_tracks = put_tracks(ask);
  lap_json_put_bool(json, "is_capture", lap_notes_find(notes, LAP_NOTE_PARTS, 0).data);
  put_json_note(ask, view, "report", LAP_NOTE_REPORT);
  int64_t omitted_count = 0;
  LAP_EACH (const lap_view_gap, gap, view->gaps) omitted_count += gap->frame_count;
  lap_json_put_int(json, "omitted_frames", omitted_count);
  if (view->is_shortened)
    lap_json_put_str(json, "shortened", lap_notes_find(notes, LAP_NOTE_SHORTENED, 0));

  lap_warnings warnings = {0};
  lap_warn(&warnings, "only_spikes", view->gaps.count > 0,
           "Only the frames around spikes were kept, and gaps are hatched. The timeline and the "
           "analysis have the kept frames alone, which are no fair sample of the run.");
  LAP_EACH (const lap_warning, each, trace->warnings)
    lap_warn(&warnings, lap_text_c_string(&each->code), each->count, "%s",
             lap_text_c_string(&each->text));
  lap_warn(&warnings, "many_tracks", !has_all_tracks,
           "The timeline has only the first %u tracks. The analysis has all.",
           (unsigned)MOST_TRACKS);
  lap_warn(&warnings, "deep_stacks", view->zoom.has_cut_stacks,
           "The timeline draws sampled stacks to a depth of %u only.",
           (unsigned)LAP_ZOOM_MOST_STACK_DEPTH);
  lap_warnings_put_json(json, &warnings);
  lap_warnings_free(&warnings);
}

void lap_answer_comparison(lap_asking *ask) {
  put_json_note(ask, ask->newer, "comparison", LAP_NOTE_COMPARISON);
}

void lap_answer_captured(lap_asking *ask) {
  put_json_note(ask, ask->view, "captured", LAP_NOTE_CAPTURED);
}
