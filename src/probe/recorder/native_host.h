// What a native host needs of the recorder beyond recorder.h, whose rules apply.
//
// Without frame callbacks, a frame ends at a surface present, else at a frame mark, else with a
// burst of submits. Presents and marks give the length of a frame however long it is.
#ifndef LAP_PROBE_RECORDER_NATIVE_HOST_H
#define LAP_PROBE_RECORDER_NATIVE_HOST_H

#include "probe/recorder/recorder.h"

#define LAP_BURST_GAP_NS (5 * LAP_MS_NS) // a longer wait between two submits ends a burst

// Zeroed is a program that has neither presented nor marked.
typedef struct {
  lap_frame_source source; // LAP_FRAME_PRESENT or LAP_FRAME_MARK, once one has come
  uintptr_t lead_surface;  // with several windows, the one whose presents count
  uint32_t passed_over;    // presents and marks since the last boundary
  int64_t boundary_ns;
} lap_pacing;

// Each returns whether the event was a frame boundary. They may be called while the recorder is
// stopped.
bool lap_pacing_present(lap_pacing *pacing, lap_recorder *recorder, int64_t now_ns,
                        uintptr_t surface);
bool lap_pacing_mark(lap_pacing *pacing, lap_recorder *recorder, int64_t now_ns);
// After a start or an interruption: opens a partial frame that lasts to the next present or mark.
void lap_pacing_resume(const lap_pacing *pacing, lap_recorder *recorder, int64_t now_ns);

static inline bool lap_pacing_has_boundaries(const lap_pacing *pacing) {
  return pacing->source == LAP_FRAME_PRESENT || pacing->source == LAP_FRAME_MARK;
}

// One more than the index of the open frame, or 0.
uint32_t lap_recorder_open_frame(const lap_recorder *recorder);
// For a host that calls lap_submit_begin before the program's submit, and lets other threads use
// the recorder meanwhile. Call it to continue that submit, before reporting its encoders.
void lap_submit_resume(lap_recorder *recorder, lap_device_id device);
// Makes the next poll add a query set to each device that has fewer than it is going to need, since
// creating one in the middle of a frame can cost milliseconds. Returns whether any will be added.
bool lap_recorder_fill_pools(lap_recorder *recorder);
// Whether the device has timestamps that were requested and have not yet been read.
bool lap_device_owes_stamps(const lap_recorder *recorder, lap_device_id device);

// ---- For a host that writes its timestamps first, and tells the recorder later ----

// Interns a label without its engine's boilerplate. 0 if nothing is left.
lap_string_id lap_recorder_meaning(lap_recorder *recorder, lap_str label);
// Whether the recorder would split a frame that began now.
bool lap_recorder_splits_now(const lap_recorder *recorder);
// Whether the encoder's next passes have timestamps inside them, so that they can be split.
void lap_encoder_set_splits(lap_recorder *recorder, lap_encoder_id encoder, bool splits);
// The encoder has those timestamps in every frame, so they do not make its frame a split one.
void lap_encoder_is_usual(lap_recorder *recorder, lap_encoder_id encoder);
// A timed run of copies or clears, outside any pass. The bytes that it copied follow at its end.
lap_slot lap_transfer_begin(lap_recorder *recorder, lap_encoder_id encoder, lap_string_id name);
void lap_transfer_bytes(lap_recorder *recorder, lap_encoder_id encoder, double bytes);
// Widens a timestamp of which only the low `valid_bits` count, to the value nearest `*last_ticks`,
// and updates that. It starts at 0. A timestamp of 0 stays 0, as one that was never written.
uint64_t lap_unwrap_ticks(uint64_t *last_ticks, uint64_t ticks, uint32_t valid_bits);

#endif
