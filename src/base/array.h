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

// Returns `allocated`, and counts a failure if it is NULL. Arrays and texts count their own
// failures. A probe or the command keeps going when an append fails, so it checks this count before
// it hands out a result. The count is for the whole process, so library code must never read it:
// use the `failed` flag of the object instead.
void *lap_counted(void *allocated);
uint32_t lap_failed_allocation_count(void);

// Makes room for `needed` items in all; new room is zeroed. If memory runs out, it changes nothing
// and returns false.
#define LAP_RESERVE(array, needed)                                                                 \
  ((needed) <= (array).capacity ||                                                                 \
   lap_array_grow(&(array).items, &(array).capacity, (needed), sizeof *(array).items))

// Adds an item and returns a pointer to it, or NULL if memory runs out. The item is not cleared: it
// holds whatever was last in that place, so a pool can reuse nested arrays. Pointers to items are
// valid until the array next grows.
#define LAP_PUSH(array)                                                                            \
  (LAP_RESERVE(array, (array).count + 1) ? &(array).items[(array).count++] : NULL)

// Adds a value. Returns false if memory runs out.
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

// Binary search. Sets the uint32_t `at` to the first index below `count` for which the expression
// `is_before` is false, or to `count`. For example, LAP_BISECT(at, n, times[at] < t) finds the
// first time that is at least t.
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
