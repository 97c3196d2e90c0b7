#include "capture/packed/packed.h"

// Limits far above real use, which keep a damaged stream from overflowing a sum or filling memory.
#define MOST_TIME_NS (INT64_C(1) << 60)
#define MOST_DURATION_NS (INT64_C(1) << 46)
enum { MOST_STRING_IDS = 1 << 22, MOST_ITEMS = 1 << 17 };

// After any fault `damaged` stays set and every read gives 0.
typedef struct {
  lap_str rest;
  bool damaged;
} reader;

static uint64_t read_up_to(reader *in, uint64_t most) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64 && in->rest.size && !in->damaged; shift += 7) {
    const unsigned char byte = (unsigned char)*in->rest.data++;
    in->rest.size--;
    value |= (uint64_t)(byte & 0x7F) << shift;
    if (byte >= 0x80) continue;
    if (value <= most) return value;
    break;
  }
  in->damaged = true;
  return 0;
}

static uint32_t read_u32(reader *in) {
  return (uint32_t)read_up_to(in, UINT32_MAX);
}

static uint32_t read_below(reader *in, uint32_t limit) {
  return (uint32_t)read_up_to(in, limit - 1);
}

static int64_t read_duration_ns(reader *in) {
  return (int64_t)read_up_to(in, MOST_DURATION_NS - 1);
}

static int64_t read_time_ns(reader *in, int64_t base_ns) {
  const uint64_t folded = read_up_to(in, 4 * MOST_TIME_NS);
  const int64_t time_ns = base_ns + (folded & 1 ? ~(int64_t)(folded >> 1) : (int64_t)(folded >> 1));
  in->damaged |= time_ns > MOST_TIME_NS || time_ns < -MOST_TIME_NS;
  return in->damaged ? 0 : time_ns;
}

bool lap_unpacker_set_string(lap_unpacker *unpacker, lap_string_id id, lap_str text) {
  lap_strings *strings = &unpacker->strings;
  char *copy = id && LAP_RESERVE(strings->entries, id + 1) ? malloc(text.size + 1) : NULL;
  if (!copy) return false;
  memcpy(copy, text.data, text.size);
  copy[text.size] = '\0';
  strings->entries.count = LAP_MAX(strings->entries.count, id + 1);
  free(strings->entries.items[id].text);
  strings->entries.items[id] = (lap_string_entry){
      .text = copy, .size = (uint32_t)text.size, .serial = ++strings->last_serial};
  return true;
}

static void read_string(reader *in, lap_unpacker *unpacker) {
  const lap_string_id id = read_below(in, MOST_STRING_IDS);
  const uint32_t size = read_u32(in);
  in->damaged = in->damaged || size > in->rest.size ||
                !lap_unpacker_set_string(unpacker, id, (lap_str){in->rest.data, size});
  if (!in->damaged) in->rest = (lap_str){in->rest.data + size, in->rest.size - size};
}

// Returns how many parts it added.
static uint32_t read_parts(reader *in, lap_parts *parts) {
  const uint32_t count = read_below(in, MOST_ITEMS - parts->count);
  for (uint32_t i = 0; i < count && !in->damaged; i++) {
    lap_part part;
    part.name = read_u32(in);
    part.calls = read_u32(in);
    part.duration_ns = read_duration_ns(in);
    in->damaged |= !LAP_APPEND(*parts, part);
  }
  return count;
}

static void read_names(reader *in, lap_command *command) {
  command->name = read_u32(in);
  command->pass = read_u32(in);
  command->group = read_u32(in);
  command->label = read_u32(in);
  command->calls = read_u32(in);
  command->device = read_u32(in);
  command->kind = (lap_command_kind)read_below(in, LAP_COMMAND_KIND_COUNT);
}

// The frame's array still holds the previous frame's commands, whose names may carry over.
static void read_commands(reader *in, lap_frame *frame, uint32_t previous_count) {
  const uint32_t count = read_below(in, MOST_ITEMS);
  int64_t previous_end_ns = 0;
  for (uint32_t place = 0; place < count && !in->damaged; place++) {
    const uint32_t flags = read_below(in, 2 * LAP_PACKED_LENGTH_ONLY);
    lap_command *command = LAP_PUSH(frame->commands);
    if (!command || (flags & LAP_PACKED_TIMING_MASK) >= LAP_TIMING_COUNT ||
        (place >= previous_count && !(flags & LAP_PACKED_NEW_NAMES))) {
      in->damaged = true;
      return;
    }
    if (flags & LAP_PACKED_NEW_NAMES) read_names(in, command);
    command->timing = (lap_timing)(flags & LAP_PACKED_TIMING_MASK);
    if (flags & LAP_PACKED_LENGTH_ONLY) {
      command->begin_ns = command->end_ns = LAP_UNKNOWN_NS;
      command->own_ns = read_duration_ns(in);
    } else if (command->timing == LAP_TIMED) {
      command->begin_ns = read_time_ns(in, previous_end_ns);
      command->own_ns = read_duration_ns(in);
      command->end_ns = previous_end_ns = command->begin_ns + command->own_ns;
      if (flags & LAP_PACKED_OVERLAPPED) command->own_ns = read_duration_ns(in);
    }
    command->first_share = frame->shares.count;
    command->share_count = flags & LAP_PACKED_HAS_SHARES ? read_parts(in, &frame->shares) : 0;
  }
}

