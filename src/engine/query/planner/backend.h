#ifndef LAP_ENGINE_QUERY_PLANNER_BACKEND_H
#define LAP_ENGINE_QUERY_PLANNER_BACKEND_H

#include "engine/query/planner/queries.h"

// lap_backend_run over some tiles, for queries that are known to be sound.
uint32_t lap_backend_run_tiles(lap_backend *backend, lap_queries queries, lap_tiles tiles,
                               const lap_workers *workers);

#endif
