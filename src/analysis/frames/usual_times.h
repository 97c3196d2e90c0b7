// What a part, or a piece of evidence, takes in a usual frame. Private to this folder.
#ifndef LAP_ANALYSIS_FRAMES_USUAL_TIMES_H
#define LAP_ANALYSIS_FRAMES_USUAL_TIMES_H

#include "analysis/frames/summary.h"

typedef struct {
  double sum_ns;
  uint32_t frames;
  uint32_t last_frame; // one more than its index
} lap_evidence_total;

typedef struct {
  const lap_summary *summary;
  int64_t *parts_ns[LAP_SIDE_COUNT]; // by name; unknown until first asked for
  int64_t *scratch_ns;
  lap_evidence_total *evidence; // by name and kind
} lap_usual_times;

// Returns false if memory runs out. Free it whatever the result.
bool lap_usual_times_init(lap_usual_times *usual, const lap_summary *summary);
void lap_usual_times_free(lap_usual_times *usual);
int64_t lap_usual_part_ns(const lap_usual_times *usual, lap_side side, lap_string_id name);
// 0 unless most frames have such evidence.
int64_t lap_usual_evidence_ns(const lap_usual_times *usual, const lap_cause *cause);
// 0 if the frame has no such part.
int64_t lap_frame_part_ns(const lap_frame_table *table, const lap_table_frame *frame, lap_side side,
                          lap_string_id name);

// causes.c
void lap_find_causes(const lap_usual_times *usual, lap_worst_frame *worst);
// Whether the frame is much longer than the usual one. Otherwise all frames are slow, and the
// frame's causes are whole times, not what grew.
bool lap_stands_out(const lap_summary *summary, const lap_table_frame *frame);

#endif
