// Reads a `frame` row.
#include "analysis/frames/log_reader.h"
#include "capture/format.h"

// A duration past this is taken for damage.
#define LONGEST_TIME_NS (86400 * LAP_SECOND_NS)

int64_t lap_log_duration_ns(lap_json_value number, int scale) {
  const int64_t ns = lap_json_scaled(number, scale, -1);
  return ns < 0 || ns > LONGEST_TIME_NS ? LAP_UNKNOWN_NS : ns;
}

static uint32_t calls_of(lap_json_value number) {
  const int64_t calls = lap_json_scaled(number, 0, 1);
  return calls < 0 || calls > INT32_MAX ? 1 : (uint32_t)calls;
}

void lap_log_add_part(lap_log_reader *reader, lap_part_run *run, lap_part part) {
  lap_parts *parts = &reader->table->parts;
  if (part.duration_ns == LAP_UNKNOWN_NS) return;
  if (!LAP_RESERVE(reader->part_places, part.name + 1) || !LAP_RESERVE(*parts, parts->count + 1)) {
    reader->is_out_of_memory = true;
    return;
  }
  uint32_t *place = &reader->part_places.items[part.name];
  if (*place - run->first < run->count && parts->items[*place].name == part.name) {
    lap_part *known = &parts->items[*place];
    known->calls += part.calls;
    known->duration_ns = LAP_MIN(known->duration_ns + part.duration_ns, LONGEST_TIME_NS);
  } else {
    parts->items[ *place = parts->count++] = part;
    run->count++;
  }
}

typedef struct {
  lap_json_value name, pass, group, calls, own_ns, untimed, shares;
} command_members;

static command_members members_of(lap_json_value command) {
  command_members found = {0};
  lap_json_iterator members = lap_json_members(command);
  for (lap_json_value key, value; lap_json_next_member(&members, &key, &value);) {
    if (lap_json_is(key, "name"))
      found.name = value;
    else if (lap_json_is(key, "own_ns"))
      found.own_ns = value;
    else if (lap_json_is(key, "pass"))
      found.pass = value;
    else if (lap_json_is(key, "group"))
      found.group = value;
    else if (lap_json_is(key, "calls"))
      found.calls = value;
    else if (lap_json_is(key, "untimed"))
      found.untimed = value;
    else if (lap_json_is(key, "shares"))
      found.shares = value;
  }
  return found;
}

static void add_named(lap_log_reader *reader, lap_table_frame *frame, lap_json_value name,
                      uint32_t calls, lap_json_value own_ns) {
  lap_log_add_part(reader, &frame->parts[LAP_SIDE_GPU],
                   (lap_part){lap_log_intern(reader, name), calls, lap_log_duration_ns(own_ns, 0)});
}

static void read_command(lap_log_reader *reader, lap_table_frame *frame, lap_json_value row) {
  const command_members command = members_of(row);
  frame->has_gpu_work = true;
  frame->bad_stamps += lap_json_is(command.untimed, lap_timing_names[LAP_UNTIMED_BAD_STAMP]);
  frame->own_query_passes +=
      lap_json_is(command.untimed, lap_timing_names[LAP_UNTIMED_OWN_QUERIES]);
  if (reader->detail == LAP_DETAIL_GROUP && command.group.type) {
    add_named(reader, frame, command.group, 1, command.own_ns);
  } else if (reader->detail != LAP_DETAIL_DISPATCH) {
    add_named(reader, frame, command.pass.type ? command.pass : command.name, 1, command.own_ns);
  } else if (command.shares.type != LAP_JSON_ARRAY) {
    add_named(reader, frame, command.name, calls_of(command.calls), command.own_ns);
  } else {
    frame->has_estimates = true;
    lap_json_iterator shares = lap_json_items(command.shares);
    for (lap_json_value item; lap_json_next_item(&shares, &item);) {
      const command_members share = members_of(item);
      add_named(reader, frame, share.name, calls_of(share.calls), share.own_ns);
    }
  }
}

static void read_gpu(lap_log_reader *reader, lap_table_frame *frame, lap_json_value gpu) {
  frame->parts[LAP_SIDE_GPU] = (lap_part_run){.first = reader->table->parts.count};
  lap_json_iterator members = lap_json_members(gpu);
  for (lap_json_value key, value; lap_json_next_member(&members, &key, &value);) {
    if (lap_json_is(key, "busy_ms")) frame->total_ns[LAP_SIDE_GPU] = lap_log_duration_ns(value, 6);
    for (lap_gpu_status status = 0; lap_json_is(key, "status") && status < LAP_GPU_STATUS_COUNT;
         status++)
      if (lap_json_is(value, lap_gpu_status_names[status])) frame->gpu_status = status;
    if (!lap_json_is(key, "commands")) continue;
    lap_json_iterator commands = lap_json_items(value);
    for (lap_json_value command; lap_json_next_item(&commands, &command);)
      read_command(reader, frame, command);
  }
  if (frame->gpu_status != LAP_GPU_COMPLETE) frame->total_ns[LAP_SIDE_GPU] = LAP_UNKNOWN_NS;
}

