#include "vulkan/handles.h"

#include "base/array.h"

// The key of a node that is being filled.
#define CLAIMED UINT64_MAX

static lap_handle_node *claim_node(lap_handle_node *_Atomic *bucket) {
  for (lap_handle_node *node = *bucket; node; node = node->next)
    if (atomic_compare_exchange_strong(&node->key, &(uint64_t){0}, CLAIMED)) return node;
  lap_handle_node *node = lap_counted(malloc(sizeof *node));
  if (!node) return NULL;
  atomic_init(&node->key, CLAIMED);
  node->next = *bucket;
  while (!atomic_compare_exchange_weak(bucket, &node->next, node)) continue;
  return node;
}

bool lap_handles_add(lap_handles *table, uint64_t key, void *record) {
  lap_handle_node *node = lap_handle_node_of(table, key);
  if (!node) node = claim_node(&table->buckets[lap_handle_bucket(key)]);
  if (!node) return false;
  node->record = record;
  node->key = key;
  return true;
}

void *lap_handles_remove(lap_handles *table, uint64_t key) {
  lap_handle_node *node = key ? lap_handle_node_of(table, key) : NULL;
  if (!node) return NULL;
  void *record = node->record;
  node->key = 0;
  return record;
}
