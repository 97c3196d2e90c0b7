// A file that is stored beside a capture and named in it, such as its Chrome trace. It is stored
// exactly as its producer wrote it. Like the capture, it never destroys an earlier file.
#ifndef LAP_RECORDING_RECEIVE_SIDE_FILE_H
#define LAP_RECORDING_RECEIVE_SIDE_FILE_H

#include "os/output.h"
#include "recording/receive/capture_writer.h"

// Zeroed is none.
typedef struct {
  lap_text path;
  lap_output output;
  bool is_open;
} lap_side_file;

// Its name is the capture's, with `ending` in place of ".jsonl". Fails early if that is taken.
bool lap_side_file_prepare(lap_side_file *file, const lap_capture_writer *writer,
                           const char *ending, lap_error *error);
// Opens `output`.
bool lap_side_file_create(lap_side_file *file, lap_error *error);
bool lap_side_file_write(lap_side_file *file, lap_str bytes, lap_error *error);
// Gives it its name, and adds its row to the capture.
bool lap_side_file_keep(lap_side_file *file, lap_capture_writer *writer,
                        const lap_side_file_facts *facts, lap_error *error);
// Removes a file that was created and not kept.
void lap_side_file_free(lap_side_file *file);

#endif
