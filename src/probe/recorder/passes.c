// Passes and debug groups inside an encoder: their slots, their names, and where they are split.
#include "probe/recorder/state.h"

// A scene pass can use hundreds of pipelines. A few of them name it.
enum { MOST_RENDER_PIPELINES = 4 };

static lap_string_id group_at(const lap_encoder *encoder, uint32_t depth) {
  return encoder->group_paths[LAP_MIN(depth, LAP_MOST_GROUP_DEPTH)];
}

void lap_group_push(lap_recorder *recorder, lap_encoder_id id, lap_string_id name) {
  lap_encoder *encoder = lap_encoder_of(recorder, id);
  if (!encoder || ++encoder->group_depth > LAP_MOST_GROUP_DEPTH) return;
  encoder->group_paths[encoder->group_depth] = lap_names_join(
      &recorder->names, encoder->group_paths[encoder->group_depth - 1], LAP_JOIN_PATH, name);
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
  pass->may_split = pass->has_more_pipelines = false;
  pass->first_command = encoder->commands.count - 1;
  pass->outer_depth = encoder->group_depth;
  pass->shared_group = group_at(encoder, encoder->group_depth);
  pass->work_count = pass->pipeline = pass->pipeline_count = 0;
  return encoded;
}

lap_slot lap_pass_begin(lap_recorder *recorder, lap_encoder_id id, lap_command_kind kind,
                        lap_string_id label) {
  lap_encoder *encoder = lap_encoder_of(recorder, id);
  lap_encoded_command *encoded = open_pass(recorder, encoder, kind, label);
  if (!encoded) return LAP_NO_SLOT;
  const lap_device *device = lap_device_of(recorder, encoder->device);
  if (!device->has_timestamps)
    encoded->command.timing = LAP_UNTIMED_NO_TIMER;
  else if (recorder->is_recording && !device->is_lost)
    encoded->slot = lap_slots_take(recorder, encoder->device);
  recorder->missed_split |= encoder->splits && device->first_sets_frame == UINT32_MAX;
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

// NULL unless it has an open pass.
static lap_encoder *encoder_in_pass(const lap_recorder *recorder, lap_encoder_id id) {
  lap_encoder *encoder = lap_encoder_of(recorder, id);
  return encoder && encoder->pass.is_open ? encoder : NULL;
}

static lap_encoded_command *last_command(const lap_encoder *encoder) {
  return &encoder->commands.items[encoder->commands.count - 1];
}

void lap_pass_cancel(lap_recorder *recorder, lap_encoder_id id) {
  lap_encoder *encoder = encoder_in_pass(recorder, id);
  if (!encoder) return;
  lap_slots_give_back(recorder, last_command(encoder)->slot, false);
  encoder->commands.count--;
  while (encoder->events.count &&
         encoder->events.items[--encoder->events.count].type != LAP_EVENT_PASS)
    continue;
  encoder->pass.is_open = false;
}

bool lap_pass_may_split(lap_recorder *recorder, lap_encoder_id id) {
  const lap_encoder *encoder = encoder_in_pass(recorder, id);
  return encoder && encoder->pass.may_split;
}

void lap_pass_keep_whole(lap_recorder *recorder, lap_encoder_id id) {
  lap_encoder *encoder = encoder_in_pass(recorder, id);
  if (encoder) encoder->pass.may_split = false;
}

// Groups pushed on a pass count as around it if they hold all of its work.
static void note_work(lap_encoder *encoder) {
  lap_open_pass *pass = &encoder->pass;
  if (pass->work_count++ == 0) pass->least_depth = encoder->group_depth;
  pass->shared_group = group_at(encoder, pass->least_depth);
}

// A render pass keeps the pipelines of least hash, so that its name does not follow the draw order.
static void note_pipeline(const lap_names *names, lap_open_pass *pass, lap_command_kind kind) {
  for (uint32_t i = 0; i < pass->pipeline_count; i++)
    if (pass->pipelines[i] == pass->pipeline) return;
  if (pass->pipeline_count <
      (kind == LAP_COMMAND_RENDER ? MOST_RENDER_PIPELINES : LAP_MOST_PASS_PIPELINES)) {
    pass->pipelines[pass->pipeline_count++] = pass->pipeline;
    return;
  }
  pass->has_more_pipelines = true;
  if (kind != LAP_COMMAND_RENDER) return;
  lap_string_id *greatest = pass->pipelines;
  for (uint32_t i = 1; i < pass->pipeline_count; i++)
    if (lap_names_hash(names, pass->pipelines[i]) > lap_names_hash(names, *greatest))
      greatest = &pass->pipelines[i];
  if (lap_names_hash(names, pass->pipeline) < lap_names_hash(names, *greatest))
    *greatest = pass->pipeline;
}

void lap_pass_pipeline(lap_recorder *recorder, lap_encoder_id id, lap_string_id name) {
  lap_encoder *encoder = encoder_in_pass(recorder, id);
  if (!encoder) return;
  const lap_command *command = &last_command(encoder)->command;
  encoder->pass.pipeline = name;
  if (command->kind == LAP_COMMAND_RENDER) note_work(encoder);
  if (command->kind == LAP_COMMAND_RENDER && encoder->graph_serial)
    lap_graph_note(recorder, encoder, LAP_EVENT_PIPELINE, name);
  if (name && !command->label) note_pipeline(&recorder->names, &encoder->pass, command->kind);
}

// The part that a dispatch belongs to. 0 stands for the pass's own name, which is not known yet.
static lap_string_id dispatch_name(lap_names *names, const lap_encoder *encoder,
                                   lap_string_id label) {
  lap_string_id path = group_at(encoder, encoder->group_depth);
  if (encoder->detail == LAP_DETAIL_GROUP) return path;
  const lap_string_id pipeline = encoder->pass.pipeline ? encoder->pass.pipeline : LAP_WORD_UNNAMED;
  // Such a name says nothing, and would merge the dispatches of unrelated passes.
  if (pipeline == LAP_WORD_MAIN || pipeline == LAP_WORD_UNNAMED)
    path = lap_names_join(names, path, LAP_JOIN_PATH, label);
  return path ? lap_names_join(names, path, LAP_JOIN_PATH, pipeline) : pipeline;
}

static lap_slot split_pass(lap_recorder *recorder, lap_encoder *encoder) {
  const lap_slot slot =
      recorder->is_recording ? lap_slots_take(recorder, encoder->device) : LAP_NO_SLOT;
  lap_encoded_command *piece =
      slot == LAP_NO_SLOT
          ? NULL
          : add_command(encoder, LAP_COMMAND_COMPUTE, last_command(encoder)->command.label);
  if (!piece) {
    lap_slots_give_back(recorder, slot, false);
    encoder->pass.may_split = false;
    return LAP_NO_SLOT;
  }
  encoder->was_split = true;
  if (encoder->graph_serial) lap_graph_note(recorder, encoder, LAP_EVENT_PASS, 0);
  return piece->slot = slot;
}

static lap_slot add_dispatch(lap_recorder *recorder, lap_encoder *encoder) {
  note_work(encoder);
  if (encoder->detail == LAP_DETAIL_PASS) return LAP_NO_SLOT;

  lap_command *command = &last_command(encoder)->command;
  const lap_string_id name = dispatch_name(&recorder->names, encoder, command->label);
  lap_slot slot = LAP_NO_SLOT;
  if (command->share_count) {
    lap_part *run = &encoder->shares.items[encoder->shares.count - 1];
    if (encoder->pass.may_split && (encoder->detail == LAP_DETAIL_DISPATCH || run->name != name))
      slot = split_pass(recorder, encoder);
    if (slot == LAP_NO_SLOT && run->name == name) {
      run->calls += encoder->detail == LAP_DETAIL_DISPATCH;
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
  lap_encoder *encoder = encoder_in_pass(recorder, id);
  if (!encoder) return LAP_NO_SLOT;
  const lap_slot slot = add_dispatch(recorder, encoder);
  if (encoder->graph_serial && encoder->pass.pipeline) {
    const bool stands_alone = encoder->pass.may_split && encoder->detail == LAP_DETAIL_DISPATCH;
    const lap_string_id name =
        lap_names_join(&recorder->names, group_at(encoder, encoder->group_depth), LAP_JOIN_PATH,
                       encoder->pass.pipeline);
    lap_graph_note(recorder, encoder, LAP_EVENT_PIPELINE, encoder->pass.pipeline);
    lap_graph_note(recorder, encoder, LAP_EVENT_DISPATCH, stands_alone ? name : 0);
  }
  return slot;
}

static void sort_by_text(const lap_names *names, lap_string_id *ids, uint32_t count) {
  for (uint32_t sorted = 1; sorted < count; sorted++) {
    const lap_string_id id = ids[sorted];
    uint32_t at = sorted;
    for (; at > 0 && lap_str_compare(lap_strings_get(&names->strings, ids[at - 1]),
                                     lap_strings_get(&names->strings, id)) > 0;
         at--)
      ids[at] = ids[at - 1];
    ids[at] = id;
  }
}

static lap_string_id name_by_pipelines(lap_names *names, lap_open_pass *pass,
                                       lap_command_kind kind) {
  if (pass->pipeline_count == 0)
    return kind == LAP_COMMAND_RENDER ? LAP_WORD_RENDER_PASS : LAP_WORD_COMPUTE_PASS;
  if (kind == LAP_COMMAND_RENDER) sort_by_text(names, pass->pipelines, pass->pipeline_count);
  lap_string_id name = pass->pipelines[0];
  for (uint32_t i = 1; i < pass->pipeline_count; i++)
    name = lap_names_join(names, name, LAP_JOIN_LIST, pass->pipelines[i]);
  return pass->has_more_pipelines ? lap_names_join(names, name, LAP_JOIN_LIST, LAP_WORD_MORE)
                                  : name;
}

void lap_pass_end(lap_recorder *recorder, lap_encoder_id id) {
  lap_encoder *encoder = encoder_in_pass(recorder, id);
  if (!encoder) return;
  lap_open_pass *pass = &encoder->pass;
  lap_command *first = &encoder->commands.items[pass->first_command].command;
  const lap_string_id group = pass->shared_group;
  const lap_string_id pass_name =
      first->label ? first->label : name_by_pipelines(&recorder->names, pass, first->kind);
  lap_string_id name = pass_name;
  if (group && encoder->detail == LAP_DETAIL_GROUP) name = group;
  if (group && encoder->detail == LAP_DETAIL_DISPATCH)
    name = lap_names_join(&recorder->names, group, LAP_JOIN_PATH, pass_name);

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
  encoder->group_depth = pass->outer_depth;
  pass->is_open = false;
}
