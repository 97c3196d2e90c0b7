// The text of `perf script`. A sample is a heading, and then its frames from the innermost:
//
//   COMMAND PID/TID [CPU] SECONDS: PERIOD EVENT:
//           ADDRESS SYMBOL+OFFSET (LIBRARY)
//
// Most parts of the heading are optional. Without call graphs, the one frame follows on its line.
#include "base/decimal.h"
#include "base/words.h"
#include "engine/import/contents.h"
#include "engine/import/profiles/samples.h"

typedef struct {
  lap_str command, process, thread, event, rest;
  int64_t time_ns, period; // the period is 0 if it is not given
} heading;

typedef struct {
  lap_builder *builder;
  lap_samples samples;
  LAP_ARRAY(lap_function) frames; // of the open sample
  lap_weighted_sample open;
  bool is_open, has_event, is_timed;
  uint32_t event;
  uint64_t other_events;
} parsing;

static bool has_only(lap_str word, const char *characters) {
  for (size_t i = 0; i < word.size; i++)
    if (!word.data[i] || !strchr(characters, word.data[i])) return false;
  return word.size;
}

static lap_str without_last(lap_str word) {
  return (lap_str){word.data, word.size - 1};
}

static bool is_id(lap_str word) {
  return has_only(word, "0123456789/-");
}

// A command can hold spaces, so the heading is read outward from the first word that ends in ':'
// and follows a number.
static bool parse_heading(lap_str line, heading *out) {
  *out = (heading){.time_ns = LAP_UNKNOWN_NS, .rest = line};
  lap_str word = {0}, before = {0};
  do {
    before = word;
    word = lap_str_take_word(&out->rest);
    if (!word.size) return false;
  } while (!lap_str_ends_with(word, ":") ||
           !(has_only(before, "0123456789/-[]") || has_only(word, "0123456789.:")));
  lap_str front = {line.data, (size_t)(word.data - line.data)};
  if (lap_str_contains(word, ".") && lap_decimal_parse(without_last(word), 9, &out->time_ns)) {
    lap_str rest = out->rest;
    word = lap_str_take_word(&rest);
    if (has_only(word, "0123456789") && word.size < 12 &&
        lap_decimal_parse(word, 0, &out->period)) {
      out->rest = rest;
      word = lap_str_take_word(&rest);
    }
    if (lap_str_ends_with(word, ":")) out->rest = rest;
  }
  if (lap_str_ends_with(word, ":")) out->event = without_last(word);
  lap_str ids = lap_str_take_last_word(&front);
  if (out->time_ns == LAP_UNKNOWN_NS) { // then a period comes before the event
    lap_str shorter = front;
    if (has_only(lap_str_take_last_word(&shorter), "0123456789/-[]") && shorter.size &&
        lap_decimal_parse(ids, 0, &out->period))
      ids = lap_str_take_last_word(&front);
  }
  if (lap_str_starts_with(ids, "[")) ids = lap_str_take_last_word(&front);
  if (!is_id(ids)) return false;
  out->command = front;
  out->process = lap_str_take(&ids, '/');
  out->thread = ids.size ? ids : out->process;
  return true;
}

static bool parse_frame(lap_str line, lap_str *symbol, lap_str *library) {
  if (!has_only(lap_str_take_word(&line), "0123456789abcdef")) return false;
  *library = LAP_STR("");
  size_t at = line.size;
  for (size_t depth = 0; lap_str_ends_with(line, ")") && at--;) {
    depth += line.data[at] == ')';
    if (line.data[at] != '(' || --depth) continue;
    if (at && line.data[at - 1] != ' ') break;
    *library = without_last(lap_str_from(line, at + 1));
    line = lap_str_trimmed((lap_str){line.data, at});
    break;
  }
  for (at = line.size; at && line.data[at - 1] != '+';) at--;
  if (at && lap_str_starts_with(lap_str_from(line, at), "0x")) line.size = at - 1;
  *symbol = line.size ? line : LAP_STR("[unknown]");
  return true;
}

