#include "engine/import/capture/gpu_placement.h"

#include "base/sort.h"
#include "base/units.h"
#include "base/varint.h"
#include "capture/format.h"

// Where a device's frame before this one went.
typedef struct {
  int64_t frame_serial; // 0 before the first
  int64_t offset_ns;
  int64_t end_ns; // on the device's clock
} device_state;

#define EACH_MEMBER(DO)                                                                            \
  DO(int64_t, row.start_ns);                                                                       \
  DO(int64_t, row.duration_ns);                                                                    \
  DO(uint32_t, row.site);                                                                          \
  DO(uint32_t, row.arguments);                                                                     \
  DO(int64_t, submit_ns);                                                                          \
  DO(int64_t, frame_start_ns);                                                                     \
  DO(uint32_t, thread);                                                                            \
  DO(uint32_t, frame_thread)
enum { MEMBER_COUNT = 8 };

void lap_gpu_placement_add(lap_gpu_placement *placement, lap_gpu_span span) {
  char *const room = lap_text_reserve(&placement->spans, MEMBER_COUNT * LAP_MOST_VARINT_BYTES);
  if (!lap_builder_check(placement->builder, room) || !room) return;
  char *at = room;
#define PUT(type, member) at = lap_varint_put_change(at, placement->latest.member, span.member)
  EACH_MEMBER(PUT);
  placement->latest = span;
  lap_text_commit(&placement->spans, (size_t)(at - room));
  lap_builder_charge(placement->builder, 2 * (uint64_t)(at - room));
}

// Turns `span` into the one after it.
static void take_span(const char **at, lap_gpu_span *span) {
#define TAKE(type, member) span->member = (type)lap_varint_take_change(at, span->member)
  EACH_MEMBER(TAKE);
}

void lap_gpu_placement_add_sync(lap_gpu_placement *placement, lap_clock_sync sync) {
  if (lap_builder_charge(placement->builder, 2 * sizeof sync))
    lap_builder_check(placement->builder, LAP_APPEND(placement->syncs, sync));
}

static inline bool starts_earlier(const lap_clock_sync *a, const lap_clock_sync *b) {
  return a->device != b->device ? a->device < b->device : a->from_ns < b->from_ns;
}
LAP_DEFINE_SORT(sort_syncs, lap_clock_sync, starts_earlier)

// The latest estimate that covers the time, else the nearest. NULL if the device has none. The sort
// is stable, so an estimate that has grown comes after the ones that it replaces.
static const lap_clock_sync *sync_for(const lap_gpu_placement *placement, uint32_t thread,
                                      int64_t time_ns) {
  enum { MOST_OVERLAPPING = 64 };
  const lap_clock_sync *syncs = placement->syncs.items, *best = NULL;
  const lap_clock_sync wanted = {.device = thread, .from_ns = time_ns};
  uint32_t later, end;
  LAP_BISECT(later, placement->syncs.count, !starts_earlier(&wanted, &syncs[later]));
  LAP_BISECT(end, placement->syncs.count,
             later == placement->syncs.count || !starts_earlier(&syncs[later], &syncs[end]));
  int64_t best_distance_ns = INT64_MAX;
  for (uint32_t i = later; i-- > 0 && later - i <= MOST_OVERLAPPING && syncs[i].device == thread &&
                           best_distance_ns > 0;)
    if (time_ns - syncs[i].to_ns < best_distance_ns)
      best = &syncs[i], best_distance_ns = time_ns - best->to_ns;
  return end > later && syncs[later].device == thread &&
                 syncs[later].from_ns - time_ns < best_distance_ns
             ? &syncs[end - 1]
             : best;
}

