// A table from handles to records that any thread can read without a lock. Its nodes are reused and
// never freed, so a reader is safe while other keys come and go.
#ifndef LAP_VULKAN_HANDLES_H
#define LAP_VULKAN_HANDLES_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LAP_HANDLE_BUCKET_BITS = 14 };

typedef struct lap_handle_node {
  _Atomic uint64_t key; // 0 while the node is free
  void *record;
  struct lap_handle_node *next;
} lap_handle_node;

// Zeroed is empty.
typedef struct {
  lap_handle_node *_Atomic buckets[1 << LAP_HANDLE_BUCKET_BITS];
} lap_handles;

static inline size_t lap_handle_bucket(uint64_t key) {
  return (size_t)(key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - LAP_HANDLE_BUCKET_BITS));
}

static inline lap_handle_node *lap_handle_node_of(lap_handles *table, uint64_t key) {
  lap_handle_node *node =
      atomic_load_explicit(&table->buckets[lap_handle_bucket(key)], memory_order_acquire);
  while (node && atomic_load_explicit(&node->key, memory_order_acquire) != key) node = node->next;
  return node;
}

// Keys are never 0. Calls that change one key must not overlap with other calls for that key, which
// Vulkan's own rules for an object's lifetime ensure.
static inline void *lap_handles_find(lap_handles *table, uint64_t key) {
  const lap_handle_node *node = lap_handle_node_of(table, key);
  return node ? node->record : NULL;
}

// Replaces any record of that key. Returns false if memory runs out.
bool lap_handles_add(lap_handles *table, uint64_t key, void *record);
// The same, with memory from lap_vital_alloc.
bool lap_handles_add_vital(lap_handles *table, uint64_t key, void *record);
// Returns the record, or NULL.
void *lap_handles_remove(lap_handles *table, uint64_t key);

// Zeroed memory for what the program's own calls cannot be passed on without. If the heap has none,
// it comes from a small reserve, so that the layer's needs do not make the program fail.
void *lap_vital_alloc(size_t bytes);
void lap_vital_free(void *memory);

#endif
