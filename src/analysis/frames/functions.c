// Charges each sample to a function that the user can do something about, and ranks those.
#include "analysis/frames/explain.h"
#include "capture/format.h"
#include "engine/store/walk.h"

typedef enum { NOBODY, PROBE, BUILT_IN, PROGRAM } standing;

static standing standing_of(const lap_trace *trace, uint32_t site) {
  const lap_str classification = lap_site_text(trace, site, LAP_BY_CLASSIFICATION),
                url = lap_site_text(trace, site, LAP_BY_GROUP);
  if (lap_str_is(classification, "gc")) return PROGRAM;
  if (!lap_str_is(classification, "function")) return NOBODY;
  if (lap_str_contains(url, LAP_AGENT_URL)) return PROBE;
  return !url.size || lap_str_starts_with(url, "node:") || lap_str_starts_with(url, "ext:")
             ? BUILT_IN
             : PROGRAM;
}

// The topmost function of the program's own. With none, the topmost of the runtime's, or the probe.
bool lap_find_owners(lap_explaining *work) {
  const lap_trace *trace = work->trace;
  work->owners = calloc((size_t)trace->stacks.count + 1, sizeof *work->owners);
  for (uint32_t stack = 1; work->owners && stack < trace->stacks.count; stack++) {
    const uint32_t below = work->owners[trace->stacks.items[stack].parent];
    const standing own = standing_of(trace, trace->stacks.items[stack].site);
    const standing callers = below ? standing_of(trace, trace->stacks.items[below].site) : NOBODY;
    const bool is_owner =
        own == PROGRAM || (own != NOBODY && (callers == NOBODY || callers == BUILT_IN));
    work->owners[stack] = is_owner ? stack : below;
  }
  return work->owners;
}

lap_string_id lap_function_name(lap_explaining *work, uint32_t site) {
  const lap_str name = lap_site_text(work->trace, site, LAP_BY_NAME);
  return lap_strings_intern(&work->summary->activity.names, standing_of(work->trace, site) == PROBE
                                                                ? LAP_STR("(gpulap)")
                                                            : name.size ? name
                                                                        : LAP_STR("(anonymous)"));
}

typedef struct {
  lap_hot_function function;
  uint32_t last_stack; // that was added to its total; a function counts once in a recursion
} tally;

typedef struct {
  lap_explaining *work;
  lap_strings keys;
  LAP_ARRAY(tally) tallies; // by key
  lap_string_id *key_of_stack;
} ranking;

// Functions of one name in one file, such as those with none, stay apart by their line.
static tally *tally_of(ranking *ranks, uint32_t stack) {
  if (ranks->key_of_stack[stack]) return &ranks->tallies.items[ranks->key_of_stack[stack]];
  const lap_trace *trace = ranks->work->trace;
  const lap_stack_frame *frame = &trace->stacks.items[stack];
  const bool has_place = standing_of(trace, frame->site) != PROBE;
  const uint32_t fields[] = {
      lap_function_name(ranks->work, frame->site),
      has_place ? lap_strings_intern(&ranks->work->summary->activity.names,
                                     lap_site_text(trace, frame->site, LAP_BY_GROUP))
                : 0,
      has_place ? frame->line : 0};
  const lap_string_id key =
      lap_strings_intern(&ranks->keys, (lap_str){(const char *)fields, sizeof fields});
  if (!key || !LAP_RESERVE(ranks->tallies, key + 1)) return NULL;
  if (key >= ranks->tallies.count)
    ranks->tallies.items[key].function =
        (lap_hot_function){.name = fields[0], .url = fields[1], .line = fields[2]};
  ranks->tallies.count = LAP_MAX(ranks->tallies.count, key + 1);
  return &ranks->tallies.items[ranks->key_of_stack[stack] = key];
}

static bool charge(ranking *ranks, uint32_t stack, int64_t weight_ns) {
  for (uint32_t at = stack; at;
       at = ranks->work->owners[ranks->work->trace->stacks.items[at].parent]) {
    tally *own = tally_of(ranks, at);
    if (!own) return false;
    if (at == stack) own->function.self_ns += weight_ns;
    if (own->last_stack != stack) own->function.total_ns += weight_ns;
    own->last_stack = stack;
  }
  return true;
}

static int compare_tallies(const void *left, const void *right) {
  const lap_hot_function *a = left, *b = right;
  if (a->self_ns != b->self_ns) return a->self_ns > b->self_ns ? -1 : 1;
  return (a->name > b->name) - (a->name < b->name);
}

bool lap_rank_functions(lap_explaining *work, const bool *threads) {
  const lap_trace *trace = work->trace;
  lap_activity *activity = &work->summary->activity;
  ranking ranks = {.work = work,
                   .key_of_stack = calloc((size_t)trace->stacks.count + 1, sizeof(lap_string_id))};
  int64_t *weights_ns = calloc((size_t)trace->stacks.count + 1, sizeof *weights_ns);
  bool has_memory = weights_ns && ranks.key_of_stack;
  for (lap_walk sample = lap_walk_all(trace, LAP_KIND_SAMPLES);
       has_memory && lap_walk_next(&sample);) {
    const uint32_t owner =
        (uint64_t)sample.value < trace->stacks.count ? work->owners[sample.value] : 0;
    const int64_t weight_ns = sample.end_ns - sample.start_ns;
    if (!owner || !threads[sample.lane->thread] || weight_ns > INT64_MAX - activity->busy_ns)
      continue;
    weights_ns[owner] += weight_ns;
    activity->busy_ns += weight_ns;
  }
  for (uint32_t stack = 1; has_memory && stack < trace->stacks.count; stack++)
    has_memory = !weights_ns[stack] || charge(&ranks, stack, weights_ns[stack]);
  if (ranks.tallies.count)
    qsort(ranks.tallies.items, ranks.tallies.count, sizeof(tally), compare_tallies);
  LAP_EACH (const tally, each, ranks.tallies)
    if (each->function.self_ns && activity->functions.count < LAP_MOST_HOT_FUNCTIONS)
      has_memory &= LAP_APPEND(activity->functions, each->function);
  lap_strings_free(&ranks.keys);
  free(ranks.tallies.items);
  free(ranks.key_of_stack);
  free(weights_ns);
  return has_memory;
}
