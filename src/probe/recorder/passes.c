// Passes, copies and debug groups inside an encoder: their slots, and where they are split.
#include "probe/recorder/state.h"

static lap_string_id group_at(const lap_encoder *encoder, uint32_t depth) {
  return encoder->group_paths[LAP_MIN(depth, LAP_MOST_GROUP_DEPTH)];
}

void lap_group_push(lap_recorder *recorder, lap_encoder_id id, lap_string_id name) {
  lap_encoder *encoder = lap_encoder_of(recorder, id);
  if (!encoder) return;
  encoder->group_depth++;
  if (encoder->pass.is_open && encoder->draws.is_followed)
    lap_draws_push_group(recorder, encoder, name);
  if (encoder->group_depth > LAP_MOST_GROUP_DEPTH) return;
  encoder->group_paths[encoder->group_depth] =
      lap_name_group(&recorder->names, encoder->group_paths[encoder->group_depth - 1], name);
}

void lap_group_pop(lap_recorder *recorder, lap_encoder_id id) {
  lap_encoder *encoder = lap_encoder_of(recorder, id);
  if (!encoder || encoder->group_depth == (encoder->pass.is_open ? encoder->pass.outer_depth : 0))
    return;
  encoder->group_depth--;
  encoder->pass.least_depth = LAP_MIN(encoder->pass.least_depth, encoder->group_depth);
}

static lap_encoded_command *add_command(lap_encoder *encoder, lap_command_kind kind,
                                        lap_string_id label) {
  lap_encoded_command *encoded =
      encoder->commands.count < LAP_MOST_FRAME_ITEMS ? LAP_PUSH(encoder->commands) : NULL;
  if (!encoded) return NULL;
  encoded->slot = LAP_NO_SLOT;
  encoded->borrowed.source = 0;
  lap_command *command = &encoded->command;
  command->name = command->pass = command->group = 0;
  command->label = label;
  command->calls = 1;
  command->first_share = encoder->shares.count;
  command->share_count = 0;
  command->device = encoder->device;
  command->kind = kind;
  command->timing = LAP_UNTIMED_NO_SLOT;
  return encoded;
}

static lap_encoded_command *open_pass(lap_recorder *recorder, lap_encoder *encoder,
                                      lap_command_kind kind, lap_string_id label) {
  if (!encoder) return NULL;
  if (encoder->pass.is_open) lap_pass_end(recorder, encoder->id);
  lap_encoded_command *encoded = add_command(encoder, kind, label);
  if (!encoded) {
    encoder->lost_track = true;
    return NULL;
  }
  if (encoder->graph_serial) lap_graph_note(recorder, encoder, LAP_EVENT_PASS, 0);
  lap_open_pass *pass = &encoder->pass;
  pass->is_open = true;
  encoder->counts[LAP_COUNT_PASSES]++;
  encoder->untimed_copy_bytes = 0;
  pass->may_split = encoder->draws.is_followed = false;
  lap_pass_clues_begin(&pass->clues, &recorder->names, kind, label);
  pass->first_command = encoder->commands.count - 1;
  pass->outer_depth = encoder->group_depth;
  pass->shared_group = group_at(encoder, encoder->group_depth);
  pass->work_count = pass->pipeline = 0;
  return encoded;
}

lap_slot lap_pass_begin(lap_recorder *recorder, lap_encoder_id id, lap_command_kind kind,
                        lap_string_id label) {
  lap_encoder *encoder = lap_encoder_of(recorder, id);
  lap_encoded_command *encoded = open_pass(recorder, encoder, kind, label);
  if (!encoded) return LAP_NO_SLOT;
  lap_device *device = lap_device_of(recorder, encoder->device);
  device->wanted_slots++;
  if (!device->has_timestamps)
    encoded->command.timing = LAP_UNTIMED_NO_TIMER;
  else if (recorder->is_recording && !device->is_lost && !device->skips_frame)
    encoded->slot = lap_slots_take(recorder, encoder->device);
  recorder->splits.missed_turn |= encoder->splits && device->first_sets_frame == UINT32_MAX;
  encoder->pass.may_split =
      encoder->splits && kind == LAP_COMMAND_COMPUTE && encoded->slot != LAP_NO_SLOT;
  return encoded->slot;
}

