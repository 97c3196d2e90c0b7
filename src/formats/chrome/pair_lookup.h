// Finds an event's pairs of texts in a worker's table, with no branch on their lengths up to 32
// bytes. Texts may be read 32 bytes past their end.
#ifndef LAP_FORMATS_CHROME_PAIR_LOOKUP_H
#define LAP_FORMATS_CHROME_PAIR_LOOKUP_H

#include "formats/chrome/events.h"
#include "trace/index.h"

// 32 bytes of ones, then 32 of zeros.
static const uint64_t LEADING_BYTES[8] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};

LAP_INLINE const char *mask_for(size_t size) {
  return (const char *)LEADING_BYTES + LAP_PAIR_STEP_BYTES - LAP_MIN(size, LAP_PAIR_STEP_BYTES);
}

#ifdef __AVX2__
typedef __m256i text_step;

LAP_INLINE text_step load_step(const char *at, size_t size) {
  return _mm256_and_si256(_mm256_loadu_si256((const __m256i *)at),
                          _mm256_loadu_si256((const __m256i *)mask_for(size)));
}

LAP_INLINE bool step_equals(text_step step, const char *stored) {
  return _mm256_movemask_epi8(
             _mm256_cmpeq_epi8(step, _mm256_loadu_si256((const __m256i *)stored))) == -1;
}

LAP_INLINE uint64_t hash_steps(text_step a, text_step b) {
  __m128i state = _mm_aesenc_si128(_mm256_castsi256_si128(a), _mm256_castsi256_si128(b));
  state = _mm_aesenc_si128(state, _mm256_extracti128_si256(a, 1));
  state = _mm_aesenc_si128(state, _mm256_extracti128_si256(b, 1));
  return (uint64_t)_mm_cvtsi128_si64(
      _mm_aesenc_si128(_mm_aesenc_si128(state, _mm_setzero_si128()), _mm_setzero_si128()));
}
#else
typedef struct {
  uint64_t words[4];
} text_step;

LAP_INLINE text_step load_step(const char *at, size_t size) {
  text_step step;
  for (int i = 0; i < 4; i++)
    step.words[i] = lap_load_word(at + 8 * i) & lap_load_word(mask_for(size) + 8 * i);
  return step;
}

LAP_INLINE bool step_equals(text_step step, const char *stored) {
  return memcmp(&step, stored, sizeof step) == 0;
}

LAP_INLINE uint64_t hash_steps(text_step a, text_step b) {
  uint64_t hash = 0;
  for (int i = 0; i < 4; i++)
    hash += lap_hash_mix(a.words[i] + (uint64_t)i, b.words[i] << 7 | b.words[i] >> 57);
  return hash;
}
#endif

LAP_INLINE uint64_t hash_rest(lap_str text, uint64_t hash) {
  for (size_t at = LAP_PAIR_STEP_BYTES; at < text.size; at += LAP_PAIR_STEP_BYTES) {
    const text_step step = load_step(text.data + at, text.size - at);
    hash = hash * 31 + hash_steps(step, load_step(text.data, 0));
  }
  return hash;
}

LAP_INLINE bool rest_equals(lap_str text, const char *stored) {
  for (size_t at = LAP_PAIR_STEP_BYTES; at < text.size; at += LAP_PAIR_STEP_BYTES)
    if (!step_equals(load_step(text.data + at, text.size - at), stored + at)) return false;
  return true;
}

LAP_INLINE uint64_t hash_pair(lap_str first, lap_str second) {
  const uint64_t hash =
      hash_steps(load_step(first.data, first.size), load_step(second.data, second.size));
  return first.size > LAP_PAIR_STEP_BYTES || second.size > LAP_PAIR_STEP_BYTES
             ? hash_rest(second, hash_rest(first, hash))
             : hash;
}

// NULL without memory.
LAP_INLINE lap_pair *find_pair(lap_pair_table *table, lap_str first, lap_str second,
                               uint64_t hash) {
  const text_step a = load_step(first.data, first.size), b = load_step(second.data, second.size);
  const bool is_long = first.size > LAP_PAIR_STEP_BYTES || second.size > LAP_PAIR_STEP_BYTES;
  for (size_t at = (size_t)hash; table->slots; at++) {
    const lap_pair_slot slot = table->slots[at & table->mask];
    if (LAP_RARELY(!slot.pair)) break;
    if (LAP_RARELY(slot.hash != hash || slot.pair->sizes[0] != first.size ||
                   slot.pair->sizes[1] != second.size))
      continue;
    const char *stored_first = slot.pair->text,
               *stored_second = stored_first + lap_pair_room(first.size);
    if (step_equals(a, stored_first) && step_equals(b, stored_second) &&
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

// A text of up to 8 bytes as a word, padded with quotes, which no raw text ends in unescaped.
LAP_INLINE uint64_t short_id(lap_str id) {
  const uint64_t mask = lap_load_word(mask_for(id.size));
  return (lap_load_word(id.data) & mask) | (UINT64_C(0x2222222222222222) & ~mask);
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
