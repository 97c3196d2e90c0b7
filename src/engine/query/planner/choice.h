// When the GPU wins. Starting it and uploading are paid once, so it is taken when what it would
// have saved so far, and will on the runs that are expected, covers them. That never loses more
// than their cost to the best choice in hindsight.
#ifndef LAP_ENGINE_QUERY_PLANNER_CHOICE_H
#define LAP_ENGINE_QUERY_PLANNER_CHOICE_H

#include "engine/query/planner/queries.h"

// What is known about one run before it starts.
typedef struct {
  double cpu_ns, gpu_ns;  // by lap_forecast_of, with all columns resident
  uint64_t upload_bytes;  // before it can start
  bool uploads_every_run; // the columns cannot stay
  bool is_gpu_started;
  uint32_t thread_count, expected_runs;
} lap_forecast;

// What earlier runs showed. Zeroed knows nothing.
typedef struct {
  double cpu_factor, gpu_factor; // measured time over forecast; 0 until measured
  double forgone_ns;             // that the GPU would have saved
} lap_experience;

// Fills in the two times and the threads.
lap_forecast lap_forecast_of(lap_queries queries, lap_tiles tiles, const lap_workers *workers);
bool lap_gpu_wins(const lap_experience *experience, const lap_forecast *forecast);
void lap_learn_from_cpu(lap_experience *experience, const lap_forecast *forecast, int64_t took_ns);
void lap_learn_from_gpu(lap_experience *experience, const lap_forecast *forecast, int64_t took_ns);

#endif
