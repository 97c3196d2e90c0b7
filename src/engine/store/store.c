#include "engine/store/store.h"

const char *lap_kind_name(lap_kind kind) {
  static const char *const NAMES[] = {"sync",     "async",    "samples", "unclosed",
                                      "instants", "counters", "flows"};
  return NAMES[kind];
}

const char *lap_dimension_name(lap_dimension dimension) {
  static const char *const NAMES[] = {"name", "category", "group",  "classification",
                                      "lane", "depth",    "thread", "process"};
  return NAMES[dimension];
}

static void free_tables(lap_trace *trace) {
  lap_text_free(&trace->strings.bytes);
  lap_text_free(&trace->arguments.bytes);
  free(trace->strings.entries.items);
  free(trace->arguments.entries.items);
  free(trace->sites.items);
  free(trace->lanes.items);
  free(trace->threads.items);
  free(trace->processes.items);
  free(trace->stacks.items);
}

void lap_trace_drop_frames(lap_trace *trace) {
  if (trace->frames) lap_frame_table_free(trace->frames);
  free(trace->frames);
  trace->frames = NULL;
}

lap_failure lap_trace_decode_frames(lap_trace *trace, lap_str bytes) {
  lap_trace_drop_frames(trace);
  trace->frames = calloc(1, sizeof *trace->frames);
  if (!trace->frames) return LAP_FAILURE_NO_MEMORY;
  trace->frames->origin_ns = trace->origin_ns;
  const lap_failure failure = lap_frame_table_decode(trace->frames, bytes);
  if (failure) lap_trace_drop_frames(trace);
  return failure;
}

void lap_trace_close(lap_trace *trace) {
  if (!trace) return;
  if (!trace->image) free_tables(trace);
  if (trace->release_image) trace->release_image(trace->image, trace->image_bytes);
  for (int kind = 0; kind < LAP_KIND_COUNT; kind++) free(trace->chunks[kind].items);
  for (int by = 0; by < LAP_DIMENSION_COUNT; by++) {
    free(trace->dimensions[by].map);
    free(trace->dimensions[by].strings);
  }
  LAP_EACH (void *, memory, trace->column_memory) free(*memory);
  free(trace->column_memory.items);
  lap_compact_arguments_free(&trace->compact_arguments);
  lap_trace_drop_frames(trace);
  lap_warnings_free(&trace->warnings);
  free(trace);
}

lap_rows lap_trace_rows(const lap_trace *trace, lap_kind kind) {
  if ((unsigned)kind >= LAP_KIND_COUNT) return (lap_rows){0};
  return (lap_rows){trace->chunks[kind].items, trace->chunks[kind].count};
}

uint64_t lap_trace_row_count(const lap_trace *trace, lap_kind kind) {
  const lap_rows rows = lap_trace_rows(trace, kind);
  uint64_t count = 0;
  for (uint32_t i = 0; i < rows.chunk_count; i++) count += rows.chunks[i].row_count;
  return count;
}

lap_kind lap_trace_default_kind(const lap_trace *trace) {
  return trace->chunks[LAP_KIND_SAMPLES].count && !trace->chunks[LAP_KIND_SYNC].count
             ? LAP_KIND_SAMPLES
             : LAP_KIND_SYNC;
}

int64_t lap_trace_origin_ns(const lap_trace *trace) {
  return trace->origin_ns;
}

int64_t lap_trace_end_ns(const lap_trace *trace) {
  return trace->end_ns;
}

const char *lap_trace_arguments(const lap_trace *trace, uint32_t arguments, size_t *size_bytes,
                                uint32_t *next) {
  const lap_str text = lap_texts_get(&trace->arguments, arguments);
  if (size_bytes) *size_bytes = text.size;
  if (next) *next = text.size ? trace->arguments.entries.items[arguments].next : 0;
  return text.size ? text.data : NULL;
}

lap_str lap_arguments_text(const lap_trace *trace, uint32_t *id, lap_text *scratch) {
  const uint32_t entry = lap_arguments_entry(trace, *id);
  if (*id && !entry) {
    lap_compact_arguments_get(&trace->compact_arguments, *id - 1, scratch);
    *id = 0;
    return lap_text_view(scratch);
  }
  lap_str text;
  text.data = lap_trace_arguments(trace, entry, &text.size, id);
  return text.data ? text : LAP_STR("");
}

const lap_stack_frame *lap_trace_frame(const lap_trace *trace, uint32_t stack) {
  return stack && stack < trace->stacks.count ? &trace->stacks.items[stack] : NULL;
}

bool lap_trace_warning_at(const lap_trace *trace, uint32_t index, lap_trace_warning *warning) {
  if (index >= trace->warnings.count) return false;
  const lap_warning *found = &trace->warnings.items[index];
  *warning = (lap_trace_warning){lap_text_c_string(&found->code), lap_text_c_string(&found->text),
                                 found->count};
  return true;
}
