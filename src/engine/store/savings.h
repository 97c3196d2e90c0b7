// What the load of a capture may leave out, to save time and memory. A trace that was loaded with
// any of these must not be cut, exported or saved.
#ifndef LAP_ENGINE_STORE_SAVINGS_H
#define LAP_ENGINE_STORE_SAVINGS_H

#include <stdbool.h>

// Zeroed leaves out nothing.
typedef struct {
  bool compacts_arguments;  // only lap_arguments_text can then read them
  bool skips_coarser_parts; // the frame table cannot then be coarsened
  // The trace's rows serve only to explain frames. So there are no readings, and without a side
  // file no GPU spans. The trace's first and last times stay the same.
  bool needs_only_frames;
} lap_savings;

#endif
