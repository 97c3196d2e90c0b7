// Adds to a capture's summary from its samples and spans: the hottest functions, what ran during
// each of the worst frames, and CPU time for the verdict.
#ifndef LAP_ANALYSIS_FRAMES_EXPLAIN_H
#define LAP_ANALYSIS_FRAMES_EXPLAIN_H

#include "analysis/frames/summary.h"
#include "engine/store/store.h"

// `trace` is the one whose frames were summarised. Returns false if memory runs out.
bool lap_explain(lap_summary *summary, const lap_trace *trace);

// The rest is private to this folder.
typedef struct {
  lap_summary *summary;
  const lap_trace *trace;
  uint32_t *owners; // by stack: the one below it, or itself, whose function is charged; 0 for none
} lap_explaining;

// functions.c
bool lap_find_owners(lap_explaining *work);
// `threads` has a flag for each that counts.
bool lap_rank_functions(lap_explaining *work, const bool *threads);
lap_string_id lap_function_name(lap_explaining *work, uint32_t site);
// sampled_time.c
bool lap_find_sampled_frame_time(lap_explaining *work);
// frame_breakdown.c
bool lap_break_frame_down(lap_explaining *work, lap_worst_frame *worst);
// gpu_process.c
void lap_explain_by_gpu_process(const lap_explaining *work, lap_worst_frame *worst);
// explain.c: flags the threads that ran a segment, or with NULL any segment.
void lap_flag_threads(const lap_explaining *work, const lap_segment_info *segment, bool *threads);

#endif
