// The recorder's state for the detail `draw`. It is private to this folder, as state.h is.
#ifndef LAP_PROBE_RECORDER_DRAW_STATE_H
#define LAP_PROBE_RECORDER_DRAW_STATE_H

#include "probe/recorder/draws.h"
#include "probe/recorder/keyed.h"

enum {
  LAP_MOST_FRAME_DRAWS = 1 << 18,
  LAP_MOST_GROUP_DEPTH = 32
}; // deeper groups are left out of names

// ---- What a frame drew ----

typedef struct {
  uint32_t key;       // of its lap_draw_cost
  lap_string_id part; // its pipeline, inside the groups that were pushed on the pass
  lap_string_id label;
  uint32_t calls, vertices, instances;
  float triangles;
  float estimate_ns; // once its frame is finished; negative if unknown
  bool starts_piece;
} lap_drawn;

typedef struct {
  uint32_t key;                          // of its lap_pass_cost
  lap_string_id name;                    // inside the groups of its encoder
  uint32_t first_command, command_count; // one for each piece
  uint32_t first_draw, draw_count;
} lap_drawn_pass;

typedef struct {
  LAP_ARRAY(lap_drawn) draws;
  LAP_ARRAY(lap_drawn_pass) passes;
} lap_drawing;

// ---- What has been learned. Times are without the cost of the pieces. ----

typedef struct {
  uint32_t key;
  uint32_t serial, repeats; // of the last pass that drew it, and how often that did
  float cost_ns;
  // The last time: its part of its piece, and all of that piece. These are not smoothed.
  float latest_ns, latest_piece_ns;
  bool is_known;
  bool was_alone;    // in its piece
  bool is_confirmed; // it has been timed more than once
} lap_draw_cost;

// Sums that fade with each split frame.
typedef struct {
  float ns, draws;
  uint32_t serial; // of the last lesson that added to them
} lap_fading_mean;

typedef struct {
  uint32_t key;
  uint32_t serial, draws, former_draws; // of the last pass that had it, and of the one before
  lap_fading_mean all;
  lap_fading_mean typical; // from pieces that held nothing else, without draws that stand out
} lap_part_cost;

typedef struct {
  uint32_t key;
  uint32_t frame, turns;       // in the record for a name: how often that frame has had the name
  uint32_t draws, runs, parts; // the last time
  lap_pass_note_kind whole_reason;
  bool ignores_groups;             // it has a debug group for nearly every draw
  uint32_t lessons;                // how often it has been divided and timed
  float whole_ns, share_of_frame;  // the last time that it was whole
  float draws_ns;                  // all its draws together
  float fixed_ns, latest_fixed_ns; // its clear, resolve and store
  float piece_ns;                  // what one more piece costs
  lap_fading_mean compared_whole, compared_pieces;
} lap_pass_cost;

typedef struct {
  uint32_t key;
  lap_dear_draw draw;
  double sum_ns, busy_ns, frames;
} lap_dear_sums;

typedef struct {
  lap_keyed draws, parts, passes;
  uint32_t serial; // counts passes, and lessons
  uint32_t random;
  LAP_ARRAY(lap_dear_sums) dearest;
  LAP_ARRAY(lap_pass_note) notes;
  uint32_t frames, next_listed_frame; // whole frames with draws
  LAP_ARRAY(int64_t) piece_times_ns;  // scratch
} lap_draw_costs;

// ---- The open pass ----

typedef struct {
  bool is_followed;
  bool ignores_groups;
  uint32_t key, serial, first_draw;
  uint32_t runs, parts;
  lap_string_id part;                                  // of the last draw
  lap_string_id group_paths[LAP_MOST_GROUP_DEPTH + 1]; // of the groups on the pass, by depth

  // The plan for its pieces, and the current piece.
  uint32_t budget, cuts;
  bool cuts_runs;
  float samples_a_part;
  float unit_ns;  // the cost that a piece should have
  float usual_ns; // of a draw that is new
  float piece_ns;
  bool is_sample;
} lap_open_draws;

static inline float lap_fading_mean_ns(const lap_fading_mean *mean) {
  return mean->draws > 0 ? mean->ns / mean->draws : 0;
}

#endif
