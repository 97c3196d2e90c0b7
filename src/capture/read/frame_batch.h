// Lets several threads decode one capture.
//
// The text is cut into blocks at any bytes. A helper decodes the frame rows that are whole in a
// block, with names of its own. The file's decoder then takes the blocks in order. It gives those
// frames its own names, and decodes all other text itself. So the rows, the ids of the names and
// the warnings are the same as if it had read all the text alone.
#ifndef LAP_CAPTURE_READ_FRAME_BATCH_H
#define LAP_CAPTURE_READ_FRAME_BATCH_H

#include "capture/read/decoder.h"

// Zeroed is ready. It must not move once it is used.
typedef struct {
  // For the thread that decodes batches with it.
  lap_decoder decoder;
  lap_strings names;
  uint32_t told_count; // of the names: those that are in a batch

  // For the thread that takes batches, which may run at the same time.
  LAP_ARRAY(lap_str) told_names; // by the helper's id, less 1
  LAP_ARRAY(lap_string_id) ids;  // likewise: the file's id, for the names that were needed so far
} lap_frame_helper;

// Zeroed is empty.
typedef struct {
  lap_text text; // the block, which the caller puts here
  lap_text records;
  lap_frame_helper *helper;
} lap_frame_batch;

// A helper must get its batches in the order of the file.
void lap_frame_batch_decode(lap_frame_batch *batch, lap_frame_helper *helper);

typedef void lap_row_taker(void *context, const lap_capture_row *row);
// Feeds the batch to the file's decoder, passes on each row, and empties the batch. An error ends
// it early.
void lap_frame_batch_take(lap_frame_batch *batch, lap_decoder *decoder, lap_row_taker *take,
                          void *context, lap_error *error);

void lap_frame_batch_free(lap_frame_batch *batch);
void lap_frame_helper_free(lap_frame_helper *helper);

#endif
