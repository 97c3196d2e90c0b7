// Works out a frame graph's dependencies, and writes it as JSON and as text.
#include "base/json_writer.h"
#include "probe/recorder/state.h"

typedef struct {
  uint32_t writer; // one more than the index of the last node that wrote it
  uint32_t access; // by the current node, until that is written
} resource_state;

typedef struct {
  lap_json_writer json;
  lap_text text;
  lap_names *names;
  const lap_recorder *recorder;
  const lap_frame *frame;
  const lap_drawing *drawing;
  bool has_times;
  int64_t origin_ns;
  uint32_t index;
  LAP_ARRAY(resource_state) resources;
  LAP_ARRAY(const lap_graph_event *) uses; // of the current node, each resource once
} writer;

static void put_resource(writer *to, const lap_graph_event *use, const char *verb) {
  static const char *const KINDS[] = {"buffer", "texture", "canvas", "external"};
  const lap_str label = lap_strings_get(&to->names->strings, use->name);
  lap_json_open_object(&to->json, NULL);
  lap_json_open_object(&to->json, "resource");
  lap_json_put_int(&to->json, "id", use->id);
  lap_json_put_string(&to->json, "kind", KINDS[use->kind]);
  lap_json_put_str(&to->json, "label", label);
  lap_json_close_object(&to->json);
  if (verb && label.size)
    lap_text_printf(&to->text, " · %s %s", verb, label.data);
  else if (verb)
    lap_text_printf(&to->text, " · %s %s %u", verb, KINDS[use->kind], use->id);
}

static void put_uses(writer *to) {
  static const char *const ACCESSES[] = {"", "read", "write", "read-write"};
  lap_json_open_array(&to->json, "after");
  LAP_EACH (const lap_graph_event *, use, to->uses) {
    const resource_state state = to->resources.items[(*use)->id];
    if (!(state.access & LAP_ACCESS_READ)) continue;
    put_resource(to, *use, "reads");
    if (state.writer) lap_json_put_int(&to->json, "from", state.writer - 1);
    if (state.writer)
      lap_text_printf(&to->text, " (#%u)", state.writer - 1);
    else
      lap_text_put(&to->text, " (earlier frame)");
    lap_json_close_object(&to->json);
  }
  lap_json_close_array(&to->json);
  bool is_any_assumed = false;
  lap_json_open_array(&to->json, "uses");
  LAP_EACH (const lap_graph_event *, use, to->uses) {
    resource_state *state = &to->resources.items[(*use)->id];
    put_resource(to, *use, state->access & LAP_ACCESS_WRITE ? "writes" : NULL);
    lap_json_put_string(&to->json, "access", ACCESSES[state->access & LAP_ACCESS_READ_WRITE]);
    if (state->access & LAP_ACCESS_ASSUMED) lap_json_put_bool(&to->json, "assumed", true);
    is_any_assumed |= state->access & LAP_ACCESS_ASSUMED;
    lap_json_close_object(&to->json);
    if (state->access & LAP_ACCESS_WRITE) state->writer = to->index + 1;
    state->access = 0;
  }
  lap_json_close_array(&to->json);
  if (is_any_assumed)
    lap_text_put(&to->text, " · access assumed: the shader's bindings are unknown");
}

static void note_use(writer *to, const lap_graph_event *use) {
  if (!LAP_RESERVE(to->resources, use->id + 1)) return;
  resource_state *state = &to->resources.items[use->id];
  if (state->access || LAP_APPEND(to->uses, use)) state->access |= use->access;
}

// NULL unless the draws of that command were followed.
static const lap_drawn_pass *drawn_pass_of(const writer *to, const lap_graph_event *node) {
  LAP_EACH (const lap_drawn_pass, pass, to->drawing->passes)
    if (node->type == LAP_EVENT_PASS && pass->first_command == node->id) return pass;
  return NULL;
}

// The pieces of a divided pass count together, less what it cost to divide it.
static void put_times(writer *to, const lap_command *first, uint32_t count, double piece_ns) {
  int64_t own_ns = first->own_ns;
  for (const lap_command *piece = first; piece < first + count; piece++) {
    if (piece->timing != LAP_TIMED) return;
    if (piece > first) own_ns += LAP_MAX(piece->own_ns - (int64_t)piece_ns, 0);
  }
  lap_json_put_ms(&to->json, "ms", own_ns);
  if (lap_command_has_start(first)) {
    lap_json_put_ms(&to->json, "start", first->begin_ns - to->origin_ns);
    lap_json_put_ms(&to->json, "end", first[count - 1].end_ns - to->origin_ns);
  }
  lap_text_printf(&to->text, " %.2fms", lap_ns_to_ms(own_ns));
}

