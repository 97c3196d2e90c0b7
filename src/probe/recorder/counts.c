// Counts what each frame did.
#include "probe/recorder/state.h"

void lap_count(lap_recorder *recorder, lap_count_kind kind, double amount) {
  recorder->sees_errors |= kind == LAP_COUNT_ERRORS;
  if (recorder->is_recording) recorder->loose_counts[kind] += amount;
}

void lap_encoder_count(lap_recorder *recorder, lap_encoder_id id, lap_count_kind kind,
                       double amount) {
  lap_encoder *encoder = lap_encoder_of(recorder, id);
  if (encoder) encoder->counts[kind] += amount;
}

void lap_counts_move(lap_recorder *recorder, double *counts) {
  for (size_t kind = 0; recorder->open_frame && kind < LAP_COUNT_KINDS; kind++) {
    recorder->open_frame->frame.counts[kind] += counts[kind];
    counts[kind] = 0;
  }
}

void lap_counts_close_frame(lap_recorder *recorder, lap_frame *frame) {
  frame->count_kinds = recorder->sees_errors ? LAP_COUNT_KINDS : LAP_COUNT_ERRORS;
  frame->counts[LAP_COUNT_SUBMITS] = frame->submits;
  frame->counts[LAP_COUNT_GPU_MEMORY_BYTES] = recorder->memory.bytes;
}