void lap_pass_begin_borrowing(lap_recorder *recorder, lap_encoder_id id, lap_command_kind kind,
                              lap_string_id label, uint32_t source, int32_t begin_index,
                              int32_t end_index) {
  lap_encoded_command *encoded = open_pass(recorder, lap_encoder_of(recorder, id), kind, label);
  if (!encoded) return;
  encoded->command.timing = LAP_UNTIMED_OWN_QUERIES;
  encoded->borrowed = (lap_borrowed_queries){source, begin_index, end_index};
}

static lap_encoded_command *last_command(const lap_encoder *encoder) {
  return &encoder->commands.items[encoder->commands.count - 1];
}

void lap_pass_cancel(lap_recorder *recorder, lap_encoder_id id) {
  lap_encoder *encoder = lap_encoder_in_pass(recorder, id);
  if (!encoder) return;
  lap_slots_give_back(recorder, last_command(encoder)->slot, false);
  encoder->commands.count--;
  encoder->counts[LAP_COUNT_PASSES]--;
  while (encoder->events.count &&
         encoder->events.items[--encoder->events.count].type != LAP_EVENT_PASS)
    continue;
  encoder->pass.is_open = false;
}

bool lap_pass_needs_target(lap_recorder *recorder, lap_encoder_id id) {
  const lap_encoder *encoder = lap_encoder_in_pass(recorder, id);
  return encoder && !encoder->pass.clues.given_label;
}

void lap_pass_target(lap_recorder *recorder, lap_encoder_id id, lap_string_id label,
                     lap_string_id shape, unsigned facts) {
  lap_encoder *encoder = lap_encoder_in_pass(recorder, id);
  if (encoder) lap_pass_clues_target(&encoder->pass.clues, &recorder->names, label, shape, facts);
}

bool lap_pass_may_split(lap_recorder *recorder, lap_encoder_id id) {
  const lap_encoder *encoder = lap_encoder_in_pass(recorder, id);
  return encoder && encoder->pass.may_split;
}

void lap_pass_keep_whole(lap_recorder *recorder, lap_encoder_id id) {
  lap_encoder *encoder = lap_encoder_in_pass(recorder, id);
  if (encoder) encoder->pass.may_split = false;
}

// Groups pushed on a pass count as around it if they hold all of its work.
static void note_work(lap_encoder *encoder) {
  lap_open_pass *pass = &encoder->pass;
  if (pass->work_count++ == 0) pass->least_depth = encoder->group_depth;
  pass->shared_group = group_at(encoder, pass->least_depth);
}

void lap_pass_pipeline(lap_recorder *recorder, lap_encoder_id id, lap_string_id name) {
  lap_encoder *encoder = lap_encoder_in_pass(recorder, id);
  if (!encoder) return;
  const lap_command *command = &last_command(encoder)->command;
  encoder->pass.pipeline = name;
  if (command->kind == LAP_COMMAND_RENDER) note_work(encoder);
  if (command->kind == LAP_COMMAND_RENDER && encoder->graph_serial)
    lap_graph_note(recorder, encoder, LAP_EVENT_PIPELINE, name);
  lap_pass_clues_pipeline(&encoder->pass.clues, &recorder->names, name);
}

void lap_pass_workgroups(lap_recorder *recorder, lap_encoder_id id, uint32_t x, uint32_t y,
                         uint32_t z) {
  lap_encoder *encoder = lap_encoder_in_pass(recorder, id);
  if (encoder)
    memcpy(encoder->pass.workgroups, (uint32_t[]){x, y, z}, sizeof encoder->pass.workgroups);
}

