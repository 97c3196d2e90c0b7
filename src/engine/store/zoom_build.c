// Tracks are indexed side by side. Each owns its lanes, so not even a forged file makes two share
// one.
#include "base/hash.h"
#include "base/sort.h"
#include "engine/store/lap_file_layout.h"
#include "engine/store/tasks.h"
#include "engine/store/zoom.h"

enum { BATCH_ROWS = 512 };

// A lane, and the leaf that is being filled.
typedef struct {
  int64_t start_ns, end_ns, busy_ns, longest_ns, widest_gap_ns;
  uint32_t count, first, last, longest_row;
  uint32_t capacity;
  lap_zoom_lane lane;
} growing_lane;

typedef struct {
  lap_zoom *zoom;
  lap_zoom_track *track;
  uint32_t lane_base;
  LAP_ARRAY(growing_lane) lanes;
  bool failed;
} indexing;

// Unlike a LAP_ARRAY it leaves spare room untouched.
static lap_zoom_node *push_node(indexing *work, growing_lane *to) {
  if (to->lane.node_count == to->capacity) {
    const size_t capacity = (size_t)to->capacity * 2 + 1;
    lap_zoom_node *nodes =
        capacity < UINT32_MAX ? realloc(to->lane.nodes, capacity * sizeof *nodes) : NULL;
    work->failed |= !nodes;
    if (!nodes) return NULL;
    to->lane.nodes = nodes;
    to->capacity = (uint32_t)capacity;
  }
  return &to->lane.nodes[to->lane.node_count++];
}

static void close_leaf(indexing *work, growing_lane *open, uint32_t chunk) {
  lap_zoom_node *leaf = open->count ? push_node(work, open) : NULL;
  if (!leaf) return;
  const lap_column *sites = &work->zoom->chunks.items[chunk].columns[LAP_FIELD_SITE];
  *leaf = (lap_zoom_node){.start_ns = open->start_ns,
                          .end_ns = open->end_ns,
                          .widest_gap_ns = (float)open->widest_gap_ns,
                          .count = open->count,
                          .row = work->zoom->first_rows.items[chunk] + open->longest_row,
                          .site = (uint32_t)lap_packed_at(sites, open->longest_row),
                          .chunk = chunk,
                          .first = (uint16_t)open->first,
                          .last = (uint16_t)open->last};
  leaf->busy_ns = (float)open->busy_ns;
  leaf->longest_ns = (float)open->longest_ns;
  open->count = 0;
}

#define DECODE(type)                                                                               \
  for (uint32_t i = 0; i < count; i++)                                                             \
  out[i] = (int64_t)(((const type *)column->data)[first + i] + base)

static void decode(const lap_column *column, uint64_t less, size_t first, uint32_t count,
                   int64_t *restrict out) {
  const uint64_t base = (uint64_t)column->base - less;
  if (column->width_bytes == 1)
    DECODE(uint8_t);
  else if (column->width_bytes == 2)
    DECODE(uint16_t);
  else if (column->width_bytes == 4)
    DECODE(uint32_t);
  else if (column->width_bytes == 8)
    DECODE(uint64_t);
  else
    for (uint32_t i = 0; i < count; i++) out[i] = (int64_t)base;
}

static bool add_lanes(indexing *work, uint64_t index) {
  const lap_trace *trace = work->zoom->trace;
  const bool is_stack = work->track->kind == LAP_KIND_STACKS;
  if (index >= (is_stack ? LAP_ZOOM_MOST_STACK_DEPTH : trace->lanes.count - work->lane_base))
    return false;
  while (work->lanes.count <= index && !work->failed) {
    const uint32_t code = work->lane_base + work->lanes.count;
    const lap_lane lane = is_stack ? (lap_lane){.depth = code} : trace->lanes.items[code];
    work->failed |=
        !LAP_APPEND(work->lanes,
                    (growing_lane){.lane = {.code = code, .tier = lane.tier, .depth = lane.depth}});
  }
  return !work->failed;
}

