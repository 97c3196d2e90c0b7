// Records that are found by a 32-bit hash. The recorder keys what it learns by hashes of names, so
// that it stays valid when the names' ids are reused.
#ifndef LAP_PROBE_RECORDER_KEYED_H
#define LAP_PROBE_RECORDER_KEYED_H

#include "base/array.h"

// Each record starts with its uint32_t key. Set the last two members, and zero the rest.
typedef struct {
  char *records;
  uint32_t places, used;
  uint32_t record_bytes;
  uint32_t most_places; // a power of two. A table that fills half of them starts afresh
} lap_keyed;

// Never 0.
static inline uint32_t lap_key_mix(uint32_t key, uint32_t word) {
  key = (key ^ key >> 15) * 0x2C1B3C6DU + word * 0x9E3779B1U;
  key ^= key >> 13;
  return key ? key : 1;
}

// NULL if there is no such record.
void *lap_keyed_find(const lap_keyed *table, uint32_t key);
// Adds a zeroed record if there is none, which may move or drop all others. Returns NULL if memory
// runs out.
void *lap_keyed_take(lap_keyed *table, uint32_t key);
void lap_keyed_clear(lap_keyed *table);

#endif
