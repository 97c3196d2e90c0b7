// Runs tasks on the caller's workers, or on this thread if there are none.
#ifndef LAP_ENGINE_STORE_TASKS_H
#define LAP_ENGINE_STORE_TASKS_H

#include "gpulap/columns.h"

static inline uint32_t lap_worker_count(const lap_workers *workers) {
  return workers && workers->count ? workers->count : 1;
}

static inline void lap_run_tasks(const lap_workers *workers, lap_task *task, void *context,
                                 uint32_t task_count) {
  if (lap_worker_count(workers) > 1 && task_count > 1)
    workers->run(workers, task, context, task_count);
  else
    for (uint32_t i = 0; i < task_count; i++) task(context, i, 0);
}

#endif
