// Async events. Among those of one id, in order of time, an end closes the latest open begin of its
// name, or of any name if it has none. Spans of one id and process that contain each other form a
// tree, which belongs to the thread where its root began.
#include "base/sort.h"
#include "engine/store/tracks.h"

// Processes can use the same id at once, so an end first looks this far for a begin of its own.
enum { MOST_BEGINS_SEARCHED = 32, NONE = -1 };

typedef struct {
  lap_row row;
  uint32_t thread, process;
  int32_t below_by_name; // the begin of this name that was open before it
  int32_t below;         // of any name
} span;

typedef struct {
  int64_t start_ns, end_ns;
  uint32_t thread, first, count;
} tree;

typedef struct {
  lap_builder *builder;
  lap_row_list *unclosed;
  lap_pairing_faults *faults;
  int32_t *latest_by_name;
  LAP_ARRAY(span) spans; // of the current id
  lap_row_list closed;
  LAP_ARRAY(tree) trees;
} pairing;

static inline bool edge_is_before(const lap_async_edge *a, const lap_async_edge *b) {
  return a->id < b->id || (a->id == b->id && a->time_ns < b->time_ns);
}
LAP_DEFINE_SORT(sort_edges, lap_async_edge, edge_is_before)

static inline bool span_is_before(const span *a, const span *b) {
  if (a->process != b->process) return a->process < b->process;
  return a->row.start_ns != b->row.start_ns ? a->row.start_ns < b->row.start_ns
                                            : a->row.duration_ns > b->row.duration_ns;
}
LAP_DEFINE_SORT(sort_spans, span, span_is_before)

static inline bool tree_is_before(const tree *a, const tree *b) {
  return a->start_ns < b->start_ns;
}
LAP_DEFINE_SORT(sort_trees, tree, tree_is_before)

static uint32_t name_of(const pairing *pairs, uint32_t site) {
  return pairs->builder->trace->sites.items[site].strings[LAP_BY_NAME];
}

static int32_t *link_below(span *begin, bool by_name) {
  return by_name ? &begin->below_by_name : &begin->below;
}

// Searches a stack of begins, and unlinks the closed ones that it meets.
static span *find_begin(span *spans, int32_t *link, bool by_name, uint32_t process) {
  span *latest = NULL;
  for (int searched = 0; spans && *link != NONE && searched < MOST_BEGINS_SEARCHED;) {
    span *begin = &spans[*link];
    if (begin->row.duration_ns != LAP_ROW_BEGIN) {
      *link = *link_below(begin, by_name);
      continue;
    }
    if (begin->process == process) return begin;
    if (!latest) latest = begin;
    link = link_below(begin, by_name);
    searched++;
  }
  return latest;
}

static bool pair_one_id(pairing *pairs, const lap_async_edge *edges, size_t count) {
  lap_trace *trace = pairs->builder->trace;
  int32_t latest = NONE;
  pairs->spans.count = 0;
  for (const lap_async_edge *edge = edges; edge < edges + count; edge++) {
    const uint32_t name = name_of(pairs, edge->site);
    const uint32_t process = trace->threads.items[edge->thread].process;
    int32_t *by_name = &pairs->latest_by_name[name];
    if (!edge->is_end) {
      const span begin = {
          {edge->time_ns, LAP_ROW_BEGIN, (int64_t)edge->id, edge->site, edge->arguments},
          edge->thread,
          process,
          *by_name,
          latest};
      latest = *by_name = (int32_t)pairs->spans.count;
      if (!LAP_APPEND(pairs->spans, begin)) return false;
      continue;
    }
    span *begin = find_begin(pairs->spans.items, name ? by_name : &latest, name, process);
    if (!begin) {
      pairs->faults->stray_ends++;
      continue;
    }
    begin->row.arguments = lap_join_arguments(trace, begin->row.arguments, edge->arguments);
    if (!__builtin_sub_overflow(edge->time_ns, begin->row.start_ns, &begin->row.duration_ns))
      continue;
    begin->row.duration_ns = LAP_ROW_END;
    pairs->faults->too_long++;
  }
  return true;
}

