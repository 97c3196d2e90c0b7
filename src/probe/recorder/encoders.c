// Encoders, from their begin to their submit or expiry. Commands belong to their encoder until it
// is submitted, and submission sets their order.
#include "probe/recorder/state.h"

// Nothing says that an encoder was dropped, so one that lingers is taken for dropped: after a long
// time, or after a few frames once such encoders hold much.
#define LONGEST_LINGER_NS (10 * LAP_SECOND_NS)
enum {
  LINGER_FRAMES_UNDER_PRESSURE = 3,
  MOST_LINGERING_ITEMS = LAP_SET_SLOTS / 2,
  GENERATIONS = (1 << 14) - 1
};

static lap_encoder *take_free_encoder(lap_recorder *recorder) {
  if (recorder->free_encoders.count)
    return &recorder->encoders
                .items[recorder->free_encoders.items[--recorder->free_encoders.count]];
  // The free list gets its room now, so that releasing an encoder cannot fail.
  if (recorder->encoders.count == LAP_MOST_ENCODERS ||
      !LAP_RESERVE(recorder->free_encoders, recorder->encoders.count + 1))
    return NULL;
  return LAP_PUSH(recorder->encoders);
}

lap_encoder_id lap_encoder_begin(lap_recorder *recorder, lap_device_id device) {
  lap_encoder *encoder = recorder->is_recording && lap_device_of(recorder, device)
                             ? take_free_encoder(recorder)
                             : NULL;
  if (!encoder) return 0;
  encoder->generation = encoder->generation % GENERATIONS + 1;
  encoder->id = encoder->generation << LAP_ENCODER_INDEX_BITS |
                (uint32_t)(encoder - recorder->encoders.items);
  encoder->device = device;
  encoder->detail = recorder->detail;
  encoder->graph_serial = lap_graph_is_listening(recorder) ? recorder->graph.serial : 0;
  encoder->splits = lap_splits_now(recorder) && recorder->detail != LAP_DETAIL_PASS;
  encoder->was_split = encoder->has_copies = encoder->lost_track = encoder->pass.is_open = false;
  encoder->begun_frame = recorder->frames_opened;
  encoder->begun_ns = recorder->now_ns;
  encoder->group_depth = encoder->events.count = encoder->commands.count = encoder->shares.count =
      0;
  encoder->drawing.draws.count = encoder->drawing.passes.count = 0;
  memset(encoder->counts, 0, sizeof encoder->counts);
  encoder->untimed_copy_bytes = 0;
  return encoder->id;
}

void lap_encoder_copies(lap_recorder *recorder, lap_encoder_id id) {
  lap_encoder *encoder = lap_encoder_of(recorder, id);
  if (encoder) encoder->has_copies = true;
}

static void release(lap_recorder *recorder, lap_encoder *encoder) {
  recorder->free_encoders.items[recorder->free_encoders.count++] = encoder->id % LAP_MOST_ENCODERS;
  encoder->id = 0;
}

static void drop(lap_recorder *recorder, lap_encoder *encoder, bool may_be_submitted) {
  LAP_EACH (const lap_encoded_command, encoded, encoder->commands)
    lap_slots_give_back(recorder, encoded->slot, may_be_submitted);
  release(recorder, encoder);
}

void lap_encoder_discard(lap_recorder *recorder, lap_encoder_id id) {
  lap_encoder *encoder = lap_encoder_of(recorder, id);
  if (encoder) drop(recorder, encoder, false);
}

static bool lingers(const lap_recorder *recorder, const lap_encoder *encoder) {
  return encoder->id &&
         recorder->frames_opened - encoder->begun_frame >= LINGER_FRAMES_UNDER_PRESSURE;
}

void lap_encoders_expire(lap_recorder *recorder) {
  if (recorder->free_encoders.count == recorder->encoders.count) return;
  uint32_t lingering_items = 0;
  LAP_EACH (const lap_encoder, encoder, recorder->encoders) {
    if (lingers(recorder, encoder)) lingering_items += 1 + encoder->commands.count;
  }
  LAP_EACH (lap_encoder, encoder, recorder->encoders) {
    if (!encoder->id) continue;
    if (lap_device_of(recorder, encoder->device)->is_lost ||
        recorder->now_ns - encoder->begun_ns > LONGEST_LINGER_NS ||
        (lingering_items > MOST_LINGERING_ITEMS && lingers(recorder, encoder)))
      drop(recorder, encoder, true);
  }
}

void lap_submit_begin(lap_recorder *recorder, lap_device_id device, int64_t now_ns) {
  recorder->now_ns = now_ns;
  recorder->submit_device = lap_device_of(recorder, device) ? device : 0;
  recorder->borrowings.count = 0;
  recorder->boundaries.submit_is_placed = false;
  // An engine may submit empty encoders in ticks that it skips, so there the encoders decide.
  if (recorder->is_recording && recorder->submit_device && !recorder->callbacks.tick_count)
    lap_boundaries_submit(recorder);
}

static void place_submit(lap_recorder *recorder) {
  if (!recorder->boundaries.submit_is_placed && recorder->submit_device)
    lap_boundaries_submit(recorder);
}

