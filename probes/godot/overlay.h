// What the overlay shows: the latest frames as bars, and a few lines about them. For one thread.
#ifndef LAP_GODOT_OVERLAY_H
#define LAP_GODOT_OVERLAY_H

#include "base/text.h"

enum { LAP_OVERLAY_BARS = 160 };

// To start, zero it and set the budget.
typedef struct {
  int64_t budget_ns;
  int64_t boundary_ns; // 0 before the first
  uint64_t frame_count;
  uint64_t over_budget;
  int64_t worst_ns;
  int64_t recent_ns[LAP_OVERLAY_BARS]; // a ring
} lap_overlay;

void lap_overlay_add_boundary(lap_overlay *overlay, int64_t now_ns);
// Returns a bar's height from 0 to 1, where 0.5 is the budget. The last bar is the latest frame. It
// is negative if there is no such frame yet.
double lap_overlay_bar(const lap_overlay *overlay, int64_t bar);
void lap_overlay_describe(const lap_overlay *overlay, char *text, size_t text_bytes);

#endif
