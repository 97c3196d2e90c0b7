// A queue of records in linked chunks, so that growing it never copies what it holds.
// A record is four bytes of kind and size, then its payload, unaligned. Not thread-safe.
#ifndef LAP_PROBE_WIRE_SPOOL_H
#define LAP_PROBE_WIRE_SPOOL_H

#include "base/text.h"

enum { LAP_RECORD_HEAD_BYTES = 4, LAP_MOST_PAYLOAD_BYTES = (1 << 24) - 1 };

// Holds whole records.
typedef struct lap_spool_chunk {
  struct lap_spool_chunk *next;
  uint32_t size;
  uint32_t capacity;
  char bytes[];
} lap_spool_chunk;

// Zeroed is empty.
typedef struct {
  lap_spool_chunk *first;
  lap_spool_chunk *last;
  uint32_t taken_bytes; // of the first chunk
} lap_spool;

void lap_spool_free(lap_spool *spool);
// Adds a record whose payload is `fixed`, then two texts. If memory runs out, it changes nothing
// and returns false.
bool lap_spool_add_texts(lap_spool *spool, uint8_t kind, const void *fixed, size_t fixed_bytes,
                         lap_str first, lap_str second);

static inline bool lap_spool_add(lap_spool *spool, uint8_t kind, const void *fixed,
                                 size_t fixed_bytes) {
  return lap_spool_add_texts(spool, kind, fixed, fixed_bytes, (lap_str){0}, (lap_str){0});
}

// The oldest contiguous bytes in the spool. They are empty only if the spool is empty.
lap_str lap_spool_peek(const lap_spool *spool);
// Lets go of `size` of the bytes that lap_spool_peek gave.
void lap_spool_take(lap_spool *spool, size_t size);

typedef struct {
  uint8_t kind;
  lap_str payload;
} lap_spooled;

// Takes a record off `bytes`. False if they hold no whole one.
bool lap_spooled_next(lap_str *bytes, lap_spooled *record);
// Takes the fixed part off the payload. What a short payload lacks is zero.
void lap_spooled_take_fixed(lap_spooled *record, void *fixed, size_t fixed_bytes);
// Takes at most `size` bytes off the payload.
lap_str lap_spooled_take_text(lap_spooled *record, size_t size);

#endif