static void note_submit_time(lap_pending_frame *pending, int64_t now_ns) {
  if (!pending->frame.commands.count) pending->first_submit_ns = now_ns;
  if (pending->last_submit_ns != now_ns)
    pending->last_submit_command = pending->frame.commands.count;
  pending->last_submit_ns = now_ns;
}

// An expired encoder came after all, and has overwritten slots that others had been given since.
static void distrust_reused_slots(lap_recorder *recorder) {
  LAP_EACH (lap_query_set *, set, recorder->sets) {
    if ((*set)->has_strays && (*set)->device == recorder->submit_device)
      lap_readback_abandon_slots(recorder, *set);
  }
}

static bool make_room(lap_frame *frame, const lap_encoder *encoder) {
  const uint32_t commands = frame->commands.count + encoder->commands.count;
  const uint32_t shares = frame->shares.count + encoder->shares.count;
  return LAP_MAX(commands, shares) <= LAP_MOST_FRAME_ITEMS &&
         LAP_RESERVE(frame->commands, commands) && LAP_RESERVE(frame->shares, shares);
}

static void move_commands(lap_recorder *recorder, const lap_encoder *encoder, lap_frame *frame) {
  LAP_EACH (const lap_encoded_command, encoded, encoder->commands) {
    const lap_command_place place = {frame->index, frame->commands.count++};
    lap_command *command = &frame->commands.items[place.command];
    *command = encoded->command;
    command->first_share += frame->shares.count;
    if (command->kind == LAP_COMMAND_COPY && frame->causes.count < LAP_MOST_FRAME_CAUSES / 2)
      (void)LAP_APPEND(frame->causes,
                       (lap_cause){LAP_CAUSE_COPY, LAP_IN_PASS, command->name,
                                   .start_ns = frame->start_ns, .bytes = encoded->copied_bytes});
    if (encoded->slot != LAP_NO_SLOT)
      lap_readback_expect(recorder, encoded->slot, place);
    else if (encoded->borrowed.source &&
             !LAP_APPEND(recorder->borrowings, (lap_borrowing){encoded->borrowed, place}))
      recorder->open_frame->lost_track = true;
  }
  LAP_EACH (const lap_part, share, encoder->shares)
    frame->shares.items[frame->shares.count++] = *share;
  frame->split |= encoder->was_split;
}

void lap_submit_encoder(lap_recorder *recorder, lap_encoder_id id) {
  lap_encoder *encoder = lap_encoder_of(recorder, id);
  if (!encoder) {
    if (id) distrust_reused_slots(recorder);
    if (recorder->is_recording) place_submit(recorder);
    if (!recorder->open_frame) return;
    recorder->open_frame->lost_track = true;
    lap_graph_submit(recorder, NULL, &recorder->open_frame->frame);
    return;
  }
  // After a stop, what was encoded before it gets a partial frame of its own.
  if (encoder->commands.count || encoder->has_copies || encoder->lost_track) place_submit(recorder);
  lap_pending_frame *pending = recorder->open_frame;
  lap_pass_end(recorder, id);
  const bool is_valid = encoder->device == recorder->submit_device &&
                        !lap_device_of(recorder, encoder->device)->is_lost;
  if (pending && is_valid && make_room(&pending->frame, encoder)) {
    pending->lost_track |= encoder->lost_track;
    lap_graph_submit(recorder, encoder, &pending->frame);
    if (encoder->commands.count) note_submit_time(pending, recorder->now_ns);
    lap_drawing_move(&pending->drawing, &encoder->drawing, pending->frame.commands.count);
    move_commands(recorder, encoder, &pending->frame);
    lap_counts_move(recorder, encoder->counts);
    release(recorder, encoder);
  } else {
    if (pending) pending->lost_track = true;
    drop(recorder, encoder, false);
  }
}

bool lap_submit_end(lap_recorder *recorder) {
  if (recorder->borrowings.count) lap_readback_borrow(recorder);
  if (!recorder->is_recording && recorder->open_frame) {
    lap_boundaries_close(recorder, recorder->now_ns, LAP_END_NO_FRAME);
    recorder->needs_service = true;
  }
  return recorder->needs_service;
}

void lap_encoders_keep_names(lap_recorder *recorder) {
  lap_names *names = &recorder->names;
  LAP_EACH (const lap_encoder, encoder, recorder->encoders) {
    if (!encoder->id) continue;
    for (uint32_t depth = 0; depth <= LAP_MIN(encoder->group_depth, LAP_MOST_GROUP_DEPTH); depth++)
      lap_names_keep(names, encoder->group_paths[depth]);
    for (uint32_t depth = 0; depth <= LAP_MOST_GROUP_DEPTH; depth++)
      lap_names_keep(names, encoder->draws.group_paths[depth]);
    lap_drawing_keep_names(names, &encoder->drawing);
    lap_pass_clues_keep_names(&encoder->pass.clues, names);
    lap_names_keep(names, encoder->pass.pipeline);
    lap_names_keep(names, encoder->pass.shared_group);
    LAP_EACH (const lap_encoded_command, encoded, encoder->commands)
      lap_command_keep_names(names, &encoded->command);
    LAP_EACH (const lap_part, share, encoder->shares) lap_names_keep(names, share->name);
  }
}
