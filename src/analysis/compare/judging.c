// The steps of judging, and what is allowed for chance and for the machine.
#include "analysis/compare/judging.h"

#define ONE_RUN_DRIFT 0.16    // what a single run may differ by, with nothing in it to show it
#define SOFTWARE_DRIFT 0.6    // the same for a software GPU, which feels all else on the host
#define WHOLE_RUN_SPREAD 0.03 // of a time that a run gives only once
#define TROUBLED_SPREAD 0.1   // the wander of a machine at which variances count double
#define MOST_WIDENING 4.0

static bool could_matter(const lap_comparison *comparison, const lap_comparison_row *row) {
  return lap_is_on_both_sides(row) && lap_row_size_ns(row) >= lap_least_change_ns(comparison, row);
}

// The base's total for a side. A game has none: its viewports add up, and its scopes nest.
static double work_of(const lap_comparison *comparison, lap_side side, bool *has_total) {
  double parts_ns = 0;
  LAP_EACH (const lap_comparison_row, row, comparison->rows) {
    if (row->side != side) continue;
    const double own_ns = lap_row_share_ns(row, LAP_BASE);
    *has_total = row->kind == LAP_SERIES_TOTAL;
    if (*has_total) return own_ns;
    parts_ns = side == LAP_SIDE_GPU ? parts_ns + own_ns : fmax(parts_ns, own_ns);
  }
  return parts_ns;
}

// A change matters by its share of the work, as a paced frame is mostly waiting. Very little work
// also needs a floor. A core that sleeps between frames runs the same short callback in 0.3 ms in
// one run and in 0.5 ms in the next, and a page's clock steps by 0.1 ms.
static void find_least_changes(lap_comparison *comparison) {
  const double least_gpu_ns = 3e3, least_callback_ns = 3e5, least_scope_ns = 5e4,
               most_of_frame = 0.02;
  const double share = comparison->options.least_share;
  double whole_ns = 0;
  for (uint32_t run = 0; run < comparison->base_count; run++)
    whole_ns += comparison->runs[run].whole_ns / comparison->base_count;
  comparison->least_change_ns[LAP_SIDE_COUNT] = share * whole_ns;
  for (lap_side side = 0; side < LAP_SIDE_COUNT; side++) {
    bool has_total = false;
    const double work_ns = work_of(comparison, side, &has_total);
    const double floor_ns = side == LAP_SIDE_GPU ? least_gpu_ns
                            : has_total          ? least_callback_ns
                                                 : least_scope_ns;
    // A share below the default of 1% lowers the floor with it.
    comparison->least_change_ns[side] =
        fmax(share * work_ns, fmin(floor_ns, most_of_frame * whole_ns) * fmin(share * 100, 1));
  }
}

// Bonferroni's rule, with most of the risk spent on the large parts, where a change costs most.
static void share_out_risk(lap_comparison *comparison) {
  const double of_totals = 0.2, evenly = 0.2;
  double part_count = 0, total_count = 0, all_ns = 0;
  LAP_EACH (const lap_comparison_row, row, comparison->rows) {
    if (row->kind == LAP_SERIES_TOTAL)
      total_count++;
    else if (could_matter(comparison, row))
      part_count++, all_ns += lap_row_size_ns(row);
  }
  LAP_EACH (lap_comparison_row, row, comparison->rows) {
    const double of_parts = evenly / fmax(part_count, 1) +
                            (1 - evenly) * fmin(lap_row_size_ns(row) / fmax(all_ns, 1), 1);
    row->risk =
        comparison->options.risk *
        (row->kind == LAP_SERIES_TOTAL ? of_totals / total_count : (1 - of_totals) * of_parts);
  }
}

int lap_compare_row_sizes(const void *left, const void *right) {
  const lap_comparison_row *a = left, *b = right;
  if (lap_row_size_ns(a) != lap_row_size_ns(b))
    return lap_row_size_ns(a) > lap_row_size_ns(b) ? -1 : 1;
  const int order = lap_str_compare(lap_text_view(&a->name), lap_text_view(&b->name));
  return order ? order : (int)(a->side * 8 + a->kind) - (int)(b->side * 8 + b->kind);
}

static double unsteadiness_of(const lap_comparison *comparison) {
  double squares = 0;
  for (uint32_t run = 0; run < comparison->run_count; run++)
    squares += pow(comparison->runs[run].unsteadiness, 2);
  return sqrt(squares / comparison->run_count);
}

