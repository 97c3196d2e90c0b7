#include "engine/store/builder.h"

#include "base/decimal.h"
#include "base/utf8.h"

// What an interned item takes beside its own bytes: index slots, tables and a reader's caches.
enum { ITEM_OVERHEAD_BYTES = 128 };

bool lap_builder_charge(lap_builder *builder, uint64_t size_bytes) {
  if (size_bytes > builder->room_bytes)
    builder->failed = builder->is_over_limit = true;
  else
    builder->room_bytes -= size_bytes;
  return !builder->failed;
}

static uint32_t add_text(lap_builder *builder, lap_texts *texts, lap_str text) {
  if (!lap_builder_charge(builder, text.size + 2 * sizeof(lap_text_entry))) return 0;
  const lap_text_entry entry = {texts->bytes.size, (uint32_t)text.size, 0};
  lap_text_append(&texts->bytes, text);
  lap_text_append(&texts->bytes, (lap_str){"", 1});
  return lap_builder_check(builder, !texts->bytes.failed && LAP_APPEND(texts->entries, entry))
             ? texts->entries.count - 1
             : 0;
}

bool lap_builder_init(lap_builder *builder, uint64_t memory_limit_bytes, bool keep_arguments) {
  *builder = (lap_builder){.trace = calloc(1, sizeof(lap_trace)),
                           .first_ns = INT64_MAX,
                           .last_ns = INT64_MIN,
                           .keeps_arguments = keep_arguments,
                           .room_bytes = memory_limit_bytes};
  if (!lap_builder_check(builder, builder->trace)) return false;
  add_text(builder, &builder->trace->strings, LAP_STR(""));
  add_text(builder, &builder->trace->arguments, LAP_STR(""));
  return lap_builder_check(builder, LAP_APPEND(builder->trace->stacks, (lap_stack_frame){0}));
}

void lap_builder_free(lap_builder *builder) {
  LAP_EACH (lap_thread_rows, rows, builder->rows)
    for (int kind = 0; kind < LAP_KIND_COUNT; kind++) {
      free(rows->of_kind[kind].items);
      lap_early_chunks_free(rows->early[kind]);
    }
  LAP_RELEASE(builder->rows);
  LAP_RELEASE(builder->async_edges);
  lap_index *indexes[] = {&builder->string_index, &builder->site_index, &builder->thread_index,
                          &builder->process_index, &builder->stack_index};
  for (size_t i = 0; i < LAP_COUNT_OF(indexes); i++) lap_index_free(indexes[i]);
  lap_trace_close(builder->trace);
  builder->trace = NULL;
}

bool lap_row_list_grow(lap_row_list *list) {
  const uint64_t capacity = (uint64_t)list->capacity + list->capacity / 2 + 4;
  if (capacity > UINT32_MAX || capacity > SIZE_MAX / sizeof(lap_row)) return false;
  lap_row *items = realloc(list->items, (size_t)capacity * sizeof(lap_row));
  if (!items) return false;
  list->items = items;
  list->capacity = (uint32_t)capacity;
  return true;
}

static uint32_t intern_string(lap_builder *builder, lap_str text) {
  lap_texts *strings = &builder->trace->strings;
  const uint64_t hash = lap_hash_bytes(text.data, text.size);
  uint32_t id;
  for (size_t probe = 0; lap_index_next(&builder->string_index, hash, &probe, &id);)
    if (lap_str_equal(text, lap_texts_get(strings, id))) return id;
  if (!lap_builder_charge(builder, text.size + ITEM_OVERHEAD_BYTES)) return 0;
  id = add_text(builder, strings, text);
  return lap_builder_check(builder, id && lap_index_add(&builder->string_index, hash, id)) ? id : 0;
}

uint32_t lap_builder_string(lap_builder *builder, lap_str text) {
  if (!text.size || builder->failed) return 0;
  uint8_t all_bits = 0;
  for (size_t i = 0; i < text.size; i++) all_bits |= (uint8_t)text.data[i];
  if (all_bits < 0x80) return intern_string(builder, text);
  lap_text valid = {0};
  while (text.size) lap_utf8_append(&valid, lap_utf8_next(&text));
  const uint32_t id =
      lap_builder_check(builder, !valid.failed) ? intern_string(builder, lap_text_view(&valid)) : 0;
  lap_text_free(&valid);
  return id;
}

// Looks for a record whose first `key_bytes` are those of `record`. If there is none, it is entered
// in the index under the id `count`, and the caller adds it.
static bool is_new(lap_builder *builder, lap_index *index, const void *items, uint32_t count,
                   size_t item_bytes, const void *record, size_t key_bytes, uint32_t *id) {
  const uint64_t hash = lap_hash_bytes(record, key_bytes);
  *id = 0;
  if (builder->failed) return false;
  for (size_t probe = 0; items && lap_index_next(index, hash, &probe, id);)
    if (memcmp((const char *)items + *id * item_bytes, record, key_bytes) == 0) return false;
  *id = count;
  return lap_builder_charge(builder, ITEM_OVERHEAD_BYTES) &&
         lap_builder_check(builder, lap_index_add(index, hash, count));
}