// All of a device's commands in one frame move together, so that their lengths and gaps stay exact.
static int64_t offset_of(const lap_gpu_placement *placement, const device_state *device,
                         const lap_gpu_span *first, const lap_gpu_span *end) {
  const int64_t begin_ns = first->row.start_ns;
  const lap_clock_sync *sync = sync_for(placement, first->thread, begin_ns);
  int64_t offset_ns = sync ? sync->offset_ns + (int64_t)((double)begin_ns * sync->drift)
                      : device->frame_serial ? device->offset_ns
                                             : first->frame_start_ns - begin_ns;
  for (const lap_gpu_span *span = first; span < end; span++)
    if (span->thread == first->thread && span->submit_ns != LAP_UNKNOWN_NS)
      offset_ns = LAP_MAX(offset_ns, span->submit_ns - span->row.start_ns);
  // Nor may drift push it into the frame before.
  if (device->frame_serial)
    offset_ns =
        LAP_MAX(offset_ns, device->offset_ns - LAP_MIN(LAP_MAX(begin_ns - device->end_ns, 0),
                                                       LAP_FURTHEST_MOMENT_NS));
  if (!sync && !device->frame_serial)
    lap_warn(&placement->builder->trace->warnings, "gpu_not_aligned",
             first->submit_ns != LAP_UNKNOWN_NS,
             "The capture has no estimate of a GPU's clock, so its passes are only known to follow "
             "their submits.");
  return LAP_MAX(LAP_MIN(offset_ns, 2 * LAP_FURTHEST_MOMENT_NS), -2 * LAP_FURTHEST_MOMENT_NS);
}

static uint32_t flow_site(lap_builder *builder, const char *classification) {
  return lap_builder_site(builder,
                          (lap_site){{lap_builder_string(builder, LAP_STR("submit")),
                                      lap_builder_string(builder, LAP_STR("gpu")), 0,
                                      lap_builder_string(builder, lap_str_of(classification))}});
}

typedef struct {
  lap_gpu_placement *placement;
  bool keeps_rows;
  device_state *devices;         // by thread
  LAP_ARRAY(lap_gpu_span) frame; // the spans of the current one
  int64_t placed_count;
  uint32_t flow_sites[2];
} placing;

static void place_frame(placing *work) {
  lap_builder *builder = work->placement->builder;
  const int64_t serial = work->placed_count + 1;
  LAP_EACH (const lap_gpu_span, span, work->frame) {
    device_state *device = &work->devices[span->thread];
    if (device->frame_serial != serial)
      *device = (device_state){
          serial, offset_of(work->placement, device, span, work->frame.items + work->frame.count),
          span->row.start_ns};
    device->end_ns = LAP_MAX(device->end_ns, span->row.start_ns + span->row.duration_ns);
    lap_row row = span->row;
    row.start_ns += device->offset_ns;
    const int64_t id = ++work->placed_count;
    if (!work->keeps_rows) {
      lap_builder_see_time(builder, row.start_ns, row.start_ns + row.duration_ns);
      if (span->submit_ns != LAP_UNKNOWN_NS)
        lap_builder_see_time(builder, span->submit_ns, span->submit_ns);
      continue;
    }
    lap_builder_add(builder, LAP_KIND_SYNC, span->thread, row);
    if (span->submit_ns == LAP_UNKNOWN_NS) continue;
    if (!work->flow_sites[1])
      work->flow_sites[0] = flow_site(builder, "flow_start"),
      work->flow_sites[1] = flow_site(builder, "flow_end");
    lap_builder_add_final(builder, LAP_KIND_FLOWS, span->frame_thread,
                          (lap_row){span->submit_ns, 0, id, work->flow_sites[0], 0});
    lap_builder_add_final(builder, LAP_KIND_FLOWS, span->thread,
                          (lap_row){row.start_ns, 0, id, work->flow_sites[1], 0});
  }
  work->frame.count = 0;
}

void lap_gpu_placement_finish(lap_gpu_placement *placement, bool keeps_rows) {
  lap_builder *builder = placement->builder;
  placing work = {.placement = placement,
                  .keeps_rows = keeps_rows,
                  .devices = calloc((size_t)builder->rows.count + 1, sizeof(device_state))};
  lap_builder_check(builder,
                    work.devices && sort_syncs(placement->syncs.items, placement->syncs.count));
  const char *at = lap_text_c_string(&placement->spans), *const end = at + placement->spans.size;
  for (lap_gpu_span span = {0}; at < end && !builder->failed && work.devices;) {
    take_span(&at, &span);
    if (work.frame.count && (span.frame_thread != work.frame.items->frame_thread ||
                             span.frame_start_ns != work.frame.items->frame_start_ns))
      place_frame(&work);
    lap_builder_check(builder, LAP_APPEND(work.frame, span));
  }
  if (!builder->failed && work.devices) place_frame(&work);
  free(work.devices);
  free(work.frame.items);
  lap_text_free(&placement->spans);
  LAP_RELEASE(placement->syncs);
}
