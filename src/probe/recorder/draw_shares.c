// Divides the render passes of a finished frame among their draws, by what those are known to cost.
#include "probe/recorder/state.h"

// Draws that have never been timed are worth a split frame if they have this much of their pass.
#define NEW_DRAWS_SHARE 0.05

typedef struct {
  lap_recorder *recorder;
  lap_frame *frame;
  const lap_drawn_pass *pass;
  lap_command *command; // the pass, or one of its pieces
} division;

// Until the division is finished, a share has the name of its part alone.
static void add_share(const division *of, lap_string_id part, uint32_t calls, double triangles,
                      double share_ns) {
  lap_frame *frame = of->frame;
  uint32_t *place = &of->recorder->share_places.items[part];
  if (*place - of->command->first_share >= of->command->share_count ||
      frame->shares.items[*place].name != part) {
    if (!lap_share_set_triangles(frame, frame->shares.count, 0) ||
        !LAP_APPEND(frame->shares, (lap_part){part, 0, 0}))
      return;
    *place = frame->shares.count - 1;
    of->command->share_count++;
  }
  frame->shares.items[*place].calls += calls;
  frame->shares.items[*place].duration_ns += (int64_t)share_ns;
  frame->share_triangles.items[*place] += triangles;
}

// Makes the shares add up to the command's time exactly, and gives them their full names.
static void finish_shares(const division *of) {
  if (!of->command->share_count) return;
  lap_part *const first = &of->frame->shares.items[of->command->first_share], *largest = first;
  int64_t rest_ns = of->command->own_ns;
  for (lap_part *share = first; share < first + of->command->share_count; share++) {
    rest_ns -= share->duration_ns;
    if (share->duration_ns > largest->duration_ns) largest = share;
    share->name = lap_name_draws(of->recorder, of->frame, of->pass, share->name);
  }
  largest->duration_ns += rest_ns;
}

static bool are_of_one_part(const lap_drawn *first, const lap_drawn *end) {
  for (const lap_drawn *drawn = first; drawn < end; drawn++)
    if (drawn->part != first->part) return false;
  return true;
}

// Known draws keep their cost, as far as it fits, and new ones get the rest. With no new ones, all
// are scaled to fit. `fixed_ns` is negative if the command has no share for its clear and store.
static void divide(const division *of, lap_drawn *first, lap_drawn *end, double fixed_ns) {
  const double own_ns = (double)of->command->own_ns;
  double known_ns = fixed_ns < 0 ? 0 : fixed_ns + 1, new_count = 0;
  for (lap_drawn *drawn = first; drawn < end; drawn++) {
    drawn->estimate_ns = lap_draw_cost_ns(of->recorder, of->pass, drawn);
    // The nanosecond keeps the total above zero when a coarse clock measured nothing at all.
    if (drawn->estimate_ns >= 0)
      known_ns += drawn->estimate_ns + 1;
    else
      new_count++;
  }
  const double scale =
      known_ns > 0 && (known_ns > own_ns || new_count == 0) ? own_ns / known_ns : 1;
  const double new_ns = LAP_MAX(own_ns - known_ns * scale, 0);
  const bool is_one_part = are_of_one_part(first, end);
  of->command->first_share = of->frame->shares.count;
  for (lap_drawn *drawn = first; drawn < end; drawn++) {
    const bool is_known = drawn->estimate_ns >= 0;
    const double drawn_ns = is_known ? (drawn->estimate_ns + 1) * scale : new_ns / new_count;
    add_share(of, is_known || is_one_part ? drawn->part : LAP_WORD_NEW_DRAWS, drawn->calls,
              drawn->triangles, drawn_ns);
    drawn->estimate_ns = is_known || end - first == 1 ? (float)drawn_ns : -1;
  }
  if (fixed_ns >= 0) add_share(of, LAP_WORD_CLEAR_AND_STORE, 1, 0, (fixed_ns + 1) * scale);
  finish_shares(of);
  if (!is_one_part && new_ns > NEW_DRAWS_SHARE * own_ns) lap_split_soon(of->recorder);
}

static void divide_whole_pass(const division *of, lap_drawn *first, lap_drawn *end,
                              int64_t busy_ns) {
  lap_pass_cost *pass = lap_keyed_find(&of->recorder->draw_costs.passes, of->pass->key);
  if (!pass || of->command->timing != LAP_TIMED) return;
  pass->whole_ns = (float)of->command->own_ns;
  if (busy_ns > 0) pass->share_of_frame = pass->whole_ns / (float)busy_ns;
  if (end - first > 1) lap_draw_list_note_pass(of->recorder, of->command->pass, pass);
  if (pass->whole_reason && !are_of_one_part(first, end)) return;
  divide(of, first, end,
         pass->lessons && !pass->whole_reason && end - first > 1 ? pass->fixed_ns : -1);
}

// The pieces of a split frame keep their measured times, with the cost of being pieces.
static void divide_pieces(division *of, lap_drawn *first, lap_drawn *const end) {
  const lap_command *const start = of->command;
  for (; of->command < start + of->pass->command_count; of->command++) {
    const bool is_empty = first == end || (of->command == start && first->starts_piece);
    lap_drawn *piece_end = is_empty ? first : first + (lap_end_of_piece(first, end) - first);
    if (of->command->timing == LAP_TIMED) divide(of, first, piece_end, is_empty ? 0 : -1);
    for (; first < piece_end; first++)
      first->estimate_ns = lap_draw_cost_ns(of->recorder, of->pass, first);
  }
}

lap_string_id lap_name_draws(lap_recorder *recorder, const lap_frame *frame,
                             const lap_drawn_pass *pass, lap_string_id part) {
  // A pass that is named after its pipeline need not say so twice.
  return part == frame->commands.items[pass->first_command].pass
             ? pass->name
             : lap_names_join(&recorder->names, pass->name, LAP_JOIN_PATH, part);
}

void lap_divide_render_passes(lap_recorder *recorder, lap_pending_frame *pending) {
  lap_frame *frame = &pending->frame;
  if (!pending->drawing.passes.count ||
      !LAP_RESERVE(recorder->share_places, recorder->names.strings.entries.count))
    return;
  const int64_t busy_ns = frame->split ? 0 : lap_frame_busy_ns(frame);
  LAP_EACH (lap_drawn, drawn, pending->drawing.draws) drawn->estimate_ns = -1;
  LAP_EACH (lap_drawn_pass, pass, pending->drawing.passes) {
    division of = {recorder, frame, pass, &frame->commands.items[pass->first_command]};
    lap_drawn *first = &pending->drawing.draws.items[pass->first_draw];
    pass->name = lap_counters_fold(&recorder->counters, &recorder->names.strings, pass->name);
    if (frame->shares.count > LAP_MOST_FRAME_ITEMS) break;
    if (pass->command_count == 1) {
      divide_whole_pass(&of, first, first + pass->draw_count, busy_ns);
    } else {
      lap_draw_costs_learn(recorder, pending, pass);
      divide_pieces(&of, first, first + pass->draw_count);
      lap_draw_list_nominate(recorder, pending, pass);
    }
  }
  if (busy_ns > 0) lap_draw_list_update(recorder, pending, busy_ns);
}
