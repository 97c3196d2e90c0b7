// Collects a reader's events in file order, then pairs, sorts and nests them into a trace.
// Not thread-safe. A lack of memory sets `failed`, after which every id given out is 0.
#ifndef LAP_ENGINE_STORE_BUILDER_H
#define LAP_ENGINE_STORE_BUILDER_H

#include "base/hash.h"
#include "engine/store/savings.h"
#include "engine/store/store.h"

// Special values of a row's duration. The first two mark a begin or an end that has yet to be
// paired. The third marks a sample that lasts until the next one.
enum { LAP_ROW_BEGIN = -1, LAP_ROW_END = -2, LAP_ROW_UNTIL_NEXT = -3 };

typedef struct {
  int64_t start_ns, duration_ns;
  int64_t value;
  uint32_t site, arguments;
} lap_row;

// Unlike a LAP_ARRAY it leaves spare room untouched, so that room is never resident.
typedef struct {
  lap_row *items;
  uint32_t count, capacity;
} lap_row_list;

// Rows that were packed before the end of the file. They come before those of the list.
typedef struct {
  lap_chunks chunks;
  lap_allocations memory;
  bool is_unordered;
} lap_early_chunks;

typedef struct {
  lap_row_list of_kind[LAP_KIND_COUNT];
  lap_early_chunks *early[LAP_KIND_COUNT]; // most are NULL
} lap_thread_rows;

typedef struct {
  uint64_t id; // a hash of all that tells one async operation from another
  int64_t time_ns;
  uint32_t site, arguments, thread;
  bool is_end;
} lap_async_edge;

typedef struct {
  lap_trace *trace;
  LAP_ARRAY(lap_thread_rows) rows; // by thread
  LAP_ARRAY(lap_async_edge) async_edges;
  lap_index string_index, site_index, thread_index, process_index, stack_index;
  int64_t first_ns, last_ns;
  bool keeps_arguments;
  lap_savings savings;
  uint64_t room_bytes; // what is left of the memory limit
  bool failed;
  bool is_over_limit;
} lap_builder;

// Call lap_builder_free afterwards, whatever the result.
bool lap_builder_init(lap_builder *builder, uint64_t memory_limit_bytes, bool keep_arguments);
void lap_builder_free(lap_builder *builder);
// Hands over the trace. NULL if the builder has failed.
lap_trace *lap_builder_finish(lap_builder *builder, const lap_workers *workers);

// Counts memory against the limit. False once the builder has failed.
bool lap_builder_charge(lap_builder *builder, uint64_t size_bytes);
// Fails the builder unless `has_memory`.
static inline bool lap_builder_check(lap_builder *builder, bool has_memory) {
  builder->failed |= !has_memory;
  return !builder->failed;
}

// Appends to a reader's own array, and counts that against the limit. Arrays double, so each item
// is charged twice.
#define LAP_BUILDER_KEEP(builder, array, ...)                                                      \
  (lap_builder_charge(builder, 2 * sizeof *(array).items) &&                                       \
   lap_builder_check(builder, LAP_APPEND(array, __VA_ARGS__)))

// Malformed UTF-8 becomes U+FFFD.
uint32_t lap_builder_string(lap_builder *builder, lap_str text);
static inline uint32_t lap_builder_word(lap_builder *builder, const char *text) {
  return lap_builder_string(builder, lap_str_of(text));
}
// The string of a whole number.
uint32_t lap_builder_number(lap_builder *builder, int64_t number);
uint32_t lap_builder_site(lap_builder *builder, lap_site site);
// The ids are strings.
uint32_t lap_builder_process(lap_builder *builder, uint32_t process_id);
uint32_t lap_builder_thread(lap_builder *builder, uint32_t process_id, uint32_t thread_id);
// Names a thread and its process. A name of 0 changes nothing.
void lap_builder_name_thread(lap_builder *builder, uint32_t thread, uint32_t process_name,
                             uint32_t thread_name);
