#include "probe/recorder/numbered_names.h"

enum {
  RISES_TO_SUSPECT = 2, // enough to fold a number that has never fallen, as in a short recording
  LONGEST_PAUSE_FRAMES = 4, // a fixed-step simulation keeps its count for a few frames
  LEAST_PATTERNS_TO_PRUNE = 1024,
  FRAMES_TO_REMEMBER = 256,
};

// Copies `name` to `out`, with `mark` in place of each number whose bit is in `mask`. Stores the
// numbers, and returns how many there are.
static uint32_t replace_numbers(lap_text *out, lap_str name, uint32_t mask, char mark,
                                double *numbers) {
  uint32_t count = 0;
  lap_text_clear(out);
  for (size_t at = 0; at < name.size;) {
    if (!lap_is_digit(name.data[at]) || count == LAP_MOST_NUMBERS) {
      lap_text_put_char(out, name.data[at++]);
      continue;
    }
    const size_t start = at;
    double value = 0;
    for (; at < name.size && lap_is_digit(name.data[at]); at++)
      value = value * 10 + (name.data[at] - '0');
    if (at + 1 < name.size && name.data[at] == '.' && lap_is_digit(name.data[at + 1])) {
      double weight = 1;
      for (at++; at < name.size && lap_is_digit(name.data[at]); at++)
        value += (name.data[at] - '0') * (weight /= 10);
    }
    if (mask >> count & 1)
      lap_text_put_char(out, mark);
    else
      lap_text_append(out, (lap_str){name.data + start, at - start});
    numbers[count++] = value;
  }
  return count;
}

static lap_string_id find_pattern(lap_counters *counters, uint32_t number_count) {
  // The count keeps a name that holds the mark itself from sharing a pattern of another shape.
  lap_text_put_char(&counters->scratch, (char)number_count);
  if (counters->scratch.failed ||
      !LAP_RESERVE(counters->patterns, counters->pattern_texts.entries.count + 2))
    return 0;
  const lap_string_id id =
      lap_strings_intern(&counters->pattern_texts, lap_text_view(&counters->scratch));
  lap_pattern *pattern = &counters->patterns.items[id];
  if (id && !pattern->numbers)
    *pattern = (lap_pattern){.numbers = lap_counted(calloc(number_count, sizeof *pattern->numbers)),
                             .number_count = number_count};
  return pattern->numbers ? id : 0;
}

// NULL for a name without numbers.
static lap_name_numbers *numbers_of(lap_counters *counters, const lap_strings *names,
                                    lap_string_id name) {
  if (!name || !LAP_RESERVE(counters->by_name, name + 1)) return NULL;
  lap_name_numbers *known = &counters->by_name.items[name];
  const uint32_t serial = names->entries.items[name].serial;
  if (known->serial != serial) {
    *known = (lap_name_numbers){.serial = serial};
    const uint32_t count = replace_numbers(&counters->scratch, lap_strings_get(names, name),
                                           UINT32_MAX, '\1', known->numbers);
    if (count) known->pattern = find_pattern(counters, count);
  }
  return known->pattern ? known : NULL;
}

void lap_counters_observe(lap_counters *counters, const lap_strings *names, lap_string_id name) {
  const uint32_t frame = counters->frames_observed + 1;
  lap_name_numbers *known = numbers_of(counters, names, name);
  if (!known || known->observed_frame == frame) return;
  known->observed_frame = frame;

  lap_pattern *pattern = &counters->patterns.items[known->pattern];
  const bool is_first = pattern->last_frame != frame;
  if (is_first && !LAP_APPEND(counters->patterns_in_frame, known->pattern)) return;
  pattern->last_frame = frame;
  for (uint32_t i = 0; i < pattern->number_count; i++) {
    lap_number_history *history = &pattern->numbers[i];
    if (is_first || known->numbers[i] < history->least) history->least = known->numbers[i];
    if (is_first || known->numbers[i] > history->most) history->most = known->numbers[i];
  }
}

