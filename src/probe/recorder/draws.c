// Follows the draws of an open pass, and chooses where to cut it.
//
// A pass has a budget of pieces. If its runs of one pipeline fit, each is a piece. Besides, pieces
// are cut so that all are expected to cost the same. A piece that turns out dear is therefore cut
// finer the next time, until its dear draw stands alone. Where there are too many runs, a few are
// cut out at random, which shows what a draw of each pipeline costs.
#include "probe/recorder/state.h"

enum {
  FIRST_BUDGET = 32,
  LEAST_BUDGET = 16,
  FRAME_BUDGET = 256,
  // Beyond its budget, a pass's pieces double in size after this many cuts.
  CUTS_A_DOUBLING = 8,
  MOST_DOUBLINGS = 16,
  MOST_GROUP_PARTS = 128,
};

// From 0 to below 1.
static float next_random(lap_draw_costs *costs) {
  costs->random = costs->random * 1664525U + 1013904223U;
  return (float)(costs->random >> 8) / (1 << 24);
}

// A label may hold the frame's number.
static uint32_t hash_without_digits(lap_str text) {
  uint32_t hash = 0;
  for (size_t i = 0; i < text.size; i++)
    if (!lap_is_digit(text.data[i])) hash = hash * 31 + (unsigned char)text.data[i];
  return hash;
}

// A pass's name is known only at its end, so it goes by its label or target, and by its turn.
static uint32_t key_of_pass(lap_recorder *recorder, const lap_pass_clues *clues) {
  const uint32_t key =
      clues->given_label
          ? lap_key_mix(0, hash_without_digits(
                               lap_strings_get(&recorder->names.strings, clues->given_label)))
          : lap_key_mix(lap_names_hash(&recorder->names, clues->target), clues->target_facts);
  lap_pass_cost *namesakes = lap_keyed_take(&recorder->draw_costs.passes, key);
  if (!namesakes) return key;
  if (namesakes->frame != recorder->splits.plan_count) namesakes->turns = 0;
  namesakes->frame = recorder->splits.plan_count;
  return lap_key_mix(key, ++namesakes->turns);
}

// The pieces should add less than half to the pass, and the passes share the frame's budget.
static void plan_pieces(lap_draw_costs *costs, lap_open_draws *open, const lap_pass_cost *pass) {
  open->cuts = 0;
  open->is_sample = false;
  open->budget = FIRST_BUDGET;
  open->unit_ns = open->usual_ns = 1;
  open->cuts_runs = true;
  if (!pass->lessons) return;
  const float affordable =
      LAP_MIN(pass->whole_ns / (2 * pass->piece_ns + 1), FRAME_BUDGET * pass->share_of_frame);
  open->budget = (uint32_t)LAP_MAX(affordable, LEAST_BUDGET);
  open->cuts_runs = 4 * pass->runs <= 3 * open->budget;
  open->samples_a_part = (float)open->budget / 8 / (float)LAP_MAX(pass->parts, 1);
  const float spare = (float)(open->budget - (open->cuts_runs ? pass->runs : open->budget / 4));
  open->usual_ns = pass->draws_ns / (float)LAP_MAX(pass->draws, 1) + 1;
  open->unit_ns = 1.5F * open->usual_ns * (float)pass->draws / spare;
  open->piece_ns = next_random(costs) * open->unit_ns;
}

bool lap_pass_follows_draws(lap_recorder *recorder, lap_encoder_id id) {
  lap_encoder *encoder = lap_encoder_in_pass(recorder, id);
  if (!encoder || encoder->detail != LAP_DETAIL_DRAW) return encoder && encoder->graph_serial;
  lap_open_draws *open = &encoder->draws;
  open->key = key_of_pass(recorder, &encoder->pass.clues);
  lap_pass_cost *pass = lap_keyed_take(&recorder->draw_costs.passes, open->key);
  if (!pass) return false;
  const lap_encoded_command *first = &encoder->commands.items[encoder->pass.first_command];
  if (first->command.timing == LAP_UNTIMED_OWN_QUERIES)
    pass->whole_reason = LAP_NOTE_OWN_TIMESTAMPS;
  else if (pass->whole_reason == LAP_NOTE_OWN_TIMESTAMPS)
    pass->whole_reason = LAP_NOTE_NONE;
  open->is_followed = true;
  open->ignores_groups = pass->ignores_groups;
  open->serial = ++recorder->draw_costs.serial;
  open->first_draw = encoder->drawing.draws.count;
  open->runs = open->parts = open->part = 0;
  open->piece_ns = 0;
  // A pass with at most one draw has nothing to divide.
  encoder->pass.may_split = encoder->splits && first->slot != LAP_NO_SLOT && !pass->whole_reason &&
                            pass->draws != 1 && recorder->splits.pieces < LAP_MOST_FRAME_PIECES;
  if (encoder->pass.may_split) plan_pieces(&recorder->draw_costs, open, pass);
  return true;
}

