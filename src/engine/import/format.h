// What an importer is. Each recognises its format by the content, and passes rows to the builder.
// formats.c has the table of them.
#ifndef LAP_ENGINE_IMPORT_FORMAT_H
#define LAP_ENGINE_IMPORT_FORMAT_H

#include "engine/import/chrome/importer.h"
#include "engine/import/json/cursor.h"
#include "engine/store/builder.h"

typedef struct {
  uint32_t process_id, thread_id; // for the samples of a CPU profile
  bool has_profile;               // it was one
  lap_segment_marks marks;
} lap_side_reading;

// One file being read. The cursor is at its first byte, or for JSON at its first value. An importer
// reports a cut or damage by stopping the cursor, and any other refusal in `error`.
typedef struct {
  lap_builder *builder;
  lap_cursor *cursor;
  const char *name; // for messages
  const lap_trace_options *options;
  lap_error *error;
  lap_side_reading *side; // NULL unless it is a file beside a capture
} lap_reading;

// The first bytes of a file, after any byte-order mark.
typedef struct {
  lap_str bytes;
  bool is_whole;  // the file has no more
  bool is_binary; // it has bytes that text does not
} lap_head;

typedef struct {
  const char *title; // such as "a Perfetto trace"
  // A JSON format is told by one of these keys in its first object. NULL ends the list.
  const char *keys[5];
  // Any other format is told by its first bytes.
  bool (*starts)(lap_head head);
  void (*read)(const lap_reading *reading); // NULL for a format that is only named in a refusal
} lap_format;

extern const lap_format lap_chrome_format, lap_event_lines_format, lap_cpu_profile_format,
    lap_capture_format, lap_perfetto_format, lap_pprof_format, lap_firefox_format,
    lap_speedscope_format, lap_perf_script_format, lap_folded_format, lap_presentmon_format,
    lap_mangohud_format;

// Finds the importer for the cursor's input. If there is none, it returns NULL, and `error` says
// what the file is instead, unless the cursor has stopped.
const lap_format *lap_tell_format(lap_cursor *cursor, const char *name, lap_error *error);

#define LAP_OTHER_JSON                                                                             \
  "JSON of another kind: it has no trace events, no CPU profile and no rows of a capture"

#endif
