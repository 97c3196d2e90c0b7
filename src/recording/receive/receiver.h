// Turns what one GPU probe sends into rows of a capture. A probe sends two things: chunks of packed
// records (capture/packed/packed.h) for all that comes with each frame, and JSON messages for rare
// events. The transport is not the receiver's concern: a page's come over CDP, and a native
// program's through shared memory.
#ifndef LAP_RECORDING_RECEIVE_RECEIVER_H
#define LAP_RECORDING_RECEIVE_RECEIVER_H

#include "base/json_value.h"
#include "capture/packed/packed.h"
#include "recording/receive/capture_writer.h"

// To start, zero it and set the first two members.
typedef struct {
  lap_capture_writer *writer; // may be NULL until lap_receiver_attach; rows wait until then
  int64_t clock_offset_ns;    // from the program's clock to the capture's
  uint32_t segment;           // 0 before the first
  lap_text measurement;       // as JSON, once it has come
  bool is_damaged;            // a chunk could not be read, so no later one can

  lap_unpacker unpacker;
  LAP_ARRAY(lap_text) devices;  // their messages, as each segment repeats their rows
  lap_strings source_names;     // of callbacks
  lap_renames callback_renames; // in those
  lap_text early_rows;
  lap_program_errors early_errors;
  lap_text graph; // the segment's captured frame so far
  uint32_t graph_count;
} lap_receiver;

void lap_receiver_free(lap_receiver *receiver);
// Gives the receiver its writer, and passes on the rows that were held until then.
void lap_receiver_attach(lap_receiver *receiver, lap_capture_writer *writer);
// Call it after the segment's own row has been written.
void lap_receiver_begin_segment(lap_receiver *receiver, uint32_t segment);
// Writes the captured frame, if that still waits.
void lap_receiver_end_segment(lap_receiver *receiver);

// From now on, the callback that the program calls `built_name` is written as `name`.
void lap_receiver_rename_callback(lap_receiver *receiver, lap_str built_name, lap_str name);

// Takes records off `chunk` up to its next frame, which the caller passes on to the writer or
// drops. NULL at the end of the chunk, or at damage.
lap_frame *lap_receiver_next_frame(lap_receiver *receiver, lap_str *chunk);
// Acts on the messages "device", "notice", "surface", "gpu_error", "graph" and "measured".
void lap_receiver_take_message(lap_receiver *receiver, lap_json_value message);

// The kind of error in a "gpu_error" message.
lap_program_error_kind lap_gpu_error_kind(lap_json_value message);
// The adapter of the receiver's first device, as lap_adapter_from_json gives it. False if there is
// none.
bool lap_receiver_first_adapter(const lap_receiver *receiver, lap_adapter_facts *adapter,
                                lap_text *texts);

#endif