// How much slower one side's GPU ran, by its sensors; 0 if they do not tell.
static double clock_shift_of(const lap_comparison *comparison) {
  const lap_gpu_clocks base = lap_gpu_clocks_of(comparison, LAP_BASE),
                       new = lap_gpu_clocks_of(comparison, LAP_NEW);
  return fmax(
      fmax(fabs(log(base.core_mhz / new.core_mhz)), fabs(log(base.memory_mhz / new.memory_mhz))),
      0);
}

static void allow_for_machine(lap_judging *work) {
  const lap_comparison *comparison = work->comparison;
  const uint32_t new_count = comparison->run_count - comparison->base_count;
  double spread = pow(unsteadiness_of(comparison), 2);
  LAP_EACH (const lap_comparison_row, row, comparison->rows)
    if (row->kind == LAP_SERIES_TOTAL && row->side != LAP_SIDE_CPU)
      spread = fmax(spread, pow(row->steady.run_spread, 2));
  work->wander =
      LAP_WANDER_DEVIATIONS * sqrt(spread * (1.0 / comparison->base_count + 1.0 / new_count));
  const uint32_t run_count = LAP_MIN(comparison->base_count, new_count);
  work->leeway =
      fmax(work->wander, comparison->runs->is_software ? SOFTWARE_DRIFT / sqrt(run_count) : 0);
  work->drift = fmax(work->leeway, run_count == 1 ? ONE_RUN_DRIFT : 0);
  const double clock_shift = clock_shift_of(comparison);
  work->drift += clock_shift;
  work->wander += clock_shift;
  if (isnan(comparison->options.drift)) return;
  work->leeway = work->drift = log1p(comparison->options.drift);
  work->wander = fmin(work->wander, work->drift);
}

static void estimate_row(const lap_judging *work, lap_comparison_row *row) {
  row->change = row->own = (lap_interval){NAN, NAN, NAN};
  if (lap_is_on_both_sides(row)) {
    row->change = lap_interval_of(&row->steady, row->risk);
    lap_take_batches(work, row);
    row->steady = lap_estimate_batches(work, true);
  } else if (row->kind == LAP_SERIES_TOTAL) {
    row->verdict = LAP_VERDICT_UNKNOWN;
    row->reason = LAP_REASON_ONE_SIDE;
  } else {
    row->verdict = isnan(row->values_ns[LAP_BASE]) ? LAP_VERDICT_NEW : LAP_VERDICT_VANISHED;
  }
}

static bool judge(lap_judging *work) {
  lap_comparison *comparison = work->comparison;
  LAP_EACH (lap_comparison_row, row, comparison->rows) lap_measure_row(work, row);
  if (comparison->runs->per != LAP_PER_FRAME && !comparison->runs->is_inclusive &&
      !lap_add_trace_total(work))
    return false;
  if (comparison->rows.count)
    qsort(comparison->rows.items, comparison->rows.count, sizeof(lap_comparison_row),
          lap_compare_row_sizes);
  find_least_changes(comparison);
  share_out_risk(comparison);
  LAP_EACH (lap_comparison_row, row, comparison->rows) estimate_row(work, row);
  allow_for_machine(work);
  for (lap_side side = 0; side <= LAP_SIDE_COUNT; side++) lap_settle_peers(work, side);
  for (lap_side side = 0; side <= LAP_SIDE_COUNT; side++) lap_judge_side(work, side);
  lap_judge_stalls(comparison);
  lap_excuse_parent_scopes(comparison);
  return true;
}

// Whatever unsettles a machine does not slow all parts alike, and lasts longer than a run. With
// more runs a side, their own differences show more of that.
static lap_hidden_noise hidden_noise_of(const lap_comparison *comparison) {
  const lap_per per = comparison->runs->per;
  const double run_count =
      LAP_MIN(comparison->base_count, comparison->run_count - comparison->base_count);
  const double widening =
      fmin(pow(unsteadiness_of(comparison) / TROUBLED_SPREAD, 2), MOST_WIDENING);
  return (lap_hidden_noise){per == LAP_PER_RUN || per == LAP_PER_SECOND ? WHOLE_RUN_SPREAD : 0,
                            1 + widening / run_count};
}

bool lap_judge_rows(lap_comparison *comparison) {
  lap_judging work = {.comparison = comparison,
                      .batches = calloc(comparison->run_count, sizeof(lap_batches)),
                      .reference = calloc(comparison->run_count, sizeof(lap_batches)),
                      .hidden = hidden_noise_of(comparison)};
  const bool has_memory = work.batches && work.reference && judge(&work);
  free(work.batches);
  free(work.reference);
  return has_memory;
}
