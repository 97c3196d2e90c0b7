#include "base/string_table.h"

static uint32_t hash_of(lap_str str) {
  uint32_t hash = 2166136261U; // FNV-1a
  for (size_t i = 0; i < str.size; i++) hash = (hash ^ (unsigned char)str.data[i]) * 16777619U;
  return hash ^ hash >> 16;
}

static lap_string_id *bucket_of(const lap_strings *strings, uint32_t hash) {
  return &strings->buckets.items[hash & (strings->buckets.count - 1)];
}

static void link_entry(lap_strings *strings, lap_string_id id) {
  lap_string_entry *entry = &strings->entries.items[id];
  lap_string_id *bucket = bucket_of(strings, entry->hash);
  entry->next = *bucket;
  *bucket = id;
}

static bool make_room(lap_strings *strings) {
  if (!LAP_RESERVE(strings->entries, strings->entries.count + 2)) return false;
  if (strings->entries.count == 0) strings->entries.count = 1;
  if (strings->live_count < strings->buckets.count) return true;

  const uint32_t bucket_count = LAP_MAX(strings->buckets.count * 2, 64);
  if (!LAP_RESERVE(strings->buckets, bucket_count)) return false;
  strings->buckets.count = bucket_count;
  memset(strings->buckets.items, 0, bucket_count * sizeof(lap_string_id));
  for (lap_string_id id = 1; id < strings->entries.count; id++)
    if (strings->entries.items[id].text) link_entry(strings, id);
  return true;
}

lap_string_id lap_strings_find(const lap_strings *strings, lap_str str) {
  if (strings->buckets.count == 0) return 0;
  const uint32_t hash = hash_of(str);
  lap_string_id id = *bucket_of(strings, hash);
  while (id && (strings->entries.items[id].hash != hash ||
                !lap_str_equal(lap_strings_get(strings, id), str)))
    id = strings->entries.items[id].next;
  return id;
}

lap_string_id lap_strings_intern(lap_strings *strings, lap_str str) {
  if (str.size == 0) return 0;
  lap_string_id id = lap_strings_find(strings, str);
  if (id) return id;

  char *text =
      str.size < INT32_MAX && make_room(strings) ? lap_counted(malloc(str.size + 1)) : NULL;
  if (!text) {
    strings->failed = true;
    return 0;
  }
  memcpy(text, str.data, str.size);
  text[str.size] = '\0';
  id = strings->first_free;
  if (id)
    strings->first_free = strings->entries.items[id].next;
  else
    id = strings->entries.count++;
  if (++strings->last_serial == 0) strings->last_serial = 1;
  strings->entries.items[id] = (lap_string_entry){.text = text,
                                                  .size = (uint32_t)str.size,
                                                  .hash = hash_of(str),
                                                  .serial = strings->last_serial};
  link_entry(strings, id);
  strings->live_count++;
  return id;
}

void lap_strings_remove(lap_strings *strings, lap_string_id id) {
  if (id >= strings->entries.count || !strings->entries.items[id].text) return;
  lap_string_entry *entry = &strings->entries.items[id];
  lap_string_id *link = bucket_of(strings, entry->hash);
  while (*link != id) link = &strings->entries.items[*link].next;
  *link = entry->next;
  free(entry->text);
  *entry = (lap_string_entry){.next = strings->first_free};
  strings->first_free = id;
  strings->live_count--;
}

void lap_strings_free(lap_strings *strings) {
  LAP_EACH (lap_string_entry, entry, strings->entries) free(entry->text);
  LAP_RELEASE(strings->entries);
  LAP_RELEASE(strings->buckets);
  *strings = (lap_strings){0};
}