uint32_t lap_builder_stack(lap_builder *builder, lap_stack_frame frame);
// 0 unless arguments are kept.
uint32_t lap_builder_arguments(lap_builder *builder, lap_str json);
// The same for valid JSON that often differs only in its numbers from the last that came with this
// `memo`, which starts as 0. The span must have no end event.
uint32_t lap_builder_similar_arguments(lap_builder *builder, lap_str json, uint32_t *memo);
void lap_builder_add_async(lap_builder *builder, lap_async_edge edge);

static inline void lap_builder_see_time(lap_builder *builder, int64_t from_ns, int64_t to_ns) {
  builder->first_ns = LAP_MIN(builder->first_ns, from_ns);
  builder->last_ns = LAP_MAX(builder->last_ns, to_ns);
}

// For a walk over rows or events that are not in the cache. The processor's own prefetching stops
// at the end of every page.
static inline void lap_prefetch_ahead(const void *item) {
  enum { AHEAD_BYTES = 2048 };
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it may be past the end
  __builtin_prefetch((const void *)((uintptr_t)item + AHEAD_BYTES));
}

bool lap_row_list_grow(lap_row_list *list);
static inline bool lap_row_list_add(lap_row_list *list, lap_row row) {
  if (list->count == list->capacity && !lap_row_list_grow(list)) return false;
  __builtin_prefetch(&list->items[LAP_MIN(list->count + 8, list->capacity)], 1);
  list->items[list->count++] = row;
  return true;
}

// Adds to a list of the builder's or of a reader's own, within the memory limit.
static inline void lap_builder_add_to(lap_builder *builder, lap_row_list *list, lap_row row) {
  const size_t charged_rows = list->capacity / 2 + 4;
  if (list->count == list->capacity && !lap_builder_charge(builder, charged_rows * 2 * sizeof row))
    return;
  lap_builder_see_time(builder, row.start_ns, row.start_ns + LAP_MAX(row.duration_ns, 0));
  if (!lap_row_list_add(list, row)) builder->failed = true;
}

// A row's end must fit in 64 bits. Async spans come from lap_builder_add_async instead.
static inline void lap_builder_add(lap_builder *builder, lap_kind kind, uint32_t thread,
                                   lap_row row) {
  if (!builder->failed)
    lap_builder_add_to(builder, &builder->rows.items[thread].of_kind[kind], row);
}

// early_chunks.c: moves a list's rows into a chunk, which takes about a third of their memory.
void lap_builder_pack_early(lap_builder *builder, lap_kind kind, uint32_t thread);
void lap_early_chunks_free(lap_early_chunks *early);

// Adds a reading or a flow's point, for a reader that gives many, mostly in order of time, and
// never moves them afterwards. A chunk ends before its starts would need more than 4 bytes.
static inline void lap_builder_add_final(lap_builder *builder, lap_kind kind, uint32_t thread,
                                         lap_row row) {
  enum { LEAST_CHUNK_ROWS = 1024 };
  if (builder->failed) return;
  lap_row_list *list = &builder->rows.items[thread].of_kind[kind];
  if (list->count >= LEAST_CHUNK_ROWS &&
      (list->count == LAP_CHUNK_ROWS ||
       (uint64_t)row.start_ns - (uint64_t)list->items->start_ns > UINT32_MAX))
    lap_builder_pack_early(builder, kind, thread);
  lap_builder_add_to(builder, list, row);
}

static inline lap_row lap_reading_row(uint32_t site, int64_t time_ns, double value) {
  lap_row row = {.start_ns = time_ns, .site = site};
  memcpy(&row.value, &value, sizeof value);
  return row;
}

// Adds a counter's reading.
static inline void lap_builder_add_reading(lap_builder *builder, uint32_t thread, uint32_t site,
                                           int64_t time_ns, double value) {
  lap_builder_add(builder, LAP_KIND_COUNTERS, thread, lap_reading_row(site, time_ns, value));
}

// Adds an async span whose end is known. Its `value` is its id.
void lap_builder_add_async_span(lap_builder *builder, uint32_t thread, lap_row span);

#endif
