#include "base/array.h"

#include <string.h>

static uint32_t failed_allocation_count;

uint32_t lap_failed_allocation_count(void) {
  return __atomic_load_n(&failed_allocation_count, __ATOMIC_RELAXED);
}

void *lap_counted(void *allocated) {
  if (!allocated) __atomic_fetch_add(&failed_allocation_count, 1, __ATOMIC_RELAXED);
  return allocated;
}

bool lap_array_grow(void *items_address, uint32_t *capacity, size_t needed, size_t item_bytes) {
  const size_t most_items = LAP_MIN((size_t)INT32_MAX, SIZE_MAX / 2 / item_bytes);
  if (needed > most_items) return false;
  size_t grown = LAP_MAX((size_t)*capacity * 2, needed);
  grown = LAP_MIN(LAP_MAX(grown, 4), most_items);

  char *items;
  memcpy(&items, items_address, sizeof items);
  items = lap_counted(realloc(items, grown * item_bytes));
  if (!items) return false;
  memset(items + *capacity * item_bytes, 0, (grown - *capacity) * item_bytes);
  memcpy(items_address, &items, sizeof items);
  *capacity = (uint32_t)grown;
  return true;
}
