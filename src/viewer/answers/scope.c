#include "base/hash.h"
#include "engine/store/tasks.h"
#include "viewer/answers/state.h"

bool lap_view_has_all_rows(const lap_view *view, lap_view_range range) {
  struct {
    const lap_view_range *items;
    uint32_t count;
  } whole;
  LAP_NOTES_BORROW(whole, view->options.notes, LAP_NOTE_WHOLE, 0);
  LAP_EACH (const lap_view_range, kept, whole)
    if (kept->from_ns <= range.from_ns && range.to_ns <= kept->to_ns) return true;
  return !view->is_shortened;
}

// The filter is on `values` if they are given, and else on the dimension.
static bool add_filter(lap_time_scope *scope, lap_asking *ask, uint32_t by,
                       const lap_argument_values *values, lap_json_value ids) {
  const uint32_t key_count =
      values ? values->key_count : lap_view_key_count(&ask->view->functions, by);
  uint8_t *allowed = calloc((size_t)key_count + 1, 1);
  scope->filters[scope->selection.filter_count++] =
      (lap_filter){values ? values->keys : lap_view_keys(&ask->view->functions, scope->kind, by),
                   allowed, key_count};
  lap_index wanted = {0};
  bool has_memory = allowed;
  lap_json_iterator items = lap_json_items(ids);
  for (lap_json_value id; has_memory && lap_json_next_item(&items, &id);)
    has_memory = lap_index_add(&wanted, (uint64_t)lap_json_scaled(id, 0, -1), 0);
  for (uint32_t key = 0, unused; has_memory && key < key_count; key++)
    allowed[key] =
        lap_index_find(&wanted,
                       (uint64_t)lap_label_id(values ? lap_strings_get(&values->labels, key)
                                                     : lap_key_label(ask, by, key)),
                       &unused);
  lap_index_free(&wanted);
  scope->hash = lap_hash_mix(scope->hash + by, lap_hash_bytes(ids.source.data, ids.source.size));
  return has_memory;
}

static bool keep_only_totals(lap_time_scope *scope, const lap_trace *trace) {
  const uint32_t key_count = lap_trace_key_count(trace, LAP_BY_CLASSIFICATION);
  uint8_t *allowed = calloc((size_t)key_count + 1, 1);
  scope->filters[scope->selection.filter_count++] =
      (lap_filter){lap_trace_keys(trace, LAP_BY_CLASSIFICATION), allowed, key_count};
  if (allowed) lap_trace_find_keys(trace, LAP_BY_CLASSIFICATION, "total", allowed);
  return allowed;
}

typedef struct {
  lap_rows rows;
  const lap_column *masks;
  uint64_t least_ns, width_ns;
} masking;

static void mask_chunk(void *context, uint32_t index, uint32_t worker) {
  (void)worker;
  const masking work = *(const masking *)context;
  const lap_column durations = work.rows.chunks[index].columns[LAP_FIELD_DURATION];
  const uint32_t count = work.rows.chunks[index].row_count;
  uint8_t *mask = (uint8_t *)work.masks[index].data;
  for (uint32_t row = 0; row < count; row++)
    mask[row] = (uint64_t)lap_packed_at(&durations, row) - work.least_ns < work.width_ns;
}

// The masks of the last brush are kept, since the table and the buckets both ask for them.
static bool mask_durations(lap_time_scope *scope, lap_view *view) {
  const lap_rows rows = scope->selection.rows;
  const lap_view_range durations = scope->durations;
  const uint64_t hash =
      lap_hash_mix(lap_hash_mix(scope->derived.chunks ? scope->hash : scope->kind + 1,
                                (uint64_t)durations.from_ns),
                   (uint64_t)durations.to_ns);
  if (view->masks_hash != hash) {
    free(view->mask_bytes);
    free(view->masks);
    view->mask_bytes = malloc((size_t)lap_trace_row_count(view->trace, scope->kind) + 1);
    view->masks = calloc((size_t)rows.chunk_count + 1, sizeof *view->masks);
    view->masks_hash = 0;
    if (!view->mask_bytes || !view->masks) return false;
    size_t offset = 0;
    for (uint32_t i = 0; i < rows.chunk_count; offset += rows.chunks[i++].row_count)
      view->masks[i] = (lap_column){.data = view->mask_bytes + offset, .width_bytes = 1};
    masking work = {rows, view->masks, (uint64_t)durations.from_ns,
                    (uint64_t)(durations.to_ns - durations.from_ns)};
    lap_run_tasks(view->options.workers, mask_chunk, &work, rows.chunk_count);
    view->masks_hash = hash;
  }
  scope->selection.masks = view->masks;
  return true;
}

