#include "viewer/answers/path_index.h"

static void place(lap_path_index *index, uint32_t number) {
  const lap_path_key *key = &index->keys.items[number];
  const uint64_t hash = lap_path_hash(key->parent, key->function);
  uint32_t at = (uint32_t)(hash >> 32);
  while (index->slots[at & index->mask]) at++;
  index->slots[at & index->mask] = ((uint32_t)hash & ~index->mask) | (number + 1);
}

bool lap_path_add(lap_path_index *index, uint32_t parent, uint32_t function) {
  if (index->keys.count >= index->mask / 16 * 9) {
    const uint32_t mask = index->mask ? index->mask << 2 | 3 : 127;
    uint32_t *slots = mask < INT32_MAX ? calloc((size_t)mask + 1, sizeof *slots) : NULL;
    if (!slots) return false;
    free(index->slots);
    index->slots = slots;
    index->mask = mask;
    for (uint32_t number = 0; number < index->keys.count; number++) place(index, number);
  }
  if (!LAP_APPEND(index->keys, (lap_path_key){parent, function, 0})) return false;
  place(index, index->keys.count - 1);
  return true;
}

void lap_path_index_free(lap_path_index *index) {
  free(index->keys.items);
  free(index->slots);
  *index = (lap_path_index){0};
}