static void index_spans(indexing *work, uint32_t chunk_index) {
  const lap_chunk *chunk = &work->zoom->chunks.items[chunk_index];
  int64_t starts_ns[BATCH_ROWS], durations_ns[BATCH_ROWS], lanes[BATCH_ROWS];
  for (uint32_t first = 0; first < chunk->row_count; first += BATCH_ROWS) {
    const uint32_t count = LAP_MIN(chunk->row_count - first, BATCH_ROWS);
    decode(&chunk->columns[LAP_FIELD_START], (uint64_t)work->zoom->origin_ns, first, count,
           starts_ns);
    decode(&chunk->columns[LAP_FIELD_DURATION], 0, first, count, durations_ns);
    decode(&chunk->columns[LAP_FIELD_LANE], work->lane_base, first, count, lanes);
    for (uint32_t i = 0; i < count; i++) {
      if ((uint64_t)lanes[i] >= work->lanes.count && !add_lanes(work, (uint64_t)lanes[i])) continue;
      growing_lane *open = &work->lanes.items[lanes[i]];
      const uint32_t row = first + i;
      const int64_t start_ns = lap_zoom_bounded(starts_ns[i]),
                    duration_ns = lap_zoom_bounded(durations_ns[i]);
      if (open->count - 1 >= LAP_ZOOM_LEAF_ROWS - 1 || row - open->first >= LAP_ZOOM_LEAF_REACH) {
        close_leaf(work, open, chunk_index);
        open->start_ns = open->end_ns = start_ns;
        open->busy_ns = open->longest_ns = open->widest_gap_ns = 0;
        open->first = open->longest_row = row;
      }
      const uint32_t is_longest = 0U - (duration_ns > open->longest_ns);
      open->longest_row ^= (open->longest_row ^ row) & is_longest;
      open->longest_ns = LAP_MAX(open->longest_ns, duration_ns);
      open->widest_gap_ns = LAP_MAX(open->widest_gap_ns, start_ns - open->end_ns);
      open->busy_ns = (int64_t)((uint64_t)open->busy_ns + (uint64_t)duration_ns);
      open->end_ns = start_ns + duration_ns;
      open->last = row;
      open->count++;
    }
  }
  LAP_EACH (growing_lane, open, work->lanes) close_leaf(work, open, chunk_index);
}

// Each site of a thread's counters is a lane. NULL if memory runs out.
static growing_lane *counter_lane(indexing *work, lap_index *lanes_by_site, uint32_t site) {
  uint32_t index = work->lanes.count;
  if (!lap_index_find(lanes_by_site, lap_hash_mix(0, site), &index))
    work->failed |= !lap_index_add(lanes_by_site, lap_hash_mix(0, site), index) ||
                    !LAP_APPEND(work->lanes, (growing_lane){.lane.code = site});
  return work->failed || !work->lanes.items ? NULL : &work->lanes.items[index];
}

static void index_counters(indexing *work, uint32_t chunk, lap_index *lanes_by_site) {
  growing_lane *open = NULL;
  for (uint32_t row = 0; row < work->zoom->chunks.items[chunk].row_count && !work->failed; row++) {
    const lap_zoom_node node = lap_zoom_row(work->zoom, chunk, row, true);
    // Every frame of a capture has its counters in the same order.
    if (!open || ++open == work->lanes.items + work->lanes.count || open->lane.code != node.site)
      open = counter_lane(work, lanes_by_site, node.site);
    if (!open) return;
    lap_zoom_node *leaf =
        open->lane.node_count ? &open->lane.nodes[open->lane.node_count - 1] : NULL;
    if (leaf && leaf->chunk == chunk && leaf->count < LAP_ZOOM_LEAF_ROWS &&
        row - leaf->first < LAP_ZOOM_LEAF_REACH) {
      lap_zoom_merge(leaf, &node, true);
      leaf->last = (uint16_t)row;
    } else {
      leaf = push_node(work, open);
      if (leaf) *leaf = node;
    }
  }
}

static void add_levels(indexing *work, growing_lane *each) {
  lap_zoom_lane *lane = &each->lane;
  lane->kind = work->track->kind;
  lane->thread = work->track->thread;
  lane->leaf_count = lane->node_count;
  for (uint32_t first = 0, end = lane->node_count; end - first > 1;
       first = end, end = lane->node_count)
    for (uint32_t child = first; child < end; child += LAP_ZOOM_FANOUT) {
      lap_zoom_node *parent = push_node(work, each);
      if (!parent) return;
      *parent = lane->nodes[child];
      for (uint32_t next = child + 1; next < LAP_MIN(end, child + LAP_ZOOM_FANOUT); next++)
        lap_zoom_merge(parent, &lane->nodes[next], lane->kind == LAP_KIND_COUNTERS);
    }
}

static inline bool is_above(const growing_lane *a, const growing_lane *b) {
  return a->lane.tier != b->lane.tier ? a->lane.tier < b->lane.tier : a->lane.depth < b->lane.depth;
}
LAP_DEFINE_SORT(sort_lanes, growing_lane, is_above)

static void index_track(void *context, uint32_t index, uint32_t worker) {
  (void)worker;
  indexing *work = ((indexing **)context)[index];
  if (work->lanes.count) return; // they are stored
  lap_index lanes_by_site = {0};
  for (uint32_t i = 0; i < work->track->chunk_count; i++)
    if (work->track->kind == LAP_KIND_COUNTERS)
      index_counters(work, work->track->first_chunk + i, &lanes_by_site);
    else
      index_spans(work, work->track->first_chunk + i);
  lap_index_free(&lanes_by_site);
  LAP_EACH (growing_lane, each, work->lanes) add_levels(work, each);
  work->failed |= !sort_lanes(work->lanes.items, work->lanes.count);
}

