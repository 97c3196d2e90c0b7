// Finds the points of the flows that touch a range. A long capture has millions of flows, so they
// are found for each request, and only those are chained.
#ifndef LAP_VIEWER_ANSWERS_FLOW_POINTS_H
#define LAP_VIEWER_ANSWERS_FLOW_POINTS_H

#include "base/hash.h"
#include "engine/store/zoom.h"

// An end of one arrow or two, with indices into the same array, plus 1.
typedef struct {
  int64_t time_ns;
  uint64_t id;
  uint32_t thread, site, previous, next;
} lap_flow_point;

// Zeroed is empty.
typedef struct {
  lap_index flows;               // from an id to its place in `open_ends`
  LAP_ARRAY(uint32_t) open_ends; // by flow: its latest point plus 1, or 0 once it has ended
  int64_t least_id, most_id;
  uint64_t seen_count;              // of the points by which flows were chosen
  LAP_ARRAY(lap_flow_point) points; // by time
  bool failed;                      // memory ran out
} lap_flow_points;

// Chooses the flows that have a point between two times, both included. On each thread it looks at
// no more than `most_count` points: the first, or with `takes_last` the last.
void lap_flow_points_choose(lap_flow_points *found, const lap_zoom *zoom, int64_t from_ns,
                            int64_t to_ns, uint32_t most_count, bool takes_last);
// Then fills `points` with every point of those flows, and chains those of one id in order of time.
void lap_flow_points_chain(lap_flow_points *found, const lap_zoom *zoom);
void lap_flow_points_free(lap_flow_points *found);

#endif
