// The constants of the capture format, which docs/capture-format.md specifies.
#ifndef LAP_CAPTURE_FORMAT_H
#define LAP_CAPTURE_FORMAT_H

#include <stdint.h>

enum { LAP_SCHEMA_VERSION = 1 };

// A reader takes a longer duration, or a moment further from 0, for damage. With these bounds the
// sum of any three times fits in 64 bits.
#define LAP_LONGEST_DURATION_NS INT64_C(86400000000000)
#define LAP_FURTHEST_MOMENT_NS (INT64_MAX / 4)

// In a CPU profile, the addresses of gpulap's own code contain this.
#define LAP_AGENT_URL "gpulap-agent.js"

// The writer derives these from a frame's numbers, and ignores markers of the same names from the
// program.
#define LAP_OVER_BUDGET_MARKER "frame_budget_exceeded"
#define LAP_STILL_MARKER "still_generated"
#define LAP_STILL_COUNTER "still_count"

// Notices that a reader acts on, or also raises itself.
#define LAP_FALLBACK_CODE "gpu_fallback"
#define LAP_SPIKES_CODE "spikes_only"
#define LAP_SPIKES_TEXT                                                                            \
  "Only the frames around each spike were kept in full, and gaps stand for the others. So the "    \
  "kept frames are not a fair sample of the run."
#define LAP_SOFTWARE_ADAPTER_TEXT                                                                  \
  "The adapter is a software one, so these are not a real GPU's times."

#endif
