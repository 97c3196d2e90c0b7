// A profile from a page's sampler. The time that is put down to a script was really sampled.
#include "fuzz/fuzzing.h"
#include "recording/receive/sampled_profile.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  lap_json_value json;
  if (!lap_json_parse((lap_str){(const char *)data, size}, &json, &(lap_json_fault){0})) return 0;
  lap_sampled_profile profile = {0};
  lap_sampled_profile_read(&profile, json, 0);
  int64_t sampled_ns = 0;
  LAP_EACH (const lap_profile_sample, sample, profile.samples) {
    lap_profile_add_time(&profile, sample->node, sample->to_ns - sample->from_ns);
    sampled_ns += sample->to_ns - sample->from_ns;
  }
  const lap_cause cause =
      lap_profile_take_script(&profile, size % 2 ? LAP_IN_TASK : LAP_IN_CALLBACK, size % 3);
  if (cause.duration_ns < 0 || cause.duration_ns > sampled_ns) abort();
  lap_sampled_profile_free(&profile);
  return 0;
}
