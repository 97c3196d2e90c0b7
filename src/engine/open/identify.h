// Tells what kind of file is at a path, without loading it.
#ifndef LAP_ENGINE_OPEN_IDENTIFY_H
#define LAP_ENGINE_OPEN_IDENTIFY_H

typedef enum {
  LAP_FILE_OTHER, // or missing, unreadable, or not a regular file
  LAP_FILE_CAPTURE,
  LAP_FILE_CHROME_TRACE,
  LAP_FILE_CPU_PROFILE,
  LAP_FILE_LAP,
  LAP_FILE_PERFETTO_TRACE,
  LAP_FILE_FRAME_LOG
} lap_file_kind;

lap_file_kind lap_identify_file(const char *path);

#endif
