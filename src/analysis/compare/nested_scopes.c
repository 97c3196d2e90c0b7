// A game's scopes include the scopes inside them. When `physics` gets 2 ms slower, so does `update`
// around it, and that is one regression, not two.
#include "analysis/compare/judging.h"

// Without start times: the inner scope is never the longer one, and the outer one follows its
// jitter from frame to frame.
static bool looks_nested(const lap_series *outer, const lap_series *inner) {
  const uint32_t count = LAP_MIN(outer->examples_ns.count, inner->examples_ns.count);
  const float *outer_ns = outer->examples_ns.items, *inner_ns = inner->examples_ns.items;
  double outer_squares = 0, rest_squares = 0, inner_squares = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (inner_ns[i] > outer_ns[i]) return false;
    if (!i) continue;
    const double outer_step = outer_ns[i] - outer_ns[i - 1],
                 inner_step = inner_ns[i] - inner_ns[i - 1];
    outer_squares += outer_step * outer_step;
    inner_squares += inner_step * inner_step;
    rest_squares += (outer_step - inner_step) * (outer_step - inner_step);
  }
  // For independent scopes the rest would vary as much as both together.
  return count > 0 && rest_squares <= outer_squares - inner_squares / 4;
}

static bool is_inside(const lap_comparison *comparison, const lap_comparison_row *inner,
                      const lap_comparison_row *outer) {
  if (!(lap_row_size_ns(inner) <= lap_row_size_ns(outer)) || inner <= outer) return false;
  for (uint32_t i = comparison->run_count; i-- > 0;) {
    const lap_run *run = &comparison->runs[i];
    if (!inner->series[i] || !outer->series[i]) continue;
    return run->has_scope_starts
               ? lap_is_nested(&run->nestings, outer->series[i]->name, inner->series[i]->name)
               : looks_nested(outer->series[i], inner->series[i]);
  }
  return false;
}

static bool is_scope_with(const lap_comparison_row *row, lap_verdict verdict) {
  return row->kind == LAP_SERIES_PART && row->side == LAP_SIDE_CPU && row->verdict == verdict;
}

static bool is_direct_child(const lap_comparison *comparison, const lap_comparison_row *child,
                            const lap_comparison_row *parent) {
  if (!is_scope_with(child, parent->verdict) || !is_inside(comparison, child, parent)) return false;
  for (const lap_comparison_row *between = parent + 1; between < child; between++)
    if (is_scope_with(between, parent->verdict) && is_inside(comparison, between, parent) &&
        is_inside(comparison, child, between))
      return false;
  return true;
}

static bool has_changed_only_through_children(const lap_comparison *comparison,
                                              const lap_comparison_row *parent) {
  double children_ns[2] = {0};
  LAP_EACH (const lap_comparison_row, row, comparison->rows)
    if (is_direct_child(comparison, row, parent))
      for (int side = LAP_BASE; side <= LAP_NEW; side++) children_ns[side] += row->values_ns[side];
  const int slow = parent->verdict == LAP_VERDICT_REGRESSED ? LAP_NEW : LAP_BASE;
  const double rest_ns = parent->values_ns[!slow] - children_ns[!slow];
  const double change_ns = parent->values_ns[slow] - children_ns[slow] - rest_ns;
  return children_ns[slow] > 0 && change_ns <= fmax(comparison->options.threshold * rest_ns,
                                                    lap_least_change_ns(comparison, parent));
}

// The rows are in order of size, so a parent is judged while its children still have their
// verdicts.
void lap_excuse_parent_scopes(lap_comparison *comparison) {
  LAP_EACH (const lap_comparison_row, row, comparison->rows)
    if (row->kind == LAP_SERIES_TOTAL && row->side == LAP_SIDE_CPU) return; // callbacks do not nest
  LAP_EACH (lap_comparison_row, row, comparison->rows) {
    if (!is_scope_with(row, LAP_VERDICT_REGRESSED) && !is_scope_with(row, LAP_VERDICT_IMPROVED))
      continue;
    if (!has_changed_only_through_children(comparison, row)) continue;
    row->verdict = LAP_VERDICT_UNCHANGED;
    row->reason = LAP_REASON_THROUGH_CHILD;
  }
}
