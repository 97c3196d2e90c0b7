#include "probe/recorder/names.h"

#include "base/utf8.h"

enum { MOST_NAME_BYTES = 2048, LEAST_NAMES_TO_SWEEP = 2048, JOIN_PAIR = 7 };
// It parts the halves of a pair, and no UTF-8 text has it.
#define PAIR_MARK "\xFF"

bool lap_names_init(lap_names *names) {
  static const char *const words[LAP_WORD_END] = {"",
                                                  "render pass",
                                                  "compute pass",
                                                  "(anonymous)",
                                                  "(unnamed)",
                                                  "main",
                                                  "…",
                                                  "(after a GPU wait)",
                                                  "render to",
                                                  "canvas",
                                                  "texture",
                                                  "with depth",
                                                  "copy to",
                                                  "bundle",
                                                  "(clear and store)",
                                                  "(not timed yet)"};
  for (size_t i = 0; i < LAP_WORD_END; i++)
    lap_strings_intern(&names->strings, lap_str_of(words[i]));
  return !names->strings.failed;
}

void lap_names_free(lap_names *names) {
  lap_strings_free(&names->strings);
  lap_text_free(&names->scratch);
  LAP_RELEASE(names->is_kept);
  LAP_RELEASE(names->notes);
}

lap_string_id lap_names_intern(lap_names *names, lap_str text) {
  text = lap_utf8_prefix(text, MOST_NAME_BYTES);
  size_t size = 0;
  while (size < text.size && text.data[size] != PAIR_MARK[0]) size++;
  if (size == text.size) return lap_strings_intern(&names->strings, text);
  // A native program's label may hold any bytes. This one becomes another that is no UTF-8 either.
  char copy[MOST_NAME_BYTES];
  for (size_t i = 0; i < text.size; i++)
    copy[i] = (char)(text.data[i] - (text.data[i] == PAIR_MARK[0]));
  return lap_strings_intern(&names->strings, (lap_str){copy, text.size});
}

static lap_string_id concatenate(lap_names *names, lap_string_id left, unsigned join,
                                 lap_string_id right) {
  static const char *const separators[] = {" › ", ", ", " + ", " ", " → ", [JOIN_PAIR] = PAIR_MARK};
  const uint32_t left_and_join = left << 3 | join;
  lap_joined *cached = &names->join_cache[(left_and_join * 67 + right) % LAP_JOIN_CACHE_SIZE];
  if (cached->left_and_join == left_and_join && cached->right == right) return cached->joined;

  lap_text_set(&names->scratch, lap_strings_get(&names->strings, left));
  lap_text_put(&names->scratch, separators[join]);
  lap_text_append(&names->scratch, lap_strings_get(&names->strings, right));
  const lap_str text = lap_text_view(&names->scratch);
  const lap_string_id joined = names->scratch.failed ? 0
                               : join == JOIN_PAIR   ? lap_strings_intern(&names->strings, text)
                                                     : lap_names_intern(names, text);
  if (!joined) return join == JOIN_PAIR ? left : right;
  *cached = (lap_joined){left_and_join, right, joined};
  return joined;
}

lap_string_id lap_names_join(lap_names *names, lap_string_id left, lap_join join,
                             lap_string_id right) {
  return left && right ? concatenate(names, left, join, right) : left | right;
}

lap_string_id lap_names_pair(lap_names *names, lap_string_id shown, lap_string_id former) {
  return shown && former && shown != former ? concatenate(names, shown, JOIN_PAIR, former)
                                            : shown | former;
}

lap_name_notes *lap_names_notes(lap_names *names, lap_string_id id) {
  if (LAP_RESERVE(names->notes, id + 1)) return &names->notes.items[id];
  names->spare_notes = (lap_name_notes){0};
  return &names->spare_notes;
}

static lap_name_notes *halves_of(lap_names *names, lap_string_id id) {
  lap_name_notes *notes = lap_names_notes(names, id);
  if (notes->shown || !id) return notes;
  const lap_str text = lap_strings_get(&names->strings, id);
  size_t size = 0;
  while (size < text.size && text.data[size] != PAIR_MARK[0]) size++;
  notes->shown = notes->former = id;
  if (size == text.size) return notes;
  notes->shown = lap_names_intern(names, (lap_str){text.data, size});
  notes->former = lap_names_intern(names, (lap_str){text.data + size + 1, text.size - size - 1});
  return notes;
}

lap_string_id lap_names_shown(lap_names *names, lap_string_id id) {
  return halves_of(names, id)->shown;
}

lap_string_id lap_names_former(lap_names *names, lap_string_id id) {
  return halves_of(names, id)->former;
}

lap_string_id lap_names_unpair(lap_names *names, lap_string_id id, lap_renames *renames) {
  lap_name_notes *notes = halves_of(names, id);
  if (notes->shown != id && !notes->is_listed)
    notes->is_listed = LAP_APPEND(*renames, (lap_rename){notes->shown, notes->former});
  return notes->shown;
}

bool lap_names_begin_sweep(lap_names *names) {
  if (names->strings.live_count < LAP_MAX(LEAST_NAMES_TO_SWEEP, 2 * names->count_after_sweep))
    return false;
  if (!LAP_RESERVE(names->is_kept, names->strings.entries.count)) return false;
  memset(names->is_kept.items, 0, names->strings.entries.count);
  return true;
}

void lap_names_end_sweep(lap_names *names) {
  for (lap_string_id id = LAP_WORD_END; id < names->strings.entries.count; id++)
    if (!names->is_kept.items[id]) lap_strings_remove(&names->strings, id);
  memset(names->join_cache, 0, sizeof names->join_cache);
  if (names->notes.capacity)
    memset(names->notes.items, 0, names->notes.capacity * sizeof *names->notes.items);
  names->count_after_sweep = names->strings.live_count;
  names->epoch++;
}
