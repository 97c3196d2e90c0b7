// A row's batches in each run: as they are, and divided by the sum of its peers.
#include "analysis/compare/judging.h"

#define ONE_CALL_SPREAD 0.25 // of a span with too few calls
#define UNEVENNESS 0.15      // by which parts differ in how they follow the machine

void lap_take_batches(const lap_judging *work, const lap_comparison_row *row) {
  const lap_comparison *comparison = work->comparison;
  for (uint32_t run = 0; run < comparison->run_count; run++) {
    const bool is_zero = !row->series[run] && comparison->runs->per != LAP_PER_CALL &&
                         row->kind != LAP_SERIES_TOTAL && row->kind != LAP_SERIES_VIEWPORT &&
                         !isnan(row->values_ns[run >= comparison->base_count]);
    work->batches[run] = row->series[run] ? row->series[run]->batches
                                          : (lap_batches){.items[0].weight = 1, .count = is_zero};
  }
}

lap_estimate lap_estimate_batches(const lap_judging *work, bool drops_bursts) {
  const lap_comparison *comparison = work->comparison;
  const bool are_bursts_noise =
      comparison->runs->per == LAP_PER_FRAME || comparison->runs->per == LAP_PER_CALL;
  for (uint32_t run = 0; drops_bursts && are_bursts_noise && run < comparison->run_count; run++)
    lap_drop_bursts(&work->batches[run]);
  if (drops_bursts) lap_drop_slow_run(work->batches, comparison->run_count, comparison->base_count);
  return lap_estimate_of(work->batches, comparison->run_count, comparison->base_count,
                         work->hidden);
}

void lap_measure_row(const lap_judging *work, lap_comparison_row *row) {
  const lap_comparison *comparison = work->comparison;
  const double run_counts[2] = {comparison->base_count,
                                comparison->run_count - comparison->base_count};
  row->values_ns[LAP_BASE] = row->values_ns[LAP_NEW] = NAN;
  for (uint32_t run = 0; run < comparison->run_count; run++) {
    const int side = run >= comparison->base_count;
    if (!row->series[run]) continue;
    row->values_ns[side] = 0;
    row->calls[side] += row->series[run]->calls / run_counts[side];
  }
  lap_take_batches(work, row);
  row->steady = lap_estimate_batches(work, false);
  memcpy(row->values_ns, row->steady.means, sizeof row->values_ns);
  const bool counts_calls = comparison->runs->per == LAP_PER_CALL && row->kind != LAP_SERIES_TOTAL;
  row->weight = !counts_calls ? 1 : row->calls[row->calls[LAP_BASE] > 0 ? LAP_BASE : LAP_NEW];
}

// The value of the batch that lies where batch `index` of `count` does.
static double value_beside(const lap_batches *batches, uint32_t index, uint32_t count) {
  const lap_batch *batch = &batches->items[(2 * index + 1) * batches->count / (2 * count)];
  return batch->weight > 0 ? batches->scale * batch->sum_ns / batch->weight
                           : lap_batches_value(batches);
}

static void add_to_reference(const lap_judging *work, const lap_comparison_row *row, double sign) {
  for (uint32_t run = 0; run < work->comparison->run_count; run++) {
    lap_batches *sum = &work->reference[run];
    for (uint32_t i = 0; row->series[run] && i < sum->count; i++)
      sum->items[i].sum_ns +=
          sign * row->weight * value_beside(&row->series[run]->batches, i, sum->count);
  }
}

static void clear_reference(const lap_judging *work, lap_side side) {
  const lap_comparison *comparison = work->comparison;
  for (uint32_t run = 0; run < comparison->run_count; run++) {
    lap_batches *sum = &work->reference[run];
    *sum = (lap_batches){.count = 1, .scale = 1};
    LAP_EACH (const lap_comparison_row, row, comparison->rows)
      if (row->side == side && row->series[run])
        sum->count = LAP_MAX(sum->count, row->series[run]->batches.count);
    for (uint32_t i = 0; i < sum->count; i++) sum->items[i].weight = 1;
  }
}

void lap_sum_peers(lap_judging *work, lap_side side) {
  clear_reference(work, side);
  work->peer_count = 0;
  LAP_EACH (const lap_comparison_row, row, work->comparison->rows) {
    if (row->side != side || !row->is_peer) continue;
    add_to_reference(work, row, 1);
    work->peer_count++;
  }
}

lap_estimate lap_estimate_against_peers(const lap_judging *work, const lap_comparison_row *row) {
  if (!lap_has_peers(work, row)) return row->steady;
  lap_take_batches(work, row);
  if (row->is_peer) add_to_reference(work, row, -1);
  for (uint32_t run = 0; run < work->comparison->run_count; run++) {
    lap_batches *own = &work->batches[run];
    const double peers_ns = lap_batches_value(&work->reference[run]);
    own->sampling_variance /= peers_ns * peers_ns;
    for (uint32_t i = 0; i < own->count; i++)
      own->items[i].weight *=
          own->count == 1 ? peers_ns : value_beside(&work->reference[run], i, own->count);
  }
  if (row->is_peer) add_to_reference(work, row, 1);
  lap_estimate own = lap_estimate_batches(work, true);
  const double common = lap_shift_of(&row->steady) - lap_shift_of(&own);
  if (isfinite(common)) own.variances[LAP_NEW] += pow(UNEVENNESS * common * own.means[LAP_NEW], 2);
  return own;
}

// A span with too few calls is the same in every batch of a sum, and is no steadier for that.
static void add_hidden_variance(lap_batches *sum, const lap_comparison_row *row,
                                const lap_batches *part) {
  sum->sampling_variance += part->sampling_variance;
  if (part->count < LAP_LEAST_BATCHES && sum->count >= LAP_LEAST_BATCHES)
    sum->sampling_variance += pow(ONE_CALL_SPREAD * row->weight * lap_batches_value(part), 2);
}

// A trace's total is that of its parts. By call, it is what the base's calls would take.
bool lap_add_trace_total(const lap_judging *work) {
  lap_comparison *comparison = work->comparison;
  const bool is_per_call = comparison->runs->per == LAP_PER_CALL;
  clear_reference(work, LAP_SIDE_COUNT);
  LAP_EACH (const lap_comparison_row, row, comparison->rows) {
    if (is_per_call && !lap_is_on_both_sides(row)) continue;
    add_to_reference(work, row, 1);
    for (uint32_t run = 0; run < comparison->run_count; run++)
      if (row->series[run])
        add_hidden_variance(&work->reference[run], row, &row->series[run]->batches);
  }
  lap_comparison_row *total = lap_comparison_add_row(comparison, LAP_SERIES_TOTAL, LAP_SIDE_COUNT);
  if (!total) return false;
  lap_text_put(&total->name, is_per_call ? "all of the base's calls" : "all");
  for (uint32_t run = 0; run < comparison->run_count; run++) {
    comparison->runs[run].total.batches = work->reference[run];
    total->series[run] = &comparison->runs[run].total;
  }
  lap_measure_row(work, total);
  return true;
}
