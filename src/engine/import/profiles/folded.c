// Folded stacks: each line is "outer;inner COUNT".
#include "base/decimal.h"
#include "base/words.h"
#include "engine/import/contents.h"
#include "engine/import/profiles/samples.h"

static bool is_comment(lap_str line) {
  return !line.size || lap_str_starts_with(line, "# ") || lap_str_is(line, "#");
}

// Leaves the stack in `line`.
static bool take_weight(lap_str *line, int64_t *weight, bool *is_rounded) {
  const lap_str word = lap_str_take_last_word(line);
  int64_t thousandths;
  if (!word.size || !lap_is_digit(*word.data) || !lap_decimal_parse(word, 0, weight)) return false;
  *is_rounded = lap_decimal_parse(word, 3, &thousandths) && thousandths % 1000;
  return true;
}

static bool starts(lap_head head) {
  size_t stack_count = 0, other_count = 0;
  for (lap_str rest = head.bytes; rest.size;) {
    lap_str line = lap_str_trimmed(lap_take_line(&rest));
    int64_t weight;
    bool is_rounded;
    if (!rest.size && !head.is_whole) {
      if (!stack_count && !other_count)
        return !head.is_binary && lap_str_contains(line, ";") && *line.data != '<';
    } else if (!is_comment(line)) {
      *(take_weight(&line, &weight, &is_rounded) && line.size ? &stack_count : &other_count) += 1;
    }
  }
  return stack_count > other_count;
}

static void read_folded(const lap_reading *reading) {
  lap_builder *builder = reading->builder;
  lap_line_reader reader = {.reading = reading};
  lap_samples samples = {.builder = builder};
  lap_damage damage = {0};
  uint64_t line_count = 0, rounded_count = 0;
  const uint32_t thread = lap_only_thread(builder);
  for (lap_str line; lap_read_line(&reader, &line);) {
    if (is_comment(line = lap_str_trimmed(line))) continue;
    line_count++;
    int64_t weight;
    bool is_rounded;
    if (!take_weight(&line, &weight, &is_rounded)) {
      lap_note_damage(&damage, reader.line_offset, "a line does not end in a count");
      continue;
    }
    rounded_count += is_rounded;
    uint32_t stack = 0;
    while (line.size)
      stack = lap_call_stack(
          builder, stack,
          (lap_function){.name = lap_builder_string(builder, lap_str_take(&line, ';'))});
    if (weight)
      lap_samples_add(&samples,
                      (lap_weighted_sample){thread, stack, LAP_UNKNOWN_NS, weight, weight, 0});
  }
  lap_trace_drop_timeline(builder->trace, LAP_UNIT_COUNT);
  lap_samples_finish(&samples);
  lap_warn(&builder->trace->warnings, "rounded_weights", rounded_count,
           "A count with a fraction was rounded to a whole number.");
  lap_report_damage(&damage, line_count, &builder->trace->warnings, reading->name, reading->error);
  lap_lines_free(&reader.lines);
}

const lap_format lap_folded_format = {"a list of folded stacks", .starts = starts,
                                      .read = read_folded};
