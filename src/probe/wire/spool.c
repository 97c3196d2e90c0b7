#include "probe/wire/spool.h"

#include "base/array.h"

// With the allocator's own header a chunk is about 64 KiB.
enum { CHUNK_BYTES = 65536 - 64 };

void lap_spool_free(lap_spool *spool) {
  for (lap_spool_chunk *chunk = spool->first, *next; chunk; chunk = next) {
    next = chunk->next;
    free(chunk);
  }
  *spool = (lap_spool){0};
}

static char *make_room(lap_spool *spool, uint32_t size) {
  lap_spool_chunk *chunk = spool->last;
  if (!chunk || chunk->capacity - chunk->size < size) {
    const uint32_t capacity = LAP_MAX(size, CHUNK_BYTES);
    chunk = lap_counted(malloc(sizeof *chunk + capacity));
    if (!chunk) return NULL;
    *chunk = (lap_spool_chunk){.capacity = capacity};
    if (spool->last && spool->last->size == 0) lap_spool_free(spool);
    *(spool->last ? &spool->last->next : &spool->first) = chunk;
    spool->last = chunk;
  }
  chunk->size += size;
  return chunk->bytes + chunk->size - size;
}

static char *put(char *out, const void *bytes, size_t size) {
  if (size) memcpy(out, bytes, size);
  return out + size;
}

bool lap_spool_add_texts(lap_spool *spool, uint8_t kind, const void *fixed, size_t fixed_bytes,
                         lap_str first, lap_str second) {
  const size_t size = fixed_bytes + first.size + second.size;
  char *out = size <= LAP_MOST_PAYLOAD_BYTES
                  ? make_room(spool, (uint32_t)size + LAP_RECORD_HEAD_BYTES)
                  : NULL;
  if (!out) return false;
  const uint32_t head = (uint32_t)size << 8 | kind;
  put(put(put(put(out, &head, sizeof head), fixed, fixed_bytes), first.data, first.size),
      second.data, second.size);
  return true;
}

lap_str lap_spool_peek(const lap_spool *spool) {
  if (!spool->first) return LAP_STR("");
  return (lap_str){spool->first->bytes + spool->taken_bytes,
                   spool->first->size - spool->taken_bytes};
}

void lap_spool_take(lap_spool *spool, size_t size) {
  lap_spool_chunk *chunk = spool->first;
  spool->taken_bytes += (uint32_t)size;
  if (!chunk || spool->taken_bytes < chunk->size) return;
  spool->taken_bytes = chunk->size = 0;
  if (!chunk->next) return; // the last chunk is filled again
  spool->first = chunk->next;
  free(chunk);
}

bool lap_spooled_next(lap_str *bytes, lap_spooled *record) {
  uint32_t head;
  if (bytes->size < sizeof head) return false;
  memcpy(&head, bytes->data, sizeof head);
  const size_t size = sizeof head + (head >> 8);
  if (bytes->size < size) return false;
  *record = (lap_spooled){(uint8_t)head, {bytes->data + sizeof head, head >> 8}};
  *bytes = (lap_str){bytes->data + size, bytes->size - size};
  return true;
}

lap_str lap_spooled_take_text(lap_spooled *record, size_t size) {
  const lap_str text = {record->payload.data, LAP_MIN(size, record->payload.size)};
  record->payload = (lap_str){text.data + text.size, record->payload.size - text.size};
  return text;
}

void lap_spooled_take_fixed(lap_spooled *record, void *fixed, size_t fixed_bytes) {
  const lap_str bytes = lap_spooled_take_text(record, fixed_bytes);
  memset(put(fixed, bytes.data, bytes.size), 0, fixed_bytes - bytes.size);
}
