// Writes what a captured pass drew into, and its draws or dispatches.
#include "probe/recorder/state.h"

// Of a longer pass, the draws that are listed are the first ones and the dear ones.
enum { MOST_CALLS = 256 };
#define DEAR_SHARE 0.005F

static void put_name(lap_json_writer *json, const char *key, const lap_names *names,
                     lap_string_id name) {
  if (name) lap_json_put_str(json, key, lap_strings_get(&names->strings, name));
}

static void put_known(lap_json_writer *json, const char *key, double number) {
  if (number > 0) lap_json_put_double(json, key, number, 0);
}

static void put_target(lap_json_writer *json, const lap_names *names,
                       const lap_graph_event *target) {
  static const char *const ROLES[] = {"colour", "resolve", "depth"};
  lap_json_open_object(json, NULL);
  lap_json_put_string(json, "role", ROLES[target->kind]);
  put_name(json, "label", names, target->name);
  put_name(json, "format", names, target->id);
  put_known(json, "width", target->sizes[0]);
  put_known(json, "height", target->sizes[1]);
  put_known(json, "samples", target->sizes[2]);
  lap_json_close_object(json);
}

static void put_call(lap_json_writer *json, const lap_names *names, const lap_graph_event *call,
                     uint32_t number, float estimate_ns) {
  lap_json_open_object(json, NULL);
  lap_json_put_int(json, "number", number);
  if (call->type == LAP_EVENT_DRAW) {
    put_name(json, "pipeline", names, call->name);
    put_name(json, "label", names, call->id);
    put_known(json, "bundled", call->kind > 1 ? call->kind : 0);
    put_known(json, "vertices", call->sizes[0]);
    put_known(json, "instances", call->sizes[1]);
    put_known(json, "triangles", call->triangles);
    if (estimate_ns >= 0) lap_json_put_double(json, "ms", estimate_ns / 1e6, 6);
  } else {
    put_name(json, "pipeline", names, call->id);
  }
  if (call->type == LAP_EVENT_DISPATCH && call->sizes[0]) {
    lap_json_open_array(json, "workgroups");
    for (int axis = 0; axis < 3; axis++) lap_json_put_int(json, NULL, call->sizes[axis]);
    lap_json_close_array(json);
  }
  lap_json_close_object(json);
}

void lap_graph_put_calls(lap_json_writer *json, const lap_names *names, const lap_graph_event *node,
                         const lap_graph_event *end, const lap_drawn *draws, uint32_t draw_count) {
  lap_json_open_array(json, "targets");
  for (const lap_graph_event *event = node; event < end; event++)
    if (event->type == LAP_EVENT_TARGET) put_target(json, names, event);
  lap_json_close_array(json);
  float total_ns = 0;
  for (uint32_t i = 0; i < draw_count; i++) total_ns += LAP_MAX(draws[i].estimate_ns, 0);
  uint32_t count = 0;
  lap_json_open_array(json, "calls");
  for (const lap_graph_event *event = node; event < end; event++) {
    if (event->type != LAP_EVENT_DRAW && event->type != LAP_EVENT_DISPATCH) continue;
    const float estimate_ns = count < draw_count ? draws[count].estimate_ns : -1;
    if (++count <= MOST_CALLS || estimate_ns > DEAR_SHARE * total_ns)
      put_call(json, names, event, count, estimate_ns);
  }
  lap_json_close_array(json);
  lap_json_put_int(json, "callCount", count);
}
