// Finds an event's pairs of texts in a worker's table, with no branch on their lengths up to 32
// bytes. Texts may be read 32 bytes past their end.
#ifndef LAP_ENGINE_IMPORT_CHROME_PAIR_LOOKUP_H
#define LAP_ENGINE_IMPORT_CHROME_PAIR_LOOKUP_H

#include "engine/import/chrome/events.h"
#include "engine/import/json/vectors.h"

LAP_INLINE uint64_t hash_rest(lap_str text, uint64_t hash) {
  for (size_t at = LAP_STEP_BYTES; at < text.size; at += LAP_STEP_BYTES) {
    const lap_text_step step = lap_load_step(text.data + at, text.size - at);
    hash = hash * 31 + lap_hash_steps(step, lap_load_step(text.data, 0));
  }
  return hash;
}

LAP_INLINE bool rest_equals(lap_str text, const char *stored) {
  for (size_t at = LAP_STEP_BYTES; at < text.size; at += LAP_STEP_BYTES)
    if (!lap_step_equals(lap_load_step(text.data + at, text.size - at), stored + at)) return false;
  return true;
}

LAP_INLINE uint64_t hash_pair(lap_str first, lap_str second) {
  const uint64_t hash = lap_hash_steps(lap_load_step(first.data, first.size),
                                       lap_load_step(second.data, second.size));
  return first.size > LAP_STEP_BYTES || second.size > LAP_STEP_BYTES
             ? hash_rest(second, hash_rest(first, hash))
             : hash;
}

// Returns NULL if memory runs out.
LAP_INLINE lap_pair *find_pair(lap_pair_table *table, lap_str first, lap_str second,
                               uint64_t hash) {
  const lap_text_step a = lap_load_step(first.data, first.size),
                      b = lap_load_step(second.data, second.size);
  const bool is_long = first.size > LAP_STEP_BYTES || second.size > LAP_STEP_BYTES;
  for (size_t at = (size_t)hash; table->slots; at++) {
    const lap_pair_slot slot = table->slots[at & table->mask];
    if (LAP_RARELY(!slot.pair)) break;
    if (LAP_RARELY(slot.hash != hash || slot.pair->sizes[0] != first.size ||
                   slot.pair->sizes[1] != second.size))
      continue;
    const char *stored_first = slot.pair->text,
               *stored_second = stored_first + lap_pair_room(first.size);
    if (lap_step_equals(a, stored_first) && lap_step_equals(b, stored_second) &&
        (!is_long || (rest_equals(first, stored_first) && rest_equals(second, stored_second))))
      return slot.pair;
  }
  return lap_pair_add(table, hash, first, second);
}

// A thread's hash is altered, so that it never shares an entry with a site of the same texts.
__attribute__((noinline)) static lap_pair *find_thread_slowly(lap_pair_table *table,
                                                              lap_str process, lap_str thread) {
  return find_pair(table, process, thread, ~hash_pair(process, thread));
}

// A text of up to 8 bytes as a word, with zeros before it. Only a quote becomes a zero, and no raw
// text starts with one.
LAP_INLINE uint64_t short_id(lap_str id) {
  const size_t half_shift = 32 - 4 * id.size;
  return (lap_load_word(id.data) ^ UINT64_C(0x2222222222222222)) << half_shift << half_shift;
}

LAP_INLINE lap_pair *find_thread(lap_pair_table *table, lap_str process, lap_str thread) {
  if (LAP_RARELY(process.size > 8 || thread.size > 8))
    return find_thread_slowly(table, process, thread);
  const uint64_t process_word = short_id(process), thread_word = short_id(thread);
  const size_t at =
      (process_word * UINT64_C(0x9E3779B97F4A7C15) + thread_word * UINT64_C(0xD6E8FEB86659FD93)) >>
      (64 - LAP_RECENT_THREAD_BITS);
  if (LAP_RARELY(table->recent_threads[at].process != process_word ||
                 table->recent_threads[at].thread != thread_word ||
                 !table->recent_threads[at].pair)) {
    table->recent_threads[at].process = process_word;
    table->recent_threads[at].thread = thread_word;
    table->recent_threads[at].pair = find_thread_slowly(table, process, thread);
  }
  return table->recent_threads[at].pair;
}

#endif
