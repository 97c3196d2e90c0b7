// The GPU memory that is alive, and whether it keeps growing.
#include "analysis/frames/summary.h"

#include <math.h>

enum { STRETCHES = 4, LEAST_GROWTH_BYTES = 1 << 20 };
#define LEAST_RUN_NS (1500 * LAP_MS_NS)

// NULL if the reading does not list it.
static const lap_resource_group *find_group(const lap_frame_table *table,
                                            const lap_memory_reading *reading,
                                            const lap_resource_group *wanted) {
  for (uint32_t i = 0; i < reading->resources.count; i++) {
    const lap_resource_group *group = &table->resources.items[reading->resources.first + i];
    if (group->label == wanted->label && lap_memory_kind_of(group) == lap_memory_kind_of(wanted))
      return group;
  }
  return NULL;
}

static double bytes_in(const lap_frame_table *table, const lap_memory_reading *reading,
                       const lap_resource_group *group) {
  const lap_resource_group *found = group ? find_group(table, reading, group) : NULL;
  return !group ? reading->bytes : found ? found->bytes : 0;
}

typedef struct {
  const lap_frame_table *table;
  uint32_t segment;
  int64_t from_ns, to_ns;
} segment_run;

// Memory keeps growing if its low point rises from each quarter of the run to the next. Loading a
// level does not do that, nor do resources that wait for the garbage collector. Returns bytes a
// second, or 0. A NULL `group` stands for all.
static double growth_of(const segment_run *run, const lap_resource_group *group) {
  double least[STRETCHES] = {NAN, NAN, NAN, NAN}, at_s[STRETCHES] = {0};
  LAP_EACH (const lap_memory_reading, reading, run->table->memory) {
    if (reading->segment != run->segment || reading->at_ns < run->from_ns ||
        reading->at_ns > run->to_ns)
      continue;
    const double since_ns = (double)(reading->at_ns - run->from_ns);
    const int stretch =
        (int)fmin(STRETCHES * since_ns / (double)(run->to_ns - run->from_ns), STRETCHES - 1);
    const double bytes = bytes_in(run->table, reading, group);
    if (!(bytes >= least[stretch])) least[stretch] = bytes, at_s[stretch] = since_ns / 1e9;
  }
  const double growth = least[STRETCHES - 1] - least[0];
  // No single step may be nearly all of it.
  for (int i = 1; i < STRETCHES; i++)
    if (!(least[i] > least[i - 1]) || (i > 1 && least[i] - least[i - 1] < growth / 50)) return 0;
  return growth >= LEAST_GROWTH_BYTES ? growth / (at_s[STRETCHES - 1] - at_s[0]) : 0;
}

static segment_run run_of(const lap_summary *summary, uint32_t segment) {
  segment_run run = {summary->table, segment, LAP_UNKNOWN_NS, LAP_UNKNOWN_NS};
  LAP_EACH (const lap_memory_reading, reading, summary->table->memory) {
    if (reading->segment != segment) continue;
    if (run.from_ns == LAP_UNKNOWN_NS) run.from_ns = reading->at_ns;
    run.to_ns = LAP_MAX(run.to_ns, reading->at_ns);
  }
  // A program that has stopped allocating has no later readings.
  LAP_EACH (const lap_table_frame, frame, summary->table->frames)
    if (frame->segment == segment) run.to_ns = LAP_MAX(run.to_ns, frame->start_ns);
  LAP_EACH (const lap_gap_totals, gap, summary->table->gaps)
    if (gap->segment == segment) run.to_ns = LAP_MAX(run.to_ns, gap->end_ns);
  return run;
}

static void find_growth(lap_summary *summary, const lap_memory_reading *last) {
  lap_memory_summary *memory = &summary->memory;
  const segment_run run = run_of(summary, last->segment);
  if (run.from_ns == LAP_UNKNOWN_NS || run.to_ns - run.from_ns < LEAST_RUN_NS) return;
  // Each group is judged alone, so that a texture which comes and goes does not hide a leak.
  for (uint32_t i = 0; i < last->resources.count; i++) {
    const lap_resource_group *group = &summary->table->resources.items[last->resources.first + i];
    const double rate = growth_of(&run, group);
    if (rate > memory->bytes_per_second) memory->bytes_per_second = rate, memory->growing = *group;
  }
  if (memory->bytes_per_second == 0) memory->bytes_per_second = growth_of(&run, NULL);
}

bool lap_summarize_memory(lap_summary *summary) {
  const lap_frame_table *table = summary->table;
  lap_memory_summary *memory = &summary->memory;
  const lap_counter_summary *counted = lap_summary_count(summary, LAP_COUNT_GPU_MEMORY_BYTES);
  memory->peak_bytes = counted ? counted->max : NAN;
  memory->last_bytes = counted ? counted->last : NAN;
  // Of several segments, the one that holds the most is listed.
  const lap_memory_reading *listed = NULL;
  LAP_EACH (const lap_segment_summary, own, summary->segments) {
    const lap_memory_reading *last = NULL;
    LAP_EACH (const lap_memory_reading, reading, table->memory)
      if (reading->segment == own->segment) last = reading;
    if (!last) continue;
    find_growth(summary, last);
    if (!listed || last->bytes >= listed->bytes) listed = last;
  }
  for (uint32_t i = 0; listed && i < listed->resources.count; i++)
    if (!LAP_APPEND(memory->resources, table->resources.items[listed->resources.first + i]))
      return false;
  if (listed) memory->last_bytes = listed->bytes;
  return true;
}

void lap_put_resource_group(lap_text *out, const lap_frame_table *table,
                            const lap_resource_group *group) {
  if (group->is_heap) {
    lap_text_printf(out, "%u allocation%s from %s", group->count, group->count == 1 ? "" : "s",
                    lap_frame_table_name(table, group->label).data);
    return;
  }
  lap_text_printf(out, "%u %s%s%s", group->count, group->label ? "" : "unlabelled ",
                  lap_memory_kind_names[lap_memory_kind_of(group)], group->count == 1 ? "" : "s");
  if (group->label) lap_text_printf(out, " \"%s\"", lap_frame_table_name(table, group->label).data);
}
