#include "probe/recorder/names.h"

#include "base/utf8.h"

enum { MOST_NAME_BYTES = 2048, LEAST_NAMES_TO_SWEEP = 2048 };

bool lap_names_init(lap_names *names) {
  static const char *const words[LAP_WORD_END] = {
      "", "render pass", "compute pass", "(anonymous)", "(unnamed)", "main", "…"};
  for (size_t i = 0; i < LAP_WORD_END; i++)
    lap_strings_intern(&names->strings, lap_str_of(words[i]));
  return !names->strings.failed;
}

void lap_names_free(lap_names *names) {
  lap_strings_free(&names->strings);
  lap_text_free(&names->scratch);
  LAP_RELEASE(names->is_kept);
}

lap_string_id lap_names_intern(lap_names *names, lap_str text) {
  return lap_strings_intern(&names->strings, lap_utf8_prefix(text, MOST_NAME_BYTES));
}

lap_string_id lap_names_join(lap_names *names, lap_string_id left, lap_join join,
                             lap_string_id right) {
  static const char *const separators[] = {" › ", ", ", " + "};
  if (!left || !right) return left | right;
  const uint32_t left_and_join = left << 2 | join;
  lap_joined *cached = &names->join_cache[(left_and_join * 67 + right) % LAP_JOIN_CACHE_SIZE];
  if (cached->left_and_join == left_and_join && cached->right == right) return cached->joined;

  lap_text_set(&names->scratch, lap_strings_get(&names->strings, left));
  lap_text_put(&names->scratch, separators[join]);
  lap_text_append(&names->scratch, lap_strings_get(&names->strings, right));
  const lap_string_id joined =
      names->scratch.failed ? 0 : lap_names_intern(names, lap_text_view(&names->scratch));
  if (!joined) return right;
  *cached = (lap_joined){left_and_join, right, joined};
  return joined;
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
  names->count_after_sweep = names->strings.live_count;
  names->epoch++;
}
