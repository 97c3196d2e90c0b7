#include "capture/read/row_shapes.h"

// A larger shape is the first to be replaced, so that only one is ever kept.
enum { MOST_KEPT_BYTES = 1 << 16 };
// Names that differ only in their digits give many shapes the same fingerprint.
enum { MOST_TRIED_SHAPES = 3 };

// ---- Matching ----

// Eight bytes, with zeros in place of those from `end` on.
static inline uint64_t word_at(const char *at, const char *end) {
  uint64_t word = 0;
  if (end - at >= 8)
    memcpy(&word, at, 8);
  else
    memcpy(&word, at, (size_t)(end - at));
  return word;
}

// Appends a run of digits to `digits`, which wraps around if there are many.
static inline const char *take_digits(const char *at, const char *end, uint64_t *digits) {
  static const uint32_t POWERS_OF_TEN[] = {1,      10,      100,      1000,     10000,
                                           100000, 1000000, 10000000, 100000000};
  for (;;) {
    uint64_t word = word_at(at, end) ^ UINT64_C(0x3030303030303030);
    const uint64_t others =
        ((word + UINT64_C(0x7676767676767676)) | word) & UINT64_C(0x8080808080808080);
    const unsigned count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
    if (!count) return at;
    word <<= 64 - 8 * count;
    word = (word * (10 << 8 | 1)) >> 8 & UINT64_C(0x00FF00FF00FF00FF);
    word = (word * (100 << 16 | 1)) >> 16 & UINT64_C(0x0000FFFF0000FFFF);
    *digits = *digits * POWERS_OF_TEN[count] + ((word * (UINT64_C(10000) << 32 | 1)) >> 32);
    at += count;
    if (others) return at;
  }
}

// NULL unless a JSON number starts at `at`, which is before `end`.
static inline const char *take_number(const char *at, const char *end, lap_shape_number *number) {
  if (end - at >= 2 && lap_is_digit(*at) && (at[1] == ',' || at[1] == '}')) { // as most counts are
    number->digit_count = 1;
    number->fraction_digits = 0;
    number->digits = (uint8_t)(*at - '0');
    return at + 1;
  }
  bool is_plain = *at != '-';
  const char *const first = at + !is_plain;
  uint64_t digits = 0;
  at = take_digits(first, end, &digits);
  const ptrdiff_t whole_digits = at - first;
  ptrdiff_t fraction_digits = 0;
  if (at == end || !whole_digits || ((*first == '0') & (whole_digits > 1))) return NULL;
  if (*at == '.') {
    const char *const fraction = at + 1;
    at = take_digits(fraction, end, &digits);
    fraction_digits = at - fraction;
    if (at == end || !fraction_digits) return NULL;
  }
  if ((*at | 0x20) == 'e') {
    const char *const exponent = at + 1 + (at + 1 < end && (at[1] == '-' || at[1] == '+'));
    at = take_digits(exponent, end, &digits);
    if (at == exponent) return NULL;
    is_plain = false;
  }
  const ptrdiff_t digit_count = whole_digits + fraction_digits;
  number->digit_count = is_plain && digit_count <= 18 ? (uint8_t)digit_count : 0;
  number->fraction_digits = (uint8_t)fraction_digits;
  number->digits = digits;
  return at;
}

static bool fits(lap_shape *shape, lap_str row) {
  const char *at = row.data, *const end = at + row.size, *const text = shape->text.data;
  lap_shape_number *const last = &shape->numbers.items[shape->numbers.count - 1];
  shape->row = row.data;
  for (lap_shape_number *number = shape->numbers.items;; number++) {
    if ((size_t)(end - at) < number->lead_bytes ||
        memcmp(at, text + number->lead_start, number->lead_bytes) != 0)
      return false;
    number->shift = (uint32_t)(at - row.data) - number->lead_start;
    at += number->lead_bytes;
    if (number == last || at == end) return number == last && at == end;
    at = take_number(at, end, number);
    if (!at) return false;
  }
}

static lap_shape *move_to_front(lap_row_shapes *shapes, size_t index) {
  lap_shape *shape = shapes->recent[index];
  for (; index; index--) shapes->recent[index] = shapes->recent[index - 1];
  return shapes->recent[0] = shape;
}

// The sum of the characters that come after the digits in ASCII, apart from a number's exponent.
static uint32_t fingerprint_of(lap_str row) {
  uint32_t sum = 0;
  for (size_t i = 0; i < row.size; i++) {
    const uint8_t c = (uint8_t)row.data[i];
    sum += ((c > '9') & ((c | 0x20) != 'e')) ? c : 0U;
  }
  return sum;
}