// A model uses one kernel for many layers. So in a program whose frames are bursts, each size of a
// dispatch is a kind of its own, and at the detail `draw` so is each place. Otherwise this is 0.
static uint32_t kind_of_dispatch(lap_recorder *recorder, const lap_encoder *encoder) {
  lap_split_plan *plan = &recorder->splits;
  if (encoder->detail < LAP_DETAIL_DRAW && !lap_frames_are_bursts(recorder)) return 0;
  uint32_t kind = lap_names_hash(&recorder->names, encoder->pass.pipeline);
  for (int axis = 0; axis < 3; axis++) kind = lap_key_mix(kind, encoder->pass.workgroups[axis]);
  if (encoder->detail < LAP_DETAIL_DRAW) return kind;
  plan->dispatch_runs += kind != plan->dispatch_kind || !plan->dispatch_runs;
  plan->dispatch_kind = kind;
  return plan->dispatch_runs;
}

// The part that a dispatch belongs to. 0 stands for the pass's own name, which is not known yet.
static lap_string_id dispatch_name(lap_recorder *recorder, const lap_encoder *encoder) {
  const lap_string_id path = group_at(encoder, encoder->group_depth);
  return encoder->detail == LAP_DETAIL_GROUP
             ? path
             : lap_name_dispatch(&recorder->pass_names, &recorder->names, &encoder->pass.clues,
                                 path, encoder->pass.pipeline, kind_of_dispatch(recorder, encoder),
                                 recorder->splits.plan_count);
}

lap_slot lap_pass_add_piece(lap_recorder *recorder, lap_encoder *encoder) {
  const lap_command before = last_command(encoder)->command;
  const lap_slot slot =
      recorder->is_recording ? lap_slots_take(recorder, encoder->device) : LAP_NO_SLOT;
  lap_encoded_command *piece =
      slot == LAP_NO_SLOT ? NULL : add_command(encoder, before.kind, before.label);
  if (!piece) {
    lap_slots_give_back(recorder, slot, false);
    return LAP_NO_SLOT;
  }
  encoder->was_split = true;
  recorder->splits.pieces++;
  // In a frame capture, each dispatch is a command, and a render pass is one with all its draws.
  if (encoder->graph_serial && before.kind == LAP_COMMAND_COMPUTE)
    lap_graph_note(recorder, encoder, LAP_EVENT_PASS, 0);
  return piece->slot = slot;
}

lap_slot lap_pass_split(lap_recorder *recorder, lap_encoder *encoder) {
  const lap_slot slot = recorder->splits.pieces < LAP_MOST_FRAME_PIECES
                            ? lap_pass_add_piece(recorder, encoder)
                            : LAP_NO_SLOT;
  encoder->pass.may_split = slot != LAP_NO_SLOT;
  return slot;
}

static lap_slot add_dispatch(lap_recorder *recorder, lap_encoder *encoder) {
  note_work(encoder);
  if (encoder->detail == LAP_DETAIL_PASS) return LAP_NO_SLOT;

  lap_command *command = &last_command(encoder)->command;
  const lap_string_id name = dispatch_name(recorder, encoder);
  lap_slot slot = LAP_NO_SLOT;
  if (command->share_count) {
    lap_part *run = &encoder->shares.items[encoder->shares.count - 1];
    if (encoder->pass.may_split && (encoder->detail >= LAP_DETAIL_DISPATCH || run->name != name))
      slot = lap_pass_split(recorder, encoder);
    if (slot == LAP_NO_SLOT && run->name == name) {
      run->calls += encoder->detail >= LAP_DETAIL_DISPATCH;
      return LAP_NO_SLOT;
    }
    command = &last_command(encoder)->command;
  }
  lap_part *run = encoder->shares.count < LAP_MOST_FRAME_ITEMS ? LAP_PUSH(encoder->shares) : NULL;
  if (run) {
    run->name = name;
    run->calls = 1;
    command->share_count++;
  } else {
    encoder->lost_track = true;
  }
  return slot;
}

