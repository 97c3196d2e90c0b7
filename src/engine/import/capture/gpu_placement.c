#include "engine/import/capture/gpu_placement.h"

#include "base/sort.h"
#include "base/units.h"
#include "capture/format.h"

// Where a device's frame before this one went.
typedef struct {
  uint32_t frame_serial; // 0 before the first
  int64_t offset_ns;
  int64_t end_ns; // on the device's clock
} device_state;

void lap_gpu_placement_add(lap_gpu_placement *placement, lap_gpu_span span) {
  if (lap_builder_charge(placement->builder, 2 * sizeof span))
    lap_builder_check(placement->builder, LAP_APPEND(placement->spans, span));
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

static void place_frame(lap_gpu_placement *placement, device_state *devices,
                        const lap_gpu_span *first, const lap_gpu_span *end,
                        uint32_t flow_sites[2]) {
  lap_builder *builder = placement->builder;
  const uint32_t serial = (uint32_t)(first - placement->spans.items) + 1;
  for (const lap_gpu_span *span = first; span < end; span++) {
    device_state *device = &devices[span->thread];
    if (device->frame_serial != serial)
      *device = (device_state){serial, offset_of(placement, device, span, end), span->row.start_ns};
    device->end_ns = LAP_MAX(device->end_ns, span->row.start_ns + span->row.duration_ns);
    lap_row row = span->row;
    row.start_ns += device->offset_ns;
    lap_builder_add(builder, LAP_KIND_SYNC, span->thread, row);
    if (span->submit_ns == LAP_UNKNOWN_NS) continue;
    if (!flow_sites[1])
      flow_sites[0] = flow_site(builder, "flow_start"),
      flow_sites[1] = flow_site(builder, "flow_end");
    const int64_t id = span - placement->spans.items + 1;
    lap_builder_add(builder, LAP_KIND_FLOWS, span->frame_thread,
                    (lap_row){span->submit_ns, 0, id, flow_sites[0], 0});
    lap_builder_add(builder, LAP_KIND_FLOWS, span->thread,
                    (lap_row){row.start_ns, 0, id, flow_sites[1], 0});
  }
}

void lap_gpu_placement_finish(lap_gpu_placement *placement) {
  lap_builder *builder = placement->builder;
  device_state *devices = calloc((size_t)builder->rows.count + 1, sizeof *devices);
  const lap_gpu_span *spans = placement->spans.items;
  uint32_t flow_sites[2] = {0};
  lap_builder_check(builder, sort_syncs(placement->syncs.items, placement->syncs.count));
  for (uint32_t first = 0, end = 0;
       lap_builder_check(builder, devices) && devices && first < placement->spans.count;
       first = end) {
    while (end < placement->spans.count && spans[end].frame_thread == spans[first].frame_thread &&
           spans[end].frame_start_ns == spans[first].frame_start_ns)
      end++;
    place_frame(placement, devices, spans + first, spans + end, flow_sites);
  }
  free(devices);
  LAP_RELEASE(placement->spans);
  LAP_RELEASE(placement->syncs);
}
