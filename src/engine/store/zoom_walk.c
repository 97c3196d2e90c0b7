#include "engine/store/zoom.h"

// A node with no span as wide as a cell and no gap as wide as two looks solid, so it may stand
// whole over this many.
enum { SOLID_CELLS = 12, MOST_LEVELS = 18 };

typedef struct {
  const lap_zoom *zoom;
  const lap_zoom_lane *lane;
  bool is_counter;
  int64_t from_ns, to_ns, cell_ns;
  int bin_bits;
  uint32_t level_starts[MOST_LEVELS + 1];
  lap_zoom_node pending;
  lap_zoom_visitor *visit;
  void *context;
} walking;

// Writes the rows of a leaf, and returns how many they are.
static uint32_t rows_of(const lap_zoom *zoom, const lap_zoom_lane *lane, const lap_zoom_node *leaf,
                        uint16_t rows[LAP_ZOOM_LEAF_ROWS]) {
  const lap_field field = lane->kind == LAP_KIND_COUNTERS ? LAP_FIELD_SITE : LAP_FIELD_LANE;
  if (leaf->chunk >= zoom->chunks.count ||
      leaf->last >= zoom->chunks.items[leaf->chunk].row_count || leaf->count > LAP_ZOOM_LEAF_ROWS)
    return 0;
  const lap_column *codes = &zoom->chunks.items[leaf->chunk].columns[field];
  uint32_t count = 0, row = leaf->first;
  if (codes->width_bytes == 1) { // eight rows at a time
    const uint64_t ones = UINT64_MAX / 255, low_bits = ones * 127;
    const uint64_t wanted = ones * (uint8_t)(lane->code - (uint64_t)codes->base);
    for (; row + 7 <= leaf->last; row += 8) {
      uint64_t word;
      memcpy(&word, (const char *)codes->data + row, sizeof word);
      word ^= wanted;
      for (uint64_t hits = ~(((word & low_bits) + low_bits) | word | low_bits);
           hits && count < leaf->count; hits &= hits - 1)
        rows[count++] = (uint16_t)(row + (uint32_t)__builtin_ctzll(hits) / 8);
    }
  }
  for (; row <= leaf->last && count < leaf->count; row++) {
    rows[count] = (uint16_t)row;
    count += (uint32_t)lap_packed_at(codes, row) == lane->code;
  }
  return count;
}

static void flush(walking *walk) {
  if (walk->pending.count) walk->visit(walk->context, &walk->pending);
  walk->pending.count = 0;
}

// Merging goes by a fixed grid, so that a pan does not change what is merged.
static inline void take(walking *walk, const lap_zoom_node *node) {
  const bool is_long = node->count == 1 && node->end_ns - node->start_ns >= walk->cell_ns;
  if (!is_long && walk->pending.count &&
      (walk->pending.start_ns ^ node->start_ns) >> walk->bin_bits == 0) {
    lap_zoom_merge(&walk->pending, node, walk->is_counter);
    return;
  }
  flush(walk);
  walk->pending = *node;
  if (is_long) flush(walk);
}

static bool looks_solid(const walking *walk, const lap_zoom_node *node) {
  const int64_t extent_ns = node->end_ns - node->start_ns;
  if (extent_ns < walk->cell_ns) return true;
  const float cell_ns = (float)walk->cell_ns;
  return walk->is_counter ? extent_ns / 2 < walk->cell_ns
                          : extent_ns / SOLID_CELLS < walk->cell_ns && node->longest_ns < cell_ns &&
                                node->widest_gap_ns < 2 * cell_ns;
}

#define GATHER(type)                                                                               \
  for (uint32_t i = 0; i < count; i++)                                                             \
  out[i] = lap_zoom_bounded((int64_t)(((const type *)column->data)[rows[i]] + base))

