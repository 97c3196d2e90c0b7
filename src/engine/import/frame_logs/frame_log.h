// What the importers of frame logs share. They list a log's frames, and this turns the list into
// the frame table and the spans that a capture has. Each swap chain is a segment.
#ifndef LAP_ENGINE_IMPORT_FRAME_LOGS_FRAME_LOG_H
#define LAP_ENGINE_IMPORT_FRAME_LOGS_FRAME_LOG_H

#include "engine/import/format.h"

// Any time but `frame_ns` may be LAP_UNKNOWN_NS.
typedef struct {
  int64_t stamp; // a reading of the log's clock, in any unit
  int64_t frame_ns, cpu_ns, gpu_ns;
  uint32_t segment;
  bool is_dropped; // it never reached the display
} lap_logged_frame;

typedef struct {
  const lap_reading *reading;
  lap_frame_table *table;
  LAP_ARRAY(lap_logged_frame) frames;
  lap_index segment_index;
  bool stamps_mark_ends; // otherwise they mark starts
  lap_damage damage;
  uint64_t row_count;
} lap_frame_log;

// Gives the trace an empty frame table. False if memory runs out.
bool lap_frame_log_open(lap_frame_log *log, const lap_reading *reading);
// The index of the segment with this title, which is added if it is new.
uint32_t lap_frame_log_segment(lap_frame_log *log, lap_str title);
// The thread that a segment's frames are on.
uint32_t lap_frame_log_thread(lap_frame_log *log, uint32_t segment);
// A duration, or LAP_UNKNOWN_NS for one that no frame can have.
int64_t lap_frame_log_duration_ns(int64_t duration_ns);
// The median of the step of the stamps for each nanosecond of frame time; 0 if they do not advance.
double lap_frame_log_stamp_rate(lap_frame_log *log);
// Adds the frames to the trace, and frees the log.
void lap_frame_log_finish(lap_frame_log *log);

#endif
