#include "engine/store/cut.h"

#include "engine/store/builder.h"
#include "engine/store/walk.h"

typedef struct {
  const lap_trace *trace;
  const lap_cut *cut;
  lap_builder builder;
  uint32_t *sites, *threads, *stacks; // by the old id: one more than the new one, or 0
  LAP_ARRAY(uint32_t) path;
  lap_index flow_points; // by id: an entry for the first point that is kept, and for the second
} cutting;

static uint32_t copy_string(cutting *work, uint32_t id) {
  return lap_builder_string(&work->builder, lap_texts_get(&work->trace->strings, id));
}

static uint32_t copy_site(cutting *work, uint32_t id) {
  if (id >= work->trace->sites.count) return lap_builder_site(&work->builder, (lap_site){0});
  if (!work->sites[id]) {
    lap_site site = work->trace->sites.items[id];
    for (int by = 0; by < LAP_SITE_DIMENSIONS; by++)
      site.strings[by] = copy_string(work, site.strings[by]);
    work->sites[id] = lap_builder_site(&work->builder, site) + 1;
  }
  return work->sites[id] - 1;
}

static void copy_label(cutting *work, const lap_owner *from, lap_owner *to) {
  to->name = copy_string(work, from->name);
  to->sort_index = from->sort_index;
}

static uint32_t copy_thread(cutting *work, uint32_t id) {
  if (work->threads[id]) return work->threads[id] - 1;
  const lap_owner *thread = &work->trace->threads.items[id];
  const lap_owner *process = &work->trace->processes.items[thread->process];
  const uint32_t process_id = copy_string(work, process->id);
  const uint32_t copy =
      lap_builder_thread(&work->builder, process_id, copy_string(work, thread->id));
  if (work->builder.failed) return 0;
  lap_trace *small = work->builder.trace;
  copy_label(work, thread, &small->threads.items[copy]);
  copy_label(work, process, &small->processes.items[small->threads.items[copy].process]);
  work->threads[id] = copy + 1;
  return copy;
}

// A stack may be too deep for recursion.
static uint32_t copy_stack(cutting *work, uint32_t id) {
  for (; lap_trace_frame(work->trace, id) && !work->stacks[id];
       id = work->trace->stacks.items[id].parent)
    if (!lap_builder_check(&work->builder, LAP_APPEND(work->path, id))) return 0;
  uint32_t copy = lap_trace_frame(work->trace, id) ? work->stacks[id] - 1 : 0;
  while (work->path.count) {
    id = work->path.items[--work->path.count];
    const lap_stack_frame *frame = &work->trace->stacks.items[id];
    copy = lap_builder_stack(&work->builder,
                             (lap_stack_frame){copy, copy_site(work, frame->site), frame->line});
    work->stacks[id] = copy + 1;
  }
  return copy;
}

// Returns those of the span's begin, and sets those of its end.
static uint32_t copy_arguments(cutting *work, uint32_t id, uint32_t *of_end) {
  const lap_texts *texts = &work->trace->arguments;
  const uint32_t next = id < texts->entries.count ? texts->entries.items[id].next : 0;
  *of_end = lap_builder_arguments(&work->builder, lap_texts_get(texts, next));
  return lap_builder_arguments(&work->builder, lap_texts_get(texts, id));
}

static bool passes_filters(const lap_cut *cut, const lap_walk *row) {
  for (uint32_t i = 0; i < cut->filter_count; i++) {
    const lap_filter *filter = &cut->filters[i];
    const uint32_t code = filter->keys.field == LAP_FIELD_SITE   ? row->site
                          : filter->keys.field == LAP_FIELD_LANE ? row->lane_id
                                                                 : row->arguments;
    if (code >= filter->keys.map_count) return false;
    const uint32_t key = filter->keys.map ? filter->keys.map[code] : code;
    if (key >= filter->key_count || !filter->allowed[key]) return false;
  }
  return true;
}