static inline void gather(const lap_column *column, uint64_t less, const uint16_t *rows,
                          uint32_t count, int64_t *restrict out) {
  const uint64_t base = (uint64_t)column->base - less;
  if (column->width_bytes == 4)
    GATHER(uint32_t);
  else if (column->width_bytes == 8)
    GATHER(uint64_t);
  else if (column->width_bytes == 2)
    GATHER(uint16_t);
  else if (column->width_bytes == 1)
    GATHER(uint8_t);
  else
    for (uint32_t i = 0; i < count; i++) out[i] = lap_zoom_bounded((int64_t)base);
}

// Most of a reply's time is here, so the short spans of a bin are merged before they become a node.
static void walk_spans(walking *walk, const lap_zoom_node *leaf, const uint16_t *rows,
                       uint32_t count) {
  const lap_column *columns = walk->zoom->chunks.items[leaf->chunk].columns;
  int64_t starts_ns[LAP_ZOOM_LEAF_ROWS], durations_ns[LAP_ZOOM_LEAF_ROWS];
  gather(&columns[LAP_FIELD_START], (uint64_t)walk->zoom->origin_ns, rows, count, starts_ns);
  gather(&columns[LAP_FIELD_DURATION], 0, rows, count, durations_ns);
  for (uint32_t first = 0, next = 1; first < count && starts_ns[first] <= walk->to_ns;
       first = next++) {
    int64_t end_ns = starts_ns[first] + durations_ns[first], gap_ns = 0,
            longest_ns = durations_ns[first];
    if (end_ns < walk->from_ns) continue;
    const int64_t bin_end_ns = starts_ns[first] | ((INT64_C(1) << walk->bin_bits) - 1);
    const int64_t last_start_ns =
        longest_ns < walk->cell_ns ? LAP_MIN(bin_end_ns, walk->to_ns) : -1;
    uint64_t busy_ns = (uint64_t)longest_ns;
    uint32_t longest = first;
    for (; next < count && starts_ns[next] <= last_start_ns && durations_ns[next] < walk->cell_ns;
         next++) {
      gap_ns = LAP_MAX(gap_ns, starts_ns[next] - end_ns);
      end_ns = starts_ns[next] + durations_ns[next];
      busy_ns += (uint64_t)durations_ns[next];
      longest = durations_ns[next] > longest_ns ? next : longest;
      longest_ns = LAP_MAX(longest_ns, durations_ns[next]);
    }
    lap_zoom_node node = {.start_ns = starts_ns[first],
                          .end_ns = end_ns,
                          .widest_gap_ns = (float)gap_ns,
                          .count = next - first,
                          .row = walk->zoom->first_rows.items[leaf->chunk] + rows[longest],
                          .site = (uint32_t)lap_packed_at(&columns[LAP_FIELD_SITE], rows[longest])};
    node.busy_ns = (float)(int64_t)busy_ns;
    node.longest_ns = (float)longest_ns;
    take(walk, &node);
  }
}

static void walk_leaf(walking *walk, const lap_zoom_node *leaf) {
  uint16_t rows[LAP_ZOOM_LEAF_ROWS];
  const uint32_t count = rows_of(walk->zoom, walk->lane, leaf, rows);
  if (!walk->is_counter && count) walk_spans(walk, leaf, rows, count);
  for (uint32_t i = 0; walk->is_counter && i < count; i++) {
    const lap_zoom_node row = lap_zoom_row(walk->zoom, leaf->chunk, rows[i], true);
    if (row.end_ns >= walk->from_ns && row.start_ns <= walk->to_ns) take(walk, &row);
  }
}

static void walk_nodes(walking *walk, uint32_t level, uint32_t first) {
  const uint32_t start = walk->level_starts[level];
  const uint32_t end = LAP_MIN(start + first + LAP_ZOOM_FANOUT, walk->level_starts[level + 1]);
  for (uint32_t at = start + first; at < end; at++) {
    const lap_zoom_node bounded = lap_zoom_node_at(walk->lane, at), *node = &bounded;
    if (node->start_ns > walk->to_ns) return;
    if (node->end_ns < walk->from_ns) continue;
    if (node->count == 1 || (walk->cell_ns && looks_solid(walk, node)))
      take(walk, node);
    else if (level)
      walk_nodes(walk, level - 1, (at - start) * LAP_ZOOM_FANOUT);
    else
      walk_leaf(walk, node);
  }
}

