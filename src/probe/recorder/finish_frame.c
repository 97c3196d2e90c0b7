// Turns a closed frame into a finished one, in order: timestamps become times, counters are folded
// out of names, and whole passes are divided among their dispatches.
#include "probe/recorder/state.h"

// A software GPU can run seconds behind, and its times are still worth having.
#define LONGEST_READBACK_NS (20 * LAP_SECOND_NS)
#define LONGEST_LOOKAHEAD_NS (3 * LAP_SECOND_NS)
enum { MOST_SPARE_FRAMES = 32 };

void lap_pending_frame_free(lap_pending_frame *pending) {
  if (!pending) return;
  lap_frame_free(&pending->frame);
  lap_drawing_free(&pending->drawing);
  free(pending);
}

// Whether the frame has the names that many before it had, so that it can teach nothing new.
static bool repeats_names(lap_recorder *recorder, const lap_frame *frame) {
  uint32_t hash = recorder->names.epoch;
  LAP_EACH (const lap_command, command, frame->commands)
    hash = (hash + command->name) * 0x9E3779B1U ^ command->pass;
  LAP_EACH (const lap_part, share, frame->shares) hash = (hash + share->name) * 0x9E3779B1U;
  if (hash != recorder->names_hash) recorder->name_repeats = 0;
  recorder->names_hash = hash;
  if (recorder->name_repeats == LAP_COUNTER_LOOKAHEAD_FRAMES) return true;
  recorder->name_repeats++;
  return false;
}

void lap_frames_observe_names(lap_recorder *recorder, lap_pending_frame *pending) {
  if (repeats_names(recorder, &pending->frame)) return;
  lap_counters *counters = &recorder->counters;
  const lap_strings *strings = &recorder->names.strings;
  LAP_EACH (const lap_command, command, pending->frame.commands) {
    lap_counters_observe(counters, strings, command->name);
    if (command->pass != command->name) lap_counters_observe(counters, strings, command->pass);
    if (command->group) lap_counters_observe(counters, strings, command->group);
  }
  LAP_EACH (const lap_drawn_pass, pass, pending->drawing.passes)
    lap_counters_observe(counters, strings, pass->name);
  LAP_EACH (const lap_part, share, pending->frame.shares)
    lap_counters_observe(counters, strings, share->name);
  pending->names_in_doubt = lap_counters_end_frame(counters);
}

static void fold_names(lap_recorder *recorder, lap_frame *frame) {
  lap_counters *counters = &recorder->counters;
  lap_strings *strings = &recorder->names.strings;
  if (!counters->has_counter) return;
  LAP_EACH (lap_command, command, frame->commands) {
    command->name = lap_counters_fold(counters, strings, command->name);
    command->pass = lap_counters_fold(counters, strings, command->pass);
    command->group = lap_counters_fold(counters, strings, command->group);
  }
  LAP_EACH (lap_part, share, frame->shares)
    share->name = lap_counters_fold(counters, strings, share->name);
}

static void time_command(lap_recorder *recorder, lap_pending_frame *pending, lap_command *command) {
  lap_device *device = lap_device_of(recorder, command->device);
  if (device->gives_lengths) {
    lap_length_settle(device, pending, command);
    return;
  }
  if (device->finishing_frame != pending->frame.index + 1) {
    device->finishing_frame = pending->frame.index + 1;
    lap_gpu_clock_begin_frame(&device->clock,
                              (lap_cpu_window){pending->frame.start_ns, pending->read_back_ns});
    // A tile-based GPU begins a frame while it finishes the one before.
    lap_cover_forget(&device->cover, device->clock.floor_ns);
  }
  if (!LAP_RESERVE(device->cover, device->cover.count + 1))
    command->timing = LAP_UNTIMED_LOST;
  else if (!lap_gpu_clock_convert(&device->clock, command))
    command->timing = LAP_UNTIMED_BAD_STAMP;
  else
    command->own_ns = lap_cover_add(&device->cover, command->begin_ns, command->end_ns);
  if (command->timing == LAP_TIMED) lap_frame_learn_offset(device, pending, command);
}

