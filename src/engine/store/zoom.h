// The zoom index: for each lane of the timeline, a tree over its rows in order of time. A walk does
// not descend into nodes that are narrower than a pixel, so its cost depends on the pixels and not
// on the rows. The index is built in one pass over the columns, or is loaded from a large .lap
// file. It never changes.
#ifndef LAP_ENGINE_STORE_ZOOM_H
#define LAP_ENGINE_STORE_ZOOM_H

#include "engine/store/store.h"

// Times here count from the index's origin, and stop at this, so that no sum of two overflows.
#define LAP_ZOOM_MOST_NS (INT64_C(1) << 61)

// One more kind than a trace has: function calls, which are made by joining consecutive samples
// that share a stack frame.
enum { LAP_KIND_STACKS = LAP_KIND_COUNT };
enum { LAP_ZOOM_FANOUT = 4, LAP_ZOOM_LEAF_ROWS = 32, LAP_ZOOM_LEAF_REACH = 1024 };
enum { LAP_ZOOM_MOST_STACK_DEPTH = 1024 };

// Rows that follow each other in a lane. This is a stored format.
typedef struct {
  int64_t start_ns, end_ns;
  union {
    struct {
      float busy_ns, longest_ns;
    };
    struct {
      float least, most; // of a counter's values
    };
  };
  float widest_gap_ns;
  uint32_t count;
  uint32_t row, site;   // of the longest, or of a counter's last
  uint32_t chunk;       // this and the next two: where a leaf's rows lie, among other lanes'
  uint16_t first, last; // less than LAP_ZOOM_LEAF_REACH apart
} lap_zoom_node;

typedef struct {
  lap_zoom_node *nodes; // the leaves, then each level above them; see lap_zoom_node_at
  bool is_stored;       // then they are the image's
  uint32_t leaf_count, node_count;
  uint32_t code; // in the site column for a counter, else in the lane column
  uint32_t kind, thread, tier, depth;
} lap_zoom_lane;

// The lanes of one kind on one thread, by tier and then by depth.
typedef struct {
  uint32_t kind, thread;
  uint32_t first_chunk, chunk_count;
  uint32_t first_lane, lane_count;
} lap_zoom_track;

typedef struct {
  const lap_trace *trace;
  int64_t origin_ns;
  lap_chunks chunks;              // of every kind
  LAP_ARRAY(uint32_t) first_rows; // by chunk: rows are numbered through all of them
  LAP_ARRAY(lap_zoom_track) tracks;
  LAP_ARRAY(lap_zoom_lane) lanes;
  lap_allocations stack_memory;
  bool has_cut_stacks;
} lap_zoom;

// Borrows the trace. Returns false if memory runs out, or past 2^32 rows. Free it whatever the
// result.
bool lap_zoom_build(lap_zoom *zoom, const lap_trace *trace, int64_t origin_ns,
                    const lap_workers *workers);
void lap_zoom_free(lap_zoom *zoom);
// zoom_stacks.c: adds the chunks of calls for a track of samples.
bool lap_zoom_add_stacks(lap_zoom *zoom, lap_zoom_track samples);

// Visits the rows that touch [from_ns, to_ns], in order. A span of at least 2^`cell_bits` ns is
// visited alone. Shorter spans are merged with their neighbours, into at most one node for every
// two cells. If `cell_bits` is negative, no rows are merged.
typedef void lap_zoom_visitor(void *context, const lap_zoom_node *node);
void lap_zoom_walk(const lap_zoom *zoom, const lap_zoom_lane *lane, int64_t from_ns, int64_t to_ns,
                   int cell_bits, lap_zoom_visitor *visit, void *context);
// The power of two that is nearest to a pixel's time.
int lap_zoom_cell_bits(int64_t range_ns, int64_t width_px);
// The last row that starts at or before the time; or the first that starts at or after it.
bool lap_zoom_before(const lap_zoom *zoom, const lap_zoom_lane *lane, int64_t time_ns,
                     lap_zoom_node *found);
bool lap_zoom_after(const lap_zoom *zoom, const lap_zoom_lane *lane, int64_t time_ns,
                    lap_zoom_node *found);
