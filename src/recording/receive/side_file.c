#include "recording/receive/side_file.h"
#include "os/files.h"

bool lap_side_file_prepare(lap_side_file *file, const lap_capture_writer *writer,
                           const char *ending, lap_error *error) {
  static const char CAPTURE_ENDING[] = ".jsonl";
  const char *capture = writer->options.path;
  size_t size = strlen(capture);
  if (writer->file.is_special)
    return LAP_FAIL(error, "%s is not a plain file, so nothing can be stored beside it", capture);
  if (size > strlen(CAPTURE_ENDING) &&
      strcmp(capture + size - strlen(CAPTURE_ENDING), CAPTURE_ENDING) == 0)
    size -= strlen(CAPTURE_ENDING);
  lap_text_printf(&file->path, "%.*s%s", (int)size, capture, ending);
  lap_row_file check;
  const bool is_free =
      lap_row_file_prepare(&check, lap_text_c_string(&file->path), writer->options.replace, error);
  lap_row_file_free(&check);
  return is_free;
}

static bool fail_to_write(const lap_side_file *file, lap_error *error) {
  lap_output_explain(lap_text_c_string(&file->path), error);
  return false;
}

bool lap_side_file_create(lap_side_file *file, lap_error *error) {
  file->is_open = true;
  return lap_output_open(&file->output, lap_text_c_string(&file->path)) ||
         fail_to_write(file, error);
}

bool lap_side_file_write(lap_side_file *file, lap_str bytes, lap_error *error) {
  return lap_write_all(file->output.fd, bytes) == bytes.size || fail_to_write(file, error);
}

bool lap_side_file_keep(lap_side_file *file, lap_capture_writer *writer,
                        const lap_side_file_facts *facts, lap_error *error) {
  if (!lap_output_publish(&file->output)) return fail_to_write(file, error);
  lap_row_side_file(&writer->rows, lap_file_name_of(file->path.data), facts);
  writer->side_file_count++;
  return true;
}

void lap_side_file_free(lap_side_file *file) {
  if (file->is_open) lap_output_close(&file->output);
  lap_text_free(&file->path);
}
