// Reads rows that differ only in their numbers, as most of a capture's frame rows do.
//
// A row's shape is its text without the numbers. The first row of a shape is checked and indexed,
// and what the decoder looks up in it is remembered. A later row is compared with that text, so
// only its numbers have to be read.
#ifndef LAP_CAPTURE_READ_ROW_SHAPES_H
#define LAP_CAPTURE_READ_ROW_SHAPES_H

#include "base/array.h"
#include "base/json_value.h"

// A value or a key in the current row. 0 is an absent value, which every function below accepts.
typedef uint32_t lap_node_id;

typedef struct {
  lap_json_type type;
  uint32_t start, end;               // in the shape's text
  uint32_t first_number, end_number; // how many numbers come before `start`, and before `end`
  lap_node_id next;                  // the node after this one and all that it holds
  // Starts as 0. An object's is for lap_shape_members, and any other node's is the caller's.
  uint32_t memo;
} lap_shape_node;

// A number, or the end of the row.
typedef struct {
  uint32_t lead_start, lead_bytes; // the shape's text since the number before
  // In the current row:
  uint32_t shift;      // added to an offset in that text, modulo 2^32
  uint8_t digit_count; // 0 if it has a sign, an exponent or over 18 digits
  uint8_t fraction_digits;
  uint64_t digits;
} lap_shape_number;

typedef struct {
  lap_text text;
  uint32_t fingerprint;            // the same for all rows that fit
  LAP_ARRAY(lap_shape_node) nodes; // in the order of the text
  LAP_ARRAY(lap_shape_number) numbers;
  LAP_ARRAY(lap_node_id) members; // the answers of lap_shape_members
  const char *row;                // the current one
  bool failed;                    // memory ran out
} lap_shape;

enum { LAP_SHAPE_ROOT = 1, LAP_KEPT_SHAPES = 64 };

// The latest shapes. Zeroed is empty.
typedef struct {
  lap_shape *recent[LAP_KEPT_SHAPES]; // the last used first
} lap_row_shapes;

// Both make `row` the current row of the shape that they return. It must outlive that use.
// NULL if no kept shape fits. A row that fits is valid JSON.
lap_shape *lap_shapes_match(lap_row_shapes *shapes, lap_str row);
// `row` is an object from lap_json_parse. NULL if memory runs out.
lap_shape *lap_shapes_add(lap_row_shapes *shapes, lap_json_value row);
void lap_shapes_free(lap_row_shapes *shapes);

static inline lap_json_type lap_shape_type(const lap_shape *shape, lap_node_id id) {
  return shape->nodes.items[id].type;
}

static inline lap_json_value lap_shape_value(const lap_shape *shape, lap_node_id id) {
  const lap_shape_node *node = &shape->nodes.items[id];
  const uint32_t start = node->start + shape->numbers.items[node->first_number].shift,
                 end = node->end + shape->numbers.items[node->end_number].shift;
  return (lap_json_value){node->type, {shape->row + start, end - start}};
}

// Loops over an array's items, or over an object's keys. A key's value is the node after it.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments form declarations
#define LAP_SHAPE_EACH(id, shape, parent, parent_type)                                             \
  for (lap_node_id id = (parent) + 1, id##_end = lap_shape_type(shape, parent) == (parent_type)    \
                                                     ? (shape)->nodes.items[parent].next           \
                                                     : 0;                                          \
       id < id##_end; id = (shape)->nodes.items[id + ((parent_type) == LAP_JSON_OBJECT)].next)
// NOLINTEND(bugprone-macro-parentheses)
#define LAP_SHAPE_EACH_ITEM(item, shape, array) LAP_SHAPE_EACH (item, shape, array, LAP_JSON_ARRAY)
#define LAP_SHAPE_EACH_KEY(key, shape, object) LAP_SHAPE_EACH (key, shape, object, LAP_JSON_OBJECT)

void lap_shape_find_members(lap_shape *shape, lap_node_id object, const char *const *keys,
                            uint32_t count, lap_node_id *values);

// As lap_json_get_many. One object must always be asked for the same keys.
static inline void lap_shape_members(lap_shape *shape, lap_node_id object, const char *const *keys,
                                     uint32_t count, lap_node_id *values) {
  const lap_shape_node *node = &shape->nodes.items[object];
  if (node->type == LAP_JSON_OBJECT && node->memo)
    memcpy(values, shape->members.items + node->memo - 1, count * sizeof *values);
  else
    lap_shape_find_members(shape, object, keys, count, values);
}

// As lap_json_scaled, for a `scale` of 0 to 6.
static inline int64_t lap_shape_scaled(const lap_shape *shape, lap_node_id id, int scale,
                                       int64_t fallback) {
  static const uint32_t POWERS_OF_TEN[] = {1, 10, 100, 1000, 10000, 100000, 1000000};
  const lap_shape_node *node = &shape->nodes.items[id];
  if (node->type != LAP_JSON_NUMBER) return fallback;
  const lap_shape_number *number = &shape->numbers.items[node->first_number];
  const int zeros = scale - number->fraction_digits;
  return number->digit_count && zeros >= 0 && number->digit_count + zeros <= 18
             ? (int64_t)(number->digits * POWERS_OF_TEN[zeros])
             : lap_json_scaled(lap_shape_value(shape, id), scale, fallback);
}

// As lap_json_real.
static inline double lap_shape_real(const lap_shape *shape, lap_node_id id) {
  const lap_shape_node *node = &shape->nodes.items[id];
  const lap_shape_number *number = &shape->numbers.items[node->first_number];
  return node->type == LAP_JSON_NUMBER && number->digit_count && !number->fraction_digits
             ? (double)(int64_t)number->digits
             : lap_json_real(lap_shape_value(shape, id));
}

#endif
