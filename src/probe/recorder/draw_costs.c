// Learns what each draw costs, from the times of the pieces of a divided pass.
#include "base/statistics.h"
#include "probe/recorder/state.h"

// The typical draw of a part is sampled only a few times a frame.
#define TYPICAL_MEMORY 0.8F
// A draw of this many times its part's typical cost is no sample of that part.
#define OUTLIER_FACTOR 4
// One timing may have been interrupted by other work. So a piece counts as at most this many times
// what the timing before allows, and what falls to less than the inverse is forgotten at once.
#define MOST_GROWTH 1.5F
// A piece of several draws is worth a closer look if it has this much of its pass.
#define COARSE_PIECE_SHARE 0.1F

typedef struct {
  lap_recorder *recorder;
  const lap_drawn_pass *pass;
  const lap_command *pieces;
  const lap_drawn *first, *end;
  uint32_t serial;
  float memory;
  bool is_coarse; // the clock is, so single timings say little
  float piece_ns; // what being a piece costs
} lesson;

// The draws from `first` to `end` share a piece.
typedef struct {
  const lap_command *command;
  const lap_drawn *first, *end;
} piece;

static void add_to_mean(const lesson *from, lap_fading_mean *mean, float memory, float ns,
                        float draws) {
  const float kept = mean->serial == from->serial ? 1 : memory;
  *mean = (lap_fading_mean){mean->ns * kept + ns, mean->draws * kept + draws, from->serial};
}

// Start with a zeroed piece. Goes through the pieces that have draws.
static bool next_piece(const lesson *from, piece *at) {
  at->first = at->end ? at->end : from->first;
  if (at->first == from->end) return false;
  at->command = (at->command ? at->command : from->pieces) + at->first->starts_piece;
  at->end = lap_end_of_piece(at->first, from->end);
  return true;
}

static float net_ns(const lesson *from, const lap_command *command) {
  return LAP_MAX((float)command->own_ns - from->piece_ns, 0);
}

static lap_part_cost *part_of(const lesson *from, const lap_drawn *drawn) {
  return lap_keyed_find(&from->recorder->draw_costs.parts,
                        lap_draws_key_of_part(from->recorder, from->pass->key, drawn->part));
}

static lap_draw_cost *cost_of(const lesson *from, const lap_drawn *drawn) {
  return lap_keyed_find(&from->recorder->draw_costs.draws, drawn->key);
}

static float trusted_ns(const lesson *from, const piece *at) {
  float sum_ns = from->piece_ns, largest_ns = 0;
  for (const lap_drawn *drawn = at->first; drawn < at->end; drawn++) {
    const lap_draw_cost *cost = cost_of(from, drawn);
    if (!cost || !cost->is_known || from->is_coarse) return net_ns(from, at->command);
    sum_ns += cost->latest_ns;
    largest_ns = LAP_MAX(largest_ns, cost->latest_piece_ns - cost->latest_ns);
  }
  return LAP_MIN(net_ns(from, at->command), MOST_GROWTH * (sum_ns + largest_ns));
}

// A piece costs at least what an empty one does. One with draws also waits for them to drain,
// which shows in how much the pieces exceed the whole pass.
static float cost_of_a_piece(lesson *from, const lap_pass_cost *pass, float pieces_ns) {
  lap_draw_costs *costs = &from->recorder->draw_costs;
  const uint32_t count = from->pass->command_count;
  if (!LAP_RESERVE(costs->piece_times_ns, count)) return 0;
  int64_t *times_ns = costs->piece_times_ns.items;
  for (uint32_t i = 0; i < count; i++) times_ns[i] = from->pieces[i].own_ns;
  lap_sort_ns(times_ns, count);
  const float excess_ns =
      pass->whole_ns > 0 ? (pieces_ns - pass->whole_ns) / (float)(count - 1) : 0;
  const uint32_t middle = (count - 1) / 2;
  const float least_ns = (float)times_ns[0], median_ns = (float)times_ns[middle];
  return LAP_MAX(LAP_MIN(excess_ns, median_ns), least_ns);
}

static void learn_typical_cost(const lesson *from, const piece *at) {
  lap_part_cost *part = part_of(from, at->first);
  const lap_draw_cost *cost = cost_of(from, at->first);
  for (const lap_drawn *drawn = at->first; drawn < at->end; drawn++)
    if (drawn->part != at->first->part) return;
  if (!part ||
      (at->end - at->first == 1 && cost && cost->is_known && part->typical.draws > 0 &&
       cost->cost_ns > OUTLIER_FACTOR * lap_fading_mean_ns(&part->typical) + from->piece_ns))
    return;
  add_to_mean(from, &part->typical, from->memory > 0 ? LAP_MAX(from->memory, TYPICAL_MEMORY) : 0,
              trusted_ns(from, at), (float)(at->end - at->first));
}

// Half of a draw's weight is its own history, and half is that of its part.
static float weight_of(const lesson *from, const lap_drawn *drawn, float even_ns) {
  const lap_part_cost *part = part_of(from, drawn);
  const lap_draw_cost *cost = cost_of(from, drawn);
  const float typical_ns =
      part && part->typical.draws > 0 ? lap_fading_mean_ns(&part->typical) : even_ns;
  return typical_ns + (cost && cost->is_known ? cost->cost_ns : typical_ns) + 1;
}

