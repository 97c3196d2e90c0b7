// The panel's graph of frame time: the longest frame of each column, and its largest cause. A
// report knows the usual frame, so it can name smaller causes than this does.
#include "probe/panel/panel_data.h"

enum { SPIKE_COLOUR = 8, WITHIN_BUDGET_COLOUR = 3 };

static void keep_larger(lap_cause *largest, lap_cause cause, int64_t least_ns) {
  if (cause.duration_ns > LAP_MAX(largest->duration_ns, least_ns)) *largest = cause;
}

// Callbacks and passes run in every frame, so they must take half of this one to be its cause.
static lap_cause largest_cause(const lap_frame *frame, int64_t frame_ns) {
  lap_cause largest = {.kind = LAP_CAUSE_UNEXPLAINED};
  int64_t explained_ns = 0;
  LAP_EACH (const lap_cause, cause, frame->causes) {
    lap_cause sum = *cause;
    LAP_EACH (const lap_cause, other, frame->causes)
      if (other != cause && other->kind == sum.kind && other->name == sum.name)
        sum.duration_ns += other->duration_ns;
    keep_larger(&largest, sum, frame_ns >> 2);
    if (cause->site == LAP_IN_CALLBACK) explained_ns += cause->duration_ns;
  }
  LAP_EACH (const lap_part, part, frame->cpu_parts)
    keep_larger(&largest,
                (lap_cause){LAP_CAUSE_SCRIPT, .name = part->name,
                            .duration_ns = part->duration_ns - explained_ns},
                frame_ns >> 1);
  LAP_EACH (const lap_command, command, frame->commands)
    if (command->timing == LAP_TIMED)
      keep_larger(&largest,
                  (lap_cause){LAP_CAUSE_GPU, .name = command->name, .duration_ns = command->own_ns},
                  frame_ns >> 1);
  return largest;
}

void lap_live_note_length(lap_live_column *column, const lap_frame *frame,
                          const lap_strings *strings) {
  const int64_t frame_ns = frame->end_ns - frame->start_ns - frame->idle_ns;
  if (frame->partial || lap_ns_to_ms(frame_ns) <= column->longest_ms) return;
  column->longest_ms = lap_ns_to_ms(frame_ns);
  lap_text_clear(&column->cause);
  if (frame_ns <= LAP_DEFAULT_BUDGET_NS) return;
  const lap_cause cause = largest_cause(frame, frame_ns);
  lap_put_cause(&column->cause, &cause, strings);
  if (!cause.duration_ns) lap_text_put(&column->cause, ": try gpulap record");
}

void lap_live_put_longest(const lap_live *live, lap_json_writer *json, uint32_t last,
                          uint32_t count) {
  const lap_live_column *longest = NULL;
  for (uint32_t index = last; index && last - index < count; index--) {
    const lap_live_column *column = &live->columns[index % LAP_LIVE_COLUMNS];
    if (column->index == index && column->longest_ms > (longest ? longest->longest_ms : 0))
      longest = column;
  }
  lap_json_open_object(json, "frame");
  lap_json_put_string(json, "title", "longest frame");
  lap_json_put_double(json, "ms", longest ? longest->longest_ms : 0, 4);
  lap_json_open_array(json, "segments");
  if (longest)
    lap_live_put_segment(json, longest->cause.size ? longest->cause.data : "on time",
                         longest->longest_ms,
                         longest->cause.size ? SPIKE_COLOUR : WITHIN_BUDGET_COLOUR);
  lap_json_close_array(json);
  lap_json_close_object(json);
}
