// A profile from V8's sampler, and the function that a set of its samples is put down to.
#ifndef LAP_RECORDING_RECEIVE_SAMPLED_PROFILE_H
#define LAP_RECORDING_RECEIVE_SAMPLED_PROFILE_H

#include "base/json_value.h"
#include "capture/causes.h"

typedef struct {
  uint32_t parent; // 0 for the root
  lap_string_id name;
  lap_string_id place; // 0 for the runtime's and the probe's own code
  bool is_library;
  lap_cause_kind kind; // of a sample that ends here; LAP_CAUSE_UNEXPLAINED for an idle thread
  int64_t total_ns;    // of the samples added since the last lap_profile_take_script
  uint32_t heaviest_child;
} lap_profile_node;

typedef struct {
  int64_t from_ns, to_ns;
  uint32_t node;
} lap_profile_sample;

// Zeroed is empty.
typedef struct {
  lap_strings names;
  LAP_ARRAY(lap_profile_node) nodes;     // by id
  LAP_ARRAY(lap_profile_sample) samples; // in order
} lap_sampled_profile;

void lap_sampled_profile_free(lap_sampled_profile *profile);
// Fills an empty profile from one in the protocol's form, which began at `start_ns`.
void lap_sampled_profile_read(lap_sampled_profile *profile, lap_json_value json, int64_t start_ns);
void lap_profile_add_time(lap_sampled_profile *profile, uint32_t node, int64_t duration_ns);
// Names the time that was added, and clears it. A task is named by the function that it called. If
// that function `draws_frames` it is always the same, so the callee that took most of its time is
// named.
lap_cause lap_profile_take_script(lap_sampled_profile *profile, lap_cause_site site,
                                  bool draws_frames);

#endif
