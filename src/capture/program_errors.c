#include "capture/program_errors.h"

#include "base/name_pattern.h"
#include "base/utf8.h"

enum { MOST_MESSAGES = 64, MOST_MESSAGE_BYTES = 500 };

const char *const lap_program_error_names[] = {"validation",    "shader",   "invalid_submit",
                                               "out_of_memory", "internal", "exception"};
const char *const lap_program_error_words[] = {"validation error",   "shader error",
                                               "invalid submit",     "out-of-memory error",
                                               "internal GPU error", "uncaught exception"};

lap_program_error_kind lap_classify_validation_error(lap_str message) {
  static const char *const SUBMITS[] = {"].Submit(", "QueueSubmit", "Queue::submit"};
  static const char *const SHADERS[] = {"CreateShaderModule", "CreateRenderPipeline",
                                        "CreateComputePipeline", "parsing WGSL", "Shader '"};
  for (size_t i = 0; i < LAP_COUNT_OF(SUBMITS); i++)
    if (lap_str_contains(message, SUBMITS[i])) return LAP_ERROR_INVALID_SUBMIT;
  for (size_t i = 0; i < LAP_COUNT_OF(SHADERS); i++)
    if (lap_str_contains(message, SHADERS[i])) return LAP_ERROR_SHADER;
  return LAP_ERROR_VALIDATION;
}

bool lap_parse_webgl_error(lap_str *line, lap_program_error_kind *kind) {
  // The GPU process begins a line with the context's address, which differs in each run.
  if (lap_str_starts_with(*line, "[.WebGL-"))
    for (bool has_ended = false; line->size && (!has_ended || *line->data == ' '); line->size--)
      has_ended |= *line->data++ == ']';
  *kind = lap_str_contains(*line, "OUT_OF_MEMORY") ? LAP_ERROR_OUT_OF_MEMORY : LAP_ERROR_VALIDATION;
  return (lap_str_starts_with(*line, "WebGL: ") || lap_str_starts_with(*line, "GL")) &&
         (*kind == LAP_ERROR_OUT_OF_MEMORY || lap_str_contains(*line, "INVALID_"));
}

// Turns each run of white space into one space.
static void put_on_one_line(lap_text *out, lap_str text) {
  bool owes_space = false;
  for (size_t i = 0; i < text.size; i++) {
    const bool is_space = (unsigned char)text.data[i] <= ' ';
    if (!is_space && owes_space) lap_text_put_char(out, ' ');
    if (!is_space) lap_text_put_char(out, text.data[i]);
    owes_space = is_space && out->size;
  }
}

static void free_error(lap_program_error *error) {
  lap_text_free(&error->message);
  lap_text_free(&error->pattern);
}

lap_program_error *lap_program_errors_find(const lap_program_errors *errors,
                                           const lap_program_error *like) {
  LAP_EACH (lap_program_error, error, *errors)
    if (error->kind == like->kind &&
        lap_str_equal(lap_text_view(&error->pattern), lap_text_view(&like->pattern)))
      return error;
  return NULL;
}

lap_program_error *lap_program_errors_add(lap_program_errors *errors, lap_program_error_kind kind,
                                          lap_str message, uint64_t count) {
  lap_program_error added = {.kind = kind};
  put_on_one_line(&added.message, lap_utf8_prefix(message, MOST_MESSAGE_BYTES));
  lap_name_pattern(&added.pattern, lap_text_view(&added.message));
  lap_program_error *entry = lap_program_errors_find(errors, &added);
  if (!entry && errors->count >= MOST_MESSAGES) {
    free_error(&added);
    entry = lap_program_errors_find(errors, &added);
  }
  if (!entry && LAP_APPEND(*errors, added))
    entry = &errors->items[errors->count - 1];
  else
    free_error(&added);
  if (entry) entry->count += count;
  return entry;
}

uint64_t lap_program_errors_count(const lap_program_errors *errors, lap_program_error_kind kind) {
  uint64_t count = 0;
  LAP_EACH (const lap_program_error, error, *errors)
    count += error->kind == kind ? error->count : 0;
  return count;
}

void lap_program_errors_free(lap_program_errors *errors) {
  LAP_EACH (lap_program_error, error, *errors) free_error(error);
  LAP_RELEASE(*errors);
}
