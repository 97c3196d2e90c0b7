// Sampled stacks over time: a call lasts for as long as one sample after another has it.
#include "engine/store/zoom.h"

typedef struct {
  int64_t start_ns, self_ns;
  uint32_t stack;
} open_call;

typedef struct {
  lap_zoom *zoom;
  open_call open[LAP_ZOOM_MOST_STACK_DEPTH];
  uint32_t depth;
  LAP_ARRAY(uint32_t) entered; // from the innermost
  int64_t starts_ns[LAP_CHUNK_ROWS], durations_ns[LAP_CHUNK_ROWS], self_ns[LAP_CHUNK_ROWS];
  uint32_t sites[LAP_CHUNK_ROWS], depths[LAP_CHUNK_ROWS], stacks[LAP_CHUNK_ROWS];
  uint32_t row_count;
  bool failed;
} unfolding;

static lap_column copied(unfolding *work, const void *values, uint32_t width_bytes) {
  void *copy = malloc((size_t)work->row_count * width_bytes);
  if (copy && LAP_APPEND(work->zoom->stack_memory, copy))
    return (lap_column){.data = memcpy(copy, values, (size_t)work->row_count * width_bytes),
                        .width_bytes = width_bytes};
  free(copy);
  work->failed = true;
  return (lap_column){0};
}

static void close_chunk(unfolding *work) {
  if (!work->row_count) return;
  const lap_chunk chunk = {.row_count = work->row_count,
                           .columns = {[LAP_FIELD_START] = copied(work, work->starts_ns, 8),
                                       [LAP_FIELD_DURATION] = copied(work, work->durations_ns, 8),
                                       [LAP_FIELD_SELF] = copied(work, work->self_ns, 8),
                                       [LAP_FIELD_SITE] = copied(work, work->sites, 4),
                                       [LAP_FIELD_LANE] = copied(work, work->depths, 4),
                                       [LAP_FIELD_VALUE] = copied(work, work->stacks, 4)}};
  work->failed |= !LAP_APPEND(work->zoom->chunks, chunk);
  work->row_count = 0;
}

static void leave_to(unfolding *work, uint32_t depth, int64_t end_ns) {
  while (work->depth > depth) {
    const open_call *call = &work->open[--work->depth];
    const uint32_t row = work->row_count++;
    work->starts_ns[row] = (int64_t)((uint64_t)call->start_ns + (uint64_t)work->zoom->origin_ns);
    work->durations_ns[row] = LAP_MAX(end_ns - call->start_ns, 0);
    work->self_ns[row] = call->self_ns;
    work->sites[row] = work->zoom->trace->stacks.items[call->stack].site;
    work->depths[row] = work->depth;
    work->stacks[row] = call->stack;
    if (work->row_count == LAP_CHUNK_ROWS) close_chunk(work);
  }
}

static bool is_drawn(const lap_trace *trace, uint32_t stack) {
  const lap_str class =
      lap_site_text(trace, trace->stacks.items[stack].site, LAP_BY_CLASSIFICATION);
  return !lap_str_is(class, "root") && !lap_str_is(class, "idle");
}

// A parent is a smaller stack, so two stacks meet by stepping up from the larger.
static void enter(unfolding *work, uint32_t stack, int64_t start_ns) {
  const lap_trace *trace = work->zoom->trace;
  uint32_t shared = work->depth;
  work->entered.count = 0;
  for (;; stack = trace->stacks.items[stack].parent) {
    while (shared && work->open[shared - 1].stack > stack) shared--;
    if (!stack || (shared && work->open[shared - 1].stack == stack)) break;
    if (is_drawn(trace, stack)) work->failed |= !LAP_APPEND(work->entered, stack);
  }
  leave_to(work, shared, start_ns);
  while (work->entered.count && work->depth < LAP_ZOOM_MOST_STACK_DEPTH)
    work->open[work->depth++] =
        (open_call){start_ns, 0, work->entered.items[--work->entered.count]};
  work->zoom->has_cut_stacks |= work->entered.count > 0;
}

bool lap_zoom_add_stacks(lap_zoom *zoom, lap_zoom_track samples) {
  unfolding *work = malloc(sizeof *work);
  if (!work) return false;
  work->zoom = zoom;
  work->depth = work->row_count = work->entered.count = work->entered.capacity = 0;
  work->entered.items = NULL;
  work->failed = false;
  lap_zoom_track track = {
      .kind = LAP_KIND_STACKS, .thread = samples.thread, .first_chunk = zoom->chunks.count};
  int64_t end_ns = 0;
  for (uint32_t i = 0; i < samples.chunk_count; i++) {
    const lap_chunk chunk = zoom->chunks.items[samples.first_chunk + i];
    for (uint32_t row = 0; row < chunk.row_count && !work->failed; row++) {
      const int64_t start_ns =
          lap_zoom_time(zoom, lap_packed_at(&chunk.columns[LAP_FIELD_START], row));
      const int64_t weight_ns =
          lap_zoom_bounded(lap_packed_at(&chunk.columns[LAP_FIELD_DURATION], row));
      const uint32_t stack = (uint32_t)lap_packed_at(&chunk.columns[LAP_FIELD_VALUE], row);
      if (start_ns > end_ns) leave_to(work, 0, end_ns);
      enter(work, lap_trace_frame(zoom->trace, stack) ? stack : 0, start_ns);
      open_call *top = work->depth ? &work->open[work->depth - 1] : NULL;
      if (top) top->self_ns = lap_zoom_bounded(top->self_ns + weight_ns);
      end_ns = start_ns + weight_ns;
    }
  }
  leave_to(work, 0, end_ns);
  close_chunk(work);
  track.chunk_count = zoom->chunks.count - track.first_chunk;
  const bool has_memory = !work->failed && (!track.chunk_count || LAP_APPEND(zoom->tracks, track));
  free(work->entered.items);
  free(work);
  return has_memory;
}