static void read_frame(reader *in, lap_frame *frame) {
  const uint32_t previous_count = frame->commands.count;
  lap_frame_clear(frame);
  frame->engine_frame = frame->index = read_u32(in);
  frame->recorder_ns = LAP_UNKNOWN_NS;
  frame->submits = read_u32(in);
  frame->source = (lap_frame_source)read_below(in, LAP_FRAME_SOURCE_COUNT);
  frame->detail = (lap_detail)read_below(in, LAP_DETAIL_COUNT);
  frame->gpu_status = (lap_gpu_status)read_below(in, LAP_GPU_STATUS_COUNT);
  frame->partial = read_below(in, 2);
  frame->split = read_below(in, 2);
  frame->start_ns = read_time_ns(in, 0);
  frame->end_ns = frame->start_ns + (int64_t)read_up_to(in, MOST_TIME_NS);
  read_parts(in, &frame->cpu_parts);
  read_commands(in, frame, previous_count);
}

static void read_times(reader *in, lap_frame *frame) {
  if (!in->rest.size || *in->rest.data != LAP_PACKED_TIMES) return;
  read_u32(in);
  for (uint32_t left = read_below(in, MOST_ITEMS); left && !in->damaged; left--) {
    lap_submit_time submit = {.began_ns = read_time_ns(in, frame->start_ns)};
    submit.command_count = read_below(in, MOST_ITEMS);
    in->damaged |= !LAP_APPEND(frame->submit_times, submit);
  }
  for (uint32_t left = read_below(in, MOST_ITEMS); left && !in->damaged; left--) {
    lap_cpu_span span = {.name = read_u32(in), .thread = LAP_SCRIPT_THREAD};
    span.start_ns = read_time_ns(in, frame->start_ns);
    span.duration_ns = read_duration_ns(in);
    in->damaged |= !LAP_APPEND(frame->spans, span);
  }
}

static void read_notes(reader *in, lap_frame *frame) {
  if (!in->rest.size || *in->rest.data != LAP_PACKED_NOTES) return;
  read_u32(in);
  frame->cut_off = read_below(in, 2);
  frame->idle_ns = read_duration_ns(in);
  frame->latency_ns = read_duration_ns(in);
  frame->run_ns = read_duration_ns(in);
  read_parts(in, &frame->measures);
  for (uint32_t left = read_below(in, MOST_ITEMS); left && !in->damaged; left--) {
    const lap_string_id marker = read_u32(in);
    in->damaged |= !LAP_APPEND(frame->markers, marker);
  }
  for (uint32_t left = read_below(in, MOST_ITEMS); left && !in->damaged; left--) {
    lap_rename rename = {.name = read_u32(in)};
    rename.former = read_u32(in);
    in->damaged |= !LAP_APPEND(frame->renames, rename);
  }
}

static double read_amount(reader *in) {
  return (double)(int64_t)read_up_to(in, MOST_TIME_NS);
}

static void read_evidence(reader *in, lap_frame *frame) {
  if (!in->rest.size || *in->rest.data != LAP_PACKED_EVIDENCE) return;
  read_u32(in);
  frame->count_kinds = read_below(in, LAP_COUNT_KINDS + 1);
  for (uint32_t kind = 0; kind < frame->count_kinds; kind++) frame->counts[kind] = read_amount(in);
  for (uint32_t left = read_below(in, LAP_MOST_FRAME_CAUSES + 1); left && !in->damaged; left--) {
    lap_cause cause = {.kind = (lap_cause_kind)read_below(in, LAP_CAUSE_KIND_COUNT)};
    cause.site = (lap_cause_site)read_below(in, LAP_CAUSE_SITE_COUNT);
    cause.name = read_u32(in);
    cause.place = read_u32(in);
    cause.others = read_u32(in);
    cause.start_ns = read_time_ns(in, frame->start_ns);
    cause.duration_ns = read_duration_ns(in);
    cause.bytes = read_amount(in);
    in->damaged |= !LAP_APPEND(frame->causes, cause);
  }
  for (uint32_t left = read_below(in, MOST_ITEMS); left && !in->damaged; left--) {
    lap_resource_group group = {.label = read_u32(in)};
    const lap_memory_kind kind = read_below(in, LAP_MEMORY_KIND_COUNT);
    group.is_texture = kind == LAP_MEMORY_TEXTURE;
    group.is_heap = kind == LAP_MEMORY_HEAP;
    group.count = read_u32(in);
    group.bytes = read_amount(in);
    in->damaged |= !LAP_APPEND(frame->resources, group);
  }
}