static void read_cpu(lap_log_reader *reader, lap_table_frame *frame, lap_json_value cpu) {
  frame->parts[LAP_SIDE_CPU] = (lap_part_run){.first = reader->table->parts.count};
  lap_json_iterator members = lap_json_members(cpu);
  for (lap_json_value key, value; lap_json_next_member(&members, &key, &value);)
    lap_log_add_part(reader, &frame->parts[LAP_SIDE_CPU],
                     (lap_part){lap_log_intern(reader, key), calls_of(lap_json_get(value, "calls")),
                                lap_log_duration_ns(lap_json_get(value, "ms"), 6)});
}

static void read_markers(lap_log_reader *reader, lap_table_frame *frame, lap_json_value markers) {
  lap_frame_table *table = reader->table;
  frame->markers = (lap_part_run){.first = table->markers.count};
  lap_json_iterator items = lap_json_items(markers);
  for (lap_json_value item; lap_json_next_item(&items, &item);) {
    const lap_string_id name =
        lap_json_is(item, LAP_OVER_BUDGET_MARKER) ? 0 : lap_log_intern(reader, item);
    if (name) reader->is_out_of_memory |= !LAP_APPEND(table->markers, name);
  }
  frame->markers.count = table->markers.count - frame->markers.first;
}

bool lap_log_real(lap_json_value number, double *real) {
  const int64_t millionths = lap_json_scaled(number, 6, INT64_MIN);
  const int64_t whole = lap_json_scaled(number, 0, INT64_MIN);
  *real = millionths == INT64_MIN ? (double)whole : (double)millionths / 1e6;
  return whole != INT64_MIN;
}

static void add_counter(lap_log_reader *reader, lap_table_frame *frame, lap_json_value name,
                        lap_json_value number) {
  lap_counter counter;
  if (!lap_log_real(number, &counter.value)) return;
  counter.name = lap_log_intern(reader, name);
  if (LAP_APPEND(reader->table->counters, counter))
    frame->counters.count++;
  else
    reader->is_out_of_memory = true;
}

static void read_counters(lap_log_reader *reader, lap_table_frame *frame, lap_json_value counters) {
  lap_json_iterator members = lap_json_members(counters);
  for (lap_json_value key, value; lap_json_next_member(&members, &key, &value);)
    add_counter(reader, frame, key, value);
}

int64_t lap_log_moment_ns(lap_json_value usec) {
  const int64_t ns = lap_json_scaled(usec, 3, LAP_UNKNOWN_NS);
  return ns < -INT64_MAX / 2 || ns > INT64_MAX / 2 - LONGEST_TIME_NS ? LAP_UNKNOWN_NS : ns;
}

int64_t lap_log_budget_ns(const lap_log_reader *reader, int64_t own_ns) {
  return own_ns > 0                  ? own_ns
         : reader->run_budget_ns > 0 ? reader->run_budget_ns
                                     : LAP_DEFAULT_BUDGET_NS;
}

typedef struct {
  lap_string_id name;
  int64_t thread, start_ns, end_ns;
} scope;

// The pairs are the same in most frames, and finding them is quadratic, so a sample is enough.
static void find_nestings(lap_log_reader *reader, lap_json_value spans) {
  enum { SAMPLE_PERIOD = 61, MOST_SCOPES = 256, MOST_NESTINGS = 4096 };
  lap_frame_table *table = reader->table;
  table->has_scope_starts = true;
  if (table->frames.count >= SAMPLE_PERIOD && table->frames.count % SAMPLE_PERIOD) return;
  scope scopes[MOST_SCOPES];
  size_t count = 0;
  lap_json_iterator items = lap_json_items(spans);
  for (lap_json_value span; count < MOST_SCOPES && lap_json_next_item(&items, &span);) {
    const int64_t start_ns = lap_json_scaled(lap_json_get(span, "start_ns"), 0, 0) / 2 * 2;
    scopes[count++] = (scope){
        lap_log_intern(reader, lap_json_get(span, "name")),
        lap_json_scaled(lap_json_get(span, "thread"), 0, 0), start_ns / 2,
        start_ns / 2 + LAP_MAX(lap_log_duration_ns(lap_json_get(span, "duration_ns"), 0), 0) / 2};
  }
  for (const scope *outer = scopes; outer < scopes + count; outer++)
    for (const scope *inner = scopes; inner < scopes + count; inner++)
      if (outer->thread == inner->thread && outer->name != inner->name &&
          outer->start_ns <= inner->start_ns && inner->end_ns <= outer->end_ns &&
          table->nestings.count < MOST_NESTINGS &&
          !lap_is_nested(&table->nestings, outer->name, inner->name))
        reader->is_out_of_memory |=
            !LAP_APPEND(table->nestings, (lap_nesting){outer->name, inner->name});
}

