// Finds frame numbers in names, and replaces them: "shadow (frame 812)" becomes "shadow (frame #)",
// while "mip 1" and "mip 2" stay apart.
//
// Names that differ only in their numbers share a pattern. One of a pattern's numbers is a counter
// if it keeps rising from frame to frame. That shows only after several frames, so a frame's names
// are observed when it closes, and replaced a few frames later.
#ifndef LAP_PROBE_RECORDER_NUMBERED_NAMES_H
#define LAP_PROBE_RECORDER_NUMBERED_NAMES_H

#include "base/string_table.h"

enum {
  LAP_COUNTER_LOOKAHEAD_FRAMES = 8,
  LAP_MOST_NUMBERS = 8, // per name; later ones count as text
};

// What one number of a pattern has done over the frames in which the pattern appeared.
typedef struct {
  double least, most; // in the frame being observed
  double previous_least, previous_most;
  uint8_t rises;   // in a row, but for short pauses
  uint8_t repeats; // in a row
  bool has_fallen;
  bool is_counter;
} lap_number_history;

typedef struct {
  lap_number_history *numbers;
  uint32_t number_count;
  uint32_t last_frame;   // the observation in which it last appeared
  uint32_t counter_mask; // a bit for each number to fold
  bool has_previous;
} lap_pattern;

typedef struct {
  uint32_t serial;       // of the name that this describes
  lap_string_id pattern; // 0 for a name without numbers
  uint32_t observed_frame;
  lap_string_id folded;
  uint32_t folded_serial;
  uint32_t folded_mask;
  double numbers[LAP_MOST_NUMBERS];
} lap_name_numbers;

// Zeroed is ready. If memory runs out, names stay unfolded.
typedef struct {
  LAP_ARRAY(lap_name_numbers) by_name;
  lap_strings pattern_texts;
  LAP_ARRAY(lap_pattern) patterns; // by id in pattern_texts
  LAP_ARRAY(lap_string_id) patterns_in_frame;
  uint32_t frames_observed;
  uint32_t patterns_after_pruning;
  bool has_counter; // some pattern has had one, so folding may change a name
  lap_text scratch;
} lap_counters;

void lap_counters_free(lap_counters *counters);
// Notes that a name appears in the frame being observed.
void lap_counters_observe(lap_counters *counters, const lap_strings *names, lap_string_id name);
// Returns true if a name in this frame may still turn out to hold a counter, so that the frame
// should wait.
bool lap_counters_end_frame(lap_counters *counters);
lap_string_id lap_counters_fold(lap_counters *counters, lap_strings *names, lap_string_id name);

#endif