static void read_draws(reader *in, lap_frame *frame) {
  if (!in->rest.size || *in->rest.data != LAP_PACKED_DRAWS) return;
  read_u32(in);
  for (uint32_t share = 0; share < frame->shares.count && !in->damaged; share++)
    in->damaged |= !lap_share_set_triangles(frame, share, read_amount(in));
  for (uint32_t left = read_below(in, MOST_ITEMS); left && !in->damaged; left--) {
    lap_dear_draw draw;
    uint32_t *const fields[] = {&draw.part,       &draw.label,    &draw.number,
                                &draw.pass_draws, &draw.vertices, &draw.instances};
    for (size_t i = 0; i < LAP_COUNT_OF(fields); i++) *fields[i] = read_u32(in);
    draw.triangles = read_amount(in);
    draw.mean_ns = read_duration_ns(in);
    draw.busy_ns = read_duration_ns(in);
    in->damaged |= !LAP_APPEND(frame->draws.dearest, draw);
  }
  for (uint32_t left = read_below(in, MOST_ITEMS); left && !in->damaged; left--) {
    lap_pass_note note = {.pass = read_u32(in)};
    note.kind = (lap_pass_note_kind)read_below(in, LAP_NOTE_KIND_COUNT);
    note.whole_ns = read_duration_ns(in);
    note.pieces_ns = read_duration_ns(in);
    in->damaged |= !LAP_APPEND(frame->draws.notes, note);
  }
}

static void read_clock_sync(reader *in, lap_clock_sync *sync) {
  sync->device = read_u32(in);
  sync->from_ns = read_time_ns(in, 0);
  sync->to_ns = read_time_ns(in, 0);
  sync->offset_ns = read_time_ns(in, 0);
  sync->uncertainty_ns = read_time_ns(in, 0);
  sync->drift = (double)read_time_ns(in, 0) * LAP_PACKED_DRIFT_UNIT;
  sync->drift_uncertainty = (double)read_time_ns(in, 0) * LAP_PACKED_DRIFT_UNIT;
}

static void read_clock(reader *in, lap_clock_facts *clock) {
  clock->device = read_u32(in);
  clock->resets = read_u32(in);
  clock->wrong_rate = read_below(in, 2);
  clock->origin_ticks = read_up_to(in, UINT64_MAX);
  clock->step_ns = read_duration_ns(in);
}

lap_packed_record lap_unpack(lap_unpacker *unpacker, lap_str *chunk) {
  reader in = {.rest = *chunk};
  lap_packed_record record = LAP_PACKED_STRING;
  while (record == LAP_PACKED_STRING && !in.damaged) {
    if (in.rest.size == 0) {
      record = LAP_PACKED_END;
      break;
    }
    record = (lap_packed_record)read_below(&in, LAP_PACKED_DAMAGED);
    switch (record) {
    case LAP_PACKED_STRING: read_string(&in, unpacker); break;
    case LAP_PACKED_FRAME:
      read_frame(&in, &unpacker->frame);
      read_times(&in, &unpacker->frame);
      read_notes(&in, &unpacker->frame);
      read_evidence(&in, &unpacker->frame);
      read_draws(&in, &unpacker->frame);
      unpacker->frame.gpu_names = unpacker->frame.cpu_names = &unpacker->strings;
      break;
    case LAP_PACKED_CLOCK_SYNC: read_clock_sync(&in, &unpacker->sync); break;
    case LAP_PACKED_CLOCK: read_clock(&in, &unpacker->clock); break;
    default: in.damaged = true;
    }
  }
  *chunk = in.rest;
  return in.damaged ? LAP_PACKED_DAMAGED : record;
}

void lap_unpacker_free(lap_unpacker *unpacker) {
  lap_strings_free(&unpacker->strings);
  lap_frame_free(&unpacker->frame);
}
