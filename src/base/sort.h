// A stable merge sort that costs one pass on sorted input and little more on nearly sorted input,
// which is what traces are.
#ifndef LAP_BASE_SORT_H
#define LAP_BASE_SORT_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

// Defines `bool name(type *items, size_t count)`, which returns false if memory runs out.
// `is_before` takes two pointers. Scratch memory is touched only as far as runs overlap.
// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type
#define LAP_DEFINE_SORT(name, type, is_before)                                                     \
  static void name##_with(type *items, size_t count, type *scratch) {                              \
    if (count <= 16) {                                                                             \
      for (size_t i = 1; i < count; i++) {                                                         \
        if (!is_before(&items[i], &items[i - 1])) continue;                                        \
        type moved = items[i];                                                                     \
        size_t at = i;                                                                             \
        do items[at] = items[at - 1];                                                              \
        while (--at && is_before(&moved, &items[at - 1]));                                         \
        items[at] = moved;                                                                         \
      }                                                                                            \
      return;                                                                                      \
    }                                                                                              \
    const size_t half = count / 2;                                                                 \
    name##_with(items, half, scratch);                                                             \
    name##_with(items + half, count - half, scratch);                                              \
    size_t out = half;                                                                             \
    while (out && is_before(&items[half], &items[out - 1])) out--;                                 \
    const size_t left_count = half - out;                                                          \
    memcpy(scratch, items + out, left_count * sizeof(type));                                       \
    for (size_t left = 0, right = half; left < left_count;)                                        \
      items[out++] = right < count && is_before(&items[right], &scratch[left]) ? items[right++]    \
                                                                               : scratch[left++];  \
  }                                                                                                \
  static bool name(type *items, size_t count) {                                                    \
    type few[32];                                                                                  \
    type *scratch = count <= 64 ? few : malloc(count / 2 * sizeof(type));                          \
    if (!scratch) return false;                                                                    \
    name##_with(items, count, scratch);                                                            \
    if (scratch != few) free(scratch);                                                             \
    return true;                                                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

#endif
