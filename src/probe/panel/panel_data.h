// What a live panel shows: the latest frames as columns of 100 ms, as a summary, and as a trace.
// docs/panel.md gives the shapes of the JSON. Not thread-safe. If memory runs out, data goes
// missing.
#ifndef LAP_PROBE_PANEL_PANEL_DATA_H
#define LAP_PROBE_PANEL_PANEL_DATA_H

#include "probe/panel/part_sums.h"

#define LAP_COLUMN_NS 1e8
// Colours whose numbers differ by a multiple of LAP_LIVE_COLOURS look the same.
enum { LAP_LIVE_COLUMNS = 160, LAP_LIVE_COLOURS = 12 };

typedef struct {
  uint32_t index; // time since the first frame, in columns, from 1; 0 while unused
  uint32_t whole_count;
  double whole_ns; // of the frames that are neither partial nor split
  lap_tally sides[LAP_LIVE_SIDES];
  double longest_ms;
  lap_text cause; // of that frame, if it is over budget
} lap_live_column;

typedef struct {
  lap_string_id name; // 0 for a frame itself
  uint32_t frame;
  uint32_t device; // 0 for the CPU
  double frame_ns; // when its frame started
  double begin_ns;
  double duration_ns;
} lap_live_span;

// Zeroed is empty.
typedef struct {
  lap_kept_names names;
  LAP_ARRAY(uint32_t) colours; // by name, from 1
  uint32_t colour_counts[LAP_LIVE_SIDES];
  lap_live_column columns[LAP_LIVE_COLUMNS]; // a ring, by index
  uint32_t last_column;
  lap_tally scratch;
  LAP_ARRAY(lap_live_span) spans;
  double origin_ns; // the first frame's start
  double gpu_origin_ns;
  double latest_ns; // the latest frame's start, from the origin
  bool has_origin, has_gpu_origin;
  bool by_bursts;
  bool lacks_timer;
} lap_live;

// Leaves it empty, and ready for use again.
void lap_live_free(lap_live *live);
// `clock_offset_ns` puts the frames of several hosts on one clock.
void lap_live_add(lap_live *live, const lap_frame *frame, const lap_strings *strings,
                  double clock_offset_ns);

// A PanelView with the columns from `since_column` on.
void lap_live_view(lap_live *live, uint32_t since_column, bool by_span, lap_detail detail,
                   lap_text *json);
// Mean times over the last second of frames.
void lap_live_summary(lap_live *live, lap_text *text);
// The last two seconds of frames as a Chrome trace. Its GPU spans are the legend's parts, in own
// time.
void lap_live_trace(const lap_live *live, lap_text *json);

// One frame as a RecordedFrame.
void lap_live_frame_json(const lap_frame *frame, const lap_strings *strings, lap_text *json);

// The rest is private to this folder.
void lap_live_note_length(lap_live_column *column, const lap_frame *frame,
                          const lap_strings *strings);
// The member "frame" of a bar, for `count` columns that end at `last`.
void lap_live_put_longest(const lap_live *live, lap_json_writer *json, uint32_t last,
                          uint32_t count);
void lap_live_put_segment(lap_json_writer *json, const char *label, double ms, uint32_t colour);
void lap_live_add_spans(lap_live *live, const lap_frame *frame, const lap_strings *strings,
                        double start_ns);

#endif
