// Turns the text of a capture into typed rows. This folder is the only code that knows how the rows
// are spelled when they are read.
//
//   lap_decoder_feed(&decoder, bytes);
//   while (lap_decoder_next(&decoder, &error)) use(&decoder.row);
//
// A damaged row is skipped with a warning, and costs no other row.
#ifndef LAP_CAPTURE_READ_DECODER_H
#define LAP_CAPTURE_READ_DECODER_H

#include "base/error.h"
#include "base/hash.h"
#include "base/warnings.h"
#include "capture/read/row.h"
#include "capture/read/row_shapes.h"
#include "capture/read/row_splitter.h"

// Zero it and set the first five members. The decoder adds to what they point to.
typedef struct {
  const char *file_name; // for messages
  lap_strings *names;
  lap_segment_list *segments;
  lap_viewport_list *viewports; // the decoder sets only the segment, the id and the name
  lap_warnings *warnings;

  lap_capture_row row;
  uint32_t run_count;

  lap_row_splitter splitter;
  lap_row_shapes shapes; // of frame rows
  lap_index segment_index, viewport_index;
  lap_text scratch;
  int64_t run_budget_ns;
  int64_t frames_since_end; // since the last capture_end row
  bool has_rows, has_frames, lacks_end, is_cut;
  bool failed; // memory ran out
} lap_decoder;

// Takes the next piece of the file, of any size. An empty piece marks the end.
void lap_decoder_feed(lap_decoder *decoder, lap_str bytes);

// Decodes the next whole row into `decoder->row`. Returns false when it needs more text, at the end
// of the file, and after setting `error` for a file that cannot be read on.
bool lap_decoder_next(lap_decoder *decoder, lap_error *error);

// Call this after the last row. It warns if the file was cut short, and fails if it is no capture.
bool lap_decoder_finish(lap_decoder *decoder, lap_error *error);
void lap_decoder_free(lap_decoder *decoder);

// A frame's line can be decoded apart from the rows before it, by a decoder on another thread.
// frame_batch.h does that with the next three.
//
// False unless `line` is a usable frame row. The decoder needs only its `names`.
bool lap_decoder_read_frame(lap_decoder *decoder, lap_str line);
// Whether the file has a row on each line, and all the lines that were fed have been decoded.
bool lap_decoder_is_between_lines(const lap_decoder *decoder);
// Takes such a frame, with this decoder's names, as the next line, and completes it.
bool lap_decoder_take_frame(lap_decoder *decoder, lap_capture_row *row, lap_error *error);

// The type that a row's "type" key names.
lap_capture_row_type lap_capture_type_named(lap_str name);
// The type of the row on one line, without decoding it. False if the line is not a row.
bool lap_capture_type_of_line(lap_str line, lap_capture_row_type *type);

#endif
