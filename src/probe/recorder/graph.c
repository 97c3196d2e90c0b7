// Collects the events of a frame graph, and picks its frame.
#include "probe/recorder/state.h"

#define LATE_NS (2 * LAP_SECOND_NS)
enum {
  MOST_EVENTS = 1 << 20,
  MOST_RESOURCES = 1 << 20,
  FRAMES_TO_PASS_OVER = 8,
  MOST_SOURCE_BYTES = 4 << 20
};

typedef struct {
  uint32_t key;
  uint32_t number; // from 1, once it is written
} known_item;

void lap_graph_request(lap_recorder *recorder, bool may_be_empty) {
  lap_graph *graph = &recorder->graph;
  if (graph->phase == LAP_GRAPH_LISTENING || graph->phase == LAP_GRAPH_WAITING) return;
  graph->phase = LAP_GRAPH_LISTENING;
  graph->serial++;
  graph->may_be_empty = may_be_empty;
  graph->missed_encoder = false;
  graph->frame = recorder->frames_opened;
  graph->requested_ns = recorder->now_ns;
  graph->frames_passed_over = graph->events.count = graph->uploads.count = graph->source_count = 0;
  lap_keyed_clear(&graph->known);
  graph->known = (lap_keyed){.record_bytes = sizeof(known_item), .most_places = 1 << 16};
  lap_text_clear(&graph->stages);
  lap_text_clear(&graph->sources);
}

void lap_graph_keep_sources(lap_recorder *recorder, bool keeps_sources) {
  recorder->graph.keeps_sources = keeps_sources;
}

void lap_graph_cancel(lap_recorder *recorder) {
  recorder->graph.phase = LAP_GRAPH_OFF;
}

bool lap_graph_is_listening(const lap_recorder *recorder) {
  return recorder->graph.phase == LAP_GRAPH_LISTENING;
}

static void add_event(lap_graph_events *events, lap_graph_event event) {
  if (events && events->count < MOST_EVENTS) (void)LAP_APPEND(*events, event);
}

// NULL if nobody listens to that encoder.
static lap_graph_events *events_of(lap_recorder *recorder, lap_encoder_id id) {
  lap_encoder *encoder = lap_encoder_of(recorder, id);
  if (!lap_graph_is_listening(recorder)) return NULL;
  if (!id) return &recorder->graph.uploads;
  return encoder && encoder->graph_serial == recorder->graph.serial ? &encoder->events : NULL;
}

void lap_graph_transfer(lap_recorder *recorder, lap_encoder_id encoder, lap_string_id name) {
  add_event(events_of(recorder, encoder),
            (lap_graph_event){LAP_EVENT_TRANSFER, encoder ? LAP_COMMAND_COPY : LAP_COMMAND_UPLOAD,
                              .name = name});
}

void lap_graph_use(lap_recorder *recorder, lap_encoder_id encoder, uint32_t resource,
                   lap_resource_kind kind, lap_string_id label, lap_access access) {
  if (resource < MOST_RESOURCES)
    add_event(events_of(recorder, encoder),
              (lap_graph_event){LAP_EVENT_USE, kind, access, resource, .name = label});
}

void lap_graph_note(lap_recorder *recorder, const lap_encoder *encoder, lap_event_type type,
                    lap_string_id name) {
  add_event(events_of(recorder, encoder->id),
            (lap_graph_event){type, .id = encoder->commands.count - 1,
                              .name = lap_names_shown(&recorder->names, name)});
}

void lap_graph_draw(lap_recorder *recorder, const lap_encoder *encoder, lap_string_id pipeline,
                    const lap_draw *draw) {
  add_event(events_of(recorder, encoder->id),
            (lap_graph_event){LAP_EVENT_DRAW,
                              draw->calls,
                              0,
                              lap_name_meaning(&recorder->names, draw->label),
                              pipeline,
                              {draw->vertices, draw->instances},
                              (float)draw->triangles});
}

void lap_graph_dispatch(lap_recorder *recorder, const lap_encoder *encoder,
                        lap_string_id own_name) {
  const uint32_t *workgroups = encoder->pass.workgroups;
  add_event(events_of(recorder, encoder->id),
            (lap_graph_event){LAP_EVENT_DISPATCH,
                              1,
                              0,
                              lap_names_shown(&recorder->names, encoder->pass.pipeline),
                              lap_names_shown(&recorder->names, own_name),
                              {workgroups[0], workgroups[1], workgroups[2]},
                              0});
}

void lap_graph_target(lap_recorder *recorder, lap_encoder_id encoder, lap_target_role role,
                      lap_string_id label, lap_string_id format, uint32_t width, uint32_t height,
                      uint32_t samples) {
  if (encoder)
    add_event(
        events_of(recorder, encoder),
        (lap_graph_event){LAP_EVENT_TARGET, role, 0, format, label, {width, height, samples}, 0});
}

