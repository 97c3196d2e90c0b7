// Remembers how long each dispatch of a pass took in the latest split frames. In other frames, the
// pass's time is divided in those proportions.
#ifndef LAP_PROBE_RECORDER_SHARES_H
#define LAP_PROBE_RECORDER_SHARES_H

#include "capture/frame.h"
#include "probe/recorder/keyed.h"

typedef struct {
  uint32_t key;
  uint32_t frame;
  double duration_ns;
  double calls;
} lap_share_weight;

typedef lap_keyed lap_shares;
#define LAP_NO_SHARES                                                                              \
  ((lap_shares){.record_bytes = sizeof(lap_share_weight), .most_places = 1 << 16})

// Adds the time of one piece of a split pass. The times from earlier frames are first multiplied by
// `memory`.
void lap_shares_learn(lap_shares *shares, const lap_strings *names, lap_string_id pass,
                      lap_part piece, uint32_t frame, double memory);
// Sets the durations of `parts` so that they add up to `own_ns` exactly. Returns false, and leaves
// them undefined, if a part has not been seen in any split frame.
bool lap_shares_divide(const lap_shares *shares, const lap_strings *names, lap_string_id pass,
                       lap_part *parts, uint32_t count, int64_t own_ns);

#endif