// Adds the rows of `next`, which come after those of `node`.
static inline void lap_zoom_merge(lap_zoom_node *node, const lap_zoom_node *next, bool is_counter) {
  const float gap_ns = LAP_MAX((float)(next->start_ns - node->end_ns), next->widest_gap_ns);
  node->widest_gap_ns = LAP_MAX(node->widest_gap_ns, gap_ns);
  node->end_ns = LAP_MAX(node->end_ns, next->end_ns);
  node->count += next->count;
  if (is_counter || next->longest_ns > node->longest_ns) {
    node->row = next->row;
    node->site = next->site;
  }
  node->longest_ns = LAP_MAX(node->longest_ns, next->longest_ns);
  node->busy_ns = is_counter ? LAP_MIN(node->least, next->least) : node->busy_ns + next->busy_ns;
}

int64_t lap_zoom_field(const lap_zoom *zoom, uint32_t row, lap_field field);

// As lap_column_at for a packed column, with no call to memcpy.
static inline int64_t lap_packed_at(const lap_column *column, size_t row) {
  uint64_t value = 0;
  switch (column->width_bytes) {
  case 1: value = ((const uint8_t *)column->data)[row]; break;
  case 2: value = ((const uint16_t *)column->data)[row]; break;
  case 4: value = ((const uint32_t *)column->data)[row]; break;
  case 8: value = ((const uint64_t *)column->data)[row]; break;
  default: break;
  }
  return (int64_t)(value + (uint64_t)column->base);
}

static inline int64_t lap_zoom_bounded(int64_t time_ns) {
  return (int64_t)LAP_MIN((uint64_t)time_ns, (uint64_t)LAP_ZOOM_MOST_NS);
}

// A stored node may be damaged or forged. Its times are bounded here, and its place where that is
// used.
static inline lap_zoom_node lap_zoom_node_at(const lap_zoom_lane *lane, uint32_t index) {
  lap_zoom_node node = lane->nodes[index];
  node.start_ns = lap_zoom_bounded(node.start_ns);
  node.end_ns =
      node.start_ns + lap_zoom_bounded((int64_t)((uint64_t)node.end_ns - (uint64_t)node.start_ns));
  return node;
}

static inline lap_zoom_node lap_zoom_root(const lap_zoom_lane *lane) {
  return lap_zoom_node_at(lane, lane->node_count - 1);
}

// From the trace's clock.
static inline int64_t lap_zoom_time(const lap_zoom *zoom, int64_t time_ns) {
  return lap_zoom_bounded(
      (int64_t)((uint64_t)LAP_MAX(time_ns, zoom->origin_ns) - (uint64_t)zoom->origin_ns));
}

static inline double lap_counter_value(int64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// One row as a node.
static inline lap_zoom_node lap_zoom_row(const lap_zoom *zoom, uint32_t chunk, uint32_t row,
                                         bool is_counter) {
  const lap_column *columns = zoom->chunks.items[chunk].columns;
  const int64_t start_ns = lap_zoom_time(zoom, lap_packed_at(&columns[LAP_FIELD_START], row));
  const int64_t duration_ns = lap_zoom_bounded(lap_packed_at(&columns[LAP_FIELD_DURATION], row));
  const double value =
      is_counter ? lap_counter_value(lap_packed_at(&columns[LAP_FIELD_VALUE], row)) : 0;
  const float size = !is_counter      ? (float)duration_ns
                     : value > 1e38   ? 1e38F
                     : value < -1e38  ? -1e38F
                     : value == value ? (float)value
                                      : 0;
  return (lap_zoom_node){.start_ns = start_ns,
                         .end_ns = start_ns + duration_ns,
                         .busy_ns = size, // and so a counter's `least` and `most`
                         .longest_ns = size,
                         .count = 1,
                         .row = zoom->first_rows.items[chunk] + row,
                         .site = (uint32_t)lap_packed_at(&columns[LAP_FIELD_SITE], row),
                         .chunk = chunk,
                         .first = (uint16_t)row,
                         .last = (uint16_t)row};
}

#endif
