// Opens a trace without what one command does not need.
#ifndef LAP_ENGINE_OPEN_LEAN_H
#define LAP_ENGINE_OPEN_LEAN_H

#include "engine/store/savings.h"
#include "gpulap/trace.h"

// As lap_trace_open.
lap_trace *lap_trace_open_lean(const char *path, const lap_trace_options *options,
                               lap_savings savings, lap_trace_error *error);

#endif
