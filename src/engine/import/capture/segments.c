// The names of segments, their threads and their viewports.
#include "engine/import/capture/reading.h"

// The first of a NULL-terminated list of keys that has a text.
static uint32_t first_text(lap_capture_reading *work, lap_json_value object,
                           const char *const *keys) {
  uint32_t text = 0;
  while (!text && *keys) text = text_at(work, object, *keys++);
  return text;
}

// Other writers choose their own names: the first text under a key that contains `part`, or with
// `at_end` ends in it.
static uint32_t text_by_part(lap_capture_reading *work, lap_json_value object, const char *part,
                             bool at_end) {
  const size_t size = strlen(part);
  uint32_t text = 0;
  lap_json_value key, value;
  for (lap_json_iterator members = lap_json_members(object);
       !text && lap_json_next_member(&members, &key, &value);) {
    const lap_str name = lap_raw_text(key.source);
    for (size_t at = at_end && name.size > size ? name.size - size : 0;
         !text && at + size <= name.size; at++)
      if (memcmp(name.data + at, part, size) == 0) text = text_of(work, value);
  }
  return text;
}

static uint32_t id_of(lap_capture_reading *work, lap_json_value object, const char *const *keys) {
  const uint32_t id = first_text(work, object, keys);
  return id ? id : text_by_part(work, object, "id", true);
}

uint32_t lap_run_prefix(lap_capture_reading *work) {
  lap_text_clear(&work->scratch);
  if (work->run_count > 1) lap_text_printf(&work->scratch, "run %u", work->run_count);
  return lap_builder_string(work->builder, lap_text_view(&work->scratch));
}

void lap_choose_segment(lap_capture_reading *work, lap_json_value row) {
  const uint32_t id = id_of(work, row, (const char *[]){"segment", "segment_id", "id", NULL});
  work->process_id = joined(work, lap_run_prefix(work), " segment ", id);
}

static uint64_t viewport_key(const lap_capture_reading *work, uint32_t id) {
  return lap_hash_mix(0, (uint64_t)work->process_id << 32 | id);
}

static uint32_t viewport_id(lap_capture_reading *work, lap_json_value object) {
  return id_of(work, object,
               (const char *[]){"viewport_id", "instance_id", "id", "viewport", NULL});
}

static void read_viewport(lap_capture_reading *work, lap_json_value viewport, uint32_t id) {
  uint32_t name = text_by_part(work, viewport, "path", false);
  if (!name) name = text_by_part(work, viewport, "name", false);
  if (name && id && lap_builder_charge(work->builder, 4 * sizeof(lap_index_slot)))
    lap_builder_check(work->builder,
                      lap_index_add(&work->viewport_names, viewport_key(work, id), name));
}

uint32_t lap_viewport_name(lap_capture_reading *work, lap_json_value pass) {
  uint32_t name = viewport_id(work, pass);
  if (!lap_index_find(&work->viewport_names, viewport_key(work, name), &name))
    name = joined(work, string(work, "viewport"), " ", name);
  return name;
}

void lap_read_segment_row(lap_capture_reading *work, lap_json_value row) {
  lap_trace *trace = work->builder->trace;
  lap_choose_segment(work, row);
  const uint32_t process = lap_builder_process(work->builder, work->process_id);
  uint32_t name = text_by_part(work, row, "scene", false);
  if (!name) name = first_text(work, row, (const char *[]){"url", "context", NULL});
  if (!work->builder->failed) trace->processes.items[process].name = name;
  lap_json_value key, list, item;
  for (lap_json_iterator members = lap_json_members(row);
       lap_json_next_member(&members, &key, &list);) {
    const bool has_threads = lap_json_is(key, "threads");
    for (lap_json_iterator items = lap_json_items(list); lap_json_next_item(&items, &item);) {
      if (!has_threads) {
        read_viewport(work, item, viewport_id(work, item));
        continue;
      }
      const uint32_t index = thread(work, text_at(work, item, "thread")),
                     thread_name = text_at(work, item, "name");
      if (!work->builder->failed) trace->threads.items[index].name = thread_name;
    }
    for (lap_json_iterator items = lap_json_members(list);
         lap_json_next_member(&items, &key, &item);)
      read_viewport(work, item, text_of(work, key));
  }
}
