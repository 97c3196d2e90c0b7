// Numbers call paths in the order in which they are added. A million take 24 MB, and most searches
// for one that is absent touch a single cache line.
#ifndef LAP_VIEWER_ANSWERS_PATH_INDEX_H
#define LAP_VIEWER_ANSWERS_PATH_INDEX_H

#include "base/array.h"

#define LAP_NO_PATH UINT32_MAX

typedef struct {
  uint32_t parent, function;
  uint64_t callee_bits; // the caller's to use; it starts as 0
} lap_path_key;

// Zeroed is empty. Several threads may search it while none adds.
typedef struct {
  LAP_ARRAY(lap_path_key) keys; // by number
  // Within `mask`, a number plus 1; and above it, bits of that path's hash.
  uint32_t *slots, mask;
} lap_path_index;

static inline uint64_t lap_path_hash(uint32_t parent, uint32_t function) {
  const uint64_t hash = ((uint64_t)parent << 32 | function) * UINT64_C(0x9E3779B97F4A7C15);
  return (hash ^ hash >> 32) * UINT64_C(0xD6E8FEB86659FD93);
}

// The path's number, or LAP_NO_PATH.
static inline uint32_t lap_path_find(const lap_path_index *index, uint32_t parent,
                                     uint32_t function) {
  const uint64_t hash = lap_path_hash(parent, function);
  for (uint32_t at = (uint32_t)(hash >> 32); index->slots && index->slots[at & index->mask]; at++) {
    const uint32_t number = (index->slots[at & index->mask] ^ ((uint32_t)hash & ~index->mask)) - 1;
    if (number < index->mask && index->keys.items[number].parent == parent &&
        index->keys.items[number].function == function)
      return number;
  }
  return LAP_NO_PATH;
}

// Searches that are made together are much faster if each of these is first called for all of them.
// The second returns the likely number, or LAP_NO_PATH.
static inline void lap_path_prefetch_slot(const lap_path_index *index, uint64_t hash) {
  __builtin_prefetch(&index->slots[hash >> 32 & index->mask]);
}
static inline uint32_t lap_path_prefetch_key(const lap_path_index *index, uint64_t hash) {
  for (uint32_t at = (uint32_t)(hash >> 32); index->slots[at & index->mask]; at++) {
    const uint32_t number = (index->slots[at & index->mask] ^ ((uint32_t)hash & ~index->mask)) - 1;
    if (number >= index->mask) continue;
    __builtin_prefetch(&index->keys.items[number]);
    return number;
  }
  return LAP_NO_PATH;
}

// Adds a path that is absent. Returns false if memory runs out.
bool lap_path_add(lap_path_index *index, uint32_t parent, uint32_t function);
void lap_path_index_free(lap_path_index *index);

#endif
