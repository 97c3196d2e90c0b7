#include "base/array.h"

#include <string.h>

// Spare room is zeroed, which makes it resident, so a large array grows in small steps. That is
// cheap where the system moves pages, but WebAssembly would copy them.
#ifdef __wasm__
#define MOST_DOUBLED_BYTES SIZE_MAX
#else
#define MOST_DOUBLED_BYTES ((size_t)4 << 20)
#endif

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
  const size_t step = *capacity * item_bytes < MOST_DOUBLED_BYTES ? *capacity : *capacity / 16;
  size_t grown = LAP_MAX(*capacity + step, needed);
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
