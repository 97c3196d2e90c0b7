// Chooses what to call pipelines and passes. docs/numbers.md gives the rules. Each result is a pair
// (names.h), whose former name is the label, else the list of pipelines, else the entry points.
#ifndef LAP_PROBE_RECORDER_PASS_NAMES_H
#define LAP_PROBE_RECORDER_PASS_NAMES_H

#include "base/hash.h"
#include "probe/recorder/names.h"
#include "probe/recorder/recorder.h"

enum { LAP_MOST_PASS_PIPELINES = 8 }; // in a list of them

typedef struct {
  bool has_more;
  uint32_t count;
  lap_string_id items[LAP_MOST_PASS_PIPELINES];
} lap_pipeline_list;

// What is known of an open pass.
typedef struct {
  lap_command_kind kind;
  lap_string_id label;
  lap_string_id given_label; // what the label means, or 0
  lap_string_id target;      // 0 if the host has not said
  bool target_is_labelled;
  unsigned target_facts;
  lap_string_id last_pipeline;
  lap_pipeline_list shown, former;
} lap_pass_clues;

// What render passes into one target have done.
typedef struct {
  bool varies;       // in their pipelines
  uint32_t frame;    // of the last
  uint32_t count;    // in that frame
  uint32_t pipeline; // the hash of the last one's only pipeline
} lap_target_history;

// Zeroed is empty. It is keyed by hashes of text, so it stays valid when ids are reused.
typedef struct {
  lap_index places;
  LAP_ARRAY(uint32_t) numbers; // for a name, how many things have it; for a thing, its ordinal
  lap_index target_places;
  LAP_ARRAY(lap_target_history) targets;
} lap_pass_names;

void lap_pass_names_free(lap_pass_names *known);
lap_string_id lap_name_pipeline(lap_pass_names *known, lap_names *names,
                                const lap_pipeline_facts *facts);

void lap_pass_clues_begin(lap_pass_clues *clues, lap_names *names, lap_command_kind kind,
                          lap_string_id label);
// The arguments are those of lap_pass_target.
void lap_pass_clues_target(lap_pass_clues *clues, lap_names *names, lap_string_id label,
                           lap_string_id shape, unsigned facts);
void lap_pass_clues_pipeline(lap_pass_clues *clues, lap_names *names, lap_string_id pipeline);
void lap_pass_clues_keep_names(const lap_pass_clues *clues, lap_names *names);
// `frame` is any number that changes once a frame.
lap_string_id lap_name_pass(lap_pass_names *known, lap_names *names, lap_pass_clues *clues,
                            uint32_t frame);
// What a label means without an engine's boilerplate, or 0. This one is no pair.
lap_string_id lap_name_meaning(lap_names *names, lap_string_id label);
// A dispatch of `pipeline` inside the debug groups `path`. Dispatches of one pipeline in one frame
// get different names if their `kind` differs. With a `kind` of 0, only a model's layers do.
lap_string_id lap_name_dispatch(lap_pass_names *known, lap_names *names,
                                const lap_pass_clues *clues, lap_string_id path,
                                lap_string_id pipeline, uint32_t kind, uint32_t frame);
// The path of a debug group inside the groups `path`.
lap_string_id lap_name_group(lap_names *names, lap_string_id path, lap_string_id label);
// Puts debug groups before both names of a pair.
lap_string_id lap_name_in_groups(lap_names *names, lap_string_id path, lap_string_id pair);

#endif
