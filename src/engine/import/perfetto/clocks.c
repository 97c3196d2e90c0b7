#include "engine/import/perfetto/clocks.h"

#include "engine/import/perfetto/fields.h"
#include "engine/import/protobuf.h"

enum { MOST_HOPS = 8, MOST_SNAPSHOT_CLOCKS = 32 };

uint32_t pf_clock_of(pf_clocks *clocks, uint64_t sequence_id, uint64_t clock_id) {
  const bool is_of_sequence =
      clock_id >= PF_FIRST_SEQUENCE_CLOCK && clock_id <= PF_LAST_SEQUENCE_CLOCK;
  const uint64_t key = lap_hash_mix(is_of_sequence ? lap_hash_mix(1, sequence_id) : 0, clock_id);
  uint32_t index = clocks->list.count;
  if (!lap_index_find(&clocks->index, key, &index) &&
      LAP_BUILDER_KEEP(clocks->builder, clocks->list,
                       (pf_clock){.unit_ns = 1, .is_of_sequence = is_of_sequence}))
    lap_builder_check(clocks->builder, lap_index_add(&clocks->index, key, index));
  return index;
}

// The higher, the nearer to the trace's clock.
static int rank_of(const pf_clocks *clocks, uint32_t index) {
  const pf_clock *clock = &clocks->list.items[index];
  return index + 1 == clocks->trace_clock_plus_1 ? 3
         : clock->is_of_sequence                 ? 0
         : clock->links.count                    ? 2
                                                 : 1;
}

void pf_add_snapshot(pf_clocks *clocks, uint64_t sequence_id, lap_str snapshot) {
  const uint64_t trace_clock_id = lap_proto_get(snapshot, PF_SNAPSHOT_TRACE_CLOCK).value;
  if (!clocks->trace_clock_plus_1 && trace_clock_id)
    clocks->trace_clock_plus_1 = pf_clock_of(clocks, sequence_id, trace_clock_id) + 1;
  uint32_t read[MOST_SNAPSHOT_CLOCKS], count = 0, hub = 0;
  const uint32_t boot = pf_clock_of(clocks, 0, PF_BOOTTIME);
  LAP_EACH_FIELD(field, snapshot) {
    if (field.number != PF_SNAPSHOT_CLOCK || count == MOST_SNAPSHOT_CLOCKS) continue;
    const uint32_t index =
        pf_clock_of(clocks, sequence_id, lap_proto_get(field.bytes, PF_CLOCK_ID).value);
    if (clocks->builder->failed) return;
    pf_clock *clock = &clocks->list.items[index];
    const uint64_t unit_ns = lap_proto_get(field.bytes, PF_CLOCK_UNIT_NS).value;
    clock->unit_ns = unit_ns && unit_ns <= INT64_MAX ? (int64_t)unit_ns : 1;
    clock->is_incremental = lap_proto_get(field.bytes, PF_CLOCK_IS_INCREMENTAL).value;
    clock->latest_ns =
        (int64_t)(lap_proto_get(field.bytes, PF_CLOCK_TIME).value * (uint64_t)clock->unit_ns);
    if (!count || rank_of(clocks, index) > rank_of(clocks, hub) ||
        (index == boot && !clocks->trace_clock_plus_1))
      hub = index;
    read[count++] = index;
  }
  for (uint32_t i = 0; i < count; i++) {
    pf_clock *clock = &clocks->list.items[read[i]];
    const pf_clock_link link = {clock->latest_ns, clocks->list.items[hub].latest_ns, hub};
    if (read[i] != hub &&
        (!clock->links.count || link.own_ns >= clock->links.items[clock->links.count - 1].own_ns))
      (void)LAP_BUILDER_KEEP(clocks->builder, clock->links, link);
  }
}

// The latest link that is not after the time, or else the first.
static const pf_clock_link *link_at(const pf_clock *clock, int64_t time_ns) {
  uint32_t at = clock->links.count;
  if (time_ns < clock->links.items[at - 1].own_ns) {
    LAP_BISECT(at, clock->links.count, clock->links.items[at].own_ns <= time_ns);
  }
  return &clock->links.items[at ? at - 1 : 0];
}

bool pf_convert_time(pf_clocks *clocks, uint32_t index, uint64_t reading, int64_t *time_ns) {
  if (index >= clocks->list.count) return false;
  pf_clock *clock = &clocks->list.items[index];
  uint64_t time = pf_advance_clock(clock, reading);
  for (int hops = 0;
       index + 1 != clocks->trace_clock_plus_1 && clock->links.count && hops < MOST_HOPS; hops++) {
    const pf_clock_link *link = link_at(clock, (int64_t)time);
    time += (uint64_t)link->other_ns - (uint64_t)link->own_ns;
    clock = &clocks->list.items[index = link->other];
  }
  if (clock->is_of_sequence && !clock->is_incremental && index + 1 != clocks->trace_clock_plus_1)
    return false;
  if (!clocks->trace_clock_plus_1) clocks->trace_clock_plus_1 = index + 1;
  clocks->unlinked_times += index + 1 != clocks->trace_clock_plus_1;
  *time_ns = (int64_t)time;
  return *time_ns >= 0;
}

void pf_clocks_free(pf_clocks *clocks) {
  LAP_EACH (pf_clock, clock, clocks->list) LAP_RELEASE(clock->links);
  LAP_RELEASE(clocks->list);
  lap_index_free(&clocks->index);
}
