#include "probe/recorder/shares.h"

static uint32_t key_of(const lap_strings *names, lap_string_id pass, lap_string_id part) {
  return lap_key_mix(names->entries.items[pass].hash, names->entries.items[part].hash);
}

void lap_shares_learn(lap_shares *shares, const lap_strings *names, lap_string_id pass,
                      lap_part piece, uint32_t frame, double memory) {
  const uint32_t key = key_of(names, pass, piece.name);
  lap_share_weight *weight = lap_keyed_take(shares, key);
  if (!weight) return;
  const double kept = weight->frame == frame ? 1 : memory;
  *weight = (lap_share_weight){key, frame, weight->duration_ns * kept + (double)piece.duration_ns,
                               weight->calls * kept + piece.calls};
}

// Negative for a part that was never seen. The nanosecond a call keeps the total above zero when a
// coarse clock measured nothing at all.
static double expected_ns(const lap_shares *shares, const lap_strings *names, lap_string_id pass,
                          const lap_part *part) {
  const lap_share_weight *weight = lap_keyed_find(shares, key_of(names, pass, part->name));
  return weight ? (weight->duration_ns / weight->calls + 1) * part->calls : -1;
}

bool lap_shares_divide(const lap_shares *shares, const lap_strings *names, lap_string_id pass,
                       lap_part *parts, uint32_t count, int64_t own_ns) {
  double total_ns = 0;
  for (uint32_t i = 0; i < count; i++) {
    const double part_ns = expected_ns(shares, names, pass, &parts[i]);
    if (part_ns < 0) return false;
    total_ns += part_ns;
  }
  double so_far_ns = 0;
  int64_t given_ns = 0;
  for (uint32_t i = 0; i < count; i++) {
    so_far_ns += expected_ns(shares, names, pass, &parts[i]);
    const int64_t up_to_ns =
        i + 1 == count ? own_ns : (int64_t)((double)own_ns * (so_far_ns / total_ns));
    parts[i].duration_ns = up_to_ns - given_ns;
    given_ns = up_to_ns;
  }
  return true;
}
