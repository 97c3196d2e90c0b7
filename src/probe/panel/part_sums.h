// Sums of frames' parts by name, which give means per frame. Times here are doubles, which hold
// whole nanoseconds exactly and are far cheaper than 64-bit integers in JavaScript.
#ifndef LAP_PROBE_PANEL_PART_SUMS_H
#define LAP_PROBE_PANEL_PART_SUMS_H

#include "base/json_writer.h"
#include "capture/frame.h"

typedef enum { LAP_LIVE_GPU, LAP_LIVE_CPU, LAP_LIVE_SIDES } lap_live_side;
extern const char *const lap_live_side_names[LAP_LIVE_SIDES];

typedef struct {
  lap_string_id name;
  uint32_t calls;
  double own_ns;
  double span_ns; // for the CPU, the same as own_ns
} lap_tally_part;

// Zeroed is empty.
typedef struct {
  uint32_t frame_count;
  uint32_t cursor; // where the next name is looked for first, as frames repeat their order
  double own_ns;
  double span_ns;
  LAP_ARRAY(lap_tally_part) parts;
} lap_tally;

// A table of names that stay valid after the frames' own ids have been reused. Zeroed is ready.
typedef struct {
  lap_strings strings;
  const lap_strings *source; // that `known` is for
  LAP_ARRAY(struct {
    uint32_t serial;
    lap_string_id name;
  }) known; // by the source's id
} lap_kept_names;

lap_string_id lap_keep_name(lap_kept_names *names, const lap_strings *source, lap_string_id id);
void lap_kept_names_free(lap_kept_names *names);

void lap_tally_clear(lap_tally *tally);
// Adds the GPU's side if the frame has complete times, and the CPU's if it has callbacks.
void lap_tally_frame(lap_tally *sides, lap_kept_names *names, const lap_frame *frame,
                     const lap_strings *strings);
void lap_tally_merge(lap_tally *sum, const lap_tally *added);
// Moves the `count` largest parts to the front, from the largest.
void lap_tally_rank(lap_tally *tally, uint32_t count, bool by_span);

// Appends "name ×5", with no count for one call or fewer.
void lap_put_counted_name(lap_text *text, lap_str name, double calls);
// Appends a new line such as "gpu 1.20ms scene ×9".
void lap_put_part_line(lap_text *text, lap_live_side side, lap_str name, double ms, double calls);

#endif
