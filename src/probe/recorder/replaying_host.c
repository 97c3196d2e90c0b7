// The calls of native_host.h for a host that replays command buffers after they were recorded.
#include "probe/recorder/native_host.h"
#include "probe/recorder/state.h"

lap_string_id lap_recorder_meaning(lap_recorder *recorder, lap_str label) {
  return label.size ? lap_name_meaning(&recorder->names, lap_recorder_name(recorder, label)) : 0;
}

bool lap_recorder_splits_now(const lap_recorder *recorder) {
  return lap_splits_now(recorder);
}

void lap_encoder_set_splits(lap_recorder *recorder, lap_encoder_id id, bool splits) {
  lap_encoder *encoder = lap_encoder_of(recorder, id);
  if (encoder) encoder->splits = splits;
}

void lap_encoder_is_usual(lap_recorder *recorder, lap_encoder_id id) {
  lap_encoder *encoder = lap_encoder_of(recorder, id);
  if (encoder) encoder->was_split = false;
}

// NULL unless the encoder's last command is a run of copies.
static lap_encoded_command *last_run(lap_encoder *encoder) {
  lap_encoded_command *last = encoder && encoder->commands.count
                                  ? &encoder->commands.items[encoder->commands.count - 1]
                                  : NULL;
  return last && last->command.kind == LAP_COMMAND_COPY ? last : NULL;
}

lap_slot lap_transfer_begin(lap_recorder *recorder, lap_encoder_id id, lap_string_id name) {
  const lap_slot slot = lap_pass_begin(recorder, id, LAP_COMMAND_COPY, name);
  lap_encoder *encoder = lap_encoder_in_pass(recorder, id);
  if (!encoder) return slot;
  lap_pass_end(recorder, id);
  encoder->counts[LAP_COUNT_PASSES]--;
  lap_encoded_command *run = &encoder->commands.items[encoder->commands.count - 1];
  run->copied_bytes = 0;
  run->command.label = 0;
  if (encoder->detail != LAP_DETAIL_GROUP) run->command.name = name;
  return slot;
}

void lap_transfer_bytes(lap_recorder *recorder, lap_encoder_id id, double bytes) {
  lap_encoded_command *run = last_run(lap_encoder_of(recorder, id));
  if (run) run->copied_bytes = bytes;
}

uint64_t lap_unwrap_ticks(uint64_t *last_ticks, uint64_t ticks, uint32_t valid_bits) {
  if (!ticks) return 0;
  if (valid_bits >= 64) return *last_ticks = ticks;
  const uint64_t period = UINT64_C(1) << valid_bits;
  // The first is put one period in, so that an earlier one still comes out above 0.
  if (!*last_ticks) return *last_ticks = period + ticks % period;
  const uint64_t ahead = (ticks - *last_ticks) % period;
  return *last_ticks += ahead < period / 2 ? ahead : ahead - period;
}