static bool starts(lap_head head) {
  lap_str rest = head.bytes, line, symbol, library;
  do line = lap_str_trimmed(lap_take_line(&rest));
  while (rest.size && (!line.size || *line.data == '#'));
  heading first;
  if (head.is_binary || lap_str_contains(head.bytes, "# tracer:") || !parse_heading(line, &first))
    return false;
  return (first.time_ns != LAP_UNKNOWN_NS && first.event.size) ||
         parse_frame(first.rest.size ? first.rest : lap_take_line(&rest), &symbol, &library);
}

static bool add_frame(parsing *work, lap_str line) {
  lap_str symbol, library;
  if (!parse_frame(line, &symbol, &library)) return false;
  if (!work->is_open) return true;
  const lap_function function = {.name = lap_builder_string(work->builder, symbol),
                                 .file = lap_builder_string(work->builder, library)};
  if (work->frames.count < work->frames.capacity ||
      lap_builder_charge(work->builder, 2 * sizeof function * work->frames.count))
    lap_builder_check(work->builder, LAP_APPEND(work->frames, function));
  return true;
}

static void close_sample(parsing *work) {
  while (work->frames.count)
    work->open.stack =
        lap_call_stack(work->builder, work->open.stack, work->frames.items[--work->frames.count]);
  if (work->is_open) lap_samples_add(&work->samples, work->open);
  work->is_open = false;
}

// Periods of different events do not add up, so only the first event is read. The period of a clock
// is nanoseconds.
static void open_sample(parsing *work, const heading *head) {
  lap_builder *builder = work->builder;
  const uint32_t event = lap_builder_string(builder, head->event);
  if (!work->has_event) {
    work->has_event = true;
    work->event = event;
    work->is_timed = head->period && (lap_str_starts_with(head->event, "cpu-clock") ||
                                      lap_str_starts_with(head->event, "task-clock"));
    if (!work->is_timed || head->time_ns == LAP_UNKNOWN_NS)
      lap_trace_drop_timeline(builder->trace, work->is_timed ? LAP_UNIT_NS : LAP_UNIT_COUNT);
  }
  work->is_open = event == work->event;
  work->other_events += !work->is_open;
  if (!work->is_open) return;
  const uint32_t process_id = lap_builder_string(builder, head->process);
  const uint32_t thread =
      lap_builder_thread(builder, process_id, lap_builder_string(builder, head->thread));
  const uint32_t name = lap_builder_string(builder, head->command);
  lap_builder_name_thread(builder, thread, lap_str_equal(head->process, head->thread) ? name : 0,
                          name);
  work->open = (lap_weighted_sample){.thread = thread,
                                     .start_ns = work->is_timed ? head->time_ns : LAP_UNKNOWN_NS,
                                     .weight = head->period ? head->period : !work->is_timed};
  add_frame(work, head->rest);
}

static void read_perf_script(const lap_reading *reading) {
  lap_builder *builder = reading->builder;
  parsing work = {.builder = builder, .samples.builder = builder};
  lap_line_reader reader = {.reading = reading};
  lap_damage damage = {0};
  uint64_t line_count = 0;
  for (lap_str line; lap_read_line(&reader, &line);) {
    heading head;
    if (!lap_str_trimmed(line).size || *line.data == '#') continue;
    line_count++;
    if (*line.data != '\t' && parse_heading(line, &head)) {
      close_sample(&work);
      open_sample(&work, &head);
    } else if (!lap_is_space(*line.data)) {
      close_sample(&work);
      lap_note_damage(&damage, reader.line_offset, "a line is neither a sample nor a frame");
    } else {
      add_frame(&work, line); // any other indented line is a source line, or registers
    }
  }
  close_sample(&work);
  lap_samples_finish(&work.samples);
  lap_warnings *warnings = &builder->trace->warnings;
  lap_warn(warnings, "unread_perf_events", work.other_events,
           "Only samples of the event %.*s were read, and another event's were skipped.",
           LAP_STR_ARGS(lap_texts_get(&builder->trace->strings, work.event)));
  lap_report_damage(&damage, line_count, warnings, reading->name, reading->error);
  LAP_RELEASE(work.frames);
  lap_lines_free(&reader.lines);
}

const lap_format lap_perf_script_format = {"the output of perf script", .starts = starts,
                                           .read = read_perf_script};
