// The parts of a summary that say why frames were long, and what the frames did. docs/stutter.md
// gives the rules.
#ifndef LAP_ANALYSIS_FRAMES_STUTTER_H
#define LAP_ANALYSIS_FRAMES_STUTTER_H

#include "analysis/frames/activity.h"
#include "engine/store/frame_table.h"

enum { LAP_MOST_GROWTHS = 3, LAP_MOST_CAUSES = 6 };

// How much longer a part took than in the median frame.
typedef struct {
  lap_side side;
  lap_string_id name;
  int64_t growth_ns;
} lap_growth;

// A frame that is longer than its budget.
typedef struct {
  uint32_t frame;
  bool is_startup;
  bool is_paced; // the program chose to wait, so the frame has no causes
  uint32_t growth_count, cause_count;
  lap_growth growths[LAP_MOST_GROWTHS]; // from the largest
  lap_cause causes[LAP_MOST_CAUSES];    // likewise; their names are the table's
  lap_frame_breakdown breakdown;
} lap_worst_frame;

// One cause, summed over the long frames that have it.
typedef struct {
  lap_cause sum;
  uint32_t frames, startup_frames;
  int64_t startup_ns;
} lap_hitch;

// All bytes are estimates. `peak_bytes` is NAN if the capture has none.
typedef struct {
  double peak_bytes, last_bytes;
  lap_resource_groups resources; // at the end, from the largest
  double bytes_per_second;       // 0 unless it keeps growing
  lap_resource_group growing;    // the group that grew most
} lap_memory_summary;

// A piece of advice, with the figures behind it.
typedef struct {
  const char *code;
  lap_text text; // it holds users' text
} lap_finding;

#endif
