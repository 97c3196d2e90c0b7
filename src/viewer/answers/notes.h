// "Notes" are what the viewer shows besides a trace's rows: its frames, a capture's report and
// captured frames, and the totals that a shortened report file keeps. They are flat records with no
// pointers, so the same bytes work in the command and in WebAssembly.
#ifndef LAP_VIEWER_ANSWERS_NOTES_H
#define LAP_VIEWER_ANSWERS_NOTES_H

#include "base/text.h"
#include "engine/store/frames_from_spans.h"
#include "gpulap/query.h"

typedef enum {
  LAP_NOTE_NAME,       // text: the file's
  LAP_NOTE_REPORT,     // JSON, as `gpulap report` prints it
  LAP_NOTE_CAPTURED,   // JSON: an array of `frame_capture` rows
  LAP_NOTE_FRAMES,     // lap_view_frame, by start
  LAP_NOTE_PARTS,      // lap_view_part; absent if the frames were found in the trace
  LAP_NOTE_PART_NAMES, // text
  LAP_NOTE_GAPS,       // lap_view_gap, by start
  LAP_NOTE_MEANS,      // lap_view_frame: for each segment with gaps, the mean frame in them
  LAP_NOTE_MEAN_PARTS, // lap_view_part
  LAP_NOTE_COMPARISON, // JSON, from lap_comparison_viewer_json
  // Only in a shortened report. The last five have a kind, and totals also a dimension, as
  // `subject`.
  LAP_NOTE_SHORTENED,  // text: what was left out
  LAP_NOTE_WHOLE,      // lap_view_range: where every row was kept
  LAP_NOTE_ROW_COUNTS, // uint64_t, by kind
  LAP_NOTE_TOTALS,     // lap_view_total
  LAP_NOTE_HISTOGRAM,  // uint64_t, by bin
  LAP_NOTE_BUCKETS,    // lap_kept_buckets
  LAP_NOTE_TREE,       // lap_tree_node
  LAP_NOTE_FUNCTIONS,  // lap_tree_node, by the key of a function
} lap_note;

enum { LAP_KEPT_BUCKETS = 120 };

// What the viewer groups by besides a lap_dimension.
enum { LAP_BY_FUNCTION = LAP_DIMENSION_COUNT, LAP_BY_ARGUMENT };

static inline uint32_t lap_totals_subject(lap_kind kind, uint32_t by) {
  return kind * LAP_BY_ARGUMENT + by;
}

enum {
  LAP_FRAME_OVER_BUDGET = 1,
  LAP_FRAME_PARTIAL = 2,
  LAP_FRAME_SPLIT = 4,
  LAP_FRAME_SPIKE = 8, // more than twice the median
  LAP_FRAME_MARKED = 16,
  LAP_FRAME_SAMPLED = 32, // one of those that make the typical frame
  LAP_FRAME_MEAN = 64,    // its parts are in LAP_NOTE_MEAN_PARTS
};

// The start is on the trace's clock. The last four times and the number may be LAP_UNKNOWN_NS.
typedef struct {
  int64_t start_ns, frame_ns;
  int64_t budget_ns, gpu_ns, cpu_ns, number;
  uint32_t first_part, part_count;
  uint32_t segment, flags;
} lap_view_frame;

// Frames that the capture did not keep. The mean and the longest may be LAP_UNKNOWN_NS.
typedef struct {
  int64_t start_ns, end_ns, mean_ns, max_ns;
  uint32_t frame_count, segment;
} lap_view_gap;

// The name of a cause is its whole text.
typedef enum { LAP_PART_GPU, LAP_PART_CPU, LAP_PART_MARKER, LAP_PART_CAUSE } lap_part_side;

typedef struct {
  int64_t duration_ns;
  uint32_t name_offset;
  uint16_t name_bytes, side;
} lap_view_part;

typedef struct {
  int64_t from_ns, to_ns;
} lap_view_range;

typedef struct {
  uint64_t key;
  lap_group group;
} lap_view_total;

typedef struct {
  lap_view_range range;                  // on the trace's clock
  int64_t numbers[2 * LAP_KEPT_BUCKETS]; // the counts, then the durations
} lap_kept_buckets;

void lap_notes_add(lap_text *notes, lap_note note, uint32_t subject, const void *bytes,
                   size_t size_bytes);
// The same in steps: append the bytes between these two. The first returns the `start`.
size_t lap_notes_open(lap_text *notes, lap_note note, uint32_t subject);
void lap_notes_close(lap_text *notes, size_t start);
// `data` is NULL if there is no such note.
lap_str lap_notes_find(lap_str notes, lap_note note, uint32_t subject);

// Points a struct with `items` and `count` at a note's records.
#define LAP_NOTES_BORROW(list, notes, note, subject)                                               \
  ((list).items = (const void *)lap_notes_find(notes, note, subject).data,                         \
   (list).count = (uint32_t)(lap_notes_find(notes, note, subject).size / sizeof *(list).items))

#endif