lap_slot lap_pass_dispatch(lap_recorder *recorder, lap_encoder_id id) {
  lap_encoder *encoder = lap_encoder_in_pass(recorder, id);
  if (!encoder) return LAP_NO_SLOT;
  encoder->counts[LAP_COUNT_DISPATCHES]++;
  const lap_slot slot = add_dispatch(recorder, encoder);
  if (encoder->graph_serial && encoder->pass.pipeline) {
    const bool stands_alone = encoder->pass.may_split && encoder->detail >= LAP_DETAIL_DISPATCH;
    const lap_string_id name = lap_name_in_groups(
        &recorder->names, group_at(encoder, encoder->group_depth), encoder->pass.pipeline);
    lap_graph_note(recorder, encoder, LAP_EVENT_PIPELINE, encoder->pass.pipeline);
    lap_graph_dispatch(recorder, encoder, stands_alone ? name : 0);
  }
  memset(encoder->pass.workgroups, 0, sizeof encoder->pass.workgroups);
  return slot;
}

void lap_pass_end(lap_recorder *recorder, lap_encoder_id id) {
  lap_encoder *encoder = lap_encoder_in_pass(recorder, id);
  if (!encoder) return;
  lap_open_pass *pass = &encoder->pass;
  lap_command *first = &encoder->commands.items[pass->first_command].command;
  const lap_string_id group = pass->shared_group;
  const lap_string_id pass_name = lap_name_pass(&recorder->pass_names, &recorder->names,
                                                &pass->clues, recorder->splits.plan_count);
  lap_string_id name = pass_name;
  if (group && encoder->detail == LAP_DETAIL_GROUP) name = group;
  if (group && encoder->detail >= LAP_DETAIL_DISPATCH)
    name = lap_name_in_groups(&recorder->names, group, pass_name);

  // One dispatch is the whole pass, so the label that the program chose for it stands.
  if (pass->work_count == 1 && first->share_count && first->label) {
    first->share_count = 0;
    encoder->shares.count--;
  }
  for (uint32_t i = first->first_share; i < encoder->shares.count; i++)
    if (!encoder->shares.items[i].name) encoder->shares.items[i].name = pass_name;
  for (uint32_t i = pass->first_command; i < encoder->commands.count; i++) {
    lap_command *command = &encoder->commands.items[i].command;
    command->name = name;
    command->pass = pass_name;
    command->group = group;
  }
  if (encoder->draws.is_followed)
    lap_draws_end_pass(
        recorder, encoder,
        lap_names_shown(
            &recorder->names,
            lap_name_in_groups(&recorder->names, group_at(encoder, pass->outer_depth), pass_name)));
  encoder->group_depth = pass->outer_depth;
  pass->is_open = false;
}

// ---- Copies ----

lap_slot lap_copy_begin(lap_recorder *recorder, lap_encoder_id id, lap_string_id target,
                        double bytes) {
  // Timing a run costs about as much as copying this.
  enum { LEAST_RUN_BYTES = 1 << 20 };
  lap_encoder *encoder = lap_encoder_of(recorder, id);
  if (!encoder || encoder->pass.is_open) return LAP_NO_SLOT;
  const lap_string_id name =
      lap_names_join(&recorder->names, LAP_WORD_COPY_TO, LAP_JOIN_WORDS, target);
  lap_encoded_command *run = encoder->commands.count ? last_command(encoder) : NULL;
  if (run && run->command.kind == LAP_COMMAND_COPY &&
      (run->command.name == name || bytes < LEAST_RUN_BYTES)) {
    run->copied_bytes += bytes;
    return LAP_NO_SLOT;
  }
  encoder->untimed_copy_bytes += bytes;
  lap_device *device = lap_device_of(recorder, encoder->device);
  if (encoder->untimed_copy_bytes < LEAST_RUN_BYTES || !device->has_timestamps ||
      !recorder->is_recording || device->is_lost || device->skips_frame)
    return LAP_NO_SLOT;
  device->wanted_slots++;
  const lap_slot slot = lap_slots_take(recorder, encoder->device);
  run = slot == LAP_NO_SLOT ? NULL : add_command(encoder, LAP_COMMAND_COPY, 0);
  if (!run) {
    lap_slots_give_back(recorder, slot, false);
    return LAP_NO_SLOT;
  }
  run->command.name = run->command.pass = name;
  run->copied_bytes = bytes;
  return run->slot = slot;
}