lap_shape *lap_shapes_match(lap_row_shapes *shapes, lap_str row) {
  if (!shapes->recent[0]) return NULL;
  if (!shapes->recent[0]->failed && fits(shapes->recent[0], row)) return shapes->recent[0];
  const uint32_t fingerprint = fingerprint_of(row);
  for (size_t i = 1, tried = 0;
       i < LAP_KEPT_SHAPES && shapes->recent[i] && tried < MOST_TRIED_SHAPES; i++) {
    if (shapes->recent[i]->failed || shapes->recent[i]->fingerprint != fingerprint) continue;
    if (fits(shapes->recent[i], row)) return move_to_front(shapes, i);
    tried++;
  }
  return NULL;
}

// ---- Indexing checked text ----

static uint32_t past_scalar(const char *text, uint32_t size, uint32_t at) {
  if (text[at] != '"') {
    while (text[at] > ' ' && text[at] != ',' && (text[at] | 0x20) != '}') at++;
    return at;
  }
  for (;;) { // a quote is escaped if an odd number of backslashes come before it
    at = (uint32_t)((const char *)memchr(text + at + 1, '"', size - at - 1) - text);
    uint32_t slash_count = 0;
    while (text[at - 1 - slash_count] == '\\') slash_count++;
    if (slash_count % 2 == 0) return at + 1;
  }
}

// While a container is open, its `next` is the container around it.
static bool index_text(lap_shape *shape) {
  const char *const text = shape->text.data;
  const uint32_t size = (uint32_t)shape->text.size;
  uint32_t lead_start = 0;
  lap_node_id open = 0;
  shape->nodes.count = shape->numbers.count = shape->members.count = 0;
  if (!LAP_APPEND(shape->nodes, (lap_shape_node){0})) return false;
  for (uint32_t at = 0; at < size;) {
    if (text[at] <= ' ' || text[at] == ',' || text[at] == ':') {
      at++;
    } else if ((text[at] | 0x20) == '}') {
      lap_shape_node *closed = &shape->nodes.items[open];
      open = closed->next;
      closed->next = shape->nodes.count;
      closed->end = ++at;
      closed->end_number = shape->numbers.count;
    } else {
      lap_shape_node *node = LAP_PUSH(shape->nodes);
      if (!node) return false;
      const lap_json_type type = lap_json_type_starting_with(text[at]);
      const bool is_container = type == LAP_JSON_OBJECT || type == LAP_JSON_ARRAY;
      const uint32_t start = at, number_count = shape->numbers.count;
      at = is_container ? at + 1 : past_scalar(text, size, at);
      *node = (lap_shape_node){type,
                               start,
                               at,
                               number_count,
                               number_count + (type == LAP_JSON_NUMBER),
                               .next = is_container ? open : shape->nodes.count};
      if (is_container) open = shape->nodes.count - 1;
      if (type != LAP_JSON_NUMBER) continue;
      if (!LAP_APPEND(shape->numbers, (lap_shape_number){.lead_start = lead_start,
                                                         .lead_bytes = start - lead_start}))
        return false;
      lead_start = at;
    }
  }
  return LAP_APPEND(shape->numbers,
                    (lap_shape_number){.lead_start = lead_start, .lead_bytes = size - lead_start});
}

lap_shape *lap_shapes_add(lap_row_shapes *shapes, lap_json_value row) {
  size_t index = 0;
  while (index < LAP_KEPT_SHAPES - 1 && shapes->recent[index] &&
         shapes->recent[index]->text.size <= MOST_KEPT_BYTES)
    index++;
  if (!shapes->recent[index]) shapes->recent[index] = calloc(1, sizeof(lap_shape));
  if (!shapes->recent[index]) return NULL;
  lap_shape *shape = move_to_front(shapes, index);
  lap_text_set(&shape->text, row.source);
  shape->fingerprint = fingerprint_of(row.source);
  shape->failed = shape->text.failed || !index_text(shape) || !fits(shape, row.source);
  return shape->failed ? NULL : shape;
}

void lap_shapes_free(lap_row_shapes *shapes) {
  for (size_t i = 0; i < LAP_KEPT_SHAPES && shapes->recent[i]; i++) {
    lap_shape *shape = shapes->recent[i];
    lap_text_free(&shape->text);
    free(shape->nodes.items);
    free(shape->numbers.items);
    free(shape->members.items);
    free(shape);
  }
  *shapes = (lap_row_shapes){0};
}

void lap_shape_find_members(lap_shape *shape, lap_node_id object, const char *const *keys,
                            uint32_t count, lap_node_id *values) {
  memset(values, 0, count * sizeof *values);
  if (lap_shape_type(shape, object) != LAP_JSON_OBJECT) return;
  size_t next_key = 0;
  LAP_SHAPE_EACH_KEY (key, shape, object) {
    const size_t index = lap_json_find_key(lap_shape_value(shape, key), keys, count, &next_key);
    if (index < count) values[index] = key + 1;
  }
  shape->failed |= !LAP_RESERVE(shape->members, shape->members.count + count);
  if (shape->failed) return;
  memcpy(shape->members.items + shape->members.count, values, count * sizeof *values);
  shape->nodes.items[object].memo = shape->members.count + 1;
  shape->members.count += count;
}