bool lap_scope_open(lap_time_scope *scope, lap_asking *ask) {
  lap_view *view = ask->view;
  *scope = (lap_time_scope){.kind = lap_trace_default_kind(view->trace)};
  for (lap_kind kind = 0; kind < LAP_KIND_COUNT; kind++)
    if (lap_json_is(lap_json_get(ask->request, "kind"), lap_kind_name(kind))) scope->kind = kind;
  scope->is_of_totals = lap_json_is(lap_json_get(ask->request, "kind"), "totals");
  if (scope->is_of_totals) scope->kind = LAP_KIND_COUNTERS;
  const lap_view_range range = lap_asked_range(ask);
  const bool has_range =
      lap_json_get(ask->request, "from").type || lap_json_get(ask->request, "to").type;
  scope->selection = (lap_selection){.rows = lap_trace_rows(view->trace, scope->kind),
                                     .filters = scope->filters,
                                     .has_range = has_range,
                                     .from_ns = lap_view_clock_ns(view, range.from_ns),
                                     .to_ns = lap_view_clock_ns(view, range.to_ns)};
  scope->hash = lap_hash_mix(lap_hash_mix(scope->kind * 2 + has_range + 1, (uint64_t)range.from_ns),
                             (uint64_t)range.to_ns);
  scope->clips = has_range && scope->kind < LAP_KIND_INSTANTS && lap_asked_flag(ask, "clip");
  scope->hash = lap_hash_mix(scope->hash, scope->clips * 2U + scope->is_of_totals);
  bool has_memory = !scope->is_of_totals || keep_only_totals(scope, view->trace);
  for (uint32_t by = 0; has_memory && by < LAP_BY_ARGUMENT; by++) {
    const lap_json_value ids =
        lap_json_get(lap_json_get(ask->request, "where"), lap_view_dimension_name(by));
    if (ids.type == LAP_JSON_ARRAY) has_memory = add_filter(scope, ask, by, NULL, ids);
  }
  LAP_JSON_EACH_MEMBER (name, ids, lap_json_get(ask->request, "where")) {
    const lap_str key = lap_argument_key_of(lap_json_str(name, &ask->scratch));
    if (!has_memory || !key.size || scope->argument_count == LAP_VIEW_MOST_ARGUMENTS) continue;
    lap_argument_values *values = &scope->arguments[scope->argument_count++];
    scope->hash = lap_hash_mix(scope->hash, lap_hash_bytes(key.data, key.size));
    has_memory = lap_argument_values_find(values, view->trace, key) &&
                 add_filter(scope, ask, LAP_BY_ARGUMENT, values, ids);
  }
  int64_t edges_ns[LAP_DECADE_BINS + 1];
  lap_decade_edges(edges_ns);
  const int64_t first_bin = lap_asked_int(ask, "first_bin", 0, LAP_DECADE_BINS - 1, 0);
  const int64_t last_bin =
      lap_asked_int(ask, "last_bin", first_bin, LAP_DECADE_BINS - 1, LAP_DECADE_BINS - 1);
  scope->durations = (lap_view_range){edges_ns[first_bin], edges_ns[last_bin + 1]};
  scope->has_brush = last_bin - first_bin < LAP_DECADE_BINS - 1;
  scope->hash = lap_hash_mix(scope->hash, (uint64_t)(first_bin * LAP_DECADE_BINS + last_bin));
  scope->uses_kept_totals =
      view->is_shortened && !has_range && !scope->selection.filter_count && !scope->has_brush;
  if (!has_memory)
    ask->error = LAP_VIEW_NO_MEMORY;
  else if (!scope->uses_kept_totals && !lap_view_has_all_rows(view, range))
    ask->error = "This report was shortened. It has exact totals for the whole trace with no "
                 "filter, and for anything inside its worst frames.";
  return !ask->error;
}

bool lap_scope_derive_rows(lap_time_scope *scope, lap_asking *ask) {
  if ((scope->clips && !lap_clip_rows(&scope->derived, ask->view->trace, &scope->selection)) ||
      (scope->is_of_totals && !lap_time_readings(&scope->derived, &scope->selection)))
    ask->error = LAP_VIEW_NO_MEMORY;
  return !ask->error;
}

bool lap_scope_open_masked(lap_time_scope *scope, lap_asking *ask) {
  if (lap_scope_open(scope, ask) && lap_scope_derive_rows(scope, ask) && scope->has_brush &&
      !mask_durations(scope, ask->view))
    ask->error = LAP_VIEW_NO_MEMORY;
  return !ask->error;
}

void lap_scope_close(lap_time_scope *scope) {
  lap_derived_rows_free(&scope->derived);
  for (uint32_t i = 0; i < scope->argument_count; i++)
    lap_argument_values_free(&scope->arguments[i]);
  for (uint32_t i = 0; i < scope->selection.filter_count; i++)
    free((void *)scope->filters[i].allowed);
}
