#include "probe/recorder/shares.h"

// Past this the names are not stable ones, and the table starts afresh.
enum { MOST_PLACES = 1 << 16 };

static uint32_t key_of(const lap_strings *names, lap_string_id pass, lap_string_id part) {
  const uint32_t key =
      names->entries.items[pass].hash * 0x9E3779B1U ^ names->entries.items[part].hash;
  return key ? key : 1;
}

static lap_share_weight *place_of(const lap_shares *shares, uint32_t key) {
  const uint32_t mask = shares->places.count - 1;
  uint32_t at = key & mask;
  while (shares->places.items[at].key && shares->places.items[at].key != key) at = (at + 1) & mask;
  return &shares->places.items[at];
}

static bool make_room(lap_shares *shares) {
  if (shares->used * 2 < shares->places.count) return true;
  const bool starts_afresh = shares->places.count == MOST_PLACES;
  const uint32_t size = starts_afresh ? 64 : LAP_MAX(shares->places.count * 2, 64);
  lap_shares grown = {0};
  if (!LAP_RESERVE(grown.places, size)) return false;
  grown.places.count = size;
  LAP_EACH (const lap_share_weight, weight, shares->places) {
    if (!weight->key || starts_afresh) continue;
    *place_of(&grown, weight->key) = *weight;
    grown.used++;
  }
  LAP_RELEASE(shares->places);
  *shares = grown;
  return true;
}

void lap_shares_learn(lap_shares *shares, const lap_strings *names, lap_string_id pass,
                      lap_part piece, uint32_t frame, double memory) {
  if (!make_room(shares)) return;
  const uint32_t key = key_of(names, pass, piece.name);
  lap_share_weight *weight = place_of(shares, key);
  shares->used += !weight->key;
  const double kept = weight->frame == frame ? 1 : memory;
  *weight = (lap_share_weight){key, frame, weight->duration_ns * kept + (double)piece.duration_ns,
                               weight->calls * kept + piece.calls};
}

// Negative for a part that was never seen. The nanosecond a call keeps the total above zero when a
// coarse clock measured nothing at all.
static double expected_ns(const lap_shares *shares, const lap_strings *names, lap_string_id pass,
                          const lap_part *part) {
  const lap_share_weight *weight =
      shares->used ? place_of(shares, key_of(names, pass, part->name)) : NULL;
  return weight && weight->key ? (weight->duration_ns / weight->calls + 1) * part->calls : -1;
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
