// What each dispatch of a pass took in the latest split frames, used to divide whole passes.
#ifndef LAP_PROBE_RECORDER_SHARES_H
#define LAP_PROBE_RECORDER_SHARES_H

#include "capture/frame.h"

typedef struct {
  uint32_t key; // 0 for an empty place
  uint32_t frame;
  double duration_ns;
  double calls;
} lap_share_weight;

// Zeroed is empty. Keyed by the names' text, so it outlives their ids.
typedef struct {
  LAP_ARRAY(lap_share_weight) places; // open addressing; `count` is a power of two
  uint32_t used;
} lap_shares;

// Learns from one timed piece of a split pass. What earlier frames taught is scaled by `memory`.
void lap_shares_learn(lap_shares *shares, const lap_strings *names, lap_string_id pass,
                      lap_part piece, uint32_t frame, double memory);
// Sets the durations of `parts`, which then add up to `own_ns` exactly. False, with nothing to
// rely on in them, if one of the parts has not been seen in a split frame.
bool lap_shares_divide(const lap_shares *shares, const lap_strings *names, lap_string_id pass,
                       lap_part *parts, uint32_t count, int64_t own_ns);

#endif
