// Sampled call stacks, in all their forms: a V8 profile with flat `nodes` or a nested `head`, whole
// or in chunks, and `samples` with `stackFrames`. Nodes and samples may come in any order, so they
// are only joined at the end.
#ifndef LAP_ENGINE_IMPORT_PROFILE_H
#define LAP_ENGINE_IMPORT_PROFILE_H

#include "engine/import/json/cursor.h"
#include "engine/store/builder.h"

// The category of a node whose samples stand for time in which none were taken. gpulap's exports
// need it, since a sample lasts until the next.
#define LAP_NO_SAMPLE_CATEGORY "gpulap_no_sample"

// Node ids are hashes of their text.
typedef struct {
  uint64_t id, parent_id;
  bool has_parent_id;
  uint32_t parent_plus_1; // an index into the nodes
  uint32_t name, url, category, line;
  uint32_t stack; // once it is known
} lap_profile_node;

typedef struct {
  uint64_t child_id;
  uint32_t parent;
} lap_child_link;

typedef struct {
  int64_t time_ns;
  uint64_t node_id;
  uint32_t thread;
} lap_listed_sample;

// The unit of `startTime` and `endTime` depends on the profile's layout, which is known only later.
// So both readings are kept.
typedef struct {
  int64_t ns, ns_if_seconds;
  bool is_known;
} lap_profile_bound;

// To start, zero it and set `builder` and for a V8 profile `thread`.
typedef struct {
  lap_builder *builder;
  uint32_t thread;
  LAP_ARRAY(lap_profile_node) nodes;
  LAP_ARRAY(lap_child_link) links;
  LAP_ARRAY(uint64_t) sample_ids;
  LAP_ARRAY(int64_t) times_ns;
  LAP_ARRAY(lap_listed_sample) listed;
  lap_profile_bound start, end;
  bool times_are_absolute; // `timestamps`, not `timeDeltas`
  bool has_head;           // the old layout, whose start and end are in seconds
  bool has_bad_time;
} lap_profile;

// Takes the value of the cursor's member if it belongs to a profile, and says whether it did.
bool lap_profile_read_member(lap_profile *profile, lap_cursor *cursor);
// Reads an object of such members, and those of a `cpuProfile` in it.
void lap_profile_read_object(lap_profile *profile, lap_cursor *cursor);
void lap_profile_add_listed(lap_profile *profile, lap_listed_sample sample);
// profile_samples.c: adds the samples to the builder, and frees the profile.
void lap_profile_finish(lap_profile *profile);

#endif
