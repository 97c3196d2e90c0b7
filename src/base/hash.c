#include "base/hash.h"

#include <stdlib.h>

uint64_t lap_hash_bytes(const void *bytes, size_t size) {
  const char *at = bytes;
  uint64_t hash = lap_hash_mix(1, size);
  if (size >= 64) {
    // Eight independent sums keep up with memory. Each step is a bijection of its word.
    uint64_t sums[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    for (; size >= 64; at += 64, size -= 64)
      for (int i = 0; i < 8; i++) {
        uint64_t word;
        memcpy(&word, at + 8 * i, 8);
        word = (sums[i] ^ word) * UINT64_C(0x9E3779B97F4A7C15);
        sums[i] = word << 29 | word >> 35;
      }
    for (int i = 0; i < 8; i++) hash = lap_hash_mix(hash, sums[i]);
  }
  for (uint64_t word; size >= 8; at += 8, size -= 8) {
    memcpy(&word, at, 8);
    hash = lap_hash_mix(hash, word);
  }
  uint64_t tail = 0;
  for (size_t i = 0; i < size; i++) tail |= (uint64_t)(uint8_t)at[i] << 8 * i;
  return lap_hash_mix(hash, tail);
}

static void place(lap_index *index, lap_index_slot slot) {
  size_t at = (size_t)slot.hash & index->mask;
  while (index->slots[at].id_plus_1) at = (at + 1) & index->mask;
  index->slots[at] = slot;
}

bool lap_index_add(lap_index *index, uint64_t hash, uint32_t id) {
  if (index->count >= index->mask / 2) {
    const size_t size = index->slots ? (index->mask + 1) * 2 : 16;
    lap_index grown = {calloc(size, sizeof *grown.slots), size - 1, index->count};
    if (!grown.slots) return false;
    for (size_t i = 0; index->slots && i <= index->mask; i++)
      if (index->slots[i].id_plus_1) place(&grown, index->slots[i]);
    free(index->slots);
    *index = grown;
  }
  place(index, (lap_index_slot){hash, id + 1});
  index->count++;
  return true;
}

void lap_index_free(lap_index *index) {
  free(index->slots);
  *index = (lap_index){0};
}