void lap_pass_leave_whole(lap_recorder *recorder, lap_encoder_id id, lap_pass_note_kind reason) {
  lap_encoder *encoder = lap_encoder_in_pass(recorder, id);
  if (!encoder || !encoder->draws.is_followed) return;
  encoder->pass.may_split = false;
  lap_pass_cost *pass = lap_keyed_find(&recorder->draw_costs.passes, encoder->draws.key);
  if (pass) pass->whole_reason = reason;
}

static uint32_t depth_in_pass(const lap_encoder *encoder) {
  return LAP_MIN(encoder->group_depth - encoder->pass.outer_depth, LAP_MOST_GROUP_DEPTH);
}

void lap_draws_push_group(lap_recorder *recorder, lap_encoder *encoder, lap_string_id name) {
  lap_string_id *path = &encoder->draws.group_paths[depth_in_pass(encoder)];
  *path = lap_names_shown(&recorder->names, lap_name_group(&recorder->names, path[-1], name));
}

uint32_t lap_draws_key_of_part(const lap_recorder *recorder, uint32_t pass_key,
                               lap_string_id part) {
  return lap_key_mix(pass_key, lap_names_hash(&recorder->names, part));
}

// Gives a draw its key. Equal draws of one pass are told apart by their order. Only a split frame
// adds records, since a program may have new draws in every frame.
static const lap_draw_cost *identify(lap_draw_costs *costs, const lap_encoder *encoder,
                                     uint32_t *key) {
  for (;;) {
    lap_draw_cost *cost = encoder->pass.may_split ? lap_keyed_take(&costs->draws, *key)
                                                  : lap_keyed_find(&costs->draws, *key);
    if (!cost) return NULL;
    if (cost->serial != encoder->draws.serial) {
      cost->serial = encoder->draws.serial;
      cost->repeats = 0;
      return cost;
    }
    *key = lap_key_mix(*key, ++cost->repeats);
  }
}

static bool starts_piece(lap_draw_costs *costs, lap_open_draws *open, const lap_part_cost *part,
                         const lap_draw_cost *cost, bool starts_run) {
  const uint32_t doublings =
      open->cuts < open->budget ? 0 : (open->cuts - open->budget) / CUTS_A_DOUBLING + 1;
  const float cost_ns = cost && cost->is_known ? cost->latest_ns
                        : part->all.draws > 0  ? lap_fading_mean_ns(&part->all)
                                               : open->usual_ns;
  const bool is_sample =
      (part->draws == 1 && !(part->typical.draws > 0) && doublings <= MOST_DOUBLINGS / 2) ||
      (!open->cuts_runs && !doublings &&
       next_random(costs) * (float)part->former_draws < open->samples_a_part);
  open->piece_ns += cost_ns;
  if (doublings > MOST_DOUBLINGS) return false;
  const bool ends_run = starts_run && (open->is_sample || (open->cuts_runs && !doublings));
  if (open->cuts && !is_sample && !ends_run &&
      open->piece_ns <= open->unit_ns * (float)(1U << doublings))
    return false;
  if (open->cuts) open->piece_ns = cost_ns;
  open->cuts++;
  open->is_sample = is_sample;
  return true;
}

