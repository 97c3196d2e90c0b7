// The draws of a render pass. The rules of recorder.h apply.
//
// At the detail `draw`, the recorder has a pass divided into pieces in occasional frames, learns
// what each draw costs, and divides the time of whole passes in those proportions. For a render
// pass, a host goes through these steps:
//
//     slot = lap_pass_begin(...), and lap_pass_target(...) if it is needed;
//     follows = lap_pass_follows_draws(...);
//     divides = follows && lap_pass_may_split(...);
//     ...if it cannot be divided: lap_pass_leave_whole(...). Begin the first piece, with `slot`...
//     if (follows), before each draw: slot = lap_pass_draw(...), which may begin a new piece;
//     lap_pass_end(...);
//
// The first piece ends at the first draw, so it holds the pass's clear. A host whose pieces are
// real passes adds two empty ones at the end, with lap_pass_empty_piece. The first shows what a
// piece costs, and the second resolves and discards.
#ifndef LAP_PROBE_RECORDER_DRAWS_H
#define LAP_PROBE_RECORDER_DRAWS_H

#include "probe/recorder/recorder.h"

// One draw, or one bundle. Any member may be zero.
typedef struct {
  lap_string_id bundle; // the name of a bundle; 0 for a draw with the pass's current pipeline
  lap_string_id label;  // of what is drawn, such as its vertex buffer. Only split frames need it
  // A hash of whatever tells this draw from the others of its pipeline, and is the same in every
  // frame. The recorder adds the vertices, and counts draws that are still equal.
  uint32_t identity;
  uint32_t calls;     // more than 1 for a bundle
  uint32_t vertices;  // or indices
  uint32_t instances; // 0 for an indirect draw or a bundle
  double triangles;
  bool stays_in_piece; // no piece can end here, as inside an occlusion query
} lap_draw;

// Call it once for each render pass. Returns whether the host is to report the pass's draws, for
// this detail or for a frame capture.
bool lap_pass_follows_draws(lap_recorder *recorder, lap_encoder_id encoder);
// Gives up dividing the open pass, in this frame and in later ones.
void lap_pass_leave_whole(lap_recorder *recorder, lap_encoder_id encoder,
                          lap_pass_note_kind reason);
// With a slot, the host ends the current piece and begins one that writes to it.
lap_slot lap_pass_draw(lap_recorder *recorder, lap_encoder_id encoder, const lap_draw *draw);
// The host has to begin one more piece, with this slot or with none.
lap_slot lap_pass_empty_piece(lap_recorder *recorder, lap_encoder_id encoder);
// What to call a bundle that has more than one pipeline. `label` may be 0.
lap_string_id lap_recorder_bundle_name(lap_recorder *recorder, lap_string_id label);

#endif