void lap_log_read_frame(lap_log_reader *reader, lap_json_value row) {
  lap_frame_table *table = reader->table;
  lap_table_frame frame = {.engine_frame = LAP_UNKNOWN_NS,
                           .start_ns = LAP_UNKNOWN_NS,
                           .frame_ns = LAP_UNKNOWN_NS,
                           .total_ns = {LAP_UNKNOWN_NS, LAP_UNKNOWN_NS},
                           .counters.first = table->counters.count};
  lap_json_value passes = {0}, spans = {0};
  int64_t segment_id = 0;
  int64_t end_ns = LAP_UNKNOWN_NS;
  lap_json_iterator members = lap_json_members(row);
  for (lap_json_value key, value; lap_json_next_member(&members, &key, &value);) {
    if (lap_json_is(key, "segment"))
      segment_id = lap_log_segment_id(reader, value);
    else if (lap_json_is(key, "engine_frame"))
      frame.engine_frame = lap_json_scaled(value, 0, LAP_UNKNOWN_NS);
    else if (lap_json_is(key, "start_usec"))
      frame.start_ns = lap_log_moment_ns(value);
    else if (lap_json_is(key, "end_usec"))
      end_ns = lap_log_moment_ns(value);
    else if (lap_json_is(key, "frame_ms"))
      frame.frame_ns = lap_log_duration_ns(value, 6);
    else if (lap_json_is(key, "budget_ms"))
      frame.budget_ns = lap_log_duration_ns(value, 6);
    else if (lap_json_is(key, "cpu_ms"))
      frame.total_ns[LAP_SIDE_CPU] = lap_log_duration_ns(value, 6);
    else if (lap_json_is(key, "partial"))
      frame.partial = lap_json_is_true(value);
    else if (lap_json_is(key, "split"))
      frame.split = lap_json_is_true(value);
    else if (lap_json_is(key, "source"))
      frame.is_burst = lap_json_is(value, lap_frame_source_names[LAP_FRAME_BURST]);
    else if (lap_json_is(key, "cpu"))
      read_cpu(reader, &frame, value);
    else if (lap_json_is(key, "gpu"))
      read_gpu(reader, &frame, value);
    else if (lap_json_is(key, "markers"))
      read_markers(reader, &frame, value);
    else if (lap_json_is(key, "counters"))
      read_counters(reader, &frame, value);
    else if (lap_json_is(key, "still_count") && lap_json_scaled(value, 0, 0) > 0)
      add_counter(reader, &frame, key, value);
    else if (lap_json_is(key, "render_passes"))
      passes = value;
    else if (lap_json_is(key, "spans"))
      spans = value;
  }
  if (spans.type && frame.total_ns[LAP_SIDE_CPU] == LAP_UNKNOWN_NS) find_nestings(reader, spans);
  const bool has_ends = frame.start_ns != LAP_UNKNOWN_NS && end_ns >= frame.start_ns &&
                        end_ns - frame.start_ns <= LONGEST_TIME_NS;
  if (frame.frame_ns == LAP_UNKNOWN_NS && has_ends) frame.frame_ns = end_ns - frame.start_ns;
  if (frame.frame_ns == LAP_UNKNOWN_NS) {
    lap_warn(&table->warnings, "frames_without_time", 1,
             "Frame rows with no usable frame_ms were skipped. The first is line %llu.",
             (unsigned long long)reader->lines.line_number);
    return;
  }
  frame.budget_ns = lap_log_budget_ns(reader, frame.budget_ns);
  frame.segment = lap_log_segment_index(reader, segment_id);
  reader->is_out_of_memory |= !LAP_APPEND(table->frames, frame);
  if (!reader->is_out_of_memory) lap_log_read_observations(reader, frame.segment, passes);
}
