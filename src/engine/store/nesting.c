// A span's parent is the latest span before it that contains it. It goes in the lane below its
// parent's, unless it would overlap a sibling there: then it starts a stack on another tier.
#include "engine/store/tracks.h"

typedef struct {
  int64_t end_ns;
  int64_t busy_until_ns; // the end of its last child on its own tier
  uint32_t row, lane;
} open_span;

typedef struct {
  int64_t free_from_ns;
  uint32_t top_lane;
} tier;

typedef struct {
  lap_track *track;
  LAP_ARRAY(uint32_t) lanes_below; // by lane; 0 until that lane is needed
  LAP_ARRAY(tier) tiers;           // all but the first, as a heap by `free_from_ns`
  bool failed;
} layout;

static uint32_t add_lane(layout *lanes, uint32_t tier_index, uint32_t depth) {
  lap_track *track = lanes->track;
  const lap_lane lane = {track->thread, track->kind, tier_index, depth};
  lanes->failed |= !LAP_APPEND(lanes->lanes_below, 0) || !LAP_APPEND(track->lanes, lane);
  return lanes->failed ? 0 : track->lanes.count - 1;
}

static uint32_t lane_below(layout *lanes, uint32_t lane) {
  if (!lanes->lanes_below.items[lane]) {
    const lap_lane above = lanes->track->lanes.items[lane];
    const uint32_t added = add_lane(lanes, above.tier, above.depth + 1);
    lanes->lanes_below.items[lane] = added;
  }
  return lanes->lanes_below.items[lane];
}

// Takes the tier that has been free longest, or a new one.
static uint32_t take_tier(layout *lanes, int64_t start_ns, int64_t end_ns) {
  tier taken = {.free_from_ns = end_ns};
  size_t at = 0;
  if (lanes->tiers.count && lanes->tiers.items[0].free_from_ns <= start_ns) {
    tier *heap = lanes->tiers.items;
    taken.top_lane = heap[0].top_lane;
    for (size_t child; (child = 2 * at + 1) < lanes->tiers.count; at = child) {
      child +=
          child + 1 < lanes->tiers.count && heap[child + 1].free_from_ns < heap[child].free_from_ns;
      if (heap[child].free_from_ns >= end_ns) break;
      heap[at] = heap[child];
    }
  } else {
    at = lanes->tiers.count;
    taken.top_lane = add_lane(lanes, lanes->tiers.count + 1, 0);
    lanes->failed |= !LAP_APPEND(lanes->tiers, taken);
    if (lanes->failed) return 0;
    for (; at && lanes->tiers.items[(at - 1) / 2].free_from_ns > end_ns; at = (at - 1) / 2)
      lanes->tiers.items[at] = lanes->tiers.items[(at - 1) / 2];
  }
  lanes->tiers.items[at] = taken;
  return taken.top_lane;
}

// A double holds microseconds since 1970 only in quarters, which are printed as .25, or as .2 or
// .3.
static bool has_rounded_starts(const lap_track *track) {
  LAP_EACH (const lap_row, row, *track->rows) {
    const int64_t rest_ns = row->start_ns % 500;
    if (row->start_ns < INT64_C(1000) << 50 ||
        (rest_ns && rest_ns != 200 && rest_ns != 250 && rest_ns != 300))
      return false;
  }
  return track->kind == LAP_KIND_SYNC;
}

// A rounded start can push a child just past its parent's end. Its duration is exact, so it is
// moved back.
static void undo_rounding(lap_track *track, uint32_t index, const open_span *stack,
                          const open_span *top) {
  lap_row *row = &track->rows->items[index];
  const int64_t rounding_ns = LAP_MIN(row->start_ns >> 52, row->duration_ns / 2);
  while (top > stack && top->end_ns < row->start_ns + row->duration_ns - rounding_ns) top--;
  if (top == stack) return;
  const int64_t start_ns = top->end_ns - row->duration_ns;
  if (start_ns >= row->start_ns ||
      start_ns < row[-1].start_ns + (row[-1].duration_ns < row->duration_ns))
    return;
  row->start_ns = start_ns;
  track->faults.moved_starts++;
}

static void place_spans(layout *lanes, open_span *stack) {
  lap_track *track = lanes->track;
  const lap_row *rows = track->rows->items;
  const uint32_t count = track->rows->count;
  int64_t *self_ns = track->self_ns;
  uint32_t *lane_ids = track->lane_ids;
  const bool is_rounded = has_rounded_starts(track);
  add_lane(lanes, 0, 0);
  stack[0] = (open_span){.busy_until_ns = INT64_MIN}; // stands for the thread
  open_span *top = stack;
  for (uint32_t i = 0; i < count && !lanes->failed; i++) {
    lap_prefetch_ahead(&rows[i]);
    if (is_rounded) undo_rounding(track, i, stack, top);
    const int64_t start_ns = rows[i].start_ns, end_ns = start_ns + rows[i].duration_ns;
    if (i && (rows[i].value != rows[i - 1].value || start_ns < rows[i - 1].start_ns)) top = stack;
    const int64_t held_until_ns = lap_held_until_ns(start_ns, end_ns);
    while (top > stack && top->end_ns < held_until_ns) top--;
    if (top > stack) self_ns[top->row] = LAP_MAX(self_ns[top->row] - rows[i].duration_ns, 0);
    self_ns[i] = rows[i].duration_ns;
    if (top->busy_until_ns <= start_ns) {
      top->busy_until_ns = end_ns;
      lane_ids[i] = top > stack ? lane_below(lanes, top->lane) : 0;
    } else {
      lane_ids[i] = take_tier(lanes, start_ns, end_ns);
      track->faults.partial_overlaps++;
    }
    *++top = (open_span){end_ns, INT64_MIN, i, lane_ids[i]};
  }
}

bool lap_nest_spans(lap_track *track) {
  const size_t room = (size_t)track->rows->count + 1;
  track->self_ns = malloc(room * sizeof *track->self_ns);
  track->lane_ids = malloc(room * sizeof *track->lane_ids);
  open_span *stack = malloc(room * sizeof *stack);
  layout lanes = {.track = track};
  if (track->self_ns && track->lane_ids && stack)
    place_spans(&lanes, stack);
  else
    lanes.failed = true;
  free(stack);
  free(lanes.lanes_below.items);
  free(lanes.tiers.items);
  return !lanes.failed;
}