static lap_slot add_draw(lap_recorder *recorder, lap_encoder *encoder, const lap_draw *draw,
                         lap_string_id pipeline) {
  lap_draw_costs *costs = &recorder->draw_costs;
  lap_open_draws *open = &encoder->draws;
  const lap_string_id groups = open->group_paths[depth_in_pass(encoder)];
  const lap_string_id name =
      lap_names_join(&recorder->names, open->ignores_groups ? 0 : groups, LAP_JOIN_PATH, pipeline);
  const uint32_t part_key = lap_draws_key_of_part(recorder, open->key, name);
  lap_part_cost *part = lap_keyed_take(&costs->parts, part_key);
  lap_drawn *drawn = part && encoder->drawing.draws.count < LAP_MOST_FRAME_DRAWS
                         ? LAP_PUSH(encoder->drawing.draws)
                         : NULL;
  if (!drawn) return LAP_NO_SLOT;
  *drawn = (lap_drawn){.key = lap_key_mix(lap_key_mix(part_key, draw->identity), draw->vertices),
                       .part = name,
                       .label = open->ignores_groups && groups ? groups : draw->label,
                       .calls = draw->calls,
                       .vertices = draw->vertices,
                       .instances = draw->instances,
                       .triangles = (float)draw->triangles};
  if (part->serial != open->serial) {
    part->serial = open->serial;
    part->former_draws = part->draws;
    part->draws = 0;
    open->parts++;
  }
  part->draws++;
  const bool starts_run = name != open->part;
  open->runs += starts_run;
  open->part = name;
  const lap_draw_cost *cost = identify(costs, encoder, &drawn->key);
  if (!encoder->pass.may_split || draw->stays_in_piece ||
      !starts_piece(costs, open, part, cost, starts_run))
    return LAP_NO_SLOT;
  const lap_slot slot = lap_pass_split(recorder, encoder);
  drawn->starts_piece = slot != LAP_NO_SLOT;
  return slot;
}

lap_slot lap_pass_draw(lap_recorder *recorder, lap_encoder_id id, const lap_draw *draw) {
  lap_encoder *encoder = lap_encoder_in_pass(recorder, id);
  if (!encoder) return LAP_NO_SLOT;
  const lap_string_id given = draw->bundle ? draw->bundle : encoder->pass.pipeline;
  const lap_string_id pipeline =
      given ? lap_names_shown(&recorder->names, given) : LAP_WORD_UNNAMED;
  if (encoder->graph_serial) lap_graph_draw(recorder, encoder, pipeline, draw);
  return encoder->draws.is_followed ? add_draw(recorder, encoder, draw, pipeline) : LAP_NO_SLOT;
}

lap_slot lap_pass_empty_piece(lap_recorder *recorder, lap_encoder_id id) {
  lap_encoder *encoder = lap_encoder_in_pass(recorder, id);
  if (!encoder) return LAP_NO_SLOT;
  const lap_slot slot = lap_pass_add_piece(recorder, encoder);
  encoder->lost_track |= slot == LAP_NO_SLOT;
  return slot;
}

lap_string_id lap_recorder_bundle_name(lap_recorder *recorder, lap_string_id label) {
  return lap_names_join(&recorder->names, LAP_WORD_BUNDLE, LAP_JOIN_WORDS,
                        lap_name_meaning(&recorder->names, label));
}

void lap_draws_end_pass(lap_recorder *recorder, lap_encoder *encoder, lap_string_id name) {
  lap_open_draws *open = &encoder->draws;
  const uint32_t first_command = encoder->pass.first_command;
  const lap_drawn_pass drawn = {open->key,        name,
                                first_command,    encoder->commands.count - first_command,
                                open->first_draw, encoder->drawing.draws.count - open->first_draw};
  lap_pass_cost *pass = lap_keyed_find(&recorder->draw_costs.passes, open->key);
  if (pass) {
    pass->draws = LAP_MAX(drawn.draw_count, 1);
    pass->runs = open->runs;
    pass->parts = open->parts;
    pass->ignores_groups |= open->parts > MOST_GROUP_PARTS;
  }
  if (drawn.draw_count) (void)LAP_APPEND(encoder->drawing.passes, drawn);
}

void lap_drawing_move(lap_drawing *to, const lap_drawing *from, uint32_t first_command) {
  const uint32_t draw_count = to->draws.count + from->draws.count;
  if (!from->passes.count || draw_count > LAP_MOST_FRAME_DRAWS ||
      !LAP_RESERVE(to->draws, draw_count))
    return;
  LAP_EACH (const lap_drawn_pass, pass, from->passes) {
    lap_drawn_pass moved = *pass;
    moved.first_command += first_command;
    moved.first_draw += to->draws.count;
    (void)LAP_APPEND(to->passes, moved);
  }
  memcpy(to->draws.items + to->draws.count, from->draws.items,
         from->draws.count * sizeof(lap_drawn));
  to->draws.count = draw_count;
}

void lap_drawing_keep_names(lap_names *names, const lap_drawing *drawing) {
  LAP_EACH (const lap_drawn_pass, pass, drawing->passes) lap_names_keep(names, pass->name);
  LAP_EACH (const lap_drawn, drawn, drawing->draws) {
    lap_names_keep(names, drawn->part);
    lap_names_keep(names, drawn->label);
  }
}

void lap_drawing_free(lap_drawing *drawing) {
  LAP_RELEASE(drawing->draws);
  LAP_RELEASE(drawing->passes);
}
