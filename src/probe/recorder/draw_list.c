// Keeps the list of the dearest single draws, and the notes on passes whose shares are missing or
// rough.
#include "probe/recorder/state.h"

// Of its pass, for a draw to be listed.
#define LEAST_DRAW_SHARE 0.02F
// A pass is distorted if its pieces take this many times as long, and it has this much of the
// frame.
#define DISTORTED_FACTOR 2
#define LEAST_DISTORTED_SHARE 0.1F
enum { MOST_CANDIDATES = 24, MOST_NOTES = 16, LONGEST_LIST_INTERVAL_FRAMES = 1024 };

// Its record, or else the record of the cheapest if the list is full and that is cheaper.
static lap_dear_sums *place_for(lap_draw_costs *costs, const lap_drawn *drawn) {
  lap_dear_sums *cheapest = costs->dearest.items;
  LAP_EACH (lap_dear_sums, sums, costs->dearest) {
    if (sums->key == drawn->key) return sums;
    if (sums->draw.mean_ns < cheapest->draw.mean_ns) cheapest = sums;
  }
  lap_dear_sums *place = costs->dearest.count < MOST_CANDIDATES ? LAP_PUSH(costs->dearest)
                         : (float)cheapest->draw.mean_ns < drawn->estimate_ns ? cheapest
                                                                              : NULL;
  if (place)
    *place = (lap_dear_sums){.key = drawn->key, .draw.mean_ns = (int64_t)drawn->estimate_ns};
  return place;
}

void lap_draw_list_nominate(lap_recorder *recorder, const lap_pending_frame *pending,
                            const lap_drawn_pass *pass) {
  const lap_pass_cost *known = lap_keyed_find(&recorder->draw_costs.passes, pass->key);
  if (!known || known->whole_reason || pass->draw_count == 1) return;
  const lap_drawn *const first = &pending->drawing.draws.items[pass->first_draw],
                         *const end = first + pass->draw_count;
  for (const lap_drawn *drawn = first; drawn < end; drawn++) {
    const lap_draw_cost *cost = lap_keyed_find(&recorder->draw_costs.draws, drawn->key);
    const bool is_alone = cost && cost->was_alone && cost->is_confirmed;
    lap_dear_sums *sums = is_alone && drawn->estimate_ns > LEAST_DRAW_SHARE * known->draws_ns
                              ? place_for(&recorder->draw_costs, drawn)
                              : NULL;
    if (sums)
      sums->draw = (lap_dear_draw){lap_name_draws(recorder, &pending->frame, pass, drawn->part),
                                   lap_name_meaning(&recorder->names, drawn->label),
                                   (uint32_t)(drawn - first) + 1,
                                   pass->draw_count,
                                   drawn->vertices,
                                   drawn->instances,
                                   drawn->triangles,
                                   sums->draw.mean_ns,
                                   sums->draw.busy_ns};
  }
}

void lap_draw_list_note_pass(lap_recorder *recorder, lap_string_id name,
                             const lap_pass_cost *pass) {
  lap_draw_costs *costs = &recorder->draw_costs;
  lap_pass_note note = {name, pass->whole_reason,
                        (int64_t)lap_fading_mean_ns(&pass->compared_whole),
                        (int64_t)lap_fading_mean_ns(&pass->compared_pieces)};
  if (!note.kind && note.pieces_ns > DISTORTED_FACTOR * note.whole_ns &&
      pass->share_of_frame >= LEAST_DISTORTED_SHARE)
    note.kind = LAP_NOTE_DISTORTED;
  LAP_EACH (lap_pass_note, known, costs->notes) {
    if (known->pass != name) continue;
    if (note.kind)
      *known = note;
    else if (known->kind == LAP_NOTE_DISTORTED)
      *known = costs->notes.items[--costs->notes.count];
    return;
  }
  if (note.kind && costs->notes.count < MOST_NOTES && LAP_APPEND(costs->notes, note))
    costs->next_listed_frame =
        LAP_MIN(costs->next_listed_frame, costs->frames + costs->frames / 64);
}

static void add_frame(lap_draw_costs *costs, const lap_drawing *drawing, int64_t busy_ns) {
  uint32_t key_bits = 0; // which spares most draws the search
  LAP_EACH (const lap_dear_sums, sums, costs->dearest) key_bits |= 1U << sums->key % 32;
  LAP_EACH (const lap_drawn, drawn, drawing->draws) {
    if (!(key_bits >> drawn->key % 32 & 1) || drawn->estimate_ns < 0) continue;
    LAP_EACH (lap_dear_sums, sums, costs->dearest) {
      if (sums->key != drawn->key) continue;
      sums->sum_ns += drawn->estimate_ns;
      sums->busy_ns += (double)busy_ns;
      sums->frames++;
      sums->draw.mean_ns = (int64_t)(sums->sum_ns / sums->frames);
      sums->draw.busy_ns = (int64_t)(sums->busy_ns / sums->frames);
    }
  }
}

// The list goes out ever more rarely, since the means in it change ever less.
void lap_draw_list_update(lap_recorder *recorder, lap_pending_frame *pending, int64_t busy_ns) {
  lap_draw_costs *costs = &recorder->draw_costs;
  add_frame(costs, &pending->drawing, busy_ns);
  if (++costs->frames < costs->next_listed_frame) return;
  costs->next_listed_frame =
      costs->frames + LAP_MIN(costs->frames / 16, LONGEST_LIST_INTERVAL_FRAMES);
  LAP_EACH (const lap_dear_sums, sums, costs->dearest)
    if (sums->frames > 0) (void)LAP_APPEND(pending->frame.draws.dearest, sums->draw);
  LAP_EACH (const lap_pass_note, note, costs->notes)
    (void)LAP_APPEND(pending->frame.draws.notes, *note);
}

void lap_draw_list_restart(lap_draw_costs *costs) {
  costs->dearest.count = costs->notes.count = costs->frames = costs->next_listed_frame = 0;
}

void lap_draw_list_keep_names(lap_recorder *recorder) {
  LAP_EACH (const lap_dear_sums, sums, recorder->draw_costs.dearest) {
    lap_names_keep(&recorder->names, sums->draw.part);
    lap_names_keep(&recorder->names, sums->draw.label);
  }
  LAP_EACH (const lap_pass_note, note, recorder->draw_costs.notes)
    lap_names_keep(&recorder->names, note->pass);
}
