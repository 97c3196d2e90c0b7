#include "viewer/server/viewed_trace.h"

#include "analysis/frames/log_reader.h"
#include "engine/open/stream.h"
#include "viewer/bundle/pack.h"

#include <sys/stat.h>

enum { MOST_CAPTURED_BYTES = 8 << 20 };

static void take_captured_frames(lap_lines *lines, lap_text *captured) {
  static const char TYPE[] = "frame_capture";
  lap_json_value row;
  lap_json_fault fault;
  for (lap_str line; lap_lines_next(lines, &line);) {
    if (captured->size + line.size > MOST_CAPTURED_BYTES ||
        !memmem(line.data, line.size, TYPE, sizeof TYPE - 1) ||
        !lap_json_parse(line, &row, &fault) || !lap_json_is(lap_json_get(row, "type"), TYPE))
      continue;
    lap_text_put_char(captured, captured->size ? ',' : '[');
    lap_text_append(captured, line);
  }
}

// Reads the source a second time, for what only a capture's rows have. False if it is no capture.
static bool read_capture(const lap_view_source *source, lap_frame_table *table, lap_text *notes) {
  struct stat facts;
  if (!source->content.data && (strcmp(source->path, "-") == 0 || stat(source->path, &facts) != 0 ||
                                !S_ISREG(facts.st_mode)))
    return false;
  lap_stream stream;
  if (source->content.data)
    lap_stream_open_memory(&stream, source->content, source->path);
  else
    lap_stream_open(&stream, source->path);
  lap_log_reader reader = {
      .table = table, .file_name = source->path, .detail = LAP_DETAIL_DISPATCH};
  lap_lines lines = {0};
  lap_text captured = {0};
  lap_error error = {0};
  char bytes[1 << 16];
  for (size_t size = 1;
       size && lap_log_reader_feed(
                   &reader, (lap_str){bytes, size = lap_stream_read(&stream, bytes, sizeof bytes)},
                   &error);) {
    lap_lines_feed(&lines, (lap_str){bytes, size});
    take_captured_frames(&lines, &captured);
  }
  if (captured.size) lap_text_put_char(&captured, ']');
  lap_notes_add(notes, LAP_NOTE_CAPTURED, 0, captured.data, captured.size);
  lap_text_free(&captured);
  lap_lines_free(&lines);
  lap_log_reader_free(&reader);
  lap_stream_close(&stream);
  return !lap_error_is_set(&error) && (table->frames.count || table->gaps.count);
}

bool lap_viewed_trace_open(lap_viewed_trace *viewed, const lap_view_source *source,
                           lap_error *error) {
  lap_trace_options options = source->trace;
  lap_trace_error trace_error;
  options.keep_arguments = true;
  viewed->trace = source->content.data ? lap_trace_read(source->content.data, source->content.size,
                                                        source->path, &options, &trace_error)
                                       : lap_trace_open(source->path, &options, &trace_error);
  if (!viewed->trace) return LAP_FAIL(error, "%s", trace_error.message);
  const char *slash = strrchr(source->path, '/');
  const char *name = strcmp(source->path, "-") == 0 ? "standard input"
                     : slash                        ? slash + 1
                                                    : source->path;
  lap_notes_add(&viewed->notes, LAP_NOTE_NAME, 0, name, strlen(name));
  lap_frame_table table = {0};
  const bool is_capture = !viewed->trace->image && lap_has_frame_spans(viewed->trace) &&
                          read_capture(source, &table, &viewed->notes);
  if (!is_capture) {
    lap_frame_table_free(&table);
    table = (lap_frame_table){0};
  }
  const bool has_memory =
      (is_capture || lap_find_frames(viewed->trace, &table)) &&
      lap_add_frame_notes(&viewed->notes, &table, is_capture, source->budget_ns) &&
      !viewed->notes.failed;
  lap_frame_table_free(&table);
  return has_memory || LAP_FAIL(error, "out of memory while reading %s", name);
}

bool lap_viewed_trace_index(lap_viewed_trace *viewed, lap_view_options options, lap_error *error) {
  options.notes = lap_text_view(&viewed->notes);
  viewed->view = lap_view_create(viewed->trace, &options);
  return viewed->view ||
         LAP_FAIL(
             error,
             "the trace is too large to index: it needs more memory, or has over 4 billion rows");
}

void lap_viewed_trace_close(lap_viewed_trace *viewed) {
  lap_view_destroy(viewed->view);
  lap_trace_close(viewed->trace);
  lap_text_free(&viewed->notes);
  *viewed = (lap_viewed_trace){0};
}
