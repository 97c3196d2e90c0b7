// Reads one small JSON document in place, such as a protocol message or a capture's row.
// lap_json_parse checks the whole text once; values are then views into it, with no tree.
#ifndef LAP_BASE_JSON_VALUE_H
#define LAP_BASE_JSON_VALUE_H

#include "base/text.h"

enum { LAP_JSON_MOST_DEPTH = 512 };

typedef enum {
  LAP_JSON_ABSENT,
  LAP_JSON_NULL,
  LAP_JSON_BOOL,
  LAP_JSON_NUMBER,
  LAP_JSON_STRING,
  LAP_JSON_ARRAY,
  LAP_JSON_OBJECT,
} lap_json_type;

// Borrows the parsed text. Zeroed is an absent value, which every function below accepts.
typedef struct {
  lap_json_type type;
  lap_str source; // the value as written, quotes and brackets included
} lap_json_value;

// The type of the valid value whose first character is `c`.
static inline lap_json_type lap_json_type_starting_with(char c) {
  switch (c) {
  case '{': return LAP_JSON_OBJECT;
  case '[': return LAP_JSON_ARRAY;
  case '"': return LAP_JSON_STRING;
  case 'n': return LAP_JSON_NULL;
  case 't':
  case 'f': return LAP_JSON_BOOL;
  default: return LAP_JSON_NUMBER;
  }
}

typedef struct {
  const char *cause; // static text
  size_t offset_bytes;
  bool is_cut; // the text was valid as far as it went
} lap_json_fault;

// False, with `fault` set, unless `text` is exactly one JSON value.
bool lap_json_parse(lap_str text, lap_json_value *value, lap_json_fault *fault);

typedef struct {
  const char *at;
  const char *end;
} lap_json_iterator;

// Each gives an iterator that is at its end for a value of another type.
lap_json_iterator lap_json_items(lap_json_value array);
lap_json_iterator lap_json_members(lap_json_value object);
bool lap_json_next_item(lap_json_iterator *items, lap_json_value *item);
bool lap_json_next_member(lap_json_iterator *members, lap_json_value *key, lap_json_value *value);

// These loops declare `item`, or `key` and `value`, as lap_json_value. `break` works in them.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments form declarations
#define LAP_JSON_EACH_ITEM(item, array)                                                            \
  for (lap_json_iterator item##_rest = lap_json_items(array); item##_rest.at;                      \
       item##_rest.at = NULL)                                                                      \
    for (lap_json_value item; lap_json_next_item(&item##_rest, &item);)
#define LAP_JSON_EACH_MEMBER(key, value, object)                                                   \
  for (lap_json_iterator key##_rest = lap_json_members(object); key##_rest.at;                     \
       key##_rest.at = NULL)                                                                       \
    for (lap_json_value key, value; lap_json_next_member(&key##_rest, &key, &value);)
// NOLINTEND(bugprone-macro-parentheses)

// The first member called `key`. Its cost grows with the object's size.
lap_json_value lap_json_get(lap_json_value object, const char *key);

// Finds `count` members in one walk, which is fastest if the keys are in the object's order.
void lap_json_get_many(lap_json_value object, const char *const *keys, size_t count,
                       lap_json_value *values);

// Whether `value` is a string equal to `ascii`.
bool lap_json_is(lap_json_value value, const char *ascii);
bool lap_json_is_true(lap_json_value value);
// A string's text, else empty. Escaped text is decoded into `scratch`, replacing what that held.
lap_str lap_json_str(lap_json_value value, lap_text *scratch);
// Replaces `text` with a string's text, else with nothing.
void lap_json_copy_str(lap_json_value value, lap_text *text);
// A number times 10^`scale`, exactly rounded; `fallback` for another type or out of range.
int64_t lap_json_scaled(lap_json_value value, int scale, int64_t fallback);
// A number as a double, or NAN for another type or out of range.
double lap_json_real(lap_json_value value);

// The index of `key` among `keys`, or `count`. The search starts at `*next`, which is left after
// the key that was found.
static inline size_t lap_json_find_key(lap_json_value key, const char *const *keys, size_t count,
                                       size_t *next) {
  for (size_t tried = 0; tried < count; tried++) {
    const size_t index = *next;
    *next = index + 1 < count ? index + 1 : 0;
    if (lap_json_is(key, keys[index])) return index;
  }
  return count;
}

#endif