static lap_gpu_status time_commands(lap_recorder *recorder, lap_pending_frame *pending) {
  uint32_t seen = 0;     // a bit for each lap_timing
  bool gave_way = false; // to the program's own timer, which may span most of the frame
  LAP_EACH (lap_command, command, pending->frame.commands) {
    if (command->timing == LAP_TIMED) time_command(recorder, pending, command);
    seen |= 1U << command->timing;
    gave_way |= command->timing == LAP_UNTIMED_OWN_QUERIES &&
                lap_device_of(recorder, command->device)->gives_lengths;
  }
  if (pending->lost_track || seen & 1U << LAP_UNTIMED_NO_SLOT) return LAP_GPU_DROPPED;
  if (seen & (1U << LAP_UNTIMED_LOST | 1U << LAP_UNTIMED_DISJOINT)) return LAP_GPU_LOST;
  if (seen & 1U << LAP_UNTIMED_LATE) return LAP_GPU_LATE;
  return seen & 1U << LAP_TIMED && !gave_way ? LAP_GPU_COMPLETE : LAP_GPU_NONE;
}

// Merges runs of one name into `merged`, which may be `runs` or lie before it. Returns the count.
static uint32_t merge_runs(lap_recorder *recorder, const lap_part *runs, uint32_t run_count,
                           lap_part *merged) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < run_count; i++) {
    uint32_t *place = &recorder->share_places.items[runs[i].name];
    if (*place < count && merged[*place].name == runs[i].name) {
      merged[*place].calls += runs[i].calls;
    } else {
      *place = count;
      merged[count++] = runs[i];
    }
  }
  return count;
}

// Leaves the command with one name, or with shares from `parts` on. Returns how many it keeps.
static uint32_t divide_command(lap_recorder *recorder, const lap_frame *frame, lap_command *command,
                               lap_part *parts, uint32_t count) {
  const lap_strings *strings = &recorder->names.strings;
  const bool is_timed = command->timing == LAP_TIMED;
  if (count == 1) {
    command->name = parts->name;
    command->calls = parts->calls;
    if (frame->split && is_timed)
      lap_shares_learn(&recorder->shares, strings, command->pass,
                       (lap_part){parts->name, parts->calls, command->own_ns}, frame->index,
                       lap_share_memory(recorder, command->device));
    return 0;
  }
  if (!is_timed) return 0;
  return lap_shares_divide(&recorder->shares, strings, command->pass, parts, count, command->own_ns)
             ? count
             : 0;
}

static void divide_passes(lap_recorder *recorder, lap_frame *frame) {
  if (frame->shares.count == 0) return;
  const bool can_merge = LAP_RESERVE(recorder->share_places, recorder->names.strings.entries.count);
  uint32_t kept = 0;
  LAP_EACH (lap_command, command, frame->commands) {
    if (command->share_count == 0) continue;
    lap_part *parts = &frame->shares.items[kept];
    const uint32_t count = can_merge
                               ? merge_runs(recorder, &frame->shares.items[command->first_share],
                                            command->share_count, parts)
                               : 0;
    command->first_share = kept;
    command->share_count = count ? divide_command(recorder, frame, command, parts, count) : 0;
    kept += command->share_count;
  }
  frame->shares.count = kept;
}

// Leaves the names that the user sees, and lists what they were formerly.
static void unpair_names(lap_names *names, lap_frame *frame) {
  LAP_EACH (lap_command, command, frame->commands) {
    command->name = lap_names_unpair(names, command->name, &frame->renames);
    command->group = lap_names_unpair(names, command->group, &frame->renames);
    command->pass = lap_names_unpair(names, command->pass, &frame->renames);
  }
  LAP_EACH (lap_part, share, frame->shares)
    share->name = lap_names_unpair(names, share->name, &frame->renames);
}

// A frame's CPU parts are told apart by name alone.
static void keep_measures_apart(lap_names *names, lap_frame *frame) {
  LAP_EACH (lap_part, measure, frame->measures)
    LAP_EACH (const lap_part, callback, frame->cpu_parts)
      if (measure->name == callback->name)
        measure->name = lap_names_join(names, callback->name, LAP_JOIN_PATH, measure->name);
}

