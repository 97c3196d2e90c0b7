// The sums of frames that a capture leaves out, and their `gap` row (docs/capture-format.md).
#ifndef LAP_CAPTURE_SPIKES_GAP_H
#define LAP_CAPTURE_SPIKES_GAP_H

#include "capture/write/rows.h"

// Time under a key. For the GPU the key is the name, the pass, the group, and for draws the name of
// their whole pass, with NULs between.
typedef struct {
  uint32_t key_end; // in the digest's `keys`, where it follows the key before it
  uint32_t calls;
  uint32_t passes;
  int64_t duration_ns;
} lap_digest_part;

// The part of a frame that a gap needs. A GPU probe reuses its string ids, so the digest copies the
// names of the frame's parts. The ids of markers and counters come from the SDK, which never reuses
// them.
typedef struct {
  lap_frame frame; // a copy without the GPU's commands
  int64_t busy_ns; // or LAP_UNKNOWN_NS
  uint32_t bad_stamps, own_query_passes;
  bool has_estimates;
  lap_text keys;
  LAP_ARRAY(lap_digest_part) parts;
} lap_frame_digest;

// Replaces what the digest holds. Returns false if memory runs out.
bool lap_digest_frame(lap_frame_digest *digest, const lap_frame *frame);
void lap_frame_digest_free(lap_frame_digest *digest);

// What the first byte of a key stands for.
enum {
  LAP_KEY_CPU = 'c',
  LAP_KEY_GPU = 'g',
  LAP_KEY_MARKER = 'm',
  LAP_KEY_COUNTER = 'n',
  LAP_KEY_VIEWPORT = 'v',
};

typedef struct {
  uint64_t count, sum_ns, requested_count, requested_sum_ns;
  int64_t max_ns;
} lap_gap_readings;

typedef union {
  struct {
    uint64_t calls, passes, duration_ns;
  } part;
  struct {
    uint64_t frames, measured, over_budget, measured_ns;
  } marker;
  struct {
    uint64_t frames;
    double total, max;
  } counter;
  struct {
    uint64_t observations, draws_requested;
    uint32_t width, height;
    lap_gap_readings cpu, gpu;
  } viewport;
} lap_gap_sum;

typedef struct {
  int64_t frame_ns;
  uint64_t count;
} lap_gap_bin;

typedef struct {
  uint32_t segment;
  int64_t engine_frame, start_ns, budget_ns; // of its first frame
  int64_t end_ns;
  uint64_t frames, partial, split, bursts, over_budget;
  uint64_t duration_ns, measured_ns;
  int64_t max_ns, max_engine_frame;
  uint64_t callback_frames, callbacks_ns, timed_frames, busy_ns;
  uint64_t by_gpu_status[LAP_GPU_STATUS_COUNT];
  uint64_t bad_stamps, own_query_passes, estimated_frames;
  bool is_full; // it should be written before it takes another frame
} lap_gap_frame_sums;

// Zeroed is empty.
typedef struct {
  lap_gap_frame_sums totals;
  LAP_ARRAY(lap_gap_bin) histogram; // from the shortest
  lap_strings keys;
  LAP_ARRAY(lap_gap_sum) sums; // by key
  lap_text key;
} lap_gap;

// Returns false if memory runs out.
bool lap_gap_add(lap_gap *gap, const lap_frame_digest *digest);
// Appends the row, unless the gap has no frames, and empties the gap.
void lap_gap_write(lap_gap *gap, lap_text *out);
void lap_gap_free(lap_gap *gap);

#endif
