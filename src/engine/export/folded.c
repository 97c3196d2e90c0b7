// One line for each distinct stack of names, with its self time in nanoseconds. A stack starts with
// its thread if the rows are on several.
#include "base/decimal.h"
#include "base/hash.h"
#include "base/utf8.h"
#include "engine/export/export.h"

typedef struct {
  uint32_t parent;
  uint32_t key; // a name, or directly under node 0, a thread
  int64_t self_ns;
} node;

typedef struct {
  int64_t end_ns;
  uint32_t node;
} open_span;

typedef struct {
  lap_exporter *exporter;
  LAP_ARRAY(node) nodes;
  lap_index index;
  LAP_ARRAY(open_span) open;
  LAP_ARRAY(uint32_t) path;
  lap_index nodes_of_stacks;
  uint32_t thread_count;
} folding;

static uint32_t child(folding *work, uint32_t parent, uint32_t key) {
  const uint64_t hash = lap_hash_mix(0, (uint64_t)parent << 32 | key);
  uint32_t id = work->nodes.count;
  if (lap_index_find(&work->index, hash, &id)) return id;
  work->thread_count += !parent;
  work->exporter->failed |=
      !LAP_APPEND(work->nodes, (node){parent, key, 0}) || !lap_index_add(&work->index, hash, id);
  return work->exporter->failed ? 0 : id;
}

static uint32_t name_key(const folding *work, uint32_t site) {
  return work->exporter->trace->dimensions[LAP_BY_NAME].map[site];
}

static uint32_t node_of_sample(folding *work, uint32_t root, uint32_t stack) {
  const lap_trace *trace = work->exporter->trace;
  uint32_t id = root;
  for (;
       lap_trace_frame(trace, stack) &&
       !lap_index_find(&work->nodes_of_stacks, lap_hash_mix(0, (uint64_t)root << 32 | stack), &id);
       stack = trace->stacks.items[stack].parent)
    work->exporter->failed |= !LAP_APPEND(work->path, stack);
  while (work->path.count) {
    stack = work->path.items[--work->path.count];
    id = child(work, id, name_key(work, trace->stacks.items[stack].site));
    work->exporter->failed |=
        !lap_index_add(&work->nodes_of_stacks, lap_hash_mix(0, (uint64_t)root << 32 | stack), id);
  }
  return id;
}

static uint32_t node_of_span(folding *work, uint32_t root, const lap_exported_row *row,
                             const lap_exported_row *before) {
  if (!before->lane || row->lane->thread != before->lane->thread || row->value != before->value ||
      row->start_ns < before->start_ns)
    work->open.count = 0;
  while (work->open.count && (work->open.items[work->open.count - 1].end_ns < row->end_ns ||
                              work->open.items[work->open.count - 1].end_ns <= row->start_ns))
    work->open.count--;
  const uint32_t id =
      child(work, work->open.count ? work->open.items[work->open.count - 1].node : root,
            name_key(work, row->site));
  work->exporter->failed |= !LAP_APPEND(work->open, (open_span){row->end_ns, id});
  return id;
}

static void put_line(folding *work, uint32_t leaf) {
  lap_text *out = &work->exporter->out;
  for (uint32_t id = leaf; id && (work->nodes.items[id].parent || work->thread_count > 1);
       id = work->nodes.items[id].parent)
    work->exporter->failed |= !LAP_APPEND(work->path, id);
  while (work->path.count) {
    const node *frame = &work->nodes.items[work->path.items[--work->path.count]];
    lap_str label =
        lap_export_label(work->exporter, frame->parent ? LAP_BY_NAME : LAP_BY_THREAD, frame->key);
    if (!label.size) label = LAP_STR("(anonymous)");
    const size_t start = out->size;
    lap_utf8_append_shown(out, label, SIZE_MAX);
    for (size_t i = start; i < out->size; i++)
      if (out->data[i] == ';') out->data[i] = ':';
    lap_text_put_char(out, work->path.count ? ';' : ' ');
  }
  lap_decimal_append(out, work->nodes.items[leaf].self_ns, 0);
  lap_text_put_char(out, '\n');
}

void lap_export_folded(lap_exporter *exporter, lap_kind kind) {
  folding work = {.exporter = exporter};
  if (!LAP_APPEND(work.nodes, (node){0})) {
    exporter->failed = true;
    return;
  }
  lap_exported_row row, before = {0};
  for (lap_row_walk walk = {.kind = kind}; lap_export_next(exporter, &walk, &row); before = row) {
    const uint32_t root = child(&work, 0, row.lane->thread);
    const uint32_t id = kind == LAP_KIND_SAMPLES ? node_of_sample(&work, root, (uint32_t)row.value)
                                                 : node_of_span(&work, root, &row, &before);
    int64_t *self_ns = &work.nodes.items[id].self_ns;
    if (__builtin_add_overflow(*self_ns, row.self_ns, self_ns)) *self_ns = INT64_MAX;
  }
  for (uint32_t id = 1; id < work.nodes.count && lap_export_flush(exporter); id++)
    if (work.nodes.items[id].self_ns) put_line(&work, id);
  free(work.nodes.items);
  free(work.open.items);
  free(work.path.items);
  lap_index_free(&work.index);
  lap_index_free(&work.nodes_of_stacks);
}