static void put_work(writer *to, const lap_command *command, const lap_graph_event *node,
                     const lap_graph_event *end) {
  const lap_drawn_pass *drawn = drawn_pass_of(to, node);
  const lap_pass_cost *cost =
      drawn ? lap_keyed_find(&to->recorder->draw_costs.passes, drawn->key) : NULL;
  if (to->has_times)
    put_times(to, command, drawn ? drawn->command_count : 1, cost ? cost->piece_ns : 0);
  if (node->type != LAP_EVENT_PASS) return;
  lap_graph_put_calls(&to->json, to->names, node, end,
                      drawn ? &to->drawing->draws.items[drawn->first_draw] : NULL,
                      drawn && to->has_times ? drawn->draw_count : 0);
  if (!cost || !cost->whole_reason || drawn->draw_count == 1) return;
  lap_json_put_string(&to->json, "wholeBecause", lap_pass_note_reasons[cost->whole_reason]);
  lap_text_printf(&to->text, " · not divided, because %s",
                  lap_pass_note_reasons[cost->whole_reason]);
}

static void put_items(lap_json_writer *json, const char *key, const lap_text *items) {
  lap_json_open_array(json, key);
  lap_text_append(json->out, lap_text_view(items));
  lap_json_close_array(json);
  json->out->failed |= items->failed;
}

// The node's events run up to `end`.
static void put_node(writer *to, const lap_graph_event *node, const lap_graph_event *end) {
  const lap_command transfer = {
      .name = node->name, .kind = node->kind, .timing = LAP_UNTIMED_NO_TIMER};
  const lap_command *command =
      node->type == LAP_EVENT_PASS ? &to->frame->commands.items[node->id] : &transfer;
  lap_string_id name = command->name;
  uint32_t dispatch_count = 0;
  to->uses.count = 0;
  lap_json_open_object(&to->json, NULL);
  lap_json_put_int(&to->json, "index", to->index);
  lap_json_put_string(&to->json, "kind", lap_command_kind_names[command->kind]);
  lap_json_put_str(&to->json, "label", lap_strings_get(&to->names->strings, command->label));
  lap_json_open_array(&to->json, "pipelines");
  for (const lap_graph_event *event = node + 1; event < end; event++) {
    if (event->type == LAP_EVENT_USE) note_use(to, event);
    if (event->type == LAP_EVENT_DISPATCH)
      name = event->name && dispatch_count++ == 0 ? event->name : command->name;
    if (event->type != LAP_EVENT_PIPELINE) continue;
    const lap_graph_event *first = node + 1;
    while (first->type != LAP_EVENT_PIPELINE || first->name != event->name) first++;
    if (first == event)
      lap_json_put_str(&to->json, NULL, lap_strings_get(&to->names->strings, event->name));
  }
  lap_json_close_array(&to->json);
  name = lap_names_shown(to->names, name); // a frame that is not finished still has pairs
  lap_json_put_str(&to->json, "displayName", lap_strings_get(&to->names->strings, name));
  lap_text_printf(&to->text, "\n#%u %s %s", to->index, lap_command_kind_names[command->kind],
                  lap_strings_get(&to->names->strings, name).data);
  put_work(to, command, node, end);
  put_uses(to);
  lap_json_close_object(&to->json);
  to->index++;
}

void lap_graph_write(lap_recorder *recorder, const lap_pending_frame *pending, bool is_finished) {
  const lap_frame *frame = &pending->frame;
  lap_graph *graph = &recorder->graph;
  writer to = {.json = {.out = &graph->result},
               .names = &recorder->names,
               .recorder = recorder,
               .drawing = &pending->drawing,
               .frame = frame,
               .has_times = is_finished,
               .origin_ns = INT64_MAX};
  LAP_EACH (const lap_command, command, frame->commands) {
    if (lap_command_has_start(command)) to.origin_ns = LAP_MIN(to.origin_ns, command->begin_ns);
  }
  // Times that were lost with their device never come back either.
  const char *timings =
      lap_gpu_status_names[is_finished && frame->gpu_status != LAP_GPU_LOST ? frame->gpu_status
                                                                            : LAP_GPU_LATE];
  lap_text_clear(&graph->result);
  lap_text_printf(&to.text, "frame %u · timings %s", frame->index, timings);
  lap_json_open_object(&to.json, NULL);
  lap_json_open_object(&to.json, "capture");
  lap_json_put_int(&to.json, "frame", frame->index);
  lap_json_put_string(&to.json, "timings", timings);
  lap_json_open_array(&to.json, "commands");
  for (uint32_t first = 0, next = 1; first < graph->events.count; next++) {
    if (next < graph->events.count && graph->events.items[next].type > LAP_EVENT_TRANSFER) continue;
    put_node(&to, graph->events.items + first, graph->events.items + next);
    first = next;
  }
  lap_json_close_array(&to.json);
  put_items(&to.json, "stages", &graph->stages);
  if (graph->keeps_sources) put_items(&to.json, "sources", &graph->sources);
  lap_json_close_object(&to.json);
  lap_json_put_str(&to.json, "text", lap_text_view(&to.text));
  lap_json_close_object(&to.json);
  graph->phase = graph->result.failed ? LAP_GRAPH_OFF : LAP_GRAPH_READY;
  lap_text_free(&to.text);
  LAP_RELEASE(to.resources);
  LAP_RELEASE(to.uses);
}