static bool is_ready(const lap_recorder *recorder, const lap_pending_frame *pending) {
  if (pending == recorder->open_frame) return false;
  if (recorder->has_given_up || recorder->now_ns < recorder->may_end_until_ns ||
      lap_recorder_pending_frames(recorder) > LAP_MOST_PENDING_FRAMES / 2)
    return true;
  const int64_t waited_ns = recorder->now_ns - pending->closed_ns;
  if (pending->awaited_stamps) return waited_ns > LONGEST_READBACK_NS;
  if (lap_causes_may_come(recorder, pending)) return false;
  const uint32_t frames_closed_since =
      recorder->frames_opened - pending->frame.index - 1 - (recorder->open_frame != NULL);
  return !pending->names_in_doubt || !recorder->is_recording ||
         frames_closed_since >= LAP_COUNTER_LOOKAHEAD_FRAMES || waited_ns > LONGEST_LOOKAHEAD_NS;
}

const lap_frame *lap_recorder_next_frame(lap_recorder *recorder) {
  lap_pending_frame *used = recorder->handed_out;
  recorder->handed_out = NULL;
  if (used && (recorder->spare_frames.count == MOST_SPARE_FRAMES ||
               !LAP_APPEND(recorder->spare_frames, used)))
    lap_pending_frame_free(used);

  lap_pending_frame *pending = lap_pending_frame_of(recorder, recorder->first_pending);
  if (!pending || !is_ready(recorder, pending)) return NULL;
  recorder->first_pending++;
  recorder->handed_out = pending;
  pending->frame.gpu_status = time_commands(recorder, pending);
  fold_names(recorder, &pending->frame);
  divide_passes(recorder, &pending->frame);
  unpair_names(&recorder->names, &pending->frame);
  lap_divide_render_passes(recorder, pending);
  keep_measures_apart(&recorder->names, &pending->frame);
  lap_frame_settle_length(recorder, pending);
  lap_causes_find(recorder, pending);
  if (recorder->graph.phase == LAP_GRAPH_WAITING && recorder->graph.frame == pending->frame.index)
    lap_graph_write(recorder, pending, true);
  return &pending->frame;
}

void lap_command_keep_names(lap_names *names, const lap_command *command) {
  lap_names_keep(names, command->name);
  lap_names_keep(names, command->pass);
  lap_names_keep(names, command->group);
  lap_names_keep(names, command->label);
}

static void keep_names_of(lap_names *names, const lap_frame *frame) {
  LAP_EACH (const lap_command, command, frame->commands) lap_command_keep_names(names, command);
  LAP_EACH (const lap_part, part, frame->shares) lap_names_keep(names, part->name);
  LAP_EACH (const lap_part, part, frame->cpu_parts) lap_names_keep(names, part->name);
  LAP_EACH (const lap_part, part, frame->measures) lap_names_keep(names, part->name);
  LAP_EACH (const lap_cpu_span, span, frame->spans) lap_names_keep(names, span->name);
  LAP_EACH (const lap_string_id, marker, frame->markers) lap_names_keep(names, *marker);
  LAP_EACH (const lap_cause, cause, frame->causes) lap_names_keep(names, cause->name);
  LAP_EACH (const lap_resource_group, group, frame->resources) lap_names_keep(names, group->label);
}

void lap_frames_keep_names(lap_recorder *recorder) {
  lap_names_keep(&recorder->names, recorder->callbacks.name);
  keep_names_of(&recorder->names, &recorder->callbacks.held);
  keep_names_of(&recorder->names, &recorder->callbacks.paused);
  for (uint32_t index = recorder->first_pending; index != recorder->frames_opened; index++) {
    const lap_pending_frame *pending = lap_pending_frame_of(recorder, index);
    keep_names_of(&recorder->names, &pending->frame);
    lap_drawing_keep_names(&recorder->names, &pending->drawing);
  }
}
