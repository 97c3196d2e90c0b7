#include "analysis/compare/output.h"

static void put_change(lap_json_writer *json, const char *key, const char *interval_key,
                       lap_interval interval) {
  lap_json_put_double(json, key, (interval.ratio - 1) * 100, 2);
  lap_json_open_array(json, interval_key);
  lap_json_put_double(json, NULL, (interval.low - 1) * 100, 2);
  lap_json_put_double(json, NULL, (interval.high - 1) * 100, 2);
  lap_json_close_array(json);
}

static void put_row(lap_json_writer *json, const lap_comparison_row *row) {
  static const char *const KINDS[] = {"total", "part", "viewport", "span", "function"};
  static const char *const REASONS[LAP_REASON_COUNT] = {
      NULL,      "noise",    "too_small", "with_the_rest", "bursts",
      "too_few", "one_side", "stalls",    "through_child"};
  lap_json_open_object(json, NULL);
  lap_json_put_str(json, "name", lap_text_view(&row->name));
  if (row->base_name.size) lap_json_put_str(json, "base_name", lap_text_view(&row->base_name));
  lap_json_put_string(json, "kind", KINDS[row->kind]);
  lap_json_put_string(json, "side", row->side < LAP_SIDE_COUNT ? lap_side_names[row->side] : NULL);
  lap_json_put_double(json, "base_ms", row->values_ns[LAP_BASE] / 1e6, 6);
  lap_json_put_double(json, "new_ms", row->values_ns[LAP_NEW] / 1e6, 6);
  if (row->kind != LAP_SERIES_TOTAL && row->kind != LAP_SERIES_VIEWPORT) {
    lap_json_put_double(json, "base_calls", row->calls[LAP_BASE], 3);
    lap_json_put_double(json, "new_calls", row->calls[LAP_NEW], 3);
  }
  put_change(json, "change_percent", "interval_percent", row->change);
  put_change(json, "own_change_percent", "own_interval_percent", row->own);
  lap_json_put_string(json, "verdict", lap_verdict_names[row->verdict]);
  lap_json_put_string(json, "reason", REASONS[row->reason]);
  if (row->stall_ns > 0) {
    lap_json_open_object(json, "stalls");
    for (int side = LAP_BASE; side <= LAP_NEW; side++)
      lap_json_put_int(json, lap_run_side_names[side], row->stall_counts[side]);
    lap_json_put_double(json, "ms", row->stall_ns / 1e6, 3);
    lap_json_close_object(json);
  }
  lap_json_close_object(json);
}

static void put_rows(lap_json_writer *json, const char *key, const lap_comparison *comparison,
                     uint32_t first, uint32_t end) {
  lap_json_open_array(json, key);
  for (uint32_t i = first; i < end; i++) put_row(json, &comparison->rows.items[i]);
  lap_json_close_array(json);
}

static void put_runs(lap_json_writer *json, const lap_comparison *comparison, int side) {
  lap_json_open_array(json, lap_run_side_names[side]);
  for (uint32_t i = 0; i < comparison->run_count; i++) {
    const lap_run *run = &comparison->runs[i];
    if (!lap_is_run_of(comparison, i, side)) continue;
    lap_json_open_object(json, NULL);
    lap_json_put_string(json, "file", run->file_name);
    lap_json_put_int(json, run->per == LAP_PER_FRAME ? "frames" : "rows", (int64_t)run->used_count);
    if (run->per == LAP_PER_FRAME) {
      lap_json_put_int(json, "warm_up", (int64_t)run->warm_up_count);
      lap_json_put_int(json, "partial_or_split", (int64_t)run->partial_or_split_count);
    }
    lap_json_close_object(json);
  }
  lap_json_close_array(json);
}

static void put_tails(lap_json_writer *json, const lap_comparison *comparison) {
  lap_json_open_object(json, "tail");
  for (int side = LAP_BASE; side <= LAP_NEW; side++) {
    const lap_tail *tail = &comparison->tails[side];
    lap_json_open_object(json, lap_run_side_names[side]);
    lap_json_put_double(json, "p95_ms", tail->p95_ns / 1e6, 6);
    lap_json_put_double(json, "p99_ms", tail->p99_ns / 1e6, 6);
    lap_json_put_double(json, "max_ms", tail->max_ns / 1e6, 6);
    lap_json_put_double(json, "overrun_percent", tail->overrun_percent, 3);
    lap_json_close_object(json);
  }
  lap_json_close_object(json);
}

void lap_comparison_json(lap_text *out, const lap_comparison *comparison) {
  lap_json_writer json = {.out = out};
  lap_json_open_object(&json, NULL);
  lap_json_put_string(&json, "verdict", lap_verdict_names[comparison->verdict]);
  lap_json_put_bool(&json, "judged", comparison->is_judged);
  lap_json_put_str(&json, "summary", lap_text_view(&comparison->headline));
  lap_json_put_string(&json, "per", lap_per_names[comparison->runs->per]);
  lap_json_put_double(&json, "threshold_percent", comparison->options.threshold * 100, 6);
  lap_json_open_object(&json, "common_change_percent");
  for (lap_side side = 0; side <= LAP_SIDE_COUNT; side++)
    if ((side == LAP_SIDE_COUNT) == (comparison->runs->per != LAP_PER_FRAME))
      lap_json_put_double(&json, side < LAP_SIDE_COUNT ? lap_side_names[side] : "all",
                          (comparison->shifts[side].ratio - 1) * 100, 2);
  lap_json_close_object(&json);
  put_rows(&json, "totals", comparison, 0, comparison->total_count);
  put_rows(&json, "parts", comparison, comparison->total_count, comparison->rows.count);
  lap_counters_json(&json, comparison);
  for (int side = LAP_BASE; side <= LAP_NEW; side++) put_runs(&json, comparison, side);
  if (comparison->runs->per == LAP_PER_FRAME) put_tails(&json, comparison);
  lap_warnings_put_json_as(&json, "failures", &comparison->failures);
  lap_warnings_put_json(&json, &comparison->warnings);
  lap_json_close_object(&json);
  lap_json_end_line(&json);
}