#define IS_NEW(index, array, record, key_bytes)                                                    \
  is_new(builder, &builder->index, (array).items, (array).count, sizeof(record), &(record),        \
         key_bytes, &id)

uint32_t lap_builder_site(lap_builder *builder, lap_site site) {
  uint32_t id;
  if (IS_NEW(site_index, builder->trace->sites, site, sizeof site))
    lap_builder_check(builder, LAP_APPEND(builder->trace->sites, site));
  return builder->failed ? 0 : id;
}

uint32_t lap_builder_stack(lap_builder *builder, lap_stack_frame frame) {
  uint32_t id;
  if (IS_NEW(stack_index, builder->trace->stacks, frame, sizeof frame))
    lap_builder_check(builder, LAP_APPEND(builder->trace->stacks, frame));
  return builder->failed ? 0 : id;
}

uint32_t lap_builder_process(lap_builder *builder, uint32_t process_id) {
  const uint64_t hash = lap_hash_mix(0, process_id); // a bijection
  uint32_t index = builder->trace->processes.count;
  if (!builder->failed && !lap_index_find(&builder->process_index, hash, &index))
    lap_builder_check(builder, lap_index_add(&builder->process_index, hash, index) &&
                                   LAP_APPEND(builder->trace->processes,
                                              (lap_owner){.process = index, .id = process_id}));
  return builder->failed ? 0 : index;
}

uint32_t lap_builder_thread(lap_builder *builder, uint32_t process_id, uint32_t thread_id) {
  const lap_owner thread = {.process = lap_builder_process(builder, process_id), .id = thread_id};
  uint32_t id;
  if (IS_NEW(thread_index, builder->trace->threads, thread, offsetof(lap_owner, name)) &&
      lap_builder_charge(builder, 4 * sizeof(lap_chunk)))
    lap_builder_check(builder,
                      LAP_PUSH(builder->rows) && LAP_APPEND(builder->trace->threads, thread));
  return builder->failed ? 0 : id;
}

uint32_t lap_builder_arguments(lap_builder *builder, lap_str json) {
  if (!builder->keeps_arguments || !json.size) return 0;
  return add_text(builder, &builder->trace->arguments, json)
             ? lap_arguments_count(builder->trace) - 1
             : 0;
}

uint32_t lap_builder_similar_arguments(lap_builder *builder, lap_str json, uint32_t *memo) {
  lap_compact_arguments *all = &builder->trace->compact_arguments;
  if (!builder->savings.compacts_arguments || !builder->keeps_arguments || !json.size ||
      builder->trace->arguments.entries.count > 1)
    return lap_builder_arguments(builder, json);
  const size_t bytes_before = all->records.size, templates_before = all->templates.live_count;
  if (!lap_compact_arguments_add(all, json, memo)) return lap_builder_arguments(builder, json);
  lap_builder_charge(builder, all->records.size - bytes_before + 2 * sizeof *all->offsets.items +
                                  (all->templates.live_count - templates_before) *
                                      (json.size + ITEM_OVERHEAD_BYTES));
  return builder->failed ? 0 : all->offsets.count;
}

void lap_builder_add_async(lap_builder *builder, lap_async_edge edge) {
  lap_builder_see_time(builder, edge.time_ns, edge.time_ns);
  if (lap_builder_charge(builder, 4 * sizeof edge))
    lap_builder_check(builder, LAP_APPEND(builder->async_edges, edge));
}

void lap_builder_add_async_span(lap_builder *builder, uint32_t thread, lap_row span) {
  lap_async_edge edge = {(uint64_t)span.value, span.start_ns, span.site,
                         span.arguments,       thread,        false};
  lap_builder_add_async(builder, edge);
  if (builder->failed) return;
  edge.time_ns += span.duration_ns;
  edge.arguments =
      builder->trace->arguments.entries.items[lap_arguments_entry(builder->trace, span.arguments)]
          .next;
  edge.is_end = true;
  lap_builder_add_async(builder, edge);
}

uint32_t lap_builder_number(lap_builder *builder, int64_t number) {
  lap_text digits = {0};
  lap_decimal_append(&digits, number, 0);
  lap_builder_check(builder, !digits.failed);
  const uint32_t id = lap_builder_string(builder, lap_text_view(&digits));
  lap_text_free(&digits);
  return id;
}

void lap_builder_name_thread(lap_builder *builder, uint32_t thread, uint32_t process_name,
                             uint32_t thread_name) {
  if (builder->failed) return;
  lap_owner *owner = &builder->trace->threads.items[thread];
  if (thread_name) owner->name = thread_name;
  if (process_name) builder->trace->processes.items[owner->process].name = process_name;
}