static lap_walk walk_range(const cutting *work, lap_kind kind) {
  return lap_walk_between(work->trace, kind, work->cut->from_ns, work->cut->to_ns);
}

static bool next_kept(const lap_cut *cut, lap_walk *row) {
  while (lap_walk_next(row))
    if (row->start_ns < cut->to_ns &&
        (row->start_ns >= cut->from_ns || (cut->clips && row->end_ns > cut->from_ns)) &&
        passes_filters(cut, row))
      return true;
  return false;
}

static uint64_t flow_key(const lap_walk *point) {
  return lap_hash_mix(0, (uint64_t)point->value);
}

static bool has_partner(const cutting *work, const lap_walk *point) {
  size_t probe = 0;
  uint32_t id, count = 0;
  while (lap_index_next(&work->flow_points, flow_key(point), &probe, &id)) count++;
  return count > 1;
}

static void copy_row(cutting *work, const lap_walk *old) {
  lap_builder *builder = &work->builder;
  const int64_t start_ns = LAP_MAX(old->start_ns, work->cut->from_ns);
  const int64_t end_ns = work->cut->clips ? LAP_MIN(old->end_ns, work->cut->to_ns) : old->end_ns;
  const uint32_t thread = copy_thread(work, old->lane->thread), site = copy_site(work, old->site);
  uint32_t end_arguments;
  const uint32_t arguments = copy_arguments(work, old->arguments, &end_arguments);
  if (old->kind == LAP_KIND_ASYNC) {
    const uint64_t id = (uint64_t)old->value;
    lap_builder_add_async(builder, (lap_async_edge){id, start_ns, site, arguments, thread, false});
    lap_builder_add_async(builder, (lap_async_edge){id, end_ns, site, end_arguments, thread, true});
    return;
  }
  if (arguments) builder->trace->arguments.entries.items[arguments].next = end_arguments;
  const int64_t value =
      old->kind == LAP_KIND_SAMPLES ? copy_stack(work, (uint32_t)old->value) : old->value;
  const int64_t duration_ns = old->kind == LAP_KIND_UNCLOSED ? 0 : end_ns - start_ns;
  lap_builder_add(builder, old->kind, thread,
                  (lap_row){start_ns, duration_ns, value, site, arguments});
}

static void copy_rows(cutting *work) {
  for (lap_walk point = walk_range(work, LAP_KIND_FLOWS); next_kept(work->cut, &point);)
    if (!has_partner(work, &point))
      lap_builder_check(&work->builder, lap_index_add(&work->flow_points, flow_key(&point), 0));
  for (int kind = 0; kind < LAP_KIND_COUNT; kind++)
    for (lap_walk row = walk_range(work, (lap_kind)kind);
         !work->builder.failed && next_kept(work->cut, &row);)
      if (kind != LAP_KIND_FLOWS || has_partner(work, &row)) copy_row(work, &row);
}

lap_trace *lap_trace_cut(const lap_trace *trace, const lap_cut *cut, const lap_workers *workers) {
  cutting work = {.trace = trace,
                  .cut = cut,
                  .sites = calloc((size_t)trace->sites.count + 1, sizeof(uint32_t)),
                  .threads = calloc((size_t)trace->threads.count + 1, sizeof(uint32_t)),
                  .stacks = calloc((size_t)trace->stacks.count + 1, sizeof(uint32_t))};
  if (lap_builder_init(&work.builder, UINT64_MAX, true) &&
      lap_builder_check(&work.builder, work.sites && work.threads && work.stacks)) {
    lap_warnings_copy(&work.builder.trace->warnings, &trace->warnings);
    copy_rows(&work);
  }
  lap_trace *small = lap_builder_finish(&work.builder, workers);
  lap_builder_free(&work.builder);
  free(work.sites);
  free(work.threads);
  free(work.stacks);
  free(work.path.items);
  lap_index_free(&work.flow_points);
  return small;
}
