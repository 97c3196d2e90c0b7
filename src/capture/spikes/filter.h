// Decides which frames a capture keeps: those around each one that is over budget. The others go
// into gaps. Its memory does not grow with the length of the run. Not thread-safe.
#ifndef LAP_CAPTURE_SPIKES_FILTER_H
#define LAP_CAPTURE_SPIKES_FILTER_H

#include "capture/spikes/gap.h"

enum { LAP_DEFAULT_SPIKE_CONTEXT = 10, LAP_MOST_SPIKE_CONTEXT = 10000 };

typedef struct lap_spike_track lap_spike_track;

typedef struct {
  uint32_t segment;
  int64_t clock_offset_ns;
  lap_clock_sync sync;
} lap_held_sync;

// To start, zero it and set `context_frames`. Each function appends whole rows to `out`, and sets
// `out->failed` if the filter runs out of memory.
typedef struct {
  uint32_t context_frames; // to keep before a spike, and after it
  bool keeps_none;         // while set, even spikes go into gaps

  uint32_t gap_doublings; // each makes gaps twice as long as the usual ten seconds
  uint64_t spike_count;
  uint64_t kept_count; // of frame rows

  LAP_ARRAY(lap_spike_track *) tracks; // one for each segment that has had frames lately
  LAP_ARRAY(lap_held_sync) syncs;
  bool has_announced;
} lap_spike_filter;

// Call this instead of lap_row_frame. The names of a frame from the SDK must stay valid until the
// next flush.
void lap_spikes_add_frame(lap_spike_filter *filter, lap_text *out, const lap_frame *frame);
// Call this instead of lap_row_clock_sync. An estimate is written only together with frames that
// need it.
void lap_spikes_add_clock_sync(lap_spike_filter *filter, lap_text *out, uint32_t segment,
                               const lap_clock_sync *sync, int64_t clock_offset_ns);
// Writes all that is held. With `keeps_last`, as after a crash, the last frames are kept in full.
void lap_spikes_flush(lap_spike_filter *filter, lap_text *out, bool keeps_last);
void lap_spike_filter_free(lap_spike_filter *filter);

#endif