static void compare_with_previous(lap_number_history *number) {
  if (number->least > number->previous_least && number->most > number->previous_most) {
    number->repeats = 0;
    if (number->rises < LAP_COUNTER_LOOKAHEAD_FRAMES) number->rises++;
    // It stays a counter after a fall, since counters wrap and restart.
    if (number->rises == LAP_COUNTER_LOOKAHEAD_FRAMES) number->is_counter = true;
  } else if (number->least != number->previous_least || number->most != number->previous_most) {
    number->rises = number->repeats = 0;
    number->has_fallen = true;
  } else if (number->repeats < LONGEST_PAUSE_FRAMES) {
    number->repeats++;
  } else {
    number->rises = 0;
    // The same several values in frame after frame are indices, whatever they did before.
    if (number->least != number->most) number->is_counter = false;
  }
}

// Returns whether the pattern is still in doubt.
static bool judge(lap_pattern *pattern) {
  bool in_doubt = !pattern->has_previous;
  pattern->counter_mask = 0;
  for (uint32_t i = 0; i < pattern->number_count; i++) {
    lap_number_history *number = &pattern->numbers[i];
    if (pattern->has_previous) compare_with_previous(number);
    number->previous_least = number->least;
    number->previous_most = number->most;
    const bool is_suspect = !number->is_counter && !number->has_fallen && number->rises > 0;
    if (number->is_counter || (is_suspect && number->rises >= RISES_TO_SUSPECT))
      pattern->counter_mask |= 1U << i;
    in_doubt |= is_suspect;
  }
  pattern->has_previous = true;
  return in_doubt;
}

static void prune_patterns(lap_counters *counters) {
  lap_strings *texts = &counters->pattern_texts;
  if (texts->live_count < LAP_MAX(LEAST_PATTERNS_TO_PRUNE, 2 * counters->patterns_after_pruning))
    return;
  for (lap_string_id id = 1; id < texts->entries.count; id++) {
    lap_pattern *pattern = &counters->patterns.items[id];
    if (counters->frames_observed - pattern->last_frame < FRAMES_TO_REMEMBER) continue;
    free(pattern->numbers);
    *pattern = (lap_pattern){0};
    lap_strings_remove(texts, id);
  }
  counters->patterns_after_pruning = texts->live_count;
  LAP_RELEASE(counters->by_name);
}

bool lap_counters_end_frame(lap_counters *counters) {
  bool in_doubt = false;
  LAP_EACH (const lap_string_id, id, counters->patterns_in_frame) {
    in_doubt |= judge(&counters->patterns.items[*id]);
    counters->has_counter |= counters->patterns.items[*id].counter_mask != 0;
  }
  counters->patterns_in_frame.count = 0;
  counters->frames_observed++;
  prune_patterns(counters);
  return in_doubt;
}

lap_string_id lap_counters_fold(lap_counters *counters, lap_strings *names, lap_string_id name) {
  lap_name_numbers *known = counters->has_counter ? numbers_of(counters, names, name) : NULL;
  const uint32_t mask = known ? counters->patterns.items[known->pattern].counter_mask : 0;
  if (!mask) return name;
  if (known->folded_mask == mask &&
      names->entries.items[known->folded].serial == known->folded_serial)
    return known->folded;

  replace_numbers(&counters->scratch, lap_strings_get(names, name), mask, '#', known->numbers);
  const lap_string_id folded =
      counters->scratch.failed ? 0 : lap_strings_intern(names, lap_text_view(&counters->scratch));
  if (!folded) return name;
  known->folded = folded;
  known->folded_serial = names->entries.items[folded].serial;
  known->folded_mask = mask;
  return folded;
}

void lap_counters_free(lap_counters *counters) {
  for (uint32_t id = 0; id < counters->patterns.capacity; id++)
    free(counters->patterns.items[id].numbers);
  LAP_RELEASE(counters->patterns);
  LAP_RELEASE(counters->by_name);
  LAP_RELEASE(counters->patterns_in_frame);
  lap_strings_free(&counters->pattern_texts);
  lap_text_free(&counters->scratch);
}
