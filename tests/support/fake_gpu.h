// A host of the recorder whose GPU is a few arrays. It fails the test when the recorder breaks a
// rule of WebGPU, and keeps each frame as the row that a capture would have, after packing.
#ifndef LAP_TESTS_FAKE_GPU_H
#define LAP_TESTS_FAKE_GPU_H

#include "capture/packed/packed.h"
#include "probe/panel/measure.h"
#include "support/testing.h"

#define FAKE_FRAME_NS (16 * LAP_MS_NS)
#define FAKE_POLL_NS (50 * LAP_MS_NS)
enum { FAKE_MOST_SETS = 64, FAKE_OWN_QUERIES = 7 };

typedef struct {
  bool exists;
  bool is_valid;
  uint32_t references; // by encoders that may still be submitted
  uint32_t read_bytes; // of the readback under way, or 0
  bool is_written[LAP_SET_QUERIES];
  uint64_t queries[LAP_SET_QUERIES];
  uint64_t buffer[LAP_SET_BUFFER_BYTES / 8];
} fake_set;

typedef struct {
  lap_slot slot;
  uint64_t begin;
  uint64_t end;
} fake_write;

typedef struct {
  lap_encoder_id id;
  lap_device_id device;
  LAP_ARRAY(fake_write) writes;
} fake_encoder;

typedef struct {
  lap_recorder *recorder;
  int64_t now_ns;
  uint64_t ticks;       // where the next pass begins
  lap_measure *measure; // if set, it is offered every frame
  bool refuses_sets;
  bool holds_readbacks;
  bool fails_readbacks;
  uint64_t own_queries[LAP_SET_QUERIES]; // the program's set, whose id is FAKE_OWN_QUERIES

  fake_set sets[FAKE_MOST_SETS];
  uint32_t set_count;
  uint32_t most_sets;
  uint32_t creations;
  uint32_t resolved_queries;
  bool in_callback;
  bool keeps_only_last_row;
  lap_packer packer;
  lap_unpacker unpacker;
  lap_text rows, rename_rows;
  lap_text draws_row; // the last
  LAP_ARRAY(size_t) row_starts;
} fake_gpu;

// Recording, with device 1, which has timestamps of `period_ns` unless that is 0.
fake_gpu *fake_create(lap_detail detail, double period_ns);
void fake_destroy(fake_gpu *gpu);

lap_string_id fake_name(fake_gpu *gpu, const char *text);
void fake_service(fake_gpu *gpu);
// Lets time pass, with polls.
void fake_wait(fake_gpu *gpu, int64_t duration_ns);
// Ends the callback that runs, if any, and begins the next frame's.
void fake_next_frame(fake_gpu *gpu);
void fake_end_callback(fake_gpu *gpu);
// Starts one more frame, stops, and waits until all is finished and released.
void fake_finish(fake_gpu *gpu);

fake_encoder fake_begin(fake_gpu *gpu, lap_device_id device);
// Notes that work between these raw stamps writes to `slot`.
void fake_write_slot(fake_gpu *gpu, fake_encoder *encoder, lap_slot slot, uint64_t begin,
                     uint64_t end);
// Begins a pass that follows the last one. The caller ends it.
void fake_open_pass(fake_gpu *gpu, fake_encoder *encoder, lap_command_kind kind, const char *label,
                    uint64_t ticks);
void fake_pass(fake_gpu *gpu, fake_encoder *encoder, const char *label, uint64_t ticks);
// Adds to the open compute pass, which it splits if told to.
void fake_dispatch(fake_gpu *gpu, fake_encoder *encoder, const char *pipeline, uint64_t ticks);
void fake_submit(fake_gpu *gpu, fake_encoder *encoder);
// The program loses the encoder. The recorder is not told.
void fake_drop(fake_gpu *gpu, fake_encoder *encoder);
// An encoder with a copy and no pass.
void fake_submit_copy(fake_gpu *gpu);
// A whole encoder of one pass.
void fake_submit_pass(fake_gpu *gpu, const char *label, uint64_t ticks);

lap_json_value fake_row(const fake_gpu *gpu, uint32_t index);
// How many rows have `expected` at `path`.
uint32_t fake_count_rows(const fake_gpu *gpu, const char *path, const char *expected);

#endif