void lap_zoom_walk(const lap_zoom *zoom, const lap_zoom_lane *lane, int64_t from_ns, int64_t to_ns,
                   int cell_bits, lap_zoom_visitor *visit, void *context) {
  walking walk = {.zoom = zoom,
                  .lane = lane,
                  .is_counter = lane->kind == LAP_KIND_COUNTERS,
                  .from_ns = from_ns,
                  .to_ns = to_ns,
                  .cell_ns = cell_bits < 0 ? 0 : INT64_C(1) << cell_bits,
                  .bin_bits = LAP_MAX(cell_bits, 0) + 1,
                  .visit = visit,
                  .context = context};
  uint32_t level = 0;
  for (uint32_t count = lane->leaf_count;;
       count = (count + LAP_ZOOM_FANOUT - 1) / LAP_ZOOM_FANOUT) {
    walk.level_starts[level + 1] = walk.level_starts[level] + count;
    if (count == 1) break;
    level++;
  }
  walk_nodes(&walk, level, 0);
  flush(&walk);
}

int lap_zoom_cell_bits(int64_t range_ns, int64_t width_px) {
  const int64_t pixel_ns = range_ns / LAP_MAX(width_px, 1);
  return LAP_MIN(63 - __builtin_clzll((uint64_t)(pixel_ns + pixel_ns / 2) | 1), 60);
}

// The number of leaves that start at or before the time.
static uint32_t leaves_until(const lap_zoom_lane *lane, int64_t time_ns) {
  uint32_t at;
  LAP_BISECT(at, lane->leaf_count, lane->nodes[at].start_ns <= time_ns);
  return at;
}

bool lap_zoom_before(const lap_zoom *zoom, const lap_zoom_lane *lane, int64_t time_ns,
                     lap_zoom_node *found) {
  const uint32_t leaves = leaves_until(lane, time_ns);
  uint16_t rows[LAP_ZOOM_LEAF_ROWS];
  for (uint32_t count = leaves ? rows_of(zoom, lane, &lane->nodes[leaves - 1], rows) : 0;
       count--;) {
    *found = lap_zoom_row(zoom, lane->nodes[leaves - 1].chunk, rows[count],
                          lane->kind == LAP_KIND_COUNTERS);
    if (found->start_ns <= time_ns) return true;
  }
  return false;
}

bool lap_zoom_after(const lap_zoom *zoom, const lap_zoom_lane *lane, int64_t time_ns,
                    lap_zoom_node *found) {
  const uint32_t leaves = leaves_until(lane, time_ns - 1);
  uint16_t rows[LAP_ZOOM_LEAF_ROWS];
  for (uint32_t leaf = leaves - (leaves > 0); leaf <= leaves && leaf < lane->leaf_count; leaf++)
    for (uint32_t i = 0, count = rows_of(zoom, lane, &lane->nodes[leaf], rows); i < count; i++) {
      *found =
          lap_zoom_row(zoom, lane->nodes[leaf].chunk, rows[i], lane->kind == LAP_KIND_COUNTERS);
      if (found->start_ns >= time_ns) return true;
    }
  return false;
}

int64_t lap_zoom_field(const lap_zoom *zoom, uint32_t row, lap_field field) {
  uint32_t chunk;
  LAP_BISECT(chunk, zoom->chunks.count, zoom->first_rows.items[chunk] <= row);
  chunk -= chunk > 0;
  row -= zoom->first_rows.items[chunk];
  return row < zoom->chunks.items[chunk].row_count
             ? lap_packed_at(&zoom->chunks.items[chunk].columns[field], row)
             : 0;
}
