#include "recording/receive/sampled_profile.h"

#include "base/units.h"
#include "base/words.h"
#include "capture/format.h"

enum { MOST_NODES = 1 << 20, ROOT = 1, LEAST_PERCENT_OF_SCRIPT = 60 };

void lap_sampled_profile_free(lap_sampled_profile *profile) {
  lap_strings_free(&profile->names);
  LAP_RELEASE(profile->nodes);
  LAP_RELEASE(profile->samples);
  *profile = (lap_sampled_profile){0};
}

// For a function of the runtime's own.
static lap_cause_kind kind_of_builtin(lap_str name) {
  static const char *const FORCING_LAYOUT[] = {
      "offsetWidth",           "offsetHeight",  "offsetTop",   "offsetLeft",
      "clientWidth",           "clientHeight",  "scrollWidth", "scrollHeight",
      "getBoundingClientRect", "getClientRects"};
  if (lap_str_is(name, "(garbage collector)")) return LAP_CAUSE_GC;
  if (lap_str_is(name, "(idle)") || lap_str_is(name, "(program)") || lap_str_is(name, "(root)"))
    return LAP_CAUSE_UNEXPLAINED;
  for (size_t i = 0; i < LAP_COUNT_OF(FORCING_LAYOUT); i++)
    if (lap_str_ends_with(name, FORCING_LAYOUT[i])) return LAP_CAUSE_LAYOUT;
  return LAP_CAUSE_SCRIPT;
}

// As "save.js:12". The rest of an address may be private.
static lap_string_id intern_place(lap_strings *names, lap_str url, int64_t line) {
  url = lap_str_take(&url, '?');
  size_t start = url.size;
  while (start && url.data[start - 1] != '/') start--;
  lap_text place = {0};
  lap_text_append(&place, start < url.size ? lap_str_from(url, start) : LAP_STR("page"));
  if (line > 0) lap_text_printf(&place, ":%lld", (long long)line);
  const lap_string_id id = lap_strings_intern(names, lap_text_view(&place));
  lap_text_free(&place);
  return id;
}

static lap_profile_node *node_at(lap_sampled_profile *profile, lap_json_value id) {
  const int64_t index = lap_json_scaled(id, 0, 0);
  if (index <= 0 || index >= MOST_NODES || !LAP_RESERVE(profile->nodes, (size_t)index + 1))
    return NULL;
  profile->nodes.count = LAP_MAX(profile->nodes.count, (uint32_t)index + 1);
  return &profile->nodes.items[index];
}

static void read_node(lap_sampled_profile *profile, lap_json_value json, lap_text *scratch) {
  const lap_json_value call = lap_json_get(json, "callFrame");
  lap_profile_node *node = node_at(profile, lap_json_get(json, "id"));
  if (!node) return;
  const uint32_t id = (uint32_t)(node - profile->nodes.items);
  node->name = lap_strings_intern(&profile->names,
                                  lap_json_str(lap_json_get(call, "functionName"), scratch));
  const lap_str url = lap_json_str(lap_json_get(call, "url"), scratch);
  node->kind = LAP_CAUSE_SCRIPT;
  node->is_library = lap_str_contains(url, "node_modules/") || lap_str_starts_with(url, "node:") ||
                     lap_str_starts_with(url, "ext:") || lap_str_contains(url, ".min.js");
  if (url.size && !lap_str_contains(url, LAP_AGENT_URL))
    node->place =
        intern_place(&profile->names, url,
                     lap_json_scaled(lap_json_get(call, "lineNumber"), 0, -1) % INT32_MAX + 1);
  else
    node->kind = kind_of_builtin(lap_strings_get(&profile->names, node->name));
  // V8 numbers a child after its parent. To insist on that rules out cycles.
  LAP_JSON_EACH_ITEM (child_id, lap_json_get(json, "children")) {
    lap_profile_node *child = node_at(profile, child_id);
    if (child && child > profile->nodes.items + id) child->parent = id;
  }
}

void lap_sampled_profile_read(lap_sampled_profile *profile, lap_json_value json, int64_t start_ns) {
  lap_text scratch = {0};
  LAP_JSON_EACH_ITEM (node, lap_json_get(json, "nodes")) read_node(profile, node, &scratch);
  lap_text_free(&scratch);
  lap_json_iterator steps = lap_json_items(lap_json_get(json, "timeDeltas"));
  int64_t at_ns = start_ns, covered_ns = start_ns;
  LAP_JSON_EACH_ITEM (id, lap_json_get(json, "samples")) {
    lap_json_value step = {0};
    lap_json_next_item(&steps, &step);
    at_ns += lap_json_scaled(step, 3, 0) % (100 * LAP_SECOND_NS);
    const int64_t node = lap_json_scaled(id, 0, 0);
    // Some steps are negative. A sample stands for the time since the one before it.
    if (at_ns <= covered_ns || node <= 0 || node >= profile->nodes.count) continue;
    (void)LAP_APPEND(profile->samples, (lap_profile_sample){covered_ns, at_ns, (uint32_t)node});
    covered_ns = at_ns;
  }
}

void lap_profile_add_time(lap_sampled_profile *profile, uint32_t node, int64_t duration_ns) {
  lap_profile_node *nodes = profile->nodes.items;
  for (; node; node = nodes[node].parent) {
    nodes[node].total_ns += duration_ns;
    uint32_t *heaviest = &nodes[nodes[node].parent].heaviest_child;
    if (nodes[node].total_ns > nodes[*heaviest].total_ns) *heaviest = node;
  }
}

lap_cause lap_profile_take_script(lap_sampled_profile *profile, lap_cause_site site,
                                  bool draws_frames) {
  lap_cause cause = {.kind = LAP_CAUSE_SCRIPT, .site = site};
  if (profile->nodes.count <= ROOT) return cause;
  const lap_profile_node *nodes = profile->nodes.items, *chosen = NULL, *deepest = NULL;
  // Tasks have nothing to do with each other, so only the longest counts.
  const uint32_t top = site == LAP_IN_TASK ? nodes[ROOT].heaviest_child : ROOT;
  cause.duration_ns = nodes[top].total_ns;
  int wanted = draws_frames ? 2 : 1;
  for (uint32_t id = nodes[ROOT].heaviest_child;
       id && nodes[id].total_ns >= cause.duration_ns / 100 * LEAST_PERCENT_OF_SCRIPT;
       id = nodes[id].heaviest_child) {
    if (!nodes[id].place) continue;
    if (!cause.place) cause.place = nodes[id].place;
    if (!nodes[id].name) continue;
    deepest = &nodes[id];
    if (!deepest->is_library && wanted-- > 0) chosen = deepest;
  }
  if (!chosen) chosen = deepest;
  if (chosen) {
    cause.name = chosen->name;
    cause.place = chosen->place;
    cause.inner = deepest->name == chosen->name ? 0 : deepest->name;
  }
  LAP_EACH (lap_profile_node, node, profile->nodes) node->total_ns = node->heaviest_child = 0;
  return cause;
}