// Returns its number, or 0 if it is left out.
static uint32_t keep_source(lap_graph *graph, lap_str source) {
  known_item *known =
      graph->keeps_sources && source.size
          ? lap_keyed_take(&graph->known,
                           lap_key_mix(0, (uint32_t)lap_hash_bytes(source.data, source.size)))
          : NULL;
  if (known && !known->number && graph->sources.size + source.size <= MOST_SOURCE_BYTES) {
    lap_json_put_str(&(lap_json_writer){&graph->sources, graph->sources.size}, NULL, source);
    known->number = ++graph->source_count;
  }
  return known ? known->number : 0;
}

void lap_graph_stage(lap_recorder *recorder, lap_string_id pipeline, lap_shader_stage stage,
                     lap_string_id entry_point, lap_string_id shader_label, lap_str source) {
  static const char *const STAGES[] = {"vertex", "fragment", "compute"};
  lap_graph *graph = &recorder->graph;
  const lap_strings *strings = &recorder->names.strings;
  pipeline = lap_names_shown(&recorder->names, pipeline);
  known_item *known = lap_graph_is_listening(recorder)
                          ? lap_keyed_take(&graph->known, lap_key_mix(pipeline, stage))
                          : NULL;
  if (!known || known->number) return;
  known->number = 1;
  const uint32_t source_number = keep_source(graph, source);
  lap_json_writer json = {&graph->stages, graph->stages.size};
  lap_json_open_object(&json, NULL);
  lap_json_put_str(&json, "pipeline", lap_strings_get(strings, pipeline));
  lap_json_put_string(&json, "stage", STAGES[stage]);
  lap_json_put_str(&json, "entryPoint", lap_strings_get(strings, entry_point));
  lap_json_put_str(&json, "shader", lap_strings_get(strings, shader_label));
  if (source_number) lap_json_put_int(&json, "source", source_number - 1);
  lap_json_close_object(&json);
}

static bool is_candidate(const lap_recorder *recorder, const lap_frame *frame) {
  return lap_graph_is_listening(recorder) && frame->index - recorder->graph.frame <= INT32_MAX;
}

// Uploads belong to the frame of the submit that follows them.
static void take_uploads(lap_graph *graph) {
  LAP_EACH (const lap_graph_event, event, graph->uploads) add_event(&graph->events, *event);
  graph->uploads.count = 0;
}

void lap_graph_submit(lap_recorder *recorder, const lap_encoder *encoder, const lap_frame *frame) {
  lap_graph *graph = &recorder->graph;
  if (!is_candidate(recorder, frame)) return;
  take_uploads(graph);
  graph->missed_encoder |= !encoder || encoder->graph_serial != graph->serial;
  if (!encoder || encoder->graph_serial != graph->serial) return;
  LAP_EACH (const lap_graph_event, event, encoder->events) {
    lap_graph_event moved = *event;
    if (moved.type == LAP_EVENT_PASS) moved.id += frame->commands.count;
    add_event(&graph->events, moved);
  }
}

// Just after a start, query sets have yet to be confirmed, or are still being read.
static bool came_before_its_sets(const lap_recorder *recorder, const lap_frame *frame) {
  LAP_EACH (const lap_command, command, frame->commands) {
    if (command->timing == LAP_UNTIMED_NO_SLOT &&
        (lap_device_of(recorder, command->device)->first_sets_frame > frame->index ||
         recorder->now_ns - recorder->graph.requested_ns < LATE_NS))
      return true;
  }
  return false;
}

void lap_graph_tick_ended(lap_recorder *recorder) {
  if (lap_graph_is_listening(recorder)) take_uploads(&recorder->graph);
}

bool lap_graph_takes_empty_frame(const lap_recorder *recorder) {
  return lap_graph_is_listening(recorder) && recorder->graph.may_be_empty;
}

void lap_graph_frame_closed(lap_recorder *recorder, const lap_frame *frame) {
  lap_graph *graph = &recorder->graph;
  if (!lap_graph_is_listening(recorder)) return;
  if (is_candidate(recorder, frame) && !came_before_its_sets(recorder, frame)) {
    const bool is_enough = graph->frames_passed_over++ >= FRAMES_TO_PASS_OVER;
    if (graph->events.count ? !graph->missed_encoder || is_enough
                            : graph->may_be_empty && is_enough) {
      graph->phase = LAP_GRAPH_WAITING;
      graph->frame = frame->index;
      recorder->wants_stamps_now = recorder->needs_service = true;
      return;
    }
  }
  graph->events.count = 0;
  graph->missed_encoder = false;
}

lap_str lap_graph_take(lap_recorder *recorder) {
  lap_graph *graph = &recorder->graph;
  const lap_pending_frame *pending =
      graph->phase == LAP_GRAPH_WAITING ? lap_pending_frame_of(recorder, graph->frame) : NULL;
  if (pending && pending->awaited_stamps && recorder->now_ns - pending->closed_ns > LATE_NS)
    lap_graph_write(recorder, pending, false);
  if (graph->phase != LAP_GRAPH_READY) return LAP_STR("");
  graph->phase = LAP_GRAPH_OFF;
  return lap_text_view(&graph->result);
}
