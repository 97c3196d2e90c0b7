#include "viewer/answers/state.h"

static const struct {
  const char *name;
  void (*answer)(lap_asking *ask);
  lap_view_turn turn;
} HANDLERS[] = {
    {"outline", lap_answer_outline, LAP_TURN_NONE},
    {"timeline", lap_answer_timeline, LAP_TURN_NONE},
    {"activity", lap_answer_activity, LAP_TURN_NONE},
    {"pick", lap_answer_pick, LAP_TURN_NONE},
    {"frames", lap_answer_frames, LAP_TURN_NONE},
    {"captured", lap_answer_captured, LAP_TURN_NONE},
    {"comparison", lap_answer_comparison, LAP_TURN_NONE},
    {"frame", lap_answer_frame, LAP_TURN_QUERIES},
    {"search", lap_answer_search, LAP_TURN_QUERIES},
    {"flows", lap_answer_flows, LAP_TURN_NONE},
    {"table", lap_answer_table, LAP_TURN_QUERIES},
    {"histogram", lap_answer_histogram, LAP_TURN_QUERIES},
    {"buckets", lap_answer_buckets, LAP_TURN_QUERIES},
    {"flame", lap_answer_flame, LAP_TURN_TREE},
    {"calls", lap_answer_calls, LAP_TURN_TREE},
};

lap_view *lap_view_create(const lap_trace *trace, const lap_view_options *options) {
  lap_view *view = calloc(1, sizeof *view);
  if (!view) return NULL;
  *view = (lap_view){
      .trace = trace,
      .options = *options,
      .colours = calloc((size_t)trace->sites.count + 1, 1),
      .name_sites = calloc((size_t)lap_trace_key_count(trace, LAP_BY_NAME) + 1, sizeof(uint32_t)),
      .sync_tracks = calloc((size_t)trace->threads.count + 1, sizeof(uint32_t)),
      .is_shortened = lap_notes_find(options->notes, LAP_NOTE_SHORTENED, 0).data};
  if (!view->colours || !view->name_sites || !view->sync_tracks || !lap_choose_colours(view) ||
      !lap_functions_find(&view->functions, trace) ||
      !lap_zoom_build(&view->zoom, trace, options->is_live ? options->origin_ns : trace->origin_ns,
                      options->index_workers)) {
    lap_view_destroy(view);
    return NULL;
  }
  view->end_ns = lap_zoom_time(&view->zoom, trace->end_ns);
  LAP_NOTES_BORROW(view->frames, options->notes, LAP_NOTE_FRAMES, 0);
  LAP_NOTES_BORROW(view->means, options->notes, LAP_NOTE_MEANS, 0);
  LAP_NOTES_BORROW(view->gaps, options->notes, LAP_NOTE_GAPS, 0);
  for (uint32_t i = 0; i < view->zoom.tracks.count; i++)
    if (view->zoom.tracks.items[i].kind == LAP_KIND_SYNC)
      view->sync_tracks[view->zoom.tracks.items[i].thread] = i + 1;
  return view;
}

void lap_view_destroy(lap_view *view) {
  if (!view) return;
  lap_zoom_free(&view->zoom);
  free(view->colours);
  free(view->sync_tracks);
  lap_tree_free(&view->tree);
  free(view->name_sites);
  free(view->mask_bytes);
  free(view->masks);
  free(view->table.groups);
  free(view->table.percentiles_ns);
  lap_functions_free(&view->functions);
  lap_argument_values_free(&view->table.arguments);
  free(view);
}

// Its index, or the number of handlers.
static size_t find_handler(lap_str request, lap_json_value *parsed) {
  lap_json_fault fault;
  if (request.size > LAP_VIEW_MOST_REQUEST_BYTES || !lap_json_parse(request, parsed, &fault))
    return LAP_COUNT_OF(HANDLERS);
  const lap_json_value name = lap_json_get(*parsed, "ask");
  size_t index = 0;
  while (index < LAP_COUNT_OF(HANDLERS) && !lap_json_is(name, HANDLERS[index].name)) index++;
  return index;
}

lap_view_turn lap_view_turn_of(lap_str request) {
  lap_json_value parsed;
  const size_t index = find_handler(request, &parsed);
  return index < LAP_COUNT_OF(HANDLERS) ? HANDLERS[index].turn : LAP_TURN_NONE;
}

void lap_view_frame_reply(lap_str json, lap_text *reply) {
  const uint32_t size = ((uint32_t)json.size + 3) / 4 * 4;
  lap_text_set(reply, (lap_str){(const char *)&size, sizeof size});
  lap_text_append(reply, json);
  lap_text_repeat(reply, " ", size - json.size);
}

void lap_view_answer(lap_view *view, lap_str request, lap_text *reply) {
  lap_text json = {0};
  lap_asking ask = {.view = view, .newer = view, .json.out = &json};
  const size_t index = find_handler(request, &ask.request);
  if (view->options.base && lap_json_is(lap_json_get(ask.request, "run"), "base"))
    ask.view = view->options.base;
  lap_json_open_object(&ask.json, NULL);
  if (index < LAP_COUNT_OF(HANDLERS))
    HANDLERS[index].answer(&ask);
  else
    ask.error = "The request is not one that the viewer makes.";
  if (json.failed || ask.words.has_ever_failed || ask.scratch.has_ever_failed)
    ask.error = LAP_VIEW_NO_MEMORY;
  if (ask.error) {
    lap_text_clear(&json);
    lap_text_clear(&ask.words);
    ask.json.needs_comma = false;
    lap_json_open_object(&ask.json, NULL);
    lap_json_put_string(&ask.json, "error", ask.error);
  }
  lap_json_put_int(&ask.json, "generation", ask.view->options.generation);
  lap_json_close_object(&ask.json);
  lap_view_frame_reply(lap_text_view(&json), reply);
  lap_text_append(reply, lap_text_view(&ask.words));
  lap_text_free(&json);
  lap_text_free(&ask.words);
  lap_text_free(&ask.scratch);
}
