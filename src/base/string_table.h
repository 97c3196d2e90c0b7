// Interned strings: equal text gets one small id. Not thread-safe.
#ifndef LAP_BASE_STRING_TABLE_H
#define LAP_BASE_STRING_TABLE_H

#include "base/array.h"
#include "base/text.h"

// 0 is the empty string, and also what interning gives if memory runs out.
typedef uint32_t lap_string_id;

typedef struct {
  char *text; // NUL-terminated; NULL while the id is free
  uint32_t size;
  uint32_t hash;
  lap_string_id next; // in the hash chain, or in the free list
  uint32_t serial;    // tells apart the strings that have had this id; never 0 for a live one
} lap_string_entry;

// Zeroed is empty.
typedef struct {
  LAP_ARRAY(lap_string_entry) entries; // by id
  LAP_ARRAY(lap_string_id) buckets;
  lap_string_id first_free;
  uint32_t live_count;
  uint32_t last_serial;
  bool failed; // an allocation failed at some point
} lap_strings;

void lap_strings_free(lap_strings *strings);
lap_string_id lap_strings_intern(lap_strings *strings, lap_str str);
// The id of `str`, or 0 if it was never interned.
lap_string_id lap_strings_find(const lap_strings *strings, lap_str str);
// Frees a string. Its id may be given out again.
void lap_strings_remove(lap_strings *strings, lap_string_id id);

// NUL-terminated, and valid until the string is removed. Empty for an id that is not live.
static inline lap_str lap_strings_get(const lap_strings *strings, lap_string_id id) {
  if (id >= strings->entries.count || !strings->entries.items[id].text) return LAP_STR("");
  return (lap_str){strings->entries.items[id].text, strings->entries.items[id].size};
}

#endif
