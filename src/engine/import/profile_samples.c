// Joins a profile's samples to its call tree, and weighs each up to the next.
#include "base/sort.h"
#include "engine/import/profile.h"

#define BEING_RESOLVED UINT32_MAX

typedef struct {
  lap_profile *profile;
  lap_index node_index;
  LAP_ARRAY(uint32_t) path;
  uint64_t unknown_nodes, cycles;
} joining;

static inline bool is_earlier(const lap_listed_sample *a, const lap_listed_sample *b) {
  return a->time_ns < b->time_ns;
}
LAP_DEFINE_SORT(sort_samples, lap_listed_sample, is_earlier)

static void link_nodes(joining *work) {
  lap_profile *profile = work->profile;
  uint32_t found;
  for (uint32_t i = profile->nodes.count; i-- > 0;) // of two with one id, the later stands
    if (!lap_index_find(&work->node_index, profile->nodes.items[i].id, &found))
      lap_builder_check(profile->builder,
                        lap_index_add(&work->node_index, profile->nodes.items[i].id, i));
  LAP_EACH (lap_profile_node, node, profile->nodes)
    if (node->has_parent_id && lap_index_find(&work->node_index, node->parent_id, &found))
      node->parent_plus_1 = found + 1;
  LAP_EACH (const lap_child_link, link, profile->links)
    if (profile->nodes.items && lap_index_find(&work->node_index, link->child_id, &found))
      profile->nodes.items[found].parent_plus_1 = link->parent + 1;
}

static uint32_t site_of(lap_builder *builder, const lap_profile_node *node) {
  static const char *const STATES[][2] = {{"(idle)", "idle"},
                                          {"(program)", "program"},
                                          {"(garbage collector)", "gc"},
                                          {"(root)", "root"},
                                          {"[root]", "root"}};
  const char *classification = "function";
  for (size_t i = 0; i < LAP_COUNT_OF(STATES); i++)
    if (lap_str_is(lap_texts_get(&builder->trace->strings, node->name), STATES[i][0]))
      classification = STATES[i][1];
  return lap_builder_site(builder,
                          (lap_site){{node->name, node->category, node->url,
                                      lap_builder_string(builder, lap_str_of(classification))}});
}

static uint32_t stack_of(joining *work, uint32_t index) {
  lap_builder *builder = work->profile->builder;
  lap_profile_node *nodes = work->profile->nodes.items;
  uint32_t at = index + 1;
  for (; at && !nodes[at - 1].stack; at = nodes[at - 1].parent_plus_1) {
    if (!lap_builder_check(builder, LAP_APPEND(work->path, at - 1))) return 0;
    nodes[at - 1].stack = BEING_RESOLVED;
  }
  uint32_t stack = at ? nodes[at - 1].stack : 0;
  if (stack == BEING_RESOLVED) stack = 0, work->cycles++;
  while (work->path.count) {
    lap_profile_node *node = &nodes[work->path.items[--work->path.count]];
    stack = node->stack =
        lap_builder_stack(builder, (lap_stack_frame){stack, site_of(builder, node), node->line});
  }
  return stack;
}

static void add_sample(joining *work, lap_listed_sample sample, int64_t weight_ns) {
  lap_builder *builder = work->profile->builder;
  uint32_t index;
  if (!work->profile->nodes.items || !lap_index_find(&work->node_index, sample.node_id, &index)) {
    work->unknown_nodes++;
    return;
  }
  if (lap_str_is(
          lap_texts_get(&builder->trace->strings, work->profile->nodes.items[index].category),
          LAP_NO_SAMPLE_CATEGORY))
    return;
  const uint32_t stack = stack_of(work, index);
  if (!builder->failed)
    lap_builder_add(
        builder, LAP_KIND_SAMPLES, sample.thread,
        (lap_row){sample.time_ns, weight_ns, stack, builder->trace->stacks.items[stack].site, 0});
}

static int64_t weight_until(int64_t from_ns, int64_t to_ns) {
  int64_t weight_ns;
  return __builtin_sub_overflow(to_ns, from_ns, &weight_ns) ? 0 : LAP_MAX(weight_ns, 0);
}

// Returns how many samples have no time of their own.
static uint32_t place_in_time(const lap_profile *profile, lap_listed_sample *samples,
                              int64_t start_ns, int64_t end_ns) {
  const uint32_t count = profile->sample_ids.count, timed = LAP_MIN(count, profile->times_ns.count);
  int64_t time_ns = start_ns, step_ns = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (i == timed) step_ns = weight_until(time_ns, end_ns) / (count - timed + (timed > 0));
    if (i >= timed)
      time_ns += i ? step_ns : 0;
    else if (profile->times_are_absolute)
      time_ns = profile->times_ns.items[i];
    else if (__builtin_add_overflow(time_ns, profile->times_ns.items[i], &time_ns))
      time_ns = profile->times_ns.items[i] < 0 ? -INT64_MAX : INT64_MAX;
    samples[i] = (lap_listed_sample){time_ns, profile->sample_ids.items[i], profile->thread};
  }
  return count - timed;
}

static void add_v8_samples(joining *work) {
  lap_profile *profile = work->profile;
  lap_builder *builder = profile->builder;
  const uint32_t count = profile->sample_ids.count;
  const int64_t start_ns = !profile->start.is_known ? 0
                           : profile->has_head      ? profile->start.ns_if_seconds
                                                    : profile->start.ns;
  const int64_t end_ns = !profile->end.is_known ? INT64_MIN
                         : profile->has_head    ? profile->end.ns_if_seconds
                                                : profile->end.ns;
  lap_listed_sample *samples = malloc(count * sizeof *samples);
  if (samples && lap_builder_check(builder, true)) {
    const uint32_t untimed = place_in_time(profile, samples, start_ns, end_ns);
    lap_warn(&builder->trace->warnings, "estimated_sample_times",
             untimed ? untimed : profile->has_bad_time,
             "A sample has no usable time, so its time and weight are estimates.");
    if (profile->start.is_known && !profile->has_head)
      lap_builder_see_time(builder, start_ns, start_ns);
    lap_builder_check(builder, sort_samples(samples, count));
    for (uint32_t i = 0; i < count; i++)
      add_sample(work, samples[i],
                 weight_until(samples[i].time_ns, i + 1 < count ? samples[i + 1].time_ns : end_ns));
  }
  lap_builder_check(builder, samples);
  free(samples);
}

void lap_profile_finish(lap_profile *profile) {
  joining work = {.profile = profile};
  lap_warnings *warnings = &profile->builder->trace->warnings;
  if (!profile->builder->failed) link_nodes(&work);
  if (profile->sample_ids.count) add_v8_samples(&work);
  LAP_EACH (const lap_listed_sample, sample, profile->listed)
    add_sample(&work, *sample, LAP_ROW_UNTIL_NEXT);
  lap_warn(warnings, "unknown_stack", work.unknown_nodes,
           "A sample names a stack that the file does not have, and was skipped.");
  lap_warn(warnings, "cyclic_stack", work.cycles, "A call tree has a loop, which was cut.");
  lap_index_free(&work.node_index);
  free(work.path.items);
  free(profile->nodes.items);
  free(profile->links.items);
  free(profile->sample_ids.items);
  free(profile->times_ns.items);
  free(profile->listed.items);
}
