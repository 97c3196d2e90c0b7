// The errors of the profiled program, counted by message. Messages that differ only in their
// numbers count as one, so that a frame number or an object id does not make each occurrence a new
// error.
#ifndef LAP_CAPTURE_PROGRAM_ERRORS_H
#define LAP_CAPTURE_PROGRAM_ERRORS_H

#include "base/array.h"
#include "base/text.h"

typedef enum {
  LAP_ERROR_VALIDATION,
  LAP_ERROR_SHADER,         // a shader or a pipeline could not be made
  LAP_ERROR_INVALID_SUBMIT, // the GPU ran none of that submit's work
  LAP_ERROR_OUT_OF_MEMORY,
  LAP_ERROR_INTERNAL,
  LAP_ERROR_EXCEPTION, // uncaught, or an unhandled rejection
  LAP_ERROR_KIND_COUNT
} lap_program_error_kind;

// The kinds as files spell them, and as messages name them.
extern const char *const lap_program_error_names[LAP_ERROR_KIND_COUNT];
extern const char *const lap_program_error_words[LAP_ERROR_KIND_COUNT];

typedef struct {
  lap_program_error_kind kind;
  lap_text message; // the first one, on one line; empty for the errors past the limit of messages
  lap_text pattern; // the message without its numbers
  uint64_t count;
} lap_program_error;

// Zeroed is empty. Errors are in the order in which they first occurred.
typedef LAP_ARRAY(lap_program_error) lap_program_errors;

// WebGPU reports shader errors and invalid submits as validation errors. This tells them apart by
// the call that the message names, as Dawn and wgpu word it.
lap_program_error_kind lap_classify_validation_error(lap_str message);
// Whether a line of Chromium's log is a WebGL error. It leaves the line's message in `line`.
bool lap_parse_webgl_error(lap_str *line, lap_program_error_kind *kind);

// Returns the entry, which is valid until the next call, or Returns NULL if memory runs out.
lap_program_error *lap_program_errors_add(lap_program_errors *errors, lap_program_error_kind kind,
                                          lap_str message, uint64_t count);
// The entry with the same kind and pattern, or NULL.
lap_program_error *lap_program_errors_find(const lap_program_errors *errors,
                                           const lap_program_error *like);
uint64_t lap_program_errors_count(const lap_program_errors *errors, lap_program_error_kind kind);
void lap_program_errors_free(lap_program_errors *errors);

#endif
