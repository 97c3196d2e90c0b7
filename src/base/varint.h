// LEB128: seven bits a byte, the lowest first. The reader is for bytes that this process wrote.
#ifndef LAP_BASE_VARINT_H
#define LAP_BASE_VARINT_H

#include <stdint.h>

enum { LAP_MOST_VARINT_BYTES = 10 };

// Returns the place after what it wrote.
static inline char *lap_varint_put(char *at, uint64_t value) {
  for (; value > 0x7F; value >>= 7) *at++ = (char)(value | 0x80);
  *at = (char)value;
  return at + 1;
}

static inline uint64_t lap_varint_take(const char **at) {
  for (uint64_t value = 0, shift = 0;; shift += 7) {
    const uint8_t byte = (uint8_t) * (*at)++;
    value |= (uint64_t)(byte & 0x7F) << shift;
    if (byte < 0x80) return value;
  }
}

// A value as its difference from the one before, which is short if they are close.
static inline char *lap_varint_put_change(char *at, int64_t before, int64_t value) {
  const uint64_t change = (uint64_t)value - (uint64_t)before;
  return lap_varint_put(at, change << 1 ^ (0 - (change >> 63)));
}

static inline int64_t lap_varint_take_change(const char **at, int64_t before) {
  const uint64_t folded = lap_varint_take(at);
  return (int64_t)((uint64_t)before + (folded >> 1 ^ (0 - (folded & 1))));
}

#endif