static bool collect_trees(pairing *pairs) {
  if (!sort_spans(pairs->spans.items, pairs->spans.count)) return false;
  tree *current = NULL;
  uint32_t process = 0;
  LAP_EACH (span, each, pairs->spans) {
    pairs->latest_by_name[name_of(pairs, each->row.site)] = NONE;
    if (each->row.duration_ns == LAP_ROW_BEGIN) {
      pairs->faults->unclosed++;
      each->row.value = each->thread;
      if (!lap_row_list_add(pairs->unclosed, each->row)) return false;
    }
    if (each->row.duration_ns < 0) continue;
    const int64_t end_ns = each->row.start_ns + each->row.duration_ns;
    if (!current || process != each->process || end_ns > current->end_ns ||
        each->row.start_ns >= current->end_ns) {
      current = LAP_PUSH(pairs->trees);
      if (!current) return false;
      *current = (tree){each->row.start_ns, end_ns, each->thread, pairs->closed.count, 0};
      process = each->process;
    }
    current->count++;
    if (!lap_row_list_add(&pairs->closed, each->row)) return false;
  }
  return true;
}

// Ids are hashes, so a counting sort on their top bits leaves only a few edges to compare.
static lap_async_edge *group_by_id(const lap_async_edge *edges, uint32_t count) {
  const int shift = 32 + __builtin_clz(count / 4 + 1);
  const size_t bin_count = (size_t)1 << (64 - shift);
  uint32_t *places = calloc(bin_count + 1, sizeof *places);
  lap_async_edge *grouped = places ? calloc(count, sizeof *grouped) : NULL;
  bool has_memory = grouped;
  if (has_memory) {
    for (uint32_t i = 0; i < count; i++) places[(edges[i].id >> shift) + 1]++;
    for (size_t bin = 0; bin < bin_count; bin++) places[bin + 1] += places[bin];
    for (uint32_t i = 0; i < count; i++) grouped[places[edges[i].id >> shift]++] = edges[i];
  }
  for (size_t bin = 0, first = 0; has_memory && bin < bin_count; first = places[bin++])
    has_memory = sort_edges(grouped + first, places[bin] - first);
  free(places);
  if (has_memory) return grouped;
  free(grouped);
  return NULL;
}

bool lap_pair_async(lap_builder *builder, lap_row_list *unclosed, lap_pairing_faults *faults) {
  const uint32_t count = builder->async_edges.count;
  if (!count) return true;
  const size_t names_bytes = builder->trace->strings.entries.count * sizeof(int32_t);
  pairing pairs = {.builder = builder,
                   .unclosed = unclosed,
                   .faults = faults,
                   .latest_by_name = malloc(names_bytes)};
  lap_async_edge *edges =
      count <= INT32_MAX ? group_by_id(builder->async_edges.items, count) : NULL;
  LAP_RELEASE(builder->async_edges);
  bool has_memory = edges && pairs.latest_by_name;
  if (has_memory) memset(pairs.latest_by_name, 0xFF, names_bytes);
  for (uint32_t first = 0, end = 0; has_memory && first < count; first = end) {
    while (end < count && edges[end].id == edges[first].id) end++;
    has_memory = pair_one_id(&pairs, edges + first, end - first) && collect_trees(&pairs);
  }
  free(edges);
  has_memory = has_memory && sort_trees(pairs.trees.items, pairs.trees.count);
  LAP_EACH (const tree, each, pairs.trees)
    for (uint32_t i = 0; has_memory && i < each->count; i++)
      has_memory = lap_row_list_add(&builder->rows.items[each->thread].of_kind[LAP_KIND_ASYNC],
                                    pairs.closed.items[each->first + i]);
  free(pairs.latest_by_name);
  free(pairs.spans.items);
  free(pairs.closed.items);
  free(pairs.trees.items);
  return has_memory;
}