static void share_piece(const lesson *from, const piece *at) {
  const float measured_ns = net_ns(from, at->command), piece_ns = trusted_ns(from, at);
  const float even_ns = piece_ns / (float)(at->end - at->first);
  const bool is_alone = at->end - at->first == 1;
  float total = 0;
  for (const lap_drawn *drawn = at->first; drawn < at->end; drawn++)
    total += weight_of(from, drawn, even_ns);
  for (const lap_drawn *drawn = at->first; drawn < at->end; drawn++) {
    const float share = weight_of(from, drawn, even_ns) / total, drawn_ns = piece_ns * share;
    lap_part_cost *part = part_of(from, drawn);
    lap_draw_cost *cost = cost_of(from, drawn);
    if (part) add_to_mean(from, &part->all, from->memory, drawn_ns, 1);
    if (!cost) continue;
    // What was known of a draw in a larger piece was only a guess.
    const bool is_like_before =
        is_alone == cost->was_alone && drawn_ns * MOST_GROWTH > cost->cost_ns;
    const float kept = cost->is_known && (is_like_before || from->is_coarse) ? from->memory : 0;
    cost->cost_ns = kept * cost->cost_ns + (1 - kept) * drawn_ns;
    cost->latest_ns = measured_ns * share;
    cost->latest_piece_ns = measured_ns;
    cost->is_confirmed = cost->is_known;
    cost->is_known = true;
    cost->was_alone = is_alone;
  }
}

void lap_draw_costs_learn(lap_recorder *recorder, const lap_pending_frame *pending,
                          const lap_drawn_pass *drawn) {
  lap_pass_cost *pass = lap_keyed_find(&recorder->draw_costs.passes, drawn->key);
  lesson from = {recorder, drawn, &pending->frame.commands.items[drawn->first_command],
                 &pending->drawing.draws.items[drawn->first_draw],
                 .serial = ++recorder->draw_costs.serial};
  from.end = from.first + drawn->draw_count;
  const lap_command *const last = &from.pieces[drawn->command_count - 1];
  float pieces_ns = 0, draws_ns = 0, largest_ns = 0;
  for (const lap_command *command = from.pieces; command <= last; command++) {
    if (command->timing != LAP_TIMED) return;
    pieces_ns += (float)command->own_ns;
  }
  if (!pass || pass->whole_reason) return;
  // A driver may compile a pipeline in its first draw, so the first lesson is soon forgotten.
  from.memory = pass->lessons > 1 ? (float)lap_share_memory(recorder, from.pieces->device) : 0;
  from.is_coarse =
      lap_device_of(recorder, from.pieces->device)->clock.facts.step_ns >= LAP_COARSE_STEP_NS;
  // A long memory starts as a plain mean.
  if (pass->lessons > 1) from.memory = LAP_MIN(from.memory, 1 - 1 / (float)pass->lessons);
  // An interruption must not pass for a cost that all pieces have.
  from.piece_ns = pass->piece_ns;
  piece at = {0};
  while (next_piece(&from, &at)) pieces_ns -= net_ns(&from, at.command) - trusted_ns(&from, &at);
  from.piece_ns = cost_of_a_piece(&from, pass, pieces_ns);

  for (at = (piece){0}; next_piece(&from, &at);) learn_typical_cost(&from, &at);
  for (at = (piece){0}; next_piece(&from, &at);) {
    share_piece(&from, &at);
    draws_ns += net_ns(&from, at.command);
    if (at.end - at.first > 1) largest_ns = LAP_MAX(largest_ns, net_ns(&from, at.command));
  }
  // A whole pass pays for being a pass once.
  const float fixed_ns = (from.first->starts_piece ? (float)from.pieces->own_ns : 0) +
                         (at.command < last ? net_ns(&from, last) : 0);
  const float most_ns = pass->lessons && !from.is_coarse
                            ? MOST_GROWTH * pass->latest_fixed_ns + from.piece_ns
                            : fixed_ns;
  pass->fixed_ns = from.memory * pass->fixed_ns + (1 - from.memory) * LAP_MIN(fixed_ns, most_ns);
  pass->latest_fixed_ns = fixed_ns;
  pass->draws_ns = draws_ns;
  pass->piece_ns = from.piece_ns;
  if (pass->lessons && pass->whole_ns > 0) {
    add_to_mean(&from, &pass->compared_whole, TYPICAL_MEMORY, pass->whole_ns, 1);
    add_to_mean(&from, &pass->compared_pieces, TYPICAL_MEMORY, pieces_ns, 1);
  }
  if (!pass->lessons++ || largest_ns > COARSE_PIECE_SHARE * pieces_ns) lap_split_soon(recorder);
}

float lap_draw_cost_ns(const lap_recorder *recorder, const lap_drawn_pass *pass,
                       const lap_drawn *drawn) {
  const lap_draw_cost *cost = lap_keyed_find(&recorder->draw_costs.draws, drawn->key);
  if (cost && cost->is_known) return cost->cost_ns;
  const lap_part_cost *part = lap_keyed_find(
      &recorder->draw_costs.parts, lap_draws_key_of_part(recorder, pass->key, drawn->part));
  return part && part->all.draws > 0 ? lap_fading_mean_ns(&part->all) : -1;
}

void lap_draw_costs_init(lap_draw_costs *costs) {
  costs->draws =
      (lap_keyed){.record_bytes = sizeof(lap_draw_cost), .most_places = 2 * LAP_MOST_FRAME_DRAWS};
  costs->parts = (lap_keyed){.record_bytes = sizeof(lap_part_cost), .most_places = 1 << 16};
  costs->passes = (lap_keyed){.record_bytes = sizeof(lap_pass_cost), .most_places = 1 << 15};
}

void lap_draw_costs_free(lap_draw_costs *costs) {
  lap_keyed_clear(&costs->draws);
  lap_keyed_clear(&costs->parts);
  lap_keyed_clear(&costs->passes);
  LAP_RELEASE(costs->dearest);
  LAP_RELEASE(costs->notes);
  LAP_RELEASE(costs->piece_times_ns);
}
