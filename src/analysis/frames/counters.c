// The totals of each counter: the probe's counts, and the program's own.
#include "analysis/frames/summary.h"

#include <math.h>

// Set-up work is counted in the first frames.
enum { SETTLING_FRAMES = 3 };

static int compare_counters(const void *left, const void *right) {
  return lap_str_compare(((const lap_counter_summary *)left)->name,
                         ((const lap_counter_summary *)right)->name);
}

static void add_value(lap_counter_summary *counter, double value, bool is_steady) {
  if (!counter->frames++) counter->first = counter->max = value;
  counter->max = LAP_MAX(counter->max, value);
  counter->last = value;
  counter->total += value;
  if (!is_steady) return;
  counter->steady_frames++;
  counter->active_frames += value != 0;
  counter->steady_total += value;
}

bool lap_summarize_counters(lap_summary *summary) {
  const lap_frame_table *table = summary->table;
  if (!table->counters.count && !table->gap_counters.count) return true;
  // First by name id.
  const uint32_t name_count = table->names.entries.count + 1;
  if (!LAP_RESERVE(summary->counters, name_count)) return false;
  lap_counter_summary *counters = summary->counters.items;
  LAP_EACH (const uint32_t, index, summary->chosen) {
    const lap_table_frame *frame = lap_summary_frame(summary, *index);
    const int64_t age = lap_summary_frame_age(summary, frame);
    const bool is_steady = !frame->partial && (age < 0 || age >= SETTLING_FRAMES);
    for (uint32_t i = 0; i < frame->counters.count; i++) {
      const lap_counter *logged = &table->counters.items[frame->counters.first + i];
      add_value(&counters[logged->name], logged->value, is_steady);
    }
  }
  LAP_EACH (const lap_gap_counter, sum, table->gap_counters) {
    if (!lap_summary_has_segment(summary, sum->segment)) continue;
    lap_counter_summary *counter = &counters[sum->name];
    if (!counter->frames) counter->first = counter->last = NAN;
    counter->max = counter->frames ? LAP_MAX(counter->max, sum->max) : sum->max;
    counter->frames += sum->frames;
    counter->total += sum->total;
    counter->steady_frames += sum->frames;
    counter->steady_total += sum->total;
    // At least this many of its frames had any.
    if (sum->max > 0 && sum->total > 0)
      counter->active_frames += (uint64_t)fmin(sum->total / sum->max, (double)sum->frames);
  }
  bool ends_in_gap = false;
  LAP_EACH (const uint32_t, index, summary->gaps)
    ends_in_gap |= summary->chosen.count && lap_summary_gap(summary, *index)->next_frame >
                                                summary->chosen.items[summary->chosen.count - 1];
  const bool starts_in_gap =
      summary->gaps.count && summary->chosen.count &&
      lap_summary_gap(summary, summary->gaps.items[0])->next_frame <= summary->chosen.items[0];
  for (uint32_t id = 0; id < name_count; id++) {
    counters[id].name = lap_frame_table_name(table, id);
    counters[id].id = id;
    if (starts_in_gap) counters[id].first = NAN;
    if (ends_in_gap) counters[id].last = NAN;
    if (counters[id].frames) counters[summary->counters.count++] = counters[id];
  }
  qsort(counters, summary->counters.count, sizeof *counters, compare_counters);
  return true;
}

const lap_counter_summary *lap_summary_counter(const lap_summary *summary, lap_str name) {
  LAP_EACH (const lap_counter_summary, counter, summary->counters)
    if (lap_str_equal(counter->name, name)) return counter;
  return NULL;
}

const lap_counter_summary *lap_summary_count(const lap_summary *summary, lap_count_kind kind) {
  // A game may call a counter of its own "draws", but only a probe gives this one.
  return lap_summary_counter(summary, lap_str_of(lap_count_names[LAP_COUNT_BIND_GROUPS_CREATED]))
             ? lap_summary_counter(summary, lap_str_of(lap_count_names[kind]))
             : NULL;
}

lap_count_kind lap_count_kind_of(const lap_summary *summary, const lap_counter_summary *counter) {
  lap_count_kind kind = 0;
  while (kind < LAP_COUNT_KINDS && !lap_str_is(counter->name, lap_count_names[kind])) kind++;
  return kind < LAP_COUNT_KINDS && lap_summary_count(summary, kind) ? kind : LAP_COUNT_KINDS;
}

double lap_frame_counter(const lap_frame_table *table, const lap_table_frame *frame,
                         lap_string_id name) {
  for (uint32_t i = 0; i < frame->counters.count; i++)
    if (table->counters.items[frame->counters.first + i].name == name)
      return table->counters.items[frame->counters.first + i].value;
  return NAN;
}
