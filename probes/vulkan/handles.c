#include "vulkan/handles.h"

#include "base/array.h"

// The key of a node that is being filled.
#define CLAIMED UINT64_MAX

static max_align_t reserve[2048];
static _Atomic size_t reserve_used;

void *lap_vital_alloc(size_t bytes) {
  void *memory = lap_counted(calloc(1, bytes));
  if (memory) return memory;
  const size_t count = bytes / sizeof *reserve + 1, first = atomic_fetch_add(&reserve_used, count);
  return first + count <= LAP_COUNT_OF(reserve) ? &reserve[first] : NULL;
}

void lap_vital_free(void *memory) {
  if ((uintptr_t)memory - (uintptr_t)reserve >= sizeof reserve) free(memory);
}

static lap_handle_node *claim_node(lap_handle_node *_Atomic *bucket, bool is_vital) {
  for (lap_handle_node *node = *bucket; node; node = node->next)
    if (atomic_compare_exchange_strong(&node->key, &(uint64_t){0}, CLAIMED)) return node;
  lap_handle_node *node =
      is_vital ? lap_vital_alloc(sizeof *node) : lap_counted(malloc(sizeof *node));
  if (!node) return NULL;
  atomic_init(&node->key, CLAIMED);
  node->next = *bucket;
  while (!atomic_compare_exchange_weak(bucket, &node->next, node)) continue;
  return node;
}

static bool add(lap_handles *table, uint64_t key, void *record, bool is_vital) {
  lap_handle_node *node = lap_handle_node_of(table, key);
  if (!node) node = claim_node(&table->buckets[lap_handle_bucket(key)], is_vital);
  if (!node) return false;
  node->record = record;
  node->key = key;
  return true;
}

bool lap_handles_add(lap_handles *table, uint64_t key, void *record) {
  return add(table, key, record, false);
}

bool lap_handles_add_vital(lap_handles *table, uint64_t key, void *record) {
  return add(table, key, record, true);
}

void *lap_handles_remove(lap_handles *table, uint64_t key) {
  lap_handle_node *node = key ? lap_handle_node_of(table, key) : NULL;
  if (!node) return NULL;
  void *record = node->record;
  node->key = 0;
  return record;
}
