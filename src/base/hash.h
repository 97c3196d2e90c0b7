// Hashing, and an index from hashes to the ids of items that are stored elsewhere.
#ifndef LAP_BASE_HASH_H
#define LAP_BASE_HASH_H

#include "base/text.h"

static inline uint64_t lap_hash_mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
  hash = (hash ^ hash >> 32) * UINT64_C(0xD6E8FEB86659FD93);
  return hash ^ hash >> 32;
}

// Also the checksum of .lap files, so its values never change.
uint64_t lap_hash_bytes(const void *bytes, size_t size);

typedef struct {
  uint64_t hash;
  uint32_t id_plus_1;
} lap_index_slot;

// Zeroed is empty.
typedef struct {
  lap_index_slot *slots;
  size_t mask, count;
} lap_index;

// Gives the ids added under `hash`, one a call. `probe` starts at 0.
static inline bool lap_index_next(const lap_index *index, uint64_t hash, size_t *probe,
                                  uint32_t *id) {
  while (index->slots) {
    const lap_index_slot *slot = &index->slots[(hash + (*probe)++) & index->mask];
    if (!slot->id_plus_1) break;
    if (slot->hash != hash) continue;
    *id = slot->id_plus_1 - 1;
    return true;
  }
  return false;
}

// For items whose hash is their identity.
static inline bool lap_index_find(const lap_index *index, uint64_t hash, uint32_t *id) {
  size_t probe = 0;
  return lap_index_next(index, hash, &probe, id);
}

// Returns false if memory runs out.
bool lap_index_add(lap_index *index, uint64_t hash, uint32_t id);
void lap_index_free(lap_index *index);

#endif
