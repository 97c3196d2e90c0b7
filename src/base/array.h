// Growable typed arrays. A zeroed array is empty and valid. Not thread-safe.
#ifndef LAP_BASE_ARRAY_H
#define LAP_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define LAP_ARRAY(type)                                                                            \
  struct {                                                                                         \
    type *items;                                                                                   \
    uint32_t count;                                                                                \
    uint32_t capacity;                                                                             \
  }

#define LAP_COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof((fixed_array)[0]))
#define LAP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define LAP_MAX(a, b) ((a) > (b) ? (a) : (b))

// Returns what an allocation gave, and counts it if that is NULL. Arrays and texts do so
// themselves. Code that records, words or warns goes on without what it could not store. So whoever
// hands out a result first checks the count. It is the process's, and any thread may call these.
void *lap_counted(void *allocated);
uint32_t lap_failed_allocation_count(void);

// Makes room for `needed` items in all; new room is zeroed. False, and no change, without memory.
#define LAP_RESERVE(array, needed)                                                                 \
  ((needed) <= (array).capacity ||                                                                 \
   lap_array_grow(&(array).items, &(array).capacity, (needed), sizeof *(array).items))

// Adds an item and points to it, or is NULL without memory. The item holds what that place held
// last, which lets pools reuse nested arrays. Pointers to items last until the next growth.
#define LAP_PUSH(array)                                                                            \
  (LAP_RESERVE(array, (array).count + 1) ? &(array).items[(array).count++] : NULL)

// Adds a value. False without memory.
#define LAP_APPEND(array, ...)                                                                     \
  (LAP_RESERVE(array, (array).count + 1) &&                                                        \
   ((array).items[(array).count] = (__VA_ARGS__), ++(array).count))

#define LAP_RELEASE(array)                                                                         \
  (free((array).items), (array).items = NULL, (array).count = (array).capacity = 0)

// Loops over an array that does not grow meanwhile, with `item` as a pointer.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments form a declaration
#define LAP_EACH(type, item, array)                                                                \
  for (type *item = (array).items; item && item != (array).items + (array).count; item++)
// NOLINTEND(bugprone-macro-parentheses)

// Sets the uint32_t `at` to the number of leading items, among `count`, of which `is_before` holds.
// That is an expression in `at`, which holds of no item after one of which it does not.
#define LAP_BISECT(at, count, is_before)                                                           \
  for (uint32_t low_ = 0, high_ = (count); (at) = low_ + (high_ - low_) / 2, low_ < high_;) {      \
    if (is_before)                                                                                 \
      low_ = (at) + 1;                                                                             \
    else                                                                                           \
      high_ = (at);                                                                                \
  }

// Behind LAP_RESERVE. `items_address` is the address of the array's pointer.
bool lap_array_grow(void *items_address, uint32_t *capacity, size_t needed, size_t item_bytes);

#endif
