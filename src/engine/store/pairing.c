// Begin and end events of a thread: in order of time, an end closes the innermost open begin.
#include "base/sort.h"
#include "engine/store/tracks.h"

static inline bool starts_before(const lap_row *a, const lap_row *b) {
  return a->start_ns < b->start_ns ||
         (a->start_ns == b->start_ns && a->duration_ns > b->duration_ns);
}
LAP_DEFINE_SORT(sort_spans, lap_row, starts_before)

bool lap_sort_spans(lap_row *rows, size_t count) {
  return sort_spans(rows, count);
}

typedef struct {
  int64_t time_ns;
  uint32_t row;
  bool is_end;
} edge;

static inline bool is_earlier(const edge *a, const edge *b) {
  return a->time_ns < b->time_ns;
}
LAP_DEFINE_SORT(sort_edges, edge, is_earlier)

uint32_t lap_join_arguments(lap_trace *trace, uint32_t begin, uint32_t end) {
  if (begin) trace->arguments.entries.items[lap_arguments_entry(trace, begin)].next = end;
  return begin ? begin : end;
}

// Returns how many stay open; they are left at the front of `edges`, which serves as the stack.
static uint32_t close_spans(lap_trace *trace, lap_row *rows, edge *edges, uint32_t count,
                            lap_pairing_faults *faults) {
  uint32_t open = 0;
  for (uint32_t i = 0; i < count; i++) {
    __builtin_prefetch(&rows[edges[LAP_MIN(i + 16, count - 1)].row]);
    if (!edges[i].is_end) {
      edges[open++] = edges[i];
    } else if (!open) {
      faults->stray_ends++;
    } else {
      lap_row *begin = &rows[edges[--open].row];
      begin->arguments = lap_join_arguments(trace, begin->arguments, rows[edges[i].row].arguments);
      if (!__builtin_sub_overflow(edges[i].time_ns, begin->start_ns, &begin->duration_ns)) continue;
      begin->duration_ns = LAP_ROW_END;
      faults->too_long++;
    }
  }
  return open;
}

bool lap_pair_edges(lap_trace *trace, lap_row_list *rows, lap_row_list *unclosed,
                    lap_pairing_faults *faults) {
  edge *edges = malloc(((size_t)rows->count + 1) * sizeof *edges);
  if (!edges) return false;
  uint32_t count = 0;
  for (uint32_t i = 0; i < rows->count; i++) {
    lap_prefetch_ahead(&rows->items[i]);
    edges[count] = (edge){rows->items[i].start_ns, i, rows->items[i].duration_ns == LAP_ROW_END};
    count += rows->items[i].duration_ns < 0;
  }
  bool has_memory = sort_edges(edges, count);
  const uint32_t open = has_memory ? close_spans(trace, rows->items, edges, count, faults) : 0;
  faults->unclosed += open;
  for (uint32_t i = 0; has_memory && i < open; i++)
    has_memory = lap_row_list_add(unclosed, rows->items[edges[i].row]);
  free(edges);
  if (!count) return true;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < rows->count; i++) {
    lap_prefetch_ahead(&rows->items[i]);
    const lap_row row = rows->items[i];
    rows->items[kept] = row;
    kept += row.duration_ns >= 0;
  }
  rows->count = kept;
  return has_memory;
}