// The chunks of a track follow each other, and their lane columns have its first lane as base.
static bool find_tracks(lap_zoom *zoom) {
  const lap_trace *trace = zoom->trace;
  for (uint32_t kind = 0; kind < LAP_KIND_COUNT; kind++) {
    int64_t base = -1;
    LAP_EACH (const lap_chunk, chunk, trace->chunks[kind]) {
      const int64_t first_lane = chunk->columns[LAP_FIELD_LANE].base;
      if ((uint64_t)first_lane >= trace->lanes.count) continue;
      if (first_lane != base &&
          !LAP_APPEND(zoom->tracks,
                      (lap_zoom_track){.kind = kind,
                                       .thread = trace->lanes.items[first_lane].thread,
                                       .first_chunk = zoom->chunks.count}))
        return false;
      base = first_lane;
      zoom->tracks.items[zoom->tracks.count - 1].chunk_count++;
      if (!LAP_APPEND(zoom->chunks, *chunk)) return false;
    }
  }
  for (uint32_t i = 0; i < zoom->tracks.count; i++)
    if (zoom->tracks.items[i].kind == LAP_KIND_SAMPLES &&
        !lap_zoom_add_stacks(zoom, zoom->tracks.items[i]))
      return false;
  uint64_t row_count = 0;
  LAP_EACH (const lap_chunk, chunk, zoom->chunks) {
    if (!LAP_APPEND(zoom->first_rows, (uint32_t)row_count)) return false;
    row_count += chunk->row_count;
  }
  return row_count < UINT32_MAX;
}

typedef indexing *indexing_pointer;
static inline bool is_larger(const indexing_pointer *a, const indexing_pointer *b) {
  return (*a)->track->chunk_count > (*b)->track->chunk_count;
}
LAP_DEFINE_SORT(sort_by_size, indexing_pointer, is_larger)

// Stored times count from the trace's first event.
static void borrow_stored_lanes(const lap_zoom *zoom, indexing *works) {
  const lap_trace *trace = zoom->trace;
  for (uint32_t i = 0; zoom->origin_ns == trace->origin_ns && i < trace->stored_lanes.count; i++) {
    const lap_image_lane *stored = &trace->stored_lanes.items[i];
    if (stored->track >= zoom->tracks.count) continue;
    indexing *work = &works[stored->track];
    const lap_zoom_lane lane = {.nodes = (void *)((char *)trace->image + stored->nodes.offset),
                                .is_stored = true,
                                .leaf_count = stored->leaf_count,
                                .node_count = stored->node_count,
                                .code = stored->code,
                                .kind = work->track->kind,
                                .thread = work->track->thread,
                                .tier = stored->tier,
                                .depth = stored->depth};
    work->failed |= !LAP_APPEND(work->lanes, (growing_lane){.lane = lane});
  }
}

static bool adopt_lanes(indexing *work) {
  lap_zoom *zoom = work->zoom;
  work->track->first_lane = zoom->lanes.count;
  LAP_EACH (growing_lane, each, work->lanes) {
    if (each->lane.node_count && !work->failed && LAP_APPEND(zoom->lanes, each->lane)) continue;
    work->failed |= each->lane.node_count > 0;
    if (!each->lane.is_stored) free(each->lane.nodes);
  }
  work->track->lane_count = zoom->lanes.count - work->track->first_lane;
  free(work->lanes.items);
  return !work->failed;
}

bool lap_zoom_build(lap_zoom *zoom, const lap_trace *trace, int64_t origin_ns,
                    const lap_workers *workers) {
  *zoom = (lap_zoom){.trace = trace, .origin_ns = LAP_MIN(origin_ns, trace->origin_ns)};
  if (!find_tracks(zoom)) return false;
  const uint32_t count = zoom->tracks.count;
  indexing *works = calloc((size_t)count + 1, sizeof *works);
  indexing **queue = calloc((size_t)count + 1, sizeof *queue);
  bool has_memory = works && queue;
  for (uint32_t i = 0; has_memory && i < count; i++) {
    lap_zoom_track *track = &zoom->tracks.items[i];
    works[i] = (indexing){
        .zoom = zoom,
        .track = track,
        .lane_base = (uint32_t)zoom->chunks.items[track->first_chunk].columns[LAP_FIELD_LANE].base};
    queue[i] = &works[i];
  }
  has_memory = has_memory && sort_by_size(queue, count);
  if (has_memory) {
    borrow_stored_lanes(zoom, works);
    lap_run_tasks(workers, index_track, queue, count);
    for (uint32_t i = 0; i < count; i++) has_memory &= adopt_lanes(&works[i]);
  }
  free(queue);
  free(works);
  return has_memory;
}

void lap_zoom_free(lap_zoom *zoom) {
  LAP_EACH (lap_zoom_lane, lane, zoom->lanes)
    if (!lane->is_stored) free(lane->nodes);
  LAP_EACH (void *, memory, zoom->stack_memory) free(*memory);
  LAP_RELEASE(zoom->stack_memory);
  LAP_RELEASE(zoom->lanes);
  LAP_RELEASE(zoom->tracks);
  LAP_RELEASE(zoom->first_rows);
  LAP_RELEASE(zoom->chunks);
}
